"""Find the code in a markdown text. Whatever reads or rewrites a marker asks here, since none counts inside code.

The markdown parser gives no positions within a line, and a digest cannot afford to load it.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from textwrap import dedent
from typing import Literal

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_QUOTES = re.compile(r"(?: *> ?)*+")
_BULLETS = re.compile(r" *+(?:(?:[-*+•◦▪●·]|\d{1,9}[.)]) ++)*+")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_TICKS = re.compile(r"(\\*+)(`*+)(?<=[\\`])")
_APOSTROPHE = re.compile(r"(?<=[^\W_])`[^\W_]")
_INDENT = 4


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of code, without its backticks or its fence lines. A tag may stand on an opening fence."""

    kind: Literal["inline", "fenced", "indented"]
    start: int
    end: int


def spans(text: str) -> tuple[Span, ...]:
    """List the code in a text, in order. A backtick or a fence that nothing closes makes none."""
    return _spans(text) if "`" in text or "~~~" in text or "    " in text or "\t" in text else ()


def masked(text: str) -> str:
    """Overwrite the code with NULs, so that a pattern finds nothing in it and every position stays."""
    parts, position = [], 0
    for span in spans(text):
        parts += [text[position : span.start], "\0" * (span.end - span.start)]
        position = span.end
    return "".join([*parts, text[position:]])


def find_outside(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Find the matches that start outside code."""
    shadow = masked(text)
    return (found for found in pattern.finditer(text) if not shadow.startswith("\0", found.start()))


def sub_outside(pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str], text: str) -> str:
    """Replace the matches that start outside code."""
    parts, position = [], 0
    for found in find_outside(pattern, text):
        parts += [text[position : found.start()], new if isinstance(new, str) else new(found)]
        position = found.end()
    return "".join([*parts, text[position:]])


def is_indented(text: str) -> bool:
    """Tell whether a text starts as far in as indented code does."""
    return text[:_INDENT].expandtabs(_INDENT).startswith(" " * _INDENT)


def is_block(text: str) -> bool:
    """Tell whether a text opens with a code block."""
    return is_indented(text) or bool(_FENCE.match(text))


def is_all_inline(text: str) -> bool:
    """Tell whether a text is inline code and has no word besides, as an example may be."""
    return text.startswith("`") and not is_block(text) and not any(map(str.isalnum, masked(text)))


def fenced(text: str, info: str = "") -> str:
    """Put a text inside a fence that nothing in it can close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{info}\n{text}\n{fence}"


def unindented(text: str) -> str:
    """Write indented code as fenced code, which stays code wherever it is put. Any other text is returned as it is."""
    return fenced(dedent(text)) if is_indented(text) else text


@dataclass(frozen=True, slots=True)
class _Line:
    start: int
    end: int
    quotes: int
    indent: int
    # The column at which `content` starts, past any bullets.
    offset: int
    content: str


def _lines(text: str) -> Iterator[_Line]:
    for found in _LINE.finditer(text):
        line = found[0].expandtabs(_INDENT).rstrip()
        quotes = _QUOTES.match(line)
        rest = line[quotes.end() :] if quotes else line
        offset = bullets.end() if (bullets := _BULLETS.match(rest)) else 0
        depth = line.count(">", 0, len(line) - len(rest))
        yield _Line(*found.span(), depth, len(rest) - len(rest.lstrip(" ")), offset, rest[offset:])


@lru_cache(maxsize=64)
def _spans(text: str) -> tuple[Span, ...]:
    found: list[Span] = []
    lines = list(_lines(text))
    # Where the open paragraph starts, and the columns at which the open list items have their text.
    paragraph: int | None = None
    margins = [0]
    number = 0
    while number < len(lines):
        line, before = lines[number], lines[number - 1] if number else None
        number += 1
        is_bullet, fence = line.offset > line.indent, _FENCE.match(line.content)
        is_quoting = before is not None and line.quotes > before.quotes
        if paragraph is not None and (not line.content or is_bullet or fence or is_quoting):
            found += _inline(text, paragraph, line.start)
            paragraph = None
        if not line.content:
            continue
        while paragraph is None and line.indent < margins[-1]:
            margins.pop()
        follows_code = bool(found) and found[-1].kind == "indented" and found[-1].end == line.start
        # People indent a list as deeply as they like, and mean no code by it.
        if paragraph is None and line.indent >= margins[-1] + _INDENT and (follows_code or not (is_bullet or fence)):
            found.append(Span("indented", line.start, line.end))
            continue
        margins += [line.offset] if is_bullet else []
        if fence:
            number, is_closed = _fence_end(lines, number, fence[0], margins[-1])
            found += [Span("fenced", line.end, lines[number - 1].start)] if is_closed else []
        elif paragraph is None:
            paragraph = line.start
    return (*found, *(() if paragraph is None else _inline(text, paragraph, len(text))))


def _fence_end(lines: list[_Line], first: int, fence: str, margin: int) -> tuple[int, bool]:
    """Find the first line after a fenced block, and whether a fence closed it, and not the end of its item or quote."""
    opening = lines[first - 1]
    for number in range(first, len(lines)):
        line = lines[number]
        is_level = line.quotes == opening.quotes
        if line.quotes < opening.quotes or (is_level and line.content and line.indent < margin):
            return number, False
        is_fence = line.offset == line.indent and line.content.startswith(fence) and not line.content.strip(fence[0])
        if is_fence and is_level and (line.indent < opening.offset + _INDENT or number == len(lines) - 1):
            return number + 1, True
    return len(lines), False


def _inline(text: str, start: int, end: int) -> Iterator[Span]:
    """Pair each run of backticks with the next of its length. One inside a word, as in it`s, opens nothing."""
    runs = [run for run in _TICKS.finditer(text, start, end) if run[2]]
    starts: defaultdict[int, deque[int]] = defaultdict(deque)
    for run in runs:
        starts[len(run[2])].append(run.start(2))
    position = start
    for run in runs:
        if run.start(2) < position or _APOSTROPHE.match(text, run.start(2)):
            continue
        length = len(run[2]) - len(run[1]) % 2
        closers = starts[length]
        while closers and closers[0] < run.end():
            closers.popleft()
        if closers:
            yield Span("inline", run.end(), closers[0])
            position = closers[0] + length
