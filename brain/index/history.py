"""Index origins, removals and consumed observations, in one pass over the log."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC

from brain.errors import BrainError
from brain.index.database import Database
from brain.index.observations import READ
from brain.markdown.diff import Difference, compare, pair_up
from brain.markdown.ids import has_id, id_of
from brain.markdown.model import HEADER, Entry, statements
from brain.markdown.parse import parse
from brain.progress import batches
from brain.store.commits import Claim, Commit, FileChange, Message
from brain.store.git import Git
from brain.store.journal import is_segment
from brain.store.log import oldest_first
from brain.store.proposals import is_proposal, read_proposal
from brain.text.normalize import gist

_TABLES = (
    "claims",
    "citations",
    "consumed",
    "removals",
    "deletions",
    "renames",
    "last_readable",
    "stale_saves",
    "reverted_segments",
    "merges",
)
_BATCH = 200
_ANSWERS = ("approve", "reject")


def _continues(seen: str | None, commits: Sequence[Commit]) -> bool:
    """Tell whether first parents lead back to `seen`. Only then does a full pass meet commits in this order."""
    first_parents = {commit.id: commit.parents[0] for commit in commits if commit.parents}
    at = commits[-1].id if commits else None
    while at in first_parents:
        at = first_parents[at]
    return seen is not None and at == seen


class HistoryIndexer:
    def __init__(self, db: Database, git: Git) -> None:
        self._db = db
        self._git = git

    def catch_up(self, head: str | None, known: Commit | None = None) -> set[str] | None:
        """Read the commits up to `head`, and return the paths they changed; `None` if history had to be read anew.

        `known` is a commit that the caller has just made, which saves asking git for it.
        """
        paths: set[str] = set()
        # Another process may move the index on meanwhile, and not necessarily as far as `head`.
        while (seen := self._db.meta("head")) != head:
            commits = [known] if known and known.id == head and seen in known.parents else self._since(seen, head)
            if seen and not commits and self._git.contains(seen):
                break  # It is `head` that is out of date. Going back would hide commits from a writer.
            anew = not _continues(seen, commits)
            if anew and seen:
                commits = self._since(None, head)
            paths |= {change.path for commit in commits for change in commit.files}
            if self._store(seen, head, commits, anew):
                return None if anew else paths
        return paths

    def _store(self, seen: str | None, head: str | None, commits: list[Commit], anew: bool) -> bool:
        db = self._db
        with db.transaction():
            if db.meta("head") != seen:
                return False
            if anew:
                for table in _TABLES:
                    db.run(f"DELETE FROM {table}")
                db.run("INSERT OR IGNORE INTO pending SELECT num FROM observations")
                db.run("INSERT OR IGNORE INTO unread SELECT num FROM statements")
            for batch in batches(commits, _BATCH, "reading history"):
                needed = sorted({blob for commit in batch for blob in self._blobs_needed(commit)})
                blobs = dict(zip(needed, self._git.blobs(needed), strict=True))
                for commit in batch:
                    self._apply(commit, blobs)
            db.set_meta("head", head)
            db.set_meta("head time", commits[-1].at.timestamp() if commits else 0)
        return True

    def _since(self, seen: str | None, head: str | None) -> list[Commit]:
        return oldest_first(self._git, head, after=seen) if head else []

    def _blobs_needed(self, commit: Commit) -> list[str]:
        answered = commit.files if commit.message.action in _ANSWERS else ()
        proposals = [change.before for change in answered if is_proposal(change.path) and change.before]
        return proposals + [blob for change in self._edited(commit) for blob in (change.before, change.after) if blob]

    def _edited(self, commit: Commit) -> list[FileChange]:
        """List the documents of a person's commit, unless it only adds files and so removes or moves nothing."""
        changes = [c for c in commit.files if has_id(c.path)]
        if commit.message.source != "human" or not any(change.before for change in changes):
            return []
        return changes

    def _apply(self, commit: Commit, blobs: Mapping[str, bytes | None]) -> None:
        db, message = self._db, commit.message
        if changes := self._edited(commit):
            self._follow_person(commit, changes, blobs)
        self.follow_claims(message, commit.id)
        consumed = [(id,) for id in message.consumed]
        db.run_many("INSERT OR IGNORE INTO consumed VALUES (?)", consumed)
        db.run_many("DELETE FROM pending WHERE num = (SELECT num FROM observations WHERE id = ?)", consumed)
        self._mark_read(id.removeprefix(READ) for id in message.consumed if id.startswith(READ))
        if len(commit.parents) == 2:
            db.run("INSERT INTO merges VALUES (?)", commit.id)
        elif message.action not in ("", "hand", "stale-save"):
            db.run("DELETE FROM merges")
        if message.action == "undo":
            db.run("DELETE FROM stale_saves WHERE commit_id = ?", message.target)
        for change in commit.files:
            self._follow_file(commit, change, blobs)

    def follow_claims(self, message: Message, commit: str) -> None:
        """Take in what a commit moved, dropped and wrote."""
        db = self._db
        for old, new in message.moved:
            self._rename(old, new)
        carried = {claim.print for claim in message.wrote}
        for id in message.dropped:
            if db.value("SELECT print FROM claims WHERE id = ?", id) in carried:
                db.run("DELETE FROM claims WHERE id = ?", id)
            db.run("UPDATE claims SET live = 0 WHERE id = ?", id)
        for claim in message.wrote:
            self._claim(claim, commit)

    def _follow_file(self, commit: Commit, change: FileChange, blobs: Mapping[str, bytes | None]) -> None:
        db, message = self._db, commit.message
        if message.action == "stale-save":
            db.run("INSERT INTO stale_saves VALUES (?, ?, ?)", commit.id, change.path, commit.at.isoformat())
        elif message.action in _ANSWERS and is_proposal(change.path) and change.before:
            with suppress(BrainError):
                proposal = read_proposal(change.path, blobs[change.before] or b"")
                db.run_many("INSERT OR IGNORE INTO consumed VALUES (?)", ((READ + id,) for id in proposal.evidence))
                self._mark_read(proposal.evidence)
                for target in proposal.targets if message.action == "reject" else ():
                    if target.after:
                        self._remember_removal(target.doc, target.after, commit, json.dumps(proposal.evidence))
        elif is_segment(change.path):
            # Reverting an edit also deletes the observations committed with it, which nobody means to do.
            if change.after is None and "This reverts commit" in message.reason:
                db.run("REPLACE INTO reverted_segments VALUES (?, ?)", change.path, change.before)
            else:
                db.run("DELETE FROM reverted_segments WHERE path = ?", change.path)

    def _claim(self, claim: Claim, commit: str) -> None:
        at = claim.at.astimezone(UTC).isoformat()
        strength = (claim.strength.score, claim.strength.half_life) if claim.strength else (None, None)
        evidence = json.dumps(claim.evidence)
        row = (claim.id, claim.doc, claim.print, claim.origin, at, claim.key, evidence, claim.replaces, *strength)
        self._db.run("REPLACE INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)", *row, commit)
        self._cite(claim.evidence, claim.id)

    def _cite(self, evidence: Sequence[str], entry: str) -> None:
        self._db.run_many("INSERT OR IGNORE INTO citations VALUES (?, ?)", ((id, entry) for id in evidence))
        self._mark_read(evidence)

    def _mark_read(self, ids: Iterable[str]) -> None:
        query = "DELETE FROM unread WHERE num = (SELECT num FROM observations WHERE id = ?)"
        self._db.run_many(query, ((id,) for id in ids))

    def _follow_person(self, commit: Commit, changes: Sequence[FileChange], blobs: Mapping[str, bytes | None]) -> None:
        db = self._db
        before: list[Entry] = []
        after: list[Entry] = []
        for change in changes:
            old, new = self._versions(change, blobs)
            before += old
            after += new
        difference = compare(before, after)
        deleted = {id_of(change.path) for change in changes if change.after is None}
        rehomed = ((old.doc, new.doc) for old, new in difference.moved if old.doc in deleted and old.section != HEADER)
        heirs = Counter(rehomed)
        renamed = {old: new for (old, new), _ in reversed(heirs.most_common())}
        self._count_deletions(commit, difference)
        for entry in difference.removed:
            evidence = db.value("SELECT evidence FROM claims WHERE id = ?", entry.id) or "[]"
            db.run("UPDATE claims SET live = 0 WHERE id = ?", entry.id)
            self._remember_removal(entry.doc, entry.text, commit, evidence)
        for old_doc, new_doc in renamed.items():
            self._rename(old_doc, new_doc)
        for source, entry in difference.moved:
            move = "UPDATE OR REPLACE claims SET id = ?, doc = ? WHERE id = ? AND live"
            if db.run(move, entry.id, entry.doc, source.id).rowcount:
                self._cite(json.loads(db.value("SELECT evidence FROM claims WHERE id = ?", entry.id)), entry.id)
            if source.doc != entry.doc and source.doc not in renamed:
                self._remember_removal(source.doc, source.text, commit, "[]")
        # What this commit put back, left a copy of, or only gave a tag is not removed. A line that merely stands in
        # the file says nothing: on another branch a person may have removed it.
        touched = {gist(entry.text) for entry in (*difference.removed, *difference.added)}
        touched.update(gist(entry.text) for _, entry in difference.moved)
        standing = ((entry.doc, said) for entry in after if (said := gist(entry.text)) in touched)
        db.run_many("DELETE FROM removals WHERE doc = ? AND gist = ?", standing)

    def _versions(self, change: FileChange, blobs: Mapping[str, bytes | None]) -> tuple[list[Entry], list[Entry]]:
        """Read a file's entries before and after. An unreadable version is skipped, and changes nothing."""
        db, doc = self._db, id_of(change.path)
        readable = db.value("SELECT blob FROM last_readable WHERE doc = ?", doc)
        new = parse(doc, blobs[change.after] or b"") if change.after else None
        if new and not new._whole:
            db.run("REPLACE INTO last_readable VALUES (?, ?)", doc, readable or change.before)
            return [], []
        db.run("DELETE FROM last_readable WHERE doc = ?", doc)
        old = self._git.blobs([readable])[0] if readable else blobs[change.before] if change.before else None
        return statements(parse(doc, old or b"")), statements(new) if new else []

    def _count_deletions(self, commit: Commit, difference: Difference) -> None:
        """Count the machine lines that a person took out unasked. A correction is not a deletion."""
        query = "SELECT 1 FROM claims WHERE id = ? AND live"
        written = [entry for entry in difference.removed if entry.section != HEADER and self._db.value(query, entry.id)]
        if written and commit.message.action not in ("approve", "stale-save"):
            gone = (old for old, new in pair_up(written, difference.added) if old and not new)
            self._db.run_many("INSERT INTO deletions VALUES (?)", ((commit.at.isoformat(),) for _ in gone))

    def _rename(self, old: str, new: str) -> None:
        self._db.run("UPDATE OR REPLACE removals SET doc = ? WHERE doc = ?", new, old)
        self._db.run("REPLACE INTO renames VALUES (?, ?)", old, new)

    def _remember_removal(self, doc: str, text: str, commit: Commit, evidence: str) -> None:
        row = doc, gist(text), text, commit.at.isoformat(), evidence, commit.id
        self._db.run("REPLACE INTO removals VALUES (?, ?, ?, ?, ?, ?)", *row)
