"""Tell from file events which of a workspace's files have changed, or that all of them have to be looked at."""

import errno
import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from brain.markdown.ids import is_hidden
from brain.store import files, forks, ignores
from brain.store.folders import Folders
from brain.store.git import Git

if TYPE_CHECKING:
    from brain.store.inotify import Queue

# Some changes make no event, such as a write through a hard link from elsewhere. A refusal is kept for as long.
TRUST_SECONDS = 300.0
# A command that ends within a second would pay for its watches and never gain from them.
_NOT_BEFORE = time.monotonic() + 1
_MAX_PATHS = 10_000


class Watch:
    """The changes since one user of a workspace's files last asked. That user keeps it to one thread at a time."""

    def __init__(self, git: Git) -> None:
        self._root = git.root
        self._rules = f"{git.common}/{ignores.CLONES_RULES}"
        self._tree = Folders(git.root, lambda name: False)
        self._queue: Queue | None = None
        self._paths: set[str] | None = None
        self._state: object = None
        self._trusted_until = self._refused_until = 0.0
        self.folders: dict[int, str] = {}
        self.skipped: set[str] = set()

    @property
    def is_available(self) -> bool:
        return sys.platform == "linux" and time.monotonic() >= max(_NOT_BEFORE, self._refused_until)

    def take(self) -> set[str] | None:
        """Return the files that have had events. After `None`, call `start` and then look at every file."""
        if self._queue is None:
            return None
        with forks.postponed(), self._queue.lock:
            self._queue.drain()
            if self._paths is None or time.monotonic() > self._trusted_until or self._state != self._unwatched():
                self._paths = None
                return None
            paths, self._paths = self._paths, set()
            return paths

    def start(self, ignored: Callable[[], set[str]]) -> None:
        """Watch each folder that is neither hidden nor among the `ignored` paths, if events can be trusted here."""
        if not self.is_available:
            return None
        try:
            from brain.store import inotify

            self._queue = inotify.QUEUE
            if inotify.is_local(self._root):
                with forks.postponed():
                    return self._watch_all(self._queue, ignored)
        except (OSError, ImportError):
            pass
        self.close()
        self._refused_until = time.monotonic() + TRUST_SECONDS
        return None

    def _watch_all(self, queue: "Queue", ignored: Callable[[], set[str]]) -> None:
        numbers = set()

        # A folder is watched before it is listed, so that nothing can appear between the two unseen.
        def enter(folder: str) -> bool:
            if folder in self.skipped or is_hidden(folder.split("/")[-2]):
                return False
            try:
                with queue.lock:
                    numbers.add(queue.add(self, self._root, folder))
            except OSError as error:
                if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                    raise
            return True

        with queue.lock:
            queue.drain()
            queue.drop_unused()
            self._trusted_until, self._paths, self._state = 0.0, set(), self._unwatched()
            numbers.add(queue.add(self, self._root, ""))
        self.skipped = {path for path in ignored() if path.endswith("/")}
        for _ in self._tree.walk("", enter):
            pass
        with queue.lock:
            self.folders = {number: folder for number, folder in self.folders.items() if number in numbers}
            queue.drop_unused()
        self._trusted_until = time.monotonic() + TRUST_SECONDS

    def _unwatched(self) -> object:
        """Return what no event reports: which folder the root's path leads to, and this clone's ignore rules."""
        try:
            status = os.stat(self._root)
        except OSError:
            return object()
        return status.st_dev, status.st_ino, files.read(self._rules)

    def note(self, folder: str, name: str, is_folder: bool) -> None:
        if name in ("", ".git", ".gitignore") or (is_folder and not is_hidden(name)):
            self.distrust()
        elif (paths := self._paths) is not None and not is_folder:
            paths.add(folder + name)
            if len(paths) > _MAX_PATHS:
                self.distrust()

    def distrust(self) -> None:
        """Make the next `take` return `None`."""
        self._paths = None

    def close(self) -> None:
        self.distrust()
        if self._queue and self.folders:
            with forks.postponed(), self._queue.lock:
                self.folders = {}
                self._queue.drop_unused()
