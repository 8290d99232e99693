"""Cut the best passage out of a match that is too long to give whole."""

import re
import textwrap
from collections.abc import Mapping

from brain.text.terms import terms

# A line of this many characters may be given in part.
LONG_LINE = 1000
MAX_CHARS, MIN_CHARS = 600, 80
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。\uff01\uff1f])|\n")


def excerpt(text: str, weights: Mapping[str, float], limit: int) -> str:
    """Give the sentence that holds most of the query, with as many around it as fit `limit` characters, marked."""
    sentences = filter(None, map(str.strip, _SENTENCE_END.split(text)))
    pieces = [piece for s in sentences for piece in ([s] if len(s) <= limit else textwrap.wrap(s, limit // 3))]
    if not pieces:
        return ""
    held = [weights.keys() & terms(piece) for piece in pieces]

    def worth(place: int) -> tuple[float, ...]:
        around = set().union(*held[max(0, place - 1) : place + 2])
        own, near = (sum(weights[term] for term in sorted(found)) for found in (held[place], around))
        return own + near, own

    first = last = max(range(len(pieces)), key=worth)
    size, was = len(pieces[first]), 0
    while size > was:
        was = size
        if last + 1 < len(pieces) and size + len(pieces[last + 1]) < limit:
            last += 1
            size += len(pieces[last]) + 1
        if first and size + len(pieces[first - 1]) < limit:
            first -= 1
            size += len(pieces[first]) + 1
    before, after = "… " if first else "", " …" if last + 1 < len(pieces) else ""
    return f"[excerpt] {before}{' '.join(pieces[first : last + 1])}{after}"
