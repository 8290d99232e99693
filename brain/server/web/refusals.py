"""The server's refusals as a page, where a browser would show their JSON."""

import json

from fastapi import Request, Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brain.server.web.frame import outside
from brain.server.web.wording import sentence

_NO_PAGE = "There is no such page", "The address may be mistyped, or out of date."
_WORDS = {
    404: _NO_PAGE,
    405: _NO_PAGE,
    413: ("That is too large", "Nothing was saved. Go back, and send it in smaller parts."),
    500: ("Something went wrong", "The server's log has the details. History shows whether a change was saved."),
}


class Refusals:
    """Only for a request that asks for HTML, outside the API."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _is_browsing(Request(scope)):
            return await self._app(scope, receive, send)
        status, is_refused = 0, False

        async def reworded(message: Message) -> None:
            nonlocal status, is_refused
            if message["type"] == "http.response.start":
                status = message["status"]
                is_refused = status >= 400 and Headers(scope=message).get("content-type") == "application/json"
            if not is_refused:
                await send(message)
            elif message["type"] == "http.response.body":
                await _as_page(status, json.loads(message["body"]))(scope, receive, send)

        try:
            await self._app(scope, receive, reworded)
        except Exception:
            if not status:
                await outside(500, *_WORDS[500])(scope, receive, send)
            raise


def _is_browsing(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/v1/")


def _as_page(status: int, error: dict[str, str]) -> Response:
    said = "That did not work", f"{sentence(error['message'])} {sentence(error['hint'])}"
    return outside(status, *_WORDS.get(status, said))
