"""Report and manage what waits in Redis, for whoever runs the fleet."""

from dataclasses import dataclass

from brain.fleet import streams
from brain.fleet.streams import ACTIVE, DUE, EVEN_IF_FULL, HAS_ASIDE, NOW, RESTING, RedisConnection
from brain.progress import batches
from brain.workers.lease import RENEW_SECONDS

_DURABLE = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
_PAUSED_SECONDS = 4 * RENEW_SECONDS
_WAKE = f"""{EVEN_IF_FULL}{NOW}
for _, name in ipairs(redis.call('SMEMBERS', '{RESTING}')) do redis.call('ZADD', '{DUE}', 'XX', now, name) end
redis.call('DEL', '{RESTING}')
"""
_IS_SETTLED = f"{EVEN_IF_FULL}return redis.call('ZCARD', '{DUE}') <= redis.call('SCARD', '{RESTING}')"
_PUT_BACK = f"""#!lua
{NOW}
local entries = redis.call('XRANGE', KEYS[2], '-', '+')
for _, entry in ipairs(entries) do
  redis.call('XADD', KEYS[1], '*', unpack(entry[2], 3))
  redis.call('ZADD', '{DUE}', 'NX', now, ARGV[1])
end
redis.call('DEL', KEYS[2])
redis.call('SREM', '{HAS_ASIDE}', ARGV[1])
return #entries
"""


@dataclass(frozen=True)
class Failing:
    """A workspace whose messages are stuck: its last turn failed, or no worker is getting on with them."""

    workspace: str
    waiting: int
    cause: str


@dataclass(frozen=True)
class SetAside:
    """A message that could not be applied. `message` is its id in the stream `brain:aside:WORKSPACE`."""

    workspace: str
    message: str
    cause: str


@dataclass(frozen=True)
class Backlog:
    """How many messages are not acknowledged yet and in how many workspaces, and those that need a person."""

    waiting: int
    workspaces: int
    failing: tuple[Failing, ...]
    set_aside: tuple[SetAside, ...]


def backlog(redis: RedisConnection) -> Backlog:
    waiting, failing = 0, []
    with redis.asking() as client:
        # The time comes first, so that a lease which is renewed during the count does not seem to have run out.
        seconds, microseconds = client.time()
        now = seconds * 1000 + microseconds // 1000
        due = {_text(name): at for name, at in client.zrange(DUE, 0, -1, withscores=True)}
        names, is_active = sorted(due), client.exists(ACTIVE)
        for batch in batches(names, 1000, "counting"):
            pipeline = client.pipeline(transaction=False)
            for name in batch:
                pipeline.xlen(streams.stream_key(name)).hgetall(streams.lease_key(name))
            answers = pipeline.execute()
            for name, length, lease in zip(batch, answers[::2], answers[1::2], strict=True):
                waiting += length
                causes = (_stall(lease, due[name], now, is_active), _text(lease.get(b"error", b"")))
                if length and any(causes):
                    failing.append(Failing(name, length, "; before that, ".join(filter(None, causes))))
        with_aside = sorted(map(_text, client.smembers(HAS_ASIDE)))
    set_aside = (
        SetAside(name, _text(id), _text(fields.get(b"cause", b"")))
        for name in with_aside
        for id, fields in redis.entries(streams.aside_key(name))
    )
    return Backlog(waiting, len(names), tuple(failing), tuple(set_aside))


def _stall(lease: dict[bytes, bytes], due: float, now: int, is_active: bool) -> str:
    """Say why nobody is working on a workspace, if somebody should be. Times are Redis's, in milliseconds."""
    if holder := lease.get(b"holder"):
        # A worker of an earlier release leaves no `heard`.
        heard = int(lease.get(b"heard", min(due, now)))
        if heard < now and (due < now or now - heard > _PAUSED_SECONDS * 1000):
            worker = _text(holder).rpartition("/")[0]
            return f"its worker, {worker}, is paused or dead: no sign of it for {(now - heard) / 1000:,.0f} s"
    elif not is_active and now - due > streams.IDLE_SECONDS * 1000:
        return f"no worker has taken it for {(now - due) / 1000:,.0f} s: all are stopped or paused"
    return ""


def wake(redis: RedisConnection) -> None:
    """Make the workspaces that rest after a failure due now."""
    with redis.asking() as client:
        client.eval(_WAKE, 0)


def put_back(redis: RedisConnection) -> int:
    """Return the messages that were set aside to their streams, and say how many that was."""
    with redis.asking() as client:
        names = map(_text, client.smembers(HAS_ASIDE))
        return sum(client.eval(_PUT_BACK, 2, streams.stream_key(n), streams.aside_key(n), n) for n in names)


def is_settled(redis: RedisConnection) -> bool:
    """Whether all that is left belongs to workspaces whose last lease ended in a failure."""
    with redis.asking() as client:
        return bool(client.eval(_IS_SETTLED, 0))


def risky_settings(redis: RedisConnection) -> list[str]:
    """The settings under which Redis can lose an observation that it has taken."""
    found = {name: redis.setting(name) for name in _DURABLE}
    return [
        f"Redis has `{name} {value}`, so it can lose observations; set `{name} {_DURABLE[name]}`"
        for name, value in found.items()
        if value not in (None, _DURABLE[name])
    ]


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
