"""Questions that the memory raises by itself. Each is a proposal, and never a silent rule."""

from collections.abc import Sequence

from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.editing.review_queue import ReviewQueue
from brain.editing.rules import rules_of
from brain.errors import BrainError
from brain.index.access import OWNER
from brain.index.snapshot import Snapshot
from brain.markdown.operations import Operation, Remove
from brain.markdown.sections import SectionKind
from brain.text.normalize import count, one_line, short_hash

AUTHOR = "brain"


def suggest(
    snapshot: Snapshot,
    queue: ReviewQueue,
    operations: Sequence[Operation],
    why: str,
    question: str,
) -> None:
    plan, provenance = Plan(snapshot.seen_by(OWNER)), Provenance("inferred", snapshot.now)
    try:
        apply_all(plan, operations, provenance)
    except BrainError:
        return
    proposed = {effect.after.text for effect in plan.effects if effect.after}
    rejected = {removal.text for effect in plan.effects for removal in snapshot.removals(effect.open.doc)}
    if any(effect.action != "confirm" for effect in plan.effects) and not proposed & rejected:
        queue.offer(operations, plan.effects, (why,), provenance, AUTHOR, "", question)


def ask_about_approvals(plan: Plan, queue: ReviewQueue, doc: str, old_parent: str, parent: str) -> list[str]:
    """A document's own limits were agreed with its former parent.

    Return the mark to consume, so that it is asked once.
    """
    snapshot, book = plan.snapshot, plan.book
    mark = "asked:" + short_hash(doc, old_parent, parent)
    listing = snapshot.seen_by(OWNER).names.get(doc)
    if listing is None or snapshot.db.value("SELECT 1 FROM consumed WHERE id = ?", mark):
        return []
    changed = {effect.before.id for effect in plan.effects if effect.before}
    own = [
        e
        for e in book.entries(listing)
        if e.id not in changed
        and snapshot.config.kind(e._headings) == SectionKind.APPROVAL
        and (rules_of(book, e) or book.read(e).flaw)
    ]
    if not own:
        return []
    quoted = "; ".join(f'"{one_line(entry.text)[:80]}"' for entry in own[:3])
    question = f"{doc} is now under {parent}. Remove its {count(len(own), 'approval rule')} from before ({quoted})?"
    suggest(snapshot, queue, [Remove(entry.id) for entry in own], "its parent has changed", question)
    return [mark]
