"""Finds words of rank, such as "second" and "backup", that describe the work and not the vendor."""

import re
from collections.abc import Sequence
from itertools import pairwise

from brain.rules.grammar.tokens import Token
from brain.rules.grammar.words import Symbol

_COUNTS = frozenset(["first", "1st", "second", "2nd", "main", "primary", "secondary", "regular", "usual"])
_TRADESMAN = re.compile(
    r"(?:plumber|roofer|painter|cleaner|landscaper|gardener|carpenter|glazier|exterminator|hvac|plumbing|electrical"
    r"|\w+(?:ician|smith|man))s?\b",
    re.IGNORECASE,
)
_SPARE_PART = re.compile(r"generator|power|batter|sump|pump|boiler$|furnace$|heat(?:er)?$", re.IGNORECASE)
_OVERFLOWS = re.compile(r"drain|sewer|sewage|septic|toilet|sink|main line|gutter", re.IGNORECASE)


def rank_of_a_thing(text: str, tokens: Sequence[Token], is_backup: bool) -> str | None:
    """Return the words, if the text has some like `second floor`, `backup generator` or `sewer backup`."""
    for n, (one, other) in enumerate(pairwise(tokens)):
        if one.symbol in (Symbol.FIRST, Symbol.BACKUP) and other.symbol is Symbol.TOPIC:
            work = text[other.start : other.end]
            is_somebody = _TRADESMAN.match(work) or any(t.symbol is Symbol.ROLE for t in tokens[n + 2 : n + 3])
            if not is_somebody and (one.value in _COUNTS or _SPARE_PART.match(work)):
                return text[one.start : other.end]
        is_overflow = one.symbol is Symbol.TOPIC and _OVERFLOWS.match(text[one.start : one.end])
        if is_backup and is_overflow and other.value in ("backup", "back up"):
            return text[one.start : other.end]
    return None
