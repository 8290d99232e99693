"""Store open proposals, as one JSON file each under `_review`."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from brain.errors import BrainError, Problem
from brain.markdown import operations
from brain.markdown.operations import Operation
from brain.store import files
from brain.text.normalize import SENSITIVITIES
from brain.times import parse_time
from brain.validation import check_fields, one_of

FOLDER = "_review"


@dataclass(frozen=True)
class Target:
    """One thing that a proposal would change: its text now, and as proposed."""

    doc: str
    section: str
    # Equal for two proposals that compete: the id of the entry at stake, or a hash of the key or text to add.
    slot: str
    entry: str | None = None
    before: str | None = None
    after: str | None = None
    sensitivity: str = "private"
    user: str | None = None


@dataclass(frozen=True)
class Proposal:
    """A machine's edit that waits for a person's yes. `stale` says that its target has changed since.

    `answers` and `shadowed` say what a yes would change, as those of a `Change` do.
    """

    id: str
    question: str
    reasons: tuple[str, ...]
    operations: tuple[Operation, ...]
    targets: tuple[Target, ...]
    origin: str
    at: datetime
    author: str
    reason: str = ""
    evidence: tuple[str, ...] = ()
    stale: bool = field(default=False, compare=False)
    answers: tuple[str, ...] = field(default=(), compare=False)
    shadowed: tuple[str, ...] = field(default=(), compare=False)
    # The ids of the rules for whose sake it clears other lines. It is stale once one of them is gone.
    _serves: tuple[str, ...] = field(default=(), repr=False)

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.json"

    @property
    def diff(self) -> str:
        return diff_of(self.targets)

    def _to_bytes(self) -> bytes:
        unstored = ("id", "stale", "answers", "shadowed", "_serves")
        data = {name: value for name, value in vars(self).items() if name not in unstored} | {
            **({"serves": self._serves} if self._serves else {}),
            "at": self.at.isoformat(),
            "operations": [operations.to_json(operation) for operation in self.operations],
            "targets": [vars(target) for target in self.targets],
        }
        return json.dumps(data, ensure_ascii=False, indent=1).encode(errors="replace") + b"\n"


def diff_of(targets: Iterable[Target]) -> str:
    """Show the changed entries as a diff. A line of context could be one that the reader may not see."""
    lines: list[str] = []
    for (doc, section), group in groupby(targets, lambda target: (target.doc, target.section)):
        lines.append(f"@@ {doc}, {section}" if section else f"@@ {doc}")
        for target in group:
            for sign, text in (("-", target.before), ("+", target.after)):
                lines += [f"{sign} {line}" for line in text.split("\n")] if text else []
    return "".join(line + "\n" for line in lines)


def is_proposal(path: str) -> bool:
    return path.startswith(FOLDER + "/") and path.endswith(".json") and path.count("/") == 1


def read_proposal(path: str, data: bytes) -> Proposal:
    try:
        found = json.loads(data)
        json.dumps(found, ensure_ascii=False).encode()  # An escape may stand for half a character.
        return Proposal(
            id=Path(path).stem,
            question=str(found["question"]),
            reasons=tuple(map(str, found["reasons"])),
            operations=tuple(map(operations.from_json, found["operations"])),
            targets=tuple(map(_target, found["targets"])),
            origin=str(found["origin"]),
            at=parse_time(found["at"]),
            author=str(found["author"]),
            reason=str(found.get("reason", "")),
            evidence=tuple(map(str, found.get("evidence", ()))),
            _serves=tuple(map(str, found.get("serves", ()))),
        )
    except (ValueError, TypeError, KeyError, RecursionError, BrainError) as error:
        line = error.lineno if isinstance(error, json.JSONDecodeError) else 1
        hint = "restore the file from git, or delete it"
        raise BrainError("this proposal cannot be read", hint, path, line) from None


def _target(data: dict[str, Any]) -> Target:
    target = check_fields(Target(**data))
    one_of(*SENSITIVITIES).check("sensitivity", target.sensitivity)
    return target


def open_proposals(root: Path) -> Iterator[Proposal | Problem]:
    folder = files.inside(root, FOLDER)
    try:
        names = sorted(name for name in os.listdir(folder) if name.endswith(".json") and not name.startswith("."))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    # Every digest and lookup asks. The bytes are compared, so no answer can be out of date.
    known = _last_read(root)
    for name in set(known).difference(names):
        known.pop(name, None)
    for name in names:
        file = f"{folder}/{name}"
        if not os.path.islink(file) and (data := files.read(file)) is not None:
            if (found := known.get(name)) is None or found[0] != data:
                known[name] = found = data, _read(f"{FOLDER}/{name}", data)
            yield found[1]


@lru_cache(maxsize=50)
def _last_read(root: Path) -> dict[str, tuple[bytes, Proposal | Problem]]:
    return {}


def _read(path: str, data: bytes) -> Proposal | Problem:
    try:
        return read_proposal(path, data)
    except BrainError as error:
        return error._as_problem()
