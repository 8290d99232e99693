"""Lease one workspace to one worker in Redis, with its batch and the outcome of earlier leases.

A lease's record has these fields, and goes when the stream is empty.

    holder    who has the lease
    heard     the millisecond at which the holder took the lease, or last renewed it
    working   how many messages the holder is applying; if it dies now, they are suspected
    strikes   how often in a row applying has killed or crashed a worker
    alone     how many messages are still to be applied singly, to find the one that does it
    deaths    how many holders have died since the last acknowledgement
    failures  how many leases in a row have ended in a failure, and `error`, why the last one did
"""

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from brain.fleet import streams
from brain.fleet.streams import ACTIVE, DUE, EVEN_IF_FULL, GROUP, NOW, RESTING, Entry, RedisConnection, RedisFailed

BATCH = 500
_STRIKES_TO_SPLIT = 2
_STRIKES_TO_SET_ASIDE = 3
_MAX_REST_SECONDS = 300
# However long the lease, so that a paused worker soon shows.
RENEW_SECONDS = 2.5
_log = logging.getLogger("brain")

_SIGN_OF_LIFE = f"""
redis.call('HSET', lease, 'heard', now)
redis.call('SET', '{ACTIVE}', 1, 'EX', {streams.IDLE_SECONDS})
"""
_TAKE = f"""{EVEN_IF_FULL}{NOW}
local name = redis.call('ZRANGE', '{DUE}', '-inf', now, 'BYSCORE', 'LIMIT', 0, 1)[1]
if not name then return false end
local lease = '{streams.lease_key("")}' .. name
local before = redis.call('HGETALL', lease)
redis.call('ZADD', '{DUE}', now + ARGV[2], name)
redis.call('SREM', '{RESTING}', name)
redis.call('HSET', lease, 'holder', ARGV[1])
{_SIGN_OF_LIFE}
return {{name, before}}
"""
# The start of every other script: a worker that has lost its lease changes nothing.
_HELD = f"""{EVEN_IF_FULL}{NOW}
local stream, lease, aside, name, holder = KEYS[1], KEYS[2], KEYS[3], ARGV[1], ARGV[2]
if redis.call('HGET', lease, 'holder') ~= holder then return false end
local function drop(id)
  redis.call('XACK', stream, '{GROUP}', id)
  return redis.call('XDEL', stream, id)
end
"""
_RENEW = f"{_HELD} redis.call('ZADD', '{DUE}', now + ARGV[3], name) {_SIGN_OF_LIFE} return 1"
_NOTE = f"{_HELD} redis.call('HSET', lease, unpack(ARGV, 3)) return 1"
# The lease says that whoever has unacknowledged messages is dead or has given them up, so they are claimed at once.
_READ = f"""{_HELD}
if redis.call('XLEN', stream) == 0 then return {{}} end
redis.pcall('XGROUP', 'CREATE', stream, '{GROUP}', 0)
local found = redis.call('XAUTOCLAIM', stream, '{GROUP}', ARGV[3], 0, 0, 'COUNT', ARGV[4])[2]
if #found > 0 then return found end
local new = redis.call('XREADGROUP', 'GROUP', '{GROUP}', ARGV[3], 'COUNT', ARGV[4], 'STREAMS', stream, '>')
return new and new[1][2] or {{}}
"""
_SET_ASIDE = f"""{_HELD}
for _, entry in ipairs(redis.call('XRANGE', stream, ARGV[3], ARGV[3])) do
  redis.call('XADD', aside, '*', 'cause', ARGV[4], unpack(entry[2]))
  redis.call('SADD', '{streams.HAS_ASIDE}', name)
  drop(ARGV[3])
end
return 1
"""
_ACKNOWLEDGE = f"""{_HELD}
for i = 5, #ARGV do drop(ARGV[i]) end
if ARGV[3] ~= '' then redis.call('HSET', '{streams.PUSHED}', name, ARGV[3]) end
redis.call('DEL', lease)
redis.call('HSET', lease, 'holder', holder, 'heard', now, 'alone', ARGV[4])
return 1
"""
_RELEASE = f"""{_HELD}
if redis.call('XLEN', stream) == 0 then
  redis.call('DEL', stream, lease)
  redis.call('ZREM', '{DUE}', name)
  if redis.call('EXISTS', '{DUE}') == 0 then redis.call('DEL', '{ACTIVE}') end
else
  redis.call('HDEL', lease, 'holder', 'heard', 'working')
  redis.call('ZADD', '{DUE}', now + ARGV[3], name)
  if ARGV[3] ~= '0' then redis.call('SADD', '{RESTING}', name) end
end
return 1
"""


class LeaseLost(Exception):
    """Another worker has taken the workspace."""


