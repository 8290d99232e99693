"""Express whole-file edits as operations, so that they pass the gate like any other edit."""

from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.diff import compare, pair_up
from brain.markdown.markup import refuse_placeholder
from brain.markdown.model import Document, statements
from brain.markdown.operations import Add, Operation, Overwrite, Remove, Rename, Replace, SetField
from brain.markdown.parse import parse
from brain.text.code import unindented
from brain.text.normalize import short_hash
from brain.workspace import Workspace, read_view


class File:
    """A document by its exact id, as a view shows it at one moment; `document` is `None` if it has none."""

    def __init__(self, view: Workspace, doc: str) -> None:
        self.doc = doc
        self.document, self._is_machines = read_view(view, _look, doc)

    def write(self, text: str | None, kind: type[Overwrite] = Overwrite) -> list[Operation]:
        """`None` deletes it. A file that machines alone wrote gets the very text; any other keeps its own layout."""
        old = self.document
        if old is None:
            return [Overwrite(self.doc, text, None)] if text is not None else []
        if self._is_machines:
            return [kind(self.doc, text, short_hash(old.text))]
        new = parse(self.doc, (text or "").encode(errors="replace"))
        if not new._whole:
            raise BrainError(new.problems[-1].message, new.problems[-1].hint, old.path, new.problems[-1].line)
        operations = _entry_operations(old, new)
        for name in dict.fromkeys((*old._header.fields, *new._header.fields)) if text is not None else ():
            if old._header.values(name) != (values := new._header.values(name)):
                operations.append(SetField(self.doc, name, values or None))
        return operations

    def move(self, to: str, text: str | None = None) -> list[Operation]:
        assert self.document is not None
        if self._is_machines:
            return [
                Overwrite(self.doc, self.document.text if text is None else text, short_hash(self.document.text), to)
            ]
        return [Rename(self.doc, to if "/" in to else f"./{to}")]


def _look(view: View, doc: str) -> tuple[Document | None, bool]:
    if view.names.get(doc) is None and view.has_file(doc):
        view.index.rescan()
    view.index.check([doc])
    if view.names.get(doc) is None:
        return None, False
    shown, is_all = view.document(doc)
    if shown and not shown._whole:
        raise BrainError(f"it cannot be read: {shown.problems[-1].message}", "a person must mend it", shown.path)
    return shown, shown is not None and is_all and all(map(view.claim, statements(shown)))


def _entry_operations(old: Document, new: Document) -> list[Operation]:
    difference = compare(old.entries, new.entries)
    moves = [pair for source, entry in difference.moved for pair in ((source, None), (None, entry))]
    operations: list[Operation] = []
    for before, after in (*pair_up(difference.removed, difference.added), *moves):
        if after:
            refuse_placeholder(after.text, old.text)
            operations.append(
                Replace(before.id, after.text) if before else Add(old.id, after.section, unindented(after.text))
            )
        elif before:
            operations.append(Remove(before.id))
    return operations
