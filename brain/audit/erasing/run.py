"""One erasure: plan, rewrite, switch, verify."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from brain.audit.erasing import checking, messages, repository
from brain.audit.erasing.phrase import MARK, MIN_LETTERS, Phrase
from brain.audit.erasing.plan import Plan
from brain.audit.erasing.report import Erased, report
from brain.audit.erasing.rewriting import rewrite
from brain.documents.text import SENSITIVITIES, one_line
from brain.editing.handle import Handle, plain_errors
from brain.errors import BrainError, Busy
from brain.store import erasure, gitlocks
from brain.store.git import GitFailed
from brain.store.locks import wait_for_git

# Striking one of these out would change who may read what, or be undone by the erasure's own record.
_OWN_WORDS = (*SENSITIVITIES, "sensitivity", "user", "pinned", MARK, "brain", "brain.invalid")
_MAX_NAMED = 5


def erase(handle: Handle, given: Mapping[str, str | None], dry_run: bool) -> Erased:
    by, value = _checked(given)
    handle.refuse_past()
    git = handle.index.git
    with plain_errors(), handle.writer.lock():
        if git.exists:
            handle.writer.recover()
            wait_for_git(lambda: gitlocks.obstacle(git))
        repository.refuse_unsupported(git)
        if dry_run:
            return _preview(Plan(git, by, value))
        with handle.index.journal.lock():
            plan = Plan(git, by, value)
            result = replace(_preview(plan), lines=())
            return result if result.status == "nothing" else _carry_out(handle, plan, result)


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
    return by, one_line(value)


def _preview(plan: Plan) -> Erased:
    # With nothing to rewrite, a text can still be in a tag, a reflog, a dangling object or the index.
    has_work = plan.contents or plan.commits or plan.scrubber.renamed or any(checking.remains(plan))
    return replace(report(plan), status="planned" if has_work else "nothing")


def _carry_out(handle: Handle, plan: Plan, result: Erased) -> Erased:
    git = handle.index.git
    record = messages.record(plan.by, result.summary)
    if plan.scrubber.holds(record.render()):
        record = replace(record, subject=MARK, reason="")
    with erasure.preparing(git) as folder:
        switch = rewrite(plan, folder, record, handle.now())
        erasure.intend(git, switch, plan.files)
    try:
        erasure.finish(git)
    except (OSError, GitFailed, Busy) as error:
        hint = "the next read or write finishes it; then erase again, which verifies it"
        raise BrainError(f"the erasure was cut short: {error}", hint) from error
    if left := list(islice(checking.remains(plan), _MAX_NAMED)):
        hint = "it may have been saved or committed again meanwhile; erase once more"
        raise BrainError(f"the erasure is not complete: some of it is still in {', '.join(left)}", hint)
    return replace(result, status="erased", commit=switch.new_head)
