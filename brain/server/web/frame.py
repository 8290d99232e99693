"""What every page shares: the visit, and rendering."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from itertools import islice
from pathlib import Path
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.datastructures import FormData

from brain.editing.edit import Change
from brain.editing.handle import plain_errors
from brain.errors import BrainError, NotFound
from brain.index.names import Names
from brain.index.unread import unread
from brain.index.view import View
from brain.markdown.model import HEADER
from brain.server.web.faults import explain, in_plain_words
from brain.server.web.sessions import Visitor
from brain.server.web.submissions import Note, new_nonce
from brain.server.web.wording import (
    FIELDS,
    ORIGINS,
    for_people,
    masked_label,
    mentions,
    pieces,
    sentence,
    who,
    words_of,
)
from brain.text.normalize import count, name_key
from brain.workspace import Workspace, owners_handle, read_view

FOLDER = Path(__file__).parent
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    # Under no-referrer a browser would send our own forms with the origin "null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STATUS = {"not_found": 404, "conflict": 409, "busy": 503}
_QUOTED_FIELD = re.compile(rf'(?<=")(?:{"|".join(FIELDS)}): [^"]*')
_LINK = re.compile(r"\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]*))?\]\]")
_LOOK_ELSEWHERE = {
    True: "That raised a question, which waits for you in Review.",
    False: "Something else happened to the memory at the same time. History shows what.",
}


def url(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return quote(path) + (f"?{urlencode(given)}" if given else "")


def status_of(error: BrainError | None) -> int:
    return _STATUS.get(type(error).kind, 400) if error else 200


_TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER / "templates"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_HELPERS = (
    url,
    count,
    pieces,
    explain,
    in_plain_words,
    new_nonce,
    mentions,
    sentence,
    for_people,
    masked_label,
    who,
    words_of,
)
_TEMPLATES.globals |= {helper.__name__: helper for helper in _HELPERS} | {"ORIGINS": ORIGINS, "FIELDS": FIELDS}


def html(template: str, status: int, **values: object) -> Response:
    return HTMLResponse(
        _TEMPLATES.get_template(f"{template}.html").render(values).encode(errors="replace"), status, HEADERS
    )


def outside(status: int, title: str, message: str, **kept: object) -> Response:
    """A page that tells nothing of the workspace. It may hand back a form: its `typed` texts and its `fields`."""
    return html("outside", status, title=title, message=message, **{"typed": (), "fields": (), "home": True} | kept)


def _name(names: Names, doc: str) -> str | None:
    listing = names.get(doc)
    if listing is None:
        return None
    is_telling = len(listing.name) > 4 and len(names.called(name_key(listing.name), 2)) < 2
    parents = names.matching(listing.parent) if listing.parent and not is_telling else []
    return f"{parents[0].name} {listing.name}" if parents else listing.name


class Visit:
    """One request of a person who is signed in."""

    def __init__(self, request: Request, visitor: Visitor, form: FormData) -> None:
        self.visitor = visitor
        self.form = form
        self.workspace: Workspace = request.app.state.tenants.workspace(visitor.root)
        self.path = request.path_params.get("path", "")
        self.request = request
        self.reveal = bool(self.text("reveal"))
        self.told: list[Note] = []
        # The names of the documents that a preview would create.
        self.coming: Mapping[str, str] = {}
        self._names: dict[str, str | None] = {}

    def text(self, name: str) -> str:
        """A field of the form, or else of the query."""
        value = self.form.get(name, self.request.query_params.get(name, ""))
        return value.replace("\r\n", "\n") if isinstance(value, str) else ""

    def number(self, name: str, default: int = 0) -> int:
        text = self.text(name)
        return int(text) if text.isdecimal() and len(text) < 8 else default

    @property
    def shown(self) -> Workspace:
        """Without sensitive lines and users' own, until they are asked for."""
        return self.workspace if self.reveal else self.workspace.view()

    def memory(self) -> Workspace:
        """Today's, or that of the date `as_of`, without what is sensitive by now until it is asked for."""
        if not (when := self.text("as_of")):
            return self.workspace
        key, past = (when, self.reveal, read_view(self.workspace, lambda s: s.index.head())), self.visitor.past
        if past is None or past[0] != key:
            try:
                past = self.visitor.past = key, self.shown.as_of(when)
            except NotFound:
                raise NotFound(
                    f"the memory had not begun by {when[:40]}", "choose a later date", kind="too_early"
                ) from None
        return past[1]

    def moment(self) -> str:
        """Put `as_of` into words. It is a date, or names the commit before another as git does, with a `~`."""
        when = self.text("as_of")
        with suppress(ValueError):
            return f"at the end of {date.fromisoformat(when):%d %b %Y}".replace("of 0", "of ")
        if not when.endswith("~"):
            return "at an earlier moment"
        (revision,) = self.workspace.log(commit=when[:-1])
        return f"just before {revision.author}'s change of {revision.at.day} {revision.at:%b %Y at %H:%M}"

    def name_of(self, doc: str) -> str | None:
        """What people call a document. One of many namesakes, such as a unit, goes by its parent's name too."""
        if doc not in self._names:
            index = owners_handle(self.workspace).index
            with plain_errors():
                self._names[doc] = index.use(lambda: _name(Names(index), doc))
        return self._names[doc]

    def called(self, name: str) -> str:
        """Put a name in the place of an id, be its document gone or still to come. Any other text stays."""
        folder, _, path = name.partition("/")
        is_id = path and " " not in name and any(kind.folder == folder for kind in self.workspace.config.types)
        spelt = name.rpartition("/")[2].replace("-", " ").title() if is_id else name
        return self.name_of(name) or self.coming.get(name) or spelt

    def worded(self, section: str, text: str | None) -> str | None:
        """Show a header field in the page's words, with names for the ids that it holds."""
        field, _, value = (text or "").partition(": ")
        if section != HEADER or field not in FIELDS:
            return text
        return f"{FIELDS[field]}: {', '.join(dict.fromkeys(map(self.called, value.split(', '))))}"

    def without_ids(self, message: str) -> str:
        """Word the header fields and the links that a message quotes, with names and without brackets."""
        message = _QUOTED_FIELD.sub(lambda field: self.worded(HEADER, field[0]) or "", message)
        return _LINK.sub(lambda link: link[2] or self.called(link[1]), message)

    def line_at(self, doc: str, number: int | str) -> str:
        """Return the words of the entry that starts on a line, unless it is sensitive."""

        def find(view: View) -> str:
            entries = view.narrowed().entries(listing) if (listing := view.names.get(doc)) else ()
            return next((words_of(entry.text) for entry in entries if entry.line == int(number)), "")

        return read_view(self.memory(), find)

    def render(self, template: str, status: int = 200, **values: object) -> Response:
        notes, self.visitor.notes, self.told = [*self.visitor.notes, *self.told], [], []
        query = {name: value for name, value in self.request.query_params.items() if name != "reveal"}
        frame = {
            "visit": self,
            "notes": notes,
            "here": self.request.url.path,
            "toggle_reveal": url(self.request.url.path, **{**query, "reveal": not self.reveal and 1}),
            "waiting": 0,
            "unread": 0,
        }
        # The fault that this page reports may keep the workspace from being read.
        with suppress(*([BrainError] if status >= 400 else [])):
            frame["waiting"] = len(read_view(self.workspace, View.proposals))
            frame["unread"] = read_view(self.workspace, lambda view: len(list(islice(unread(view), 100))))
        return html(template, status, **frame, **values)

    def tell(self, text: str, tone: str = "good", back: str = "") -> None:
        self.told.append(Note(text, tone, back=back))

    def tell_of(self, change: Change, done: str = "Saved.", back: str = "") -> None:
        """Report a change. With `back`, which is where to go afterwards, offer to undo it."""
        if change.status == "applied":
            self.told.append(Note(done, commit=change.commit, back=back))
        else:
            self.tell(f"Nothing changed: {'; '.join(change.reasons)}.", "warn")
        for warning in change.warnings:
            self.tell(in_plain_words(warning, _LOOK_ELSEWHERE[bool(change.proposal)]), "warn")

    def go(self, path: str, anchor: str = "", **query: object) -> Response:
        # A warning stands at the top of the page.
        anchor = "" if any(note.tone != "good" for note in self.told) else anchor
        return RedirectResponse(
            url(path, reveal=self.reveal and 1, **query) + (f"#{anchor}" if anchor else ""), 303, HEADERS
        )
