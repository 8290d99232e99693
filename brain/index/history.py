"""Index origins, removals and consumed observations, in one pass over the log."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC

from brain.errors import BrainError
from brain.index.database import Database
from brain.index.observations import READ
from brain.index.removals import RemovalIndexer
from brain.index.successors import Successors
from brain.markdown.changed_part import parse_changed
from brain.markdown.diff import Difference, compare
from brain.markdown.ids import has_id, id_of, path_of
from brain.markdown.model import HEADER, Entry, statements
from brain.markdown.parse import parse
from brain.progress import batches
from brain.store.authorship import authorship, documents_to_read, entry_differences
from brain.store.commits import REMOVED, Claim, Commit, FileChange, Message, removal_marks
from brain.store.git import Git
from brain.store.journal import is_segment, observations_in
from brain.store.log import lacks_parents, merge_diffs, oldest_first, shallow_boundary
from brain.store.proposals import is_proposal, read_proposal
from brain.text.normalize import gist

_TABLES = (
    "claims",
    "citations",
    "consumed",
    "removals",
    "imports",
    "deletions",
    "renames",
    "successors",
    "last_readable",
    "stale_saves",
    "reverted_segments",
    "merges",
    "replayed",
    "doubtful",
)
_BATCH = 200
_ANSWERS = ("approve", "reject")
# Commits with these actions can come before a write has judged the merges and rebases behind them.
_BEFORE_JUDGING = ("", "hand", "stale-save")
_UNCLAIMED = "unclaimed:"
_Blobs = Mapping[str, bytes | None]


def _continues(seen: str | None, commits: Sequence[Commit]) -> bool:
    """Tell whether first parents lead back to `seen`. Only then does a full pass meet commits in this order."""
    first_parents = {commit.id: commit.parents[0] for commit in commits if commit.parents}
    at = commits[-1].id if commits else None
    while at in first_parents:
        at = first_parents[at]
    return seen is not None and at == seen


def _only_claimed(commit: Commit) -> dict[str, str]:
    """Name the blob of each document that a rewritten commit has claims in and does not change."""
    changed = {change.path for change in commit.files}
    paths = {path_of(claim.doc) for claim in commit.message.wrote} - changed if commit.is_rewritten else set()
    return {id_of(path): f"{commit.id}:{path}" for path in paths if has_id(path)}


def _blobs_needed(commit: Commit) -> list[str]:
    answered = commit.files if commit.message.action in _ANSWERS else ()
    proposals = [change.before for change in answered if is_proposal(change.path) and change.before]
    documents = [blob for change in documents_to_read(commit) for blob in (change.before, change.after) if blob]
    return [*proposals, *documents, *_only_claimed(commit).values()]


class HistoryIndexer:
    def __init__(self, db: Database, git: Git) -> None:
        self._db = db
        self._git = git
        self._removals = RemovalIndexer(db)
        self._successors = Successors(db)

    def catch_up(self, head: str | None, known: Commit | None = None) -> set[str] | None:
        """Read the commits up to `head`, and return the paths they changed; `None` if history had to be read anew.

        `known` is a commit that the caller has just made, which saves asking git for it.
        """
        paths: set[str] = set()
        # A fetch can deepen or cut the history and leave its head where it is.
        if (boundary := shallow_boundary(self._git)) != (self._db.meta("boundary") or ""):
            with self._db.transaction():
                self._forget()
                self._db.set_meta("boundary", boundary)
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
                self._forget()
            for batch in batches(commits, _BATCH, "reading history"):
                needed = sorted({blob for commit in batch for blob in _blobs_needed(commit)})
                blobs = dict(zip(needed, self._git.blobs(needed), strict=True))
                merges = self._merges_by_hand(batch)
                for commit in batch:
                    self._apply(commit, blobs)
                    if commit.id in merges:
                        self._removals.follow_merge(commit, merges[commit.id])
            db.set_meta("head", head)
            db.set_meta("head time", commits[-1].at.timestamp() if commits else 0)
        return True

    def _forget(self) -> None:
        db = self._db
        for table in _TABLES:
            db.run(f"DELETE FROM {table}")
        db.run("INSERT OR IGNORE INTO pending SELECT num FROM observations")
        db.run("INSERT OR IGNORE INTO unread SELECT num FROM statements")
        if db.meta("is shallow"):
            db.run("DELETE FROM meta WHERE name GLOB 'written *' OR name GLOB 'depth *'")
        db.run("DELETE FROM meta WHERE name IN ('head', 'is shallow')")

    def _since(self, seen: str | None, head: str | None) -> list[Commit]:
        return oldest_first(self._git, head, after=seen) if head else []

    def _merges_by_hand(self, commits: Sequence[Commit]) -> dict[str, list[Difference]]:
        """Compare each merge that a person's git made with its parents."""
        diffs = merge_diffs(self._git, [c.id for c in commits if c.parents[1:] and c.committer is not None])
        documents = [[change for change in diff.files if has_id(change.path) and change.before] for diff in diffs]
        # New files are read only where a line may have moved into them.
        for diff, changes in zip(diffs, documents, strict=True):
            changes += [change for change in diff.files if changes and has_id(change.path) and not change.before]
        found = defaultdict(list)
        for diff, difference in zip(diffs, entry_differences(self._git, documents), strict=True):
            found[diff.id].append(difference)
        return found

    def _apply(self, commit: Commit, blobs: _Blobs) -> None:
        db = self._db
        if not commit.parents:
            commit = self._begin_history(commit)
        self._follow_unjudged(commit)
        self._successors.forget_reused(commit)
        commit = self._with_later_ids(commit)
        message = self._follow_documents(commit, blobs)
        self.follow_claims(message, commit.id, commit.at.timestamp())
        self._successors.note_rival_renames(commit)
        marks = [id for id in message.consumed if id.startswith(REMOVED) and not self._is_consumed(id)]
        db.run_many("INSERT INTO replayed VALUES (?1, '', '', ?2, 0, ?1)", ((commit.id, mark) for mark in marks))
        self._consume(message.consumed)
        db.run_many("UPDATE doubtful SET waiting = 0 WHERE id = ?", ((id,) for id in message.consumed))
        self._mark_read(id.removeprefix(READ) for id in message.consumed if id.startswith(READ))
        if message.action == "undo":
            db.run("DELETE FROM stale_saves WHERE commit_id = ?", message.target)
        if message.is_import:
            db.run("REPLACE INTO imports VALUES (?)", commit.id)
        elif self._removals.undoes_import(message):
            self._consume([f"undone:{message.undone}"])
        for change in commit.files:
            self._follow_file(commit, change, blobs)

    def _with_later_ids(self, commit: Commit) -> Commit:
        """Let a person's or a replayed commit drop its lines under the ids that another clone's rename gave them."""
        message = commit.message
        if not message.dropped or message.moved or not (message.source == "human" or commit.is_rewritten):
            return commit
        return replace(commit, message=replace(message, dropped=self._successors.of_all(message.dropped)))

    def _consume(self, ids: Iterable[str]) -> None:
        rows = [(id,) for id in ids]
        self._db.run_many("INSERT OR IGNORE INTO consumed VALUES (?)", rows)
        self._db.run_many("DELETE FROM pending WHERE num = (SELECT num FROM observations WHERE id = ?)", rows)

    def _begin_history(self, commit: Commit) -> Commit:
        """Doubt the observations of a commit without a parent: nothing tells what became of them before it."""
        for change in (change for change in commit.files if is_segment(change.path) and change.after):
            found = list(observations_in(change.path, self._git.blobs([change.after or ""])[0] or b""))
            rows = ((o.id, gist(o._statement()) if o._is_claim else None, o._is_claim) for o in found)
            self._db.run_many("INSERT OR IGNORE INTO doubtful VALUES (?, ?, ?)", rows)
            self._consume(o.id for o in found)
        if not lacks_parents(self._git, commit):
            return commit
        self._db.set_meta("is shallow", True)
        # Without its parent, there is no diff to hold its trailers against.
        return replace(commit, message=replace(commit.message, wrote=())) if commit.is_rewritten else commit

    def _follow_unjudged(self, commit: Commit) -> None:
        """Keep the merges and the replayed edits that no write has followed."""
        db, is_merge = self._db, len(commit.parents) == 2
        is_write = not is_merge and commit.committer is None and commit.message.action not in _BEFORE_JUDGING
        if is_merge:
            db.run("INSERT INTO merges VALUES (?)", commit.id)
        elif is_write:
            db.run("DELETE FROM merges")
        for parent in commit.parents:
            if is_write:
                db.run("DELETE FROM replayed WHERE tip = ?", parent)
            else:
                db.run("UPDATE replayed SET tip = ? WHERE tip = ?", commit.id, parent)

    def _follow_documents(self, commit: Commit, blobs: _Blobs) -> Message:
        """Take in what a person did to the documents, and return the message with the trailers that hold."""
        changes = documents_to_read(commit)
        if not changes and not commit.is_rewritten:
            return commit.message
        named = {*commit.message.dropped, *(claim.id for claim in commit.message.wrote)} if commit.is_rewritten else ()
        versions = [self._versions(change, blobs, named) for change in changes]
        before, after = ([entry for both in versions for entry in both[n]] for n in (0, 1))
        untouched = (parse(doc, blobs[name] or b"") for doc, name in _only_claimed(commit).items())
        standing = {entry.id for entry in (*after, *(e for document in untouched for e in statements(document)))}
        difference = compare(before, after)
        found = authorship(commit, difference, standing, self._is_claimed)
        self._follow_placed_claims(commit.message, found.message)
        if commit.is_rewritten and commit.parents and not found.message.is_persons_word:
            self._note_replay(commit.id, found.message, difference)
            self._note_late_adoptions(commit, standing.union(entry.id for entry in before))
        self._removals.follow(commit, found.by_person, after)
        return found.message

    def _follow_placed_claims(self, named: Message, placed: Message) -> None:
        """Note the ids of the replayed lines that git put into a renamed file, since later commits name the old."""
        ids = {claim.id for claim in named.wrote}
        elsewhere = {claim.print: claim for claim in placed.wrote if claim.id not in ids}
        for old in named.wrote:
            if (new := elsewhere.get(old.print)) and new.doc != old.doc:
                self._successors.add((old.doc, new.doc), (old.id, new.id))

    def _is_claimed(self, id: str) -> bool:
        return bool(self._db.value("SELECT live FROM claims WHERE id = ?", id))

    def _is_surely_by_hand(self, id: str) -> bool:
        if (is_live := self._db.value("SELECT live FROM claims WHERE id = ?", id)) is not None:
            return not is_live
        return not self._is_consumed(_UNCLAIMED + id) and not self._db.meta("is shallow")

    def _is_consumed(self, id: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM consumed WHERE id = ?", id))

    def _note_replay(self, commit: str, message: Message, difference: Difference) -> None:
        """Note the machine's changes that may go against a person's on the history where they now stand."""
        db, claims = self._db, {claim.id: claim for claim in message.wrote}
        dropped = set() if message.source == "human" else set(message.dropped)
        removed = {entry.id for entry in difference.removed}
        found = [(e, True) for e in difference.removed if e.id in dropped and self._is_surely_by_hand(e.id)]
        # A fixup leaves a machine's lines without their trailers, and a later commit may rightly have replaced them.
        unclaimed = (e for e in difference.added if e.id not in claims and message.source != "human")
        self._consume(_UNCLAIMED + entry.id for entry in unclaimed)
        for entry in (entry for entry in difference.added if entry.id in claims):
            # A machine may go on editing its own line, however like a removed one it is.
            said = gist(entry.text) if claims[entry.id].replaces in removed else None
            query = "SELECT 1 FROM removals WHERE doc = ?1 AND (?2 IS NULL OR gist = ?2)"
            marks = removal_marks(self._successors.before(entry.doc), entry.text)
            if db.value(query, entry.doc, said) or any(map(self._is_consumed, marks)):
                found.append((entry, False))
        self._insert_replayed(commit, found)

    def _note_late_adoptions(self, commit: Commit, present: set[str]) -> None:
        """Note the lines that a person made theirs, where a rebase has put a machine's removal of them first."""
        query = "SELECT doc, commit_id FROM claims WHERE id = ? AND NOT live"
        for id in (id for id in commit.message.dropped if commit.message.source == "human" and id not in present):
            for doc, dropped_in in self._db.run(query, id).fetchall():
                entries = parse(doc, self._git.blobs([f"{dropped_in}^:{path_of(doc)}"])[0] or b"").entries
                # A commit that changes files may have meant to remove it, and a secret's removal leaves no mark.
                taken = (e for e in entries if e.id == id and not (commit.files and e.sensitivity == "sensitive"))
                self._insert_replayed(commit.id, [(entry, True) for entry in taken])

    def _insert_replayed(self, commit: str, found: Iterable[tuple[Entry, bool]]) -> None:
        rows = ((commit, e.doc, e.section, e.text, is_removal) for e, is_removal in found if e.section != HEADER)
        self._db.run_many("INSERT INTO replayed VALUES (?1, ?2, ?3, ?4, ?5, ?1)", rows)

    def follow_claims(self, message: Message, commit: str, at: float) -> None:
        """Take in what a commit moved, dropped and wrote."""
        db = self._db
        for old, new in message.moved:
            self._removals.rename(old, new, at)
        released = self._follow_renamed_claims(message) if message.wrote else []
        carried = {claim.print for claim in message.wrote}
        for id in message.dropped:
            if db.value("SELECT print FROM claims WHERE id = ?", id) in carried:
                db.run("DELETE FROM claims WHERE id = ?", id)
            db.run("UPDATE claims SET live = 0, commit_id = ? WHERE id = ? AND live", commit, id)
        for claim in message.wrote:
            self._claim(claim, commit)
        db.run_many("UPDATE claims SET live = 0, commit_id = ? WHERE id = ?", released)

    def _follow_renamed_claims(self, message: Message) -> list[tuple[str, str]]:
        """Note the claims' new ids. Return the commit and new id of each that another clone has ended meanwhile."""
        arrived = defaultdict(list)
        for claim in reversed(message.wrote):
            arrived[claim.doc, claim.print].append(claim)
        released, query = [], "SELECT doc, print, live, commit_id FROM claims WHERE id = ?"
        for id in message.dropped:
            for doc, print, is_live, ended_in in self._db.run(query, id).fetchall():
                if home := next((new for new in self._successors.of(doc) if new != doc and arrived[new, print]), None):
                    claim = arrived[home, print].pop()
                    self._successors.add((doc, claim.doc), (id, claim.id))
                    released += [] if is_live else [(ended_in, claim.id)]
        return released

    def _follow_file(self, commit: Commit, change: FileChange, blobs: _Blobs) -> None:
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
                        self._removals.remember(target.doc, target.after, commit, json.dumps(proposal.evidence))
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

    def _versions(self, change: FileChange, blobs: _Blobs, named: Collection[str]) -> tuple[list[Entry], list[Entry]]:
        """Read a file's entries before and after. An unreadable version is skipped, and changes nothing.

        Entries that the change does not bear on may be left out, but not those that are `named`.
        """
        db, doc = self._db, id_of(change.path)
        readable = db.value("SELECT blob FROM last_readable WHERE doc = ?", doc)
        before = self._git.blobs([readable])[0] if readable else blobs[change.before] if change.before else None
        after = blobs[change.after] if change.after else None
        old, new = parse_changed(doc, before or b"", after or b"")
        is_shortened = len(old.text.encode()) < len(before or b"")
        if is_shortened and not {e.id for both in (old, new) for e in statements(both)}.issuperset(named):
            old, new = parse(doc, before or b""), parse(doc, after or b"")
        if not new._whole:
            db.run("REPLACE INTO last_readable VALUES (?, ?)", doc, readable or change.before)
            return [], []
        db.run("DELETE FROM last_readable WHERE doc = ?", doc)
        return statements(old), statements(new)
