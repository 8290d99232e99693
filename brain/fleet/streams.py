"""Name the fleet's keys in Redis, and connect to it. It needs the `redis` extra."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any
from urllib.parse import urlsplit

from brain.errors import BrainError
from brain.store import files
from brain.store.observation import Observation, new_observation, read_json

URL_VARIABLE = "BRAIN_REDIS_URL"
GROUP = "workers"
FIELD = b"observation"
# Workspaces that have messages, by the millisecond from which a worker may take them. A lease moves that ahead.
DUE = "brain:due"
# Those among them whose last lease ended in a failure.
RESTING = "brain:resting"
# Workspaces that have messages set aside.
HAS_ASIDE = "brain:has-aside"
# For each workspace, the commit that a worker pushed last.
PUSHED = "brain:pushed"
# For each workspace whose remote is not named after it, that remote's host and path.
REMOTES = "brain:remotes"
# There while any workspace is due, for `IDLE_SECONDS` after a worker last took or renewed a lease.
ACTIVE = "brain:active"
IDLE_SECONDS = 30
# For each workspace, the millisecond of its last erasure.
ERASED_AT = "brain:erased-at"
# In each clone that a worker has used.
WORKED = files.WORKER_MARK
# The start of a script that must also run when Redis is full, since it is how Redis gets empty.
EVEN_IF_FULL = "#!lua flags=allow-oom\n"
# Redis's clock, so that those of hosts and workers need not agree.
NOW = "local time = redis.call('TIME')\nlocal now = time[1] * 1000 + math.floor(time[2] / 1000)\n"

# Safe as a folder, in a URL and as an argument. One case, since a file system may not tell two apart.
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")
_CONNECT_SECONDS = 2.0
_PAGE = 500
# Stands in for the workspace's time zone, which a host does not know.
_ITS_ZONE = timezone(timedelta(0), "the workspace's")

Entry = tuple[bytes, dict[bytes, bytes]]


class RedisFailed(BrainError):
    """Redis did not do what it was asked."""


class RedisDown(RedisFailed):
    """Redis cannot be reached, or is still starting."""


def is_name(name: object) -> bool:
    return isinstance(name, str) and bool(_NAME.fullmatch(name))


def checked_name(name: str) -> str:
    if not is_name(name):
        hint = "use up to 100 small letters, digits, - and _, beginning with a letter or digit"
        raise BrainError(f"{str(name)[:40]!r} cannot be the name of a workspace in a fleet", hint)
    return name


def stream_key(name: str) -> str:
    return f"brain:stream:{name}"


def aside_key(name: str) -> str:
    return f"brain:aside:{name}"


def lease_key(name: str) -> str:
    return f"brain:turn:{name}"


def erased_key(name: str) -> str:
    return f"brain:erased:{name}"


def rewritten_key(name: str) -> str:
    return f"brain:rewritten:{name}"


def id_hash(id: str) -> str:
    return hashlib.sha256(id.encode(errors="replace")).hexdigest()[:32]


def encode(data: Mapping[str, Any], now: datetime) -> dict[str, Any]:
    """Check a caller's fields and fix the id and the time, so that every delivery is the same observation."""
    observation = new_observation(data, now, _ITS_ZONE)
    fields: dict[str, Any] = json.loads(observation._to_line())
    del fields["received"]
    if observation.at.tzinfo is _ITS_ZONE:
        fields["at"] = observation.at.replace(tzinfo=None).isoformat()
    return fields


def decode(message: Mapping[bytes, bytes], zone: tzinfo = UTC) -> Observation:
    if FIELD not in message:
        raise BrainError(f"the message has no field {FIELD.decode()!r}")
    data = read_json(message[FIELD])
    observation = new_observation(data, datetime.now(UTC), zone)
    if not data.get("at") or not str(data.get("id") if data.get("id") is not None else "").strip():
        raise BrainError("an observation in a stream needs its id and its time (`at`)")
    return observation


class RedisConnection:
    """A connection to Redis. Neither it nor its errors show the password."""

    def __init__(self, url: str, timeout: float = 30.0) -> None:
        try:
            import redis
            from redis.backoff import NoBackoff
            from redis.retry import Retry
        except ImportError:
            raise BrainError("a fleet needs the `redis` extra", 'install it with `pip install ".[redis]"`') from None
        self.address = _address(url)
        self._errors = redis.exceptions
        try:
            # One more try, for a pooled connection that a restart has closed.
            again = Retry(NoBackoff(), 1, (redis.ConnectionError,))
            self.client: Any = redis.Redis.from_url(
                url, protocol=2, socket_timeout=timeout, socket_connect_timeout=_CONNECT_SECONDS, retry=again
            )
            self.client.connection_pool.make_connection()  # Connects nowhere, but refuses an unknown option.
        except (ValueError, TypeError, redis.RedisError):
            raise _bad_url() from None

    @contextmanager
    def asking(self) -> Iterator[Any]:
        errors = self._errors
        try:
            yield self.client
        except errors.AuthenticationError:
            raise RedisFailed(f"Redis at {self.address} refused the password", "check the URL") from None
        except (errors.ConnectionError, errors.TimeoutError) as error:
            hint = "check that it is running, and the URL"
            raise RedisDown(f"Redis at {self.address} cannot be reached: {str(error).rstrip('.')}", hint) from None
        except errors.RedisError as error:
            # A pipeline's error begins by quoting the command, and so the observation.
            cause = str(error).rpartition("caused error: ")[2].partition(", with args")[0][:200]
            hint = "a fleet needs Redis 7 or Valkey, not as a cluster, with free memory and disk"
            raise RedisFailed(f"Redis at {self.address} refused: {cause}", hint) from None

    def entries(self, key: str) -> Iterator[Entry]:
        start = b"-"
        while True:
            with self.asking() as client:
                page = client.xrange(key, start, count=_PAGE)
            yield from page
            if len(page) < _PAGE:
                return
            start = b"(" + page[-1][0]

    def setting(self, name: str) -> str | None:
        """Read one of Redis's settings; `None` if it does not tell, as hosted ones may not."""
        with self.asking() as client, suppress(self._errors.ResponseError):
            value: str | None = client.config_get(name).get(name)
            return value
        return None

    def close(self) -> None:
        self.client.close()


def _address(url: str) -> str:
    """An @ after the host means an unescaped password, part of which would pass for the host."""
    with suppress(ValueError):
        parts = urlsplit(str(url))
        if parts.scheme == "unix" and parts.path and "@" not in parts.path:
            return parts.path
        is_plain = re.fullmatch(r"/?\d*", parts.path) and "@" not in parts.query + parts.fragment
        if parts.scheme in ("redis", "rediss") and parts.hostname and is_plain:
            return f"{parts.hostname}:{parts.port or 6379}"
    raise _bad_url()


def _bad_url() -> BrainError:
    hint = "write it like redis://:PASSWORD@HOST:6379/0, with any / ? # or @ in the password percent-encoded"
    return BrainError("the Redis URL cannot be read", hint)
