"""Send a host's observations to a fleet, through a spool on disk while Redis is down."""

import json
import logging
import os
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from brain.errors import BrainError
from brain.fleet import streams
from brain.fleet.streams import RedisConnection, RedisFailed
from brain.text.normalize import count
from brain.times import Clock, read_clock, system_clock
from brain.workers.spool import Batch, Spool

_BATCH = 500
_TIMEOUT_SECONDS = 5.0
_RETRY_SECONDS = 1.0
_PREDATES = "it waited in a spool during an erasure, and may hold what was erased: erase that again before --retry"
# One step, so that no message is ever in a stream that no worker will look at.
# ARGV[2] is an age and not a time, so the host's clock need not agree with Redis's.
_SEND = f"""#!lua
{streams.NOW}
local name, field = ARGV[1], '{streams.FIELD.decode()}'
local erased = redis.call('HGET', '{streams.ERASED_AT}', name)
if erased and now - ARGV[2] < tonumber(erased) then
  for i = 3, #ARGV do redis.call('XADD', KEYS[2], '*', 'cause', '{_PREDATES}', field, ARGV[i]) end
  redis.call('SADD', '{streams.HAS_ASIDE}', name)
  return #ARGV - 2
end
for i = 3, #ARGV do redis.call('XADD', KEYS[1], '*', field, ARGV[i]) end
redis.call('ZADD', '{streams.DUE}', 'NX', now, name)
return 0
"""
_log = logging.getLogger("brain")


class Sender:
    """Sends observations to the workers of a fleet. When a call returns they are in Redis, or synced to the spool.

    It is safe to share between threads, and a spool between processes. `redis` is a URL, by default that in
    `BRAIN_REDIS_URL`.
    """

    def __init__(self, spool: str | os.PathLike[str], redis: str | None = None, clock: Clock | None = None) -> None:
        url = redis or os.environ.get(streams.URL_VARIABLE)
        if not url:
            raise BrainError("no Redis is named", f"pass its URL as `redis`, or set {streams.URL_VARIABLE}")
        self._redis = RedisConnection(url, _TIMEOUT_SECONDS)
        self._clock = clock or system_clock
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._retrier: threading.Thread | None = None
        self._is_down = False
        with _disk_errors(spool):
            self._spool = Spool(Path(spool).expanduser().absolute())
        if not self._spool.is_empty():
            self._retry_later()

    def observe(self, workspace: str, text: str, source: str, **fields: Any) -> str:
        """Send one observation, with the fields of `Workspace.observe`, and return its id."""
        observation = streams.encode({"text": text, "source": source, **fields}, read_clock(self._clock))
        return self._deliver(workspace, [observation])[0]

    def observe_many(self, workspace: str, observations: Iterable[Mapping[str, Any]]) -> tuple[str, ...]:
        """Send them in one round trip, and return their ids. If one of them is wrong, none is sent."""
        checked = []
        for number, data in enumerate(observations, 1):
            try:
                checked.append(streams.encode(data, read_clock(self._clock)))
            except BrainError as error:
                raise BrainError(f"observation {number}: {error}", error.hint) from None
        return self._deliver(workspace, checked)

    def flush(self) -> int:
        """Send what waits in the spool and say how many that was. Raises if Redis does not take it; it then stays."""
        with _disk_errors(self._spool.folder):
            sent = self._spool.drain(partial(self._send, have_waited=True))
        self._is_down = False
        return sent

    def close(self) -> None:
        """Try once more to empty the spool. What is left is sent by the next sender that uses the folder."""
        self._closed.set()
        if retrier := self._retrier:
            retrier.join()
        try:
            self.flush()
        except BrainError as error:
            _log.warning("observations still wait in %s: %s", self._spool.folder, error)
        self._redis.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _deliver(self, workspace: str, observations: list[dict[str, Any]]) -> tuple[str, ...]:
        name = streams.checked_name(workspace)
        if self._closed.is_set():
            raise BrainError("this sender is closed", "make a new one")
        now = time.time()
        batches = [Batch(name, observations[n : n + _BATCH], now) for n in range(0, len(observations), _BATCH)]
        if left := self._try(batches):
            try:
                with _disk_errors(self._spool.folder):
                    self._spool.append(left)
            finally:
                self._retry_later()
        return tuple(observation["id"] for observation in observations)

    def _try(self, batches: list[Batch]) -> list[Batch]:
        """Return what Redis did not take. Only the call that finds it down waits for it, and then the retrier."""
        taken = 0
        try:
            for _ in self._send(batches) if batches and not self._is_down else ():
                taken += 1
        except RedisFailed as error:
            self._is_down = True
            _log.warning("%s; observations wait in %s", error, self._spool.folder)
        return batches[taken:]

    def _send(self, batches: list[Batch], have_waited: bool = False) -> Iterator[Batch]:
        """Send in one round trip. Yield each batch that Redis took, and raise at the first that it refused."""
        with self._redis.asking() as client, client.pipeline(transaction=False) as pipeline:
            for name, batch, accepted in batches:
                age = max(time.time() - accepted, 0) * 1000 if have_waited else 0
                messages = (json.dumps(fields, ensure_ascii=False).encode(errors="replace") for fields in batch)
                pipeline.eval(_SEND, 2, streams.stream_key(name), streams.aside_key(name), name, age, *messages)
            answers = pipeline.execute(raise_on_error=False)
            if aside := sum(answer for answer in answers if isinstance(answer, int)):
                _log.warning("set aside, since an erasure came while they waited: %s", count(aside, "observation"))
            for sent, answer in zip(batches, answers, strict=True):
                if isinstance(answer, Exception):
                    raise answer
                yield sent

    def _retry_later(self) -> None:
        with self._lock:
            # After a fork the thread is gone, though its object is still here.
            if self._retrier is None or not self._retrier.is_alive():
                self._retrier = threading.Thread(target=self._retry, name="brain-spool", daemon=True)
                self._retrier.start()

    def _retry(self) -> None:
        while not self._closed.wait(_RETRY_SECONDS):
            with suppress(BrainError):
                self.flush()
                with self._lock:
                    if not self._is_down and self._spool.is_empty():
                        self._retrier = None
                        return


@contextmanager
def _disk_errors(folder: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"the spool cannot be used: {error.strerror or error}"
        raise BrainError(message, "check the disk and its permissions", os.fspath(folder)) from error
