"""How a request reaches a page: signing in, the form's token, waiting, and how a fault is shown."""

import hmac
import secrets
from collections.abc import Callable

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData

from brain.errors import BrainError
from brain.server.replies import Refusal
from brain.server.web.background import FORMS
from brain.server.web.frame import FOLDER, HEADERS, Visit, html, outside, status_of
from brain.server.web.sessions import Visitor, cookie_name
from brain.server.web.wording import sentence

router = APIRouter(include_in_schema=False)
Show = Callable[[Visit], Response]


def page(method: str, path: str) -> Callable[[Show], Show]:
    """Register a page. It runs only for a person who is signed in, and a form only with its token."""

    def register(show: Show) -> Show:
        async def endpoint(request: Request) -> Response:
            visitor = await run_in_threadpool(request.app.state.visitors.of, request)
            return await _admit(show, request, visitor) if visitor else _signed_out()

        router.add_api_route(path, endpoint, methods=[method], name=f"page {show.__name__}")
        return show

    return register


async def _admit(show: Show, request: Request, visitor: Visitor) -> Response:
    form, is_post = await request.form(max_part_size=8 * 1024 * 1024), request.method == "POST"
    if refusal := _refusal(request, visitor, form):
        await form.close()
        return refusal

    async def work() -> Response:
        try:
            return await run_in_threadpool(_answer, show, request, visitor, form)
        finally:
            await form.close()

    address = FORMS + secrets.token_urlsafe(12) if is_post else str(request.url)
    if is_post:
        visitor.waiting.outdate()
    if address not in visitor.waiting:
        visitor.waiting.start(address, work(), keep_seconds=600 if is_post else 10)
    answer = await visitor.waiting.answer(address)
    return answer or (RedirectResponse(address, 303, HEADERS) if is_post else _still_working(visitor))


def _refusal(request: Request, visitor: Visitor, form: FormData) -> Response | None:
    token = str(form.get("token", "")).encode(errors="replace")
    if request.method == "POST" and not hmac.compare_digest(token, visitor.form_token.encode()):
        return outside(403, "That form is out of date", "Go back, reload the page, and try again.")
    try:
        request.app.state.rate.spend(visitor.form_token)
    except Refusal:
        return outside(429, "Too many requests", "Wait a moment, then reload.")
    return None


@router.get(FORMS + "{id}")
async def wait(request: Request, id: str) -> Response:
    visitor = await run_in_threadpool(request.app.state.visitors.of, request)
    if visitor is None:
        return _signed_out()
    if FORMS + id not in visitor.waiting:
        return RedirectResponse("/history", 303, HEADERS)
    return await visitor.waiting.answer(FORMS + id) or _still_working(visitor)


def _still_working(visitor: Visitor) -> Response:
    response = html("waiting", 202, progress=visitor.waiting.progress)
    response.headers["Refresh"] = "1"
    return response


def _answer(show: Show, request: Request, visitor: Visitor, form: FormData) -> Response:
    visit = None
    try:
        # Among several workspaces, another thread may be at work for somebody else.
        with visitor.waiting.listening(to_every_thread=request.app.state.tenants.is_single):
            visit = Visit(request, visitor, form)
            return show(visit)
    except BrainError as error:
        if visit is None:
            return outside(500, "The workspace cannot be opened", f"{error}. {sentence(error.hint)}")
        return visit.render("error", status_of(error), error=error, typed=visit.text("text"))


def _signed_out() -> Response:
    message = "Open your sign-in link again. If it has expired, ask whoever runs “brain serve” for a new one."
    return outside(401, "You are not signed in", message)


@router.get("/signin")
def sign_in(request: Request, key: str = "") -> Response:
    if request.app.state.visitors.find(key) is None:
        return _signed_out()
    response = RedirectResponse("/", 303, HEADERS)
    # Lax, because the link is opened from elsewhere; forms are guarded by their token and their Origin.
    response.set_cookie(
        cookie_name(request), key, 30 * 86400, httponly=True, samesite="lax", secure=request.url.scheme == "https"
    )
    return response


@router.get("/page.css")
def stylesheet() -> Response:
    return Response((FOLDER / "page.css").read_bytes(), media_type="text/css", headers={"Cache-Control": "max-age=300"})


@router.get("/icon.svg")
def icon() -> Response:
    return Response(
        (FOLDER / "icon.svg").read_bytes(), media_type="image/svg+xml", headers={"Cache-Control": "max-age=86400"}
    )
