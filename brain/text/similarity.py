"""Compare two texts: do they make the same point, or contradict each other?

Each predicate answers a question of its own, and tests/text/test_similarity.py has a table that sets them side by side.
For "the very same statement", compare `normalize.gist`.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import TypeVar

from brain.text.dates import date_span
from brain.text.normalize import OWN_TAGS, gist, label, tags, without_own_tags, words
from brain.text.terms import is_past, terms
from brain.text.wordlists import (
    AUXILIARIES,
    CONTRACTIONS,
    FIRST_PERSON,
    LINKING_VERBS,
    NEGATIONS,
    NOT_KEYS,
    ORDER_WORDS,
    QUALIFIERS,
    STOP_WORDS,
)

T = TypeVar("T")
ALIKE = 0.5
_FEW_MORE_TERMS = 4
_MAX_VALUE_WORDS = 10
_MAX_STANCE_CHARS = 500
_ORDER_TERMS = frozenset(terms(" ".join(ORDER_WORDS)))
_DATES = re.compile(r" ?\((?:from|until) [^()]*\)")
# A number before the verb says which thing is meant, as in "Unit 101 has a dog"; one after it is a value.
_VALUE = re.compile(r"(.+?\b(?:is|are|has|have|costs?|takes?|opens?|closes?|starts?|ends?|expires?)\b)(.*\d.*)", re.I)
_NUMBER = re.compile(r"\d[\d,.:/-]*")


def likeness(one: str, other: str) -> float:
    """Score from 0 to 1 how much wording two texts share. Two values of one label are `ALIKE` whatever they are."""
    ratio = SequenceMatcher(None, words(one)[:200], words(other)[:200]).ratio()
    return max(ratio, ALIKE) if label(one) is not None and label(one) == label(other) else ratio


def is_rewording(one: str, other: str) -> bool:
    """Tell whether one text looks like an edit of the other, even an edit that reverses its meaning."""
    return likeness(one, other) >= ALIKE


def says_again(one: str, other: str) -> bool:
    """Tell whether two texts may make the same point. It errs towards yes, but never across a number or a negation."""
    shared, shorter = _overlap(one, other)
    # One shared word is enough only where it is the whole point: `Use Acme`, `Call Acme for the plumbing`.
    return shared >= min(shorter, max(2, shorter / 2)) > 0


def one_covers_other(one: str, other: str) -> bool:
    """Tell whether two texts surely agree: as `says_again`, and one of them holds all the terms of the other."""
    shared, shorter = _overlap(one, other)
    return shared == shorter > 0


def _overlap(one: str, other: str) -> tuple[int, int]:
    """Count the terms in common, and those of the shorter text. Across a number or a negation none are in common."""
    mine, theirs = (set(terms(" ".join(_spelt_out(without_own_tags(text))))) - _ORDER_TERMS for text in (one, other))
    if (key := label(one)) and key == label(other):
        mine, theirs = mine - set(terms(key)), theirs - set(terms(key))
    numbers_differ = all(any(map(str.isdigit, "".join(own))) for own in (mine - theirs, theirs - mine))
    values, others = tags(one) - OWN_TAGS, tags(other) - OWN_TAGS
    numbers_differ |= bool(values - others and others - values)
    is_opposed = NEGATIONS.isdisjoint(words(one)) != NEGATIONS.isdisjoint(words(other))
    return 0 if numbers_differ or is_opposed else len(mine & theirs), min(len(mine), len(theirs))


def same_details(one: str, other: str) -> bool:
    """Tell whether two texts have the same numbers, negations, qualifiers, tags, label and dates, as a merge needs."""
    return _details(one) == _details(other)


@lru_cache(maxsize=1000)
def _details(text: str) -> tuple[object, ...]:
    turning = (NEGATIONS | QUALIFIERS).intersection(_spelt_out(text))
    return re.findall(r"\d+(?:[.,:/-]\d+)*", text), turning, tags(text), label(text), date_span(text)


def adds_little(message: str, entry: str) -> bool:
    """Tell whether an entry made from a message says about all that the message does."""
    said, written = set(terms(message)), set(terms(entry))
    return len(said - written) <= max(_FEW_MORE_TERMS, len(written))


def contradict(one: str, other: str) -> bool:
    """Tell whether two texts cannot both hold: a label or sentence with two values, or a sentence and its negation."""
    answers = dict(stances(one))
    return any(answers.get(question, answer) != answer for question, answer in stances(other))


@lru_cache(maxsize=10_000)
def stances(text: str) -> tuple[tuple[str, object], ...]:
    """List each question that the text answers, with its answer."""
    if len(text) > _MAX_STANCE_CHARS:
        return ()
    text = _DATES.sub("", text)
    said = _spelt_out(gist(text))
    # "Dogs are not allowed" denies "Dogs are allowed", and "Dogs allowed" too.
    short = [word for word, after in pairwise([*said, ""]) if after != "not" or word not in AUXILIARIES]
    questions = filter(None, dict.fromkeys(map(_question, (said, short))))
    found: list[tuple[str, object]] = [("whether " + question, NEGATIONS.isdisjoint(said)) for question in questions]
    if ":" in text and (key := label(text)) and key not in NOT_KEYS:
        found.append(("which " + key, gist(text)))
    elif value := _VALUE.fullmatch(text):
        numbers = tuple(number.rstrip(",.") for number in _NUMBER.findall(value[2]))
        found.append(("how much " + gist(value[1] + _NUMBER.sub("0", value[2])), numbers))
    return tuple(found)


def _question(said: list[str]) -> str:
    kept = (word for word in said if word not in NEGATIONS and word not in ("do", "does"))
    return " ".join(term for word in kept for term in terms(word))


def _spelt_out(text: str) -> list[str]:
    """Split a text into words, with "has" and "not" for "hasn't"."""
    return " ".join(f"{CONTRACTIONS[word]} not" if word in CONTRACTIONS else word for word in words(text)).split()


def words_around_value(one: str, other: str, same_speaker: bool = True) -> list[str]:
    """Return the words that two texts share if they differ only in a value of a few words, or else none.

    Unlike `contradict`, this takes any words for a value, so it is good for ranking and no more.
    """
    mine, theirs = words(one), words(other)
    shared = _common_start(mine, theirs)
    mine, theirs = mine[len(shared) :], theirs[len(shared) :]
    if len(shared) < 2 or set(shared) <= STOP_WORDS or not mine or not theirs:
        return []
    # "I painted a door" does not undo "I painted a fence", nor does one person's "my car is" another's.
    if not FIRST_PERSON.isdisjoint(shared) and (not same_speaker or any(map(is_past, shared))):
        return []
    has_verb = not LINKING_VERBS.isdisjoint(shared)
    # In "the capital of France is" and "the capital of Peru is", it is the subject that differs.
    if not has_verb and not LINKING_VERBS.isdisjoint(mine) and not LINKING_VERBS.isdisjoint(theirs):
        return []
    ending = _common_start(mine[:0:-1], theirs[:0:-1]) if has_verb else []
    return shared + ending if max(len(mine), len(theirs)) - len(ending) <= _MAX_VALUE_WORDS else []


def _common_start(one: list[str], other: list[str]) -> list[str]:
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]


class TermSets(dict[str, list[tuple[frozenset[str], T]]]):
    """Finds the statements that a message repeats in full. Each is filed under its longest term, to save a scan."""

    def add(self, statement: frozenset[str], value: T) -> None:
        self.setdefault(max(statement, key=lambda term: (len(term), term)), []).append((statement, value))

    def within(self, said: set[str]) -> Iterator[tuple[frozenset[str], T]]:
        return (found for term in said for found in self.get(term, ()) if found[0] <= said)
