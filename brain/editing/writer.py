"""Run a write: lock, recover, save the person's work, then plan and commit."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

from brain.editing.hand_edits import commit_hand_edits, is_persons
from brain.editing.rescue import Rescue
from brain.editing.squashed import keep_decisions
from brain.errors import BrainError, Busy, Conflict
from brain.index import queries
from brain.index.access import Access
from brain.index.gaps import history_warnings
from brain.index.index import Index
from brain.index.snapshot import Snapshot
from brain.index.view import View
from brain.markdown.ids import is_document
from brain.store import erasure, files, git_locks, merge_driver, transaction
from brain.store.commits import Message
from brain.store.git import Git, GitFailed, Identity
from brain.store.journal import is_segment
from brain.store.locks import locked, wait_for_git
from brain.store.spares import Spares
from brain.store.status import Status
from brain.store.transaction import Outdated, Rewrite
from brain.times import Clock

_Result = TypeVar("_Result")
AGENT = Identity("agent", "agent@brain.invalid")
_MAX_ATTEMPTS = 20
# A view may not learn the path of a document that is closed to it.
_UNNAMED_SAVE = "a save by hand may have undone an earlier write; the workspace's owner can see it with `brain log`"


@dataclass
class WriteTransaction:
    """One attempt at a write, on a workspace whose files are all committed."""

    view: View
    warnings: list[str]
    segments: list[str] = field(default_factory=list)

    def commit(self, rewrites: Mapping[str, Rewrite], message: Message, author: Identity, journal: bool = False) -> str:
        """Commit the rewrites. With `journal`, the observations go along, so that a clone has the evidence too."""
        index, git = self.view.index, self.view.index.git
        created = [path for path, rewrite in rewrites.items() if rewrite.before is None and is_document(path)]
        if created and (ignored := git.would_ignore(created)):
            raise BrainError("git ignores this path, so it cannot be a document", "see .gitignore", ignored[0])
        recorded = {}
        if journal:
            sealed = index.journal.seal()
            recorded = {path: files.read(files.inside(index.root, path)) for path in (*self.segments, *sealed)}
        done = transaction.commit(git, rewrites, recorded, message, author, self.view.now)
        self.warnings += done.warnings
        # The write is safe by now. The next read catches the index up, should this fail.
        with suppress(sqlite3.Error, OSError, GitFailed):
            Spares(git).follow(rewrites, done.commit.id)
            index.follow_history(done.commit)
        if done.commit.id.startswith("00"):  # About one commit in 256.
            with suppress(GitFailed, OSError):
                git.pack_objects()
        return done.commit.id

    def commit_journal(self) -> None:
        """Commit every observation so far, if any is not committed."""
        self.segments = list(filter(is_segment, self.view.index.git.changed_paths()))
        if self.segments:
            self.commit({}, Message("Commit the journal", source="agent", action="journal"), AGENT, journal=True)


# Puts a merge commit's machine edits through the gate again. It lives in `sync`, above this layer.
MergeJudge = Callable[[WriteTransaction, str], object]


class Writer:
    def __init__(self, git: Git, clock: Clock, judge_merge: MergeJudge) -> None:
        # A connection of its own, so that no reader in this process waits for a write.
        self._index = Index(git.root, git)
        self._git = git
        self._clock = clock
        self._judge_merge = judge_merge
        self.rescue = Rescue(self._index, clock)
        self._status = Status(git, is_persons)

    def close(self) -> None:
        self._index.close()
        self._status.close()

    def distrust_events(self) -> None:
        """Make the next write ask git for hand edits."""
        self._status.distrust()

    @contextmanager
    def lock(self, wait: bool = True) -> Iterator[None]:
        with locked(files.local_folder(self._index.root) / "write.lock", self._index.head, wait):
            yield
            self.rescue.renew_spares()

    def recover_if_free(self) -> bool:
        """Finish a killed writer's commit, so that a reader sees all of it. A live writer is not waited for."""
        is_interrupted = transaction.is_interrupted(self._git) or erasure.is_interrupted(self._git)
        if (is_interrupted or self.rescue.is_due()) and self._git.exists:
            # What stops the recovery is for the next writer to report. The files can be read all the same.
            with suppress(Busy, GitFailed, OSError), self.lock(wait=False):
                return bool(self.recover(wait=False)) or not is_interrupted
        return False

    def recover(self, wait: bool = True) -> list[str]:
        repairs = erasure.recover(self._git, wait) + transaction.recover(self._git, wait)
        if repairs:
            self._index.distrust()
        self.rescue.run()
        return repairs

    def write(self, access: Access, work: Callable[[WriteTransaction], _Result]) -> _Result:
        """Run `work`, and again from the start if a person saved a file that it was about to change."""
        with self.lock():
            return self.write_locked(access, work)

    def write_locked(self, access: Access, work: Callable[[WriteTransaction], _Result]) -> _Result:
        warnings: list[str] = []
        outdated: list[str] = []
        for _ in range(_MAX_ATTEMPTS):
            # A killed `git init` can leave HEAD without the object store.
            if not self._git.exists or not (self._git.common / "objects").is_dir():
                self._git.init()
            warnings += [note for note in self.recover() if "by hand" in note]
            wait_for_git(lambda: git_locks.obstacle(self._git))
            merge_driver.install(self._git)
            changed = sorted({*self._status.changed_paths(), *outdated})
            try:
                result = self._index.use(lambda: work(self._begin(access, changed, warnings)))  # noqa: B023
            except Outdated as error:
                outdated = error.paths
                self.distrust_events()
            else:
                self._status.note_own_commits()
                return result
        raise Conflict("the files kept changing during the write", "try again")

    def _begin(self, access: Access, changed: list[str], warnings: list[str]) -> WriteTransaction:
        index = self._index
        index.refresh(may_scan=False)
        missing = history_warnings(index)
        hand = commit_hand_edits(index, changed, self._clock())
        warnings += hand.warnings
        index.follow_history(hand.commits[-1] if hand.commits else None)
        if kept := keep_decisions(index, self._clock()):
            index.follow_history(kept)
        index.take_in(filter(is_segment, changed))
        if warnings and not access.every_user:
            warnings[:] = [_UNNAMED_SAVE]
        warnings += self.rescue.take_notes() if access.every_user else ()
        segments = list(filter(is_segment, changed))
        shown = [*warnings, *missing] if missing else warnings
        write = WriteTransaction(View(Snapshot(index, self._clock()), access), shown, segments)
        if _judge_merges(write, self._judge_merge):
            write.view = View(Snapshot(index, self._clock()), access)
        self._restore_reverted_segments(write)
        return write

    def _restore_reverted_segments(self, write: WriteTransaction) -> None:
        lost = queries.reverted_segments(self._index)
        lost = [(path, blob) for path, blob in lost if not (self._index.root / path).exists()]
        if lost:
            contents = self._git.blobs([blob for _, blob in lost])
            rewrites = {path: Rewrite(None, data) for (path, _), data in zip(lost, contents, strict=True)}
            message = Message("Restore the observations that a revert took along", source="agent", action="journal")
            write.commit(rewrites, message, AGENT)


def _judge_merges(write: WriteTransaction, judge: MergeJudge) -> bool:
    index = write.view.index
    if merges := queries.unjudged_merges(index):
        for merge in merges:
            judge(write, merge)
        index.set_meta("judged", " ".join(merges))
    return bool(merges)
