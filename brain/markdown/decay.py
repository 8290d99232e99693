"""Compute how a habit fades and is reinforced. Nothing else in the memory decays."""

from collections.abc import Callable
from dataclasses import dataclass

FIRST_HALF_LIFE = 14.0
_LONGEST_HALF_LIFE = 180.0
# Below this score a habit has expired. One event is worth 1.
EXPIRED = 0.5


@dataclass(frozen=True)
class Strength:
    """A score as of the last event, and the days in which it halves."""

    score: float
    half_life: float = FIRST_HALF_LIFE

    def after(self, days: float) -> float:
        return float(self.score * 0.5 ** (max(days, 0) / self.half_life))


# The half-life after an event that comes so many days after the last. It may never be shorter than before.
Strategy = Callable[[Strength, float], float]


def _exponential(strength: Strength, days: float) -> float:
    return strength.half_life


def _adaptive(strength: Strength, days: float) -> float:
    """Lengthen the half-life by up to 2.5 times after a real interval, as SM-2 does. Cramming adds nothing."""
    growth = 1 + 1.5 * min(days / strength.half_life, 1)
    return max(strength.half_life, min(strength.half_life * growth, _LONGEST_HALF_LIFE))


STRATEGIES: dict[str, Strategy] = {"exponential": _exponential, "adaptive": _adaptive}


def reinforced(strength: Strength, days: float, strategy: Strategy) -> Strength:
    """Add one event. With negative `days` it arrived late, and adds what would be left of it by now."""
    if days < 0:
        return Strength(strength.score + Strength(1, strength.half_life).after(-days), strength.half_life)
    return Strength(strength.after(days) + 1, strategy(strength, days))
