"""Tell which documents are archived: those whose header says so, and all that is below them."""

from dataclasses import dataclass
from datetime import date

from brain.index.index import Index
from brain.index.names import Names
from brain.markdown.ids import ARCHIVE, WORKSPACE, user_document


@dataclass(frozen=True, order=True)
class Archived:
    """`doc` counts as archived from the day `since`, by the header of `by`. For a reader, `by` may be closed: empty."""

    since: date
    by: str
    doc: str

    def __str__(self) -> str:
        along = f" along with {self.by}" if self.by not in ("", self.doc) else ""
        return f"{self.doc} is archived{along}" + (f" (from {self.since})" if self.since > date.min else "")


def any_archived(index: Index) -> bool:
    return bool(index.db.value("SELECT 1 FROM documents WHERE archived_from IS NOT NULL LIMIT 1"))


def find_archived(index: Index, doc: str) -> Archived | None:
    """Find the header, on the document or above it, that archives it soonest."""
    if not any_archived(index):
        return None
    known = index.derived(_nothing_known, index.meta("names stamp"))
    if doc not in known:
        names, chain = Names(index), [doc]
        for current in chain:
            chain += [above for above in _above(names, current) if above not in chain]
        days = ((index.db.value("SELECT archived_from FROM documents WHERE id = ?", id), id) for id in chain)
        known[doc] = min((Archived(date.fromisoformat(day), id, doc) for day, id in days if day), default=None)
    return known[doc]


def _nothing_known(_: Index) -> dict[str, Archived | None]:
    return {}


def _above(names: Names, doc: str) -> list[str]:
    """List the parent; and the document whose lines these are, if a cap moved them here or they are one user's."""
    listing = names.get(doc)
    if listing is None or doc == WORKSPACE:
        return []
    found = names.matching(listing.parent) if listing.parent else []
    above = [found[0].id] if len(found) == 1 else []
    if listing.type == ARCHIVE:
        above += names.later_ids(doc.removeprefix(f"{ARCHIVE}/").rpartition("/")[0])
    elif listing.user:
        above.append(doc.removeprefix(user_document(listing.user, WORKSPACE) + "/"))
    return above
