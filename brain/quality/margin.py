"""Measure how much more often answers help with recall than without it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_Z = 1.96


@dataclass(frozen=True)
class Margin:
    """In percentage points, with a 95% interval; all three are `None` while the sample is too small."""

    points: float | None
    low: float | None
    high: float | None
    with_recall: int
    held_out: int


def margin(given: Sequence[bool], held: Sequence[bool], min_sample: int) -> Margin:
    """Newcombe's interval for the difference of two shares, which holds up near 0 and 100%."""
    if min(len(given), len(held)) < min_sample:
        return Margin(None, None, None, len(given), len(held))
    (one, one_low, one_high), (other, other_low, other_high) = _wilson(given), _wilson(held)
    difference = one - other
    low = difference - math.hypot(one - one_low, other_high - other)
    high = difference + math.hypot(one_high - one, other - other_low)
    return Margin(round(100 * difference, 1), round(100 * low, 1), round(100 * high, 1), len(given), len(held))


def _wilson(outcomes: Sequence[bool]) -> tuple[float, float, float]:
    size, share = len(outcomes), sum(outcomes) / len(outcomes)
    centre = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    reach = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    return share, centre - reach, centre + reach
