"""Find the keywords in a work order, and the part that each plays in its clause."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from brain.text import order_words as lists
from brain.text.names import is_ordinary, tokenize, typos
from brain.text.normalize import words
from brain.text.topics import ARTICLES, Topics, singular

Clause = tuple[str, ...]
_PUNCTUATION = re.compile(r"[.,;:!?()\n\u2013\u2014]|\s-+\s")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th|er|do|ro|to)")
_VOWELS = frozenset("aeiouy")
_SYMPTOMS = lists.FAULTS | lists.WATER | lists.SUPPLIES


class Role(Enum):
    THING = auto()  # the *toilet* runs
    SYMPTOM = auto()  # it won't *drain*
    SOURCE = auto()  # water from the *dishwasher*
    SITE = auto()  # a crack in the *window*; the *ceiling* sags
    NEARBY = auto()  # behind the *stove*; in the *wall*
    MODIFIER = auto()  # the *door* lock


_ROLE_AFTER = {
    **dict.fromkeys(lists.ON, Role.SITE),
    **dict.fromkeys(lists.FROM, Role.SOURCE),
    **dict.fromkeys(lists.NEAR | lists.CIRCUMSTANCES, Role.NEARBY),
}


@dataclass(slots=True)
class Clue:
    """A keyword at `clause[start:end]`, whose last word is `head`."""

    topics: tuple[str, ...]
    role: Role
    start: int
    end: int
    head: str


class ClueFinder:
    def __init__(self, topics: Topics) -> None:
        self._meanings = topics.meanings
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(self._meanings, key=len)}
        self._known = topics.words
        self._spelling = lru_cache(maxsize=50_000)(self._respell)

    def clauses(self, text: str) -> tuple[Clause, ...]:
        """Split a text into clauses of words, spelt as the keywords are and without articles."""
        found = []
        for piece in _PUNCTUATION.split(text.replace("&", " and ")):
            said = tuple(self._spelling(word) for word in words(piece) if word not in ARTICLES)
            start = end = 0
            for n, word in enumerate(said):
                # The "and" of "heat and air" joins no clauses.
                if n >= end and word in lists.JOINERS:
                    found.append(said[start:n])
                    start = n
                elif n >= end and word in self._longest:
                    end = n + len(self._phrase_at(said, n))
            found.append(said[start:])
        return tuple(filter(None, found))

    def has_keyword(self, clause: Clause) -> bool:
        return any(self._phrase_at(clause, n) for n in range(len(clause)))

    def clues(self, clause: Clause) -> list[Clue]:
        if any(one in lists.BEFORE_WORKING and two in lists.WORKING for one, two in pairwise(clause)):
            # "The sink is fine" rules the sink out, but "the sink is fine until it fills" does not.
            is_qualified = any(word in lists.CIRCUMSTANCES or word in lists.DENIALS for word in clause)
            if not is_qualified:
                return []
        found = list(self._clues(clause))
        _join_compounds(clause, found)
        return found

    def _clues(self, clause: Clause) -> Iterator[Clue]:
        role, is_circumstance, end = Role.THING, False, 0
        for n, word in enumerate(clause):
            if n < end:
                continue
            if phrase := self._phrase_at(clause, n):
                end = n + len(phrase)
                # "When I came home the fridge was dead" has no comma to end its circumstance.
                if clause[0] in lists.CIRCUMSTANCES and not lists.VERBS.isdisjoint(clause[end : end + 1]):
                    role = Role.THING
                if not _is_ruled_out(clause, n, end):
                    yield Clue(self._meanings[phrase], _role(clause, n, end, role), n, end, phrase[-1])
            elif is_circumstance or (n == 0 and word in ("outside", "inside")):
                continue
            elif word in lists.VERBS or (word == "0" and n and clause[n - 1] in lists.ON):
                role = Role.THING
            elif word in _ROLE_AFTER and not (word == "to" and role is Role.NEARBY) and not _is_infinitive(clause, n):
                role, is_circumstance = _ROLE_AFTER[word], word in lists.CIRCUMSTANCES
            elif word == "of" and n and clause[n - 1] in ("out", "front"):
                role = Role.SOURCE if clause[n - 1] == "out" else Role.NEARBY

    def _phrase_at(self, clause: Clause, start: int) -> Clause:
        """The longest keyword that starts there, or else the plain form of a verb that is one."""
        word = clause[start]
        for size in range(self._longest.get(word, 0), 0, -1):
            if (phrase := clause[start : start + size]) in self._meanings:
                return phrase
        return next(((stem,) for stem in _stems(word) if (stem,) in self._meanings), ())

    def _respell(self, typed: str) -> str:
        """Mend a slip in a long keyword. All numbers are alike, so that more texts are."""
        word = singular(typed)
        if word in self._known or word in lists.NO_SLIPS or word in lists.PARTS:
            return word
        if not word.isalpha():
            return "first" if _ORDINAL.fullmatch(word) else "0"
        if not 4 <= len(word) <= 20 or not self._known.isdisjoint(_stems(word)):
            return word
        meant = [other for other in self._known.intersection(typos(word)) if _is_likely_slip(word, other)]
        return meant[0] if len(meant) == 1 and not any(map(is_ordinary, tokenize(typed))) else word


def _is_likely_slip(typed: str, meant: str) -> bool:
    """Another letter in a short word mostly makes another word: `store` is no `stove`, and `leaving` no `leaking`."""
    if meant.startswith(typed) and meant[-1] in "ao":
        return False  # English is not misspelt Spanish: `never`, `nevera`.
    if sorted(typed) == sorted(meant) or len(meant) >= 9:
        return True
    if _stems(typed):
        return set(typed) == set(meant)
    changed = {letter for pair in zip(typed, meant, strict=False) if pair[0] != pair[1] for letter in pair}
    return len(meant) >= 6 and (len(typed) != len(meant) or changed <= _VOWELS)


def _stems(word: str) -> tuple[str, ...]:
    if len(word) < 5 or not word.endswith(("ing", "ed")):
        return ()
    stem = word[:-3] if word.endswith("ing") else word[:-2]
    return (stem[:-1], stem) if stem[-1] == stem[-2] else (stem + "e", stem)


def _is_infinitive(clause: Clause, n: int) -> bool:
    return clause[n] == "to" and n > 0 and clause[n - 1] in ("need", "want", "time", "have", "has", "someone")


def _is_ruled_out(clause: Clause, start: int, end: int) -> bool:
    """Whether the keyword is denied ("not the toilet", "no leak") or names a storey ("second floor")."""
    word, before = clause[start], clause[max(start - 2, 0) : start]
    if not before:
        return False
    if word in ("floor", "piso"):
        return before[-1] in lists.ORDINALS or clause[end : end + 1] == ("0",)
    if before in (("no", "es"), ("not", "a"), ("instead", "of"), ("rather", "than"), ("not", "from")):
        return True
    is_denied = before[-1] in lists.DENIALS or before in (("no", "hay"), ("no", "esta"))
    if is_denied and not lists.FAULTS.isdisjoint((word, *_stems(word))):
        return True
    # "Not" with a noun has no subject of its own, or only "it". With a verb it has: "fridge not cooling".
    is_bare = start == 1 or before[0] in ("it", "its", "is", "but", "and") or end == len(clause)
    return before[-1] in ("not", "isnt") and is_bare and not _stems(word) and before[0] not in ("doe", "will", "do")


def _role(clause: Clause, start: int, end: int, role: Role) -> Role:
    """Refine the role that the preposition before a keyword gives it."""
    first, head = clause[start], clause[end - 1]
    if head in lists.CAUSES:
        return Role.THING
    if not _SYMPTOMS.isdisjoint((head, *_stems(head))):
        return Role.SYMPTOM
    before = clause[start - 1] if start else ""
    if end - start == 1 and (
        before in lists.BEFORE_A_VERB or (before == "to" and head in lists.PARTS and role is not Role.NEARBY)
    ):
        return Role.SYMPTOM
    owned = clause[start - 2] if start > 1 else ""
    if role is Role.SITE and (owned in lists.TROUBLES or (before == "on" and owned in lists.PARTS)):
        role = Role.THING
    if end - start == 1 and head in lists.SURFACES:
        return Role.SITE if role is Role.THING else Role.NEARBY
    is_noun = first in lists.WORKS or first in lists.NOUNS_IN_ING or before in lists.WANTING
    is_verb = _stems(first) and not is_noun and (end - start == 1 or head in lists.PARTICLES)
    return Role.SYMPTOM if is_verb else role


def _join_compounds(clause: Clause, clues: list[Clue]) -> None:
    """Leave one word of each compound its role: the head, unless that is only a part of the other."""
    nouns = [clue for clue in clues if clue.role is not Role.SYMPTOM]
    whole = None
    for one, two in pairwise(nouns):
        between = [word for word in clause[one.end : two.start] if word not in lists.DETERMINERS]
        if one.head in lists.WORKS and one.role is Role.THING and lists.VERBS.isdisjoint(between):
            two.role = Role.NEARBY
        elif two.head in lists.WORKS and two.role is Role.THING and between[:1] in (["need"], ["necesita"]):
            one.role = Role.NEARBY
        elif _stems(clause[two.start]) and clause[two.start].endswith("ed"):
            continue  # "Boiler locked out" is a sentence, and no compound.
        elif not between or (between[0] in lists.OF and len(between) <= 2):
            head, other = (one, two) if between else (two, one)
            if other is whole or (_is_part(head) and _has_parts(other)):
                head.role, whole = Role.MODIFIER, head
            else:
                other.role = Role.MODIFIER
        elif between[-1] in ("in", "on", "inside", "en") and _is_part(one) and _has_parts(two):
            # The light in the oven is the oven's, and the light in the shower an electrician's.
            one.topics = tuple(dict.fromkeys((*one.topics, *two.topics)))
            two.role = Role.MODIFIER


def _is_part(clue: Clue) -> bool:
    return clue.end - clue.start == 1 and clue.head in lists.PARTS


def _has_parts(clue: Clue) -> bool:
    return clue.head not in lists.SURFACES and clue.head not in ("door", "puerta")
