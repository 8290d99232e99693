"""Turn a text into the terms that it is searched by."""

import re
from functools import lru_cache

from brain.text.normalize import words
from brain.text.stemmer import stem
from brain.text.wordlists import IRREGULAR, STOP_WORDS, UNSPACED

_UNSPACED = re.compile(f"([{UNSPACED}]+)")
_MAX_WORD_CHARS = 64
_NO_PAST = ("goes", "children", "feet", "men", "mice", "teeth", "women")
_SAME_IN_THE_PAST = re.compile(
    r"\b(?:[a-z]+[^s\W] cost|(?:i|we|he|she|they) (?:put|set|cut|hit|read))\b", re.IGNORECASE
)


@lru_cache(maxsize=100_000)
def _word_terms(word: str) -> tuple[str, ...]:
    if not word.isascii() and _UNSPACED.search(word):
        return tuple(term for part in _UNSPACED.split(word) if part for term in _run_terms(part))
    return (stem(IRREGULAR.get(word, word)[:_MAX_WORD_CHARS]),)


def _run_terms(run: str) -> tuple[str, ...]:
    """Split a run of a script without spaces into each character and each pair of neighbours."""
    if not _UNSPACED.match(run):
        return _word_terms(run)
    return (*run, *(run[n : n + 2] for n in range(len(run) - 1)))


def terms(text: str) -> list[str]:
    """List a text's stems, in order, without stop words; a text of nothing else keeps those."""
    found = words(text)
    telling = [word for word in found if word not in STOP_WORDS] or found
    return [term for word in telling for term in _word_terms(word)]


def tells_of_an_event(text: str) -> bool:
    """Tell whether an English text says what happened, and nothing of how things are."""
    said = words(text)
    return bool(any(map(is_past, said)) or _SAME_IN_THE_PAST.search(text)) and {"is", "are"}.isdisjoint(said)


def is_past(word: str) -> bool:
    """Tell whether an English word looks like a verb in the past tense."""
    is_regular = len(word) > 4 and word.endswith("ed")
    return is_regular or word in ("was", "were", "had") or (IRREGULAR.get(word, word) != word and word not in _NO_PAST)
