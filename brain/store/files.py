"""Read and replace files under one folder, never through a link."""

import errno
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from brain.errors import BrainError

LOCAL = ".brain"
# In each clone that a fleet's worker has used.
WORKER_MARK = f"{LOCAL}/worker"
_SETTLE_STEP = 0.03
_SETTLE_STEPS = 10


def inside(root: Path, path: str) -> Path:
    """Return the file at `path`, which must not reach out of `root` by `..` or a link."""
    current = str(root)
    for part in path.split("/"):
        current = f"{current}/{part}"
        if part in ("", ".", "..") or os.sep in part or os.path.islink(current):
            raise BrainError("this path is a link or leaves the workspace", "keep real files in the workspace", path)
    return root / path


def read(file: Path | str) -> bytes | None:
    try:
        with open(file, "rb", buffering=0) as stream:
            return stream.readall()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def read_settled(file: Path) -> bytes | None:
    """Read a file that an editor may be saving right now: for a moment it is missing, empty or half written."""
    data = read(file)
    for _ in range(_SETTLE_STEPS):
        if not is_fresh(file if data is not None else file.parent):
            break
        time.sleep(_SETTLE_STEP)
        earlier, data = data, read(file)
        if data and data == earlier:
            break
    return data


def is_fresh(file: Path) -> bool:
    try:
        return abs(time.time() - file.stat().st_mtime) < _SETTLE_STEP * _SETTLE_STEPS / 2
    except OSError:
        return False


def signature(file: Path | str, folder: int | None = None) -> str | None:
    """Return a value that changes whenever the file does; `None` for anything but a regular file."""
    try:
        status = os.lstat(file, dir_fd=folder)
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return f"{status.st_ctime_ns}:{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"


def differing(root: Path, paths: Iterable[str], known: Mapping[str, str]) -> list[str]:
    """List the files whose signature is not the known one."""
    if os.stat not in os.supports_dir_fd:
        return [path for path in paths if signature(f"{root}/{path}") != known.get(path)]
    # The kernel then walks the way to the root once, not once for each file.
    folder = os.open(root, os.O_RDONLY)
    try:
        return [path for path in paths if signature(path, folder) != known.get(path)]
    finally:
        os.close(folder)


def is_racy(signature: str) -> bool:
    """Tell whether the file could change again within the same tick of the file system's clock."""
    tick = 2_100_000_000 if is_coarse(signature) else 20_000_000
    return abs(time.time_ns() - _changed_at(signature)) < tick


def is_coarse(signature: str) -> bool:
    """Tell whether the file system seems to keep times to a hundredth of a second at best, as FAT does."""
    return _changed_at(signature) % 10_000_000 == 0


def _changed_at(signature: str) -> int:
    return max(map(int, signature.split(":")[:2]))


def local_folder(root: Path) -> Path:
    """This machine's own folder. It ignores itself, whatever becomes of the workspace's `.gitignore`."""
    folder = inside(root, LOCAL)
    # A kill or a full disk can leave the file there, but empty.
    if not read(f"{folder}/.gitignore"):
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / ".gitignore").write_bytes(b"*\n")
    return folder


def write_synced(file: Path, data: bytes, like: Path | None = None) -> None:
    """Write all of the file or none, with the mode and owner of `like`."""
    temporary = file.with_name(file.name + ".part")
    with temporary.open("wb") as stream:
        stream.write(data)
        stream.flush()
        with suppress(FileNotFoundError, PermissionError):
            if like is not None:
                status = like.stat()
                temporary.chmod(stat.S_IMODE(status.st_mode))
                if hasattr(os, "chown"):
                    os.chown(temporary, status.st_uid, status.st_gid)
        sync(stream.fileno())
    os.replace(temporary, file)


def sync(descriptor: int) -> None:
    """Wait until the file is on the disk itself. On macOS `fsync` leaves it in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            # Network shares do not know the request. Any other error means that the data may be lost.
            if error.errno not in (errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOTTY):
                raise
    os.fsync(descriptor)


def start_sync(descriptor: int) -> None:
    """Have the system begin to write the file out, so that the syncs of several files share one wait."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def sync_folder(folder: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)


def make_folders(folder: Path) -> None:
    if not folder.is_dir():
        make_folders(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def remove_tree(folder: Path) -> None:
    """Delete a folder that may hold a repository. Git's objects are read-only, and Windows deletes no such file."""
    try:
        shutil.rmtree(folder)
    except PermissionError:
        for file in folder.rglob("*"):
            if file.is_file() and not file.is_symlink():
                file.chmod(stat.S_IREAD | stat.S_IWRITE)
        shutil.rmtree(folder)


def discard_tree(folder: Path) -> None:
    """Delete a scratch folder if it is there and can be deleted."""
    with suppress(OSError):
        remove_tree(folder)


def move_if_absent(source: Path, target: Path) -> bool:
    """Rename, unless the target exists."""
    try:
        os.link(source, target)
    except FileExistsError:
        return False
    except OSError:  # A file system without hard links.
        if target.exists():
            return False
        os.rename(source, target)
        return True
    source.unlink()
    return True


def exchange(staged: Path, target: Path) -> None:
    """Swap two files, so that `staged` holds whatever `target` held at the last instant."""
    swap = _atomic_exchange()
    if swap and swap(os.fsencode(staged), os.fsencode(target)) == 0:
        return
    displaced = _displaced(staged)
    displaced.unlink(missing_ok=True)
    try:
        os.link(target, displaced)
    except OSError:
        displaced.write_bytes(target.read_bytes())
    os.replace(staged, target)
    os.replace(displaced, staged)


def finish_exchange(staged: Path) -> None:
    """Complete an `exchange` that took two renames and was cut short between them."""
    if not staged.exists() and _displaced(staged).exists():
        os.replace(_displaced(staged), staged)


def _displaced(staged: Path) -> Path:
    return staged.with_name(staged.name + ".displaced")


@cache
def _atomic_exchange() -> Callable[[bytes, bytes], int] | None:
    if sys.platform != "linux":
        return None
    import ctypes

    at_cwd, rename_exchange = -100, 2
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    return rename and (lambda one, other: int(rename(at_cwd, one, at_cwd, other, rename_exchange)))


def is_still(path: Path | str, status: os.stat_result) -> bool:
    """Tell whether a path leads to the same file or folder as when it had this status."""
    try:
        return os.path.samestat(os.stat(path), status)
    except OSError:
        return False
