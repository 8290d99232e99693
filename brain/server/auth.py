"""Check a request's token, and give its route the caller."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from brain.errors import Busy
from brain.server.caller import Caller
from brain.server.replies import Error, Refusal
from brain.store.locks import LOCK_PATIENCE

_ERRORS: dict[int | str, str] = {
    400: "The memory refused it.",
    401: "The token is missing, unknown or revoked.",
    403: "The token, or the Origin, may not do this.",
    404: "Nothing that the token may see has that name.",
    409: "The memory changed since it was read.",
    413: "The body is too large.",
    422: "The request does not fit its schema.",
    429: "The token has made too many requests.",
    503: "The workspace is busy.",
    "default": "Any other failure.",
}


class _TokenFirst(APIRoute):
    """A dependency would run only after the body is parsed."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def checked(request: Request) -> Response:
            _authenticate(request)
            return await handler(request)

        return checked


def _authenticate(request: Request) -> None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    found = request.app.state.tenants.find(secret.strip()) if scheme.lower() == "bearer" else None
    if found is None:
        hint = "send `Authorization: Bearer TOKEN`; `brain token create` makes one"
        raise Refusal(401, "the token is missing, unknown or revoked", hint, {"WWW-Authenticate": "Bearer"})
    request.state.root, request.state.token = found
    request.app.state.rate.spend((request.state.root, request.state.token.id))


def token_router(prefix: str = "") -> APIRouter:
    """A router whose every route needs a token."""
    return APIRouter(
        prefix=prefix,
        route_class=_TokenFirst,
        dependencies=[Depends(HTTPBearer(scheme_name="token"))],
        responses={status: {"model": Error, "description": text} for status, text in _ERRORS.items()},
    )


async def _caller(request: Request) -> Caller:
    tenants, root, token = request.app.state.tenants, request.state.root, request.state.token
    workspace = tenants.if_open(root) or await run_in_threadpool(tenants.workspace, root)
    return Caller(token, token.limit(workspace), tenants.clock, request.app.state.readers)


Calling = Annotated[Caller, Depends(_caller)]


async def _committing(request: Request, caller: Calling) -> AsyncIterator[Caller]:
    """Queue here, in order: at the workspace's own lock each would hold a thread that other tenants need."""
    queue = request.app.state.queues[request.state.root]
    try:
        async with asyncio.timeout(LOCK_PATIENCE):
            await queue.acquire()
    except TimeoutError:
        raise Busy("a write waited too long for those before it") from None
    try:
        yield caller
    finally:
        queue.release()


Committing = Annotated[Caller, Depends(_committing, scope="function")]
