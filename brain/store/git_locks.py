"""Move the branch and git's index, so that any lock file we leave behind is provably ours."""

import os
import shutil
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from brain.errors import Busy
from brain.markdown.ids import is_document
from brain.store import files, spelling
from brain.store.git import EXACT_CASE, Git, GitFailed, GitKilled
from brain.store.locks import wait_for_git
from brain.store.objects import COMMITTER

AS_COMMITTER = {"GIT_COMMITTER_NAME": COMMITTER.name, "GIT_COMMITTER_EMAIL": COMMITTER.email}
_OURS = b"held by brain\n"
# A live git holds a ref's lock for milliseconds.
_REF_LOCK_SECONDS = 1.0
# How long git may take from its start to its locks.
_START_SECONDS = 5.0
_MOVING = "brain-moving"


def unfinished_business(git: Git) -> Busy | None:
    """Report a state of git that is a person's to finish, in which not even a recovery may touch the files."""
    if operation := git.unfinished():
        return Busy(f"a git {operation} is in progress", f"finish it, or run `git {operation} --abort`")
    if git.branch() is None:
        return Busy("git has an old commit checked out, and a write there would be lost", "run `git switch -`")
    return None


def obstacle(git: Git) -> Busy | None:
    """Report what a person's use of git has put in a writer's way."""
    if error := unfinished_business(git):
        return error
    for lock in (git.folder / "index.lock", *_ref_locks(git)):
        if lock.exists():
            return held(lock)
    return None


def _ref_locks(git: Git) -> tuple[Path, Path]:
    """Name the files that git holds while it moves the branch: the branch's lock, then HEAD's."""
    if git.has_reftable:
        return git.common / "reftable/tables.list.lock", git.folder / "reftable/tables.list.lock"
    return git.common / f"{git.branch()}.lock", git.folder / "HEAD.lock"


def held(lock: Path) -> Busy:
    return Busy(f"git is busy: another program holds {lock}", "if no git command is running, delete that file")


def move_branch(git: Git, commit: str, parent: str | None, reason: str = "brain") -> None:
    """Point the branch at `commit`, provided it still points at `parent`. The `reason` goes into the reflog."""
    # Git's locks do not name their holder. This file says that, and since when, one of them may be ours.
    moving = git.folder / _MOVING
    moving.write_bytes(commit.encode())
    try:
        git.run("update-ref", "-m", reason, "HEAD", commit, parent or "", env=AS_COMMITTER)
    except GitKilled:
        clear_stale_locks(git)
        raise
    except GitFailed:
        moving.unlink()
        raise
    moving.unlink()


def clear_stale_locks(git: Git) -> list[str]:
    """Remove the locks that a killed writer or its git process left. The caller holds the write lock."""
    cleared = clear_index_lock(git)
    moving = git.folder / _MOVING
    if commit := files.read(moving):
        cleared += clear_ref_locks(git, commit.decode(errors="replace"), moving.stat().st_mtime)
    moving.unlink(missing_ok=True)
    return cleared


def clear_ref_locks(git: Git, commit: str, since: float) -> list[str]:
    """Remove the locks of a `move_branch` to `commit` that began at `since` and was killed."""
    locks = _ref_locks(git)

    def named(lock: Path) -> bytes:
        """Read the commit that the lock is for. That of a reftable names none."""
        return b"" if git.has_reftable else (files.read(lock) or b"").strip()

    # Git takes the two together, so another commit in the branch's lock makes both somebody else's.
    if named(locks[0]) not in (b"", commit.encode()):
        return []
    cleared = []
    for lock in locks:
        seen, content = files.signature(lock), named(lock)
        if seen is None:
            continue
        made = int(seen.split(":")[1]) / 1e9
        if content == commit.encode() or (not content and -0.001 <= made - since <= _START_SECONDS):
            while lock.exists() and 0 <= time.time() - made < _REF_LOCK_SECONDS:
                time.sleep(0.02)
            if files.signature(lock) == seen:
                lock.unlink(missing_ok=True)
                cleared.append(lock.name)
    return cleared


def clear_index_lock(git: Git) -> list[str]:
    lock = git.folder / "index.lock"
    if files.read(lock) != _OURS:
        return []
    lock.unlink()
    return [lock.name]


def update_index(git: Git, paths: Sequence[str], wait: bool = True, tidy: bool = False) -> None:
    """Tell git's index about committed files, and leave whatever else a person has staged.

    The work is done on a private copy. The real lock is held only for the rename, so a kill hardly ever leaves it.
    With `tidy`, the index's notes on file times and folders are renewed. Our `git status` may not write the index,
    so without this it would read every touched file and every changed folder's tree on every write.
    """
    index, lock = git.folder / "index", git.folder / "index.lock"
    for leftover in git.folder.glob("brain-index-*"):
        leftover.unlink(missing_ok=True)
    # Git would take the file of another spelling for one that is gone.
    gone = spelling.on_disk(git.root, filter(is_document, paths))
    present = [path for path in paths if path not in gone]
    while True:
        private = git.folder / f"brain-index-{os.urandom(4).hex()}"
        seen = _identity(index)
        if seen:
            _clone(index, private)
        env = {"GIT_INDEX_FILE": str(private)}
        refresh = ("-q", "--unmerged", "--ignore-submodules", "--refresh") if tidy else ()
        if dropped := paths if git.ignores_stat else gone:  # Git would leave a marked entry as it is.
            git.run("update-index", "--force-remove", "-z", "--stdin", stdin=_listed(dropped), env=env)
        options = (*refresh, "--add", "--remove", "--replace", "-z", "--stdin")
        # The commit holds the bytes as they are, and so must the index.
        git.run("update-index", *options, stdin=_listed(present), env=env, settings=("core.autocrlf=false", EXACT_CASE))
        if tidy:
            git.run("write-tree", env=env, ok=(0, 128))  # It refuses an index with conflicts.
        wait_for_git(lambda: None if _take(lock) else held(lock), wait)
        try:
            if _identity(index) == seen:
                if private.exists():
                    with private.open("rb+") as stream:
                        files.sync(stream.fileno())
                    os.replace(private, index)
                return
        finally:
            lock.unlink()
            private.unlink(missing_ok=True)


def _listed(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _identity(file: Path) -> list[str]:
    """List its signature without the change time, which making a link to it moves."""
    return (files.signature(file) or "").split(":")[1:]


def _clone(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _take(lock: Path) -> bool:
    marker = lock.with_name("brain-index-marker")
    marker.write_bytes(_OURS)
    return files.move_if_absent(marker, lock)
