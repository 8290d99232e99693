"""Find the values that a sensitive line gives, so that another text which repeats one can be closed too."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from brain.text.normalize import plain, without_own_tags, words
from brain.text.terms import terms
from brain.text.wordlists import CODE_WORDS, LOCKS, PASSWORD_WORDS, STOP_WORDS, word_set

_MIN_CHARS, _KEY_CHARS, _RARE_CHARS = 3, 6, 8
_MAX_WORDS, _MAX_VALUES = 12, 200
_SECRET_WORDS = CODE_WORDS | PASSWORD_WORDS | word_set("passwords pins secret secrets token word clave contrasena")
_NO_VALUES = word_set("none unknown changed broken missing pending reset same tbd yes")
# These are compiled on first use, which spares a digest their cost.
_DATES = r"\((?:from|until) [^()]{0,30}\)|\b\d{4}-\d\d-\d\d\b"
_CLAUSE_END = r"[,;.] |[()\n]| -- "
_ASSIGNS = r":(?!\d\d\b|//)|：| [-=|→]+ |=|(?:\b(?:is|are|was|es)|\bchanged to) (?:now )?"
_PHONE = r"(?<![\w$.,/])(?:(?:\+?1[ .-]?)?\(?\d{3}\)?[ .-]?\d{3}[ .-]?\d{4}|\d(?:[ .()-]{0,2}\d){8,14})(?![\w%])"
_AMOUNT = r"(?<![\w.,])(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,3}(?:\.\d{3}){1,5}(?=,\d\d))(?![\w%])"
_CENTS = r"(?:(?<=\d{3})|(?<=[$€£]\d\d))[.,]\d\d(?![\w%]|[.,]\d)"
# What parts a name from its password. A slash without spaces does so only between two whole words.
_PARTS = r" [/+&] |\A\s*([^\W\d][\w.@-]*)/(?=[^\W\d][^\s/.]*\s*\Z)"
# A phone number is known by its last digits, since its country and area codes come and go.
_LOCAL_DIGITS, _NATIONAL_DIGITS, _MAX_PHONE_DIGITS = 7, 10, 15


class SecretValue(NamedTuple):
    """A value's words, and the terms of its label. One that `stands_alone` is repeated even without any of those."""

    text: str
    cues: str
    stands_alone: bool

    @property
    def key(self) -> str:
        joined = self.text.replace(" ", "")
        return joined[: _KEY_CHARS if len(joined) >= _KEY_CHARS else _MIN_CHARS]

    def is_cued_in(self, text: str) -> bool:
        return bool(self.cues) and not set(self.cues.split()).isdisjoint(terms(text))


class Wording:
    """A text's words run together, so that `73 15` repeats `7315`, and `Blue-Falcon` repeats `bluefalcon`."""

    def __init__(self, text: str) -> None:
        found = words(text)
        self._joined = "".join(found)
        ends = list(accumulate(map(len, found)))
        self._borders = {0, *ends}
        for word, end in zip(found, ends, strict=True):
            if _NATIONAL_DIGITS <= len(word) <= _MAX_PHONE_DIGITS and word.isdigit():
                self._borders.add(end - _LOCAL_DIGITS)

    def keys(self) -> set[str]:
        """List the `key` of every value that the text could hold."""
        joined = self._joined
        return {joined[at : at + size] for size in (_MIN_CHARS, _KEY_CHARS) for at in self._borders}

    def holds(self, value: SecretValue) -> bool:
        wanted, at = value.text.replace(" ", ""), -1
        while (at := self._joined.find(wanted, at + 1)) >= 0:
            if at in self._borders and at + len(wanted) in self._borders:
                return True
        return False


def secret_values(text: str, above: str, is_singled_out: bool) -> list[SecretValue]:
    """List a line's values. `above` has its headings; a line `is_singled_out` unless its whole document is closed."""
    bare = re.sub(_DATES, "", without_own_tags(plain(text)))
    is_secret = not _SECRET_WORDS.isdisjoint(words(f"{above} {bare}"))
    is_about_lock = is_secret or bool(re.search(rf"\b(?:{LOCKS}|opens|unlocks)\b", bare, re.IGNORECASE))
    found: dict[SecretValue, None] = {}
    for label, typed in _labelled(bare):
        value = _value_words(typed) if label else words(typed)
        cues = " ".join(term for term in dict.fromkeys(terms(label)[:_MAX_WORDS]) if term not in value)
        telling, others = _parts(label, typed)
        codes = ([word] for word in _likely_codes(label, value, is_about_lock))
        for part in (value[:_MAX_WORDS], *codes, *telling, *others):
            is_alone = part not in others and _stands_alone(part, is_secret, is_about_lock, is_singled_out)
            if len("".join(part)) >= _MIN_CHARS and (is_alone or cues):
                found[SecretValue(" ".join(part), cues, is_alone)] = None
    found |= dict.fromkeys(SecretValue(ending, "", True) for ending in _phone_endings(bare))
    return list(found)[:_MAX_VALUES]


