"""Memory for a host that runs its own loop. Nothing here raises into the host's turn, or holds it up for long."""

import asyncio
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Self

from brain.agent.background import BackgroundQueue
from brain.errors import BrainError, explained
from brain.recall.digest import Digest
from brain.recall.session import SessionRecall
from brain.store import events, forks
from brain.text.normalize import DEFAULT_SENSITIVITIES, SENSITIVITIES
from brain.workspace import Workspace, read_view

_WAITING_LOADS = 100
_CLOSE_SECONDS = 10.0
_CLOSED = "the session is closed"


class _Load(Future[Digest]):
    given: SessionRecall | None = None

    def take_back(self) -> None:
        """Count its lines as not given, since nobody waited for them."""
        if self.given:
            self.given.take_back()


class Session:
    """One conversation's memory: a workspace, a view, a path to open on first use, or None for no memory.

    `dropped` counts the calls to `observe` and the emitters that were not written, and `problem` says why the last
    was not. Calls to the tools named in `housekeeping` make no event.
    """

    def __init__(
        self,
        workspace: Workspace | str | os.PathLike[str] | None,
        *,
        user: str | None = None,
        id: str | None = None,
        timeout: float = 0.5,
        capacity: int = 1000,
        housekeeping: Iterable[str] = (),
    ) -> None:
        self.id = id or uuid.uuid4().hex
        self.dropped = 0
        self.problem = ""
        self._given = workspace
        self._opened: Workspace | None = None
        self._user = user
        self._timeout = timeout
        self._housekeeping = frozenset([housekeeping] if isinstance(housekeeping, str) else housekeeping)
        self._closed = False
        self._counting, self._opening = threading.Lock(), threading.Lock()
        # Two threads, so that a write that waits for the disk holds up no load.
        self._loader, self._writer = (
            BackgroundQueue("brain-load", _WAITING_LOADS),
            BackgroundQueue("brain-observe", capacity),
        )
        self._must_close_at_exit = False
        forks.renew_in_child(self)

    def _after_fork(self) -> None:
        self._counting, self._opening = threading.Lock(), threading.Lock()
        self.dropped, self.problem = 0, ""
        self._must_close_at_exit = True

    def _close_at_exit(self) -> None:
        """Write the queue when a forked child ends, since the code that closes the session runs in the parent."""
        # The children of `multiprocessing` skip `atexit`. Its own finalizers run there and at any ordinary exit.
        from multiprocessing.util import Finalize

        self._must_close_at_exit = False
        Finalize(None, self.close, exitpriority=0)

    def digest(self, query: str = "", **options: Any) -> Digest:
        """`Workspace.digest`; or an empty, degraded digest if memory is slow, broken or off."""
        loading = self._start_load(query, options)
        try:
            return loading.result(self._timeout)
        except TimeoutError:
            return self._give_up(loading)

    async def adigest(self, query: str = "", **options: Any) -> Digest:
        """`digest`, without blocking the event loop."""
        loading = self._start_load(query, options)
        try:
            return await asyncio.wait_for(asyncio.wrap_future(loading), self._timeout)
        except TimeoutError:
            return self._give_up(loading)
        except asyncio.CancelledError:
            self._give_up(loading)
            raise

    def observe(self, text: str, source: str, **fields: Any) -> None:
        """Queue an observation with the fields of `Workspace.observe`. Like the emitters, it never waits."""
        self._queue(lambda _: [{"text": text, "source": source, **fields}])

    def tool_called(self, name: str, ok: bool = True, seconds: float | None = None) -> None:
        """Note a call to one of the host's tools. `seconds` is this call's own duration."""
        if name not in self._housekeeping:
            self._queue(lambda _: [events.tool_called(name, ok, seconds)])

    def opened(self, doc: str) -> None:
        """Note that the person opened an entity, given by its document's id, name, alias or `ref`."""
        self._queue(lambda _: [events.opened(doc)])

    def asked_about(self, query: str) -> None:
        """Note every topic that a query touches. The query itself is not kept."""
        self._queue(lambda view: events.asked_about(query, view.config.topics))

    def close(self, timeout: float = _CLOSE_SECONDS) -> None:
        """Write what is queued. What has not been started after `timeout` seconds is dropped."""
        self._closed, deadline = True, time.monotonic() + timeout
        if left := self._writer.close(timeout):
            self._drop("memory was too slow to take it before the session closed", left)
        self._loader.close(min(self._timeout, max(deadline - time.monotonic(), 0)))
        # Closing would wait for a call that is stuck.
        if self._opened and not (self._writer.is_busy or self._loader.is_busy):
            with suppress(Exception):
                self._opened.close()

    async def aclose(self, timeout: float = _CLOSE_SECONDS) -> None:
        """`close`, without blocking the event loop."""
        await asyncio.to_thread(self.close, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _view(self) -> Workspace:
        """Only the workers call this, since even opening can hang. A path that fails is tried again the next time."""
        if self._given is None:
            raise BrainError("memory is switched off")
        if isinstance(self._given, Workspace):
            return self._given.view(self._user, SENSITIVITIES)
        with self._opening:
            self._opened = self._opened or Workspace.open(self._given)
            return self._opened.view(self._user, SENSITIVITIES)

    def _start_load(self, query: str, options: Mapping[str, Any]) -> _Load:
        loading = _Load()

        def load() -> None:
            if loading.set_running_or_notify_cancel():
                try:
                    view = self._view()
                    if (name := options.get("session")) is not None:
                        levels = options.get("sensitivities", DEFAULT_SENSITIVITIES)
                        loading.given = read_view(view.view(options.get("user"), levels), SessionRecall.named, name)
                    loading.set_result(view.digest(query, **options))
                except Exception as error:
                    loading.set_result(_degraded(explained(error)))

        if not self._loader.offer(load):
            loading.set_result(_degraded(_CLOSED if self._closed else "too many loads are waiting for memory"))
        return loading

    def _give_up(self, loading: _Load) -> Digest:
        # A load that has begun runs on, so that an index that is slow to build is ready for a later turn.
        loading.cancel()
        loading.add_done_callback(lambda _: loading.take_back())
        return _degraded(f"memory did not answer within {self._timeout * 1000:,.0f} ms")

    def _queue(self, observations: Callable[[Workspace], Iterable[Mapping[str, Any]]]) -> None:
        def write() -> None:
            try:
                view = self._view()
                with forks.postponed():
                    if stamped := [{"session": self.id, **fields} for fields in observations(view)]:
                        view.observe_many(stamped)
            except Exception as error:
                self._drop(explained(error))

        if self._must_close_at_exit:
            self._close_at_exit()
        if not self._writer.offer(write):
            self._drop(_CLOSED if self._closed else "the queue is full")

    def _drop(self, why: str, number: int = 1) -> None:
        with self._counting:
            self.dropped += number
            self.problem = why


def _degraded(why: str) -> Digest:
    return Digest(degraded=True, warnings=(why,))
