"""The one function that commits, and the recovery of a commit that was cut short.

The branch moves before any file does, so a machine's line is never in a file without its commit:
1. the new bytes are staged under `.brain/write`, and the commit is stored;
2. the intent is recorded, after which recovery would finish the write;
3. the branch moves;
4. each staged file is swapped with the real one;
5. git's index follows, and the folder is kept as `.brain/written` with the bytes it displaced.
"""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from brain.errors import BrainError
from brain.store import files, gitlocks
from brain.store.commits import Commit, Message
from brain.store.git import Git, GitFailed, Identity
from brain.store.objects import blob_id, build_commit
from brain.store.placing import place, restore_save

_INTENT = "intent.json"


@dataclass(frozen=True)
class Rewrite:
    """The bytes that a file held when a change was planned, and those it is to hold; `None` for no file."""

    before: bytes | None
    after: bytes | None


@dataclass(frozen=True)
class Committed:
    commit: Commit
    warnings: tuple[str, ...]


class Outdated(Exception):
    """The plan was made on files or a branch that a person has changed since."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths


def commit(
    git: Git,
    rewrites: Mapping[str, Rewrite],
    recorded: Mapping[str, bytes | None],
    message: Message,
    author: Identity,
    at: datetime,
) -> Committed:
    """Commit `rewrites` and write them to their files, with `recorded`, which the files hold already.

    The caller holds the write lock.
    """
    folder = files.local_folder(git.root) / "write"
    targets = {path: files.inside(git.root, path) for path in rewrites}
    folder.mkdir()
    parent = git.head()
    try:
        for number, (path, rewrite) in enumerate(rewrites.items()):
            if rewrite.after is not None:
                files.write_synced(folder / str(number), rewrite.after, like=targets[path])
        contents = {**recorded, **{path: rewrite.after for path, rewrite in rewrites.items()}}
        executable = {path for path in contents if os.name == "posix" and os.access(git.root / path, os.X_OK)}
        made = build_commit(git, parent, contents, executable, message, author, at)
        _recheck(made, rewrites, targets)
        written = [[path, blob_id(rewrite.before, made.id)] for path, rewrite in rewrites.items()]
        intent = {"commit": made.id, "parent": parent, "written": written, "paths": list(contents)}
        files.write_synced(folder / _INTENT, json.dumps(intent).encode())
        files.sync_folder(folder)
        files.sync_folder(folder.parent)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    try:
        gitlocks.move_branch(git, made.id, parent)
    except (GitFailed, OSError):
        gitlocks.clear_ref_locks(git, made.id, (folder / _INTENT).stat().st_mtime)
        if git.head() != made.id:
            _drop(folder)
            if git.head() != parent or gitlocks.obstacle(git):
                raise Outdated([]) from None
            raise
    return Committed(made, tuple(_finish(git, folder, dict(enumerate(rewrites.items())), list(contents))))


def _recheck(made: Commit, rewrites: Mapping[str, Rewrite], targets: Mapping[str, Path]) -> None:
    """Each file must be as the plan saw it, in the last commit and on disk; or a person's change would pass as ours."""
    committed = {change.path: change.before for change in made.files}
    stale = [
        path
        for path, rewrite in rewrites.items()
        if committed.get(path, blob_id(rewrite.after, made.id)) != blob_id(rewrite.before, made.id)
        or files.read(targets[path]) != rewrite.before
    ]
    if stale:
        raise Outdated(stale)


def _finish(git: Git, folder: Path, unplaced: Mapping[int, tuple[str, Rewrite]], paths: list[str]) -> list[str]:
    warnings = []
    for number, (path, rewrite) in unplaced.items():
        if not place(files.inside(git.root, path), folder / str(number), rewrite.before, rewrite.after):
            warnings.append(f"{path} was saved by hand during the write; where the two differ, the saved text stands")
    for parent in {(git.root / path).parent for path, _ in unplaced.values()}:
        with suppress(FileNotFoundError):
            files.sync_folder(parent)
    gitlocks.update_index(git, paths)
    warnings += _restore_late_saves(git, folder)
    kept = folder.with_name("written")
    if kept.exists():
        _drop(kept)
    folder.rename(kept)
    return warnings


def _drop(folder: Path) -> None:
    (folder / _INTENT).unlink(missing_ok=True)
    shutil.rmtree(folder)


def _restore_late_saves(git: Git, folder: Path) -> list[str]:
    """An editor that opened a file before the swap writes into the displaced one."""
    record = files.read(folder / _INTENT)
    intent = json.loads(record) if record else {"written": []}
    restored = []
    for number, (path, before) in enumerate(intent["written"]):
        staged = folder / str(number)
        if before and blob_id(files.read(staged), before) not in (None, before):
            restore_save(files.inside(git.root, path), staged, git.blobs([before])[0] or b"")
            restored.append(f"{path} was saved by hand during a write; the saved lines are kept")
    return restored


def is_interrupted(git: Git) -> bool:
    """Whether a write is under way or was cut short."""
    return os.path.isdir(f"{git.root}/{files.LOCAL}/write")


def recover(git: Git) -> list[str]:
    """Finish or drop an interrupted write, and say what was done. The caller holds the write lock."""
    folder = files.local_folder(git.root) / "write"
    repairs = _restore_late_saves(git, folder.with_name("written"))
    if not folder.exists():
        return repairs
    record = files.read(folder / _INTENT)
    if record is None:
        _drop(folder)
        return [*repairs, "dropped a write that was cut short before its commit"]
    intent = json.loads(record)
    made, parent = intent["commit"], intent["parent"]
    locks = gitlocks.clear_index_lock(git) + gitlocks.clear_ref_locks(git, made, (folder / _INTENT).stat().st_mtime)
    repairs += [f"removed our own stale {lock}" for lock in locks]
    if git.head() == parent:
        # Always forwards: the git process of a killed writer may be alive, and about to do the same.
        with suppress(BrainError):
            gitlocks.move_branch(git, made, parent)
    if not git.contains(made):
        _drop(folder)
        return [*repairs, "dropped a write that was cut short and never acknowledged"]
    unplaced = {}
    versions = git.blobs([name for path, before in intent["written"] for name in (before or "none:", f"{made}:{path}")])
    for number, (path, _) in enumerate(intent["written"]):
        rewrite = Rewrite(*versions[2 * number : 2 * number + 2])
        # A staged file that no longer holds the new bytes has been swapped in.
        if files.read(folder / str(number)) == rewrite.after:
            unplaced[number] = (path, rewrite)
    return [*repairs, *_finish(git, folder, unplaced, intent["paths"]), f"finished the interrupted commit {made[:8]}"]
