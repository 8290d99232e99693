"""Keep the index of one workspace fresh, without a watcher."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar, cast

from brain import config
from brain.errors import BrainError
from brain.index.database import Database, is_damage
from brain.index.documents import DocumentIndexer
from brain.index.history import HistoryIndexer
from brain.index.jobs import JobIndexer
from brain.index.observations import JournalIndexer
from brain.markdown.ids import id_of, is_document
from brain.markdown.model import Document
from brain.store import files
from brain.store.commits import Commit, Message
from brain.store.git import Git
from brain.store.jobs import is_job_file
from brain.store.journal import Journal, is_segment
from brain.store.observation import Observation

_Result = TypeVar("_Result")
SCAN_SECONDS = 0.9
# A workspace this small is looked over on every call, because that costs next to nothing.
_ALWAYS_SCAN_FILES = 100
_MAX_APPENDED = 10_000


class Index:
    """With `pinned`, `root` holds the files of that commit and history stops there."""

    def __init__(self, root: Path, git: Git, pinned: str | None = None) -> None:
        self.root = root
        self.git = git
        self.pinned = pinned
        self.journal = Journal(Git(root) if pinned else git)
        self.db = Database(root)
        self.rebuilds = 0
        self._documents = DocumentIndexer(self.db, root, None if pinned else git)
        self._observations = JournalIndexer(self.db, self.journal)
        self._jobs = JobIndexer(self.db, root)
        self._history = HistoryIndexer(self.db, git)
        self._lock = threading.RLock()
        self._scanned_at = -SCAN_SECONDS
        self._scanned_now = False
        self._small = True
        # Ids that `append_unknown` wrote and did not index, and where the journal ended after them.
        self._appended: set[str] = set()
        self._journal_end: object = None
        self._derived: dict[object, tuple[object, object]] = {}
        self._config: tuple[str | None, config.Config] | None = None

    @property
    def config(self) -> config.Config:
        signature = files.signature(f"{self.root}/{config.FILE}")
        cached = self._config
        if cached is None or cached[0] != signature or signature is None:
            data = files.read(self.root / config.FILE)
            if data is None:
                raise BrainError(f"{self.root} has no {config.FILE}", "restore it, or run `brain init` there")
            trusted = signature if signature and not files.is_racy(signature) else None
            cached = self._config = trusted, config.load_config(data)
        return cached[1]

    def use(self, work: Callable[[], _Result]) -> _Result:
        """Run `work` alone on the index. If the file turns out damaged, rebuild it and run `work` again."""
        with self._lock:
            try:
                self._connect()
                return work()
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
                self.db.delete()
                self.rebuilds += 1
                self._connect()
                return work()

    def _connect(self) -> None:
        if self.db.connect():
            self.distrust()

    def distrust(self) -> None:
        """Make the next refresh look at every file."""
        self._scanned_at = -SCAN_SECONDS
        self._journal_end = None
        self._observations.distrust()

    def rebuild(self) -> None:
        with self._lock:
            self.db.delete()
            self.rebuilds += 1
            self.use(self.refresh)

    def close(self) -> None:
        with self._lock:
            self.db.close()

    def meta(self, name: str) -> Any:
        """Return a value that the index keeps beside its tables, such as the last commit that it has read."""
        return self.db.meta(name)

    def set_meta(self, name: str, value: object) -> None:
        with self.db.transaction():
            self.db.set_meta(name, value)

    def derived(self, make: Callable[["Index"], _Result], *stamps: object) -> _Result:
        """Return what `make` works out from the index. It is kept until one of the stamps changes."""
        if make not in self._derived or self._derived[make][0] != stamps:
            self._derived[make] = stamps, make(self)
        return cast(_Result, self._derived[make][1])

    def head(self) -> str | None:
        return self.pinned or (self.git.head() if self.git.exists else None)

    def refresh(self, may_scan: bool = True) -> None:
        """Take in the journal and every commit at once, and uncommitted edits if the last scan is a second old."""
        self._scanned_now = False
        self._follow_languages()
        is_new = self._scanned_at < 0
        if is_new or (may_scan and (self._small or time.monotonic() - self._scanned_at > SCAN_SECONDS)):
            self.rescan()
        else:
            self._observations.follow()
        self.follow_history()

    def _follow_languages(self) -> None:
        """Start an empty index if this one holds the stems of other languages than the settings name."""
        try:
            wanted = list(self.config.languages)
        except BrainError:
            return  # Whatever needs the settings reports this.
        if wanted != self.db.languages():
            self.db.delete()
            self._connect()
            self.set_meta("languages", " ".join(wanted))

    def follow_journal(self) -> None:
        """Take in the journal alone."""
        self._observations.follow()

    def append_unknown(self, observations: Iterable[Observation], now: datetime) -> list[Observation]:
        """Append to the journal those whose id it does not hold, and return them."""
        with self.journal.lock():
            # While nobody else appends, indexing can wait for the next read.
            if self.journal.end() != self._journal_end or len(self._appended) > _MAX_APPENDED:
                self.follow_journal()
                self._appended.clear()
            unknown: dict[str, Observation] = {}
            for observation in observations:
                id = observation.id
                if id not in self._appended and not self.db.value("SELECT 1 FROM observations WHERE id = ?", id):
                    unknown.setdefault(id, observation)
            self._journal_end = None
            self.journal.append(list(unknown.values()), now)
            self._appended.update(unknown)
            self._journal_end = self.journal.end()
        return list(unknown.values())

    def follow_history(self, known: Commit | None = None) -> None:
        """Take in new commits. Call it after files are read, so that no machine line is seen before its claim."""
        paths = self._history.catch_up(self.head(), known)
        if paths is None:
            self.rescan()
        # A reader may have indexed the known commit already, before its files were in place.
        self.take_in({*(paths or ()), *(change.path for change in (known.files if known else ()))})

    def take_in(self, paths: Iterable[str]) -> None:
        """Index these files, which git is known not to ignore."""
        paths = [path for path in paths if path.isprintable()]
        self._documents.check((id_of(path) for path in paths if is_document(path)), may_be_new=True)
        self._observations.check(filter(is_segment, paths))
        self._jobs.check(filter(is_job_file, paths))

    @contextmanager
    def rehearsal(self, documents: Mapping[str, Document | None], message: Message) -> Iterator[None]:
        """Show the index as a commit of these documents would leave it, to this connection alone and for a while."""
        # A look at the files would undo what is laid over them.
        scanned, self._scanned_now = self._scanned_now, True
        try:
            with self.db.rehearsal():
                self._documents.lay_over(documents)
                self._history.follow_claims(message, "")
                yield
        finally:
            self._scanned_now = scanned

    def check(self, docs: Iterable[str]) -> bool:
        """Look at these documents' files, and say whether any had changed."""
        changed = not self._scanned_now and self._documents.check(docs)
        if changed:
            self.follow_history()
        return changed

    def rescan(self) -> bool:
        """Look at every file, unless that was done during this call. Say whether it was done now."""
        if self._scanned_now:
            return False
        started = time.monotonic()
        self._documents.scan()
        self._observations.scan()
        self._jobs.scan()
        # Counted from its end where a scan is slow, or a large workspace would do nothing else.
        self._scanned_at = started if time.monotonic() - started < SCAN_SECONDS / 2 else time.monotonic()
        self._scanned_now = True
        count = "SELECT count(*) FROM (SELECT 1 FROM documents UNION ALL SELECT 1 FROM segments LIMIT ?)"
        self._small = self.db.value(count, _ALWAYS_SCAN_FILES + 1) <= _ALWAYS_SCAN_FILES
        return True
