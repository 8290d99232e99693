"""Convert chat transcripts and mem0's exports to observations."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from brain.errors import BrainError
from brain.store.observation import FIELDS
from brain.text.normalize import plain, short_hash
from brain.times import parse_time

_PEOPLE, _MODELS = ("user", "human"), ("assistant", "ai", "model", "bot")
Fields = dict[str, Any]


class Skip(Exception):
    """Why a record makes no observation."""


def is_memory(record: object) -> bool:
    """Whether a JSON record is a turn of a chat or a memory, and not a work order."""
    return isinstance(record, dict) and (
        bool({"role", "messages", "memory", "memories", "sessionId", "leafUuid", "record"} & record.keys())
        or {"text", "source"} <= record.keys()
    )


def records_in(given: Any) -> Iterator[Any]:
    """Yield the turns or memories of one JSON value, each with what its wrapper says of them all."""
    inner, session = given, None
    if isinstance(given, dict):
        inner = next((v for key in ("messages", "results", "memories") if isinstance(v := given.get(key), list)), None)
        session = inner and (_first(given, "session_id", "conversation_id", "id") or short_hash(repr(inner[:3])))
    if not isinstance(inner, list):
        yield given
        return
    for record in inner:
        yield {"session_id": session, **record} if session and isinstance(record, dict) and "role" in record else record


def observation_of(record: Any, session: str, said: Counter[str], source: str) -> Fields:
    """Convert a record to an observation's fields. `source` is for the person's turns; `said` counts turns so far.

    An id is made from the record and not from its place in the file, so that a second import adds nothing.
    """
    fields = _fields(record, session, said)
    return fields | {"source": "untrusted"} if source == "untrusted" else fields


def _fields(record: Any, session: str, said: Counter[str]) -> Fields:
    if not isinstance(record, dict):
        raise Skip("it is not a JSON object")
    if "memory" in record:
        fields = {"text": record["memory"], "source": "agent", "kind": "fact", "user": record.get("user_id")}
        id = short_hash(str(record.get("id")), str(record.get("user_id")), plain(str(record["memory"])))
        return fields | {"id": f"mem0:{id}", "at": _time(record)}
    if {"text", "source"} <= record.keys():
        return {name: record[name] for name in FIELDS if record.get(name) is not None}
    turn = record["message"] if isinstance(record.get("message"), dict) else record
    role, text = str(turn.get("role", "")).lower(), _text(turn.get("content", turn.get("text")))
    if role not in (*_PEOPLE, *_MODELS) or not text.strip() or record.get("isMeta"):
        raise Skip("it is not something that the person or the assistant said")
    session = str(_first(record, "sessionId", "session_id", "conversation_id", "session") or session)[:200]
    # A subagent's prompt and a summary of earlier turns have the person's role, and are a model's words.
    is_persons = role in _PEOPLE and not (record.get("isSidechain") or record.get("isCompactSummary"))
    user, at = _first(record, "user_id", "user"), _time(record)
    said[words := short_hash(session, str(user), role, plain(text))] += 1
    which = _first(record, "uuid") or (said[words], at and parse_time(at).timestamp())
    return {
        "id": f"chat:{words}{short_hash(session, str(which))}",
        "text": text,
        "source": "human" if is_persons else "agent",
        "speaker": _first(turn, "name", "speaker"),
        "user": user,
        "session": session,
        "at": at,
    }


def _first(record: Mapping[str, Any], *names: str) -> Any:
    return next((value for value in map(record.get, names) if isinstance(value, str | int | float) and value), None)


def _text(content: object) -> str:
    """Join the text parts of a message, without tool calls and their results."""
    if isinstance(content, list):
        parts = (p.get("text") if isinstance(p, dict) and p.get("type", "text") == "text" else p for p in content)
        return "\n".join(part for part in parts if isinstance(part, str))
    return content if isinstance(content, str) else ""


def _time(record: Mapping[str, Any]) -> Any:
    value = _first(record, "updated_at", "created_at", "timestamp", "at", "time", "date")
    if not isinstance(value, int | float):
        return value
    try:
        return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
    except (ValueError, OverflowError, OSError):
        raise BrainError(f"I can't read {value} as a time") from None
