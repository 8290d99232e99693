"""Switch to a history that was rewritten, and recover a switch that was cut short.

1. The new history is stored beside the old, and the files' old and new bytes under `.brain/erase`.
2. The intent is recorded, after which recovery would finish the switch.
3. The branch moves, then the other refs, git's index and the files.
4. Reflogs, old objects and all that was derived from them are deleted.

Each step may be repeated, and leaves alone what a person has changed since the plan was made.
"""

import json
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from brain.errors import Conflict
from brain.store import caches, files, git_locks, receipts, reflog
from brain.store.file_swap import place
from brain.store.git import Git, GitFailed
from brain.store.journal import Journal, is_segment
from brain.store.locks import locked, wait_for_git
from brain.store.transaction import INTENT, Rewrite, drop_folder

FOLDER = "erase"
_OURS = b"held by brain, erasing\n"
# A live git holds a ref's lock for milliseconds.
_REF_LOCK_SECONDS = 1.0
_GIT_LEFTOVERS = (
    *("logs", "ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "REBASE_HEAD", "*_EDITMSG", "*_MSG", "rr-cache", "lost-found"),
    *("fast_import_crash_*", "filter-repo", "gitk.cache", "brain-index-*", "sharedindex.*", "info/refs"),
    "objects/info/commit-graph*",
)
# A setting would bring back at once what the options of `update-index` take away.
_PLAIN_INDEX = ("core.splitIndex=false", "core.untrackedCache=false")
_LOCAL_LEFTOVERS = ("write", "written", "cache", "sync")


@dataclass(frozen=True)
class HistorySwitch:
    branch: str
    old_head: str
    new_head: str
    # For every other ref its old and new object; `None` where it does not exist.
    refs: dict[str, tuple[str | None, str | None]]
    # Staged files: the old path and blob, and the new.
    index: list[tuple[str, str, str, str | None]]
    # For each stash's old commit its new line of the reflog, in Latin-1.
    stashes: dict[str, str]
    paths: list[str]


def _folder(git: Git) -> Path:
    return git.root / files.LOCAL / FOLDER


def is_interrupted(git: Git) -> bool:
    """Tell whether an erasure is under way or was cut short."""
    return os.path.isdir(f"{git.root}/{files.LOCAL}/{FOLDER}")


def staged(git: Git) -> dict[str, tuple[str, str]]:
    """Return the mode and blob of each path in git's index."""
    listed = (line.split("\t", 1) for line in git.paths("ls-files", "--stage", "-z"))
    return {path: (about.split()[0], about.split()[1]) for about, path in listed}


def leftovers(git: Git) -> list[Path]:
    """List the files and folders in which git and brain keep copies that nobody needs."""
    local = (git.root / files.LOCAL / name for name in _LOCAL_LEFTOVERS)
    in_git = (path for pattern in _GIT_LEFTOVERS for path in git.common.glob(pattern))
    return [*in_git, *(path for path in local if os.path.lexists(path))]


@contextmanager
def preparing(git: Git) -> Iterator[Path]:
    """Make a folder to work in. The caller holds the write lock and the journal's, here and in `finish`."""
    folder = _folder(git)
    folder.mkdir()
    try:
        yield folder
    except BaseException:
        with suppress(OSError):
            drop_folder(folder)
        raise


def intend(git: Git, switch: HistorySwitch, rewrites: Mapping[str, Rewrite]) -> None:
    folder = _folder(git)
    for number, path in enumerate(switch.paths):
        for side, data in vars(rewrites[path]).items():
            if data is not None:
                files.write_synced(folder / f"{number}.{side}", data)
        if (after := rewrites[path].after) is not None:
            files.write_synced(folder / str(number), after, like=files.inside(git.root, path))
    files.sync_folder(folder)
    files.write_synced(folder / INTENT, json.dumps(asdict(switch)).encode())
    files.sync_folder(folder)
    files.sync_folder(folder.parent)


def recover(git: Git, wait: bool = True) -> list[str]:
    """Finish or drop an interrupted erasure, and say what was done. The caller holds the write lock."""
    if not is_interrupted(git):
        return []
    if not (_folder(git) / INTENT).exists():
        drop_folder(_folder(git))
        return ["cleared up after an erasure that was cut short; erase again to be sure"]
    git_locks.clear_stale_locks(git)
    if files.read(git.folder / "index.lock") == _OURS:
        (git.folder / "index.lock").unlink()
    wait_for_git(lambda: git_locks.obstacle(git), wait)
    with Journal(git).lock():
        try:
            finish(git)
        except Conflict:
            return ["dropped an erasure that was cut short, since the branch has moved; erase again"]
    return ["finished an erasure that was cut short; erase again to verify it"]


def finish(git: Git) -> None:
    folder = _folder(git)
    switch = HistorySwitch(**json.loads((folder / INTENT).read_bytes()))
    _move_branch(git, switch)
    for name, (old, new) in switch.refs.items():
        _move_ref(git, name, old, new)
    _update_index(git, switch)
    _place_all(git, switch)
    _purge(git, switch)
    # Once more, for an editor that opened a file before the swap and wrote into the displaced one.
    _place_all(git, switch)
    drop_folder(folder)


def _move_branch(git: Git, switch: HistorySwitch) -> None:
    folder = _folder(git)
    if git.branch() == switch.branch and git.head() == switch.old_head:
        try:
            git_locks.move_branch(git, switch.new_head, switch.old_head)
        except GitFailed:
            if git.head() == switch.old_head:
                raise
    if git.merge_base(switch.new_head, switch.branch) != switch.new_head:
        drop_folder(folder)
        raise Conflict("somebody moved the branch during the erasure, so nothing was erased", "erase again")


def _move_ref(git: Git, name: str, old: str | None, new: str | None) -> None:
    lock = git.common / f"{name}.lock"
    if new and (files.read(lock) or b"").strip() == new.encode():
        time.sleep(_REF_LOCK_SECONDS)
        lock.unlink(missing_ok=True)
    if (git.text("rev-parse", "--verify", "--quiet", name, ok=(0, 1)) or None) == old:
        git.run(
            "update-ref", "--no-deref", *((name, new) if new else ("-d", name)), old or "", env=git_locks.AS_COMMITTER
        )


def _update_index(git: Git, switch: HistorySwitch) -> None:
    """Update git's index on a copy, under a lock file marked as ours so that one left by a kill can be cleared."""
    index, lock = git.folder / "index", git.folder / "index.lock"
    copy, marker = (git.folder / f"brain-index-{os.urandom(4).hex()}" for _ in range(2))
    marker.write_bytes(_OURS)
    wait_for_git(lambda: None if files.move_if_absent(marker, lock) else git_locks.held(lock))
    try:
        if not index.exists():
            return
        now, lines = staged(git), []
        for path, blob, new_path, new_blob in switch.index:
            if path in now and now[path][1] == blob:
                lines.append(f"0 {'0' * len(blob)}\t{path}\0")
                lines += [f"{now[path][0]} {new_blob}\t{new_path}\0"] if new_blob else []
        shutil.copy2(index, copy)
        env = {"GIT_INDEX_FILE": str(copy)}
        # The index's caches hold old names and ids too.
        options = ("--clear-resolve-undo", "--no-untracked-cache", "--no-split-index", "--force-write-index")
        stdin = os.fsencode("".join(lines))
        git.run("update-index", *options, "-z", "--index-info", stdin=stdin, env=env, settings=_PLAIN_INDEX)
        git.run("write-tree", env=env, ok=(0, 128), settings=_PLAIN_INDEX)
        with copy.open("rb+") as stream:
            files.sync(stream.fileno())
        os.replace(copy, index)
    finally:
        lock.unlink()


def _place_all(git: Git, switch: HistorySwitch) -> None:
    for number, path in enumerate(switch.paths):
        file, spare = files.inside(git.root, path), _folder(git) / str(number)
        before, after = (files.read(spare.with_suffix(side)) for side in (".before", ".after"))
        if is_segment(path) and before:
            _place_segment(file, spare, before, after)
        else:
            place(file, spare, before, after)
        folder = file.parent
        # A folder's name may be part of what is erased.
        while folder != git.root and not (folder.is_dir() and os.listdir(folder)):
            with suppress(FileNotFoundError):
                folder.rmdir()
            folder = folder.parent
        files.sync_folder(folder)


def _place_segment(file: Path, spare: Path, before: bytes, after: bytes | None) -> None:
    """Replace a journal segment, and keep the observations that were appended since a kill."""
    current = files.read(file) or b""
    if not current.startswith(before):
        return
    if wanted := (after or b"") + current[len(before) :]:
        files.write_synced(spare, wanted, like=file)
        os.replace(spare, file)
    else:
        file.unlink()


def _purge(git: Git, switch: HistorySwitch) -> None:
    stash = git.common / "logs/refs/stash"
    if switch.stashes and (log := files.read(stash)):
        known = {*switch.stashes, *(line.split()[1] for line in switch.stashes.values())}
        later = [line for line in log.splitlines(keepends=True) if line.split()[1].decode() not in known]
        files.write_synced(stash, b"".join((*(line.encode("latin-1") for line in switch.stashes.values()), *later)))
    drop_copies(git)


def drop_copies(git: Git) -> None:
    """Delete the old objects, and all that was derived from them. The caller holds the write lock."""
    drop_old_objects(git)
    # Last, so that no reader fills a new index from the old files.
    with caches.closed(git.root), locked(files.local_folder(git.root) / "index.lock"):
        receipts.keep_only_counts(git.root)
        for leftover in leftovers(git):
            if not leftover.is_relative_to(git.common):
                _delete(leftover, git.common / "logs/refs/stash")


def drop_old_objects(git: Git) -> None:
    """Delete the reflogs, and every object that no ref or stash needs. The caller holds the write lock."""
    # A split index cannot be read without the shared file that it names.
    is_split = any(git.common.glob("sharedindex.*"))
    needed = Path(git.text("rev-parse", "--shared-index-path")).name if is_split else ""
    for leftover in leftovers(git):
        if leftover.is_relative_to(git.common) and leftover.name != needed:
            _delete(leftover, git.common / "logs/refs/stash")
    if git.has_reftable:
        reflog.drop_from_reftable(git)
    # Without -f a kept object could be stored as a difference from an erased one.
    git.run("repack", "-a", "-d", "-f", "-n", "--quiet")
    git.run("prune", "--expire=now")


def _delete(path: Path, but: Path) -> None:
    if but.is_relative_to(path):
        for child in path.iterdir() if path != but else ():
            _delete(child, but)
    elif path.is_dir() and not path.is_symlink():
        files.remove_tree(path)
    else:
        path.unlink(missing_ok=True)
