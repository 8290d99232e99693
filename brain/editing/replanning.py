"""Work out what a yes to a proposal would commit."""

from collections.abc import Iterable, Iterator

from brain.editing import describe
from brain.editing.exposure import tag_as_asked
from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.model import is_stricter
from brain.store.proposals import Proposal


def replanned(view: View, proposal: Proposal) -> Plan | None:
    """Return the plan that a yes would commit; `None` if it is no longer the change that was asked about."""
    return _replanned(Plan(view.as_owner()), proposal)


def each_replanned(view: View, proposals: Iterable[Proposal]) -> Iterator[tuple[Proposal, Plan | None]]:
    """Replan each proposal by itself, reading no document twice."""
    empty = Plan(view.as_owner())
    return ((proposal, _replanned(empty.another(), proposal)) for proposal in proposals)


def _replanned(plan: Plan, proposal: Proposal) -> Plan | None:
    if not all(map(plan.view.entry, proposal._serves)):
        return None
    evidence = tuple(filter(None, map(plan.view.unfiltered.observations.get, proposal.evidence)))
    try:
        apply_all(plan, proposal.operations, Provenance("stated", proposal.at, evidence, approved=True))
    except BrainError:
        return None
    targets = describe.targets(plan.effects)
    now, then = ([(t.doc, t.entry, t.before, t.after) for t in each] for each in (targets, proposal.targets))
    if now != then:
        return None
    # What closed a line when it was proposed may be gone. No tag can keep a line to one user.
    pairs = list(zip(proposal.targets, targets, strict=True))
    unowned = {asked.doc for asked, target in pairs if asked.user not in (None, target.user)}
    if any(plan.view.narrowed().was_closed_subject(doc, proposal.at, is_taken=True) for doc in unowned):
        return None
    tag_as_asked(plan, {(a.doc, a.after): a.sensitivity for a, t in pairs if is_stricter(a.sensitivity, t.sensitivity)})
    return plan
