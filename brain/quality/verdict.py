"""Sum up the memory's health in one verdict."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from brain.config import Config
from brain.quality.health import Health, judged_week, ratings, standing
from brain.quality.rates import interval

RECENT_WEEKS = 4
# The side of its band on which a measure means harm. A memory that is drawn on more than is usual does none.
HARMFUL = {
    "memories_per_user": "high",
    "recall_share": "low",
    "deletions_per_100": "high",
    "contradiction_rate": "high",
}


@dataclass(frozen=True)
class Verdict:
    """`concerns` names measures, or is `off`, `unhelpful` or `harmful`. `answers` counts those of the recent weeks."""

    state: Literal["healthy", "attention", "early"]
    trips: tuple[str, ...]
    concerns: tuple[str, ...]
    answers: int


def verdict(health: Health, config: Config) -> Verdict:
    trips = tuple(criterion.name for criterion in health.criteria if criterion.state == "tripped")
    concerns = tuple(_concerns(health, config))
    answers = sum(week.answers for week in health.weeks[-RECENT_WEEKS - 1 :])
    if trips or concerns:
        return Verdict("attention", trips, concerns, answers)
    return Verdict("healthy" if answers >= config.monitor.min_sample else "early", trips, concerns, answers)


def _concerns(health: Health, config: Config) -> Iterator[str]:
    limits = config.monitor
    if not config.inject:
        yield "off"
    # Weeks are pooled, newest first, until they hold enough ratings: good months must not hide a bad week.
    pooled = (ratings(health.weeks[-number:]) for number in range(1, RECENT_WEEKS + 2))
    if interval(*next((counts for counts in pooled if counts[1] >= limits.min_sample), (0, 0)))[1] < 50:
        yield "unhelpful"
    if health.margin.high is not None and health.margin.high < 0:
        yield "harmful"
    for name in limits.bands:
        if (week := judged_week(limits, name, health.weeks)) and standing(limits, name, week) == HARMFUL[name]:
            yield name
