"""Describe commits, and write and parse the trailers of their messages."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from datetime import datetime
from typing import Any

from brain.errors import BrainError
from brain.markdown.decay import Strength
from brain.markdown.model import Origin
from brain.text.normalize import gist, one_line, printable, short_hash, text_print
from brain.times import parse_time

MAX_REASON_CHARS = 10_000
_IDS_A_LINE = 100
_SINGLE_TRAILERS = ("Source", "Action", "Target", "Origin", "Nonce")
REMOVED = "removed:"
# Before an id among those that an erasure consumes, it says that the observation repeats a secret that is gone.
CLOSED = "closed:"
COMMITTER_EMAIL = "brain@brain.invalid"
# The origin of a commit that undoes an import.
IMPORT = "import"
# The reason of an edit that imports notes.
IMPORTED = "Imported."
# Of a squashed commit's actions, the first of these counts, since each changes how the commit is read.
_LEADING_ACTIONS = ("erase", "approve", "undo", "reject")
# `git merge --squash` quotes each message under such a line, indented and newest first.
_QUOTED_COMMIT = re.compile(r"^commit [0-9a-f]{40,64}$", re.MULTILINE)
# Git's own record of a revert.
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40,64})", re.MULTILINE)


def removal_mark(doc: str, print: str) -> str:
    """Make the mark, listed among the consumed ids, for a removed line of which only the hash is left."""
    return REMOVED + short_hash(doc, print)


def removal_marks(docs: Iterable[str], text: str) -> set[str]:
    """List the marks that a removal of this text may have left under these ids: of its exact words, or of its gist."""
    prints = text_print(text), text_print(gist(text))
    return {removal_mark(doc, print) for doc in docs for print in prints}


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

    @property
    def is_persons_word(self) -> bool:
        """Whether a person put the machine lines of this commit there."""
        return self.action in ("approve", "undo")

    @property
    def is_import(self) -> bool:
        # A machine chooses its own reasons, and might begin one like that.
        names_a_file = self.source == "human" and self.reason.startswith("Imported from ")
        return self.action == "import" or self.reason == IMPORTED or names_a_file

    @property
    def undone(self) -> str:
        """The commit that it takes back, by `undo` or by `git revert`; empty if there is none."""
        found = None if self.action else _REVERTS.search(self.reason)
        return found[1] if found else self.target if self.action == "undo" else ""

    def undoes_import(self, is_import: Callable[[str], bool]) -> bool:
        """Tell whether it takes an import back. `is_import` knows such commits by id."""
        # The origin and the subject still tell after a rebase has changed the ids.
        is_named = self.origin == IMPORT or bool(re.match(r'(?:Undo \w+: |Revert ")Import ', self.subject))
        return self.action in ("undo", "") and (is_named or (bool(self.undone) and is_import(self.undone)))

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
        """Read a message. That of a squash has the trailers of several commits, which are taken in order."""
        subject, _, body = text.strip("\n").partition("\n")
        is_quoting = bool(_QUOTED_COMMIT.search(body))
        blocks: list[dict[str, list[str]]] = []
        reason = []
        for line in body.split("\n"):
            name, colon, value = (line.removeprefix("    ") if is_quoting else line).partition(": ")
            if colon and name.startswith("Brain-"):
                if name == "Brain-Source" or not blocks:
                    blocks.append({})
                blocks[-1].setdefault(name.removeprefix("Brain-"), []).append(value)
            else:
                reason.append(line.removeprefix("  "))
        bare = cls(subject, "\n".join(reason).strip())
        try:
            parts = [bare._with_trailers(block) for block in (blocks[::-1] if is_quoting else blocks)]
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError, BrainError):
            return bare  # Somebody mangled the trailers. Taking the commit for a person's protects its lines.
        return _squashed(parts) if parts[1:] else parts[0] if parts else bare

    def _with_trailers(self, found: Mapping[str, list[str]]) -> "Message":
        return Message(
            self.subject,
            self.reason,
            **{name.lower(): found[name][0] for name in _SINGLE_TRAILERS if name in found},
            wrote=tuple(Claim.from_json(_loaded(value)) for value in found.get("Wrote", ())),
            dropped=tuple(str(id) for value in found.get("Dropped", ()) for id in _loaded(value)),
            moved=tuple((str(old), str(new)) for old, new in map(_loaded, found.get("Moved", ()))),
            consumed=tuple(str(id) for value in found.get("Consumed", ()) for id in _loaded(value)),
        )


def _squashed(parts: list[Message]) -> Message:
    """Join the messages of consecutive commits. If one is a person's, so is every removal."""
    wrote: dict[str, Claim] = {}
    marks = []
    for part in parts:
        ended = [wrote.pop(id) for id in part.dropped if id in wrote]
        marks += [removal_mark(claim.doc, claim.print) for claim in ended if part.source == "human"]
        wrote |= {claim.id: claim for claim in part.wrote}
    leader = next((part for action in _LEADING_ACTIONS for part in parts if part.action == action), parts[0])
    return replace(
        leader,
        source="human" if any(part.source == "human" for part in parts) else leader.source,
        wrote=tuple(wrote.values()),
        dropped=tuple(id for part in parts for id in part.dropped),
        moved=tuple(pair for part in parts for pair in part.moved),
        consumed=(*(id for part in parts for id in part.consumed), *marks),
    )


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
    # Whose git made or remade the commit; `None` if it is as brain stored it.
    committer: str | None = None

    @property
    def is_rewritten(self) -> bool:
        """Whether it has our trailers, and yet somebody's git made it."""
        return self.committer is not None and self.message != Message(self.message.subject, self.message.reason)


def _loaded(text: str) -> Any:
    value = json.loads(text)
    if "\\u" in text:
        json.dumps(value, ensure_ascii=False).encode()  # An escape may stand for half a character.
    return value


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
