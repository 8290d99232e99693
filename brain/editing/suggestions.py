"""Raise the memory's own questions. Each is a proposal, and never a silent rule."""

from collections.abc import Container, Sequence

from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.editing.review_queue import ReviewQueue
from brain.errors import BrainError
from brain.index import queries
from brain.index.line_history import line_key
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.operations import Operation, Remove
from brain.markdown.sections import SectionKind
from brain.rules.rulebook import Rulebook
from brain.text.normalize import count, one_line, short_hash
from brain.text.topics import DEFAULT

AUTHOR = "brain"
NEW_PARENT = "its parent has changed"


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
    mark = move_mark(doc, old_parent, parent)
    listing = view.as_owner().names.get(doc)
    if listing is None or queries.was_consumed(view.index, mark):
        return []
    changed = {effect.before.id for effect in plan.effects if effect.before}
    own = [entry for entry in former_limits(book, listing) if entry.id not in changed]
    if not own:
        return []
    suggest(view, queue, [Remove(entry.id) for entry in own], NEW_PARENT, move_question(doc, parent, own))
    return [mark]


def move_mark(doc: str, old_parent: str, parent: str) -> str:
    return "asked:" + short_hash(doc, old_parent, parent)


def move_question(doc: str, parent: str, limits: Sequence[Entry]) -> str:
    quoted = "; ".join(f'"{one_line(entry.text)[:80]}"' for entry in limits[:3])
    return f"{doc} is now under {parent}. Remove its {count(len(limits), 'approval rule')} from before ({quoted})?"


def former_limits(book: Rulebook, moved: Listing, written: Container[tuple[str, str]] = ()) -> list[Entry]:
    """List a moved document's limits that stood for its former parent's word, unless they are `written` with the move.

    A rule with an end, or for a topic of which the new parents say nothing, is the place's own.
    """
    try:
        above = [listing for listing in book.chain(moved)[1:] if listing.id != WORKSPACE]
    except BrainError:
        above = []
    rules = (rule for line in book.lines(above, SectionKind.APPROVAL) for rule in line.reading.rules)
    spoken = {DEFAULT, *(topic for rule in rules for topic in rule.topics)}
    return [
        line.entry
        for line in book.lines([moved], SectionKind.APPROVAL)
        if (line.reading.rules or line.reading.flaw) and (moved.id, line_key(line.entry)) not in written
        if all(not rule.end and spoken.issuperset(rule.topics) for rule in line.reading.rules)
    ]
