"""Share one queue of Linux's file events among all the workspaces of a process, since a user may have few queues.

No thread listens. The kernel queues an event before the call that caused it returns, and whoever asks next drains them.
"""

import errno
import os
import re
import threading
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Protocol
from weakref import WeakSet

from inotify_simple import INotify, flags

from brain.store import files, forks

_CHANGES = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.CREATE | flags.DELETE
_MOVES = flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF | flags.DELETE_SELF
# On any other, such as NFS, FUSE or a virtual machine's shared folder, files can change without this kernel knowing.
_LOCAL = {"bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}
_MOUNTS = "/proc/self/mounts"
_MAX_WATCHES = "/proc/sys/fs/inotify/max_user_watches"


class Listener(Protocol):
    # The path of each watched folder, by the kernel's number for it.
    folders: dict[int, str]

    def note(self, folder: str, name: str, is_folder: bool) -> None:
        """Take an event. Without a name it concerns the watched folder itself."""

    def distrust(self) -> None: ...


class Queue:
    """The caller of each method holds `lock`."""

    def __init__(self) -> None:
        self._inotify: INotify | None = None
        self._listeners: WeakSet[Listener] = WeakSet()
        self._numbers: set[int] = set()
        self._room = 0
        self.lock = threading.RLock()
        forks.renew_in_child(self)

    def _after_fork(self) -> None:
        """Leave the queue to the parent, which would miss each event that the child drained."""
        self.lock = threading.RLock()
        if self._inotify:
            self._inotify.close()
        self._inotify, self._numbers = None, set()
        for listener in self._listeners:
            listener.folders = {}
            listener.distrust()

    def add(self, listener: Listener, root: Path, folder: str) -> int:
        """Watch a folder, and return its number. Raises `OSError` if the system has no queue or watch left."""
        if self._inotify is None:
            # Half are left to the user's editor.
            self._room = int(files.read(_MAX_WATCHES) or 8192) // 2
            with forks.postponed(is_brief=True):  # The library starts a program to find libc.
                self._inotify = INotify()
        number: int = self._inotify.add_watch(f"{root}/{folder}", _CHANGES | _MOVES | flags.ONLYDIR)
        self._numbers.add(number)
        self._listeners.add(listener)
        listener.folders[number] = folder
        if len(self._numbers) > self._room:
            raise OSError(errno.ENOSPC, "too many folders are watched")
        return number

    def drain(self) -> None:
        """Hand the queued events to their listeners."""
        try:
            events = self._inotify.read(timeout=0) if self._inotify else ()
            names: dict[int, set[tuple[str, bool]]] = defaultdict(set)
            for event in events:
                names[event.wd].add((event.name, bool(event.mask & flags.ISDIR)))
            for listener in self._listeners if names else ():
                if -1 in names:  # The queue overflowed.
                    listener.distrust()
                for number in names.keys() & listener.folders.keys():
                    for name, is_folder in names[number]:
                        listener.note(listener.folders[number], name, is_folder)
        except BaseException:
            for listener in self._listeners:
                listener.distrust()
            raise

    def drop_unused(self) -> None:
        """Give back the watches that no listener has."""
        for number in self._numbers.difference(*(listener.folders for listener in self._listeners)):
            self._numbers.remove(number)
            if self._inotify:
                with suppress(OSError):  # A deleted folder has lost its watch already.
                    self._inotify.rm_watch(number)


def is_local(root: Path) -> bool:
    """Tell whether a folder is on one of this machine's own disks, with nothing mounted among its documents."""
    folder, kind, longest = os.path.realpath(root).rstrip("/") + "/", "", 0
    for line in (files.read(_MOUNTS) or b"").splitlines():
        _, escaped, its_kind = line.split(b" ")[:3]
        place = os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), escaped)).rstrip("/") + "/"
        if folder.startswith(place):
            if len(place) >= longest:
                kind, longest = os.fsdecode(its_kind), len(place)
        elif place.startswith(folder) and not place.startswith(folder + "."):
            return False
    return kind in _LOCAL


QUEUE = Queue()
