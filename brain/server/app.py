"""Build the application, with its guards, its state and its routers."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException

from brain.errors import BrainError
from brain.integrations.upkeep import upkeep
from brain.server import RATE
from brain.server.api import reading, writing
from brain.server.auth import token_router
from brain.server.guard import Guard
from brain.server.metrics import Measured, Metrics
from brain.server.page_loading import PageLoader, upload_limit
from brain.server.rate import Rate
from brain.server.readers import Readers
from brain.server.replies import Refusal
from brain.server.tenants import Tenants
from brain.server.web.refusals import respond
from brain.server.web.sessions import Visitors

_open = APIRouter()
_operating = token_router()


@_open.get("/health")
async def health() -> dict[str, str]:
    """Whether the server answers. It looks at no workspace, and needs no token."""
    return {"status": "ok"}


@_operating.get("/metrics", response_model=None, responses={200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> PlainTextResponse:
    """Counts and timings of the whole server, for Prometheus."""
    text = "".join(line + "\n" for line in request.app.state.metrics.lines())
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")


async def _on_error(request: Request, error: Exception) -> Response:
    return respond(request, error)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    async with upkeep(app.state.tenants.opened), app.state.readers.running():
        yield


def build_app(tenants: Tenants, hosts: Iterable[str] = (), rate: int = RATE) -> FastAPI:
    app = FastAPI(
        title="brain",
        summary="Memory for AI agents, kept as sectioned markdown in git.",
        version="1",
        # These pages would load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=_lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.tenants = tenants
    app.state.visitors = Visitors(tenants)
    app.state.readers = Readers(tenants)
    app.state.rate = Rate(rate)
    app.state.queues = defaultdict(asyncio.Lock)
    app.state.metrics = Metrics()
    app.add_middleware(Guard, hosts=tuple(hosts), larger=upload_limit)
    app.add_middleware(PageLoader, routes_to=app)
    app.add_middleware(Measured, metrics=app.state.metrics)
    for kind in (Refusal, BrainError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _on_error)
    for router in (reading.router, writing.router, _open, _operating):
        app.include_router(router)
    return app
