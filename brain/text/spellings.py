"""Find the further terms that a text is searched by: its identifiers as wholes, and its stems in other languages.

They serve search alone. What compares two texts uses `terms`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from brain.text.normalize import plain, words
from brain.text.stemmer import stem
from brain.text.terms import terms

_MAX_CHARS = 64
# Each pattern starts only at the start of a word, so that a long word is read once.
_JOINED = re.compile(r"(?<![^\W_])[^\W_]++(?:[-./_,:][^\W_]++)+")
_MIXED = re.compile(r"(?<![a-z0-9])(?:[a-z]{1,4}\d|\d++[a-z])[a-z0-9]*")
_RUN = re.compile(r"[a-z]+|\d+")
_SPACED = re.compile(r"\b(?:[A-Z]{1,4} ?#? ?\d{2,}|\d{1,4} [A-HJ-Z])\b")
_PHONE = re.compile(r"(?<![\w.,-])\+?\(?\d{1,15}(?:(?:\) ?|[ .-]\(?)\d{1,8}){0,5}(?!\w)")
_BARE_PHONE = re.compile(r"\b1?(\d{3})(\d{3})(\d{4})\b")
_AMOUNT = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d\d")
_SIGNED = re.compile(r"\b([a-z]{1,12})(\+\+?|#)(?![a-z+#])")
_PARTICLE = re.compile(r"\b([a-z]{3,12}) (off|up|out|down|over|back)\b|\b(check|log|sign|plug|move|walk) (in|on)\b")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d_]{3,64}")


def other_spellings(text: str, languages: Sequence[str] = (), with_parts: bool = True) -> list[str]:
    """List the terms that `terms` does not give. `with_parts` also splits `WO1042` into its letters and digits."""
    text = text if text.isascii() else plain(text).replace("–", "-").replace("‑", "-")
    lower = text.lower()
    found = [term for whole in _JOINED.findall(lower) if len(whole) <= _MAX_CHARS for term in _wholes(whole)]
    found += [term for parts in _PARTICLE.findall(lower) for term in terms("".join(parts))]
    if "+" in text or "#" in text:
        found += [name + sign.replace("+", "plus").replace("#", "sharp") for name, sign in _SIGNED.findall(lower)]
    if _DIGIT.search(text):
        found += [term for spaced in _SPACED.findall(text) for term in terms("".join(words(spaced)))]
        found += [term for number in _PHONE.findall(text) for term in _phone_numbers(number)]
        found += [part for parts in _BARE_PHONE.findall(text) for part in parts if with_parts]
        mixed = (word for word in _MIXED.findall(lower) if with_parts and len(word) <= _MAX_CHARS // 4)
        found += [part for word in mixed for part in _RUN.findall(word) if len(part) > 1]
    for language in languages:
        found += [term for word in _WORD.findall(lower) for term in _stems(language, word)]
    return list(dict.fromkeys(found))


def _wholes(whole: str) -> Iterator[str]:
    if _AMOUNT.fullmatch(whole):
        units, _, cents = whole.replace(",", "").partition(".")
        yield from (units, f"{units}x{cents}") if cents.strip("0") else (units,)
        return
    parts = words(whole)
    if all(map(str.isdecimal, parts)):
        # The borders stay, or 1.2.10 would be 12.1.0.
        yield "x".join(parts)
        if "-" in whole and len("".join(parts)) > 4:
            yield "".join(parts)
    else:
        yield from terms("".join(parts))
        if len(parts) > 1 and parts[0][1:].isdecimal() and whole.startswith("v"):
            yield from _wholes(whole[1:])


def _phone_numbers(number: str) -> list[str]:
    """Spell a number whole, without its country and without its area."""
    digits = "".join(filter(str.isdecimal, number))
    return [digits, digits[-10:], digits[-7:]] if 7 <= len(digits) <= 15 and len(digits) != 8 else []


@lru_cache(maxsize=100_000)
def _stems(language: str, word: str) -> tuple[str, ...]:
    """Stem a word with its accents, which the stemmer expects, and without, as people often type it."""
    if not (english := terms(f"{word} x")[:-1]):
        return ()
    stems = (stem(spelling, language) for spelling in (word, *words(word)))
    return tuple(term for found in stems for term in words(found) if term not in english)
