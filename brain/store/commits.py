"""Describe commits, and write and parse the trailers of their messages."""

import json
import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from datetime import datetime
from typing import Any

from brain.errors import BrainError
from brain.markdown.decay import Strength
from brain.markdown.model import Origin
from brain.text.normalize import one_line, printable
from brain.times import parse_time

MAX_REASON_CHARS = 10_000
_IDS_A_LINE = 100
_SINGLE_TRAILERS = ("Source", "Action", "Target", "Origin", "Nonce")


@dataclass(frozen=True)
class Claim:
    """Records that a machine wrote an entry, and its evidence. An entry without a claim is a person's."""

    id: str
    doc: str
    # A hash of the text alone, which follows the entry when a person moves it.
    print: str
    origin: Origin
    at: datetime
    key: str | None = None
    evidence: tuple[str, ...] = ()
    replaces: str | None = None
    # Of a habit, as of `at`.
    strength: Strength | None = None

    def to_json(self) -> dict[str, Any]:
        strength = astuple(self.strength) if self.strength else None
        data = {**vars(self), "at": self.at.isoformat(), "strength": strength}
        return {name: value for name, value in data.items() if value}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Claim":
        if data["origin"] not in ("stated", "record", "inferred"):
            raise ValueError("not an origin")
        key, replaces = (str(data[name]) if data.get(name) else None for name in ("key", "replaces"))
        evidence = tuple(map(str, data.get("evidence", ())))
        at = parse_time(data["at"])
        strength = Strength(*map(float, data["strength"])) if "strength" in data else None
        if strength and not (math.isfinite(strength.score) and 0 < strength.half_life < math.inf):
            raise ValueError("not a strength")
        id, doc, print = (str(data[name]) for name in ("id", "doc", "print"))
        return cls(id, doc, print, data["origin"], at, key, evidence, replaces, strength)


@dataclass(frozen=True)
class Message:
    """A commit's message and trailers. One that plain git made has no trailers, and so is a person's."""

    subject: str
    reason: str = ""
    source: str = "human"
    action: str = ""
    target: str = ""
    wrote: tuple[Claim, ...] = ()
    dropped: tuple[str, ...] = ()
    moved: tuple[tuple[str, str], ...] = ()
    consumed: tuple[str, ...] = ()
    # What a machine's edit rested on, which tells whose word a removal was.
    origin: str = ""
    # Random, and kept when an erasure rewrites the commit, so that another clone can tell which one it became.
    nonce: str = ""

    def render(self) -> str:
        trailers = [("Source", self.source), ("Action", self.action), ("Target", self.target), ("Origin", self.origin)]
        trailers += [("Wrote", _json(claim.to_json())) for claim in self.wrote]
        trailers += [("Moved", _json(pair)) for pair in self.moved]
        for name, ids in (("Dropped", self.dropped), ("Consumed", self.consumed)):
            trailers += [(name, _json(ids[n : n + _IDS_A_LINE])) for n in range(0, len(ids), _IDS_A_LINE)]
        trailers.append(("Nonce", self.nonce))
        # Indented, so that neither git nor we can take a line of the reason for a trailer.
        reason = "\n".join(f"  {line}".rstrip() for line in printable(self.reason).strip().split("\n"))
        block = "\n".join(f"Brain-{name}: {value}" for name, value in trailers if value)
        return "\n\n".join(filter(None, [one_line(self.subject), reason, block])) + "\n"

    @classmethod
    def parse(cls, text: str) -> "Message":
        subject, _, body = text.strip("\n").partition("\n")
        found: dict[str, list[str]] = {}
        reason = []
        for line in body.split("\n"):
            name, colon, value = line.partition(": ")
            if colon and name.startswith("Brain-"):
                found.setdefault(name.removeprefix("Brain-"), []).append(value)
            else:
                reason.append(line.removeprefix("  "))
        try:
            return cls(
                subject,
                "\n".join(reason).strip(),
                **{name.lower(): found[name][0] for name in _SINGLE_TRAILERS if name in found},
                wrote=tuple(Claim.from_json(_loaded(value)) for value in found.get("Wrote", ())),
                dropped=tuple(str(id) for value in found.get("Dropped", ()) for id in _loaded(value)),
                moved=tuple((str(old), str(new)) for old, new in map(_loaded, found.get("Moved", ()))),
                consumed=tuple(str(id) for value in found.get("Consumed", ()) for id in _loaded(value)),
            )
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError, BrainError):
            # Somebody mangled the trailers. Taking the commit for a person's protects its lines.
            return cls(subject, "\n".join(reason).strip())


@dataclass(frozen=True)
class FileChange:
    """A file's blob before and after a commit; `None` where the file did not exist."""

    path: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    author: str
    at: datetime
    message: Message
    files: list[FileChange] = field(default_factory=list)


def _loaded(text: str) -> Any:
    value = json.loads(text)
    if "\\u" in text:
        json.dumps(value, ensure_ascii=False).encode()  # An escape may stand for half a character.
    return value


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
