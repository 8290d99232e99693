"""Measure drift, week by week, from this machine's receipts and the log."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from statistics import mean

from brain.index.view import View
from brain.quality.deletions import unexplained_deletions
from brain.quality.margin import Margin, margin
from brain.quality.rates import percent
from brain.store.receipts import read_receipts


@dataclass(frozen=True)
class Answer:
    """A turn that asked for a digest. `held_out` is `None` for one outside the hold-out."""

    at: datetime
    used_recall: bool
    held_out: bool | None
    helpful: bool | None
    wrong: bool


@dataclass(frozen=True)
class Week:
    """From Monday. A measure is `None` where there is nothing to go by; shares are in percent."""

    start: date
    answers: int
    recalls: int
    memories_per_user: float | None
    recall_share: float | None
    deletions_per_100: float | None
    contradiction_rate: float | None
    margin: Margin
    # The counts behind each measure that is a rate: so many, out of so many.
    _counts: Mapping[str, tuple[int, int]] = field(default_factory=dict, repr=False, compare=False)


@dataclass
class Evidence:
    """Everything that happened from some time on."""

    answers: list[Answer] = field(default_factory=list)
    deletions: list[datetime] = field(default_factory=list)
    memories: list[tuple[datetime, str, int]] = field(default_factory=list)
    sweeps: list[tuple[datetime, int, int]] = field(default_factory=list)


def monday(day: date) -> date:
    return day - timedelta(day.weekday())


def gather(view: View, first: date) -> Evidence:
    since = datetime.combine(first, time.min, view.config.zone)
    records = [record for record in read_receipts(view.index.root, since) if record.at <= view.now]
    feedback = {record.facts.get("on"): record.facts for record in records if record.kind == "feedback"}
    found = Evidence(deletions=unexplained_deletions(view, since))
    turns: dict[object, Answer] = {}
    for number, record in enumerate(records):
        facts, said = record.facts, feedback.get(record.id, {})
        if record.kind == "digest":
            was_used = facts.get("matched") if said.get("used") is None else said["used"]
            wrong, held_out = bool(said.get("wrong")), facts.get("held_out")
            used = not held_out and bool(wrong or was_used)
            # Several digests for one turn are one answer: the one that got the feedback.
            key = (record.user, record.turn) if record.turn else number
            if said or key not in turns:
                turns[key] = Answer(record.at, used, held_out, said.get("helpful"), wrong)
            found.memories += [(record.at, record.user, facts.get("memories", 0))] if record.user else []
        elif record.kind == "sweep":
            found.sweeps.append((record.at, facts.get("checked", 0), facts.get("found", 0)))
    found.answers = list(turns.values())
    return found


def margin_of(answers: list[Answer], min_sample: int) -> Margin:
    given, held = ([a.helpful for a in answers if a.held_out is arm and a.helpful is not None] for arm in (False, True))
    return margin(given, held, min_sample)


def by_week(view: View, evidence: Evidence, first: date) -> list[Week]:
    """Oldest first; the last is the week under way."""
    weeks: defaultdict[date, Evidence] = defaultdict(Evidence)

    def of(at: datetime) -> Evidence:
        return weeks[monday(at.astimezone(view.config.zone).date())]

    for answer in evidence.answers:
        of(answer.at).answers.append(answer)
    for at in evidence.deletions:
        of(at).deletions.append(at)
    for count in evidence.memories:
        of(count[0]).memories.append(count)
    for sweep in evidence.sweeps:
        of(sweep[0]).sweeps.append(sweep)
    starts = (first + timedelta(weeks=n) for n in range((view.today - first).days // 7 + 1))
    return [_week(start, weeks[start], view.config.monitor.min_sample) for start in starts]


def _week(start: date, found: Evidence, min_sample: int) -> Week:
    recalls = sum(answer.used_recall for answer in found.answers)
    users = {user: memories for _, user, memories in found.memories}
    _, checked, contradicted = found.sweeps[-1] if found.sweeps else (None, 0, 0)
    ratings = [answer.helpful for answer in found.answers if answer.helpful is not None]
    counts = {
        "recall_share": (recalls, sum(not answer.held_out for answer in found.answers)),
        "deletions_per_100": (len(found.deletions), recalls),
        "contradiction_rate": (contradicted, checked),
        "helpful": (sum(ratings), len(ratings)),
    }
    return Week(
        start=start,
        answers=len(found.answers),
        recalls=recalls,
        memories_per_user=round(mean(users.values()), 1) if users else None,
        recall_share=percent(*counts["recall_share"]),
        deletions_per_100=percent(*counts["deletions_per_100"]),
        contradiction_rate=percent(*counts["contradiction_rate"]),
        margin=margin_of(found.answers, min_sample),
        _counts=counts,
    )
