"""Judge the kill criteria, and trip or lift them. A trip deletes nothing, and only a person lifts it."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import takewhile
from typing import Literal

from brain.config import Monitor
from brain.editing.edit import Change, identity
from brain.editing.handle import Handle
from brain.editing.writer import WriteTransaction
from brain.errors import Busy, NotFound
from brain.index.access import OWNER
from brain.index.view import View
from brain.quality import drift
from brain.quality.drift import Answer, Week
from brain.quality.rates import interval
from brain.store import files, kill_switches, receipts
from brain.store.commits import Message
from brain.store.git import Identity
from brain.store.log import changes_to
from brain.store.transaction import Rewrite

_AUTHOR = Identity("monitor", "monitor@brain.invalid")
_WRONG_WINDOW = timedelta(weeks=4)
# A small firm's two weeks prove little, so a run of bad weeks counts together, up to this many.
_POOLED_WEEKS = 8
_log = logging.getLogger("brain")


@dataclass(frozen=True)
class Criterion:
    name: str
    state: Literal["ok", "too few", "tripped"]
    detail: str


def judge(view: View) -> list[Criterion]:
    """Judge each criterion. What happened before a person lifted a trip does not count towards the next."""
    limits = view.config.monitor
    first = drift.monday(view.today) - timedelta(weeks=max(limits.margin_weeks, limits.deletions_weeks, _POOLED_WEEKS))
    evidence = drift.gather(view, first)
    whole_weeks = drift.by_week(view, evidence, first)[:-1]
    lifted = dict(_lifts(view))

    def weeks(name: str, number: int) -> list[Week]:
        start = lifted[name].astimezone(view.config.zone).date() if name in lifted else date.min
        return [week for week in whole_weeks[-number:] if week.start >= start]

    since = max(filter(None, (view.now - _WRONG_WINDOW, lifted.get("wrong"))))
    found = [
        _margin(limits, weeks("margin", limits.margin_weeks)),
        _wrong(limits, [answer for answer in evidence.answers if answer.used_recall and answer.at > since]),
        _deletions(limits, weeks("deletions", max(limits.deletions_weeks, _POOLED_WEEKS))),
        Criterion("cross-user", "ok", "no recall across users is confirmed"),
    ]
    standing = {trip.criterion: trip.reason for trip in kill_switches.trips(view.index.root)}
    return [Criterion(c.name, "tripped", standing[c.name]) if c.name in standing else c for c in found]


def _margin(limits: Monitor, weeks: list[Week]) -> Criterion:
    points = [week.margin.points for week in weeks if week.margin.points is not None]
    if len(points) < limits.margin_weeks:
        detail = f"{len(points)} of {limits.margin_weeks} weeks have enough rated turns, with and without recall"
        return Criterion("margin", "too few", detail)
    weekly = ", ".join(map(str, points))
    detail = f"the helpfulness margin was {weekly} points by week; the floor is {limits.margin_points}"
    return Criterion("margin", "tripped" if max(points) < limits.margin_points else "ok", detail)


def _wrong(limits: Monitor, recalls: list[Answer]) -> Criterion:
    wrong, limit = sum(answer.wrong for answer in recalls), limits.wrong_percent
    low, _ = interval(wrong, len(recalls))
    detail = f"a memory made {wrong} of {len(recalls)} answers that used recall wrong"
    # So many that one mistake alone is under the limit.
    if len(recalls) < max(limits.min_sample, 100 / limit if limit else 0):
        return Criterion("wrong", "too few", f"{detail}; the limit is {limit}%")
    detail += f", a rate of at least {low:.1f}%; the limit is {limit}%"
    return Criterion("wrong", "tripped" if low > limit else "ok", detail)


def _deletions(limits: Monitor, weeks: list[Week]) -> Criterion:
    """Trip on a run of weeks over the limit, if the interval of their joint rate is over it too."""
    needed, limit = limits.deletions_weeks, limits.deletions_per_100
    if (enough := sum(week.recalls >= limits.min_sample for week in weeks[-needed:])) < needed:
        return Criterion("deletions", "too few", f"{enough} of {needed} weeks have enough recalls")
    run = list(takewhile(lambda week: (week.deletions_per_100 or 0) > limit, reversed(weeks)))
    judged = weeks[-max(len(run), needed) :]
    deleted, recalls = map(sum, zip(*(week._counts["deletions_per_100"] for week in judged), strict=True))
    low, _ = interval(deleted, recalls)
    weekly = ", ".join(str(week.deletions_per_100) for week in judged)
    detail = f"people deleted {weekly} lines per 100 recalls by week, a rate of at least {low:.1f}"
    is_met = len(run) >= needed and low > limit
    return Criterion("deletions", "tripped" if is_met else "ok", f"{detail}; the limit is {limit}")


def _lifts(view: View) -> Iterator[tuple[str, datetime]]:
    """List when a person lifted each trip, with `lift` or by deleting its file, oldest first."""
    head = view.index.head()
    for commit in changes_to(view.index.git, head, kill_switches.FOLDER, deletions=True)[::-1] if head else ():
        deleted = {change.path for change in commit.files if change.after is None}
        yield from ((name, commit.at) for name in kill_switches.CRITERIA if kill_switches.path_of(name) in deleted)


def enforce(write: WriteTransaction) -> list[str]:
    """Trip each criterion that is met, and return a warning for every trip that stands."""
    for criterion in judge(write.view):
        if criterion.state == "tripped":
            trip(write, criterion.name, criterion.detail)
    write.view.index.set_meta("criteria judged", write.view.today.isoformat())
    return [str(standing) for standing in kill_switches.trips(write.view.index.root)]


def enforce_daily(handle: Handle) -> None:
    """Enforce the criteria once a day, since they go by weeks; and not at all where no answer has been given."""

    def is_due(view: View) -> bool:
        has_answers = (view.index.root / receipts.FOLDER).is_dir()
        return has_answers and view.index.meta("criteria judged") != view.today.isoformat()

    if handle.read(OWNER, is_due):
        handle.write(OWNER, enforce)


def after_feedback(handle: Handle, receipt: str, wrong: bool, cross_user: bool) -> None:
    if cross_user:
        reason = f"the answer behind {receipt} held another user's memory; audit it with `brain receipt {receipt}`"
        handle.write(OWNER, lambda write: trip(write, "cross-user", reason))
    elif wrong:
        handle.write(OWNER, enforce)
    else:
        with suppress(Busy):  # The feedback is stored, and the next call will look.
            enforce_daily(handle)


def trip(write: WriteTransaction, criterion: str, reason: str) -> None:
    path, tripped = kill_switches.path_of(criterion), kill_switches.Trip(criterion, reason)
    if not (write.view.index.root / path).exists():
        message = Message(f"Trip the kill criterion {criterion}", str(tripped), "agent", "trip", criterion)
        write.commit({path: Rewrite(None, tripped.to_bytes(write.view.now))}, message, _AUTHOR)
        _log.error("%s (%s)", tripped, tripped.hint)


def lift(write: WriteTransaction, criterion: str, author: str | None, reason: str) -> Change:
    path = kill_switches.path_of(criterion)
    data = files.read(write.view.index.root / path) if criterion in kill_switches.CRITERIA else None
    if data is None:
        raise NotFound(f"no criterion called {criterion[:40]!r} has tripped", "`brain health` shows their states")
    message = Message(f"Lift the kill criterion {criterion}", reason, "human", "lift", criterion)
    commit = write.commit({path: Rewrite(data, None)}, message, identity(write, author, "human"))
    return Change("applied", commit, warnings=tuple(write.warnings), summary=message.subject)
