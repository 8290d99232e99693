"""Starting a consolidation: with a model or without, on demand or when one is due."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Literal

from brain.consolidation import run
from brain.consolidation.run import Consolidated
from brain.editing.handle import Handle, plain_errors
from brain.errors import BrainError
from brain.index.access import OWNER
from brain.model.choice import chosen

_MAX_DOUBLINGS = 6


def consolidate(
    handle: Handle,
    dry_run: bool = False,
    model: str | Literal[False] | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    stop: Callable[[], bool] = lambda: False,
) -> Consolidated:
    with plain_errors():
        connect = chosen(handle.index.config, model, base_url, api_key)
    if not connect:
        return handle.read(OWNER, run.preview) if dry_run else handle.write(OWNER, run.consolidate)
    from brain.consolidation.extraction.run import Extraction

    return Extraction(handle, connect, dry_run, stop).run()


class Schedule:
    """Consolidates at the first look and then every `memory.consolidate_minutes`, each time after calling `before`."""

    def __init__(self, handle: Handle, stop: Callable[[], bool], before: Callable[[], object]) -> None:
        self._handle = handle
        self._stop = stop
        self._before = before
        self._last: datetime | None = None
        self._model_last: datetime | None = None
        self._failures = 0
        self._problems: tuple[str, ...] = ()

    def look(self) -> Iterator[Consolidated | BrainError]:
        """Yield the report of a run that did or cost something, and each problem when it is new."""
        with plain_errors():
            interval = timedelta(minutes=self._handle.index.config.consolidate_minutes)
        if not interval or self._stop() or not self._has_passed(interval, self._last):
            return
        self._last = self._handle.now()
        # A message that a model cannot deal with is paid for at each try, so those tries grow rarer.
        may_call = self._has_passed(interval * 2 ** min(self._failures, _MAX_DOUBLINGS), self._model_last)
        self._before()
        report = consolidate(self._handle, stop=lambda: not may_call or self._stop())
        if report.calls:
            self._model_last = self._last
            self._failures = self._failures + 1 if report.problems else 0
        if report.commit or report.calls:
            yield report
        yield from (BrainError(problem) for problem in report.problems if problem not in self._problems)
        if may_call:
            self._problems = report.problems
        else:
            self._problems = tuple(dict.fromkeys((*self._problems, *report.problems)))

    def _has_passed(self, interval: timedelta, since: datetime | None) -> bool:
        # A clock that was set back must not put the next run off.
        return since is None or abs(self._handle.now() - since) >= interval
