"""What every page shares: the visit, rendering, and how a fault is shown."""

import hmac
from collections.abc import Callable
from functools import cache
from pathlib import Path
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.datastructures import FormData

from brain.documents.text import count
from brain.editing.edit import Change
from brain.errors import BrainError, Busy, Conflict, NotFound
from brain.index.snapshot import Snapshot
from brain.server.page.visits import Visitor, cookie_name
from brain.server.page.wording import ORIGINS, pieces, plain_subject
from brain.server.replies import Refusal
from brain.workspace import Workspace

_FOLDER = Path(__file__).parent
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    # Under no-referrer a browser would send our own forms with the origin "null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STATUS = {NotFound: 404, Conflict: 409, Busy: 503}
router = APIRouter(include_in_schema=False)


def url(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return quote(path) + (f"?{urlencode(given)}" if given else "")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.globals |= {
        "url": url,
        "count": count,
        "pieces": pieces,
        "plain_subject": plain_subject,
        "ORIGINS": ORIGINS,
    }
    return templates


def _html(template: str, status: int, **values: object) -> Response:
    return HTMLResponse(
        _templates().get_template(f"{template}.html").render(values).encode(errors="replace"), status, _HEADERS
    )


class Visit:
    """One request of a person who is signed in."""

    def __init__(self, request: Request, visitor: Visitor, form: FormData) -> None:
        self.visitor = visitor
        self.form = form
        self.workspace: Workspace = request.app.state.tenants.workspace(visitor.root)
        self.path = request.path_params.get("path", "")
        self._request = request
        self.reveal = bool(self.text("reveal"))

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

    def render(self, template: str, status: int = 200, **values: object) -> Response:
        notes, self.visitor.notes = self.visitor.notes, []
        query = {name: value for name, value in self._request.query_params.items() if name != "reveal"}
        frame = {
            "visit": self,
            "notes": notes,
            "here": self._request.url.path,
            "toggle_reveal": url(self._request.url.path, **{**query, "reveal": not self.reveal and 1}),
            "waiting": len(self.workspace._read(Snapshot.proposals)) if status < 400 else 0,
        }
        return _html(template, status, **frame, **values)

    def tell(self, text: str, tone: str = "good") -> None:
        self.visitor.notes.append((tone, text))

    def tell_of(self, change: Change, done: str = "Saved.") -> None:
        self.tell(done if change.status == "applied" else f"Nothing changed: {'; '.join(change.reasons)}.")
        for warning in change.warnings:
            self.tell(warning, "warn")

    def go(self, path: str, anchor: str = "", **query: object) -> Response:
        return RedirectResponse(
            url(path, reveal=self.reveal and 1, **query) + (f"#{anchor}" if anchor else ""), 303, _HEADERS
        )


def page(method: str, path: str) -> Callable[[Callable[[Visit], Response]], Callable[[Visit], Response]]:
    """Register a page. It runs only for a person who is signed in, and a form only with its token."""

    def register(show: Callable[[Visit], Response]) -> Callable[[Visit], Response]:
        async def endpoint(request: Request) -> Response:
            visitor = await run_in_threadpool(request.app.state.visitors.of, request)
            if visitor is None:
                return _signed_out()
            async with request.form(max_part_size=8 * 1024 * 1024) as form:
                if method == "POST" and not hmac.compare_digest(
                    str(form.get("token", "")).encode(errors="replace"), visitor.form_token.encode()
                ):
                    return _html(
                        "outside",
                        403,
                        title="That form is out of date",
                        message="Go back, reload the page, and try again.",
                    )
                try:
                    request.app.state.rate.spend(visitor.form_token)
                except Refusal:
                    return _html("outside", 429, title="Too many requests", message="Wait a moment, then reload.")
                return await run_in_threadpool(_answer, show, request, visitor, form)

        router.add_api_route(path, endpoint, methods=[method], name=f"page {show.__name__}")
        return show

    return register


def _answer(show: Callable[[Visit], Response], request: Request, visitor: Visitor, form: FormData) -> Response:
    visit = None
    try:
        visit = Visit(request, visitor, form)
        return show(visit)
    except BrainError as error:
        if visit is None:
            return _html("outside", 500, title="The workspace cannot be opened", message=f"{error}. {error.hint}")
        return visit.render("error", _STATUS.get(type(error), 400), error=error, typed=visit.text("text"))


def _signed_out() -> Response:
    message = "Open the link that “brain serve” printed. It prints a new one each time it starts."
    return _html("outside", 401, title="You are not signed in", message=message)


@router.get("/signin")
def sign_in(request: Request, key: str = "") -> Response:
    if request.app.state.visitors.find(key) is None:
        return _signed_out()
    response = RedirectResponse("/", 303, _HEADERS)
    # Lax, because the link is opened from elsewhere; forms are guarded by their token and their Origin.
    response.set_cookie(
        cookie_name(request), key, 30 * 86400, httponly=True, samesite="lax", secure=request.url.scheme == "https"
    )
    return response


@router.get("/page.css")
def stylesheet() -> Response:
    return Response(
        (_FOLDER / "page.css").read_bytes(), media_type="text/css", headers={"Cache-Control": "max-age=300"}
    )


@router.get("/icon.svg")
def icon() -> Response:
    return Response(
        (_FOLDER / "icon.svg").read_bytes(), media_type="image/svg+xml", headers={"Cache-Control": "max-age=86400"}
    )
