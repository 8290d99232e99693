"""Scoring entries and observations against a query, on one scale."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from brain.documents.terms import terms
from brain.index import observations, search
from brain.index.documents import entry_range
from brain.index.names import Listing
from brain.index.snapshot import Snapshot, entry_from_row
from brain.loader.items import Candidate

MAX_QUERY_CHARS = 20_000
_MAX_TERMS = 32
_POOL = 120
# BM25's usual constants, and the length of a usual line in terms.
_SATURATION, _LENGTH_WEIGHT, _USUAL_LENGTH = 1.2, 0.75, 12
# A word of the document's name or the heading counts for this much of a word in the line itself.
_CONTEXT_SHARE = 0.5


class Ranker:
    def __init__(self, snapshot: Snapshot, query: str) -> None:
        self._snapshot = snapshot
        counts = search.frequencies(snapshot.db, dict.fromkeys(terms(query)))
        total = sum(counts.pop(""))
        rarest = sorted((term for term in counts if sum(counts[term])), key=lambda term: (sum(counts[term]), term))
        self._counts = {term: counts[term] for term in rarest[:_MAX_TERMS]}
        self.weights = {t: math.log(1 + (total - sum(n) + 0.5) / (sum(n) + 0.5)) for t, n in self._counts.items()}

    def score(self, own: str, context: str) -> float:
        found = own.split()
        length = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(found) / _USUAL_LENGTH)
        around = context.split()
        score = 0.0
        for term, weight in self.weights.items():
            if times := found.count(term):
                score += weight * times * (_SATURATION + 1) / (times + length)
            elif term in around:
                score += weight * _CONTEXT_SHARE
        return score

    def entries(self, pool: int = _POOL) -> list[Candidate]:
        counts = {term: number for term, (number, _) in self._counts.items()}
        where = search.visible(self._snapshot.access, "e")
        return self._scored(search.matching(self._snapshot.db, "entries", counts, where, pool), entry_from_row)

    def entries_of(self, listing: Listing) -> list[Candidate]:
        where = search.visible(self._snapshot.access, "e").and_("num BETWEEN ? AND ?", *entry_range(listing._number))
        return self._scored(search.rows(self._snapshot.db, "entries", where), entry_from_row)

    def observations(self, pool: int = _POOL) -> list[Candidate]:
        counts = {term: number for term, (_, number) in self._counts.items()}
        # A fact that consolidation has consumed lives on as its entry, or not at all.
        where = search.visible(self._snapshot.access, "o").and_(
            "(o.kind = 'message' OR (o.kind != 'event' AND (o.source = 'untrusted' OR o.num IN pending)))"
        )
        return self._scored(
            search.matching(self._snapshot.db, "observations", counts, where, pool), observations.from_row
        )

    def _scored(self, rows: Iterable[Sequence[Any]], read: Any) -> list[Candidate]:
        return [Candidate(read(row), row[-1], row[-3], row[-2], self.score(row[-3], row[-2])) for row in rows]
