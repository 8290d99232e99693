"""What an import did, and what it left out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from brain.store.proposals import Target

_MAX_LINES = 20


@dataclass(frozen=True)
class Skipped:
    """The rows left out for one reason. `lines` has the first few; in JSON they are the records' numbers."""

    reason: str
    count: int
    lines: tuple[int, ...]


@dataclass(frozen=True)
class Imported:
    """Counts of an import: new jobs, lines or observations `imported`, jobs `updated`, and a directory's `entries`."""

    imported: int
    updated: int
    entries: int
    skipped: int
    reasons: tuple[Skipped, ...]
    created: tuple[str, ...]
    proposals: tuple[str, ...]
    warnings: tuple[str, ...]
    commit: str | None = None
    # For a preview: where each line of notes goes, and the names of documents that may not exist yet.
    _lines: tuple[Target, ...] = field(default=(), repr=False, compare=False)
    _names: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)


def combined(results: Mapping[str, Imported], left_out: Sequence[str]) -> Imported:
    """Add up the imports of several files, given by name. The commit is the last one."""
    parts = results.values()
    return Imported(
        sum(part.imported for part in parts),
        sum(part.updated for part in parts),
        sum(part.entries for part in parts),
        sum(part.skipped for part in parts) + len(left_out),
        tuple(replace(r, reason=f"{name}: {r.reason}") for name, part in results.items() for r in part.reasons),
        tuple(dict.fromkeys(doc for part in parts for doc in part.created)),
        tuple(dict.fromkeys(id for part in parts for id in part.proposals)),
        (*(warning for part in parts for warning in part.warnings), *left_out),
        next((part.commit for part in reversed(list(parts)) if part.commit), None),
    )


class Skips:
    def __init__(self) -> None:
        self._lines: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, reason: str, line: int) -> None:
        self._lines[reason].append(line)

    def summary(self) -> tuple[Skipped, ...]:
        found = (Skipped(reason, len(lines), tuple(lines[:_MAX_LINES])) for reason, lines in self._lines.items())
        return tuple(sorted(found, key=lambda skipped: (-skipped.count, skipped.reason)))
