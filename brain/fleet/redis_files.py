"""Renew Redis's own files, which hold messages that are long gone from its memory."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from brain.errors import BrainError
from brain.fleet.streams import RedisConnection, RedisFailed

_REWRITE_PATIENCE = 120.0
_log = logging.getLogger("brain")


def renew(redis: RedisConnection) -> Iterator[str]:
    """Have Redis write its files anew, and name each that it does not."""
    if redis.setting("appendonly") != "no" and (cause := _rewrite(redis, "BGREWRITEAOF", "aof_last_bgrewrite_status")):
        yield f"Redis's append-only file, which could not be rewritten ({cause}): run BGREWRITEAOF"
    if _has_snapshot(redis) and (cause := _rewrite(redis, "BGSAVE", "rdb_last_bgsave_status")):
        yield f"Redis's snapshot, which could not be replaced ({cause}): run BGSAVE"


def _has_snapshot(redis: RedisConnection) -> bool:
    with suppress(RedisFailed), redis.asking() as client:
        return redis.setting("save") != "" or bool(client.info("persistence").get("rdb_saves"))
    return True


def _rewrite(redis: RedisConnection, command: str, status: str) -> str | None:
    """Have Redis write the file anew, and say why if it does not. One that was under way began too early."""
    try:
        with redis.asking() as client:
            _wait_until_idle(client)
            client.execute_command(command)
            return None if _wait_until_idle(client).get(status) == "ok" else "see its log"
    except BrainError as error:
        return str(error)


def _wait_until_idle(client: Any) -> Mapping[str, object]:
    started = told = time.monotonic()
    while True:
        state: Mapping[str, object] = client.info("persistence")
        if not any(map(state.get, ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress"))):
            return state
        if time.monotonic() - started > _REWRITE_PATIENCE:
            raise BrainError("Redis is still writing")
        if time.monotonic() - told > 5:
            _log.info("waiting for Redis to rewrite its files")
            told = time.monotonic()
        time.sleep(0.02)
