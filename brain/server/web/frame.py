"""What every page shares: the visit, and rendering."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.datastructures import FormData

from brain.editing.edit import Change
from brain.editing.handle import plain_errors
from brain.errors import BrainError, Busy, Conflict, NotFound
from brain.index.listing import Listing
from brain.index.names import Names
from brain.index.view import View
from brain.server.web.sessions import Visitor
from brain.server.web.wording import ORIGINS, advice, mentions, pieces, plain_subject, sentence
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
_OFFERED = 200
_STATUS = {NotFound: 404, Conflict: 409, Busy: 503}


def url(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return quote(path) + (f"?{urlencode(given)}" if given else "")


def status_of(error: BrainError | None) -> int:
    return _STATUS.get(type(error), 400) if error else 200


_TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER / "templates"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_HELPERS = (url, count, pieces, advice, mentions, sentence, plain_subject)
_TEMPLATES.globals |= {helper.__name__: helper for helper in _HELPERS} | {"ORIGINS": ORIGINS}


def html(template: str, status: int, **values: object) -> Response:
    return HTMLResponse(
        _TEMPLATES.get_template(f"{template}.html").render(values).encode(errors="replace"), status, HEADERS
    )


def outside(status: int, title: str, message: str) -> Response:
    """A page that tells nothing of the workspace."""
    return html("outside", status, title=title, message=message, is_signed_out=status == 401)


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
        self._request = request
        self.reveal = bool(self.text("reveal"))
        self._names: dict[str, str | None] = {}

    def text(self, name: str) -> str:
        """A field of the form, or else of the query."""
        value = self.form.get(name, self._request.query_params.get(name, ""))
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
                raise NotFound(f"the memory had not begun by {when[:40]}", "choose a later date") from None
        return past[1]

    def name_of(self, doc: str) -> str | None:
        """What people call a document. One of many namesakes, such as a unit, goes by its parent's name too."""
        if doc not in self._names:
            index = owners_handle(self.workspace).index
            with plain_errors():
                self._names[doc] = index.use(lambda: _name(Names(index), doc))
        return self._names[doc]

    def render(self, template: str, status: int = 200, **values: object) -> Response:
        notes, self.visitor.notes = self.visitor.notes, []
        query = {name: value for name, value in self._request.query_params.items() if name != "reveal"}
        frame = {
            "visit": self,
            "notes": notes,
            "here": self._request.url.path,
            "toggle_reveal": url(self._request.url.path, **{**query, "reveal": not self.reveal and 1}),
            "waiting": 0,
        }
        # The fault that this page reports may keep the workspace from being read.
        with suppress(*([BrainError] if status >= 400 else [])):
            frame["waiting"] = len(read_view(self.workspace, View.proposals))
        return html(template, status, **frame, **values)

    def tell(self, text: str, tone: str = "good") -> None:
        self.visitor.notes.append((tone, text))

    def tell_of(self, change: Change, done: str = "Saved.") -> None:
        if change.status == "applied":
            self.tell(done)
        else:
            self.tell(f"Nothing changed: {'; '.join(change.reasons)}.", "warn")
        for warning in change.warnings:
            self.tell(warning, "warn")

    def go(self, path: str, anchor: str = "", **query: object) -> Response:
        # A warning stands at the top of the page.
        anchor = "" if any(tone != "good" for tone, _ in self.visitor.notes) else anchor
        return RedirectResponse(
            url(path, reveal=self.reveal and 1, **query) + (f"#{anchor}" if anchor else ""), 303, HEADERS
        )


def places(view: View) -> list[Listing]:
    """Suggest documents of the types that hold rules, for a box that takes a place."""
    config = view.config
    kinds = [kind for kind in config.types if config.holds_rules(kind)]
    return [listing for kind in kinds for listing in view.names.in_folder(kind.folder, _OFFERED // len(kinds))]
