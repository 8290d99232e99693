"""Locks between threads and processes. The operating system frees them when their holder dies."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from brain.errors import Busy

LOCK_PATIENCE = 30.0
GIT_PATIENCE = 5.0
_log = logging.getLogger("brain")


@contextmanager
def locked(file: Path, progress: Callable[[], object] = lambda: None, wait: bool = True) -> Iterator[None]:
    """Hold the lock. A waiter gives up only when `progress` has stood still for the whole of its patience."""
    from filelock import FileLock, Timeout

    lock = FileLock(file)
    seen: object = object()
    deadline = 0.0
    # Eager at first, then at ease: a queue of eager waiters takes the processor from the one at work.
    pause = 0.004
    while True:
        try:
            lock.acquire(timeout=min(25 * pause, LOCK_PATIENCE) if wait else 0, poll_interval=pause)
            break
        except Timeout:
            pause = 0.03
            if wait and (now := progress()) != seen:
                seen, deadline = now, time.monotonic() + LOCK_PATIENCE
            elif time.monotonic() > deadline:
                raise Busy("the workspace is busy with another writer", "try again in a moment") from None
    try:
        yield
    finally:
        lock.release()


def wait_for_git(obstacle: Callable[[], Busy | None], wait: bool = True) -> None:
    """Wait a little for a person's git command to end, then raise what is in the way."""
    started = time.monotonic()
    told = False
    while error := obstacle():
        waited = time.monotonic() - started
        if waited > GIT_PATIENCE or not wait:
            raise error
        if waited > 0.5 and not told:
            _log.warning("waiting: %s", error.message)
            told = True
        time.sleep(0.02)
