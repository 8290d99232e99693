"""Hold what one reader may not see of a document, so that a view can set many facts and proposals against it."""

from functools import cached_property

from brain.index.access import Access
from brain.index.snapshot import Snapshot
from brain.text.label_index import LabelIndex


class HiddenLines:
    """`marks` are those of the lines, labels and sections that are closed, or were when they went."""

    def __init__(self, snapshot: Snapshot, access: Access, doc: str) -> None:
        self._snapshot, self._access, self._doc = snapshot, access, doc
        closed = (marks for *marks, closure in snapshot.closures.lines_in(doc) if not access.allows(*closure))
        self.marks = {mark for marks in closed for mark in marks if mark is not None}

    def has_value_of(self, key: str) -> bool:
        """Tell whether a hidden line that stands states the value of `key`."""
        return bool(self._standing.labelled(key))

    @cached_property
    def _standing(self) -> LabelIndex[None]:
        listing = self._snapshot.names.get(self._doc)
        entries, user = (self._snapshot.entries(listing), listing.user) if listing else ([], None)
        return LabelIndex((entry.text, None) for entry in entries if not self._access.allows(entry.sensitivity, user))
