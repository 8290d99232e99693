"""Work out the effects of giving a whole file new text, so that the gate sees each line that changes."""

from collections.abc import Iterator
from dataclasses import replace

from brain.editing.documents import refuse_collision
from brain.editing.plan import Effect, OpenDocument, Plan, claim_for
from brain.editing.provenance import Provenance
from brain.editing.references import Address, follow
from brain.errors import BrainError, Conflict
from brain.markdown.diff import compare, pair_up
from brain.markdown.draft import Draft, Slot
from brain.markdown.ids import WORKSPACE, new_id
from brain.markdown.markup import refuse_placeholder
from brain.markdown.model import Document, Entry, field_entry, statements
from brain.markdown.operations import Overwrite, Put
from brain.markdown.parse import parse
from brain.text import normalize as texts


def overwrite(plan: Plan, operation: Overwrite, provenance: Provenance) -> list[Effect]:
    is_put = isinstance(operation, Put)
    return [replace(effect, is_accounted_for=is_put) for effect in _effects(plan, operation, provenance)]


def _effects(plan: Plan, operation: Overwrite, provenance: Provenance) -> Iterator[Effect]:
    open = _opened(plan, operation)
    old = open.draft.document
    if open.data is None:
        yield Effect("create", open, None, field_entry(open.doc, "name", (old.name,)))
    # Headings, comments and order are nobody's entry, so in a file with a person's lines they count as theirs.
    held = [(entry, plan.view.claim(entry)) for entry in statements(old)]
    theirs = tuple(pair for pair in held if pair[1] is None)
    if old.text.strip() and not held:
        theirs = ((field_entry(open.doc, "name", (old.name,)), None),)
    if operation.text is None:
        yield from (Effect("remove", open, slot.after, None, slot, plan.claim(slot)) for slot in list(open.draft.slots))
        yield Effect("delete", open, rivals=theirs)
        return
    data = old._encoding.encode(operation.text, old.path)
    new = _checked(plan, parse(open.doc, data))
    if old.text and provenance.origin in ("inferred", "untrusted") and not isinstance(operation, Put):
        refuse_placeholder(new.text, old.text)
    to = new_id(operation.to) if operation.to else open.doc
    if operation.to:
        refuse_collision(plan, to)
        yield Effect("rename", open, to=to, rivals=tuple(held))
    if data != open.data:
        yield from _fields(plan, open, new, provenance)
        yield from _entries(plan, open, new, provenance)
        yield Effect("write", open, rivals=theirs, data=data)
    if open.data is not None:
        following = follow(plan, open, Address(old.id, old.name), Address(to, new.name))
        yield from (effect for effect in following if effect.open is not open or data == open.data)


def _opened(plan: Plan, operation: Overwrite) -> OpenDocument:
    view, doc = plan.view, operation.doc
    if operation.seen is None and operation.text is not None:
        doc = new_id(doc)
        if not view.has_file(doc):
            refuse_collision(plan, doc)
            sensitivity = parse(doc, operation.text.encode(errors="replace")).sensitivity
            return OpenDocument(Draft(replace(parse(doc, b""), sensitivity=sensitivity)), None, doc)
    elif (listing := view.names.find(doc)) and listing.id == doc and doc not in plan.opened:
        open = plan.open(doc)
        shown = view.redact(open.draft.document)
        if shown and shown.text == open.draft.document.text and texts.short_hash(shown.text) == operation.seen:
            if doc == WORKSPACE and (operation.text is None or operation.to):
                raise BrainError("the workspace's own document stays where it is")
            return open
    raise Conflict(f"{doc} is not as it was seen", "read it again")


def _checked(plan: Plan, new: Document) -> Document:
    if not new._whole:
        fault = new.problems[-1]
        raise BrainError(fault.message, fault.hint, fault.path, fault.line)
    if not plan.view.sees_user(new.user):
        raise BrainError("this view cannot write for another user")
    return new


def _fields(plan: Plan, open: OpenDocument, new: Document, provenance: Provenance) -> Iterator[Effect]:
    old = open.draft.document._header
    for name in dict.fromkeys((*old.fields, *new._header.fields)):
        was, now = old.values(name), new._header.values(name)
        if was != now:
            before, after = (field_entry(open.doc, name, values) if values else None for values in (was, now))
            held = plan.view.claim(before) if before else None
            claim = claim_for(after, provenance, replaces=before) if after else None
            yield Effect("set", open, before, after, held=held, claim=claim, key=name, fields=((name, now),))


def _entries(plan: Plan, open: OpenDocument, new: Document, provenance: Provenance) -> Iterator[Effect]:
    slots = {slot.before.id: slot for slot in open.draft.slots if slot.before}
    sections = {slot.before.id: slot.section for slot in Draft(new).slots if slot.before}
    difference = compare(open.draft.document.entries, new.entries)
    pairs: list[tuple[Entry | None, Entry | None]] = [*pair_up(difference.removed, difference.added), *difference.moved]
    for before, after in pairs:
        claim = claim_for(after, provenance, replaces=before) if after else None
        if before:
            slot = slots[before.id]
            yield Effect("replace" if after else "remove", open, before, after, slot, plan.claim(slot), claim)
        elif after:
            yield Effect("add", open, None, after, Slot(sections[after.id], None, None), None, claim)
