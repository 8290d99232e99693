"""Erase one thing from the files, all of history and a fleet's Redis.

1. Check the request, and let the fleet read the history while it is still the old one.
2. Under the locks, plan every change. A dry run reports the plan and changes nothing, and a plan that has outgrown
   its preview stops here.
3. Store the new history beside the old, then switch to it.
4. Verify that nothing is left.
5. Erase in Redis. It comes last, so that a refused erasure changes nothing there.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain, islice

from brain.editing.handle import Handle, plain_errors
from brain.erase import offsets, verify
from brain.erase.fleet import FleetErasure
from brain.erase.knowledge import Knowledge
from brain.erase.phrase import MARK, MIN_LETTERS, Phrase
from brain.erase.plan import ErasurePlan
from brain.erase.report import Erased, refuse_more, report, without_text
from brain.erase.rewrite import rewrite
from brain.erase.targets import Chooser, select
from brain.errors import BrainError, Busy
from brain.index.access import OWNER
from brain.store import erasure, git_locks, repository
from brain.store.commits import Message
from brain.store.git import Git, GitFailed
from brain.store.journal import Journal
from brain.store.locks import wait_for_git
from brain.store.remote import sync_lock
from brain.text.normalize import SENSITIVITIES, one_line

# Striking one of these out would change who may read what, or be undone by the erasure's own record.
_OWN_WORDS = (*SENSITIVITIES, "sensitivity", "user", "pinned", MARK, "brain", "brain.invalid")
_MONTH = re.compile(r"20\d\d-(?:0[1-9]|1[0-2])")
_MAX_NAMED = 5


def erase(handle: Handle, given: Mapping[str, str | None], dry_run: bool, confirmed: Erased | None = None) -> Erased:
    by, value = _checked(given)
    if confirmed is not None and (not isinstance(confirmed, Erased) or confirmed.status == "erased"):
        raise BrainError("`confirmed` must be the result of a dry run", "get one with `dry_run=True`")
    handle.refuse_past()
    repository.refuse_format(handle.index.git)
    with closing(FleetErasure(handle)) as fleet:

        def check(planned: Erased) -> None:
            if confirmed:
                refuse_more(fleet.erase(by, value, planned, dry_run=True), confirmed)

        fleet.prepare()
        result = _erase_in_clone(handle, by, value, dry_run, check)
        return fleet.erase(by, value, result, dry_run)


def _erase_in_clone(handle: Handle, by: str, value: str, dry_run: bool, check: Callable[[Erased], None]) -> Erased:
    git, choose = handle.index.git, partial(select, by, value)
    # Read before the locks: an observer takes the index first, and then the journal. A dry run reads too, so that
    # it searches the same cache.
    knowledge = handle.read(OWNER, Knowledge.of)
    # A fetch meanwhile would bring old objects in behind the check.
    with plain_errors(), sync_lock(git), handle.writer.lock():
        if git.exists:
            handle.writer.recover()
            wait_for_git(lambda: git_locks.obstacle(git))
        repository.refuse_unsupported(git)
        if dry_run:
            plan = ErasurePlan(git, choose)
            return report(plan, _has_work(plan))
        with handle.index.journal.lock():
            plan = ErasurePlan(git, choose)
            check(planned := report(plan, _has_work(plan)))
            result = without_text(planned, plan)
            if result.status == "nothing":
                return result
            record = knowledge.added_to(_record(plan, by, result), plan)
            unreached = (*knowledge.echoes(plan), *result.unreached)
            return replace(result, status="erased", commit=_carry_out(plan, record, handle.now()), unreached=unreached)


def follow(git: Git, choosers: Iterable[Chooser], now: datetime) -> None:
    """Make erasures that have their record in another clone. The caller holds the write lock."""
    wait_for_git(lambda: git_locks.obstacle(git))
    repository.refuse_unsupported(git)
    with Journal(git).lock():
        for plan in (ErasurePlan(git, choose) for choose in choosers):
            if _has_work(plan):
                _carry_out(plan, None, now)


def _checked(given: Mapping[str, str | None]) -> tuple[str, str]:
    named = {name: value for name, value in given.items() if value is not None}
    if len(named) != 1:
        raise BrainError("name one thing to erase", f"give exactly one of {', '.join(given)}")
    ((by, value),) = named.items()
    if not isinstance(value, str) or not one_line(value):
        raise BrainError(f"the {by} to erase must be text, and not empty")
    if by == "text":
        phrase = Phrase(value)
        if phrase.letters < MIN_LETTERS:
            hint = f"give at least {MIN_LETTERS} letters or digits, or erase by entry"
            raise BrainError("the text is too short to erase safely", hint)
        if any(map(phrase.is_in, _OWN_WORDS)):
            raise BrainError("the text is one of the format's own words", "give more of the text, or erase by entry")
        if _MONTH.fullmatch(value.strip()):
            raise BrainError(
                "the text is a month, as the format writes it in dates", "for a code, leave out the hyphen"
            )
    return by, one_line(value)


def _has_work(plan: ErasurePlan) -> bool:
    # With nothing to rewrite, a text can still be in a tag, a reflog, a dangling object or the index.
    return bool(plan.contents or plan.commits or plan.scrubber.renamed or any(verify.remains(plan)))


def _record(plan: ErasurePlan, by: str, result: Erased) -> Message:
    survey, phrase = plan.survey, plan.targets.phrase
    changed = survey.contents((version for version in survey.versions if version in plan.contents), "noting places")
    in_files = (piece for (path, _), data in changed for piece in offsets.pieces_of_file(path, data))
    in_commits = (piece for commit in survey.commits for piece in offsets.pieces_of_commit(commit))
    found = offsets.places(phrase, chain(in_files, in_commits)) if phrase else []
    subject = f"Erase by {'document' if by == 'doc' else by}"
    record = Message(subject, result.summary, "human", "erase", " ".join((by, *found)))
    if plan.scrubber.holds(record.render()):
        return replace(record, subject=MARK, reason="", target=" ".join(found))
    return record


def _carry_out(plan: ErasurePlan, record: Message | None, now: datetime) -> str:
    git = plan.survey.git
    with erasure.preparing(git) as folder:
        switch = rewrite(plan, folder, record, now)
        erasure.intend(git, switch, plan.files)
    try:
        erasure.finish(git)
    except (OSError, GitFailed, Busy) as error:
        hint = "the next read or write finishes it; then erase again, which verifies it"
        raise BrainError(f"the erasure was cut short: {error}", hint, kind="erasure_unfinished") from error
    if left := list(islice(verify.remains(plan), _MAX_NAMED)):
        hint = "it may have been saved or committed again meanwhile; erase once more"
        raise BrainError(
            f"the erasure is not complete: some of it is still in {', '.join(left)}", hint, kind="erasure_unfinished"
        )
    return switch.new_head
