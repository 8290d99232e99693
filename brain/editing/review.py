"""A person's answer to a proposal."""

from dataclasses import replace

from brain.editing import describe
from brain.editing.edit import Change, commit_plan, identity
from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.editing.review_queue import ReviewQueue
from brain.editing.writer import AGENT, WriteTransaction
from brain.errors import BrainError, Conflict, NotFound
from brain.index.access import OWNER
from brain.index.snapshot import Snapshot
from brain.store.commits import Message
from brain.store.proposals import Proposal


def listed(snapshot: Snapshot) -> list[Proposal]:
    return [replace(proposal, stale=replanned(snapshot, proposal) is None) for proposal in snapshot.proposals()]


def replanned(snapshot: Snapshot, proposal: Proposal) -> Plan | None:
    """The plan that a yes would commit; `None` if it is no longer the change that was asked about."""
    plan = Plan(snapshot.seen_by(OWNER))
    evidence = tuple(filter(None, map(snapshot.observation, proposal.evidence)))
    try:
        apply_all(plan, proposal.operations, Provenance("stated", proposal.at, evidence, approved=True))
    except BrainError:
        return None
    now, then = (
        [(t.doc, t.entry, t.before, t.after) for t in found]
        for found in (describe.targets(plan.effects), proposal.targets)
    )
    return plan if now == then else None


def _take(write: WriteTransaction, id: str) -> tuple[Proposal, ReviewQueue]:
    proposal = next((proposal for proposal in write.snapshot.proposals() if proposal.id == id), None)
    if proposal is None:
        raise NotFound(
            f"there is no open proposal {str(id)[:40]!r}",
            "it was settled or replaced; `brain review` lists the open ones",
        )
    queue = ReviewQueue(write.snapshot)
    queue.close(id)
    return proposal, queue


def approve(write: WriteTransaction, id: str, author: str | None) -> Change:
    proposal, queue = _take(write, id)
    plan = replanned(write.snapshot, proposal)
    if plan is None:
        write.commit(queue.rewrites(), Message(f"Close the stale proposal {id}", "", "agent", "lapse", id), AGENT)
        raise Conflict(f"proposal {id} is stale: its target has changed since", "it is closed, and nothing was applied")
    message = Message(f"Approve {id}", proposal.reason, "human", "approve", id)
    return commit_plan(write, plan, plan.build(), message, identity(write, author, "human"), False, queue.rewrites())


def reject(write: WriteTransaction, id: str, author: str | None, reason: str) -> Change:
    _, queue = _take(write, id)
    message = Message(f"Reject {id}", reason, "human", "reject", id)
    commit = write.commit(queue.rewrites(), message, identity(write, author, "human"))
    return Change(
        "unchanged",
        commit,
        id,
        reasons=("a person rejected it",),
        warnings=tuple(write.warnings),
        summary=message.subject,
    )
