"""Consolidate and sweep in the background, for as long as a server runs."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

from brain.maintenance.scheduler import Background
from brain.workspace import Workspace, owners_handle

LOOK_SECONDS = 60.0


@asynccontextmanager
async def upkeep(workspaces: Callable[[], Iterable[Workspace]]) -> AsyncIterator[None]:
    background = Background(("consolidate", "sweep"), lambda: map(owners_handle, workspaces()), lambda: LOOK_SECONDS)
    try:
        yield
    finally:
        await asyncio.to_thread(background.close)
