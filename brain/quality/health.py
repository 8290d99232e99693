"""Report the state of the memory: drift against its bands, the margin, and the kill criteria."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from brain.config import Monitor
from brain.editing.writer import WriteTransaction
from brain.quality import drift, kill_criteria
from brain.quality.drift import Week
from brain.quality.kill_criteria import Criterion
from brain.quality.margin import Margin
from brain.quality.rates import interval
from brain.validation import number

_MAX_WEEKS = 520
Standing = Literal["few", "low", "usual", "high"]


@dataclass(frozen=True)
class Health:
    """`weeks` ends with the week under way; `margin` is over all of them. Any breach or trip is in `breaches`.

    `rated` counts every answer with a rating, and `helpful` those that helped. The margin counts only the hold-out's.
    """

    weeks: tuple[Week, ...]
    bands: Mapping[str, tuple[float, float]]
    margin: Margin
    criteria: tuple[Criterion, ...]
    breaches: tuple[str, ...]
    rated: int = 0
    helpful: int = 0


def health(write: WriteTransaction, weeks: int) -> Health:
    number(f"a whole number from 1 to {_MAX_WEEKS}", most=_MAX_WEEKS).check("weeks", weeks)
    view, limits = write.view, write.view.config.monitor
    tripped = kill_criteria.enforce(write)
    first = drift.monday(view.today) - timedelta(weeks=weeks)
    evidence = drift.gather(view, first)
    found = drift.by_week(view, evidence, first)
    helpful, rated = ratings(found)
    return Health(
        weeks=tuple(found),
        bands=limits.bands,
        margin=drift.margin_of(evidence.answers, limits.min_sample),
        criteria=tuple(kill_criteria.judge(view)),
        breaches=(*tripped, *_out_of_band(limits, found)),
        rated=rated,
        helpful=helpful,
    )


def ratings(weeks: Sequence[Week]) -> tuple[int, int]:
    """Count the answers that helped, and all that were rated."""
    return sum(week._counts["helpful"][0] for week in weeks), sum(week._counts["helpful"][1] for week in weeks)


def standing(limits: Monitor, name: str, week: Week) -> Standing:
    """Hold one week's measure against its band. A rate is outside only if its whole interval is."""
    value, (low, high) = getattr(week, name), limits.bands[name]
    sample = week.recalls if name == "deletions_per_100" else week.answers
    if value is None or (sample < limits.min_sample and name != "contradiction_rate"):
        return "few"
    least, most = interval(*week._counts[name]) if name in week._counts else (value, value)
    return "high" if least > high else "low" if most < low else "usual"


def judged_week(limits: Monitor, name: str, weeks: Sequence[Week]) -> Week | None:
    """Choose the week by which a measure is judged: this one once it has enough answers, and until then the last."""
    return next((week for week in reversed(weeks[-2:]) if standing(limits, name, week) != "few"), None)


def _out_of_band(limits: Monitor, weeks: Sequence[Week]) -> Iterator[str]:
    for name, (low, high) in limits.bands.items():
        if (week := judged_week(limits, name, weeks)) and standing(limits, name, week) != "usual":
            yield f"{name} is {getattr(week, name)} in the week of {week.start}, outside {low} to {high}"
