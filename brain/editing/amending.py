"""Turn a person's own wording of a proposal into the edit that saves exactly those words."""

import re

from brain.editing.replanning import replanned
from brain.editing.review_queue import CLEARS
from brain.editing.rules import rules_of, tagged_like
from brain.errors import Conflict
from brain.index.view import View
from brain.markdown.operations import Add, Operation, Replace
from brain.store.commits import Message
from brain.store.proposals import Proposal

# The reason of the edit. The proposal is rejected in the next commit, so that the machine does not ask again.
AMENDS = "Amends {}."


def amended_by(message: Message) -> str:
    """Return the id of the proposal of which a commit saved a person's wording, if it did."""
    found = re.fullmatch(AMENDS.format(r"(\w+)"), message.reason) if message.action == "edit" else None
    return found[1] if found and message.source == "human" else ""


def can_amend(proposal: Proposal) -> bool:
    """Tell whether it writes one line. The older lines that it would clear are asked about again afterwards."""
    first, *others = proposal.targets
    is_one = len(proposal.operations) == 1 and not others
    only_clears = CLEARS in proposal.reasons[1:] and all(other.doc != first.doc for other in others)
    return isinstance(proposal.operations[0], Add | Replace) and bool(first.after) and (is_one or only_clears)


def amendment(view: View, proposal: Proposal, text: str) -> list[Operation]:
    """Put the words where the proposal's would go, with its tags and without its key, which labels other words.

    A rule for other work or other days leaves the old rule standing.
    """
    plan = replanned(view, proposal)
    if plan is None or not can_amend(proposal):
        raise Conflict(f"proposal {proposal.id} cannot be amended any more", "look at it again")
    effect = next(effect for effect in plan.effects if effect.after and effect.slot)
    assert effect.after and effect.slot
    text = tagged_like(text, f"{effect.before.text if effect.before else ''}\n{effect.after.text}")
    mine = effect.open.draft.entry(effect.slot.section, text, effect.before)
    new, *known = (
        {key for rule in rules_of(plan.book, entry) for key in rule.slots}
        for entry in (mine, effect.before, effect.after)
    )
    if effect.before and (not new or not known[0] or new in known):
        return [Replace(effect.before.id, text)]
    return [Add(effect.open.doc, " > ".join(effect.slot.section.headings), text)]
