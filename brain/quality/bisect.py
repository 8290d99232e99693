"""Finding what broke a check, by asking today's check of past commits, each laid out in a scratch folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import Literal

from brain.checks.file import FILE, Check
from brain.checks.runner import Checked, ask, sound_checks
from brain.errors import BrainError, NotFound
from brain.history import log
from brain.history.changes import EntryChange
from brain.history.past import open_past
from brain.history.revisions import History
from brain.index.access import OWNER
from brain.index.snapshot import Snapshot
from brain.index.view import View
from brain.store.log import summaries
from brain.store.observation import Observation
from brain.text.normalize import count

# Each try builds an index, so the search for a commit at which the check passed has an end.
_MAX_TRIES = 200


@dataclass(frozen=True)
class Culprit:
    """What broke a check. Only the cause `commit` has a `commit`; `detail` says it in a sentence.

    `changes` are those to the lines that decided the check, or all the commit's if none did.
    """

    check: str
    cause: Literal["commit", "uncommitted", "date", "never"]
    detail: str
    commit: str | None = None
    author: str | None = None
    at: datetime | None = None
    subject: str = ""
    changes: tuple[EntryChange, ...] = ()
    evidence: tuple[Observation, ...] = ()


def bisect(view: View, name: str | None) -> Culprit:
    view.index.rescan()
    return _Search(view, *_failing(view, name)).culprit()


def _failing(view: View, name: str | None) -> tuple[Check, Checked]:
    checks = [check for check in sound_checks(view) if name in (None, check.name)]
    if not checks:
        raise NotFound(f"{FILE} has no check" + (f" named {name!r}" if name else "s"), "`brain check` lists them")
    for check in checks:
        if not (result := ask(view, check)).passed:
            return check, result
    raise BrainError(f"the check {name!r} passes" if name else "every check passes", "there is nothing to look for")


class _Search:
    """Bisects along first parents. Steps count back: 0 is the files as they are, and 1 the last commit."""

    def __init__(self, view: View, check: Check, today: Checked) -> None:
        self._view = view
        self._check = check
        commits = summaries(view.index.git, view.index.head(), first_parents=True)
        self._commits = ["", *(commit.id for commit in commits)]
        self._times = [view.now, *(commit.at.astimezone(view.config.zone) for commit in commits)]
        self._results = {0: today}

    def culprit(self) -> Culprit:
        tries = list(islice(_spread(len(self._commits) - 1), _MAX_TRIES))
        good = next((step for step in tries if self._result(step).passed), None)
        if good is None:
            tried = f"{len(tries)} of the {count(len(self._commits) - 1, 'commit')} were tried"
            return Culprit(self._check.name, "never", f"It passed at no commit; {tried}. {self._result(0).detail}")
        bad = max(step for step in self._results if step < good)
        while good - bad > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if self._result(middle).passed else (good, middle)
        if not self._ask(good, self._times[bad]).passed:
            return self._by_date(good, self._times[good], self._times[bad])
        provenance = {*self._result(good)._provenance, *self._result(bad)._provenance}
        return self._by_commit(bad, provenance) if bad else self._uncommitted(provenance)

    def _result(self, step: int) -> Checked:
        if step not in self._results:
            self._results[step] = self._ask(step, self._times[step])
        return self._results[step]

    def _ask(self, step: int, now: datetime) -> Checked:
        past = open_past(self._view, self._commits[step])
        try:
            return past.read(OWNER, lambda then: ask(View(Snapshot(then.index, now)), self._check))
        except BrainError as error:
            if error.path is None:
                raise
            return Checked(self._check.name, False, str(error), self._check.line)  # Its brain.toml was broken.
        finally:
            past.close()

    def _by_date(self, step: int, good: datetime, bad: datetime) -> Culprit:
        while (days := (bad.date() - good.date()).days) > 1:
            middle = good + timedelta(days=days // 2)
            good, bad = (middle, bad) if self._ask(step, middle).passed else (good, middle)
        why = self._result(0).detail
        detail = f"No edit broke it: the same files pass on {good.date()} and fail on {bad.date()}. {why}"
        return Culprit(self._check.name, "date", detail, at=bad.replace(hour=0, minute=0, second=0, microsecond=0))

    def _by_commit(self, step: int, provenance: set[str]) -> Culprit:
        history, id = History(self._view), self._commits[step]
        commit = history.commit(id)
        (revision,) = history.revisions([commit])
        # The log shows no changes for a merge.
        found = revision.changes or tuple(log.diff(self._view, self._commits[step + 1], id, None))
        changes = _deciding(found, provenance)
        written = {change.id for change in changes}
        cited = [observation for claim in commit.message.wrote if claim.id in written for observation in claim.evidence]
        return Culprit(
            check=self._check.name,
            cause="commit",
            detail=f"It passed until commit {id[:8]}. {self._result(step).detail}",
            commit=id,
            author=revision.author,
            at=revision.at,
            subject=revision.subject,
            changes=changes,
            evidence=self._observations([*cited, *self._result(step)._provenance]),
        )

    def _uncommitted(self, provenance: set[str]) -> Culprit:
        changes = _deciding(tuple(log.diff(self._view, None, None, None)), provenance)
        author = self._view.index.git.person().name if changes else None
        detail = f"It passes at the last commit, and fails through what is not committed yet. {self._result(0).detail}"
        evidence = self._observations(list(self._result(0)._provenance))
        return Culprit(self._check.name, "uncommitted", detail, author=author, changes=changes, evidence=evidence)

    def _observations(self, ids: list[str]) -> tuple[Observation, ...]:
        return tuple(filter(None, map(self._view.observations.get, dict.fromkeys(ids))))


def _deciding(changes: tuple[EntryChange, ...], provenance: set[str]) -> tuple[EntryChange, ...]:
    return tuple(change for change in changes if provenance & {change.id, change.previous_id}) or changes


def _spread(last: int) -> Iterator[int]:
    """Every step from 1 to `last`: the latest few, then doubling, then ever more finely between those."""
    first = [step for step in (1, 2, 3, *(2**power for power in range(2, last.bit_length()))) if step <= last]
    yield from first
    yield from sorted(set(range(1, last + 1)) - set(first), key=lambda step: (-(step & -step), step))
