"""Adding the page to the application."""

from fastapi import FastAPI, Request

from brain.server.page import documents, door, erasing, health, history, home, importing, review, trying
from brain.server.page.refusals import Refusals
from brain.server.page.visits import Visitors

# Importing a module registers its pages.
_MODULES = (documents, erasing, health, history, home, importing, review, trying)


def add_page(app: FastAPI) -> None:
    app.state.visitors = Visitors(app.state.tenants)
    app.add_middleware(Refusals)
    app.include_router(door.router)


def upload_limit(request: Request) -> int | None:
    """A person who is signed in may send an export, or a long document, that is larger than any call of the API."""
    is_large = request.method == "POST" and request.url.path.startswith(("/import", "/docs/"))
    return importing.MAX_UPLOAD_BYTES if is_large and request.app.state.visitors.of(request) else None
