"""Tells which of two rule lines is the newer word."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from brain.index import line_history
from brain.index.line_history import MOVE, PARENT, Written, line_key
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.model import Entry
from brain.store.commits import Claim


class Moment(NamedTuple):
    """When a line, or with the key `PARENT` or `MOVE` a parent, was put in a document.

    `said` is the time of a machine's evidence, and `commit` that of its claim. Only the log dates a person's line.
    """

    doc: str
    key: str
    said: int | None = None
    commit: str = ""


class Ages:
    """`planned` holds the claims of what an uncommitted edit writes, by document and key; `None` is a person's."""

    def __init__(self, view: View, planned: Mapping[tuple[str, str], Claim | None] | None = None) -> None:
        self._view = view
        self._planned = planned or {}
        self._written: dict[str, dict[str, Written]] = {}

    def of(self, entry: Entry) -> Moment:
        key = line_key(entry)
        claim = self._planned[entry.doc, key] if (entry.doc, key) in self._planned else self._view.claim(entry)
        if claim is None:
            return Moment(entry.doc, key)
        return Moment(entry.doc, key, int(claim.at.timestamp()), line_history.claimed_in(self._view.index, claim.id))

    def of_parent(self, listing: Listing, only_moves: bool) -> Moment | None:
        """When the document came under its parent; with `only_moves`, provided that it had another before."""
        doc, key = listing.id, MOVE if only_moves else PARENT
        if (doc, key) in self._planned:
            return Moment(doc, key)
        if only_moves and not line_history.may_have_moved(self._view.index, doc, listing.parent or ""):
            return None
        return Moment(doc, key) if self._commit(Moment(doc, key)) else None

    def is_after(self, one: Moment, other: Moment) -> bool:
        """Evidence counts by when it was given. Otherwise, and within one second, the order of commits decides."""
        if one.said is not None and other.said is not None and one.said != other.said:
            return one.said > other.said
        mine = self._commit(one)
        if mine and line_history.depth(self._view.index, mine.commit) == 1:
            return False  # Nothing is older than the first commit, so the other file's history can stay unread.
        if one.said is None and (one.doc, one.key) in self._planned:
            return (other.doc, other.key) not in self._planned
        theirs = self._commit(other)
        if one.said is not None and other.said is None and one.said != (seconds := self._seconds(theirs)):
            return one.said > seconds
        if one.said is None and other.said is not None and mine and theirs and other.said < mine.seconds:
            return mine.commit != theirs.commit
        return self._depth(mine) > self._depth(theirs)

    def written_after(self, entry: Entry, seconds: float) -> bool:
        moment = self.of(entry)
        return (self._seconds(self._commit(moment)) if moment.said is None else moment.said) > seconds

    def _commit(self, moment: Moment) -> Written | None:
        if (moment.doc, moment.key) in self._planned:
            return None
        if moment.commit:
            return Written(moment.commit, moment.said or 0)
        if moment.doc not in self._written:
            self._written[moment.doc] = line_history.written_in(self._view.index, moment.doc)
        return self._written[moment.doc].get(moment.key)

    def _seconds(self, written: Written | None) -> float:
        return written.seconds if written else math.inf

    def _depth(self, written: Written | None) -> float:
        return line_history.depth(self._view.index, written.commit) if written else math.inf