class Lease:
    def __init__(
        self, redis: RedisConnection, name: str, holder: str, seconds: float, before: dict[bytes, bytes]
    ) -> None:
        self.name = name
        self._redis = redis
        self._holder = holder
        self._seconds = seconds
        self.strikes, self.alone, self.deaths, self._failures, self._working = (
            int(before.get(field, 0)) for field in (b"strikes", b"alone", b"deaths", b"failures", b"working")
        )
        self.error = before.get(b"error", b"").decode(errors="replace")
        earlier = before.get(b"holder", b"").decode(errors="replace")
        # A worker that finds its own lease had lost Redis for a while, and is alive.
        self.follows_death = bool(earlier) and _worker(earlier) != _worker(holder)

    @classmethod
    def take(cls, redis: RedisConnection, worker: str, seconds: float) -> "Lease | None":
        """Lease the workspace that has been due for longest."""
        holder = f"{worker}/{os.urandom(4).hex()}"
        with redis.asking() as client:
            taken = client.eval(_TAKE, 0, holder, int(seconds * 1000))
        if not taken:
            return None
        lease = cls(redis, taken[0].decode(errors="surrogateescape"), holder, seconds, _paired(taken[1]))
        if lease.follows_death:
            _log.warning("%s: taking over from a worker whose lease ran out", lease.name)
            lease.deaths += 1
            lease.strike("its worker died")
        return lease

    @property
    def has_suspects(self) -> bool:
        return bool(self.strikes or self.alone)

    @property
    def has_found_poison(self) -> bool:
        """Whether the first message has struck so often, the last time alone, that it is to be set aside."""
        return self.strikes >= _STRIKES_TO_SET_ASIDE

    @contextmanager
    def renewing(self) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            with suppress(LeaseLost):
                while not done.wait(min(self._seconds / 4, RENEW_SECONDS)):
                    with suppress(RedisFailed):
                        self._run(_RENEW, int(self._seconds * 1000))

        thread = threading.Thread(target=renew, name="brain-lease", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def read(self) -> list[Entry]:
        """Read the oldest messages: those that an earlier holder left unacknowledged, or else new ones."""
        found = self._run(_READ, _worker(self._holder), 1 if self.alone else BATCH)
        return [(id, _paired(fields)) for id, fields in found]

    def erased(self, ids: Sequence[str]) -> set[str]:
        """Those of these observations that were erased."""
        with self._redis.asking() as client:
            found = client.smismember(streams.erased_key(self.name), list(map(streams.id_hash, ids))) if ids else ()
        return {id for id, is_erased in zip(ids, found, strict=True) if is_erased}

    def erasures(self) -> bytes:
        """A mark that changes as an erasure begins in Redis and as it ends; empty if there was none."""
        with self._redis.asking() as client:
            at = client.hget(streams.ERASED_AT, self.name)
            return b"%s %d" % (at, client.scard(streams.erased_key(self.name))) if at else b""

    def erasure_commit(self) -> str | None:
        """The commit that records an erasure of the last few minutes."""
        with self._redis.asking() as client:
            commit: bytes | None = client.get(streams.rewritten_key(self.name))
        return commit.decode(errors="replace") if commit else None

    def work_on(self, messages: int) -> None:
        self._note(working=messages)
        self._working = messages

    def strike(self, cause: str) -> bool:
        """Hold a death or a crash against the messages that were being applied; say whether there were any."""
        working, self._working = self._working, 0
        if working:
            self.strikes += 1
            self.error = cause
        if working and self.strikes >= _STRIKES_TO_SPLIT:
            self.alone = max(self.alone, working)
            self.strikes = self.strikes if working == 1 else 0
        self._note(working=0, strikes=self.strikes, alone=self.alone, deaths=self.deaths, error=self.error)
        return bool(working)

    def set_aside(self, id: bytes, cause: str) -> None:
        self._run(_SET_ASIDE, id, cause.encode(errors="replace"))

    def acknowledge(self, ids: Sequence[bytes], commit: str | None) -> None:
        self._run(_ACKNOWLEDGE, commit or "", max(self.alone - 1, 0), *ids)

    def release(self) -> None:
        self._run(_RELEASE, 0)

    def rest(self, error: str) -> int:
        """Release the workspace and leave it alone for longer with each failure; return the seconds."""
        seconds = min(1 << min(self._failures, 10), _MAX_REST_SECONDS)
        self._note(failures=self._failures + 1, error=error)
        self._run(_RELEASE, seconds * 1000)
        return seconds

    def _note(self, **fields: int | str) -> None:
        self._run(_NOTE, *(str(part).encode(errors="replace") for pair in fields.items() for part in pair))

    def _run(self, script: str, *arguments: object) -> Any:
        keys = (key(self.name) for key in (streams.stream_key, streams.lease_key, streams.aside_key))
        names = (name.encode(errors="surrogateescape") for name in (*keys, self.name))
        with self._redis.asking() as client:
            result = client.eval(script, 3, *names, self._holder, *arguments)
        if result is None:
            raise LeaseLost
        return result


def _worker(holder: str) -> str:
    return holder.rpartition("/")[0]


def _paired(flat: list[bytes]) -> dict[bytes, bytes]:
    return dict(zip(flat[::2], flat[1::2], strict=True))
