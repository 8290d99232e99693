"""Find a workspace's resident process, and exchange messages with it.

Every hook imports this. It uses the interpreter's built-in modules, since `socket` and `json` take as long to import
as the whole answer takes to come.
"""

from __future__ import annotations

import _socket
import marshal
import os
import stat
import sys
import time
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

TAKEN = "taken"
# Half a second, less what a hook's process takes to end.
HOOK_SECONDS = 0.47
PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
# macOS allows 104 with the closing zero, and Linux 108.
_PATH_BYTES = 103
_CHUNK = 1 << 16


def hook_seconds(spent: float = 0) -> float:
    """Return how long a hook waits for its answer. By default, what it has `spent` on starting counts."""
    try:
        seconds = float(os.environ.get("BRAIN_HOOK_SECONDS", ""))
    except ValueError:
        seconds = -1
    return seconds if 0 <= seconds <= 600 else HOOK_SECONDS - spent


class Channel:
    """Messages over a socket or two pipes, each as its length and its `marshal` form."""

    def __init__(self, read: Callable[[int], bytes], write: Callable[[memoryview], int]) -> None:
        self._read, self._write = read, write

    @classmethod
    def of_pipes(cls, reading: int, writing: int) -> Channel:
        return cls(lambda size: os.read(reading, size), lambda data: os.write(writing, data))

    def send(self, message: Any) -> bool:
        """Tell whether it was sent. The other side may have stopped waiting."""
        body = marshal.dumps(message)
        rest = memoryview(len(body).to_bytes(4) + body)
        try:
            while rest:
                rest = rest[self._write(rest) :]
        except OSError:
            return False
        return True

    def receive(self) -> Any:
        """Return the next message; `None` if the other side is gone, is silent for too long, or sent something else."""
        try:
            return marshal.loads(self._exactly(int.from_bytes(self._exactly(4))))
        except (OSError, EOFError, ValueError, TypeError):
            return None

    def _exactly(self, size: int) -> bytes:
        parts = []
        while size:
            if not (part := self._read(min(size, _CHUNK))):
                raise EOFError
            parts.append(part)
            size -= len(part)
        return b"".join(parts)


def new_request(job: str, **fields: object) -> dict[str, Any]:
    """Describe a job, with all that a process of its own would inherit from this one."""
    os.umask(umask := os.umask(0o077))
    try:
        folder = os.getcwd()
    except OSError:
        folder = os.sep
    return {"job": job, "environment": dict(os.environ), "cwd": folder, "umask": umask, "time": time.time(), **fields}


def socket_path(workspace: str, create: bool = False) -> str | None:
    """Name the socket for this workspace and this installation; `None` where there can be no private one."""
    if not hasattr(_socket, "AF_UNIX") or not hasattr(os, "fork"):
        return None
    try:
        root = os.path.realpath(os.path.expanduser(workspace))
        status = os.stat(root)
        # The inode tells apart two containers that share a temporary folder.
        installation = sys.prefix, sys.version, PACKAGE, os.environ.get("PYTHONPATH"), sys.getfilesystemencoding()
        key = ascii((root, status.st_dev, status.st_ino, installation)).encode()
        name = f"brain-{os.geteuid()}/{zlib.crc32(key):08x}{zlib.crc32(key[::-1]):08x}.sock"
        for base in (os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("TMPDIR", ""), "/tmp"):
            path = os.path.join(base, name)
            if os.path.isabs(base) and os.path.isdir(base) and len(os.fsencode(path)) <= _PATH_BYTES:
                if create:
                    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
                return path if _is_private(os.path.dirname(path)) else None
    except (OSError, ValueError):
        pass
    return None


def _is_private(folder: str) -> bool:
    """A request holds the environment, with its keys, so it goes to no socket that another user could have made."""
    status = os.lstat(folder)
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid() and not status.st_mode & 0o077


def hand_over(workspace: str, request: dict[str, Any], seconds: float) -> Channel | None:
    """Give the request to the resident process; `None` if none takes it within `seconds`, and then none will."""
    if not (path := socket_path(workspace)):
        return None
    try:
        connection = _socket.socket(_socket.AF_UNIX)
    except OSError:  # A sandbox may allow no sockets.
        return None
    connection.settimeout(seconds)
    channel = Channel(connection.recv, connection.send)
    try:
        connection.connect(path)
        if channel.send(request) and channel.receive() == TAKEN:
            connection.settimeout(None)
            return channel
    except OSError:
        pass
    connection.close()
    return None
