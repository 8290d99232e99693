"""Report the state of the memory: drift against its bands, the margin, and the kill criteria."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

from brain.editing.writer import WriteTransaction
from brain.index.view import View
from brain.quality import drift, kill_criteria
from brain.quality.drift import Week
from brain.quality.kill_criteria import Criterion
from brain.quality.margin import Margin
from brain.quality.rates import interval
from brain.validation import number

_MAX_WEEKS = 520


@dataclass(frozen=True)
class Health:
    """`weeks` ends with the week under way; `margin` is over all of them. Any breach or trip is in `breaches`."""

    weeks: tuple[Week, ...]
    bands: Mapping[str, tuple[float, float]]
    margin: Margin
    criteria: tuple[Criterion, ...]
    breaches: tuple[str, ...]


def health(write: WriteTransaction, weeks: int) -> Health:
    number(f"a whole number from 1 to {_MAX_WEEKS}", most=_MAX_WEEKS).check("weeks", weeks)
    view, limits = write.view, write.view.config.monitor
    tripped = kill_criteria.enforce(write)
    first = drift.monday(view.today) - timedelta(weeks=weeks)
    evidence = drift.gather(view, first)
    found = drift.by_week(view, evidence, first)
    return Health(
        weeks=tuple(found),
        bands=limits.bands,
        margin=drift.margin_of(evidence.answers, limits.min_sample),
        criteria=tuple(kill_criteria.judge(view)),
        breaches=(*tripped, *_out_of_band(view, found[-2:])),
    )


def _out_of_band(view: View, weeks: list[Week]) -> Iterator[str]:
    """Each measure is judged on this week once that has enough answers, and until then on the last.

    A rate is outside its band only if its whole interval is.
    """
    limits = view.config.monitor
    for name, (low, high) in limits.bands.items():
        for week in reversed(weeks):
            sample = week.recalls if name == "deletions_per_100" else week.answers
            value = getattr(week, name)
            if value is not None and (sample >= limits.min_sample or name == "contradiction_rate"):
                least, most = interval(*week._counts[name]) if name in week._counts else (value, value)
                if least > high or most < low:
                    yield f"{name} is {value} in the week of {week.start}, outside {low} to {high}"
                break
