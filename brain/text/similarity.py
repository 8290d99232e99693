"""Compare two texts: do they make the same point, or contradict each other?

Each predicate answers a question of its own, and tests/text/test_similarity.py has a table that sets them side by side.
For "the very same statement", compare `normalize.gist`.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple, TypeVar

from brain.text.code import sub_outside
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
    return shared >= terms_to_say_again(shorter) > 0


def terms_to_say_again(shorter: int) -> int:
    """Say how many terms two texts must share for `says_again`, given how many the shorter one has."""
    # One shared word is enough only where it is the whole point: `Use Acme`, `Call Acme for the plumbing`.
    return min(shorter, max(2, (shorter + 1) // 2))


def one_covers_other(one: str, other: str) -> bool:
    """Tell whether two texts surely agree: as `says_again`, and one of them holds all the terms of the other."""
    shared, shorter = _overlap(one, other)
    return shared == shorter > 0


def repeats(one: str, other: str) -> bool:
    """Tell whether two texts may make the same point: as `says_again`, but to open with one subject is not enough."""
    if not says_again(one, other):
        return False
    old, new = terms(one), terms(other)
    shared = set(old) & set(new)
    is_opening = set(old[: len(shared)]) == shared == set(new[: len(shared)])
    # What follows the subject must be a real part of each, and not one word in a long sentence.
    is_subject = is_opening and len(shared) <= 2 * (min(len(set(old)), len(set(new))) - len(shared)) + 1
    return one_covers_other(one, other) or not is_subject


class Point(NamedTuple):
    """What is compared to tell whether two texts make one point. `numbers` are those of the terms that have a digit."""

    terms: frozenset[str]
    numbers: frozenset[str]
    label: str | None
    value_tags: frozenset[str]
    is_negated: bool


@lru_cache(maxsize=2000)
def point_of(text: str) -> Point:
    said = frozenset(terms(" ".join(_spelt_out(without_own_tags(text))))) - _ORDER_TERMS
    numbers = frozenset(term for term in said if any(map(str.isdigit, term)))
    return Point(said, numbers, label(text), tags(text) - OWN_TAGS, not NEGATIONS.isdisjoint(words(text)))


def _overlap(one: str, other: str) -> tuple[int, int]:
    """Count the terms in common, and those of the shorter text. Across a number or a negation none are in common."""
    first, second = point_of(one), point_of(other)
    key = terms(first.label) if first.label and first.label == second.label else ()
    mine, theirs = first.terms.difference(key), second.terms.difference(key)
    numbers_differ = bool(first.numbers & (mine - theirs) and second.numbers & (theirs - mine))
    numbers_differ |= bool(first.value_tags - second.value_tags and second.value_tags - first.value_tags)
    is_opposed = first.is_negated != second.is_negated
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


def is_stated_in(line: str, message: str, subject: str) -> bool:
    """Tell whether a message that holds all the terms of a line about `subject` also says what the line says.

    "The gas shutoff is behind the stove" does not say "Gas stove", nor "Smoking is not allowed" "Smoking allowed".
    """
    wanted, said = set(terms(gist(line))), _spelt_out(message[:_MAX_STANCE_CHARS].replace("no longer", "not"))
    # As a stop word, the A of `Lot A` is no term.
    if any(f" {noun.lower()} a " not in f" {' '.join(said)} " for noun in re.findall(r"(\w+) A\b", line)):
        return False
    skipped = set(terms(subject)) - wanted
    held = [term for word in said if word not in STOP_WORDS for term in terms(word) if term not in skipped]
    # A few everyday words meet by chance, unless they stand together. A name or a number does not.
    is_plain = len(wanted) < _FEW_MORE_TERMS and not re.search(r"\d|\s\W*[A-Z]", without_own_tags(line))
    for start in (n for n, term in enumerate(held) if term in wanted):
        end = next((n for n in range(start + 1, len(held) + 1) if wanted.issubset(held[start:n])), None)
        if end and not (is_plain and end - start > len(wanted) + 1):
            return point_of(line).is_negated or NEGATIONS.isdisjoint(held[max(0, start - 1) : end])
    return len(message) > _MAX_STANCE_CHARS


def contradict(one: str, other: str) -> bool:
    """Tell whether two texts cannot both hold: a label or sentence with two values, or a sentence and its negation."""
    answers = dict(stances(one))
    return any(answers.get(question, answer) != answer for question, answer in stances(other))


@lru_cache(maxsize=10_000)
def stances(text: str) -> tuple[tuple[str, object], ...]:
    """List each question that the text answers, with its answer."""
    if len(text) > _MAX_STANCE_CHARS:
        return ()
    text = sub_outside(_DATES, "", text)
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
