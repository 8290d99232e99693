"""What an import did, and what it left out."""

from collections import defaultdict
from dataclasses import dataclass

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


class Skips:
    def __init__(self) -> None:
        self._lines: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, reason: str, line: int) -> None:
        self._lines[reason].append(line)

    def summary(self) -> tuple[Skipped, ...]:
        found = (Skipped(reason, len(lines), tuple(lines[:_MAX_LINES])) for reason, lines in self._lines.items())
        return tuple(sorted(found, key=lambda skipped: (-skipped.count, skipped.reason)))
