"""How a request reaches a page: signing in, the form's token, waiting, and how a fault is shown."""

import asyncio
import hmac
from collections.abc import Callable

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData

from brain.errors import BrainError
from brain.server.replies import Refusal
from brain.server.web.background import FORMS
from brain.server.web.faults import explain
from brain.server.web.frame import FOLDER, HEADERS, Visit, html, outside, status_of, url
from brain.server.web.sessions import Visitor, cookie_name
from brain.server.web.submissions import Note, Submission, fingerprint, resendable, typed_texts
from brain.store.git import Git

router = APIRouter(include_in_schema=False)
Show = Callable[[Visit], Response]
_SENT_BEFORE = "You had sent that form before, so it was not carried out again."


def page(method: str, path: str) -> Callable[[Show], Show]:
    """Register a page. It runs only for a person who is signed in, and a form only with its token."""

    def register(show: Show) -> Show:
        async def endpoint(request: Request) -> Response:
            visitor = await run_in_threadpool(request.app.state.visitors.of, request)
            if visitor:
                return await _admit(show, request, visitor)
            if request.url.path == "/signout":
                return RedirectResponse("/signout", 303, HEADERS)
            async with request.form() as form:
                return _signed_out(**_handed_back(request, form))

        router.add_api_route(path, endpoint, methods=[method], name=f"page {show.__name__}")
        return show

    return register


async def _admit(show: Show, request: Request, visitor: Visitor) -> Response:
    form = await request.form(max_part_size=8 * 1024 * 1024)
    request.state.typed = typed_texts(form)
    if refusal := _refusal(request, visitor, form):
        await form.close()
        return refusal
    if request.method == "POST":
        return await _submit(show, request, visitor, form)
    if (address := str(request.url)) not in visitor.waiting:
        work = run_in_threadpool(_answer, show, request, visitor, form, Submission())
        visitor.waiting.start(address, work, keep_seconds=10)
    return await visitor.waiting.answer(address) or _still_working(visitor)


async def _submit(show: Show, request: Request, visitor: Visitor, form: FormData) -> Response:
    """Carry out a form, unless it has been sent before: then it gets the first one's outcome."""
    id = fingerprint(request.url.path, form)

    async def work(submission: Submission) -> Response:
        try:
            return await run_in_threadpool(_answer, show, request, visitor, form, submission)
        finally:
            await form.close()

    if not (submission := visitor.submissions.get(id)):
        visitor.waiting.outdate()
        submission = Submission()
        submission.answer = asyncio.ensure_future(work(submission))
        visitor.submissions.add(id, submission)
    return await _outcome(visitor, id, submission) or RedirectResponse(FORMS + id, 303, HEADERS)


async def _outcome(visitor: Visitor, id: str, submission: Submission) -> Response | None:
    """Return a form's answer and pass on its notes; `None` if it is still at work after a moment."""
    is_old = submission.answer.done() and submission.is_answered and not visitor.submissions.is_latest(id)
    visitor.waiting.start(FORMS + id, submission.answer, keep_seconds=0)
    if answer := await visitor.waiting.answer(FORMS + id):
        notes = [*submission.notes, *([Note(_SENT_BEFORE, "warn")] if is_old else [])]
        visitor.notes += [note for note in notes if note not in visitor.notes]
        submission.is_answered = True
    return answer


def _refusal(request: Request, visitor: Visitor, form: FormData) -> Response | None:
    token = str(form.get("token", "")).encode(errors="replace")
    if request.method == "POST" and not hmac.compare_digest(token, visitor.form_token.encode()):
        message = "It was opened under an earlier sign-in, so nothing has been saved yet."
        return outside(403, "That form is out of date", message, **_handed_back(request, form, visitor.form_token))
    try:
        request.app.state.rate.spend(visitor.form_token)
    except Refusal:
        return outside(429, "Too many requests", "Wait a moment, then reload.", typed=typed_texts(form))
    return None


def _handed_back(request: Request, form: FormData, token: str = "") -> dict[str, object]:
    """Return a refused form to its writer. Only one that came from this site is offered for sending again."""
    # The guard has refused every other origin, and a browser lets no page forge that header.
    fields = resendable(form) if "origin" in request.headers else []
    return {"typed": typed_texts(form), "fields": fields, "token": token, "address": url(request.url.path)}


@router.get(FORMS + "{id}")
async def wait(request: Request, id: str) -> Response:
    visitor = await run_in_threadpool(request.app.state.visitors.of, request)
    if visitor is None:
        return _signed_out()
    if not (submission := visitor.submissions.get(id, or_preview=True)):
        return RedirectResponse("/history", 303, HEADERS)
    return await _outcome(visitor, id, submission) or _still_working(visitor)


def _still_working(visitor: Visitor) -> Response:
    response = html("waiting", 202, progress=visitor.waiting.progress)
    response.headers["Refresh"] = "1"
    return response


def _answer(show: Show, request: Request, visitor: Visitor, form: FormData, submission: Submission) -> Response:
    visit, git = None, Git(visitor.root)
    try:
        # Among several workspaces, another thread may be at work for somebody else.
        with visitor.waiting.listening(to_every_thread=request.app.state.tenants.is_single):
            visit = Visit(request, visitor, form)
            head = git.head() if form else None
            response = show(visit)
            submission.notes = visit.told
            submission.is_final = response.status_code == 303 or bool(
                form and response.status_code == 200 and git.head() != head
            )
            return response
    except BrainError as error:
        if visit is None:
            return outside(500, "The memory cannot be opened", explain(error), typed=typed_texts(form))
        return visit.render("error", status_of(error), error=error, typed=typed_texts(form))


def _signed_out(**kept: object) -> Response:
    message = "Open your sign-in link again. If it has expired, ask whoever runs this server for a new one."
    return outside(401, "You are not signed in", message, home=False, **kept)


@page("POST", "/signout")
def sign_out(visit: Visit) -> Response:
    visit.request.app.state.visitors.forget(visit.request)
    response = RedirectResponse("/signout", 303, HEADERS)
    response.delete_cookie(cookie_name(visit.request), httponly=True, secure=visit.request.url.scheme == "https")
    return response


@router.get("/signout")
def signed_out(request: Request) -> Response:
    if request.app.state.visitors.of(request):
        return RedirectResponse("/", 303, HEADERS)
    return outside(200, "You are signed out", "To come back, open your sign-in link again.", home=False)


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
