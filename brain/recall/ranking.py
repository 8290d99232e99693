"""Score entries and observations against a query, on one scale."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from brain.index import search
from brain.index.database import Table
from brain.index.documents import entry_range
from brain.index.listing import Listing
from brain.index.search import Where
from brain.index.view import View
from brain.recall import conversation
from brain.recall.filters import SqlFilter
from brain.recall.items import Candidate, best_first
from brain.recall.query_terms import query_terms
from brain.recall.semantic import similar
from brain.recall.updates import prefer_newest
from brain.text.terms import terms

POOL = 100
_MAX_TERMS = 32
_RECENT = 20
# A document of more entries than this is searched, and not read through.
_LARGE_DOCUMENT = 400
# BM25's usual constants, and the length of a usual line in terms.
_SATURATION, _LENGTH_WEIGHT, _USUAL_LENGTH = 1.2, 0.75, 12
# A word of the document's name, the heading or the speaker counts for this much of a word in the line itself.
_CONTEXT_SHARE = 0.5
# A long prompt asks for many things, so a line is measured against no more than this many of its terms.
_COVERED_TERMS = 6
# In a small memory every word is rare. So many lines without the word are imagined, to keep the shares steady.
IMAGINED_LINES = 100
# From this cosine on, the closest line is on the query's subject.
_SAME_SUBJECT = 0.35
# One of a numbered series, such as "WO-1042" and "ticket #88". A name like "COVID-19" has fewer digits.
_SERIAL = re.compile(r"\b([a-z]{2,12})(?:-(?=\d{3})| ?#)(\d+)\b", re.IGNORECASE)


class Ranker:
    def __init__(self, view: View, query: str, sql_filter: SqlFilter, pool: int = POOL) -> None:
        self._view = view
        self.query = query
        self._sql_filter = sql_filter
        self._pool = pool
        self.warnings: list[str] = []
        # For each long document, how many of its lines were not even considered.
        self.unread: dict[str, int] = {}
        counts = query_terms(view, query)
        total = sum(counts.pop(""))
        rarest = sorted((term for term in counts if sum(counts[term])), key=lambda term: (sum(counts[term]), term))
        self._counts = {term: counts[term] for term in rarest[:_MAX_TERMS]}
        self._weights = {t: math.log(1 + (total - sum(n) + 0.5) / (sum(n) + 0.5)) for t, n in self._counts.items()}
        rarity = {term: math.log((total + IMAGINED_LINES) / max(1, sum(n))) for term, n in counts.items()}
        # Other spellings and synonyms can cover the query, and do not make it longer.
        whole = sum(sorted(rarity[term] for term in rarity.keys() & terms(query))[-_COVERED_TERMS:]) or 1.0
        self.shares = {term: rarity[term] / whole for term in self._counts}
        self._series = {term for term, following in pairwise(terms(query)) if following.isdecimal()}
        self._close: set[Candidate] = set()
        self._period: tuple[int, int] | None = None

    def cover(self, candidate: Candidate) -> float:
        """Measure the share of the query that a line holds, by rarity. Words that no line holds count too."""
        held = {*self._own_terms(candidate), *candidate.context.split()}
        return sum(share for term, share in self.shares.items() if term in held)

    def is_about_query(self, candidate: Candidate, share: float) -> bool:
        """Tell whether a line is more than a chance match: by its meaning, its time, or this share of the query."""
        is_then = self._period and not candidate.doc and self._period[0] <= candidate.number < self._period[1]
        return bool(is_then) or candidate in self._close or self.cover(candidate) >= share

    def rank(
        self, documents: Iterable[Listing] = (), taken: Iterable[str] = (), with_neighbours: bool = True
    ) -> list[Candidate]:
        """List the matches, best first, and then the other entries of `documents`.

        A word in `taken` has picked out one document, and says nothing for the others whose names share it.
        """
        entries = self._entries(list(documents), set(taken))
        turns: dict[int, Candidate] = {}
        self._period = period = conversation.period_numbers(self._view, self.query)
        if where := self._sql_filter.observations:
            turns = self._turns(where, period)
        if not self.query.strip():
            self._add_recent(entries, turns)
        elif self._view.config.embeddings:
            self._add_meaning({"entries": entries, "observations": turns})
        if where and turns and self.query.strip():
            conversation.spread(self._view, where if with_neighbours else None, turns)
            conversation.weigh(self.query, period, list(turns.values()))
        found = [*filter(self._sql_filter.passes, entries.values()), *turns.values()]
        self._weigh_support(list(entries.values()))
        ranked = sorted((candidate for candidate in found if candidate.score), key=best_first)
        if not period:  # Asked about a time, the value of that time is the one wanted.
            prefer_newest(self._view, ranked, self._weights)
        return sorted(ranked, key=best_first) + sorted((c for c in found if not c.score), key=lambda c: c.standing)

    def _weigh_support(self, entries: list[Candidate]) -> None:
        """Break ties: a person's line, then what was stated, then the better supported, then the more recent."""
        backing = search.backing(self._view, [entry.id for entry in entries])
        written = [entry for entry in entries if entry.id in backing]
        written.sort(key=lambda entry: backing[entry.id], reverse=True)
        for place, entry in enumerate(written, 1):
            entry.standing = place

    def _entries(self, documents: list[Listing], taken: set[str]) -> dict[int, Candidate]:
        view, where = self._view, self._sql_filter.entries
        found: dict[int, Candidate] = {}
        if where is None:
            return found
        for listing in documents:
            within = where.between(*entry_range(listing._number))
            if listing.entries <= _LARGE_DOCUMENT:
                found |= self._scored("entries", search.rows(view, "entries", within))
            else:
                found |= self._scored("entries", search.outline(view, within, _LARGE_DOCUMENT))
                found |= self._matching("entries", within)
                considered = sum(candidate.doc == listing.id for candidate in found.values())
                self.unread[listing.id] = search.count_entries(view, within) - considered
        for number, candidate in self._matching("entries", where).items():
            if number not in found and (not taken or self._score(candidate, taken)):
                found[number] = candidate
        return found

    def _turns(self, where: Where, period: tuple[int, int] | None) -> dict[int, Candidate]:
        found = self._matching("observations", where)
        if period:
            then = where.between(*period)
            found |= self._matching("observations", then)
            # "What happened yesterday?" may share no word with what happened.
            floor = max((turn.score for turn in found.values()), default=1.0) / 20
            rows = search.rows(self._view, "observations", then, "num", _RECENT)
            for number, turn in self._scored("observations", rows).items():
                turn.score, turn.why = turn.score or floor, "it is from the period asked about"
                if not conversation.is_courtesy(turn):
                    found.setdefault(number, turn)
        return found

    def _add_recent(self, entries: dict[int, Candidate], turns: dict[int, Candidate]) -> None:
        """Add the newest lines, which stand in for the best when a briefing has no query."""
        view, sql_filter = self._view, self._sql_filter
        written = search.latest_entries(view, sql_filter.entries, _RECENT) if sql_filter.entries else []
        where = sql_filter.observations
        said = search.rows(view, "observations", where, "num DESC", _RECENT) if where else []
        for found, rows in ((entries, written), (turns, said)):
            for place, row in enumerate(rows, 1):
                candidate = found.setdefault(row[-1], Candidate(row, is_entry=found is entries))
                candidate.score, candidate.why = 1 / place, "it is recent"

    def _add_meaning(self, tables: dict[Table, dict[int, Candidate]]) -> None:
        """Add scores for closeness in meaning. The closest line gains as much as the best match in words has."""
        best = max((candidate.score for found in tables.values() for candidate in found.values()), default=0) or 1.0
        query = conversation.without_speakers(self.query, tables["observations"].values())
        closeness, cosine = similar(self._view, query, self._pool, self.warnings)
        for table, found in tables.items():
            close = closeness.get(table, {})
            if where := self._sql_filter.entries if table == "entries" else self._sql_filter.observations:
                rows = search.numbered(self._view, table, close.keys() - found.keys(), where)
                scored = self._scored(table, rows).items()
                found |= {number: c for number, c in scored if c.doc or not conversation.is_courtesy(c)}
            for number in close.keys() & found.keys():
                found[number].why = found[number].why or ("" if found[number].score else "it is close in meaning")
                found[number].score += best * close[number]
                if cosine * close[number] >= _SAME_SUBJECT:
                    self._close.add(found[number])

    def _matching(self, table: Table, where: Where) -> dict[int, Candidate]:
        counts = {term: numbers[table == "observations"] for term, numbers in self._counts.items()}
        pool = self._pool * (10 if self._sql_filter.is_narrow and table == "entries" else 1)
        found = self._scored(table, search.matching(self._view, table, counts, where, pool))
        return {number: candidate for number, candidate in found.items() if candidate.score}

    def _scored(self, table: Table, rows: Iterable[Sequence[Any]]) -> dict[int, Candidate]:
        found = {row[-1]: Candidate(row, table == "entries") for row in rows}
        for candidate in found.values():
            candidate.score = self._score(candidate)
        return found

    def _own_terms(self, candidate: Candidate) -> list[str]:
        """List a line's terms. Asked for WO-1042, the "WO" of WO-1043 is none of them."""
        found = candidate.terms.split()
        if self._series and not self._series.isdisjoint(found):
            for name, number in _SERIAL.findall(candidate.text):
                for term in self._series.intersection(terms(name), found):
                    if number not in self._weights:
                        found.remove(term)
        return found

    def _score(self, candidate: Candidate, taken: Iterable[str] = ()) -> float:
        found, context, weights = self._own_terms(candidate), candidate.context, self._weights
        score = 0.0
        length = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(found) / _USUAL_LENGTH)
        for term, weight in weights.items():
            if term in found:
                times = found.count(term)
                score += weight * times * (_SATURATION + 1) / (times + length)
            elif term in context and term not in taken and term in context.split():
                score += weight * _CONTEXT_SHARE
        return score
