"""Keep the index of one workspace fresh: by file events where they can be trusted, and else by scans."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar, cast

from brain import config
from brain.errors import BrainError
from brain.index.closures import Closures
from brain.index.database import Database, is_damage
from brain.index.documents import DocumentIndexer
from brain.index.history import HistoryIndexer
from brain.index.jobs import JobIndexer
from brain.index.observations import JournalIndexer
from brain.markdown.ids import id_of, is_document
from brain.markdown.model import Document
from brain.store import caches, files, forks
from brain.store.commits import Commit, Message
from brain.store.git import Git
from brain.store.jobs import is_job_file
from brain.store.journal import Journal, is_segment
from brain.store.observation import Observation
from brain.store.watch import Watch

_Result = TypeVar("_Result")
SCAN_SECONDS = 0.9
# A workspace this small is looked over on every call, because that costs next to nothing.
_ALWAYS_SCAN_FILES = 100
# Another process may have read a file before its change, and store that after we have stored the change.
_SECOND_LOOK_SECONDS = 2.0
_MAX_APPENDED = 10_000
_scans_are_wanted = ContextVar("scans_are_wanted", default=True)


@contextmanager
def without_scans() -> Iterator[None]:
    """Spare the reads inside the periodic look at every file. A document that they name is still checked."""
    token = _scans_are_wanted.set(False)
    try:
        yield
    finally:
        _scans_are_wanted.reset(token)


_CLOSE_SECONDS = 1.0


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
        self._followed_now = False
        self._small = True
        self._watch = Watch(git)
        self._second_looks: deque[tuple[float, set[str]]] = deque()
        # Ids that `append_unknown` wrote and did not index, and where the journal ended after them.
        self._appended: set[str] = set()
        self._journal_end: object = None
        self._derived: dict[object, tuple[object, object]] = {}
        self._config: tuple[str | None, config.Config] | None = None
        caches.register(self)
        self._users = 0
        forks.renew_in_child(self)

    def _after_fork(self) -> None:
        self.db.leave_to_parent(was_in_use=self._users > 0)
        self._lock = threading.RLock()
        self._derived.clear()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with forks.postponed(), self._lock:
            self._users += 1
            try:
                yield
            finally:
                self._users -= 1

    @property
    def config(self) -> config.Config:
        signature = files.signature(f"{self.root}/{config.FILE}")
        cached = self._config
        if cached is None or cached[0] != signature or signature is None:
            data = files.read(self.root / config.FILE)
            if data is None:
                raise BrainError(
                    f"{self.root} has no {config.FILE}", "restore it, or run `brain init` there", kind="settings"
                )
            trusted = signature if signature and not files.is_racy(signature) else None
            cached = self._config = trusted, config.load_config(data)
        return cached[1]

    def use(self, work: Callable[[], _Result]) -> _Result:
        """Run `work` alone on the index. If the file turns out damaged, rebuild it and run `work` again."""
        with self._alone():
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
        self._watch.distrust()
        self._journal_end = None
        self._observations.distrust()

    def rebuild(self) -> None:
        with self._alone():
            self.db.delete()
            self.rebuilds += 1
            self.use(self.refresh)

    def close(self) -> None:
        with self._alone():
            self.db.close()
            self._watch.close()

    @contextmanager
    def closed(self) -> Iterator[None]:
        """Keep the file closed, unless another thread holds on to it: that thread may be waiting for the caller."""
        is_ours = self._lock.acquire(timeout=_CLOSE_SECONDS)
        try:
            if is_ours:
                self.db.close()
            yield
        finally:
            if is_ours:
                self._lock.release()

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
        """Take in the journal and every commit at once, and so uncommitted edits, or without events once a second."""
        self._scanned_now = self._followed_now = False
        self._follow_languages()
        is_new = self._scanned_at < 0
        is_due = self._may_watch or time.monotonic() - self._scanned_at > SCAN_SECONDS
        if is_new or (may_scan and (self._small or (is_due and _scans_are_wanted.get()))):
            self.rescan()
        else:
            self._observations.follow()
        self.follow_history()

    @property
    def _may_watch(self) -> bool:
        """An index counts as small until its first scan, so a workspace that is read only once is never watched."""
        return not self._small and not self.pinned and self._watch.is_available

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
        self._documents.follow_closures(self.git, self.db.meta("head"), known)

    def take_closures_of(self, later: "Index") -> None:
        """Close here what a later index knows to be closed, since the past is read by today's limits."""
        from brain.index.closure_writer import ClosureWriter

        rows = Closures(later.db).rows()

        def copy() -> None:
            self.refresh()
            with self.db.transaction():
                ClosureWriter(self.db).copy(rows)

        self.use(copy)

    def take_in(self, paths: Iterable[str]) -> None:
        """Index these files, which git is known not to ignore."""
        paths = [path for path in paths if path.isprintable()]
        self._documents.notice_tracked(paths)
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
                self._history.follow_claims(message, "", 0)
                yield
        finally:
            self._scanned_now = scanned

    def check(self, docs: Iterable[str]) -> bool:
        """Look at these documents' files, and say whether any had changed."""
        changed = not self._scanned_now and self._documents.check(docs)
        if changed:
            if self._followed_now:  # The change had no event, or came a moment ago.
                self._followed_now = False
                self._watch.distrust()
            self.follow_history()
        return changed

    def rescan(self) -> bool:
        """Take in every file's changes, unless that was done during this call. Say whether it was done now."""
        if self._scanned_now or self._followed_now:
            return False
        try:
            paths = self._watch.take()
            if paths is None and self._may_watch:
                self._watch.start(self._documents.ignored_folders)
            self._followed_now = paths is not None and self._follow_events(paths)
            if not self._followed_now:
                self._scan()
        except BaseException:
            self._watch.distrust()
            raise
        return True

    def _follow_events(self, paths: set[str]) -> bool:
        """Index the files that had events. False if that takes a scan."""
        now, again = time.monotonic(), set()
        while self._second_looks and self._second_looks[0][0] <= now:
            again |= self._second_looks.popleft()[1]
        if paths:
            self._second_looks.append((now + _SECOND_LOOK_SECONDS, paths))
        if not self._documents.follow(paths | again):
            return False
        named = [path for path in paths if path.isprintable() and "/." not in path]
        self._observations.follow()
        self._observations.check(filter(is_segment, named))
        self._jobs.check(filter(is_job_file, named))
        return True

    def _scan(self) -> None:
        """Look at every file."""
        started = time.monotonic()
        self._documents.scan()
        self._observations.scan()
        self._jobs.scan()
        # Counted from its end where a scan is slow, or a large workspace would do nothing else.
        self._scanned_at = started if time.monotonic() - started < SCAN_SECONDS / 2 else time.monotonic()
        self._scanned_now = True
        count = "SELECT count(*) FROM (SELECT 1 FROM documents UNION ALL SELECT 1 FROM segments LIMIT ?)"
        self._small = self.db.value(count, _ALWAYS_SCAN_FILES + 1) <= _ALWAYS_SCAN_FILES
        if self._watch.folders and self._watch.skipped != self._documents.ignored_folders():
            self._watch.distrust()
