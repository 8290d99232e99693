"""Bringing two histories to the same erasures, so that they can be merged."""

from collections.abc import Iterator

from brain.editing.handle import Handle
from brain.erase.follow import ErasureDiff
from brain.erase.run import follow
from brain.errors import BrainError
from brain.store import erasure, files
from brain.store.log import has_action
from brain.store.remote import Remote, copy_ref, fetch_head
from brain.store.repository import refuse_format
from brain.sync.commit_map import CommitMap, Node
from brain.text.normalize import short_hash


class Erasures:
    def __init__(self, handle: Handle, remote: Remote) -> None:
        self._handle = handle
        self._git = handle.index.git
        self._remote = remote
        local = files.local_folder(self._git.root)
        self._copy = local / "sync"
        # What is left to prune is noted on disk, so that the next sync does it if this one is killed.
        self._prune_owed = local / "prune-owed"
        self._remote_prune_owed = local / f"prune-owed-{short_hash(remote.name)}"
        self._made: set[str] = set()
        self.is_remote_stale = False
        self.notes: list[str] = []

    def join(self, ours: str, theirs: str) -> tuple[str, str] | None:
        """Put both tips on one history; `None` if this clone had to erase first, which also takes what was fetched."""
        if not has_action(self._git, "erase", ours, theirs):
            return ours, theirs
        commits = CommitMap(self._git, ours, theirs, local_refs=True)
        own, other = commits.behind(ours), commits.behind(theirs)
        is_stale, self.is_remote_stale = bool(commits.missed(own)), bool(commits.missed(other))
        unknown = ({node.key for node in other} & commits.records.keys()) - {node.key for node in own}
        if missed := (unknown | commits.missed(own)) - self._made:
            self._refuse_format()
            self._made |= missed
            files.write_synced(self._prune_owed, b"")
            local = set(commits.nodes.values()) - (set(other) - set(own))
            if self._follow_here(self._diff(commits, [n for n in commits.nodes.values() if n in local], missed)):
                return None
        if not is_stale and not self.is_remote_stale:
            return ours, theirs
        files.write_synced(self._prune_owed, b"")
        if self.is_remote_stale and not {node.key for node in other} <= {node.key for node in own}:
            theirs = self._follow_in_copy(self._diff(commits, other, commits.missed(other)))
        new = CommitMap(self._git, ours, theirs).joined(ours if self.is_remote_stale else theirs)
        return new[ours], new[theirs]

    def _refuse_format(self) -> None:
        try:
            refuse_format(self._git)
        except BrainError as error:
            message = f"something was erased on {self._remote.name}, and this clone cannot follow: {error.message}"
            raise BrainError(message, error.hint) from None

    def _diff(self, commits: CommitMap, nodes: list[Node], missed: set[str]) -> ErasureDiff:
        records = [record for key, record in commits.records.items() if key in missed]
        return ErasureDiff(self._git, list(commits.pairs(nodes)), records)

    def _follow_here(self, diff: ErasureDiff) -> bool:
        if not (choosers := list(diff.choosers())):
            return False
        self._remote.forget()
        with self._handle.writer.lock():
            self._handle.writer.recover()
            follow(self._git, choosers, self._handle.now())
        self.notes.append("something was erased in another clone, and is now erased here too")
        return True

    def _follow_in_copy(self, diff: ErasureDiff) -> str:
        """Erase in a copy of the remote's history, which has work that this clone has not seen. Return its tip."""
        root = self._copy
        files.discard_tree(root)
        root.mkdir()
        try:
            copy = copy_ref(self._git, self._remote.tracking, root)
            follow(copy, list(diff.choosers()), self._handle.now())
            return fetch_head(self._git, copy)
        finally:
            files.discard_tree(root)

    def before_replacing(self) -> None:
        files.write_synced(self._remote_prune_owed, b"")

    def prune_remote(self) -> Iterator[str]:
        """Drop the objects of a history that this clone replaced there, and say what is still to do."""
        if not self._remote_prune_owed.exists():
            return
        remote = self._remote
        if remote.others:
            yield f"{remote.name} has other refs, such as {remote.others[0]}, which may keep what was erased"
        if not remote.drop_old_objects():
            yield f"the history of {remote.name} is replaced; its host keeps the old objects until it prunes them"
        self._remote_prune_owed.unlink()

    def prune_local(self, is_pushed: bool) -> None:
        """Drop the old history's objects."""
        if self._prune_owed.exists():
            files.discard_tree(self._copy)
            if self.is_remote_stale and not is_pushed:
                self._remote.forget()
            with self._handle.writer.lock():
                self._handle.writer.recover()
                erasure.drop_old_objects(self._git)
            self._prune_owed.unlink()
