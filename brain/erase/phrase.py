"""Finding a text however it was typed, wrapped, escaped or encoded."""

import heapq
import json
import re
import unicodedata
from collections.abc import Callable, Iterator

from brain.erase import numbers, phones, words
from brain.errors import BrainError
from brain.text.encoding import decode
from brain.text.wordlists import UNSPACED

MARK = "erased"
MIN_LETTERS = 4
_DISTINCT_LETTERS = 12
# How far to look to either side, so that a long run of digits costs no more than a short one.
_REACH = 40
_STROKED = re.compile(r"LATIN SMALL LETTER (?:DOTLESS )?([A-Z])(?: WITH (?!SMALL).*)?")
_ESCAPE = re.compile(r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-fA-F]{4}|\\[nrtbf\\]")
_CHARACTER = re.compile(f"{_ESCAPE.pattern}|.", re.DOTALL)
_WORDS_OF_A_LINE = re.compile(r"[^\W_](?:[^\r\n]*[^\W_])?")


class _Table(dict[int, str]):
    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> str:
        self[code] = self._translate(chr(code))
        return self[code]


def _fold_character(character: str) -> str:
    """Letters lose their case and accents, and invisible characters go.

    The records of erasures give offsets into folded text, so what a character folds to must never change in length.
    """
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(c for c in parts if not "\u0300" <= c <= "\u036f" and unicodedata.category(c) != "Cf")


def _letter_or_space(character: str) -> str:
    return character if unicodedata.category(character)[0] in "LNM" else " "


_PUNCTUATED = _Table(_fold_character)
_FOLDING = _Table(lambda character: "".join(map(_letter_or_space, _fold_character(character))))


def folded(text: str) -> str:
    return text.translate(_FOLDING)


def punctuated(text: str) -> str:
    """Fold the text but keep its punctuation. Offsets are the same as in `folded`."""
    return text.translate(_PUNCTUATED)


def _base_letter(letter: str) -> str:
    found = _STROKED.fullmatch(unicodedata.name(letter, ""))
    return found[1].lower() if found else letter


_UNSTROKED = _Table(lambda character: "".join(map(_base_letter, folded(character))))
_CAPITALS = _Table(lambda character: "".join(c.upper()[0] if character.isupper() else c for c in punctuated(character)))


def unstroked(text: str) -> str:
    """Fold the text, and also the letters whose mark Unicode does not split off, as ø and ł. Offsets are the same."""
    return text.translate(_UNSTROKED)


class _Spelling:
    """One way to write a phrase, and the pattern of its letters and digits."""

    def __init__(self, text: str, respells: bool) -> None:
        plain = unstroked(text) if respells else folded(text)
        self.typed = punctuated(text)[len(plain) - len(plain.lstrip()) : len(plain.rstrip())]
        self.digits = sum(map(str.isdecimal, plain))
        regroups = respells and self.digits >= MIN_LETTERS
        self.pattern = re.compile(" *+".join(_word_pattern(word, regroups) for word in plain.split()) or "(?!)")


