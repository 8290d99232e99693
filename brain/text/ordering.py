"""Sort names as people do."""

import re

_DIGITS = re.compile(r"([0-9]+)")
_UNIT_WORD = re.compile(r"^(?:unit|apt|apartment|suite|ste|no)?[\s.#]*(?=[0-9])")


def natural_key(name: str) -> list[tuple[int, str]]:
    """Make a key by which numbers sort by their value, whatever word a unit has before them: 1A, Apt 2, 10."""
    parts = _DIGITS.split(_UNIT_WORD.sub("", name.casefold()))
    return [(len(part.lstrip("0")), part.lstrip("0")) if n % 2 else (0, part) for n, part in enumerate(parts)]
