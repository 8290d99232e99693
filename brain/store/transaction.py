"""Commit, and recover a commit that was cut short. No other function commits.

The branch moves before any file does, so a machine's line is never in a file without its commit:
1. the new bytes are staged under `.brain/write`, and the commit is stored;
2. the intent is recorded, after which recovery would finish the write;
3. the branch moves;
4. each staged file is swapped with the real one;
5. git's index follows, and the folder is kept as `.brain/written` with the bytes it displaced.
"""

import json
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from brain.errors import BrainError, Busy
from brain.markdown.ids import is_document
from brain.markdown.merge import merge
from brain.store import files, git_locks, reflog, spelling
from brain.store.commits import Commit, FileChange, Message
from brain.store.file_swap import place, restore_save, was_raced
from brain.store.git import Git, GitFailed, Identity
from brain.store.locks import wait_for_git
from brain.store.log import read_commits
from brain.store.objects import blob_id, build_commit, clear_leftovers, differences, read_changes

INTENT = "intent.json"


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
    contents = {**recorded, **{path: rewrite.after for path, rewrite in rewrites.items()}}
    parent = git.head()

    def build() -> Commit:
        return build_commit(git, parent, contents, _executable(git, contents), message, author, at)

    return _carry_out(git, parent, build, rewrites, list(contents))


def advance(git: Git, head: str, to: str) -> Committed:
    """Move the branch and the files from `head` to a commit that is stored already. The caller holds the write lock."""
    changed = differences(git, head, to)
    for path, versions in changed.items():
        is_local = any(part.lower().rstrip(". ") in (".git", "git~1", files.LOCAL) for part in path.split("/"))
        if is_local or not all(version.is_file for version in versions if version):
            raise BrainError("brain does not write links, submodules or hidden state", "use `git pull` for it", path)
    changes = [FileChange(path, old and old.id, new and new.id) for path, (old, new) in changed.items()]
    rewrites = {path: Rewrite(*both) for path, both in zip(changed, read_changes(git, changes), strict=True)}
    executable = {path for path, (_, new) in changed.items() if new and new.mode == "100755"}
    (made,) = read_commits(git, to)
    if git.head() != head:
        raise Outdated([])
    return _carry_out(
        git, head, lambda: replace(made, files=changes), rewrites, list(rewrites), executable, reflog.SYNC
    )


def _carry_out(
    git: Git,
    parent: str | None,
    build: Callable[[], Commit],
    rewrites: Mapping[str, Rewrite],
    paths: list[str],
    executable: Collection[str] = (),
    reason: str = "brain",
) -> Committed:
    folder = files.local_folder(git.root) / "write"
    targets = {path: files.inside(git.root, path) for path in rewrites}
    for target in targets.values():
        _need_writable(target)
    if folder.exists():  # An earlier commit of this write is not tidied up yet.
        raise Outdated([])
    deleted = [path for path, rewrite in rewrites.items() if rewrite.after is None]
    if respelled := spelling.renamed(git.root, _created(rewrites), deleted):
        rewrites = {path: rewrites[path] for path in deleted} | dict(rewrites)  # The old name has to go first.
    folder.mkdir()
    try:
        for number, (path, rewrite) in enumerate(rewrites.items()):
            if rewrite.after is not None:
                files.write_synced(folder / str(number), rewrite.after, like=targets[path])
            if path in executable:
                (folder / str(number)).chmod(0o755)
        made = build()
        _recheck(made, {path: rewrite for path, rewrite in rewrites.items() if path not in respelled}, targets)
        written = [[path, blob_id(rewrite.before, made.id)] for path, rewrite in rewrites.items()]
        intent = {"commit": made.id, "parent": parent, "written": written, "paths": paths}
        files.write_synced(folder / INTENT, json.dumps(intent).encode())
        files.sync_folder(folder)
        files.sync_folder(folder.parent)
    except BaseException:
        with suppress(OSError):
            drop_folder(folder)
        raise
    try:
        git_locks.move_branch(git, made.id, parent, reason)
    except (GitFailed, OSError):
        if git.head() != made.id:
            git_locks.clear_stale_locks(git)
            drop_folder(folder)
            if git.head() != parent or git_locks.obstacle(git):
                raise Outdated([]) from None
            raise
    warnings: list[str] = []
    try:
        warnings += _place_all(git, folder, rewrites)
    except OSError as error:
        raise BrainError(
            f"commit {made.id[:8]} is made, but its files could not be written: {error.strerror or error}",
            "check the disk and its permissions; the next read or write finishes it",
            kind="storage",
        ) from error
    try:
        warnings += _close(git, folder, made.id, rewrites, paths)
    except (Busy, GitFailed, OSError) as error:
        # The commit and the files are on disk, so to report a failure would be false.
        warnings.append(f"the write is saved, and the next one tidies up after it: {error}")
    return Committed(made, tuple(warnings))


def _created(rewrites: Mapping[str, Rewrite]) -> list[str]:
    return [path for path, rewrite in rewrites.items() if rewrite.before is None and is_document(path)]


