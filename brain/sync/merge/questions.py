"""Turn what a merge cannot decide into proposals for a person."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from brain.editing import describe, rules
from brain.editing.plan import Built, OpenDocument, Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.editing.review_queue import ReviewQueue
from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.draft import Draft
from brain.markdown.model import HEADER, Document, Entry
from brain.markdown.operations import Add, Create, Operation, Remove, Replace, SetField
from brain.store.commits import Message
from brain.store.proposals import Proposal
from brain.sync.merge.conflicts import MergeConflict
from brain.sync.merge.documents import LISTS
from brain.sync.merge.sides import SideChange, field_of
from brain.text.normalize import plain, with_tag

_AUTHOR = "sync"
_TWO_PEOPLE = "two people changed this on different machines"


@dataclass(frozen=True)
class MergeQuestion:
    """A proposal to make. With `instead_of`, its one `Add` is to replace the line with that text."""

    doc: str
    operations: Sequence[Operation]
    reasons: tuple[str, ...]
    provenance: Provenance
    instead_of: str | None = None
    wording: str | None = None


def provenance_of(view: View, change: SideChange) -> Provenance:
    claim = change.claim
    evidence = tuple(filter(None, map(view.observations.get, claim.evidence if claim else ())))
    return Provenance(change.origin, claim.at if claim else view.now, evidence)


def _standing(entries: Iterable[Entry], text: str | None) -> Entry | None:
    return next((e for e in entries if text and plain(e.text) == plain(text)), None)


def about_conflict(
    plan: Plan, open: OpenDocument, conflict: MergeConflict, versions: Sequence[Document]
) -> MergeQuestion | None:
    winner, loser, document = conflict.winner, conflict.loser, open.draft.document
    if conflict.is_agreed or conflict.combined or _is_outdated(plan, conflict):
        return None
    provenance, lost = provenance_of(plan.view, loser), loser.entry
    who = "a person" if winner.origin == "hand" else "another edit"
    reasons = (_TWO_PEOPLE if loser.origin == "hand" else f"{who} changed this on another machine",)
    if lost.section == HEADER:
        name = field_of(lost)
        values = next((v for d in versions if (v := d._header.values(name)) != document._header.values(name)), ())
        operation = SetField(open.doc, name, values or None)
        return None if name in LISTS else MergeQuestion(open.doc, [operation], reasons, provenance)
    won, own = (_standing(open.draft.entries(), c.after.text if c.after else None) for c in (winner, loser))
    if loser.after is None:
        is_persons = loser.origin == "hand"
        return MergeQuestion(open.doc, [Remove(won.id)], reasons, provenance) if won and is_persons else None
    if own is None:
        addition = Add(open.doc, lost.section, lost.text, loser.claim.key if loser.claim else None)
        return MergeQuestion(open.doc, [addition], reasons, provenance, won.text if won else None)
    if won is None or loser.origin != "hand":
        return None
    kept, dropped = describe.quote(won.text), describe.quote(own.text)
    wording = f"In {open.doc}, two people changed one line. Keep {kept} and remove {dropped}?"
    # The proposal is as closed as the line to remove, so it must not quote a more closed one.
    may_quote = won.sensitivity == own.sensitivity
    return MergeQuestion(open.doc, [Remove(own.id)], reasons, provenance, None, wording if may_quote else None)


def _is_outdated(plan: Plan, conflict: MergeConflict) -> bool:
    """Whether one machine would have dropped the losing edit too, without asking."""
    won, lost = conflict.winner.claim, conflict.loser.claim
    if lost is None or conflict.loser.is_final:
        return False
    if lost.strength or won is None:
        return lost.strength is not None
    has_key = lost.key or rules.rules_of(plan.book, conflict.loser.after)
    return bool(has_key and won.at >= lost.at) or bool(lost.evidence and set(lost.evidence) <= set(won.evidence))


def about_verdicts(
    view: View, open: OpenDocument, changes: Sequence[SideChange], rejected: Sequence[Proposal]
) -> Iterator[MergeQuestion]:
    """Ask about a line that one person approved and another rejected. It stands meanwhile."""
    refused = {plain(t.after) for p in rejected for t in p.targets if t.after and t.doc == open.doc}
    for c in changes:
        text = plain(c.after.text) if c.after and c.claim and c.is_final else None
        if text in refused and (line := _standing(open.draft.document.entries, text)):
            back: Operation = Replace(line.id, c.before.text) if c.before else Remove(line.id)
            reason = "one person approved this, and another rejected it on another machine"
            yield MergeQuestion(open.doc, [back], (reason,), Provenance("hand", view.now))


def about_deletion(
    view: View, doc: str, versions: Sequence[Document], changes: Sequence[Sequence[SideChange]]
) -> Iterator[MergeQuestion]:
    """Ask about a document that a person deleted while a machine wrote in it."""
    for version, own in zip(versions, changes, strict=True):
        if written := [c for c in own if c.claim and c.after and c.after.section != HEADER]:
            sensitivity = version._header.value("sensitivity")
            create = Create(doc, version.name, version.type, user=version.user, sensitivity=sensitivity)
            lines = [Add(doc, c.after.section, _closed(c.after)) for c in written if c.after]
            provenance = min((provenance_of(view, c) for c in written), key=lambda found: found.origin)
            reason = "a person deleted the document on another machine"
            yield MergeQuestion(doc, [create, *lines], (reason,), provenance)


def _closed(entry: Entry) -> str:
    return with_tag(entry.text, "sensitive") if entry.sensitivity == "sensitive" else entry.text


def ask(view: View, built: Built, message: Message, queue: ReviewQueue, questions: Sequence[MergeQuestion]) -> None:
    """Put the questions into the queue, worded for the documents as `built` leaves them."""
    if not questions:
        return
    with view.index.rehearsal(built.documents, message):
        for question in questions:
            plan, operations = Plan(view), question.operations
            if document := built.documents.get(question.doc):
                plan.opened[question.doc] = OpenDocument(Draft(document), b"", question.doc)
            with suppress(BrainError):  # Its target went with another change of the same merge.
                if question.instead_of and isinstance(addition := operations[0], Add):
                    old = _standing(plan.open(question.doc).draft.document.entries, question.instead_of)
                    operations = [Replace(old.id, addition.text)] if old else operations
                apply_all(plan, operations, replace(question.provenance, origin="stated", approved=True))
                if any(effect.action != "confirm" for effect in plan.effects):
                    reasons, wording = question.reasons, question.wording
                    queue.offer(operations, plan.effects, reasons, question.provenance, _AUTHOR, "", wording)
