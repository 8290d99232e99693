"""Cut the best passage out of a match that is too long to give whole."""

import re
import textwrap
from collections.abc import Mapping

from brain.text.terms import terms

# A line of this many characters may be given in part.
LONG_LINE = 1000
MAX_CHARS, MIN_CHARS = 600, 80
_MAX_HEADS = 3
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。\uff01\uff1f])")


def excerpt(text: str, weights: Mapping[str, float], limit: int) -> str:
    """Give the sentence that holds most of the query, with what heads it and what fits around it, marked."""
    pieces, heads = _pieces(text, limit)
    if not pieces:
        return ""
    held = [weights.keys() & terms(piece) for piece in pieces]

    def worth(place: int) -> tuple[float, ...]:
        around = set().union(*held[max(0, place - 1) : place + 2])
        own, near = (sum(weights[term] for term in sorted(found)) for found in (held[place], around))
        return own + near, own

    first = last = max(range(len(pieces)), key=worth)
    above = heads[first]
    size, was = len(pieces[first]) + sum(map(len, above)), 0
    while size > was:
        was = size
        if last + 1 < len(pieces) and heads[last + 1][: len(above)] == above and size + len(pieces[last + 1]) < limit:
            last += 1
            size += len(pieces[last]) + 1
        if first and heads[first - 1] == above and size + len(pieces[first - 1]) < limit:
            first -= 1
            size += len(pieces[first]) + 1
    before, after = "… " if first else "", " …" if last + 1 < len(pieces) else ""
    return f"[excerpt] {' '.join((*above, before)).lstrip()}{' '.join(pieces[first : last + 1])}{after}"


def _pieces(text: str, limit: int) -> tuple[list[str], list[tuple[str, ...]]]:
    """Split a text into sentences, each with the lines that head it: parent bullets, and a list's lead-in."""
    pieces: list[str] = []
    heads: list[tuple[str, ...]] = []
    parents: list[tuple[int, str]] = []
    for line in filter(str.strip, text.split("\n")):
        # A line that is no bullet heads the bullets below it, however they are indented.
        depth = 2 * (len(line) - len(line.lstrip())) + bool(_BULLET.match(line))
        parents = [parent for parent in parents if parent[0] < depth]
        sentences = list(filter(None, map(str.strip, _SENTENCE_END.split(line))))
        parts = [piece for s in sentences for piece in ([s] if len(s) <= limit else textwrap.wrap(s, limit // 3))]
        pieces += parts
        heads += [tuple(head for _, head in parents[-_MAX_HEADS:])] * len(parts)
        if line.rstrip("*_ \r").endswith(":") or len(line) <= MIN_CHARS:
            parents.append((depth, line.strip() if len(line) <= 2 * MIN_CHARS else parts[-1][-2 * MIN_CHARS :]))
    return pieces, heads
