"""Put into the log that a line or a document was closed, where a person closed and then deleted it between two commits.

Without that commit only this index would know, and an erasure, an upgrade or another clone would open its past.
"""

from collections.abc import Collection, Mapping

from brain.errors import BrainError
from brain.index.closures import Closure, Closures
from brain.markdown.draft import Draft
from brain.markdown.ids import ARCHIVE, archived_from, has_id, id_of
from brain.markdown.model import Document
from brain.markdown.parse import parse
from brain.markdown.splice import splice
from brain.text.normalize import gist, with_tag

Contents = Mapping[str, bytes | None]


def as_last_closed(closures: Closures, committed: Contents, saved: Contents) -> dict[str, bytes]:
    """Return the committed versions in which something that the saves delete is open, closed as it last was."""
    found = {}
    staying: set[str] | None = None
    for path in filter(has_id, saved):
        doc, data = id_of(path), committed[path]
        marks = {mark for mark, _, closure in closures.lines_in(doc) if closure.sensitivity == "sensitive"}
        header = closures.last_of(doc) if saved[path] is None else None
        # An archive is closed by its source.
        if not data or not (marks or header) or archived_from(doc):
            continue
        old = parse(doc, data)
        if old._whole and old.type != ARCHIVE and parse(doc, saved[path] or b"")._whole:
            staying = _gists(saved) if staying is None else staying
            if closed := _closed(old, header, marks - staying):
                found[path] = closed
    return found


def _gists(saved: Contents) -> set[str]:
    documents = (parse(id_of(path), data) for path, data in saved.items() if data and has_id(path))
    return {gist(entry.text) for document in documents for entry in document.entries}


def _closed(old: Document, header: Closure | None, marks: Collection[str]) -> bytes | None:
    draft = Draft(old)
    if header and header.is_closed:
        fields = zip(Closure._fields, header, Closure.of(old), strict=True)
        draft.fields = {name: (value,) for name, value, was in fields if value and value != was}
    try:
        for slot in () if header and header.sensitivity == "sensitive" else draft.slots:
            if (entry := slot.before) and entry.sensitivity != "sensitive" and gist(entry.text) in marks:
                draft.put(slot, draft.entry(slot.section, with_tag(entry.text, "sensitive"), entry))
        is_changed = draft.fields or any(slot.after is not slot.before for slot in draft.slots)
        return splice(draft).data if is_changed else None
    except BrainError:
        return None  # A person's save is committed whatever becomes of this.
