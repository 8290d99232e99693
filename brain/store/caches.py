"""Let a process close its caches for an erasure, and notice that another process has deleted them."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Protocol
from weakref import WeakValueDictionary, finalize

from brain.store import files


class Cache(Protocol):
    root: Path

    def closed(self) -> AbstractContextManager[None]: ...


_CACHES: "WeakValueDictionary[int, Cache]" = WeakValueDictionary()


def register(cache: Cache) -> None:
    _CACHES[id(cache)] = cache


@contextmanager
def closed(root: Path) -> Iterator[None]:
    """Keep every cache at or below `root` closed, since Windows cannot delete an open file."""
    with ExitStack() as stack:
        for reference in _CACHES.valuerefs():
            if (cache := reference()) and cache.root.is_relative_to(root):
                stack.enter_context(cache.closed())
        yield


class Sentinel:
    """Watches the caches' folder, which an erasure by any process or release deletes. Not for Windows."""

    def __init__(self, root: Path) -> None:
        self._folder = files.local_folder(root) / "cache"
        self._folder.mkdir(exist_ok=True)
        # While the folder is open, no new one gets its inode.
        descriptor = os.open(self._folder, os.O_RDONLY)
        finalize(self, os.close, descriptor)
        self._status = os.fstat(descriptor)

    @property
    def is_deleted(self) -> bool:
        return not files.is_still(self._folder, self._status)
