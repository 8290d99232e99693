"""Work out what a yes to a proposal would commit."""

from brain.editing import describe
from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.errors import BrainError
from brain.index.view import View
from brain.store.proposals import Proposal


def replanned(view: View, proposal: Proposal) -> Plan | None:
    """Return the plan that a yes would commit; `None` if it is no longer the change that was asked about."""
    plan = Plan(view.as_owner())
    if not all(map(plan.view.entry, proposal._serves)):
        return None
    evidence = tuple(filter(None, map(view.unfiltered.observations.get, proposal.evidence)))
    try:
        apply_all(plan, proposal.operations, Provenance("stated", proposal.at, evidence, approved=True))
    except BrainError:
        return None
    now = [(t.doc, t.entry, t.before, t.after) for t in describe.targets(plan.effects)]
    return plan if now == [(t.doc, t.entry, t.before, t.after) for t in proposal.targets] else None
