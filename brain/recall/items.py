"""The lines that recall chooses among, and what a caller is told of each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from brain.index import observations
from brain.index.snapshot import entry_from_row
from brain.index.view import View
from brain.markdown.lead_ins import APART
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS
from brain.store.observation import FIELDS, Observation
from brain.text.memo import memoized
from brain.text.normalize import gist, words
from brain.text.statements import ANSWER
from brain.text.terms import tells_of_an_event

KINDS = ("pinned", "rules", "notes", "habits", "observations")
JOBS = "jobs"
_CLOSED_LEAD_IN = "(under a lead-in that is not shown)"
_ABOUT, _SPEAKER, _SESSION, _SOURCE = map(FIELDS.index, ("about", "speaker", "session", "source"))
_SHORT_LINE = 120
_gist = memoized(gist)


@dataclass(frozen=True)
class Item:
    """An entry or an observation, as a digest or a search returns it; or a job that a search found.

    Only an entry has a `doc`, and it is `archived` if that is. It is `outdated` if a newer line says the same
    with another value. `contradicts` has the ids of live entries that disagree.
    """

    id: str
    text: str
    kind: str
    origin: str
    score: float
    doc: str | None = None
    section: str | None = None
    line: int | None = None
    speaker: str | None = None
    at: datetime | None = None
    outdated: bool = False
    contradicts: tuple[str, ...] = ()
    archived: bool = False
    _lead_in: str = field(default="", repr=False)
    _in_force: bool = field(default=True, repr=False)


class Candidate:
    """A row of the index. Most are scored and dropped, so the entry or observation is built only when asked for."""

    def __init__(self, row: Sequence[Any], is_entry: bool) -> None:
        self._row = row
        self._source: Entry | Observation | None = None
        self.id: str = row[0]
        self.doc: str | None = row[1] if is_entry else None
        self.text: str = row[3] if is_entry else row[1]
        self.terms: str = row[-3]
        self.context: str = row[-2]
        self.number: int = row[-1]
        self.score = 0.0
        self.standing = 0
        self.outdated = False
        self.why = ""

    @property
    def source(self) -> Entry | Observation:
        if self._source is None:
            self._source = entry_from_row(self._row) if self.doc else observations.from_row(self._row)
        return self._source

    @property
    def speaker(self) -> str | None:
        return None if self.doc else self._row[_SPEAKER]

    @property
    def about(self) -> str | None:
        return None if self.doc else self._row[_ABOUT]

    @property
    def session(self) -> str | None:
        return None if self.doc else self._row[_SESSION]

    @property
    def step(self) -> int:
        """Its number in a numbered list, or 0."""
        return int(self._row[-4]) if self.doc else 0

    def is_from(self, source: str) -> bool:
        """Tell whether it is an observation with this source, without building it."""
        return not self.doc and self._row[_SOURCE] == source

    @property
    def statement(self) -> tuple[object, ...]:
        """A key that two lines share if one only repeats the other.

        The same words are no repeat from two speakers, of two places, as two steps, or as the answers to two questions.
        Nor are they where they tell of something that happened, on two days.
        """
        if self.doc:
            return self.doc, self.context, self.step, _gist(self.text)
        is_answer, is_event = _occasion(self.text)
        day = said.at.date() if is_event and isinstance(said := self.source, Observation) else None
        return self.speaker, self.about, is_answer and self.number, day, _gist(self.text)

    @property
    def headings(self) -> tuple[str, ...]:
        """The headings that govern an entry."""
        above = self.source._headings if isinstance(self.source, Entry) else ()
        return above[:-1] if self.doc and self._row[-6] == APART.text else above

    def lead_in(self, view: View) -> str:
        """Give the words that open its list. Where they are closed, say so: the item alone may mean the opposite."""
        text, sensitivity = self._row[-6:-4] if self.doc else ("", "")
        return "" if not text else text if view.allows(sensitivity, None) else _CLOSED_LEAD_IN

    def may_not_stand(self) -> bool:
        """Tell whether it has dates, or is about a document that may be closed to the reader."""
        return bool("(" in self.text if self.doc else self.about)

    def kind(self, view: View) -> str:
        """Name the share of the budget that it draws on."""
        if not self.doc or isinstance(entry := self.source, Observation):
            return "observations"
        kind = view.config.kind(entry._headings)
        return "pinned" if entry.pinned else "rules" if kind in RULE_KINDS else kind.value

    def item(self, view: View) -> Item:
        source, kind, score = self.source, self.kind(view), round(self.score, 4)
        if isinstance(source, Observation):
            place, origin, at = (None, None, None), source.origin, source.at
            return Item(source.id, source.text, kind, origin, score, *place, source.speaker, at, self.outdated)
        claim = view.claim(source)
        origin, written = (claim.origin, claim.at) if claim else ("hand", None)
        where = source.doc, source.section, source.line
        lead_in = self.lead_in(view)
        return Item(source.id, source.text, kind, origin, score, *where, None, written, self.outdated, _lead_in=lead_in)


@memoized
def _occasion(text: str) -> tuple[bool, bool]:
    """Tell whether a message is a bare answer, and whether it tells of something that happened."""
    is_answer = bool(ANSWER.match(text)) and len(words(text[:_SHORT_LINE])) <= 2
    return is_answer, len(text) <= _SHORT_LINE and tells_of_an_event(text)


def best_first(candidate: Candidate) -> tuple[float, bool, int, int]:
    """Make a sort key by score. Ties go to entries, then to the better founded, then to the later line."""
    return -candidate.score, not candidate.doc, candidate.standing, -candidate.number
