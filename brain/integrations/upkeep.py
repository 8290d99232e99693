"""Consolidation and the sweep on their schedules, for as long as a server runs."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from functools import partial

from brain.consolidation import start
from brain.errors import BrainError, explained
from brain.quality.kill_criteria import enforce_daily
from brain.quality.sweep import run
from brain.workspace import Workspace, owners_handle

LOOK_SECONDS = 60.0
_Schedule = start.Schedule | run.Schedule
_log = logging.getLogger("brain")


@asynccontextmanager
async def upkeep(workspaces: Callable[[], Iterable[Workspace]]) -> AsyncIterator[None]:
    """Look now and once a minute for workspaces that are due. Leaving waits for the step in hand, and no longer."""
    stop = threading.Event()
    thread = threading.Thread(target=_keep_looking, args=(workspaces, stop), name="brain-upkeep", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        await asyncio.to_thread(thread.join)


def _keep_looking(workspaces: Callable[[], Iterable[Workspace]], stop: threading.Event) -> None:
    schedules: dict[Workspace, dict[str, _Schedule]] = {}
    while not stop.is_set():
        schedules = {each: schedules.get(each) or _schedules(each, stop) for each in workspaces()}
        for workspace, jobs in schedules.items():
            for done, schedule in jobs.items():
                for fault in _faults(schedule):
                    _log.warning("%s was not wholly %s: %s", workspace.path.name, done, explained(fault))
        stop.wait(LOOK_SECONDS)


def _schedules(workspace: Workspace, stop: threading.Event) -> dict[str, _Schedule]:
    handle = owners_handle(workspace)
    return {
        "consolidated": start.Schedule(handle, stop.is_set, partial(enforce_daily, handle)),
        "swept": run.Schedule(handle, stop.is_set),
    }


def _faults(schedule: _Schedule) -> list[Exception]:
    try:
        return [found for found in schedule.look() if isinstance(found, BrainError)]
    except Exception as error:  # One workspace's fault must not end the schedule, for it or for the others.
        return [error]
