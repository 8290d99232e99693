"""Load the web page when it is first asked for. A server that only agents call is spared its memory."""

from importlib import import_module
from typing import Any

from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send


def _is_for_the_page(scope: Scope) -> bool:
    path = scope.get("path", "/v1/")
    return not path.startswith("/v1/") and path not in ("/health", "/metrics", "/openapi.json")


def _pages() -> Any:
    return import_module("brain.server.web.pages")


def upload_limit(request: Request) -> int | None:
    return _pages().upload_limit(request) if _is_for_the_page(request.scope) else None


class PageLoader:
    def __init__(self, app: ASGIApp, routes_to: FastAPI) -> None:
        self._app = app
        self._waiting: FastAPI | None = routes_to

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._waiting and _is_for_the_page(scope):
            pages = await run_in_threadpool(_pages)
            if self._waiting:  # Unless another request has got here first.
                self._waiting.include_router(pages.router)
                self._waiting = None
        await self._app(scope, receive, send)
