"""Among statements that differ only in their value, rank the newest first, and mark those that it ends."""

import re
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from brain.index.view import View
from brain.recall.items import Candidate
from brain.text.normalize import words
from brain.text.similarity import contradict, words_around_value
from brain.text.terms import is_past, terms
from brain.text.trust import trust
from brain.text.wordlists import MONTHS, NEGATIONS

# Only hits this close to the best are looked at: one that matches less of the query has too short an opening to go by.
_LEADERS, _LEADER_SHARE = 8, 3 / 4
_MAX_CHARS = 300
_OUTDATED_SHARE, _EARLIER_SHARE = 0.5, 0.9
_CHANGE = re.compile(
    r"\b(?:now|no longer|any ?more|instead|henceforth|as of|going forward|ahora|ya no"
    r"|(?:changed|moved|switched|updated|raised|lowered|renamed|rescheduled|postponed) to|replaced (?:by|with))\b",
    re.IGNORECASE,
)
_ADDITION = re.compile(r"\b(?:also|too|as well|another|tambi[eé]n)\b", re.IGNORECASE)
_FIGURES = {names.split()[0] for names in MONTHS} | set(
    "one two three four five six seven eight nine ten eleven twelve twenty thirty sixty ninety am pm".split()  # noqa: SIM905
)


def prefer_newest(view: View, ranked: list[Candidate], asked: Collection[str]) -> None:
    """Rank the newest version of a statement first. Versions share words that hold all that the query matched."""
    by_opening: defaultdict[tuple[str | None, str], list[Candidate]] = defaultdict(list)
    for candidate in ranked:
        if len(candidate.text) <= _MAX_CHARS:
            by_opening[_opening(candidate)].append(candidate)
    behind: set[Candidate] = set()
    for leader in [c for c in ranked[:_LEADERS] if c.score >= ranked[0].score * _LEADER_SHARE]:
        others = by_opening.get(_opening(leader), ())
        if len(others) > 1 and leader not in behind:
            family = [c for c in others if c is leader or (c not in behind and _is_version(leader, c, asked))]
            if len(family) > 1:
                behind.update(_rank_by_time(view, family))


def _opening(candidate: Candidate) -> tuple[str | None, str]:
    return candidate.doc, candidate.terms.partition(" ")[0]


def _is_version(one: Candidate, other: Candidate, asked: Collection[str]) -> bool:
    shared = words_around_value(one.text, other.text, one.speaker == other.speaker)
    matched = {term for candidate in (one, other) for term in candidate.terms.split() if term in asked}
    return one.about == other.about and bool(matched) and matched <= set(terms(" ".join(shared)))


def _rank_by_time(view: View, family: list[Candidate]) -> list[Candidate]:
    """Put the newest first, and list the rest. A person's line has no rival, and no weaker source beats a stronger."""
    timed: list[tuple[int, datetime, int, Candidate]] = []
    for candidate in family:
        item = candidate.item(view)
        if item.at:
            timed.append((trust(item.origin), item.at, candidate.number, candidate))
    if len(timed) < 2:
        return []
    timed.sort(key=lambda version: version[:3])
    _, at, number, newest = timed.pop()
    newest.score = max(newest.score, *(version[3].score for version in timed))
    # Lines written together, as in a list, are not versions of one another.
    earlier = [c for _, then, place, c in timed if then < at or (then == at and not c.doc and place < number)]
    for older in earlier:
        older.outdated = _ends(newest, older)
        older.score = min(older.score, newest.score * (_OUTDATED_SHARE if older.outdated else _EARLIER_SHARE))
    return earlier


def _ends(newer: Candidate, older: Candidate) -> bool:
    """Tell whether only one of two versions can hold: by a key, a number, a negation or words of change."""
    key, old_key = (getattr(version.source, "key", None) for version in (newer, older))
    if key and key == old_key:
        return True
    if _ADDITION.search(newer.text):
        return False
    if contradict(newer.text, older.text):
        return True
    new, old = words(newer.text), words(older.text)
    if _CHANGE.search(newer.text):
        # "No longer allergic to shellfish" leaves the peanuts standing.
        return NEGATIONS.isdisjoint(new) or set(terms(older.text)) <= set(terms(newer.text))
    # Two payments are two events, though they differ only in a number.
    is_event = any(map(is_past, new)) and {"is", "are"}.isdisjoint(new)
    return not is_event and new != old and all(map(_is_figure, set(new) ^ set(old)))


def _is_figure(word: str) -> bool:
    return word in _FIGURES or any(map(str.isdigit, word))
