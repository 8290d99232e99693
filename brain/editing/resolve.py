"""From operations to their effects on a plan."""

from collections.abc import Iterable, Iterator

from brain.editing import documents, entries
from brain.editing.documents import open_document
from brain.editing.overwrite import overwrite
from brain.editing.plan import Effect, Plan
from brain.editing.provenance import Grounds
from brain.markdown.operations import Add, Create, Merge, Operation, Overwrite, Remove, Rename, Replace, SetField


def effects_of(plan: Plan, operation: Operation, grounds: Grounds) -> Iterator[Effect]:
    match operation:
        case Add(doc, section, text, key):
            yield from entries.add(plan, open_document(plan, doc), section, text, key, grounds)
        case Replace(id, text):
            yield from entries.rewrite(plan, *entries.find_entry(plan, id), text, grounds)
        case Remove(id):
            yield entries.remove(plan, *entries.find_entry(plan, id))
        case Create():
            yield from documents.create(plan, operation, grounds)
        case SetField(doc, field, value):
            yield from documents.set_field(plan, open_document(plan, doc), field, value, grounds)
        case Rename(doc, to, name):
            yield from documents.rename(plan, open_document(plan, doc), to, name, grounds)
        case Overwrite():
            yield from list(overwrite(plan, operation, grounds))
        case Merge(doc, into):
            yield from documents.merge(plan, open_document(plan, doc), open_document(plan, into), grounds)


def apply_all(plan: Plan, operations: Iterable[Operation], grounds: Grounds) -> list[str]:
    """Apply the operations in order, and return a note for each one that a newer value made void."""
    notes = []
    for operation in operations:
        try:
            for effect in effects_of(plan, operation, grounds):
                plan.apply([effect])
        except entries.Superseded as note:
            notes.append(str(note))
    return notes
