"""Filter old versions: a reader sees what was open to them then and is still open to them today."""

from collections.abc import Callable

from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.draft import Draft
from brain.markdown.ids import id_of
from brain.markdown.model import Document, Entry
from brain.markdown.parse import parse
from brain.markdown.splice import splice
from brain.text.normalize import gist, label, with_tag

# Given a document and the gists of some of its lines, the gists of all that those lines said before.
Rewordings = Callable[[str, set[str]], set[str]]


class PastView:
    def __init__(self, view: View, rewordings: Rewordings) -> None:
        self._view = view
        self._rewordings = rewordings
        self._closed: dict[str, tuple[bool, set[str | None]]] = {}

    def may_see(self, entry: Entry, document: Document) -> bool:
        if self._view.is_owner:
            return True
        sensitivity = document.sensitivity if entry._form == "field" else entry.sensitivity
        is_closed, marks = self._closed_today(entry.doc)
        return self._view.allows(sensitivity, document.user) and not is_closed and not _marks(entry) & marks

    def marked(self, path: str, data: bytes) -> bytes | None:
        """Return an old file with all that has been closed since marked as closed; `None` if it cannot be marked."""
        is_closed, marks = (False, set()) if self._view.is_owner else self._closed_today(id_of(path))
        if not is_closed and not marks:
            return data
        draft, tag = Draft(parse(id_of(path), data)), "sensitive" if self._view.allows("private", None) else "private"
        if is_closed:
            draft.fields["user"] = ("(another user)",)
        for slot in draft.slots:
            if slot.after and marks & _marks(slot.after):
                draft.put(slot, draft.entry(slot.section, with_tag(slot.after.text, tag), slot.after))
        try:
            return splice(draft).data
        except BrainError:
            return None

    def _closed_today(self, doc: str) -> tuple[bool, set[str | None]]:
        """Tell whether the document is closed to the reader today; and the statements and labels in it that are."""
        view, snapshot = self._view, self._view.unfiltered
        if doc not in self._closed:
            is_closed, marks = False, set[str | None]()
            for listing in filter(None, map(snapshot.names.get, snapshot.names.later_ids(doc))):
                is_closed |= view.names.get(listing.id) is None
                hidden = [e for e in snapshot.entries(listing) if not view.allows(e.sensitivity, listing.user)]
                marks.update(*map(_marks, hidden))
                if not is_closed and any(label(entry.text) is None for entry in hidden):
                    marks |= self._rewordings(listing.id, {gist(entry.text) for entry in hidden})
            self._closed[doc] = is_closed, marks
        return self._closed[doc]


def _marks(entry: Entry) -> set[str | None]:
    """List what an entry shares with its own earlier values."""
    return {gist(entry.text), label(entry.text)} - {None}
