"""Finding a text however it was typed, wrapped, escaped or encoded."""

import json
import re
import unicodedata
from collections.abc import Iterator

from brain.errors import BrainError
from brain.text.encoding import decode
from brain.text.wordlists import UNSPACED

MARK = "erased"
MIN_LETTERS = 4
_DISTINCT_LETTERS = 12
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_ESCAPE = re.compile(r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-fA-F]{4}|\\[nrtbf\\]")
_CHARACTER = re.compile(f"{_ESCAPE.pattern}|.", re.DOTALL)
_WORDS_OF_A_LINE = re.compile(r"[^\W_](?:[^\r\n]*[^\W_])?")


class _Folding(dict[int, str]):
    """Letters lose their case and accents, invisible characters go, and all else is a space."""

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        kept = (c for c in parts if not "\u0300" <= c <= "\u036f" and unicodedata.category(c) != "Cf")
        self[code] = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in kept)
        return self[code]


_FOLDING = _Folding()


def folded(text: str) -> str:
    return text.translate(_FOLDING)


class Phrase:
    def __init__(self, text: str) -> None:
        words = text.translate(_FOLDING).split()
        self.letters = sum(2 if _IS_UNSPACED.match(c) else 1 for word in words for c in word)
        body = " *".join(_IS_UNSPACED.sub(r"\g<0> *", word[:-1]) + word[-1] for word in words) or "(?!)"
        before, after = (self._neighbour(c) for c in (words[0][0], words[-1][-1])) if words else ("", "")
        self._loose = re.compile(body)
        self._pattern = re.compile((before and f"(?<!{before})") + body + (after and f"(?!{after})"))

    @property
    def is_distinct(self) -> bool:
        """Whether it is too long to turn up by chance, even inside a longer word."""
        return self.letters >= _DISTINCT_LETTERS

    def _neighbour(self, edge: str) -> str:
        """What makes a different word or number of the text when it stands next to `edge`."""
        if not self.is_distinct and not _IS_UNSPACED.match(edge):
            return f"[^ {UNSPACED}]"
        return r"\d" if edge.isdigit() else ""

    def is_in(self, content: str | bytes) -> bool:
        # The loose pattern begins with a literal, which the regex engine finds many times faster.
        return any(self._loose.search(text) and self._pattern.search(text) for text in _readings(content))

    def span(self, folded_text: str) -> tuple[int, int] | None:
        found = self._pattern.search(folded_text)
        return found.span() if found else None

    def is_inside_a_word(self, content: bytes) -> bool:
        return any(map(self._loose.search, _readings(content)))

    def redact(self, text: str, mark: str = MARK) -> str:
        """Put `mark` in place of each occurrence, once on every line that it takes."""
        if self.is_in(text):
            text = self._replace(list(text), mark)
        return self._replace(_CHARACTER.findall(text), mark) if self.is_in(text) else text

    def _replace(self, characters: list[str], mark: str) -> str:
        folded = [(json.loads(f'"{c}"') if len(c) > 1 else c).translate(_FOLDING) for c in characters]
        places = [place for place, part in enumerate(folded) for _ in part]
        for found in reversed(list(self._pattern.finditer("".join(folded)))):
            span = slice(places[found.start()], places[found.end() - 1] + 1)
            characters[span] = [_WORDS_OF_A_LINE.sub(mark, "".join(characters[span]))]
        return "".join(characters)


def _readings(content: str | bytes) -> Iterator[str]:
    for text in [content] if isinstance(content, str) else _decodings(content):
        yield text.translate(_FOLDING)
        if "\\" in text:
            yield _ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), text).translate(_FOLDING)


def _decodings(data: bytes) -> Iterator[str]:
    try:
        yield decode(data, "")[0]
    except BrainError:
        yield from (data.decode(codec, "replace") for codec in ("utf-8", "cp1252"))
        if b"\0" in data:
            yield from (data[start:].decode("utf-16-le", "replace") for start in (0, 1))
