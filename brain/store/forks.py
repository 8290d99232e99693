"""Make `fork()` safe while other threads use a workspace.

A child inherits every pipe, lock and SQLite connection, and none of the threads that would finish with them. So a fork
waits until no other thread is in a `postponed` block, and each object then renews in the child what it cannot share.
"""

import os
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import IO, Protocol
from weakref import WeakSet

PATIENCE = 5.0
# A thread that is kept out may hold a file lock that one inside waits for, so it is let in after this long.
_YIELD_SECONDS = 0.5


class Renewable(Protocol):
    def _after_fork(self) -> None: ...


_changed = threading.Condition(threading.RLock())
# One item for each block that a thread is in.
_inside: list[int] = []
_briefly_inside: list[int] = []
_forking: list[int] = []
_renewables: WeakSet[Renewable] = WeakSet()


def renew_in_child(renewable: Renewable) -> None:
    with _changed:
        _renewables.add(renewable)


def excluded() -> threading.Condition:
    """Return a lock under which no fork happens at all. It is for a few instructions that cannot block."""
    return _changed


@contextmanager
def postponed(is_brief: bool = False) -> Iterator[None]:
    """Make a fork by another thread wait for the end of the block: for up to `PATIENCE` seconds, unless it is brief."""
    thread, blocks = threading.get_ident(), _briefly_inside if is_brief else _inside
    with _changed:
        if _forking and thread not in _inside:
            _changed.wait_for(lambda: not _forking, _YIELD_SECONDS)
        blocks.append(thread)
    try:
        yield
    finally:
        with _changed:
            blocks.remove(thread)


@contextmanager
def input_file(data: bytes) -> Iterator[IO[bytes]]:
    """Put a program's input in a file without a name. A pipe would not end while a forked child held a copy of it."""
    import tempfile

    in_memory = os.memfd_create("input") if hasattr(os, "memfd_create") else None
    with tempfile.TemporaryFile() if in_memory is None else open(in_memory, "rb+") as stream:
        stream.write(data)
        stream.seek(0)
        yield stream


def _is_importing(thread: int) -> bool:
    """Tell whether this package is importing a module there, whose lock would stay held in the child."""
    frame = sys._current_frames().get(thread)
    modules = (str(found.f_globals.get("__name__")) for found, _ in (traceback.walk_stack(frame) if frame else ()))
    return any("importlib" in inner and outer.startswith("brain.") for inner, outer in pairwise(modules))


def _before() -> None:
    me, deadline = threading.get_ident(), time.monotonic() + PATIENCE
    _changed.acquire()
    _forking.append(me)
    while any(
        thread in _briefly_inside or (time.monotonic() < deadline and (thread in _inside or _is_importing(thread)))
        for thread in sys._current_frames().keys() - {me}
    ):
        _changed.wait(0.002)


def _in_parent() -> None:
    _forking.remove(threading.get_ident())
    _changed.notify_all()
    _changed.release()


def _in_child() -> None:
    global _changed
    _changed = threading.Condition(threading.RLock())
    _forking.clear()
    _inside[:] = [thread for thread in _inside if thread == threading.get_ident()]
    for renewable in list(_renewables):
        renewable._after_fork()


if sys.platform != "win32":
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
