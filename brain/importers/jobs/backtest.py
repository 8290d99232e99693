"""Measure how well a file's earlier jobs predict the vendors of its later ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import NamedTuple

from brain.errors import BrainError
from brain.importers.jobs.export import Export
from brain.progress import batches
from brain.rules.vendor_scores import Tally, topic_steps
from brain.text.normalize import count
from brain.text.topics import Topics

_LEARNING_SHARE = 0.7
_METHODS = (
    "most frequent per topic",
    "last used for the topic at that place",
    "counts per place and topic, backing off",
    "the same with a 90-day half-life, as route does",
)


@dataclass(frozen=True)
class Score:
    """One method's result. `accuracy` is the percentage of the tested jobs whose vendor was the first choice."""

    method: str
    correct: int
    accuracy: float


@dataclass(frozen=True)
class Backtest:
    """The result of a backtest. `accuracy` is that of `route`; `guesses` counts jobs whose place had no history."""

    jobs: int
    tested: int
    since: date
    accuracy: float
    methods: tuple[Score, ...]
    guesses: int
    correct_guesses: int
    warnings: tuple[str, ...]


class _Job(NamedTuple):
    day: int
    topic: str
    # The property, its owner if it has one, and the workspace.
    scopes: tuple[str, ...]
    vendor: str


def backtest(export: Export, topics: Topics) -> Backtest:
    """Test on the last 30% by date, each day predicted from the days before it."""
    jobs = sorted(_jobs(export), key=lambda job: job.day)
    first = jobs[int(len(jobs) * _LEARNING_SHARE)].day if jobs else 0
    if not jobs or first == jobs[0].day:
        message = f"{count(len(jobs), 'job')} with a vendor and a trade, on too few days to learn from and then test"
        raise BrainError(message, "export a longer period", export.path)
    past, correct = _Past(topics), [0] * len(_METHODS)
    tested = guesses = correct_guesses = 0
    for (today,) in batches([list(group) for _, group in groupby(jobs, lambda job: job.day)], 1, "testing days"):
        for job in today if today[0].day >= first else ():
            choices, is_guess = past.choices(job)
            correct = [number + (choice == job.vendor) for number, choice in zip(correct, choices, strict=True)]
            tested += 1
            guesses += is_guess
            correct_guesses += is_guess and choices[-1] == job.vendor
        past.learn(today)
    scores = tuple(Score(name, n, round(100 * n / tested, 1)) for name, n in zip(_METHODS, correct, strict=True))
    warnings = [*export.warnings, *(f"{count(s.count, 'row')} left out: {s.reason}" for s in export.skips.summary())]
    if unused := len(export.orders) - len(jobs):
        warnings.append(f"{count(unused, 'row')} left out: cancelled, repeated, or without a vendor or a trade")
    since = date.fromordinal(first)
    return Backtest(len(jobs), tested, since, scores[-1].accuracy, scores, guesses, correct_guesses, tuple(warnings))


def _jobs(export: Export) -> Iterator[_Job]:
    seen = set()
    for order in export.orders:
        key = (order.id, order.on)
        if order.vendor and order.topic and not order.cancelled and key not in seen:
            seen.add(key)
            owner = (f"owner {order.owner.key}",) if order.owner else ()
            yield _Job(order.on.toordinal(), order.topic, (f"at {order.property.key}", *owner, ""), order.vendor.key)


class _Past:
    def __init__(self, topics: Topics) -> None:
        self._topics = topics
        self._tallies: defaultdict[tuple[str, tuple[str, ...]], Tally] = defaultdict(Tally)
        self._counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._last: dict[tuple[str, str], str] = {}

    def learn(self, jobs: Sequence[_Job]) -> None:
        for job in jobs:
            groups = [(job.topic,), *(tuple(self._topics.below(t)) for t in self._topics.lineage(job.topic)[1:])]
            for scope in job.scopes:
                counts = self._counts[scope, job.topic]
                counts[job.vendor] = counts.pop(job.vendor, 0) + 1
                self._last[scope, job.topic] = job.vendor
                for group in set(groups):
                    self._tallies[scope, group].add(job.vendor, job.day)

    def choices(self, job: _Job) -> tuple[list[str | None], bool]:
        """Each method's first choice, and whether the last of them had to look beyond the place."""
        counts = [self._counts.get((scope, job.topic)) for scope in job.scopes]
        nearest = next(filter(None, counts), None)
        last = next(filter(None, (self._last.get((scope, job.topic)) for scope in job.scopes)), None)
        naive = [_most(counts[-1]), last, _most(nearest)]
        for _, topics in topic_steps(self._topics, job.topic):
            for scope in job.scopes:
                if tally := self._tallies.get((scope, topics)):
                    return [*naive, min(tally.scores(job.day)).vendor], scope != job.scopes[0]
        return [*naive, None], True


def _most(counts: Counter[str] | None) -> str | None:
    """Pick the most used vendor. A tie goes to the latest, which was put in last."""
    return max(reversed(counts), key=counts.__getitem__) if counts else None
