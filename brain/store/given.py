"""Keep the ids of the lines that each conversation has been given, in one small file a conversation.

The files lie with the receipts, so an erasure deletes them: an id is a hash of its text. An empty marker outside that
folder outlives the file, and shows that a conversation was given lines of which there is no record.
"""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain.store import files, receipts
from brain.text.normalize import short_hash

MAX_LINES = 2000
MAX_CONVERSATIONS = 1000
_ROW = (str, str, str, bool, str)


class Given(NamedTuple):
    """A line as it was given. Only an entry has a `doc`, and only an excerpt a `passage`."""

    doc: str
    version: str
    # For an entry its line number and a hash of its text, and for an observation its day.
    place: str
    outdated: bool
    passage: str


class GivenFile:
    """A disk that takes no write costs no answer: lines are then given again."""

    def __init__(self, root: Path, *key: str) -> None:
        name = short_hash(*key) + short_hash("", *key)
        self._root = root
        self._file = root / receipts.FOLDER / "sessions" / name
        self._marker = root / files.LOCAL / "sessions" / name

    def read(self) -> dict[str, Given] | None:
        """Read the lines by id, oldest first; `None` if there were some and their record is lost."""
        try:
            if (data := files.read(self._file)) is None:
                return None if self._marker.exists() else {}
            table = json.loads(data)
            is_sound = isinstance(table, dict) and all(tuple(map(type, row)) == _ROW for row in table.values())
            return {id: Given(*row) for id, row in table.items()} if is_sound else None
        except (OSError, ValueError, TypeError):
            return None

    def write(self, lines: dict[str, Given], before: dict[str, Given] | None) -> None:
        """Replace the lines that were read as `before`, unless an erasure has deleted those since."""
        with suppress(OSError):
            if before and not self._file.exists():
                return
            if not self._marker.exists():
                files.local_folder(self._root)
                self._marker.parent.mkdir(exist_ok=True)
                self._make_room()
            self._file.parent.mkdir(parents=True, exist_ok=True)
            temporary = self._file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
            try:
                temporary.write_text(json.dumps(dict(list(lines.items())[-MAX_LINES:]), separators=(",", ":")))
                os.replace(temporary, self._file)
            finally:
                temporary.unlink(missing_ok=True)
            self._marker.touch()

    def restore(self, lines: dict[str, Given] | None) -> None:
        """Put back what `read` returned."""
        if lines:
            self.write(lines, lines)
        elif lines is None:
            with suppress(OSError):
                self._file.unlink()
        else:
            self.delete()

    def delete(self) -> None:
        for file in (self._marker, self._file):
            with suppress(FileNotFoundError, NotADirectoryError):
                file.unlink()

    def _make_room(self) -> None:
        """At the limit, forget the tenth of the conversations that have gone longest without a new line."""
        markers = list(self._marker.parent.iterdir())
        if len(markers) >= MAX_CONVERSATIONS:
            for marker in sorted(markers, key=os.path.getmtime)[: len(markers) - MAX_CONVERSATIONS * 9 // 10]:
                marker.unlink(missing_ok=True)
                self._file.with_name(marker.name).unlink(missing_ok=True)
