"""Keep the index in step with the job history."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from brain.errors import Problem
from brain.index.database import Database
from brain.progress import batches
from brain.store import files
from brain.store.jobs import Row, job_files, read_rows

COLUMNS = "id, day, topic, place, vendor, cancelled, logged, revision, mark"
NEWEST_FIRST = "revision DESC, cancelled DESC, path DESC, line DESC"


class JobIndexer:
    def __init__(self, db: Database, root: Path) -> None:
        self._db = db
        self._root = root

    def scan(self) -> None:
        """Look at every file."""
        known = dict(self._db.run("SELECT path, signature FROM job_files"))
        paths = known.keys() | job_files(self._root)
        self.check(path for path in paths if files.signature(f"{self._root}/{path}") != known.get(path))

    def check(self, paths: Iterable[str]) -> None:
        """Read those of these files that have changed."""
        for (path,) in batches(sorted(paths), 1, "indexing job files"):
            with self._db.transaction():
                self._read(path)

    def _read(self, path: str) -> None:
        db, file = self._db, self._root / path
        known = db.run("SELECT signature, checksum FROM job_files WHERE path = ?", path).fetchone() or (None, None)
        signature = files.signature(file)
        if signature == known[0]:
            return
        # An empty signature matches no file, so a file that might change again unseen is read again.
        signature = "" if signature and files.is_racy(signature) else signature
        faults = []
        try:
            data = b"" if signature is None else files.read(file) or b""
        except OSError as error:
            data, faults = b"", [Problem(path, 1, f"the file cannot be read: {error.strerror}")]
        checksum = hashlib.blake2b(data, digest_size=16).digest()
        if checksum != known[1] or not data:
            rows, problems = read_rows(path, data)
            self._replace(path, rows)
            db.run("DELETE FROM problems WHERE path = ?", path)
            db.add_problems(faults + problems)
        if signature is None:
            db.run("DELETE FROM job_files WHERE path = ?", path)
        else:
            db.run("REPLACE INTO job_files VALUES (?, ?, ?)", path, signature, checksum)

    def _replace(self, path: str, rows: list[tuple[int, Row]]) -> None:
        db = self._db
        duplicates = """SELECT id FROM jobs j WHERE path = ?
            AND EXISTS (SELECT 1 FROM jobs WHERE id = j.id AND rowid != j.rowid)"""
        contested = set(db.column(duplicates, path))
        db.run("DELETE FROM jobs WHERE path = ?", path)
        values = ((path, line, not row.cancelled, row.id, row.on.toordinal(), *row[2:]) for line, row in rows)
        db.run_many(f"INSERT INTO jobs (path, line, live, {COLUMNS}) VALUES ({', '.join('?' * 12)})", values)
        newest = f"SELECT rowid FROM jobs WHERE id = ? ORDER BY {NEWEST_FIRST} LIMIT 1"
        ids = ((id, id) for id in contested.union(db.column(duplicates, path)))
        db.run_many(f"UPDATE jobs SET live = NOT cancelled AND rowid = ({newest}) WHERE id = ?", ids)
        db.set_meta("jobs stamp", os.urandom(8))
