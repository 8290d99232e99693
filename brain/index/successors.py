"""Lead from the old id of a renamed or merged document, or of one of its entries, to the ids that it has since.

A decision can name an old id after the rename: it was made in another clone, or it answers an older proposal.
"""

from collections.abc import Iterable

from brain.index.database import Database
from brain.markdown.ids import has_id, id_of
from brain.store.commits import Commit

_CHAIN = "WITH RECURSIVE ids(id) AS (VALUES (?) UNION SELECT {} FROM successors JOIN ids ON {} = id) SELECT * FROM ids"


class Successors:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, id: str) -> list[str]:
        """List an id and its later ones. The old one counts too, since a merge may yet keep that file."""
        return self._db.column(_CHAIN.format("new", "old"), id)

    def of_all(self, ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(later for id in ids for later in self.of(id)))

    def before(self, id: str) -> list[str]:
        """List an id and its earlier ones."""
        return self._db.column(_CHAIN.format("old", "new"), id)

    def add(self, docs: tuple[str, str], ids: tuple[str, str]) -> None:
        """Note the old and the new id of what went from one document to another."""
        if self._db.value("SELECT 1 FROM successors WHERE old = ? AND new != ?", *ids):
            # Two clones moved it, and the merge may keep the other's place.
            # An entry's claim lives on in the place that loses, and must end with the one that stays.
            rivals = [] if ids == docs else [(id, ids[1]) for id in self.of(ids[0])[1:] if id != ids[1]]
            rows = [(docs[1], *pair) for pair in (ids[::-1], *rivals)]
            self._db.run_many("REPLACE INTO successors VALUES (?, ?, ?)", rows)
        self._db.run("REPLACE INTO successors VALUES (?, ?, ?)", docs[0], *ids)

    def forget_reused(self, commit: Commit) -> None:
        """Let an id that a commit gives to a new document mean that one."""
        self._db.run_many("DELETE FROM successors WHERE doc = ?", _created(commit))

    def note_rival_renames(self, commit: Commit) -> None:
        """Count a new id among the document's former ones if another clone had renamed it first."""
        rows = ((commit.at.timestamp(), id) for (id,) in _created(commit))
        self._db.run_many("REPLACE INTO renames SELECT old, new, ? FROM successors WHERE old = ?", rows)


def _created(commit: Commit) -> list[tuple[str]]:
    return [(id_of(change.path),) for change in commit.files if not change.before and has_id(change.path)]
