"""Adding the page to the application."""

from fastapi import FastAPI, Request

from brain.server.web import documents, erasing, health, history, home, importing, preview, requests, review
from brain.server.web.refusals import Refusals
from brain.server.web.sessions import Visitors

# Importing a module registers its pages.
_MODULES = (documents, erasing, health, history, home, importing, review, preview)


def add_page(app: FastAPI) -> None:
    app.state.visitors = Visitors(app.state.tenants)
    app.add_middleware(Refusals)
    app.include_router(requests.router)


def upload_limit(request: Request) -> int | None:
    """A person who is signed in may send an export, or a long document, that is larger than any call of the API."""
    is_large = request.method == "POST" and request.url.path.startswith(("/import", "/docs/"))
    return importing.MAX_UPLOAD_BYTES if is_large and request.app.state.visitors.of(request) else None
