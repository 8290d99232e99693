"""Sync with a remote: commit, fetch, merge, push, and again if somebody else pushed first."""

import logging
import random
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from brain import config
from brain.editing.hand_edits import is_persons
from brain.editing.handle import Handle, plain_errors
from brain.editing.passed_over import links
from brain.editing.writer import AGENT, WriteTransaction
from brain.errors import BrainError, Conflict
from brain.index.access import OWNER
from brain.store import files, transaction
from brain.store.commits import Message
from brain.store.git import Git
from brain.store.log import count_commits
from brain.store.objects import Stored, blob_id, differences, headed, store_commit
from brain.store.remote import Refused, Remote, Unreachable, sync_lock
from brain.sync.erasures import Erasures
from brain.sync.merge.sides import MergeBase
from brain.sync.merge.trees import Merged, merge_base_of

_MAX_ATTEMPTS = 30
_QUIET_ATTEMPTS = 1
_MAX_REFUSALS = 3
_log = logging.getLogger("brain")


@dataclass(frozen=True)
class Synced:
    """A sync's result: `synced` means that the remote has all that this clone had; `proposals` are new here."""

    status: Literal["synced", "unreachable"]
    pulled: int
    pushed: int
    proposals: tuple[str, ...]
    warnings: tuple[str, ...]
    commit: str


def sync(handle: Handle, remote: str) -> Synced:
    handle.refuse_past()
    with plain_errors(), sync_lock(handle.index.git):
        return _Sync(handle, remote).run()


class _Sync:
    def __init__(self, handle: Handle, remote: str) -> None:
        self._handle = handle
        self._git = handle.index.git
        self._warnings: list[str] = []
        self._pulled = self._pushed = self._refusals = 0
        self._head = ""
        handle.writer.distrust_events()
        self._known = self._open = handle.write(OWNER, self._settle)
        self._warnings += (f"{link}; {link.hint}" for link in links(self._git, self._git.changed_paths()))
        self._remote = Remote(self._git, remote)
        self._erasures = Erasures(handle, self._remote)

    def run(self) -> Synced:
        is_done = False
        try:
            is_done = any(self._attempt(number) for number in range(_MAX_ATTEMPTS))
            if not is_done:
                raise Conflict(f"others kept pushing to {self._remote.name} first", "sync again; nothing is lost")
            self._warnings += self._erasures.prune_remote()
        except Unreachable as error:
            self._warnings.append(f"{error}. All work is kept here, and the next sync sends it")
        finally:
            self._erasures.prune_local(is_done)
        warnings = tuple(dict.fromkeys((*self._erasures.notes, *self._warnings)))
        proposals = tuple(id for id in self._open if id not in self._known)
        status: Literal["synced", "unreachable"] = "synced" if is_done else "unreachable"
        return Synced(status, self._pulled, self._pushed, proposals, warnings, self._head)

    def _settle(self, write: WriteTransaction) -> list[str]:
        """List the open proposals. By now the write has committed hand edits and judged any merge."""
        write.commit_journal()
        self._warnings += write.warnings
        self._head = self._git.head() or ""
        return [proposal.id for proposal in write.view.proposals()]

    def _attempt(self, number: int) -> bool:
        if number - self._refusals > _QUIET_ATTEMPTS:
            _log.info("%s has moved on meanwhile: attempt %d of %d", self._remote.name, number + 1, _MAX_ATTEMPTS)
        time.sleep(random.uniform(0, 0.05 * number))
        fetched = self._remote.fetch()
        if fetched == self._head:
            return True
        if fetched is None and any(name.startswith("refs/heads/") for name in self._remote.others):
            self._warnings.append(f"{self._remote.name} has other branches, but not this one, which is added to it")
        if fetched and not self._take_in(fetched):
            return False
        return fetched == self._head or self._push(fetched)

    def _take_in(self, fetched: str) -> bool:
        """Make what was fetched a part of this clone's history. Say whether that could be done at this attempt."""
        ours = self._head
        joined = self._erasures.join(ours, fetched)
        if joined and joined[0] == ours and self._git.merge_base(*joined) == joined[1]:
            return True
        is_merged = joined is not None and self._handle.write(OWNER, lambda write: self._merge(write, ours, *joined))
        self._open = self._handle.write(OWNER, self._settle)
        return is_merged

    def _merge(self, write: WriteTransaction, planned_on: str, ours: str, theirs: str) -> bool:
        git = self._git
        head = git.head() or ""
        if ours != planned_on and head != planned_on:
            return False  # A commit came since the old history was replayed.
        ours = head if ours == planned_on else ours
        self._warnings += write.warnings
        base = git.merge_base(ours, theirs)
        _refuse_unfit(git, self._remote.name, base, ours, theirs)
        target = theirs if base == ours else ours if base == theirs else self._merged(write, ours, theirs)
        if target != head:
            changes = {path: old for path, (old, _) in differences(git, head, target).items()}
            _refuse_to_overwrite(git, head, changes)
            self._warnings += transaction.advance(git, head, target).warnings
            write.view.index.follow_history()
            write.view.index.take_in(changes)
        self._pulled += count_commits(git, theirs, ours)
        return True

    def _merged(self, write: WriteTransaction, ours: str, theirs: str) -> str:
        """Store a merge commit. The remote is its first parent, so that its line of history only ever grows."""
        merge_base = merge_base_of(self._git, ours, theirs)
        _refuse_file_for_folder(merge_base)
        merged = Merged(merge_base)
        self._warnings += merged.warnings
        _, heading = headed(Message("Merge with the remote", source="agent", action="sync"), AGENT, write.view.now)
        return store_commit(self._git, (theirs, ours), heading, merged.contents)[0]

    def _push(self, fetched: str | None) -> bool:
        remote = self._remote
        replacing = fetched if fetched and self._git.merge_base(fetched, self._head) != fetched else None
        if replacing and not self._erasures.is_remote_stale:
            return False  # A person reset the branch meanwhile. Only an erasure may replace a history.
        count = count_commits(self._git, self._head, fetched)
        if replacing:
            self._erasures.before_replacing()
        try:
            remote.push(self._head, replacing)
        except Refused:
            self._refusals += remote.fetch() == fetched
            if self._refusals == _MAX_REFUSALS:
                raise
            return False
        self._pushed = count
        if fetched is None and not remote.others:
            remote.make_default()
        return True


