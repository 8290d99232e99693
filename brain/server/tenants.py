"""The workspaces that one server serves, and which of them a token opens."""

import os
import threading
from collections import OrderedDict
from pathlib import Path

from brain import config
from brain.errors import BrainError, NotFound
from brain.server import tokens
from brain.server.tokens import Token
from brain.times import Clock, system_clock
from brain.workspace import Workspace

# Each holds some ten file descriptors, and a process commonly has 1,024.
MAX_OPEN = 48


def _is_workspace(folder: Path) -> bool:
    return os.path.isfile(folder / config.FILE)


class Tenants:
    """One workspace, or those directly inside a folder. One that is added later is served too."""

    def __init__(self, path: Path, clock: Clock | None = None) -> None:
        self.path = path.expanduser().resolve()
        self.clock = clock or system_clock
        self.is_single = _is_workspace(self.path)
        self._open: OrderedDict[Path, Workspace] = OrderedDict()
        self._lock = threading.Lock()
        if not self.roots():
            raise NotFound(f"{self.path} is not a workspace, and holds none", "make one with `brain init PATH`")

    def roots(self) -> list[Path]:
        if self.is_single:
            return [self.path]
        return sorted(child for child in self.path.glob("*") if _is_workspace(child) and not child.is_symlink())

    def find(self, secret: str) -> tuple[Path, Token] | None:
        name = tokens.folder_name(secret)
        root = self.path if self.is_single or name is None else self.path / name
        if not _is_workspace(root) or root.is_symlink():
            return None
        try:
            token = tokens.find(root, secret)
        except (OSError, BrainError):
            return None
        return (root, token) if token else None

    def workspace(self, root: Path) -> Workspace:
        with self._lock:
            if root not in self._open:
                self._open[root] = Workspace.open(root, self.clock)
            self._open.move_to_end(root)
            workspace = self._open[root]
            idlest = self._open.popitem(last=False)[1] if len(self._open) > MAX_OPEN else None
        # Closing waits for a call in progress, which must not hold up the other tenants.
        if idlest:
            idlest.close()
        return workspace

    def if_open(self, root: Path) -> Workspace | None:
        """Give a workspace only if that takes no waiting."""
        if not self._lock.acquire(blocking=False):
            return None
        if found := self._open.get(root):
            self._open.move_to_end(root)
        self._lock.release()
        return found

    def opened(self) -> list[Workspace]:
        """Those that have been used lately."""
        with self._lock:
            return list(self._open.values())

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1].close()
