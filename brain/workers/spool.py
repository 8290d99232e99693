"""Observations that wait on a host's disk until Redis takes them.

Each line is one batch for one workspace. Threads and processes append to one live file, under a lock; it is renamed
before it is read, so nothing is appended to a file that is about to be deleted. If Redis takes only a part of a file,
the file's name says where to go on: `NAME.BYTE-COUNT.spool` has been sent up to the line at that byte, and so many of
that line's observations. A rename needs no room on the disk.
"""

import json
import logging
import os
import re
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from brain.fleet.streams import is_name
from brain.store import files
from brain.store.locks import locked

_FILE_BYTES = 1024 * 1024
_MAX_AT_ONCE = 128
_SEALED = re.compile(r"(.*?)(?:\.(\d+)-(\d+))?\.spool")
_log = logging.getLogger("brain")


class Batch(NamedTuple):
    workspace: str
    observations: list[dict[str, Any]]
    # When the host took it, in seconds by the host's own clock.
    accepted: float


# Sends batches, and yields each that was taken until it raises at the first that was not.
Send = Callable[[list[Batch]], Iterator[Batch]]


class _Place(NamedTuple):
    """Where an observation is in a file: the first byte of its line, and its number there."""

    byte: int
    number: int


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._live = folder / "live.spool"
        files.make_folders(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        files.sync_folder(folder.parent)
        with self._lock():  # A folder that cannot be written to must show now, not when Redis is down.
            pass

    def is_empty(self) -> bool:
        return not any(self.folder.glob("*.spool"))

    def append(self, batches: Iterable[Batch]) -> None:
        """Write the batches and sync them."""
        lines = (json.dumps(batch._asdict(), ensure_ascii=False) for batch in batches)
        data = memoryview("".join(line + "\n" for line in lines).encode())
        with self._lock():
            if self._must_end():
                self._seal()
            with open(self._live, "ab", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
                size = stream.seek(0, os.SEEK_END)
                try:
                    if not size:
                        files.sync_folder(self.folder)
                    while data:
                        data = data[stream.write(data) :]
                    files.sync(stream.fileno())
                except OSError:
                    stream.truncate(size)
                    raise

    def drain(self, send: Send) -> int:
        """Send each file, oldest first, and only then delete it. Return how many observations that was."""
        sent = 0
        with locked(self.folder / "drain.lock", self._sealed):
            sent += sum(self._send(file, send) for file in self._sealed())
            # Only now: sealing at every failed try would make a file of every few lines.
            with self._lock():
                self._seal()
            return sent + sum(self._send(file, send) for file in self._sealed())

    def _send(self, file: Path, send: Send) -> int:
        """Send one observation, then twice as many each time, so that a Redis with any room at all takes some."""
        name, byte, number = found.groups("0") if (found := _SEALED.fullmatch(file.name)) else (file.stem, "0", "0")
        start = place = _Place(int(byte), int(number))
        sent, size, waiting = 0, 1, _observations(file, start)
        try:
            while some := list(islice(waiting, size)):
                lines = [list(line) for _, line in groupby(some, lambda item: item[0].byte)]
                batches = [line[0][1]._replace(observations=[one for _, _, one in line]) for line in lines]
                for _, line in zip(send(batches), lines, strict=True):
                    place = _Place(line[0][0].byte, line[-1][0].number + 1)
                sent, size = sent + len(some), min(size * 2, _MAX_AT_ONCE)
        except BaseException:
            waiting.close()
            if place != start:
                file.rename(file.with_name(f"{name}.{place.byte}-{place.number}.spool"))
            raise
        if damaged := [line for _, line in _lines(file) if line.strip() and not _batch(line)]:
            kept = file.with_name(f"{name}.damaged")
            files.write_synced(kept, b"".join(damaged), like=file)
            _log.warning("%s: these lines of the spool cannot be read, and were not sent", kept)
        file.unlink()
        return sent

    def _lock(self) -> AbstractContextManager[None]:
        return locked(self.folder / "append.lock", lambda: files.signature(self._live))

    def _sealed(self) -> list[Path]:
        return sorted(file for file in self.folder.glob("*.spool") if file != self._live)

    def _must_end(self) -> bool:
        """Whether the live file is full or torn."""
        if not self._live.exists():
            return False
        with self._live.open("rb") as stream:
            size = stream.seek(0, os.SEEK_END)
            stream.seek(max(size - 1, 0))
            return size >= _FILE_BYTES or stream.read(1) not in (b"", b"\n")

    def _seal(self) -> None:
        if self._live.exists():
            self._live.rename(self.folder / f"{time.time_ns():020}-{os.urandom(4).hex()}.spool")


def _lines(file: Path, byte: int = 0) -> Iterator[tuple[int, bytes]]:
    with file.open("rb") as stream:
        stream.seek(byte)
        for line in stream:
            # What follows the last line end was torn, so no caller was told that it was saved.
            if line.endswith(b"\n"):
                yield byte, line
            byte += len(line)


def _observations(file: Path, start: _Place) -> Generator[tuple[_Place, Batch, dict[str, Any]], None, None]:
    for byte, line in _lines(file, start.byte):
        if batch := _batch(line):
            for number, observation in enumerate(batch.observations):
                if (place := _Place(byte, number)) >= start:
                    yield place, batch, observation


def _batch(line: bytes) -> Batch | None:
    try:
        data = json.loads(line)
        batch = Batch(data["workspace"], data["observations"], float(data["accepted"]))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return None
    return batch if is_name(batch.workspace) and isinstance(batch.observations, list) else None
