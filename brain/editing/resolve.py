"""Convert operations to their effects on a plan."""

from collections.abc import Iterable, Iterator

from brain.editing import documents, entries
from brain.editing.documents import open_document
from brain.editing.exposure import hand_down
from brain.editing.overwrite import overwrite
from brain.editing.ownership import refuse_takeovers
from brain.editing.plan import Effect, Plan
from brain.editing.provenance import Provenance
from brain.markdown.operations import Add, Create, Merge, Operation, Overwrite, Remove, Rename, Replace, SetField


def effects_of(plan: Plan, operation: Operation, provenance: Provenance) -> Iterator[Effect]:
    match operation:
        case Add(doc, section, text, key):
            yield from entries.add(plan, open_document(plan, doc), section, text, key, provenance)
        case Replace(id, text):
            yield from entries.rewrite(plan, *entries.find_entry(plan, id), text, provenance)
        case Remove(id):
            open, slot = entries.find_entry(plan, id)
            yield from hand_down(plan, open, slot)
            yield entries.remove(plan, open, slot)
        case Create():
            yield from documents.create(plan, operation, provenance)
        case SetField(doc, field, value):
            yield from documents.set_field(plan, open_document(plan, doc), field, value, provenance)
        case Rename(doc, to, name):
            yield from documents.rename(plan, open_document(plan, doc), to, name, provenance)
        case Overwrite():
            yield from list(overwrite(plan, operation, provenance))
        case Merge(doc, into):
            yield from documents.merge(plan, open_document(plan, doc), open_document(plan, into), provenance)


def apply_all(plan: Plan, operations: Iterable[Operation], provenance: Provenance) -> list[str]:
    """Apply the operations in order, and return a note for each one that a newer value made void."""
    notes = []
    for operation in operations:
        try:
            for effect in effects_of(plan, operation, provenance):
                plan.apply([effect])
        except entries.Superseded as note:
            notes.append(str(note))
    refuse_takeovers(plan, provenance.is_final)
    return notes