def _value_words(typed: str) -> list[str]:
    value = words(typed)
    return value[1:] if len(value) > 1 and value[0] in ("a", "an", "the") else value


def _parts(label: str, typed: str) -> tuple[list[list[str]], list[list[str]]]:
    """List what is repeated without the rest of a value: first what may stand alone, then what needs its label.

    That is an amount, and each of `WrenNet / otterpond`. The name before a password is often a common word.
    """
    whole = re.sub(_CENTS, "", typed)
    telling = [_value_words(whole)] if label and whole != typed else []
    others: list[list[str]] = []
    for amount in map(words, re.findall(_AMOUNT, typed)[:_MAX_WORDS]):
        digits = "".join(amount)
        if amount != words(whole):
            (telling if len(digits) > 4 and len(digits.rstrip("0")) > 2 else others).append(amount)
    split = re.split(_PARTS, whole, maxsplit=_MAX_WORDS) if label else []
    if len(parts := [_value_words(part)[:_MAX_WORDS] for part in split if part]) > 1:
        telling.append(parts.pop())
        for part in parts:
            (telling if _is_code("".join(part), 4) else others).append(part)
    return telling, others


def _phone_endings(text: str) -> Iterator[str]:
    """Yield the last seven to ten digits of each long number. One of them opens a group, however it is grouped."""
    for phone in re.findall(_PHONE, text)[:_MAX_WORDS]:
        grouped = " ".join(words(phone))
        places = [place for place, digit in enumerate(grouped) if digit != " "]
        yield from (grouped[place:] for place in places[-_NATIONAL_DIGITS : 1 - _LOCAL_DIGITS])


def _labelled(text: str) -> Iterator[tuple[str, str]]:
    """Yield each label with its value. A statement without a label is a value itself."""
    for place, clause in enumerate(re.split(_CLAUSE_END, text)[:_MAX_VALUES]):
        label, *values = re.split(_ASSIGNS, clause, maxsplit=_MAX_VALUES)
        for value in filter(words, values):
            yield label, value
        if not values and (said := words(clause)):
            if len(said) > 1 and said[-2] in _SECRET_WORDS:
                yield " ".join(said[:-1]), said[-1]
            if not place or _SECRET_WORDS.intersection(said) or any(_is_code(word, 5) for word in said):
                yield "", clause


def _likely_codes(label: str, value: list[str], is_about_lock: bool) -> Iterator[str]:
    """Pick the words of a longer value that are secrets by themselves, as in `7315 after dark`."""
    for place, word in enumerate(value[:_MAX_VALUES]):
        # A password opens its value, and ends a statement such as `the safe opens with bluefalcon`.
        is_named = 0 < place == len(value) - 1 and value[place - 1] in PASSWORD_WORDS
        is_placed = (is_named or place == (0 if label else len(value) - 1)) and len(word) >= _RARE_CHARS
        is_said = not label and value[place - 1] not in ("with", "use")
        if _is_code(word, 4 if is_about_lock else 5) or (is_about_lock and is_placed and not is_said):
            yield word


def _stands_alone(value: list[str], is_secret: bool, is_about_lock: bool, is_singled_out: bool) -> bool:
    """Tell whether a value is unlikely to turn up by chance, as `late` or `Wednesday` would."""
    joined, telling = "".join(value), [word for word in value if word not in STOP_WORDS and word not in _NO_VALUES]
    if not telling:
        return False
    if _is_code(joined, 4 if is_about_lock or is_singled_out else 5) or (is_secret and len(joined) >= 4):
        return True
    return len(joined) >= _RARE_CHARS and (is_singled_out or is_about_lock or len(value) > 1)


def _is_code(word: str, size: int) -> bool:
    return len(word) >= size and any(map(str.isdigit, word))
