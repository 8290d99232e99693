"""The lines that the loader chooses among, and what a caller is told of each."""

from dataclasses import dataclass
from datetime import datetime

from brain.documents.model import Entry
from brain.index.snapshot import Snapshot
from brain.store.observation import Observation


@dataclass(frozen=True)
class Item:
    """An entry or an observation, as a digest or a search returns it. An observation has no `doc`."""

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


@dataclass(slots=True, eq=False)
class Candidate:
    source: Entry | Observation
    number: int
    terms: str
    context: str = ""
    score: float = 0.0

    @property
    def doc(self) -> str | None:
        return self.source.doc if isinstance(self.source, Entry) else None

    def kind(self, snapshot: Snapshot) -> str:
        """The share of the budget that it draws on."""
        if isinstance(self.source, Observation):
            return "observations"
        kind = snapshot.config.kind(self.source._headings)
        return "pinned" if self.source.pinned else "rules" if kind in ("routing", "approval") else kind

    def item(self, snapshot: Snapshot) -> Item:
        source, kind, score = self.source, self.kind(snapshot), round(self.score, 4)
        if isinstance(source, Observation):
            return Item(source.id, source.text, kind, source.origin, score, speaker=source.speaker, at=source.at)
        claim = snapshot.claim(source)
        origin, at = (claim.origin, claim.at) if claim else ("hand", None)
        return Item(source.id, source.text, kind, origin, score, source.doc, source.section, source.line, at=at)


def best_first(candidate: Candidate) -> tuple[float, bool, int]:
    """Ties go to entries, and then to the later line."""
    return -candidate.score, isinstance(candidate.source, Observation), -candidate.number
