"""Collect what a sweep compares: the notes in force and the records that are not lines yet, by subject."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import ARCHIVE, WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.sections import SectionKind
from brain.progress import batches
from brain.quality.sweep.figures import Figure, figures
from brain.recall.eligibility import Eligibility
from brain.store.observation import Observation
from brain.text.normalize import tags
from brain.text.secrets import looks_secret
from brain.text.terms import terms

_MAX_NAMING_CHARS = 500


@dataclass(frozen=True, eq=False)
class Statement:
    """An entry or a record. A person's line has no `at`: only the log knows it."""

    source: Entry | Observation
    text: str
    origin: str
    at: datetime | None
    user: str | None
    subject: Listing | None
    key: str | None = None
    evidence: tuple[str, ...] = ()

    @property
    def entry(self) -> Entry | None:
        return self.source if isinstance(self.source, Entry) else None

    @cached_property
    def figures(self) -> list[Figure]:
        return figures(self.text, frozenset(terms(self.subject.name if self.subject else "")))

    def still_stands(self, view: View) -> bool:
        return bool(view.entry(self.source.id)) if self.entry else view.observations.get(self.source.id) == self.source

    def is_open(self, view: View) -> bool:
        """Whether everybody in the workspace may read it now."""
        anybody = view.narrowed()
        if not self.still_stands(anybody) or looks_secret(self.text) or "sensitive" in tags(self.text):
            return False
        return bool(self.entry) or Eligibility(anybody).objection(self.source) is None


def by_subject(view: View) -> list[list[Statement]]:
    reader = _Reader(view)
    groups: defaultdict[str, list[Statement]] = defaultdict(list)
    for statement in (*reader.notes(), *reader.records()):
        groups[statement.subject.id if statement.subject else WORKSPACE].append(statement)
    return list(groups.values())


class _Reader:
    def __init__(self, view: View) -> None:
        self._view = view
        self._eligibility = Eligibility(view)

    def notes(self) -> Iterator[Statement]:
        """Rules have an order of their own, and habits fade."""
        view = self._view
        listings = [listing for listing in view.names.all() if listing.entries and listing.type != ARCHIVE]
        for listing in (listing for batch in batches(listings, 500, "sweeping") for listing in batch):
            for entry in view.entries(listing):
                is_note = view.config.kind(entry._headings) == SectionKind.NOTES
                if is_note and entry._form not in ("block", "label") and not self._eligibility.objection(entry):
                    yield self._note(listing, entry)

    def _note(self, listing: Listing, entry: Entry) -> Statement:
        claim = self._view.claim(entry)
        subject: Listing | None = listing
        if listing.id == WORKSPACE:
            subject = self._named_in(entry.text)
        elif listing.user:
            # What one user said of something is filed apart from it.
            said = self._view.observations.get(claim.evidence[0]) if claim and claim.evidence else None
            subject = (said and self._called(said.about)) or self._named_in(entry.text) or listing
        if claim is None:
            return Statement(entry, entry.text, "hand", None, listing.user, subject)
        return Statement(entry, entry.text, claim.origin, claim.at, listing.user, subject, claim.key, claim.evidence)

    def records(self) -> Iterator[Statement]:
        """A fact that consolidation has dealt with speaks through its line, or has lost already."""
        for record in self._view.observations.unwritten_records():
            subject = self._called(record.about) or self._named_in(record.about or record.text)
            is_placed = subject or record.about in (None, WORKSPACE)
            if is_placed and record.at <= self._view.now and not self._eligibility.objection(record):
                text = record._statement()
                yield Statement(record, text, "record", record.at, record.user, subject, record.key, (record.id,))

    def _called(self, name: str | None) -> Listing | None:
        found = self._view.names.matching(name) if name else []
        return found[0] if len(found) == 1 and found[0].id != WORKSPACE else None

    def _named_in(self, text: str) -> Listing | None:
        """The one shared document that the text names, if there is just one."""
        mentions = self._view.names.mentions(text[:_MAX_NAMING_CHARS])
        # A wrong guess costs a question at the most, so a capital letter is cue enough.
        likely = (m.candidates[0] for m in mentions if m.doc or (len(m.candidates) == 1 and m.text[0].isupper()))
        named = filter(None, map(self._view.names.get, likely))
        found = {listing for listing in named if not listing.user and listing.type != ARCHIVE}
        return found.pop() if len(found) == 1 else None
