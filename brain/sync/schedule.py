"""Syncing again and again, for a process that keeps running."""

import time
from collections.abc import Callable, Iterator

from brain.errors import BrainError
from brain.sync.run import Synced


class Schedule:
    def __init__(self) -> None:
        self._last: float | None = None
        self._told: object = None

    def look(self, seconds: int, sync: Callable[[], Synced]) -> Iterator[Synced | BrainError]:
        """Sync if that many seconds have passed. Yield a sync that moved something, and trouble when it is new."""
        if not seconds or (self._last is not None and time.monotonic() - self._last < seconds):
            return
        result: Synced | BrainError
        try:
            result = sync()
        except BrainError as error:
            result = error
        self._last = time.monotonic()
        trouble = str(result) if isinstance(result, BrainError) else result.warnings
        if (trouble and trouble != self._told) or (isinstance(result, Synced) and (result.pulled or result.pushed)):
            yield result
        self._told = trouble
