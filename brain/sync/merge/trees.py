"""Merging two commits' files."""

from brain.errors import BrainError
from brain.index.closures import Closure
from brain.markdown.draft import Draft
from brain.markdown.ids import id_of, is_document, path_of
from brain.markdown.parse import parse
from brain.markdown.splice import splice
from brain.progress import batches
from brain.store.git import Git
from brain.store.objects import CommitHeader, Stored, store_commit
from brain.store.proposals import is_proposal
from brain.sync.merge.documents import merge_document
from brain.sync.merge.files import merge_file
from brain.sync.merge.sides import DocumentIds, MergeBase, Side
from brain.text.normalize import gist

_UNSEEN = CommitHeader(b"committer brain <brain@brain.invalid> 0 +0000\n", b"Brain-Source: agent\n")


def merge_base_of(git: Git, ours: str, theirs: str) -> MergeBase:
    """Find the merge base. Crossed histories, as through two remotes, have several, which are merged into one."""
    base, *others = git.merge_bases(ours, theirs) or [""]
    for other in others:
        base = store_commit(git, (base, other), _UNSEEN, Merged(merge_base_of(git, other, base)).contents)[0]
    return MergeBase(git, base or None, ours, theirs, (Side.of(git, ours, theirs), Side.of(git, theirs, ours)))


class Merged:
    """Merges two commits' files. `contents` is what to lay over theirs, so that they hold our changes too."""

    def __init__(self, merge_base: MergeBase) -> None:
        self._merge_base = merge_base
        self._sides = merge_base.our_side, merge_base.their_side
        self.contents: dict[str, bytes | Stored | None] = {}
        self.warnings: list[str] = []
        ours, theirs = merge_base.our_files, merge_base.their_files
        shared = [path for path in ours if path in theirs]
        renamed = {path for path in shared if any(id_of(path) in side.renames for side in self._sides)}
        self.contents |= {path: new for path, (_, new) in ours.items() if path not in theirs}
        for batch in batches([path for path in shared if path not in renamed], 50, "merging"):
            for path in batch:
                self._both_changed(path, ours[path][0], ours[path][1], theirs[path][1])
        for path in sorted(renamed):
            self._renamed(merge_base.ids_of(id_of(path)))

    def _both_changed(self, path: str, base: Stored | None, ours: Stored | None, theirs: Stored | None) -> None:
        if ours == theirs:
            return
        blobs = self._merge_base.git.blobs([stored.id if stored else "none:" for stored in (base, ours, theirs)])
        versions = [data or b"" for data in blobs]
        if ours is None or theirs is None:
            is_kept = self._outlives_deletion(path, versions, 0 if ours else 1)
            self.contents[path] = (ours or theirs) if is_kept else None
        elif ours.is_file and theirs.is_file and (merged := merge_file(path, versions, self._sides)) is not None:
            self.contents[path] = merged
        else:
            self.warnings.append(
                f"{path} was changed both here and on the remote in ways that do not merge. The remote's version"
                f" stands; `git show {self._merge_base.ours[:8]}:{path}` gives this one"
            )

    def _outlives_deletion(self, path: str, versions: list[bytes], editor: int) -> bool:
        """Whether a file deleted on one side and changed on the other stays. A person's deletion beats a machine."""
        if is_proposal(path):
            return False
        if is_document(path):
            base, edited = (parse(id_of(path), versions[n]) for n in (0, 1 + editor))
            removals = self._sides[1 - editor].changes(base, parse(base.id, b""))
            changes = self._sides[editor].changes(base, edited)
            if changes and all(not c.is_final or not c.after for c in changes) and any(c.is_final for c in removals):
                return False
            self.warnings.append(f"{path} was deleted on one machine and changed on another, so it stays")
        return True

    def _renamed(self, ids: DocumentIds) -> None:
        """Merge a document that one side moved. What the other side did to it follows it there."""
        ((base, ours, theirs),) = self._merge_base.versions([ids])
        target = path_of(ids.merged)
        if ids.ours == ids.theirs or ours is None or theirs is None:
            return  # Its new path has been dealt with like any other.
        other = path_of(ids.ours)
        if ids.doc not in (ids.ours, ids.theirs) and self._merge_base.our_files[other][0]:
            self.warnings.append(f"{path_of(ids.doc)} went into {other} here, and into {target} on the remote")
            return  # To follow it would take the whole of the one document into the other.
        # The side that moved it is the one to lay changes over, and by now that may be a merge itself.
        known = self.contents.get(target)
        moved = known if isinstance(known, bytes) else theirs if ids.merged == ids.theirs else ours
        if self._keep_apart(ids, base or b"", ours if ids.merged == ids.theirs else theirs, moved):
            return
        versions = (base or b"", ours, moved) if ids.merged == ids.theirs else (base or b"", moved, theirs)
        merged = merge_document(ids.doc, versions, self._sides)
        if merged is None:
            self.contents[path_of(ids.ours)] = ours
            self.warnings.append(f"{path_of(ids.doc)} was moved on one machine and cannot be read on another")
            return
        self.contents |= {path_of(ids.doc): None, target: merged}
        # Where both moved it, the remote's place counts. Ours goes, unless the remote has made one there.
        if other != target and other not in self._merge_base.their_files:
            self.contents[other] = None

    def _keep_apart(self, ids: DocumentIds, base: bytes, changed: bytes, moved: bytes) -> bool:
        """Take back the merge of a document whose readers the other side changed, and say whether it was one.

        Its `user` or `sensitivity` would otherwise open or close all that the other document holds.
        """
        is_theirs, target = ids.merged == ids.theirs, path_of(ids.merged)
        earlier = (self._merge_base.their_files if is_theirs else self._merge_base.our_files)[target][0]
        old, new, into = (parse(ids.doc, data) for data in (base, changed, moved))
        if earlier is None or Closure.of(new) in (Closure.of(old), Closure.of(into)):
            return False
        own = parse(ids.doc, self._merge_base.git.blobs([earlier.id])[0] or b"")
        brought = {gist(entry.text) for entry in old.entries} - {gist(entry.text) for entry in own.entries}
        draft = Draft(into)
        for slot in draft.slots:
            if slot.before and gist(slot.before.text) in brought:
                draft.put(slot, None)
        try:
            rest = splice(draft).data
        except BrainError:
            return False
        kept = path_of(ids.ours if is_theirs else ids.theirs)
        self.contents |= {path_of(ids.doc): None} | {kept: changed, target: rest}
        self.warnings.append(
            f"{kept} was merged into {target} on one machine and given other readers on another, so it stays apart"
        )
        return True
