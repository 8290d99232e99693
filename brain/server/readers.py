"""Share reads between the server and reader processes, since one Python process uses only one core.

A reader is started once reads have been queueing, and ends by itself. See `reader.py`.
"""

import asyncio
import os
import pickle
import sys
import time
from asyncio.subprocess import PIPE
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from fastapi.concurrency import run_in_threadpool

from brain.integrations.resident.installation import Installation
from brain.server.reader import LENGTH, Read
from brain.server.tenants import Tenants

_MAX_READERS = 3
# A reader is worth its start and its memory once so many reads have had to queue within so many seconds.
_QUEUED, _WITHIN_SECONDS = 20, 10
_RETRY_SECONDS = 60
_PROGRAM = "import sys; sys.path[:] = sys.argv[2:]; from brain.server.reader import main; main(sys.argv[1])"


def spare_cores() -> int:
    """On Windows there are none to use: an erasure could not delete an index that a reader has open."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return 0 if sys.platform == "win32" else cores - 1


class _Process:
    """One reader, and the reads that it has been sent, in the order in which it answers."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        assert process.stdout
        self.process, self._reads, self._answers = process, process.stdin, process.stdout
        self.waiting: deque[tuple[Path, asyncio.Future[bytes]]] = deque()

    def takes(self, read: Read) -> bool:
        """No read waits behind another workspace's, which may be building its index."""
        return not self._reads.is_closing() and (not self.waiting or self.waiting[0][0] == read.root)

    def send(self, read: Read) -> asyncio.Future[bytes]:
        self._reads.write(pickle.dumps(read))
        self.waiting.append((read.root, asyncio.get_running_loop().create_future()))
        return self.waiting[-1][1]

    async def receive(self) -> bytes:
        return await self._answers.readexactly(*LENGTH.unpack(await self._answers.readexactly(LENGTH.size)))

    def settle(self, answer: bytes) -> None:
        if not (future := self.waiting.popleft()[1]).cancelled():
            future.set_result(answer)

    async def end(self) -> None:
        while self.waiting:
            self.settle(b"")
        self._reads.close()
        if not self._answers.at_eof():
            with suppress(ProcessLookupError):
                self.process.kill()
        await self.process.wait()


class Readers:
    """For the event loop's thread alone."""

    def __init__(self, tenants: Tenants) -> None:
        self._tenants = tenants
        self.ready: list[_Process] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._most = 0
        self._here = 0
        self._queued: deque[float] = deque(maxlen=_QUEUED)
        self._retry_at = 0.0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._most, self._installation = min(spare_cores(), _MAX_READERS), Installation()
        try:
            yield
        finally:
            self._most = 0
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def answer(self, work: Callable[[], bytes], read: Read | None) -> bytes:
        """Do `work` in a thread, or have `read` do the same in a reader with a shorter queue."""
        if read and self._here:
            reader = min((r for r in self.ready if r.takes(read)), key=lambda r: len(r.waiting), default=None)
            if reader is None or reader.waiting:
                self._note_queueing()
            if reader and len(reader.waiting) <= self._here and (answer := await reader.send(read)):
                return answer
        self._here += 1
        try:
            return await run_in_threadpool(work)
        finally:
            self._here -= 1

    def _note_queueing(self) -> None:
        self._queued.append(now := time.monotonic())
        is_busy = len(self._queued) == _QUEUED and now - self._queued[0] < _WITHIN_SECONDS
        if is_busy and len(self.ready) == len(self._tasks) < self._most and now >= self._retry_at:
            self._retry_at = now + _RETRY_SECONDS  # Unless this one starts well.
            # After an upgrade, the new code and the running code would delete each other's index.
            if not self._installation.has_changed():
                self._tasks.add(task := asyncio.create_task(self._keep_one()))
                task.add_done_callback(self._tasks.discard)

    async def _keep_one(self) -> None:
        command = (sys.executable, "-P", "-c", _PROGRAM, str(self._tenants.path), *sys.path)
        with suppress(OSError, asyncio.IncompleteReadError):
            # In a session of its own, Ctrl-C does not reach it.
            process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, start_new_session=True)
            reader = _Process(process)
            try:
                await reader.receive()
                self.ready.append(reader)
                self._retry_at = 0.0
                self._queued.clear()
                while True:
                    reader.settle(await reader.receive())
            finally:
                self.ready = [other for other in self.ready if other is not reader]
                await reader.end()
