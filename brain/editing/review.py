"""List the proposals, and carry out a person's answer to one."""

from dataclasses import replace

from brain.editing import describe
from brain.editing.changeset import Changeset
from brain.editing.edit import Change, applied, identity
from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.editing.review_queue import ReviewQueue
from brain.editing.writer import AGENT, WriteTransaction
from brain.errors import BrainError, Conflict, NotFound
from brain.index.view import View
from brain.store.commits import Message
from brain.store.proposals import Proposal


def listed(view: View) -> list[Proposal]:
    return [replace(proposal, stale=replanned(view, proposal) is None) for proposal in view.proposals()]


def close_stale(view: View, queue: ReviewQueue, author: str | None = None) -> None:
    """Close the proposals, or those of one author, whose target has changed."""
    for proposal in listed(view):
        if proposal.stale and author in (None, proposal.author):
            queue.close(proposal.id)


def replanned(view: View, proposal: Proposal) -> Plan | None:
    """Return the plan that a yes would commit; `None` if it is no longer the change that was asked about."""
    plan = Plan(view.as_owner())
    evidence = tuple(filter(None, map(view.unfiltered.observations.get, proposal.evidence)))
    try:
        apply_all(plan, proposal.operations, Provenance("stated", proposal.at, evidence, approved=True))
    except BrainError:
        return None
    now = [(t.doc, t.entry, t.before, t.after) for t in describe.targets(plan.effects)]
    return plan if now == [(t.doc, t.entry, t.before, t.after) for t in proposal.targets] else None


def _take(write: WriteTransaction, id: str, author: str | None) -> tuple[Proposal, Changeset]:
    """Start a changeset that closes the proposal."""
    proposal = next((proposal for proposal in write.view.proposals() if proposal.id == id), None)
    if proposal is None:
        hint = "it was settled or replaced; `brain review` lists the open ones"
        raise NotFound(f"there is no open proposal {str(id)[:40]!r}", hint)
    changes = Changeset(write.view, identity(write, author, "human"))
    changes.queue.close(id)
    return proposal, changes


def approve(write: WriteTransaction, id: str, author: str | None) -> Change:
    proposal, changes = _take(write, id, author)
    plan = replanned(write.view, proposal)
    if plan is None:
        lapse = Message(f"Close the stale proposal {id}", "", "agent", "lapse", id)
        write.commit(changes.queue.rewrites(), lapse, AGENT)
        raise Conflict(f"proposal {id} is stale: its target has changed since", "it is closed, and nothing was applied")
    changes.plan = plan
    built, subject = changes.build(), changes.subject(f"Approve {id}")
    commit = changes.commit(write, built, Message(subject, proposal.reason, "human", "approve", id))
    return applied(write, plan, built, commit, subject)


def reject(write: WriteTransaction, id: str, author: str | None, reason: str) -> Change:
    changes, subject = _take(write, id, author)[1], f"Reject {id}"
    commit = changes.commit(write, changes.build(), Message(subject, reason, "human", "reject", id))
    reasons = ("a person rejected it",)
    return Change("unchanged", commit, id, reasons=reasons, warnings=tuple(write.warnings), summary=subject)
