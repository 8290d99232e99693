"""Scores vendors by their past jobs. Lookups and the back-test share it, so the one measures the other."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from brain.text.topics import Topics

HALF_LIFE_DAYS = 90


class VendorScore(NamedTuple):
    """A vendor's score. It sorts best first: by weight, then by the latest job, then by id."""

    minus_weight: float
    minus_day: int
    vendor: str
    jobs: int


class Tally:
    """The jobs of some topics in one scope, with each vendor's score after each of its days."""

    def __init__(self) -> None:
        self._days: dict[str, list[int]] = {}
        self._scores: dict[str, list[VendorScore]] = {}
        self._weights: dict[str, float] = {}

    def add(self, vendor: str, day: int, jobs: int = 1) -> None:
        """Days are ordinals, and must not go backwards."""
        days, scores = self._days.setdefault(vendor, []), self._scores.setdefault(vendor, [])
        earlier = self._weights[vendor] * 0.5 ** ((day - days[-1]) / HALF_LIFE_DAYS) if days else 0
        weight = self._weights[vendor] = earlier + jobs
        # All weights fade alike, so their order is that of this logarithm on any later day. Rounding keeps ties tied.
        level = round(math.log2(weight) + day / HALF_LIFE_DAYS, 8)
        scores.append(VendorScore(-level, -day, vendor, jobs + (scores[-1].jobs if days else 0)))
        days.append(day)

    def scores(self, day: int) -> list[VendorScore]:
        """Each vendor's score at the end of that day, in no order."""
        return [self._scores[v][n - 1] for v, days in self._days.items() if (n := bisect_right(days, day))]


def topic_steps(topics: Topics, topic: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The topics whose jobs are tried in turn, each with the name to report. A sibling is never among them."""
    yield topic, (topic,)
    if below := topics.below(topic):
        yield topic, tuple(below)
    for ancestor in topics.lineage(topic)[1:]:
        yield ancestor, (ancestor,)
