"""Open and query the SQLite file behind the index."""

import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from brain.errors import Problem
from brain.store import files
from brain.store.locks import locked
from brain.text.memo import forget_texts
from brain.text.stemmer import STEMMER_VERSION

Table = Literal["entries", "observations"]

# Raise this when parsing or term extraction changes what a row would hold.
_REVISION = 14
_SCHEMA = (Path(__file__).parent / "schema.sql").read_text(encoding="utf-8")
_VERSION = zlib.crc32(f"{_REVISION} {STEMMER_VERSION} {_SCHEMA}".encode())
_BUSY_SECONDS = 120
# A large cache of pages speeds up indexing. A reader gains nothing by it, since the system keeps the file's pages too.
_READING_KIB, _WRITING_KIB = 2000, 32_000
_DATA_VERSION = "SELECT data_version FROM pragma_data_version"
# In a forked child, the files that another thread was using at the fork.
_inherited: set[Path] = set()


def is_damage(error: sqlite3.Error) -> bool:
    """Tell whether a fresh index would cure the error."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    lost = code == sqlite3.SQLITE_ERROR and any(sign in str(error) for sign in ("no such", "fts5", "format"))
    # A short read means that the file or its write-ahead log was cut or deleted under a connection.
    lost |= getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR_SHORT_READ
    return lost or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "Could not decode" in str(error)


class Database:
    """One connection, which the caller keeps to one thread at a time."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._file = root / files.LOCAL / "cache" / f"index-{_VERSION:08x}.db"
        self._connection: sqlite3.Connection | None = None
        self._identity: tuple[int, int | None] | None = None
        self._is_rehearsing = False
        # Inside `reading`, the answer to each query for one value.
        self._values: dict[tuple[object, ...], Any] | None = None

    def connect(self) -> bool:
        """Open the file if it is not open, was deleted, or came through a fork. Say whether it was opened."""
        if self._connection is not None and self._identity == self._identify():
            return False
        self.close()
        if self._identity:  # An erasure, by any process, deletes the file.
            forget_texts()
        if os.access(self._root, os.W_OK) and self._file not in _inherited:
            with locked(files.local_folder(self._root) / "index.lock"):
                self._connection = self._open()
                self._identity = self._identify()
        else:
            self._connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            self._connection.executescript(_SCHEMA)
            self._identity = self._identify()
        return True

    def leave_to_parent(self, was_in_use: bool) -> None:
        """Give up the connection in a forked child, before any other is opened.

        While one inherited connection is open, SQLite believes that the process holds the parent's locks on the file.
        One that was in use cannot be closed without harm to the parent's transaction, so it is kept for good, and the
        child has its index in memory.
        """
        if was_in_use and self._connection is not None:
            import ctypes

            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._connection))  # Or the interpreter's exit would close it.
            _inherited.add(self._file)
            self._connection, self._is_rehearsing = None, False
        self.close()

    def _identify(self) -> tuple[int, int | None]:
        try:
            return os.getpid(), os.stat(self._file).st_ino
        except OSError:
            return os.getpid(), None

    def _open(self) -> sqlite3.Connection:
        folder = files.inside(self._root, f"{files.LOCAL}/cache")
        folder.mkdir(exist_ok=True)
        # An emptied file cannot be set up anew while another connection has it open.
        if not self._file.exists() or not self._file.stat().st_size:
            self._delete_files()
        connection = sqlite3.connect(self._file, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
            if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                connection.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
        except BaseException:
            connection.close()
            raise
        return connection

    def _delete_files(self) -> None:
        for file in self._file.parent.glob("index-*"):
            file.unlink(missing_ok=True)

    def delete(self) -> None:
        self.close()
        with locked(files.local_folder(self._root) / "index.lock"):
            self._delete_files()

    def close(self) -> None:
        if self._connection is not None:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection, self._values = None, None

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        assert self._connection is not None
        # No statement that writes may open with WITH.
        if self._values is not None and not sql.lstrip().startswith(("SELECT", "WITH")):
            self._end_reading()
        return self._connection.execute(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        assert self._connection is not None
        self._end_reading()
        self._connection.executemany(sql, rows)

    def value(self, sql: str, *values: object) -> Any:
        if self._values is not None and (sql, values) in self._values:
            return self._values[sql, values]
        found = (self.run(sql, *values).fetchone() or (None,))[0]
        if self._values is not None:
            self._values[sql, values] = found
        return found

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Run many small queries under one lock of the file, and each `value` once. Any other statement ends that."""
        assert self._connection is not None
        if self._connection.in_transaction:
            yield
            return
        self.run(f"PRAGMA cache_size=-{_READING_KIB}")
        self.run("BEGIN")
        self._values = {}
        try:
            yield
        finally:
            self._end_reading()

    def _end_reading(self) -> None:
        if self._values is not None and self._connection is not None:
            self._values = None
            self._connection.commit()

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Run a transaction that is always rolled back, with any that begin inside it."""
        self.run("BEGIN IMMEDIATE")
        self._is_rehearsing = True
        try:
            yield
        finally:
            self._is_rehearsing = False
            with suppress(sqlite3.Error):
                self.run("ROLLBACK")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._is_rehearsing:
            yield
            return
        self.run(f"PRAGMA cache_size=-{_WRITING_KIB}")
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            with suppress(sqlite3.Error):
                self.run("ROLLBACK")
            raise

    def state(self) -> tuple[object, ...]:
        """Return a value that differs after any change, through this connection or another."""
        assert self._connection is not None
        return self._identity, self._is_rehearsing, self._connection.total_changes, self.value(_DATA_VERSION)

    def meta(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def languages(self) -> list[str]:
        """List the languages, besides English, whose stems the rows hold."""
        return str(self.meta("languages") or "").split()

    def set_meta(self, name: str, value: object) -> None:
        self.run("REPLACE INTO meta VALUES (?, ?)", name, value)

    def add_problems(self, problems: Iterable[Problem]) -> None:
        rows = ((problem.path, problem.line, problem.message, problem.hint) for problem in problems)
        self.run_many("INSERT INTO problems VALUES (?, ?, ?, ?)", rows)

    def index_terms(self, table: Table, rows: list[tuple[int, str]], remove: bool = False) -> None:
        """Add rows to the full-text table, or take them out, and keep the frequencies in step."""
        if not rows:
            return
        rows.sort()  # FTS5 starts a new segment each time the row number falls.
        if remove:
            self.run_many(f"INSERT INTO {table}_text ({table}_text, rowid, terms) VALUES ('delete', ?, ?)", rows)
        else:
            self.run_many(f"INSERT INTO {table}_text (rowid, terms) VALUES (?, ?)", rows)
        counts = Counter(chain.from_iterable(set(terms.split()) for _, terms in rows))
        counts[""] = len(rows)
        self.run_many(
            f"INSERT INTO frequencies (term, {table}) VALUES (?, ?)"
            f" ON CONFLICT (term) DO UPDATE SET {table} = {table} + excluded.{table}",
            ((term, -number if remove else number) for term, number in sorted(counts.items())),
        )
