"""Limit what a digest or a search may return, by speaker, tag, time and kind."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

from brain.errors import BrainError
from brain.index import search
from brain.index.view import View
from brain.recall.items import JOBS, KINDS, Candidate
from brain.store import observation
from brain.text.normalize import tags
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

    def __init__(self, view: View, filters: Filters, with_jobs: bool = False) -> None:
        self._view = view
        self._tags, self._kinds = _listed(filters.tags), _listed(filters.kinds)
        known = (*KINDS, *observation.KINDS, *([JOBS] if with_jobs else []))
        if unknown := self._kinds.difference(known):
            raise BrainError(f"{min(unknown)!r} is not a kind", f"use {', '.join(known)}")
        zone = view.config.zone
        since = parse_time(filters.since, zone) if filters.since else None
        until = parse_time(filters.until, zone, end_of_day=True) if filters.until else None
        self.days = (
            since.astimezone(zone).date() if since else date.min,
            until.astimezone(zone).date() if until else date.max,
        )
        self.has_jobs = not filters.speaker and not self._tags and (JOBS in self._kinds or not self._kinds)
        self.wants_jobs = JOBS in self._kinds
        self.is_narrow = bool(self._tags or self._kinds)
        of_entries, said = self._kinds & set(KINDS[:-1]), self._kinds & set(observation.KINDS)
        if "observations" in self._kinds or not self._kinds:
            said |= {"message", "fact", "record"}
        has_entries = not filters.speaker and (of_entries or not self._kinds)
        self.entries = search.entries_where(of_entries == {"pinned"}, self._tags, since, until) if has_entries else None
        if self.entries and not with_jobs:
            self.entries = search.without_names(self.entries)
        self.observations = search.observations_where(said, filters.speaker, self._tags, since, until) if said else None

    def passes(self, candidate: Candidate) -> bool:
        """Test an entry against the filters that SQL cannot express."""
        if not self.is_narrow or not candidate.doc:
            return True
        return self._tags <= tags(candidate.text) and (not self._kinds or candidate.kind(self._view) in self._kinds)
