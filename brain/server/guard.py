"""Check every request's Host, Origin and body size before it reaches a route."""

import asyncio
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brain.server.replies import Refusal
from brain.server.web.refusals import respond

MAX_BODY_BYTES = 1024 * 1024
# A client that never ends its body would otherwise hold up a shutdown for good.
BODY_SECONDS = 30.0
_LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})


def _hostname(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        return None
    return None if "@" in url or parts.path or parts.query or parts.fragment else parts.hostname


class Guard:
    """`hosts` are the names that the server answers to, besides those of loopback; `larger` may raise a size limit."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str], larger: Callable[[Request], int | None]) -> None:
        self._app = app
        self._larger = larger
        self._hosts = _LOOPBACK | {_hostname(f"//{host}") or host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            self._check_names(request.headers)
            body = await _body(request, self._larger(request) or MAX_BODY_BYTES)
            unread: list[Message] = [{"type": "http.request", "body": body}]
        except Refusal as refusal:
            return await respond(request, refusal)(scope, receive, send)
        except ClientDisconnect:
            return None

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    def _check_names(self, headers: Headers) -> None:
        """A page on another site can reach loopback, by a name that it rebinds or by a plain cross-site request."""
        host = headers.get("host", "").lower()
        if _hostname(f"//{host}") not in self._hosts:
            raise Refusal(421, "this server does not answer to that host name", "start it with --allow-host NAME")
        if any(origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.getlist("origin")):
            raise Refusal(403, "requests from other sites are refused", "call the API from your own server")


async def _body(request: Request, limit: int) -> bytes:
    """Counted as it arrives, since a chunked body states no length."""
    too_large = Refusal(413, f"a request may hold {limit:,} bytes", "split it up")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
    except TimeoutError:
        raise Refusal(408, "the body took too long to arrive", "send it again", {"Connection": "close"}) from None
    return bytes(body)