class Phrase:
    def __init__(self, text: str, respells: bool = True, in_words: bool | None = None) -> None:
        """Prepare the search for a text.

        Without `respells`, letters keep their strokes, a phone number is a number like any other, and a number has
        gaps only where `text` has them. `in_words` says whether it is found inside longer words, names and addresses,
        as by default only a key is.
        """
        self.text = text
        self.letters = sum(2 if words.IS_UNSPACED.match(c) else 1 for c in folded(text) if c != " ")
        self._fold = unstroked if respells else folded
        self._is_phone = respells and bool(phones.digits_of(text))
        others = phones.other_spellings(text) if respells else []
        self._spellings = [_Spelling(spelling, respells) for spelling in (text, *others)]
        self._given = self._spellings[0]
        self._in_words = self.is_distinct and words.is_key(self._given.typed) if in_words is None else in_words

    @property
    def is_distinct(self) -> bool:
        """Whether it is too long to turn up by chance."""
        return self.letters >= _DISTINCT_LETTERS

    def is_in(self, content: str | bytes) -> bool:
        return any(any(self.spans(text)) for text in readings(content))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Find each occurrence, as offsets into the folded text."""
        plain, position = self._fold(text), 0
        present = [spelling for spelling in self._spellings if spelling.pattern.search(plain)]
        full = text.translate(_CAPITALS) if present else ""
        for start, end in heapq.merge(*(self._spans_of(spelling, plain, full) for spelling in present)):
            if start >= position:
                position = end
                yield start, end

    def _spans_of(self, spelling: _Spelling, plain: str, full: str) -> Iterator[tuple[int, int]]:
        position = 0
        while found := spelling.pattern.search(plain, position):
            start, end = found.span()
            if self._is_meant(
                spelling, full[max(start - _REACH, 0) : start], full[start:end], full[end : end + _REACH]
            ):
                position = end
                yield start, end
            else:
                position = start + 1

    def _is_meant(self, spelling: _Spelling, before: str, found: str, after: str) -> bool:
        if spelling is not self._given and phones.ends_with_country_code(before):
            # It is another country's number, or else a spelling that begins with the code finds it.
            return False
        if self._is_phone:
            before, after = phones.set_apart(before, found, after)
        is_whole = words.is_whole(before, found, after, self.is_distinct, self._in_words)
        return is_whole and (not spelling.digits or numbers.is_same(spelling.typed, before, found, after))

    def words_span(self, text: str) -> tuple[int, int] | None:
        """Find the first place as release 21e726f does: also in a decimal, a grouped number or a longer name."""
        if not (plain := folded(self.text).strip()):
            return None
        before, after = self._neighbour(plain[0]), self._neighbour(plain[-1])
        pattern = (before and f"(?<!{before})") + self._given.pattern.pattern + (after and f"(?!{after})")
        found = re.search(pattern, self._fold(text))
        return found.span() if found else None

    def _neighbour(self, edge: str) -> str:
        """What makes a different word or number of the text, for that release, when it stands next to `edge`."""
        if not self.is_distinct and not words.IS_UNSPACED.match(edge):
            return f"[^ {UNSPACED}]"
        return r"\d" if edge.isdigit() else ""

    def is_inside_a_word(self, content: str | bytes) -> bool:
        return any(self._given.pattern.search(self._fold(text)) for text in readings(content))

    def redact(self, text: str, mark: str = MARK) -> str:
        """Put `mark` in place of each occurrence, once on every line that it takes."""
        if self.is_in(text):
            text = self._replace(list(text), mark)
        return self._replace(_CHARACTER.findall(text), mark) if self.is_in(text) else text

    def _replace(self, characters: list[str], mark: str) -> str:
        read = [json.loads(f'"{c}"') if len(c) > 1 else c for c in characters]
        places = [place for place, character in enumerate(read) for _ in folded(character)]
        for start, end in reversed(list(self.spans("".join(read)))):
            span = slice(places[start], places[end - 1] + 1)
            characters[span] = [_WORDS_OF_A_LINE.sub(mark, "".join(characters[span]))]
        return "".join(characters)


def _word_pattern(word: str, regroups: bool) -> str:
    if regroups and any(map(str.isdecimal, word)):
        return " *+".join(word)
    return words.IS_UNSPACED.sub(r"\g<0> *+", word[:-1]) + word[-1]


def readings(content: str | bytes) -> Iterator[str]:
    """Yield the content in each encoding that it may have, with its escapes as they stand and resolved."""
    for text in [content] if isinstance(content, str) else _decodings(content):
        yield text
        if "\\" in text:
            yield _ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), text)


def _decodings(data: bytes) -> Iterator[str]:
    try:
        yield decode(data, "")[0]
    except BrainError:
        yield from (data.decode(codec, "replace") for codec in ("utf-8", "cp1252"))
        if b"\0" in data:
            yield from (data[start:].decode("utf-16-le", "replace") for start in (0, 1))
