"""Consolidation on a schedule, for as long as a server runs."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from functools import partial

from brain.consolidation.starting import Schedule
from brain.errors import BrainError
from brain.monitor.criteria import enforce_daily
from brain.workspace import Workspace

LOOK_SECONDS = 60.0
_log = logging.getLogger("brain")


@asynccontextmanager
async def consolidating(workspaces: Callable[[], Iterable[Workspace]]) -> AsyncIterator[None]:
    """Look now and once a minute for workspaces that are due. Leaving waits for the step in hand, and no longer."""
    stop = threading.Event()
    thread = threading.Thread(target=_keep_looking, args=(workspaces, stop), name="brain-consolidate", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        await asyncio.to_thread(thread.join)


def _keep_looking(workspaces: Callable[[], Iterable[Workspace]], stop: threading.Event) -> None:
    schedules: dict[Workspace, Schedule] = {}
    while not stop.is_set():
        schedules = {
            each: schedules.get(each) or Schedule(each._handle, stop.is_set, partial(enforce_daily, each._handle))
            for each in workspaces()
        }
        for workspace, schedule in schedules.items():
            for fault in _faults(schedule):
                _log.warning("%s was not wholly consolidated: %s", workspace.path.name, fault)
        stop.wait(LOOK_SECONDS)


def _faults(schedule: Schedule) -> list[Exception]:
    try:
        return [found for found in schedule.look() if isinstance(found, BrainError)]
    except Exception as error:  # One workspace's fault must not end the schedule, for it or for the others.
        return [error]
