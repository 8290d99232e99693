"""Raise the memory's own questions. Each is a proposal, and never a silent rule."""

from collections.abc import Sequence

from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.editing.review_queue import ReviewQueue
from brain.editing.rules import rules_of
from brain.errors import BrainError
from brain.index import queries
from brain.index.view import View
from brain.markdown.operations import Operation, Remove
from brain.markdown.sections import SectionKind
from brain.text.normalize import count, one_line, short_hash

AUTHOR = "brain"


def suggest(view: View, queue: ReviewQueue, operations: Sequence[Operation], why: str, question: str) -> None:
    plan, provenance = Plan(view.as_owner()), Provenance("inferred", view.now)
    try:
        apply_all(plan, operations, provenance)
    except BrainError:
        return
    proposed = {effect.after.text for effect in plan.effects if effect.after}
    rejected = {removal.text for effect in plan.effects for removal in view.unfiltered.removals(effect.open.doc)}
    if any(effect.action != "confirm" for effect in plan.effects) and not proposed & rejected:
        queue.offer(operations, plan.effects, (why,), provenance, AUTHOR, "", question)


def ask_about_approvals(plan: Plan, queue: ReviewQueue, doc: str, old_parent: str, parent: str) -> list[str]:
    """Propose to remove a moved document's own limits, which were agreed with its former parent.

    Return the mark to consume, so that it is asked once.
    """
    view, book = plan.view, plan.book
    mark = "asked:" + short_hash(doc, old_parent, parent)
    listing = view.as_owner().names.get(doc)
    if listing is None or queries.was_consumed(view.index, mark):
        return []
    changed = {effect.before.id for effect in plan.effects if effect.before}
    limits = (e for e in book.entries(listing) if view.config.kind(e._headings) == SectionKind.APPROVAL)
    own = [e for e in limits if e.id not in changed and (rules_of(book, e) or book.read(e).flaw)]
    if not own:
        return []
    quoted = "; ".join(f'"{one_line(entry.text)[:80]}"' for entry in own[:3])
    question = f"{doc} is now under {parent}. Remove its {count(len(own), 'approval rule')} from before ({quoted})?"
    suggest(view, queue, [Remove(entry.id) for entry in own], "its parent has changed", question)
    return [mark]