def _need_writable(target: Path) -> None:
    """Refuse now what could not be finished once the branch has moved."""
    folder = next(parent for parent in target.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise BrainError(
            "this is not a folder that can be written to", "check it and its permissions", str(folder), kind="storage"
        )


def _executable(git: Git, paths: Iterable[str]) -> set[str]:
    return {path for path in paths if os.name == "posix" and os.access(git.root / path, os.X_OK)}


def _recheck(made: Commit, rewrites: Mapping[str, Rewrite], targets: Mapping[str, Path]) -> None:
    """Refuse a file that changed since the plan, in git or on disk: a person's change would pass as ours."""
    committed = {change.path: change.before for change in made.files}
    stale = [
        path
        for path, rewrite in rewrites.items()
        if committed.get(path, blob_id(rewrite.after, made.id)) != blob_id(rewrite.before, made.id)
        or files.read(targets[path]) != rewrite.before
    ]
    if stale:
        raise Outdated(stale)


def _place_all(git: Git, folder: Path, rewrites: Mapping[str, Rewrite]) -> list[str]:
    warnings = []
    for number, (path, rewrite) in enumerate(rewrites.items()):
        file = _unless_linked(git, path)
        if file is None or not place(file, folder / str(number), rewrite.before, rewrite.after):
            warnings.append(f"{path} was saved by hand during the write; where the two differ, the saved text stands")
    spelling.respell(git.root, _created(rewrites))
    for parent in {(git.root / path).parent for path in rewrites}:
        with suppress(FileNotFoundError, NotADirectoryError):
            files.sync_folder(parent)
    return warnings


def _unless_linked(git: Git, path: str) -> Path | None:
    """Return the file, unless a person has put a link there since, which must not hold up every later write."""
    try:
        return files.inside(git.root, path)
    except BrainError:
        return None


def _close(
    git: Git, folder: Path, made: str, rewrites: Mapping[str, Rewrite], paths: list[str], wait: bool = True
) -> list[str]:
    git_locks.update_index(git, paths, wait, tidy=made.startswith("0"))  # About one commit in 16.
    if (head := git.head()) != made:
        _commit_again(git, made, head, rewrites)
    kept = folder.with_name("written")
    warnings = _restore_late_saves(git, folder) + _restore_late_saves(git, kept)
    if kept.exists():
        drop_folder(kept)
    folder.rename(kept)
    return warnings


def _commit_again(git: Git, made: str, head: str | None, rewrites: Mapping[str, Rewrite]) -> None:
    """Commit our change again if a person's `git commit`, made before git's index followed ours, undid it.

    The files still hold it, and it would pass as the person's.
    """
    contents = {}
    for (path, rewrite), committed in zip(rewrites.items(), git.blobs([f"{head}:{p}" for p in rewrites]), strict=True):
        on_disk = files.read(git.root / path)
        if (again := _laid_over(rewrite, committed)) != committed and _laid_over(rewrite, on_disk) == on_disk:
            contents[path] = again
    if contents:
        (first,) = read_commits(git, made)
        author = Identity.of(git.text("log", "-1", "--no-show-signature", "--format=%an <%ae>", made, "--"))
        second = build_commit(git, head, contents, _executable(git, contents), first.message, author, first.at)
        git_locks.move_branch(git, second.id, head)


def _laid_over(rewrite: Rewrite, data: bytes | None) -> bytes | None:
    if data == rewrite.before:
        return rewrite.after
    if data is None or rewrite.before is None or rewrite.after is None:
        return data
    return merge(rewrite.before, rewrite.after, data)[0]


def drop_folder(folder: Path) -> None:
    (folder / INTENT).unlink(missing_ok=True)
    files.remove_tree(folder)


def _restore_late_saves(git: Git, folder: Path) -> list[str]:
    """Recover the saves of editors that opened a file before the swap, and so wrote into the displaced one."""
    record = files.read(folder / INTENT)
    intent = json.loads(record) if record else {"written": []}
    restored = []
    for number, (path, before) in enumerate(intent["written"]):
        staged = folder / str(number)
        if not before or not (was_raced(staged) or blob_id(files.read(staged), before) not in (None, before)):
            continue
        file = _unless_linked(git, path)
        if file and restore_save(file, staged, git.blobs([before])[0] or b""):
            files.sync_folder(file.parent)
            restored.append(f"{path} was saved by hand during a write; the saved lines are kept")
    return restored


def is_interrupted(git: Git) -> bool:
    """Tell whether a write is under way or was cut short."""
    return os.path.isdir(f"{git.root}/{files.LOCAL}/write")


def recover(git: Git, wait: bool = True) -> list[str]:
    """Finish or drop an interrupted write, and say what was done. The caller holds the write lock.

    Raises `Busy` if a person's use of git is in the way; without `wait`, at once.
    """
    folder = files.local_folder(git.root) / "write"
    if not folder.exists():
        return [] if git_locks.unfinished_business(git) else _restore_late_saves(git, folder.with_name("written"))
    repairs = [f"removed our own stale {lock}" for lock in git_locks.clear_stale_locks(git)]
    clear_leftovers(git)
    record = files.read(folder / INTENT)
    if record is None:
        drop_folder(folder)
        repairs += _restore_late_saves(git, folder.with_name("written"))
        return [*repairs, "dropped a write that was cut short before its commit"]
    intent = json.loads(record)
    made, parent = intent["commit"], intent["parent"]
    wait_for_git(lambda: git_locks.obstacle(git) if git.head() == parent else git_locks.unfinished_business(git), wait)
    if git.head() == parent and git.resolve(made):
        # Always forwards: the git process of a killed writer may be alive, and about to do the same.
        try:
            git_locks.move_branch(git, made, parent)
        except GitFailed:
            if git.head() == parent:
                raise
    if not git.contains(made):
        drop_folder(folder)
        return [*repairs, "dropped a write that was cut short and never acknowledged"]
    versions = git.blobs([name for path, before in intent["written"] for name in (before or "none:", f"{made}:{path}")])
    rewrites = {path: Rewrite(*versions[2 * n : 2 * n + 2]) for n, (path, _) in enumerate(intent["written"])}
    repairs += _place_all(git, folder, rewrites)
    repairs += _close(git, folder, made, rewrites, intent["paths"], wait)
    return [*repairs, f"finished the interrupted commit {made[:8]}"]
