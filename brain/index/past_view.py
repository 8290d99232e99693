"""Filter old versions: a reader sees what was open to them then, and has not been closed to them since."""

from collections.abc import Callable
from typing import NamedTuple

from brain.errors import BrainError
from brain.index.closures import SECTION, label_mark, marks_of
from brain.index.fields import STRUCTURAL
from brain.index.view import View
from brain.markdown.draft import Draft
from brain.markdown.ids import archived_from, id_of
from brain.markdown.model import NOBODY, Document, Entry, sensitivity_of, statements
from brain.markdown.parse import parse
from brain.markdown.splice import splice
from brain.text.normalize import gist, with_tag

# Given a document and the gists of its closed lines, the gists of all that was closed along with them in its history.
ClosedEarlier = Callable[[str, set[str]], set[str]]


class _Today(NamedTuple):
    """What has become of a document: the marks of what is closed to the reader, and the gists of what stands open."""

    is_closed: bool
    closed: set[str]
    open: set[str]
    # The id under which the log must be read to learn what else is closed, if it must.
    to_trace: str | None = None


class PastView:
    def __init__(self, view: View, closed_earlier: ClosedEarlier) -> None:
        self._view = view
        self._closed_earlier = closed_earlier
        self._documents: dict[str, _Today] = {}
        self._traced: dict[str, set[str]] = {}

    def may_see(self, entry: Entry, document: Document) -> bool:
        if self._view.is_owner:
            return True
        was_open = self._view.allows(sensitivity_of(document, entry), document.user)
        return was_open and not self._today(entry.doc).is_closed and not self._was_closed_since(entry, document)

    def is_closed(self, doc: str) -> bool:
        """Tell whether the reader may see nothing of any version of a document."""
        return not self._view.is_owner and self._view.names.get(doc) is None and self._today(doc).is_closed

    def marked(self, path: str, data: bytes) -> bytes | None:
        """Return an old file with all that has been closed since marked as closed; `None` if it cannot be marked."""
        if self._view.is_owner:
            return data
        document, is_closed = parse(id_of(path), data), self._today(id_of(path)).is_closed
        shown = (e for e in statements(document) if self._view.allows(sensitivity_of(document, e), document.user))
        closed = {entry.id: entry for entry in shown if not is_closed and self._was_closed_since(entry, document)}
        if not is_closed and not closed:
            return data
        draft, tag = Draft(document), "sensitive" if self._view.allows("private", None) else "private"
        draft.fields |= {entry.text.partition(": ")[0]: None for entry in closed.values() if entry._form == "field"}
        if is_closed:
            draft.fields["user"] = (NOBODY,)
        for slot in draft.slots:
            if slot.after and slot.after.id in closed:
                draft.put(slot, draft.entry(slot.section, with_tag(slot.after.text, tag), slot.after))
        try:
            return splice(draft).data
        except BrainError:
            return None

    def _was_closed_since(self, entry: Entry, document: Document) -> bool:
        view, today = self._view, self._today(entry.doc)
        if entry._form == "field":
            return entry.text.partition(": ")[0] not in STRUCTURAL and bool(marks_of(entry.text, "") & today.closed)
        if gist(entry.text) in today.open:
            return False
        if marks_of(entry.text, entry.section) & today.closed or view.repeats_a_secret(entry.text):
            return True
        if today.to_trace:
            if entry.doc not in self._traced:
                self._traced[entry.doc] = self._closed_earlier(today.to_trace, today.closed)
            if gist(entry.text) in self._traced[entry.doc]:
                return True
        # It may have been moved to another document. Two users who say the same have not moved anything.
        elsewhere = view.unfiltered.closures.of_text(entry.text)
        return any(not view.allows(level, None if document.user else user) for level, user in elsewhere)

    def _today(self, doc: str) -> _Today:
        if doc not in self._documents:
            self._documents[doc] = self._look_up(doc)
        return self._documents[doc]

    def _look_up(self, doc: str) -> _Today:
        view, snapshot = self._view, self._view.unfiltered
        listings = list(filter(None, map(snapshot.names.get, snapshot.names.later_ids(doc))))
        if any(view.names.get(listing.id) is None for listing in listings):
            return _Today(True, set(), set())
        departed = {
            id for id, closure in snapshot.closures.of_departed(archived_from(doc) or doc) if not view.allows(*closure)
        }
        if departed - {listing.id for listing in listings}:
            return _Today(True, set(), set())
        hidden = {mark: key for mark, key, closure in snapshot.closures.lines_in(doc) if not view.allows(*closure)}
        shown = set()
        for listing in listings:
            for entry in snapshot.entries(listing):
                if view.allows(entry.sensitivity, listing.user):
                    shown.add(gist(entry.text))
                else:
                    hidden[gist(entry.text)] = label_mark(entry.text)
        closed = {*hidden, *filter(None, hidden.values())}
        # A label leads to a line's earlier values without the log. Merely private lines are not among the closures.
        is_unlabelled = any(key is None and not mark.startswith(SECTION) for mark, key in hidden.items())
        if is_unlabelled or departed or not view.allows("private", None):
            return _Today(False, closed, shown, listings[-1].id if listings else doc)
        return _Today(False, closed, shown)
