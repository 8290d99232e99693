"""Keep a second name for each journal segment, where no git command that cleans or resets the files reaches it.

A spare is a hard link, so it costs no room and grows with its segment. Its name holds the commit at which it was made.
Spares live in git's `lost-found`, which an erasure by any release deletes whole and then checks.
"""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain.store import files
from brain.store.git import Git

_SEGMENT = re.compile(r"_journal/(\d{4}-\d\d)/([^./][^/]*\.jsonl)")
_SPARE = re.compile(r"([0-9a-f]+)\+(\d{4}-\d\d)\+(.+)")


class Spare(NamedTuple):
    file: str
    segment: str
    commit: str


class Spares:
    def __init__(self, git: Git) -> None:
        self._git = git
        self.folder = git.folder / "lost-found" / "brain"

    @property
    def are_kept(self) -> bool:
        """A fleet's worker keeps none: Redis has its observations, and what it takes back must stay away."""
        return self._git.exists and not os.path.exists(f"{self._git.root}/{files.WORKER_MARK}")

    def keep(self, segment: str, commit: str | None) -> None:
        """Make a segment's spare, if the file system has hard links."""
        if (spare := self._file(segment, commit)) and self.are_kept:
            with suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                os.link(self._git.root / segment, spare)

    def has(self, segment: str, commit: str | None) -> bool:
        return bool((spare := self._file(segment, commit)) and spare.exists())

    def _file(self, segment: str, commit: str | None) -> Path | None:
        found = _SEGMENT.fullmatch(segment)
        return self.folder / "+".join((commit, *found.groups())) if commit and found else None

    def follow(self, rewritten: Collection[str], commit: str) -> None:
        """Replace the spares of segments that a commit rewrote, so that no reset brings their old lines back."""
        if segments := set(filter(_SEGMENT.fullmatch, rewritten)):
            for spare in self.compare()[0]:
                if spare.segment in segments:
                    os.unlink(spare.file)
            for segment in segments:
                self.keep(segment, commit)

    def compare(self) -> tuple[list[Spare], list[str]]:
        """List the spares whose segment was deleted or replaced, and the segments that have no spare."""
        # Spares first: one that is made meanwhile must not seem to have lost its segment.
        spares = _inodes(self.folder)
        segments = {
            f"_journal/{month}/{name}": inode
            for month in _inodes(self._git.root / "_journal")
            for name, inode in _inodes(self._git.root / "_journal" / month).items()
        }
        parted, kept = [], set()
        for name, inode in spares.items():
            if found := _SPARE.fullmatch(name):
                segment = f"_journal/{found[2]}/{found[3]}"
                if segments.get(segment) == inode:
                    kept.add(segment)
                else:
                    parted.append(Spare(f"{self.folder}/{name}", segment, found[1]))
        return parted, list(filter(_SEGMENT.fullmatch, segments.keys() - kept))

    def ever_committed(self) -> set[str]:
        """List the segments that some commit in the history of HEAD holds."""
        options = ("-z", "--full-history", "--root", "--no-renames", "--no-show-signature", "--no-follow")
        return set(self._git.paths("log", *options, "--format=", "--name-only", "HEAD", "--", "_journal"))


def _inodes(folder: Path) -> dict[str, int]:
    try:
        with os.scandir(folder) as children:
            return {child.name: child.inode() for child in children if not child.is_symlink()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
