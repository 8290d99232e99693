"""Lock out other threads and processes. The operating system frees a lock when its holder dies."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from brain.errors import Busy
from brain.store import forks

LOCK_PATIENCE = 30.0
GIT_PATIENCE = 5.0
_EAGER_SECONDS = 0.1
_Release = Callable[[], None]
_log = logging.getLogger("brain")


@contextmanager
def locked(file: Path, progress: Callable[[], object] = lambda: None, wait: bool = True) -> Iterator[None]:
    """Hold the lock. A waiter gives up only when `progress` has stood still for the whole of its patience."""
    seen: object = object()
    started = asked = time.monotonic()
    deadline = 0.0
    while not (release := _try_lock(file)):
        now = time.monotonic()
        if wait and now >= asked:
            asked = now + _EAGER_SECONDS
            if (state := progress()) != seen:
                seen, deadline = state, now + LOCK_PATIENCE
        if now > deadline:
            raise Busy("the workspace is busy with another writer", "try again in a moment")
        # Eager at first, then at ease: a queue of eager waiters takes the processor from the one at work.
        time.sleep(0.004 if now - started < _EAGER_SECONDS else 0.03)
    try:
        yield
    finally:
        release()


def _try_library_lock(file: Path) -> _Release | None:
    from filelock import FileLock, Timeout

    lock = FileLock(file)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        return None
    return lock.release


if sys.platform == "win32":
    _try_lock = _try_library_lock
else:
    import fcntl

    def _try_lock(file: Path) -> _Release | None:
        """Try a bare `flock`, since the library's bookkeeping costs as much as a synced append."""
        with forks.excluded():
            descriptor = os.open(file, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            _descriptors.add(descriptor)
        release = partial(_close, descriptor, os.getpid())
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            release()
            return None if isinstance(error, BlockingIOError) else _try_library_lock(file)
        return release

    def _close(descriptor: int, process: int) -> None:
        if process == os.getpid():
            with forks.excluded():
                _descriptors.remove(descriptor)
                os.close(descriptor)

    def _disown() -> None:
        """Let go of the parent's locks in a forked child, which would otherwise keep them held."""
        while _descriptors:
            os.close(_descriptors.pop())

    _descriptors: set[int] = set()
    os.register_at_fork(after_in_child=_disown)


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
