"""List the proposals, and carry out a person's answer to one."""

from dataclasses import replace

from brain.editing import answers
from brain.editing.changeset import Changeset
from brain.editing.clearing import kept_marks
from brain.editing.edit import Change, applied, identity
from brain.editing.plan import Plan
from brain.editing.replanning import each_replanned, replanned
from brain.editing.review_queue import ReviewQueue
from brain.editing.writer import AGENT, WriteTransaction
from brain.errors import Conflict, NotFound
from brain.index.view import View
from brain.store.commits import Message
from brain.store.proposals import Proposal


def listed(view: View) -> list[Proposal]:
    return [_explained(view, proposal, plan) for proposal, plan in each_replanned(view, view.proposals())]


def _explained(view: View, proposal: Proposal, plan: Plan | None) -> Proposal:
    """Add what a yes would change. It is never stored, since it depends on the reader and on the other rules."""
    if plan is None:
        return replace(proposal, stale=True)
    changed, shadowed = answers.report(view, plan)
    return replace(proposal, answers=changed, shadowed=shadowed)


def close_stale(view: View, queue: ReviewQueue, author: str | None = None) -> None:
    """Close the proposals, or those of one author, whose target has changed."""
    theirs = view.proposals(lambda proposal: author in (None, proposal.author) and proposal.id in queue.open)
    for proposal, plan in each_replanned(view, theirs):
        if plan is None:
            queue.close(proposal.id)


def _take(write: WriteTransaction, id: str, author: str | None) -> tuple[Proposal, Changeset]:
    """Start a changeset that closes the proposal."""
    proposal = next(iter(write.view.proposals(lambda proposal: proposal.id == id)), None)
    if proposal is None:
        hint = "it was settled or replaced; `brain review` lists the open ones"
        raise NotFound(f"there is no open proposal {str(id)[:40]!r}", hint, kind="no_proposal")
    changes = Changeset(write.view, identity(write, author, "human"))
    changes.queue.close(id)
    return proposal, changes


def approve(write: WriteTransaction, id: str, author: str | None) -> Change:
    proposal, changes = _take(write, id, author)
    plan = replanned(write.view, proposal)
    if plan is None:
        lapse = Message(f"Close the stale proposal {id}", "", "agent", "lapse", id)
        write.commit(changes.queue.rewrites(), lapse, AGENT)
        raise Conflict(
            f"proposal {id} is stale: its target has changed since",
            "it is closed, and nothing was applied",
            kind="stale_proposal",
        )
    changes.plan = plan
    built, subject = changes.build(is_approved=True), changes.subject(f"Approve {id}")
    changes.mark_read(filter(None, map(write.view.unfiltered.observations.get, proposal.evidence)))
    report = answers.report(write.view, plan)
    commit = changes.commit(write, built, Message(subject, proposal.reason, "human", "approve", id))
    return applied(write, changes, built, commit, subject, report)


def reject(write: WriteTransaction, id: str, author: str | None, reason: str) -> Change:
    (proposal, changes), subject = _take(write, id, author), f"Reject {id}"
    changes.consumed += kept_marks(write.view, proposal)
    commit = changes.commit(write, changes.build(), Message(subject, reason, "human", "reject", id))
    reasons = ("a person rejected it",)
    return Change("unchanged", commit, id, reasons=reasons, warnings=tuple(write.warnings), summary=subject)
