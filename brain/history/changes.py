"""Compare two versions of some documents, entry by entry."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from brain.markdown.diff import Difference, compare, pair_up
from brain.markdown.model import Document, Entry, statements
from brain.store.commits import Claim

Versions = Sequence[tuple[Document, Document]]


@dataclass(frozen=True)
class EntryChange:
    """One add, change, remove or move of an entry. `origin` is that of the new text, or of whoever removed it."""

    action: str
    doc: str
    section: str
    id: str
    before: str | None
    after: str | None
    origin: str
    previous_id: str | None = None


@dataclass(frozen=True)
class EntryPair:
    """An entry before and after; one of the two may be missing."""

    old: Entry | None
    new: Entry | None
    is_move: bool = False

    def as_change(self, claim_of: Callable[[str], Claim | None], remover: str) -> EntryChange:
        old, new = self.old, self.new
        entry = new or old
        assert entry is not None
        claim = claim_of(entry.id)
        return EntryChange(
            action="move" if self.is_move else "change" if old and new else "add" if new else "remove",
            doc=entry.doc,
            section=entry.section,
            id=entry.id,
            before=old.text if old else None,
            after=new.text if new else None,
            origin=remover if not new else claim.origin if claim else "hand",
            previous_id=old.id if old and new else None,
        )


def entry_pairs(versions: Versions, claim_of: Callable[[str], Claim | None]) -> list[EntryPair]:
    """What became of each entry. A file that cannot be read changes nothing."""
    readable = [(old, new) for old, new in versions if new._whole]
    difference = compare(
        (entry for old, _ in readable for entry in statements(old)),
        (entry for _, new in readable for entry in statements(new)),
    )
    return [*_edits(difference, claim_of), *(EntryPair(old, new, is_move=True) for old, new in difference.moved)]


def _edits(difference: Difference, claim_of: Callable[[str], Claim | None]) -> Iterator[EntryPair]:
    """Pair old entries with new. A machine says what it replaced; a person's rewording is told by likeness."""
    removed = {entry.id: entry for entry in difference.removed}
    added = []
    for entry in difference.added:
        claim = claim_of(entry.id)
        if claim and claim.replaces in removed:
            yield EntryPair(removed.pop(claim.replaces), entry)
        else:
            added.append(entry)
    yield from (EntryPair(old, new) for old, new in pair_up(list(removed.values()), added))
