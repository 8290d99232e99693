"""Erase the messages that wait in a fleet's Redis, and keep them from being delivered again."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any

from brain.editing.handle import Handle, plain_errors
from brain.erase.lineage import Lineage
from brain.erase.phrase import Phrase
from brain.erase.preview import observation_line
from brain.erase.report import Erased
from brain.erase.survey import Survey
from brain.erase.targets import Targets, name_key, select
from brain.errors import BrainError, explained
from brain.fleet import names, redis_files, streams
from brain.fleet.streams import RedisConnection, RedisFailed
from brain.store.observation import read_json
from brain.text.normalize import one_line

# Begins the line of `unreached` that says so.
NOT_REACHED = "REDIS WAS NOT REACHED"
_REMEMBER_SECONDS = 30 * 24 * 3600
# Replacing the remote's history takes longer than a worker's batch, so busy workers would always push first.
_GIVE_WAY_SECONDS = 300
_BEHIND = "what a worker has pushed or is pushing, which this clone has not seen: sync, then erase again"
_FILES = "Redis's files, which hold past messages: an erasure renews them even if nothing matches (--yes)"
_ONCE_BACK = "once it can be reached, erase again by text, user or speaker"
_MAX_NAMED = 5
_log = logging.getLogger("brain")

# XDEL only marks an entry, and its bytes go on into every snapshot. So the stream is made anew, with the same ids.
_REBUILD = f"""{streams.EVEN_IF_FULL}
local gone, start, copy = {{}}, '-', KEYS[1] .. ':copy'
for _, id in ipairs(ARGV) do gone[id] = true end
while true do
  local page = redis.call('XRANGE', KEYS[1], start, '+', 'COUNT', 500)
  if #page == 0 then break end
  for _, entry in ipairs(page) do
    if not gone[entry[1]] then redis.call('XADD', copy, entry[1], unpack(entry[2])) end
  end
  start = '(' .. page[#page][1]
end
redis.call('DEL', KEYS[1])
if redis.call('EXISTS', copy) == 1 then redis.call('RENAME', copy, KEYS[1]) end
"""
_REMEMBER = f"""{streams.EVEN_IF_FULL}
for i = 2, #ARGV do redis.call('SADD', KEYS[1], ARGV[i]) end
redis.call('EXPIRE', KEYS[1], ARGV[1])
"""
_NOTE_TIME = f"{streams.EVEN_IF_FULL}{streams.NOW}redis.call('HSET', '{streams.ERASED_AT}', ARGV[1], now)"
# Returns the last commit pushed, and forgets it if a rewrite is about to make it unknown to every clone.
_TELL_WORKERS = f"""{streams.EVEN_IF_FULL}
redis.call('HDEL', KEYS[1], 'error', 'strikes')
local pushed = redis.call('HGET', '{streams.PUSHED}', ARGV[1])
if pushed and ARGV[2] ~= '' then redis.call('HSET', '{streams.PUSHED}', ARGV[1], '') end
if ARGV[2] ~= '' then redis.call('SET', KEYS[2], ARGV[2], 'EX', {_GIVE_WAY_SECONDS}) end
return pushed
"""


@dataclass(frozen=True)
class _Found:
    """What an erasure has to do in Redis."""

    # By stream, the messages that go.
    messages: dict[str, list[bytes]]
    # The observations that go, wherever they are; and a preview's line for each that the journal never had.
    ids: set[str]
    unjournaled: list[str]
    is_behind: bool


class FleetErasure:
    """The part of an erasure that takes place in Redis, if `BRAIN_REDIS_URL` names one."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._redis: RedisConnection | None = None
        self._streams: _Streams | None = None
        self._failure = ""

    def prepare(self) -> None:
        """Connect, and read the old history, which says what each entry rests on."""
        if not (url := os.environ.get(streams.URL_VARIABLE)) or not self._handle.index.git.exists:
            return
        try:
            self._redis = RedisConnection(url)
        except BrainError as error:
            self._failure = explained(error)
            return
        try:
            self._streams = _Streams(self._redis, self._handle)
        except RedisFailed as error:
            self._failure = str(error)

    def erase(self, by: str, value: str, result: Erased, dry_run: bool) -> Erased:
        """Erase in Redis, and add to `result` what went or why Redis was not reached."""
        if self._streams:
            try:
                return self._streams.erase(by, value, result, dry_run)
            except RedisFailed as error:
                return _missed(result, str(error))
        if not self._failure and (self._handle.index.git.root / streams.WORKED).exists():
            return _missed(result, f"a worker uses this clone, but {streams.URL_VARIABLE} is not set")
        return _missed(result, self._failure) if self._failure else result

    def close(self) -> None:
        if self._redis:
            self._redis.close()


class _Streams:
    """One workspace's streams in Redis, and its history as it was before the rewrite."""

    def __init__(self, redis: RedisConnection, handle: Handle) -> None:
        git, self._redis = handle.index.git, redis
        self._name, self._is_known, self._doubts = names.find(redis, git)
        with redis.asking() as client:
            self._pushed = client.hget(streams.PUSHED, self._name) or b""
        with plain_errors(), handle.writer.lock():
            handle.writer.recover()
            pushed = self._pushed.decode(errors="replace")
            self._lacks_pushed = bool(pushed) and not git.contains(git.resolve(pushed) or "none")
            self._survey, self._zone = Survey(git), handle.index.config.zone
        self._journaled = {observation.id for observation in self._survey.observations}

    def erase(self, by: str, value: str, result: Erased, dry_run: bool) -> Erased:
        if not dry_run:
            # Before the search: a spool is emptied either earlier, and searched, or later, and set aside.
            with self._redis.asking() as client:
                client.eval(_NOTE_TIME, 0, self._name)
        found = self._find(by, value)
        has_messages = any(found.messages.values())
        left = [] if dry_run else [*self._remove(found, result.commit or ""), *redis_files.renew(self._redis)]
        if dry_run and result.status == "nothing" and not has_messages:
            left.append(_FILES)
        result = replace(
            result,
            status=("planned" if dry_run else "erased") if has_messages else result.status,
            observations=result.observations + len(found.unjournaled),
            changes=(*found.unjournaled, *result.changes) if dry_run else (),
            unreached=tuple(dict.fromkeys((*left, *self._beyond(found), *result.unreached))),
        )
        if not self._doubts:
            return result
        some = ", ".join(self._doubts[:_MAX_NAMED]) + (" and others" if self._doubts[_MAX_NAMED:] else "")
        remedy = "erase again in a worker's clone of it, or here once a worker has had a turn and this clone has synced"
        return _missed(result, f"this workspace's stream is in doubt, and may be that of {some}", remedy)

    def _find(self, by: str, value: str) -> _Found:
        survey, keys = self._survey, (streams.stream_key(self._name), streams.aside_key(self._name))
        held = [(key, *entry) for key in keys for entry in self._redis.entries(key)]
        ids = [_add_to(survey, message, self._zone) for _, _, message in held]
        targets = select(by, value, survey, Lineage(survey))
        messages: dict[str, list[bytes]] = {key: [] for key in keys}
        lines = {o.id: observation_line(o) for o in survey.observations if o.id in targets.observations}
        unjournaled: dict[str | tuple[str, bytes], str] = {}
        for (key, entry, message), id in zip(held, ids, strict=True):
            beside = {field: data for field, data in message.items() if id is None or field != streams.FIELD}
            if id in targets.observations or _holds(targets, beside):
                messages[key].append(entry)
                if id not in self._journaled:
                    raw = one_line(b" ".join(message.values()).decode(errors="replace"))
                    unjournaled[id or (key, entry)] = lines.get(id or "", f"message in Redis: {raw}")
        with self._redis.asking() as client:
            is_working = client.hexists(streams.lease_key(self._name), "holder")
        is_behind = self._lacks_pushed or bool(is_working and unjournaled)
        return _Found(messages, targets.observations, list(unjournaled.values()), is_behind)

    def _remove(self, found: _Found, record: str) -> Iterator[str]:
        name, hashes = self._name, sorted(map(streams.id_hash, found.ids))
        with self._redis.asking() as client:
            pipeline = client.pipeline(transaction=False)
            if hashes:
                pipeline.eval(_REMEMBER, 1, streams.erased_key(name), _REMEMBER_SECONDS, *hashes)
            for key, entries in found.messages.items():
                pipeline.eval(_REBUILD, 1, key, *entries)
            pipeline.eval(_TELL_WORKERS, 2, streams.lease_key(name), streams.rewritten_key(name), name, record)
            if (pipeline.execute()[-1] or b"") != self._pushed:
                yield _BEHIND

    def _beyond(self, found: _Found) -> Iterator[str]:
        if found.is_behind:
            yield _BEHIND
        if not self._is_known:
            yield f"any stream under another name: Redis knows no workspace {self._name!r}"
        yield "what waits in a host's spool now: it is set aside when it arrives, and erasing again then takes it"
        yield "any replica or backup of Redis"


def _missed(result: Erased, cause: str, remedy: str = _ONCE_BACK) -> Erased:
    note = f"{NOT_REACHED}: {cause}. Its streams and files may hold a copy, which a worker would bring back: {remedy}"
    _log.warning("warning: %s", note)
    return replace(result, unreached=(note, *result.unreached))


def _add_to(survey: Survey, message: Mapping[bytes, bytes], zone: tzinfo) -> str | None:
    try:
        observation = streams.decode(message, zone)
    except BrainError:
        return None
    survey.observations.add(observation)
    return observation.id


def _holds(targets: Targets, fields: Mapping[bytes, bytes]) -> bool:
    """Whether a target is in what is no observation: an unreadable message, or why one was set aside."""
    phrases = [targets.phrase] if targets.phrase else list(targets.quotes)
    data: Any = None
    with suppress(BrainError):
        data = read_json(fields.get(streams.FIELD, b""))
    if isinstance(data, dict):
        id, about, person = (str(data.get(n) or "") for n in ("id", "about", "user" if targets.user else "speaker"))
        if id in targets.observations or targets.is_person(person) or (about and name_key(about) in targets.names):
            return True
    elif fields.keys() - {b"cause"}:
        phrases += [Phrase(name) for name in (*targets.names, targets.user, targets.speaker) if name]
    own = (streams.FIELD, b"cause")
    parts = (*fields.values(), *(field for field in fields if field not in own))
    return any(phrase.is_in(part) for phrase in phrases for part in parts)
