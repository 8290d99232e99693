"""The forms in which people write a name: whole, shortened, abbreviated, as a nickname or with a typo."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from brain.text import name_words as lists
from brain.text.normalize import words
from brain.text.wordlists import CHARACTER_WORDS, STOP_WORDS

MAX_NAME_WORDS = 8
_LETTER = rf"(?:[^\W_{CHARACTER_WORDS}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0e7f])"
_TOKEN = re.compile(rf"[{CHARACTER_WORDS}]|{_LETTER}+(?:['’]{_LETTER}+)*(?:\+\+|#(?!\w))?")
_UNIT_LABEL = re.compile(r"[a-z]{0,2}\d{1,5}[a-z]{0,2}")
_SPLIT_LABEL = re.compile(r"\d+ [a-z]|[a-z] \d+")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_DERIVED = re.compile(
    r".{5,}(?:ing|ity|ics)|.{3,}(?:[ts]ion|ment|[ln]ess|[ct]al|[ae]nce|ology|ware|work|able|ful|ive)s?"
)


class Fit(IntEnum):
    """How well a form fits a document, the best first."""

    NAME = 0
    FILE = 1
    PART = 2
    STREET = 3


class Word(NamedTuple):
    """A word of a text. `word` is as typed but for case and accents; `key` is its spelling in a form."""

    word: str
    key: str
    start: int
    end: int

    @property
    def is_number(self) -> bool:
        return self.word[:1].isdigit()


def tokenize(text: str) -> list[Word]:
    return [Word(*read, *found.span()) for found in _TOKEN.finditer(text) if (read := _read(found[0]))]


@lru_cache(maxsize=50_000)
def _read(typed: str) -> tuple[str, str] | None:
    """Abbreviations are spelt out, and a possessive or a plural loses its `s`."""
    if not (word := "".join(words(typed + " "))):
        return None
    word += typed[len(typed.rstrip("+#")) :]
    key = lists.ABBREVIATIONS.get(word, word)
    return word, key[:-1] if len(key) > 3 and key[-1] == "s" and key[-2] != "s" and key.isalpha() else key


def form_of(keys: Sequence[str]) -> str:
    """Join keys so that `All Night` and `AllNight` are one form, but `2 3rd` and `23rd` are two."""
    keys = [key for n, key in enumerate(keys) if key != "and" or n in (0, len(keys) - 1)]  # `&` is no word.
    pairs = zip(keys, ("", *keys), strict=False)
    return "".join(f" {key}" if key[0].isdigit() and before[-1:].isdigit() else key for key, before in pairs)


def is_telling(token: Word) -> bool:
    """Whether the word says more than what kind of thing is named."""
    is_generic = token.key in lists.GENERIC or token.word in STOP_WORDS
    return len(token.key) > 1 and not is_generic and (not token.is_number or bool(_ORDINAL.fullmatch(token.word)))


def is_ordinary(token: Word) -> bool:
    """Whether the word is also one of everyday English or Spanish, like `summit` or `bill`."""
    is_listed = not _ordinary().isdisjoint((token.word, token.key))
    return is_listed or not is_telling(token) or len(token.word) < 3 or bool(_DERIVED.fullmatch(token.word))


@cache
def _ordinary() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("ordinary_words.txt").read_text("utf-8").split())


def unit_label(tokens: Sequence[Word]) -> str | None:
    """The label that these words spell, such as `#4b` for `4-B`, `#3` for `three` or `#a`."""
    label = "".join(lists.NUMBERS.get(token.word, token.word) for token in tokens)
    is_label = (_UNIT_LABEL.fullmatch(label) and not _ORDINAL.fullmatch(label)) or re.fullmatch("[a-z]", label)
    is_one = len(tokens) < 2 or bool(_SPLIT_LABEL.fullmatch(" ".join(token.word for token in tokens)))
    return f"#{label.lstrip('0') or '0'}" if is_label and is_one else None


def forms(name: str, has_parent: bool) -> Iterator[tuple[str, Fit]]:
    """The forms that mean a document of this name. A unit has only its label: its building is found by itself."""
    tokens = tokenize(name)
    if not tokens or len(tokens) > MAX_NAME_WORDS:
        return
    yield form_of([token.key for token in tokens]), Fit.NAME
    if has_parent and (label := _label_in(tokens)):
        yield label, Fit.PART
        return
    if tokens[0].word in ("the", "la", "el") and tokens[1:]:
        tokens = tokens[1:]
        yield form_of([token.key for token in tokens]), Fit.NAME
    houses = list(takewhile(lambda token: token.is_number and not _ORDINAL.fullmatch(token.word), tokens))
    rest = tokens[len(houses) :]
    for run in (rest, [token for token in rest if token.key not in lists.DIRECTIONS]):
        for end in (n for n in range(1, len(run) + 1) if run[n - 1].word not in STOP_WORDS):
            keys = [token.key for token in run[:end]]
            is_initials = end > 1 and all(len(key) == 1 or key == "and" for key in keys)
            if is_initials or any(map(is_telling, run[:end])):
                yield form_of(keys), Fit.STREET if houses else Fit.PART
            # After a house number, even `Center` is the name of a street. `62-64 Elm` is at either number.
            if houses and keys[-1] not in lists.DIRECTIONS:
                numbers = [house.key for house in houses]
                yield from ((form_of([*own, *keys]), Fit.PART) for own in (numbers, numbers[:1], numbers[-1:]))
    if not houses:
        yield from ((token.key, Fit.PART) for token in tokens if is_telling(token))


def _label_in(tokens: Sequence[Word]) -> str | None:
    """The label that ends a unit's name, or follows its first word as in `Apt 3, Elm Court`."""
    if tokens[0].key in lists.UNIT_WORDS and (label := unit_label(tokens[1:3]) or unit_label(tokens[1:2])):
        return label
    return unit_label(tokens[-2:]) or unit_label(tokens[-1:])


def typos(key: str, within: int | None = None) -> set[str]:
    """The words that differ from this one by one slip after the first letter, and after at most `within` letters."""
    cuts = [(key[:n], key[n:]) for n in range(1, len(key) + 1)][:within]
    found = {head + letter + tail[skip:] for head, tail in cuts for letter in ascii_lowercase for skip in (0, 1)}
    found.update(head + tail[1:] for head, tail in cuts)
    found.update(head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if tail[1:])
    return found - {key}
