"""One try at a batch in a clone: it is pushed as it is, or taken back.

The push succeeds only if the remote is still where the batch began. So of two workers that apply the same messages one
is refused, whatever their leases say; it takes its commits back, syncs, and finds the observations there already.
"""

import json
import logging
from collections.abc import Iterable
from contextlib import suppress

from brain.editing.writer import WriteTransaction
from brain.errors import BrainError
from brain.fleet import streams
from brain.index.access import OWNER
from brain.store import erasure, files, transaction
from brain.store.journal import is_segment, observation_in
from brain.store.log import oldest_first
from brain.store.objects import tree
from brain.store.remote import Refused, Remote, sync_lock
from brain.workspace import Workspace, owners_handle

# What applying a batch can commit. Any other commit is somebody else's work.
_OWN_ACTIONS = ("consolidate", "journal", "prune")
_log = logging.getLogger("brain")


class Attempt:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._handle = owners_handle(workspace)
        self._git = self._handle.index.git
        self._record = workspace.path / streams.WORKED
        # The commit that the remote was last known to be at.
        self.pushed = ""

    def start(self, erasures: bytes) -> None:
        """Bring the clone to what the remote has. `erasures` changes whenever something is erased in Redis."""
        self._take_back()
        self._drop_copies(erasures)
        self.sync()

    def sync(self) -> None:
        synced = self._workspace.sync()
        if synced.status != "synced":
            raise BrainError("; ".join(synced.warnings) or "the remote cannot be reached")
        for warning in synced.warnings:
            _log.warning("%s: %s", self._git.root.name, warning)
        self.pushed = synced.commit

    def has(self, commit: str) -> bool:
        return self._git.contains(self._git.resolve(commit) or "none")

    def begin(self, ids: Iterable[str]) -> None:
        """Record the observations that are about to be applied, so that they can be taken back after a kill."""
        record = {"base": self.pushed, "ids": list(map(streams.id_hash, ids))}
        files.write_synced(self._record, json.dumps(record).encode())

    def push(self) -> bool:
        """Push the batch; `False` if the remote has moved on."""
        if any(map(is_segment, self._git.changed_paths())):
            self._handle.write(OWNER, WriteTransaction.commit_journal)
        with sync_lock(self._git):
            if (head := self._git.head()) and head != self.pushed:
                remote = Remote(self._git, "origin")
                try:
                    remote.push(head)
                except Refused:
                    if remote.fetch() == self.pushed:
                        raise
                    return False
                self.pushed = head
        return True

    def end(self) -> None:
        self._record.write_bytes(b"")

    def _take_back(self) -> None:
        """Undo an attempt that did not end; its messages are still in Redis.

        If anybody else has written to the clone since, all stays, and the next sync merges it.
        """
        if not (record := files.read(self._record)):
            return
        begun = json.loads(record)
        base, ids = begun["base"], set(begun["ids"])
        with sync_lock(self._git), self._handle.writer.lock():
            self._handle.writer.recover()
            with self._handle.index.journal.lock():
                head, live = self._git.head() or base, self._git.changed_paths()
                if self._is_all_ours(base, ids, live):
                    for path in live:
                        files.inside(self._git.root, path).unlink()
                    if head != base:
                        with suppress(transaction.Outdated):  # A person has saved a file just now.
                            transaction.advance(self._git, head, base)
        self._handle.close()
        self.end()

    def _drop_copies(self, erasures: bytes) -> None:
        """Delete what was taken back from git's objects and the index. If it was never pushed, no sync erases it."""
        seen = self._record.with_suffix(".erasures")
        if erasures and erasures != files.read(seen):
            with sync_lock(self._git), self._handle.writer.lock():
                self._handle.writer.recover()
                erasure.drop_copies(self._git)
            self._handle.close()
            files.write_synced(seen, erasures)

    def _is_all_ours(self, base: str, ids: set[str], live: list[str]) -> bool:
        git = self._git
        if not all(map(is_segment, live)) or not git.contains(base) or (live and tree(git, "HEAD", *live)):
            return False
        commits = oldest_first(git, "HEAD", after=base)
        if any(len(commit.parents) > 1 or commit.message.action not in _OWN_ACTIONS for commit in commits):
            return False
        added = [f.after for commit in commits for f in commit.files if is_segment(f.path) and f.after and not f.before]
        segments = (*git.blobs(added), *(files.read(git.root / path) for path in live))
        # What follows the last line end was torn.
        found = (observation_in(line) for data in segments for line in (data or b"").split(b"\n")[:-1])
        return all(observation and streams.id_hash(observation.id) in ids for observation in found)
