"""Among statements that differ only in their value, rank the newest first and mark the older."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from brain.index.view import View
from brain.recall.items import Candidate
from brain.text.similarity import words_around_value
from brain.text.terms import terms
from brain.text.trust import trust

# Only hits this close to the best are looked at: one that matches less of the query has too short an opening to go by.
_LEADERS, _LEADER_SHARE = 8, 3 / 4
_MAX_CHARS = 300
_OUTDATED_SHARE = 0.5


def prefer_newest(view: View, ranked: list[Candidate], asked: Collection[str]) -> None:
    """Rank the newest version of a statement first. Versions share words that hold all that the query matched."""
    by_opening: defaultdict[tuple[str | None, str], list[Candidate]] = defaultdict(list)
    for candidate in ranked:
        if len(candidate.text) <= _MAX_CHARS:
            by_opening[_opening(candidate)].append(candidate)
    for leader in [c for c in ranked[:_LEADERS] if c.score >= ranked[0].score * _LEADER_SHARE]:
        others = by_opening.get(_opening(leader), ())
        if len(others) > 1 and not leader.outdated:
            family = [c for c in others if c is leader or (not c.outdated and _is_version(leader, c, asked))]
            if len(family) > 1:
                _rank_by_time(view, family)


def _opening(candidate: Candidate) -> tuple[str | None, str]:
    return candidate.doc, candidate.terms.partition(" ")[0]


def _is_version(one: Candidate, other: Candidate, asked: Collection[str]) -> bool:
    shared = words_around_value(one.text, other.text, one.speaker == other.speaker)
    matched = {term for candidate in (one, other) for term in candidate.terms.split() if term in asked}
    return one.about == other.about and bool(matched) and matched <= set(terms(" ".join(shared)))


def _rank_by_time(view: View, family: list[Candidate]) -> None:
    """Mark all but the newest as outdated. A person's line has no rival, and no weaker source beats a stronger."""
    timed: list[tuple[int, datetime, int, Candidate]] = []
    for candidate in family:
        item = candidate.item(view)
        if item.at:
            timed.append((trust(item.origin), item.at, candidate.number, candidate))
    if len(timed) < 2:
        return
    timed.sort(key=lambda version: version[:3])
    _, at, number, newest = timed.pop()
    newest.score = max(newest.score, *(version[3].score for version in timed))
    for _, then, place, older in timed:
        # Lines written together, as in a list, are not versions of one another.
        if then < at or (then == at and not older.doc and place < number):
            older.outdated, older.score = True, min(older.score, newest.score * _OUTDATED_SHARE)
