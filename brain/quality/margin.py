"""Measure how much more often answers help with recall than without it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from brain.quality.rates import interval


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
    one, other = (100 * sum(arm) / len(arm) for arm in (given, held))
    (one_low, one_high), (other_low, other_high) = (interval(sum(arm), len(arm)) for arm in (given, held))
    difference = one - other
    low = difference - math.hypot(one - one_low, other_high - other)
    high = difference + math.hypot(one_high - one, other - other_low)
    return Margin(round(difference, 1), round(low, 1), round(high, 1), len(given), len(held))
