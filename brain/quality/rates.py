"""Turn counts into a rate per 100, and say how far chance may have moved it."""

import math

_Z = 1.96


def percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def interval(part: int, whole: int) -> tuple[float, float]:
    """Return Wilson's 95% interval, per 100. `part` may exceed `whole`, as deletions may outnumber recalls."""
    if not whole:
        return 0, math.inf
    size = max(part, whole)
    centre = part + _Z**2 / 2
    reach = _Z * math.sqrt(part * (size - part) / size + _Z**2 / 4)
    scale = 100 * size / (size + _Z**2) / whole
    # Rounding keeps the ends at exactly 0 and 100, where a limit or a band may lie.
    return abs(round((centre - reach) * scale, 9)), round((centre + reach) * scale, 9)