def _refuse_unfit(git: Git, remote: str, base: str | None, ours: str, theirs: str) -> None:
    """Refuse a wrong or unreadable workspace, which would leave this one unable to sync again."""
    (settings,) = git.blobs([f"{theirs}:{config.FILE}"])
    if base is None and count_commits(git, ours) > 1 and (settings is not None or count_commits(git, theirs) > 1):
        hint = "check the address; to join the two all the same, run `git pull --allow-unrelated-histories`"
        raise BrainError(f"{remote} holds a history that this workspace was never part of", hint)
    try:
        config.load_config(settings or b"")
    except BrainError as error:
        raise BrainError(f"on {remote}, {error}", error.hint or "mend it in the clone that it came from") from None
    if settings is None and base is not None:
        raise BrainError(f"{remote} has no {config.FILE} any more", "restore it in the clone that deleted it")


def _refuse_file_for_folder(merge_base: MergeBase) -> None:
    """Refuse a path that is a file on one side and a folder on the other. Git would silently keep one."""
    paths = {path for side in (merge_base.our_files, merge_base.their_files) for path, (_, new) in side.items() if new}
    if both := paths & {str(folder) for path in paths for folder in PurePosixPath(path).parents}:
        raise BrainError("this is a file on one side and a folder on the other", "rename yours", min(both))


def _refuse_to_overwrite(git: Git, head: str, changes: Mapping[str, Stored | None]) -> None:
    """Refuse to overwrite a person's uncommitted file. Brain's own kinds of file have just been committed."""
    for path, old in changes.items():
        if not is_persons(path) and blob_id(files.read(git.root / path), head) != (old and old.id):
            raise BrainError("the remote changes this file, and so have you", "commit it with git, or move it", path)
    in_the_way = [path for path, old in changes.items() if old is None and (git.root / path).is_file()]
    if in_the_way and (ignored := git.would_ignore(in_the_way)):
        raise BrainError("the remote adds a file where you have one that git ignores", "move yours", ignored[0])
