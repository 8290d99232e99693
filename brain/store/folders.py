"""List the same folders again and again, at the cost of one `stat` for each that has not changed."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from brain.store import files, spelling


class Folder(NamedTuple):
    """A folder's listing, as paths from the root. Those of folders end with a slash."""

    files: list[str]
    folders: list[str]
    is_repository: bool = False


class Folders:
    """Lists the files whose name is `wanted`. It follows no link."""

    def __init__(self, root: Path, wanted: Callable[[str], bool]) -> None:
        self._root = root
        self._wanted = wanted
        self._listed: dict[str, tuple[str, Folder]] = {}

    def walk(self, path: str, enter: Callable[[str], bool] = lambda _: True) -> Iterator[Folder]:
        """List the folder and those below it that are worth entering, except for nested repositories."""
        waiting = [path]
        while waiting:
            folder = self._list(current := waiting.pop())
            if current == path or not folder.is_repository:
                yield folder
                waiting += filter(enter, folder.folders)

    def _list(self, path: str) -> Folder:
        place = f"{self._root}/{path}"
        try:
            status = os.stat(place)
            signature = f"{status.st_ctime_ns}:{status.st_mtime_ns}:{status.st_ino}"
            if (listed := self._listed.get(path)) and listed[0] == signature:
                return listed[1]
            # File systems with a coarse clock may not date a folder's changes at all.
            is_dated = not files.is_coarse(signature) and not files.is_racy(signature)
            folder = self._read(place, path)
        except OSError:
            return Folder([], [])
        if is_dated:
            self._listed[path] = signature, folder
        return folder

    def _read(self, place: str, path: str) -> Folder:
        found, folders, is_repository = [], [], False
        with os.scandir(place) as children:
            for child in children:
                name = spelling.composed(place, child.name)
                is_repository |= name == ".git"
                if child.is_dir(follow_symlinks=False):
                    folders.append(f"{path}{name}/")
                elif self._wanted(name):
                    found.append(path + name)
        return Folder(found, folders, is_repository)
