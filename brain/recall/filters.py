"""Limit what a digest or a search may return, by speaker, tag, time and kind."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime

from brain.errors import BrainError
from brain.index import search
from brain.index.observations import first_number
from brain.index.search import Where
from brain.index.snapshot import Snapshot
from brain.recall.items import KINDS, Candidate
from brain.store import observation
from brain.text.normalize import name_key, tags
from brain.times import parse_time

_MAX_QUERY_CHARS = 20_000


@dataclass(frozen=True)
class Filters:
    """A caller's limits. A line must have all the `tags`, and be of any of the `kinds`."""

    speaker: str | None = None
    tags: Iterable[str] = ()
    since: datetime | date | str | None = None
    until: datetime | date | str | None = None
    kinds: Iterable[str] = ()


def checked_query(query: object) -> str:
    """Check a query, and cut a pasted page to its start and its end, where the question usually is."""
    if not isinstance(query, str):
        raise BrainError("the query must be text")
    half = _MAX_QUERY_CHARS // 2
    return query if len(query) <= _MAX_QUERY_CHARS else f"{query[:half]} {query[-half:]}"


def _listed(given: Iterable[str]) -> set[str]:
    return {word.lstrip("#").lower() for word in ([given] if isinstance(given, str) else given or ())}


class SqlFilter:
    """The filters as SQL, so that they narrow the search itself. `None` stands for a table that cannot match."""

    def __init__(self, snapshot: Snapshot, filters: Filters) -> None:
        self._snapshot = snapshot
        self._tags, self._kinds = _listed(filters.tags), _listed(filters.kinds)
        if unknown := self._kinds - {*KINDS, *observation.KINDS}:
            raise BrainError(f"{min(unknown)!r} is not a kind", f"use {', '.join((*KINDS, *observation.KINDS))}")
        zone = snapshot.config.zone
        self._since = parse_time(filters.since, zone) if filters.since else None
        self._until = parse_time(filters.until, zone, end_of_day=True) if filters.until else None
        self.is_narrow = bool(self._tags or self._kinds)
        self.entries = None if filters.speaker else self._entries()
        self.observations = self._observations(filters.speaker)

    def _entries(self) -> Where | None:
        if self._kinds and self._kinds.isdisjoint(KINDS[:-1]):
            return None
        where = search.visible(self._snapshot.access, "e")
        if self._kinds & set(KINDS[:-1]) == {"pinned"}:
            where = where.and_("e.pinned")
        for tag in self._tags:
            where = where.and_("instr(e.text, '#') AND instr(' ' || e.terms, ?)", " " + name_key(tag)[:2])
        # A person's line has no time of its own in the index.
        for sign, time in ((">=", self._since), ("<=", self._until)):
            if time:
                where = where.and_(
                    f"(SELECT at FROM claims WHERE id = e.id AND live) {sign} ?", time.astimezone(UTC).isoformat()
                )
        return where

    def _observations(self, speaker: str | None) -> Where | None:
        kinds = self._kinds & set(observation.KINDS)
        if "observations" in self._kinds or not self._kinds:
            kinds |= {"message", "fact", "record"}
        if not kinds:
            return None
        where = search.visible(self._snapshot.access, "o").and_(f"o.kind IN ({', '.join(map(repr, sorted(kinds)))})")
        # A fact that consolidation has consumed lives on as its entry, or not at all.
        where = where.and_("(o.kind IN ('message', 'event') OR o.source = 'untrusted' OR o.num IN pending)")
        if speaker:
            where = where.and_("o.speaker = ? COLLATE NOCASE", speaker.strip())
        for tag in self._tags:
            where = where.and_("instr(char(31) || o.tags || char(31), ?)", f"\x1f{tag}\x1f")
        first = first_number(self._since) if self._since else None
        return where.between(first, first_number(self._until, after=True) - 1 if self._until else None)

    def passes(self, candidate: Candidate) -> bool:
        """Test an entry against the filters that SQL cannot express."""
        if not self.is_narrow or not candidate.doc:
            return True
        return self._tags <= tags(candidate.text) and (not self._kinds or candidate.kind(self._snapshot) in self._kinds)
