"""Append observations to the journal: JSON Lines, in segments that never change once they are committed.

Only the live segment grows, and git does not track it yet. So two machines never append to one file, and a
person's checkout or pull does not trip over the journal. Each segment has a spare, for when git deletes it.
"""

import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from brain.errors import BrainError
from brain.store import files
from brain.store.folders import Folders
from brain.store.git import Git
from brain.store.locks import locked
from brain.store.observation import Observation, stored_observation
from brain.store.spares import Spares
from brain.text.normalize import short_hash

FOLDER = "_journal"
SEGMENT_BYTES = 4 * 1024 * 1024


def is_segment(path: str) -> bool:
    return path.startswith(FOLDER + "/") and path.endswith(".jsonl")


def observations_in(path: str, data: bytes) -> Iterator[Observation]:
    return filter(None, map(observation_in, data.split(b"\n") if is_segment(path) else ()))


def observation_in(line: bytes) -> Observation | None:
    try:
        return stored_observation(line)
    except BrainError:
        return None


class Journal:
    def __init__(self, git: Git) -> None:
        self.root = git.root
        self._git = git
        self._pointer = git.root / files.LOCAL / "segment"
        # A copy of the folder carries the pointer along, and must not append to the same segment.
        self._machine = short_hash(socket.gethostname(), str(git.root))
        self._listed: str | None = None
        self._spares = Spares(git)
        self._folders = Folders(git.root, lambda name: name.endswith(".jsonl") and not name.startswith("."))

    def lock(self) -> AbstractContextManager[None]:
        return locked(files.local_folder(self.root) / "journal.lock", self.end)

    def end(self) -> tuple[str, str | None]:
        """Return a value that changes whenever a process on this machine appends."""
        path = self.live() or ""
        return path, files.signature(f"{self.root}/{path}")

    def live(self) -> str | None:
        """Return the segment that this machine appended to last."""
        return self._read_pointer()[0] or None

    def segments(self, folder: str = FOLDER) -> Iterator[str]:
        files.inside(self.root, folder)
        return chain.from_iterable(found.files for found in self._folders.walk(folder + "/"))

    def append(self, observations: Sequence[Observation], now: datetime) -> None:
        """Write the observations and sync them. The caller holds the lock."""
        batch: list[bytes] = []
        size = 0
        for observation in observations:
            batch.append(observation._to_line())
            size += len(batch[-1])
            if size >= SEGMENT_BYTES:
                self._append(b"".join(batch), now)
                batch, size = [], 0
        if batch:
            self._append(b"".join(batch), now)

    def _append(self, data: bytes, now: datetime) -> None:
        file = self._segment(now)
        with open(file, "ab+", buffering=0) as stream:
            size = stream.seek(0, os.SEEK_END)
            if size:
                stream.seek(size - 1)
                if stream.read(1) != b"\n":
                    self.mend()
                    size = stream.seek(0, os.SEEK_END)
            if os.fstat(stream.fileno()).st_nlink == 1:
                self._spares.keep(file.removeprefix(f"{self.root}/"), self._git.head())
            try:
                view = memoryview(data)
                while view:
                    view = view[stream.write(view) :]
                files.sync(stream.fileno())
                # Whoever made the segment may have been killed before its folder was synced.
                if file != self._listed:
                    files.sync_folder(Path(file).parent)
                    self._listed = file
            except OSError:
                stream.truncate(size)
                raise

    def seal(self) -> list[str]:
        """End the live segment, so that it can be committed; return it, if there was one."""
        with self.lock():
            self.mend()
            path, sequence, owner = self._read_pointer()
            if not path or owner == "sealed" or not (self.root / path).is_file():
                return []
            files.write_synced(self._pointer, f"{path} {sequence} sealed".encode())
            return [path]

    def mend(self) -> str | None:
        """Cut a torn last line, which no caller was ever told was saved, off the live segment."""
        path = self.live()
        data = files.read(self.root / path) if path else None
        if not path or not data or data.endswith(b"\n"):
            return None
        start = data.rfind(b"\n") + 1
        with files.inside(self.root, path).open("ab") as stream:
            if observation_in(data[start:]) is None:
                stream.truncate(start)
                return f"cut a torn line off {path}"
            stream.write(b"\n")
        return None

    def _read_pointer(self) -> tuple[str, int, str]:
        parts = (files.read(self._pointer) or b"").decode(errors="replace").split()
        valid = len(parts) == 3 and is_segment(parts[0]) and parts[1].isdecimal()
        return (parts[0], int(parts[1]), parts[2]) if valid else ("", 0, "")

    def _segment(self, now: datetime) -> str:
        """Return the file to append to. Any commit ends a segment, since a person's `git add -A` may have taken it."""
        path, sequence, owner = self._read_pointer()
        head = self._git.head()
        mine = f"{self._machine}:{head}"
        if owner == mine:
            with suppress(FileNotFoundError):
                status = os.lstat(f"{self.root}/{path}")
                is_replaced = status.st_nlink == 1 and self._spares.has(path, head)
                if status.st_size < SEGMENT_BYTES and not is_replaced:
                    return f"{self.root}/{path}"
        self.mend()
        path = f"{FOLDER}/{now.astimezone(UTC):%Y-%m/%d}-{sequence + 1:06}-{os.urandom(4).hex()}.jsonl"
        file = files.inside(self.root, path)
        files.make_folders(file.parent)
        files.write_synced(self._pointer, f"{path} {sequence + 1} {mine}".encode())
        return f"{self.root}/{path}"
