"""Work that takes long goes on in the background, while the browser shows how far it has come."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager

from fastapi import Response

PATIENCE_SECONDS = 2.0
# A form must not be sent twice, so its answer is fetched from an address of its own under this one.
FORMS = "/wait/"
_log = logging.getLogger("brain")


class Waiting:
    """One visitor's unanswered requests, each under the address at which the browser will ask again."""

    def __init__(self) -> None:
        self.progress = ""
        self._tasks: dict[str, asyncio.Future[Response]] = {}

    def __contains__(self, address: str) -> bool:
        return address in self._tasks

    def start(self, address: str, work: Awaitable[Response], keep_seconds: float) -> None:
        """An answer that nobody fetches within `keep_seconds` is dropped."""
        task = self._tasks[address] = asyncio.ensure_future(work)
        task.add_done_callback(lambda _: task.get_loop().call_later(keep_seconds, self._drop, address, task))

    async def answer(self, address: str) -> Response | None:
        """`None` if it is still not ready after a moment."""
        task = self._tasks[address]
        await asyncio.wait([task], timeout=PATIENCE_SECONDS)
        if not task.done():
            return None
        self._drop(address, task)
        return task.result()

    def outdate(self) -> None:
        """Before a change, drop every answer but those of forms still at work: it would show the memory as it was."""
        self._tasks = {at: task for at, task in self._tasks.items() if at.startswith(FORMS) and not task.done()}

    def _drop(self, address: str, task: asyncio.Future[Response]) -> None:
        if self._tasks.get(address) is task:
            del self._tasks[address]

    @contextmanager
    def listening(self, to_every_thread: bool) -> Iterator[None]:
        """Keep the progress that this thread reports, or any: a page may wait for indexing that another began."""
        thread, waiting = threading.get_ident(), self

        class Listener(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                if (to_every_thread or record.thread == thread) and record.levelno == logging.INFO:
                    waiting.progress = record.getMessage()

        _log.addHandler(listener := Listener())
        try:
            yield
        finally:
            _log.removeHandler(listener)
            self.progress = ""
