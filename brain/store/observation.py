"""Define an observation, and check it on its way into and out of the journal."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from datetime import UTC, datetime, tzinfo
from typing import Any

from brain.errors import BrainError
from brain.markdown.markup import MAX_ENTRY_CHARS
from brain.text.normalize import SENSITIVITIES, is_labelled, one_line, printable
from brain.times import parse_time
from brain.validation import check_known

SOURCES = ("human", "record", "agent", "untrusted")
KINDS = ("message", "fact", "record", "event")
# The tag of what an agent found out or decided in a turn.
CONCLUSION = "conclusion"
MAX_TEXT_CHARS = 200_000
MAX_LINE_BYTES = 2_000_000
_MAX_NAME_CHARS = 200
_MAX_TAGS = 100


@dataclass(frozen=True, slots=True)
class Observation:
    """Something said, claimed or done. `at` is when it happened, `received` when the journal took it."""

    id: str
    text: str
    source: str
    at: datetime
    received: datetime
    kind: str = "message"
    about: str | None = None
    section: str | None = None
    key: str | None = None
    speaker: str | None = None
    user: str | None = None
    session: str | None = None
    tags: tuple[str, ...] = ()
    sensitivity: str | None = None

    @property
    def origin(self) -> str:
        """The origin of an entry that rests on it; or `untrusted`."""
        if self.source == "untrusted":
            return "untrusted"
        if "record" in (self.kind, self.source):
            return "record"
        return "stated" if self.source == "human" else "inferred"

    @property
    def _is_claim(self) -> bool:
        """Whether consolidation makes a line of it."""
        return self.kind in ("fact", "record") and self.source != "untrusted"

    @property
    def _is_conclusion(self) -> bool:
        return self.kind == "message" and self.source == "agent" and CONCLUSION in self.tags

    def _statement(self) -> str:
        """Return the line that it would become: its text, under its key, if it has one."""
        return f"{self.key}: {self.text}" if self.key and not is_labelled(self.text, self.key) else self.text

    def _conversation(self, zone: tzinfo) -> object:
        """Identify its conversation: the session, or else the speaker's day."""
        return self.session or (self.speaker, self.at.astimezone(zone).date())

    def _to_line(self) -> bytes:
        data = {name: value for name in FIELDS if (value := getattr(self, name))}
        data |= {"at": self.at.isoformat(), "received": self.received.isoformat()}
        return json.dumps(data, ensure_ascii=False).encode() + b"\n"


FIELDS = tuple(field.name for field in fields(Observation))


def new_observation(data: Mapping[str, Any], now: datetime, zone: tzinfo) -> Observation:
    """Make an observation from a caller's fields. Unknown ones are refused: a misspelt `sensitivity` would leak."""
    if not isinstance(data, Mapping):
        raise BrainError("an observation must be an object", 'write it like {"text": "...", "source": "human"}')
    for name in data:
        check_known(name, FIELDS, "an observation has no field {}")
    at = parse_time(data["at"], zone) if data.get("at") not in (None, "") else now
    return _checked(data, _name(data, "id") or os.urandom(8).hex(), at, now)


def stored_observation(line: bytes) -> Observation:
    """Read a line of the journal."""
    data = read_json(line)
    if not isinstance(data, dict) or not (id := _name(data, "id")):
        raise BrainError("this is not an observation with an id")
    at = parse_time(data.get("at"), UTC)
    return _checked(data, id, at, parse_time(data["received"], UTC) if "received" in data else at)


def read_json(line: bytes | str, limit: int = MAX_LINE_BYTES) -> Any:
    if len(line) > limit:
        raise BrainError(f"the line is over {limit:,} bytes", "split it into several observations")
    try:
        return json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        cause = f": {error.msg} at column {error.colno}"
    except (ValueError, RecursionError):
        cause = ""
    raise BrainError(f"not valid JSON{cause}", "put one object on each line")


def _checked(data: Mapping[str, Any], id: str, at: datetime, received: datetime) -> Observation:
    text, kind = data.get("text"), _choice(data, "kind", KINDS) or "message"
    if not isinstance(text, str):
        raise BrainError("an observation needs its text, as a string")
    limit = MAX_ENTRY_CHARS - 1000 if kind in ("fact", "record") else MAX_TEXT_CHARS
    if len(text) > limit:
        raise BrainError(f"a {kind} may hold {limit:,} characters, not {len(text):,}", "split it up")
    text = text.strip() if text.isprintable() else printable(text).strip()
    if not text:
        raise BrainError("the observation has no text")
    source = _choice(data, "source", SOURCES)
    if source is None:
        raise BrainError("an observation needs a source", f"give one of {', '.join(SOURCES)}")
    names = {name: _name(data, name) for name in ("about", "section", "key", "speaker", "user", "session")}
    tags, sensitivity = tuple(_tags(data.get("tags") or ())), _choice(data, "sensitivity", SENSITIVITIES)
    return Observation(id, text, source, at, received, kind, **names, tags=tags, sensitivity=sensitivity)


def _name(data: Mapping[str, Any], name: str) -> str | None:
    value = data.get(name)
    if value is None:
        return None
    # A table's column of ids comes out as 1.0, 2.0 once a cell of it is empty.
    value = int(value) if type(value) is float and value.is_integer() and abs(value) < 2**53 else value
    is_number = type(value) is int and value.bit_length() < 600
    if not is_number and (type(value) is not str or len(value) > _MAX_NAME_CHARS):
        raise BrainError(f"{name} must be text of at most {_MAX_NAME_CHARS} characters")
    return one_line(str(value)) or None


def _choice(data: Mapping[str, Any], name: str, choices: tuple[str, ...]) -> str | None:
    value = _name(data, name)
    if value is not None and value.lower() not in choices:
        check_known(value, choices, "{} is not a " + name)
    return value and value.lower()


def _tags(tags: object) -> Iterator[str]:
    listed = [tags] if isinstance(tags, str) else sorted(tags, key=str) if isinstance(tags, set | frozenset) else tags
    if not isinstance(listed, list | tuple) or len(listed) > _MAX_TAGS:
        raise BrainError(f"tags must be a list of at most {_MAX_TAGS} words")
    for tag in listed:
        # Lower case first: it can be longer, and the stored tag must pass again.
        if word := (_name({"a tag": tag.lower() if isinstance(tag, str) else tag}, "a tag") or "").lstrip("# "):
            yield word
