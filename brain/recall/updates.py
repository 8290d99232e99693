"""Among statements that differ only in their value, rank the newest first, and mark those that it ends."""

import re
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from brain.index.view import View
from brain.recall.items import Candidate
from brain.text.normalize import words
from brain.text.similarity import contradict, point_of, words_around_value
from brain.text.terms import tells_of_an_event, terms
from brain.text.trust import trust
from brain.text.wordlists import FIRST_PERSON, MONTHS, NEGATIONS, word_set

# Only hits this close to the best are looked at: one that matches less of the query has too short an opening to go by.
_LEADERS, _LEADER_SHARE = 8, 3 / 4
_MAX_CHARS = 300
_OUTDATED_SHARE, _EARLIER_SHARE = 0.5, 0.9
_CHANGE = re.compile(
    r"\b(?:now|no longer|any ?more|instead|henceforth|as of|going forward|ahora|ya no"
    r"|(?:changed|moved|switched|updated|raised|lowered|renamed|rescheduled|postponed) to|replaced (?:by|with)"
    r"|(?:went up|went down|gone up|gone down|rose|fell|dropped|increased|decreased) to)\b",
    re.IGNORECASE,
)
_ADDITION = re.compile(r"\b(?:also|too|as well|another|tambi[eé]n)\b", re.IGNORECASE)
# One can have many of these, so "now" tells of one more.
_OPEN_ENDED = word_set("allergic intolerant speak speaks like likes love loves enjoy enjoys play plays own owns know")
# Words that announce news, and are no part of what is stated.
_ASIDES = "actually fyi btw update correction ok okay oh well now"
_ASIDE = re.compile(rf"^(?:\W*(?:{_ASIDES.replace(' ', '|')})\b(?! (?:is|are|was)\b))+\W*|\bnow ", re.IGNORECASE)
_NO_OPENING = frozenset(terms(f"{_ASIDES} longer {' '.join(NEGATIONS)}"))
# A number that names a thing, as in "unit 4", "4B" and "Red 40". Lines about two things do not compete.
_NAMING = re.compile(
    r"(?:#|\b(?:(?i:unit|apt|apartment|flat|suite|room|building|floor|lot|order|ticket|invoice|job|no)\.?"
    r"|(?<=\w )[A-Z]\w*)[ -]#?)\d\w*|\b(?:[A-Za-z]+\d\w*|\d+[A-Ja-j])\b"
)
# In "my office is room 12" it is the value all the same.
_BEFORE_A_VALUE = re.compile(r"(?<!there )\b(?:is|are) (?:now )?(?:(?:in|at|on) )?(?:the )?$", re.IGNORECASE)
_FIGURES = {names.split()[0] for names in MONTHS} | set(
    "one two three four five six seven eight nine ten eleven twelve twenty thirty sixty ninety am pm".split()  # noqa: SIM905
)


def prefer_newest(view: View, ranked: list[Candidate], asked: Collection[str]) -> None:
    """Rank the newest version of a statement first. Versions share words that hold all that the query matched."""
    by_opening: defaultdict[tuple[str | None, str], list[Candidate]] = defaultdict(list)
    for candidate in ranked:
        if len(candidate.text) <= _MAX_CHARS and not candidate.text.endswith("?"):
            by_opening[_opening(candidate)].append(candidate)
    behind: set[Candidate] = set()
    for leader in [c for c in ranked[:_LEADERS] if c.score >= ranked[0].score * _LEADER_SHARE]:
        others = by_opening.get(_opening(leader), ())
        if len(others) > 1 and leader in others and leader not in behind:
            family = [c for c in others if c is leader or (c not in behind and _is_version(leader, c, asked))]
            if len(family) > 1:
                behind.update(_rank_by_time(view, family))


def _opening(candidate: Candidate) -> tuple[str | None, str]:
    return candidate.doc, next((term for term in candidate.terms.split() if term not in _NO_OPENING), "")


def _stated(text: str) -> str:
    return _ASIDE.sub("", text).replace("no longer", "not")


def _is_version(one: Candidate, other: Candidate, asked: Collection[str]) -> bool:
    mine, theirs, is_same_speaker = _stated(one.text), _stated(other.text), one.speaker == other.speaker
    shared = words_around_value(mine, theirs, is_same_speaker)
    if not shared and point_of(mine).is_negated != point_of(theirs).is_negated and contradict(mine, theirs):
        shared = words(f"{mine} {theirs}") if is_same_speaker or FIRST_PERSON.isdisjoint(words(mine)) else []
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
    new, old = _stated(newer.text), _stated(older.text)
    if _ADDITION.search(new):
        return False
    if point_of(new).is_negated != point_of(old).is_negated and contradict(new, old):
        return True
    if changes := {change.lower() for change in _CHANGE.findall(newer.text)}:
        if point_of(new).is_negated:  # "No longer allergic to shellfish" leaves the peanuts standing.
            return set(terms(old)) <= set(terms(new))
        return changes != {"now"} or _OPEN_ENDED.isdisjoint(words(old))
    if _things_named(new) != _things_named(old):
        return False
    # Two payments are two events, though they differ only in a number.
    if ":" not in new and tells_of_an_event(new):
        return False
    said = words(new)
    return contradict(new, old) or (said != words(old) and all(map(_is_figure, set(said) ^ set(words(old)))))


def _things_named(text: str) -> list[list[str]]:
    before = text.partition(": ")[0]
    found = (name for name in _NAMING.finditer(before) if not _BEFORE_A_VALUE.search(before[: name.start()]))
    return [said for name in found if _FIGURES.isdisjoint(said := words(name[0]))]


def _is_figure(word: str) -> bool:
    return word in _FIGURES or any(map(str.isdigit, word))
