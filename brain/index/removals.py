"""Index what a person's change removed, moved and wrote."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from brain.index.database import Database
from brain.index.successors import Successors
from brain.markdown.diff import Difference, pair_up
from brain.markdown.model import HEADER, Entry
from brain.store.authorship import rehomed
from brain.store.commits import Commit, Message
from brain.text.normalize import gist


class RemovalIndexer:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._successors = Successors(db)

    def follow(self, commit: Commit, difference: Difference, after: Sequence[Entry]) -> None:
        """Take in a person's part of a commit. `after` has the entries of the documents that it changed."""
        db = self._db
        # Of the header only the name tells, since unrelated documents share a type or a parent.
        moved = rehomed(commit, difference)
        heirs = ((old.doc, new.doc) for old, new in moved if old.section != HEADER or old.text.startswith("name: "))
        renamed = {old: new for (old, new), _ in reversed(Counter(heirs).most_common())}
        # Moving a line does not take back its removal in another clone.
        put_back = [entry for source, entry in difference.moved if not self._was_removed(source)]
        is_undoing = self.undoes_import(commit.message)
        meant = [entry for entry in difference.removed if not (is_undoing and self._is_withdrawn(commit, entry))]
        self._count_deletions(commit, meant, difference.added)
        for entry in meant:
            self._remember_entry(entry, commit)
        self._release(entry.id for entry in (*difference.removed, *difference.added))
        for old_doc, new_doc in renamed.items():
            self.rename(old_doc, new_doc, commit.at.timestamp())
        dropped = set(commit.message.dropped)
        for source, entry in difference.moved:
            if source.doc in renamed:
                self._successors.add((source.doc, entry.doc), (source.id, entry.id))
            move = "UPDATE OR REPLACE claims SET id = ?, doc = ? WHERE id = ? AND live"
            if source.id not in dropped and db.run(move, entry.id, entry.doc, source.id).rowcount:
                evidence = json.loads(db.value("SELECT evidence FROM claims WHERE id = ?", entry.id))
                db.run_many("INSERT OR IGNORE INTO citations VALUES (?, ?)", ((id, entry.id) for id in evidence))
            if source.doc != entry.doc and source.doc not in renamed:
                self.remember(source.doc, source.text, commit, "[]")
        # What this commit put back, left a copy of, or only gave a tag is not removed. A line that merely stands in
        # the file says nothing: on another branch a person may have removed it.
        touched = {gist(entry.text) for entry in (*difference.removed, *difference.added, *put_back)}
        standing = [(entry.doc, said) for entry in after if (said := gist(entry.text)) in touched]
        homes = {doc: self._successors.of(doc) for doc in {doc for doc, _ in standing}}
        rows = ((home, said) for doc, said in standing for home in homes[doc])
        db.run_many("DELETE FROM removals WHERE doc = ? AND gist = ?", rows)

    def follow_merge(self, commit: Commit, from_parents: Sequence[Difference]) -> None:
        """Take in the lines that a person took out while making or amending a merge."""
        added = {(entry.doc, gist(entry.text)) for difference in from_parents for entry in difference.added}
        lost = Counter(entry.id for difference in from_parents for entry in difference.removed)
        for entry in (entry for difference in from_parents for entry in difference.removed):
            if (entry.doc, gist(entry.text)) in added or self._was_removed(entry):
                continue
            # A line that only one parent had may have been replaced by the other, or have lost a conflict with it.
            query = "SELECT live AND key IS NULL AND replaces IS NULL FROM claims WHERE id = ?"
            is_uncontested = entry.section != HEADER and self._db.value(query, entry.id) != 0
            if lost[entry.id] == len(commit.parents) or is_uncontested:
                self._remember_entry(entry, commit)
                self._release([entry.id])

    def _was_removed(self, entry: Entry) -> bool:
        query, said = "SELECT 1 FROM removals WHERE doc = ? AND gist = ?", gist(entry.text)
        return any(self._db.value(query, doc, said) for doc in self._successors.of(entry.doc))

    def undoes_import(self, message: Message) -> bool:
        return message.undoes_import(lambda id: bool(self._db.value("SELECT 1 FROM imports WHERE commit_id = ?", id)))

    def _is_withdrawn(self, commit: Commit, entry: Entry) -> bool:
        """Tell whether the entry goes because its import is undone, which says nothing against the entry."""
        query = "SELECT origin = 'record' FROM claims WHERE id = ?"
        return not commit.is_rewritten or self._db.value(query, entry.id) != 0

    def _count_deletions(self, commit: Commit, removed: Sequence[Entry], added: list[Entry]) -> None:
        """Count the machine lines that a person took out unasked. A correction is not a deletion."""
        query = "SELECT 1 FROM claims WHERE id = ? AND live"
        written = [entry for entry in removed if entry.section != HEADER and self._db.value(query, entry.id)]
        if written and commit.message.action not in ("approve", "stale-save"):
            gone = (old for old, new in pair_up(written, added) if old and not new)
            self._db.run_many("INSERT INTO deletions VALUES (?)", ((commit.at.isoformat(),) for _ in gone))

    def _release(self, ids: Iterable[str]) -> None:
        self._db.run_many("UPDATE claims SET live = 0 WHERE id = ?", ((id,) for id in self._successors.of_all(ids)))

    def rename(self, old: str, new: str, at: float) -> None:
        self._db.run("UPDATE OR REPLACE removals SET doc = ? WHERE doc = ?", new, old)
        self._db.run("REPLACE INTO renames VALUES (?, ?, ?)", old, new, at)
        self._successors.add((old, new), (old, new))

    def _remember_entry(self, entry: Entry, commit: Commit) -> None:
        evidence = self._db.value("SELECT evidence FROM claims WHERE id = ?", entry.id) or "[]"
        self.remember(entry.doc, entry.text, commit, evidence)

    def remember(self, doc: str, text: str, commit: Commit, evidence: str) -> None:
        row = gist(text), text, commit.at.isoformat(), evidence, commit.id
        rows = [(home, *row) for home in self._successors.of(doc)]
        self._db.run_many("REPLACE INTO removals VALUES (?, ?, ?, ?, ?, ?)", rows)
