"""The application: its guards, its state and its routers."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable

from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import PlainTextResponse

from brain.integrations.upkeep import upkeep
from brain.server import RATE
from brain.server.api import reading, writing
from brain.server.auth import token_router
from brain.server.guard import Guard
from brain.server.metrics import Measured, Metrics
from brain.server.rate import Rate
from brain.server.replies import handle_errors
from brain.server.tenants import Tenants
from brain.server.web.routes import add_page, upload_limit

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


def build_app(tenants: Tenants, hosts: Iterable[str] = (), rate: int = RATE) -> FastAPI:
    app = FastAPI(
        title="brain",
        summary="Memory for AI agents, kept as sectioned markdown in git.",
        version="1",
        # These pages would load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lambda _: upkeep(tenants.opened),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.tenants = tenants
    app.state.rate = Rate(rate)
    app.state.queues = defaultdict(asyncio.Lock)
    app.state.metrics = Metrics()
    app.add_middleware(Guard, hosts=tuple(hosts), larger=upload_limit)
    app.add_middleware(Measured, metrics=app.state.metrics)
    handle_errors(app)
    for router in (reading.router, writing.router, _open, _operating):
        app.include_router(router)
    add_page(app)
    return app
