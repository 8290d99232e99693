"""The program of a reader process, which answers reads that the server has already checked and admitted.

It holds no token, limit or schedule. It may end at any moment, since the server then does the read itself.
"""

import gc
import os
import pickle
import struct
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from brain.json_values import as_json
from brain.server.tenants import Tenants
from brain.server.tokens import Token
from brain.store.caches import Sentinel

# Each message starts with its length. An empty answer means "ready" at first, and "do it yourself" after that.
LENGTH = struct.Struct("!Q")
IDLE_SECONDS = 60
_LOOK_SECONDS = 0.5


class Read(NamedTuple):
    """A call of one of `Workspace`'s methods, as a token sees that workspace, at the server's time."""

    root: Path
    token: Token
    now: datetime
    method: str
    arguments: Mapping[str, Any]


class _Reader:
    def __init__(self, served: Path) -> None:
        self._read: Read
        self._tenants = Tenants(served, lambda: self._read.now)
        self._caches: dict[Path, Sentinel] = {}
        self._idle_since: float | None = time.monotonic()

    def answer(self, read: Read) -> bytes:
        self._read, self._idle_since = read, None
        try:
            if read.root not in self._caches:
                opened = {workspace.path for workspace in self._tenants.opened()}
                kept = {root: sentinel for root, sentinel in self._caches.items() if root in opened}
                self._caches = kept | {read.root: Sentinel(read.root)}
            memory = read.token.limit(self._tenants.workspace(read.root))
            return as_json(getattr(memory, read.method)(**read.arguments))
        except Exception:
            return b""  # The server meets the same error, and has the words and the log for it.
        finally:
            self._idle_since = time.monotonic()

    def watch(self) -> None:
        """End the process when it is idle, or when an erasure has deleted an index: that drops all it has kept."""
        while (since := self._idle_since) is None or time.monotonic() - since < IDLE_SECONDS:
            if any(sentinel.is_deleted for sentinel in self._caches.values()):
                break
            time.sleep(_LOOK_SECONDS)
        os._exit(0)


def main(served: str) -> None:
    gc.set_threshold(50_000)
    reader = _Reader(Path(served))
    threading.Thread(target=reader.watch, daemon=True).start()
    with open(os.dup(0), "rb") as reads, suppress(BrokenPipeError), open(os.dup(1), "wb") as answers:
        # Nothing that a library prints, and no child such as git, may touch the pipes.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        answer = b""
        while True:
            answers.write(LENGTH.pack(len(answer)) + answer)
            answers.flush()
            if not reads.peek(1):
                return
            answer = reader.answer(pickle.load(reads))
