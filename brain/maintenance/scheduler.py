"""Run a workspace's background jobs when they are due. `watch`, `serve`, the MCP server and the hooks all use this."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Literal

from brain.consolidation.run import Consolidated
from brain.consolidation.start import consolidate
from brain.editing.handle import Handle, plain_errors
from brain.errors import BrainError, explained
from brain.maintenance.job_pool import JobPool
from brain.quality.kill_criteria import enforce_daily
from brain.quality.sweep.run import is_due, sweep
from brain.store.transport import supervised
from brain.sync.run import Synced, sync

Task = Literal["sync", "consolidate", "sweep"]
Report = Synced | Consolidated | BrainError
_SWEEP_LOOKS = timedelta(hours=1)
_MAX_DOUBLINGS = 6
_log = logging.getLogger("brain")


class Scheduler:
    """Keeps the time of one workspace's tasks. Each is due at once, or an interval after `last`."""

    def __init__(
        self, tasks: Sequence[Task], stopped: Callable[[], bool] = lambda: False, last: datetime | None = None
    ) -> None:
        self._tasks = tasks
        self._stopped = stopped
        self._last: dict[str, datetime | None] = dict.fromkeys(tasks, last)
        self._told: dict[str, set[str]] = {task: set() for task in tasks}
        self._model_failures = 0

    def is_due(self, task: Task, handle: Handle) -> bool:
        config = handle.index.config
        syncs, consolidations = timedelta(seconds=config.sync_seconds), timedelta(minutes=config.consolidate_minutes)
        interval = {"sync": syncs, "consolidate": consolidations, "sweep": _SWEEP_LOOKS}[task]
        return bool(interval) and self._has_passed(interval, task, handle)

    def run_due(self, handle: Handle) -> Iterator[Report]:
        """Yield the report of each task that did or cost something, and each fault until a run is free of it.

        No fault is raised, so none can end the other tasks or those of another workspace.
        """
        for task in self._tasks:
            try:
                with plain_errors():
                    if self._stopped() or not self.is_due(task, handle):
                        continue
                    try:
                        reports: list[Report] = list(getattr(self, f"_{task}")(handle))
                    finally:
                        self._last[task] = _now(task, handle)
            except Exception as error:
                reports = [error if isinstance(error, BrainError) else BrainError(f"{task} failed: {explained(error)}")]
            told, faults = self._told[task], {fault for report in reports if (fault := _fault(report))}
            yield from (report for report in reports if _fault(report) not in told or _has_moved(report))
            # While the model rests, its faults are not met, and are not mended either.
            self._told[task] = faults | told if task == "consolidate" and self._model_failures else faults

    def _has_passed(self, interval: timedelta, name: str, handle: Handle) -> bool:
        # A clock that was set back must not put the next run off.
        return not (last := self._last.get(name)) or abs(_now(name, handle) - last) >= interval

    def _sync(self, handle: Handle) -> Iterator[Report]:
        with supervised(self._stopped):
            synced = sync(handle, "origin")
        if _has_moved(synced) or synced.warnings:
            yield synced

    def _consolidate(self, handle: Handle) -> Iterator[Report]:
        # A message that a model cannot deal with is paid for at each try, so those tries grow rarer.
        rest = handle.index.config.consolidate_minutes * 2 ** min(self._model_failures, _MAX_DOUBLINGS)
        may_call = self._has_passed(timedelta(minutes=rest), "model", handle)
        enforce_daily(handle)
        report = consolidate(handle, stop=lambda: not may_call or self._stopped())
        if report.calls:
            self._last["model"] = handle.now()
            self._model_failures = self._model_failures + 1 if report.problems else 0
        if report.commit or report.calls:
            yield report
        yield from map(BrainError, report.problems)

    def _sweep(self, handle: Handle) -> Iterator[Report]:
        """What a sweep finds shows as a commit."""
        yield from map(BrainError, sweep(handle, stop=self._stopped).problems if is_due(handle) else ())


def _now(task: str, handle: Handle) -> datetime:
    """A remote lives in real time, whatever the workspace's clock says."""
    return datetime.now(UTC) if task == "sync" else handle.now()


def _fault(report: Report) -> str:
    if isinstance(report, BrainError):
        return explained(report)
    return "; ".join(report.warnings) if isinstance(report, Synced) else ""


def _has_moved(report: Report) -> bool:
    return isinstance(report, Synced) and bool(report.pulled or report.pushed)


class Background:
    """A thread that runs the due tasks of many workspaces, and logs their faults. It pauses between two rounds.

    A workspace that waits for its remote is left to wait, and sits the next rounds out. `release` is given each handle
    when the round is done with it.
    """

    def __init__(
        self,
        tasks: Sequence[Task],
        handles: Callable[[], Iterable[Handle]],
        pause: Callable[[], float],
        release: Callable[[Handle], None] = lambda _: None,
    ) -> None:
        self._stop = threading.Event()
        self._release = release
        self._thread = threading.Thread(target=self._run, args=(tasks, handles, pause), name="brain-tasks", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Wait for the steps in hand, but only a few seconds for a remote."""
        self._stop.set()
        self._thread.join()

    def _run(self, tasks: Sequence[Task], handles: Callable[[], Iterable[Handle]], pause: Callable[[], float]) -> None:
        schedulers: dict[Path, Scheduler] = {}
        jobs = JobPool(self._stop.is_set)
        while not self._stop.is_set():
            try:
                for handle in handles():
                    root = handle.index.root
                    if jobs.is_running(root):
                        self._release(handle)
                    else:
                        scheduler = schedulers.setdefault(root, Scheduler(tasks, self._stop.is_set))
                        jobs.run(root, partial(self._run_due, scheduler, handle))
            except Exception as error:
                _log.warning("the workspaces could not be listed: %s", explained(error))
            self._stop.wait(pause())
        jobs.join()

    def _run_due(self, scheduler: Scheduler, handle: Handle) -> None:
        try:
            for fault in filter(None, map(_fault, scheduler.run_due(handle))):
                _log.warning("%s: %s", handle.index.root.name, fault)
        finally:
            self._release(handle)
