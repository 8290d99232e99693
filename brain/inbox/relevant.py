"""Find the unread messages that bear on a digest's lines or on a lookup, at a cost that does not grow with the inbox.

Stored terms pick a few messages out of the newest and of those that name a document in play. Only those are read.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import islice

from brain.inbox.concepts import LIMIT, concepts_of, empty_terms, words_a_limit
from brain.inbox.matching import MAX_CHARS, Reading, name_terms, topics_in
from brain.inbox.routine import is_routine_news
from brain.index.index import Index
from brain.index.listing import Listing
from brain.index.observations import from_row
from brain.index.unread import Row, unread_rows
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.store.observation import Observation
from brain.text.normalize import words
from brain.text.terms import terms

_NEWEST, _NAMING, _MAX_READ, _MAX_KEPT = 150, 40, 12, 2000
# With a trade, these speak of a vendor who may have no document yet.
_HIRING = frozenset(
    {"use", "using", "send", "sending", "hire", "hired", "call", "vendor", "guy", "usa", "usar", "manda"}
)


def _no_readings(index: Index) -> dict[object, Reading]:
    return {}


def _read(view: View, rows: Iterable[Row]) -> Iterator[tuple[Row, Reading]]:
    """Read the first few that the reader may see. A reading is kept until a document changes."""
    index = view.index
    kept = index.derived(_no_readings, index.meta("names stamp"), index.meta("head"), view.today, id(view.config))
    if len(kept) > _MAX_KEPT:
        kept.clear()
    for row in islice(rows, _MAX_READ):
        if view.may_see(message := from_row(row)):
            key = message, view.access
            if key not in kept:
                kept[key] = Reading(view, message)
            yield row, kept[key]


def _names_of(view: View, docs: Iterable[Listing]) -> set[str]:
    names = (name for doc in docs if doc.id != WORKSPACE for name in (doc.name, *view.names.keys_of(doc.id)))
    return {term for name in names for term in name_terms(view.config.topics, name)} - empty_terms()


def _pool(view: View, newest: list[Row], names: Collection[str]) -> list[tuple[Row, frozenset[str]]]:
    rows = [*newest, *unread_rows(view, _NAMING, names)] if len(newest) == _NEWEST and names else newest
    return [(row, frozenset(f"{row[-3]} {row[-2]}".split())) for row in {row[-1]: row for row in rows}.values()]


class Outdating:
    """Finds, for one digest, the unread messages that may outdate its lines."""

    def __init__(self, view: View, docs: Collection[Listing]) -> None:
        self._view = view
        self._docs = docs
        newest = unread_rows(view, _NEWEST)
        self._names = _names_of(view, docs) if newest else set()
        self._pool = [
            found for found in _pool(view, newest, self._names) if not is_routine_news(found[0][1][:MAX_CHARS])
        ]

    def __bool__(self) -> bool:
        return bool(self._pool)

    def of(self, lines: dict[str, str]) -> dict[str, list[Row]]:
        """Given entries' ids with their terms, map each to the messages that may outdate it, newest first."""
        held = Counter(term for said in lines.values() for term in set(said.split()) - empty_terms())

        def promise(found: tuple[Row, frozenset[str]]) -> float:
            return sum(1 / held[term] for term in found[1] & held.keys()) + 1.5 * len(found[1] & self._names)

        best = nlargest(_MAX_READ, self._pool, key=promise) if lines else []
        beside: dict[str, list[Row]] = {}
        for row, reading in _read(self._view, (found[0] for found in best if promise(found))):
            for entry in reading.likely(self._view):
                # A rule for another building says nothing against the workspace's rule here.
                if entry.id in lines and (entry.doc != WORKSPACE or _is_here(reading, self._docs)):
                    beside.setdefault(entry.id, []).append(row)
        return {id: sorted(rows, key=lambda row: -row[-1]) for id, rows in beside.items()}


def about_vendors(view: View, chain: Sequence[Listing], topic: str, vendors: Sequence[str]) -> list[Observation]:
    """List the messages that name one of these vendors, or another for this trade, and no other place."""
    if not (newest := unread_rows(view, _NEWEST)):
        return []
    topics = view.config.topics
    trades, docs = set(topics.lineage(topic)), [doc for name in vendors for doc in view.names.matching(name)]
    names = _names_of(view, docs).union(*(name_terms(topics, name) for name in vendors))
    pool = _pool(view, newest, {*names, *terms(topic)})
    rows = [row for row, said in pool if said & names]
    rows += [row for row, said in pool if not said & names and trades & topics_in(topics, row[1][:MAX_CHARS])]

    def concerns(reading: Reading) -> bool:
        if reading.parties:
            is_theirs = any(doc in reading.parties for doc in docs)
            return bool(trades & reading.topics) or (is_theirs and not _is_other_trade(view, reading, trades))
        if any(set(name_terms(topics, name)) <= reading.terms for name in vendors):
            return True
        return (
            bool(trades & reading.topics)
            and not _HIRING.isdisjoint(words(reading.text))
            and LIMIT not in reading.concepts
        )

    return _newest_first(
        r for _, r in _read(view, _here_first(view, rows, chain)) if _is_here(r, chain) and concerns(r)
    )


def about_limits(view: View, chain: Sequence[Listing], topic: str) -> list[Observation]:
    """List the messages that speak of a limit or an approval at this place or above it, for this trade or any."""
    if not (newest := unread_rows(view, _NEWEST)):
        return []
    trades, names = set(view.config.topics.lineage(topic)), _names_of(view, chain)
    pool = _pool(view, newest, names)
    rows = [
        row for row, said in pool if LIMIT in concepts_of(row[1][:MAX_CHARS], said) or ("$" in row[1] and said & names)
    ]

    def concerns(reading: Reading) -> bool:
        if reading.places:
            # "Fine with 500, but ask about paint" holds for every trade.
            return words_a_limit(reading.text) or not _is_other_trade(view, reading, trades)
        return not reading.parties and not _is_other_trade(view, reading, trades)

    return _newest_first(
        r for _, r in _read(view, _here_first(view, rows, chain)) if _is_here(r, chain) and concerns(r)
    )


def _here_first(view: View, rows: list[Row], chain: Sequence[Listing]) -> list[Row]:
    names = _names_of(view, chain) if len(rows) > _MAX_READ else set()
    return sorted(rows, key=lambda row: -len(names.intersection(row[-3].split())))


def _is_here(reading: Reading, chain: Collection[Listing]) -> bool:
    places = {place.id for place in reading.places}
    return not places or any(listing.id in places for listing in chain)


def _is_other_trade(view: View, reading: Reading, trades: set[str]) -> bool:
    lineages = (view.config.topics.lineage(topic) for topic in reading.topics)
    return bool(reading.topics) and all(map(trades.isdisjoint, lineages))


def _newest_first(readings: Iterable[Reading]) -> list[Observation]:
    return sorted((reading.message for reading in readings), key=lambda message: message.at, reverse=True)
