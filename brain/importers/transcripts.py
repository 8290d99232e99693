"""Convert chat transcripts and mem0's exports to observations."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from brain.errors import BrainError
from brain.importers import chats, folders, graph, mem0
from brain.importers.chats import Skip
from brain.store.observation import FIELDS, MAX_TEXT_CHARS
from brain.text import turns
from brain.text.normalize import plain, short_hash
from brain.times import parse_time

_PEOPLE, _MODELS = ("user", "human"), ("assistant", "ai", "model", "bot")
_WRAPPERS = ("messages", "results", "memories", "conversations")
_SUMMARY = "This session is being continued from a previous conversation"
# Claude Code's marks on what it writes itself under the person's or the assistant's role.
_NOT_TYPED = ("isMeta", "toolUseResult", "sourceToolUseID", "isApiErrorMessage")
Fields = dict[str, Any]


def is_memory(record: object) -> bool:
    """Whether a JSON record is a turn of a chat or a memory, and not a work order."""
    return isinstance(record, dict) and (
        bool({"role", "messages", "memory", "memories", "sessionId", "leafUuid", "record"} & record.keys())
        or {"text", "source"} <= record.keys()
        or chats.is_conversation(record)
        or graph.is_part(record)
        or folders.is_claudes_memory(record)
    )


def records_in(given: Any) -> Iterator[Any]:
    """Yield the turns or memories of one JSON value, each with what its wrapper says of them all."""
    inner, session = given, None
    if chats.is_conversation(given):
        yield from chats.turns_of(given)
        return
    if isinstance(given, dict) and all(isinstance(given.get(key), list) for key in ("entities", "relations")):
        inner = [*given["entities"], *given["relations"]]
    elif isinstance(given, dict):
        inner = next((v for key in _WRAPPERS if isinstance(v := given.get(key), list)), None)
        session = inner and (_first(given, "session_id", "conversation_id", "id") or short_hash(repr(inner[:3])))
    if not isinstance(inner, list):
        yield given
        return
    for record in inner:
        if chats.is_conversation(record) or (isinstance(record, dict) and isinstance(record.get("messages"), list)):
            yield from records_in(record)
        elif session and isinstance(record, dict) and "role" in record:
            yield {"session_id": session, **record}
        else:
            yield record


def observation_of(record: Any, session: str, said: Counter[str], source: str) -> Fields:
    """Convert a record to an observation's fields. `source` is for the person's turns; `said` counts turns so far.

    An id is made from the record and not from its place in the file, so that a second import adds nothing.
    """
    fields = _fields(record, session, said)
    return fields | {"source": "untrusted"} if source == "untrusted" else fields


def _fields(record: Any, session: str, said: Counter[str]) -> Fields:
    if isinstance(record, Exception):
        raise record
    if not isinstance(record, dict):
        raise Skip("it is not a JSON object")
    if "memory" in record:
        return mem0.fact_of(record) | {"at": _time(record)}
    if {"text", "source"} <= record.keys():
        return {name: record[name] for name in FIELDS if record.get(name) is not None}
    record = _as_prompt(record)
    turn = record["message"] if isinstance(record.get("message"), dict) else record
    role, text = str(turn.get("role", "")).lower(), _text(turn.get("content", turn.get("text")))
    if role in _PEOPLE:
        # Only a coding client submits prompts of its own. Elsewhere a person may well open with a tag.
        text = turns.own_words(text) if "sessionId" in record else turns.without_wrappers(text)
    if role not in (*_PEOPLE, *_MODELS) or not text.strip() or _is_clients(record):
        raise Skip("it is not something that the person or the assistant said")
    session = str(_first(record, "sessionId", "session_id", "conversation_id", "session") or session)[:200]
    # A subagent's prompt and a summary of earlier turns have the person's role, and are a model's words.
    is_models = record.get("isSidechain") or record.get("isCompactSummary") or text.startswith(_SUMMARY)
    if len(text) > MAX_TEXT_CHARS:
        raise Skip(f"it is over {MAX_TEXT_CHARS:,} characters")
    text = turns.journal_text(text, MAX_TEXT_CHARS)
    user, at = _first(record, "user_id", "user"), _time(record)
    said[words := short_hash(session, str(user), role, plain(text))] += 1
    which = _first(record, "uuid") or (said[words], at and parse_time(at).timestamp())
    return {
        "id": f"chat:{words}{short_hash(session, str(which))}",
        "text": text,
        "source": "human" if role in _PEOPLE and not is_models else "agent",
        "sensitivity": turns.sensitivity_of(text),
        "speaker": _first(turn, "name", "speaker"),
        "user": user,
        "session": session,
        "at": at,
    }


def _as_prompt(record: Fields) -> Fields:
    """Claude Code keeps what is typed while it works as an attachment, and its own notifications likewise."""
    match record.get("attachment"):
        case {"type": "queued_command", "prompt": prompt, **rest} if rest.get("commandMode", "prompt") == "prompt":
            marks = {name: rest[name] for name in ("origin", *_NOT_TYPED) if name in rest}
            return {"sessionId": None, **record, **marks, "message": {"role": "user", "content": prompt}}
    return record


def _is_clients(record: Mapping[str, Any]) -> bool:
    origin = record.get("origin")
    return any(map(record.get, _NOT_TYPED)) or (isinstance(origin, dict) and origin.get("kind", "human") != "human")


def _first(record: Mapping[str, Any], *names: str) -> Any:
    return next((value for value in map(record.get, names) if isinstance(value, str | int | float) and value), None)


def _text(content: object) -> str:
    """Join the text parts of a message, without tool calls and their results."""
    if isinstance(content, list):
        kinds = ("text", "input_text", "output_text", "voice_note")
        parts = (p.get("text") if isinstance(p, dict) and p.get("type", "text") in kinds else p for p in content)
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
