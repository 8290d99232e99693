"""Keep the index in step with the journal."""

import codecs
import math
import zlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from brain.errors import BrainError, Problem
from brain.index.database import Database
from brain.index.documents import SEPARATOR
from brain.progress import batches
from brain.store import files
from brain.store.journal import FOLDER, Journal
from brain.store.observation import FIELDS, Observation, stored_observation
from brain.text.spellings import other_spellings
from brain.text.statements import states_something
from brain.text.terms import terms

COLUMNS = ", ".join(f"o.{name}" for name in FIELDS)
# Before an id among those that a commit consumes, it says that a model or a person has read that message.
READ = "read:"
# An observation's row number is its time in seconds, followed by its place among those of that second.
_SEQUENCE_BITS = 24
_FIRST_SECOND = int(datetime(1, 1, 1, tzinfo=UTC).timestamp())


class _Rewritten(Exception):
    """Lines that were indexed have changed or gone."""


def first_number(at: datetime, after: bool = False) -> int:
    """Return the first row number of that second, or of the one after it."""
    return (math.floor(at.timestamp()) + after - _FIRST_SECOND) << _SEQUENCE_BITS


def from_row(row: Sequence[Any]) -> Observation:
    """Read a row that begins with `COLUMNS`."""
    id, text, source, at, received, kind, about, section, key, speaker, user, session, tags, sensitivity = row[:14]
    times = datetime.fromisoformat(at), datetime.fromisoformat(received)
    listed = tuple(tags.split(SEPARATOR)) if tags else ()
    return Observation(id, text, source, *times, kind, about, section, key, speaker, user, session, listed, sensitivity)


@lru_cache(maxsize=10_000)
def _context(speaker: str | None, about: str | None) -> str:
    return " ".join(terms(f"{speaker or ''} {about or ''}"))


class JournalIndexer:
    def __init__(self, db: Database, journal: Journal) -> None:
        self._db = db
        self._journal = journal
        self._live: str | None = None
        self._growing: set[str] | None = None

    def distrust(self) -> None:
        self._growing = None

    def scan(self) -> None:
        """Look at every segment."""
        self._live = self._journal.live()
        known = dict(self._db.run("SELECT path, signature FROM segments"))
        paths = known.keys() | self._journal.segments()
        self._growing = self.check(files.differing(self._journal.root, paths, known))

    def follow(self) -> None:
        """Look only at the segments that this machine may have appended to since the last look."""
        if self._growing is None:
            self.scan()
            return
        earlier, self._live = self._live, self._journal.live()
        paths = self._growing | {path for path in (earlier, self._live) if path}
        if earlier != self._live:
            for folder in {path.rpartition("/")[0] for path in paths}:
                known = self._db.column("SELECT path FROM segments WHERE path BETWEEN ? AND ?", folder, folder + "0")
                paths |= set(self._journal.segments(folder)) - set(known)
        self._growing = self.check(paths)

    def check(self, paths: Iterable[str]) -> set[str]:
        """Read what is new in these segments, and return those that had changed."""
        query, root = "SELECT signature FROM segments WHERE path = ?", self._journal.root
        changed = [path for path in sorted(paths) if files.signature(f"{root}/{path}") != self._db.value(query, path)]
        try:
            self._read_all(changed)
        except _Rewritten:
            self._clear()
            self._read_all(sorted(self._journal.segments()))
        return set(changed)

    def _clear(self) -> None:
        with self._db.transaction():
            for table in ("segments", "observations", "pending", "statements", "unread"):
                self._db.run(f"DELETE FROM {table}")
            self._db.run("INSERT INTO observations_text (observations_text) VALUES ('delete-all')")
            self._db.run("UPDATE frequencies SET observations = 0")
            self._db.run("DELETE FROM problems WHERE path GLOB ?", FOLDER + "/*.jsonl")

    def _read_all(self, paths: list[str]) -> None:
        # Each commit ends a segment, so where there are many, most are too small for a transaction of their own.
        for batch in batches(paths, len(paths) // 200 + 1, "indexing journal segments"):
            with self._db.transaction():
                for path in batch:
                    self._read(path)

    def _read(self, path: str) -> None:
        db, file = self._db, self._journal.root / path
        known = db.run("SELECT size, lines, checksum FROM segments WHERE path = ?", path).fetchone()
        size, lines, checksum = known or (0, 0, 0)
        signature = files.signature(file)
        data = (files.read(file) if signature else None) or b""
        if len(data) < size or zlib.crc32(memoryview(data)[:size]) != checksum:
            raise _Rewritten
        if signature is None:
            db.run("DELETE FROM segments WHERE path = ?", path)
            return
        *complete, tail = data[size:].split(b"\n")
        observations = []
        for number, line in enumerate([*complete, tail], lines + 1):
            try:
                if content := line.removeprefix(codecs.BOM_UTF8).strip():
                    observations.append(stored_observation(content))
                if line is tail:
                    tail = b""
            except BrainError as error:
                # A last line without its end is being written, or was torn and never acknowledged.
                if number <= lines + len(complete):
                    db.add_problems([Problem(path, number, error.message, "mend the line or delete it")])
        self._insert(observations)
        end = len(data) - len(tail)
        checksum = zlib.crc32(memoryview(data)[size:end], checksum)
        db.run("REPLACE INTO segments VALUES (?, ?, ?, ?, ?)", path, signature, end, lines + len(complete), checksum)

    def _insert(self, observations: list[Observation]) -> None:
        db = self._db
        indexed, stating, languages = [], [], db.languages()
        following: dict[int, int] = {}
        for o in observations:
            first = first_number(o.at)
            if first not in following:
                last = first + (1 << _SEQUENCE_BITS) - 1
                highest = db.value("SELECT max(num) FROM observations WHERE num BETWEEN ? AND ?", first, last)
                following[first] = first if highest is None else highest + 1
            number = following[first]
            found_by = " ".join(terms(o._statement()))
            context = " ".join((_context(o.speaker, o.about), *other_spellings(o._statement(), languages))).strip()
            said = (o.id, o.text, o.source, o.at.isoformat(), o.received.isoformat(), o.kind)
            labels = (o.about, o.section, o.key, o.speaker, o.user, o.session, SEPARATOR.join(o.tags), o.sensitivity)
            row = (number, *said, *labels, found_by, context)
            if db.run(f"INSERT OR IGNORE INTO observations VALUES ({', '.join('?' * len(row))})", *row).rowcount:
                following[first] += 1
                indexed.append((number, f"{found_by} {context}"))
                db.run("INSERT INTO pending SELECT ? WHERE ? NOT IN consumed", number, o.id)
                if o.kind == "message" and o.source in ("human", "record") and states_something(o.text):
                    stating.append((number, o.id))
        db.index_terms("observations", indexed)
        db.run_many("INSERT INTO statements VALUES (?)", (row[:1] for row in stating))
        is_read = f"'{READ}' || ?2 IN consumed OR EXISTS (SELECT 1 FROM citations WHERE observation = ?2)"
        db.run_many(f"INSERT INTO unread SELECT ?1 WHERE NOT ({is_read})", stating)
