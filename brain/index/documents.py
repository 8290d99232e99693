"""Keep the index in step with the documents on disk."""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, filterfalse
from pathlib import Path

from brain.errors import BrainError, Problem
from brain.index.closures import Closure, Closures
from brain.index.database import Database
from brain.index.fields import searched_fields
from brain.index.name_forms import forms_of
from brain.markdown.ids import SYSTEM_FOLDERS, collision_key, id_of, is_document, is_hidden, path_of
from brain.markdown.lead_ins import with_lead_ins
from brain.markdown.model import Document
from brain.markdown.parse import MAX_DOCUMENT_BYTES, parse, unreadable
from brain.progress import batches
from brain.store import files, spelling
from brain.store.commits import Commit
from brain.store.folders import Folders
from brain.store.git import Git
from brain.text.globs import expanded
from brain.text.normalize import name_key
from brain.text.spellings import other_spellings
from brain.text.terms import terms

# An entry's row number is its document's, followed by its place in the document.
ENTRY_BITS = 21
_STALE = "stale"
NAME_RANK, FILE_RANK = 0, 1
SEPARATOR = "\x1f"
_BATCH = 500


@dataclass(frozen=True)
class _Reading:
    doc: str
    signature: str | None
    checksum: bytes = b""
    # Absent where the file is gone, or its bytes are those already indexed.
    document: Document | None = None


def read_bytes(root: Path, doc: str) -> bytes | None:
    """Return a document's bytes, cut off just past the size limit."""
    try:
        with open(files.inside(root, path_of(doc)), "rb") as stream:
            return stream.read(min(os.fstat(stream.fileno()).st_size + 65536, MAX_DOCUMENT_BYTES + 1))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


class DocumentIndexer:
    def __init__(self, db: Database, root: Path, git: Git | None) -> None:
        self._db = db
        self._root = root
        self._prefix = f"{root}/"
        self._git = git
        self._folders = Folders(root, _is_listed)
        # Each indexed file's signature, for as long as no process adds or deletes a row.
        self._known: tuple[int | None, dict[str, str]] | None = None

    def scan(self) -> None:
        """Look at every file."""
        stamp = self._db.meta("names stamp")
        if self._known is None or self._known[0] != stamp:
            self._known = stamp, dict(self._db.run("SELECT id || '.md', signature FROM documents"))
        known = self._known[1]
        found = self._list(known)
        changed = files.differing(self._root, found, known)
        gone = known.keys() - found if changed or len(found) != len(known) else ()
        self._update(list(map(id_of, changed)), map(id_of, gone))

    def follow(self, paths: Iterable[str]) -> bool:
        """Look at the files that had events, and at those marked as unread. False if only a scan can place one."""
        if self._db.meta("ignore rules") == _STALE:
            return False
        docs = set(self._db.column("SELECT id FROM documents WHERE signature = ''"))
        for path in filter(is_document, paths):
            if not path.isprintable():
                return False
            if self._db.value("SELECT 1 FROM documents WHERE id = ?", id_of(path)):
                docs.add(id_of(path))
            elif not self._db.value("SELECT 1 FROM ignored WHERE path = ?", path) and (
                files.signature(self._prefix + path) or spelling.may_differ(self._root, [path])
            ):
                return False
        self.check(docs)
        return True

    def ignored_folders(self) -> set[str]:
        """List the folders that git ignored at the last scan."""
        return set(self._db.column("SELECT path FROM ignored WHERE path GLOB '*/'"))

    def notice_tracked(self, paths: list[str]) -> None:
        """Have the next scan ask git again if one of these tracked files was ignored, as before `git add -f`."""
        ignored = set(self._db.column("SELECT path FROM ignored")) if paths else set()
        folders = (path[: n + 1] for path in paths if ignored for n, sign in enumerate(path) if sign == "/")
        if not (ignored.isdisjoint(folders) and ignored.isdisjoint(paths)):
            with self._db.transaction():
                self._db.set_meta("ignore rules", _STALE)

    def check(self, docs: Iterable[str], may_be_new: bool = False) -> bool:
        """Look at these documents' files, and say whether any had changed."""
        changed = []
        for doc in docs:
            known = self._db.value("SELECT signature FROM documents WHERE id = ?", doc)
            if (known is not None or may_be_new) and files.signature(f"{self._prefix}{doc}.md") != known:
                changed.append(doc)
        # Where the disk ignores case, a file's old name still opens it.
        gone = set(map(id_of, spelling.on_disk(self._root, map(path_of, changed)))) if changed else set()
        return self._update([doc for doc in changed if doc not in gone], gone) or bool(gone)

    def follow_closures(self, git: Git, head: str | None, known: Commit | None) -> None:
        """Take in what the commits up to `head` closed and deleted, and read anew the files that inherit from it."""
        # A fetch can deepen the history and leave its head where it is.
        if (boundary := self._db.meta("boundary")) != self._db.meta("closures boundary"):
            with self._db.transaction():
                self._db.set_meta("closures head", None)
                self._db.set_meta("closures boundary", boundary)
        if head and head != self._db.meta("closures head"):
            from brain.index.closure_log import follow_closures

            if touched := follow_closures(self._db, git, head, known):
                query = "SELECT id FROM documents WHERE id = ? AND size = 0"
                blank = {id for doc in touched for id in self._db.column(query, doc)}
                with self._db.transaction():
                    stale = self._outdate_heirs(touched, also=blank)
                self._update(list(stale), gone=())

    def lay_over(self, documents: Mapping[str, Document | None]) -> None:
        """Index these documents in place of their files; `None` takes one out."""
        self._store([_Reading(doc, "" if document else None, b"", document) for doc, document in documents.items()])

    def _list(self, known: dict[str, str]) -> list[str]:
        """List the documents' files that git does not ignore. Git is asked only when the answer may have changed."""
        ignored = set(self._db.column("SELECT path FROM ignored"))
        paths = self._walk(ignored)
        unknown = set(filterfalse(known.__contains__, paths))
        if self._git and self._git.exists:
            rules = [self._root / p for p in unknown if not p.endswith(".md")] + [self._git.common / "info/exclude"]
            state = " ".join(sorted(str(files.signature(rule)) for rule in rules))
            if state != self._db.meta("ignore rules") or any(path.endswith(".md") for path in unknown):
                earlier, ignored = ignored, {path for path in self._git.ignored() if path.isprintable()}
                with self._db.transaction():
                    self._db.run("DELETE FROM ignored")
                    self._db.run_many("INSERT INTO ignored VALUES (?)", ((path,) for path in ignored))
                    self._db.set_meta("ignore rules", state)
                if ignored != earlier:
                    paths = self._walk(ignored)
                    unknown = set(filterfalse(known.__contains__, paths))
        others = {path for path in unknown if not path.endswith(".md") or not (path.isascii() or _is_unicode(path))}
        return list(filterfalse(others.__contains__, paths))

    def _walk(self, ignored: set[str]) -> list[str]:
        """List the paths of the markdown and `.gitignore` files, outside hidden and ignored folders."""
        closed = ignored | {name + "/" for name in SYSTEM_FOLDERS}
        folders = self._folders.walk("", lambda path: path not in closed and not is_hidden(path.split("/")[-2]))
        # Git obeys a `.gitignore` even if it ignores it.
        skipped = {path for path in ignored if path.endswith(".md")}
        return list(filterfalse(skipped.__contains__, chain.from_iterable(folder.files for folder in folders)))

    def _update(self, changed: list[str], gone: Iterable[str]) -> bool:
        differs = False
        if removed := [_Reading(doc, None) for doc in gone]:
            self._store(removed)
        # A transaction rewrites pages all over the index of ids, so a large load takes larger steps.
        size = _BATCH if len(changed) < 50 * _BATCH else 4 * _BATCH
        for batch in batches(sorted(changed, key=_number), size, "indexing documents"):
            readings = [self._read(doc) for doc in batch]
            differs |= any(reading.document or not reading.checksum for reading in readings)
            self._store(readings)
        return differs

    def _read(self, doc: str) -> _Reading:
        signature = files.signature(f"{self._prefix}{doc}.md")
        if signature is None or not is_document(path_of(doc)):
            return _Reading(doc, None)
        # An empty signature matches no file, so a file that might change again unseen is read again.
        signature = "" if files.is_racy(signature) else signature
        try:
            data = read_bytes(self._root, doc)
        except BrainError:
            data = None
        except OSError as error:
            problem = Problem(path_of(doc), 1, f"the file cannot be read: {error.strerror}", "check its permissions")
            return _Reading(doc, signature, b"-", unreadable(doc, problem))
        if data is None:
            return _Reading(doc, None)
        checksum = hashlib.blake2b(data, digest_size=16).digest()
        if checksum == self._db.value("SELECT checksum FROM documents WHERE id = ?", doc):
            return _Reading(doc, signature, checksum)
        return _Reading(doc, signature, checksum, parse(doc, data))

    def _store(self, readings: list[_Reading]) -> None:
        from brain.index.closure_writer import ClosureWriter

        db, self._known = self._db, None
        old: list[tuple[int, str]] = []
        new: list[tuple[int, str]] = []
        closures, writer = Closures(db), ClosureWriter(db)
        with db.transaction():
            for reading in readings:
                before = db.run("SELECT sensitivity, user FROM documents WHERE id = ?", reading.doc).fetchone()
                if reading.signature is None or reading.document:
                    old += self._delete(reading.doc)
                if reading.document:
                    document = closures.inherited(reading.document)
                    writer.note_file(document, before and Closure(*before))
                    new += self._insert(reading, document)
                elif reading.signature is None:
                    writer.note_missing(reading.doc)
                else:
                    update = "UPDATE documents SET signature = ? WHERE id = ? AND checksum = ?"
                    db.run(update, reading.signature, reading.doc, reading.checksum)
            same = set(old) & set(new)
            db.index_terms("entries", [row for row in old if row not in same], remove=True)
            db.index_terms("entries", [row for row in new if row not in same])
            heirs = self._outdate_heirs(writer.touched) - {reading.doc for reading in readings if not reading.checksum}
        self._update(list(heirs), gone=())

    def _outdate_heirs(self, docs: Collection[str], also: Collection[str] = ()) -> set[str]:
        """Mark the files that inherit a closure from these documents as unread, so that a crash leaves none open."""
        heirs = {heir for doc in docs for heir in Closures(self._db).heirs(doc)}.union(also)
        self._db.run_many("UPDATE documents SET signature = '', checksum = NULL WHERE id = ?", zip(heirs))
        return heirs

    def _delete(self, doc: str) -> list[tuple[int, str]]:
        db = self._db
        number = db.value("SELECT num FROM documents WHERE id = ?", doc)
        if number is None:
            return []
        query = "SELECT num, terms || ' ' || context FROM entries WHERE num BETWEEN ? AND ?"
        indexed = db.run(query, *entry_range(number)).fetchall()
        db.run("DELETE FROM entries WHERE num BETWEEN ? AND ?", *entry_range(number))
        db.run("DELETE FROM documents WHERE id = ?", doc)
        db.run("DELETE FROM names WHERE doc = ?", doc)
        db.run("DELETE FROM forms WHERE doc = ?", doc)
        db.run("DELETE FROM paths WHERE doc = ?", doc)
        db.run("DELETE FROM problems WHERE path = ?", path_of(doc))
        return indexed

    def _insert(self, reading: _Reading, document: Document) -> list[tuple[int, str]]:
        db, doc = self._db, document.id
        number = _number(doc)
        while db.value("SELECT 1 FROM documents WHERE num = ?", number):
            number += 1
        header = (document.name, document.type, document.parent, document.ref, document.user, document.sensitivity)
        row = (doc, number, reading.signature, reading.checksum, *header, len(document.entries))
        keys = (collision_key(doc), document.parent and name_key(document.parent))
        archived_from = document._archived_from and document._archived_from.isoformat()
        db.run("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row, *keys, archived_from)
        names = ((key, doc, rank) for key, rank in name_keys(document).items())
        db.run_many("INSERT INTO names VALUES (?, ?, ?)", names)
        db.run_many("INSERT INTO forms VALUES (?, ?, ?)", ((form, int(fit), doc) for form, fit in forms_of(document)))
        if (paths := document._header.fields.get("paths")) and not paths.is_tagged:
            db.run_many(
                "INSERT INTO paths VALUES (?, ?, ?)", ((doc, *row) for row in enumerate(expanded(paths.values)))
            )
        if document.problems:
            db.add_problems(document.problems)
        rows = list(_entry_rows(document, number << ENTRY_BITS, db.languages()))
        db.run_many(f"INSERT INTO entries VALUES ({', '.join('?' * 18)})", rows)
        return [(place, f"{row[-2]} {row[-1]}") for place, row in enumerate(rows, number << ENTRY_BITS)]


def _entry_rows(document: Document, first: int, languages: list[str]) -> Iterator[tuple[object, ...]]:
    """Make a row of each searched field and each entry. Its context holds what it is found by besides its terms."""
    around: tuple[str, ...] | None = None
    lines = (*((field, None, 0) for field in searched_fields(document)), *with_lead_ins(document))
    for place, (entry, lead, step) in enumerate(lines, first):
        above = document.aliases if entry._form == "field" else (*entry._headings, *entry._columns)
        # A match on the words of a closed lead-in would give them away.
        if lead and lead.sensitivity in (entry.sensitivity, "public"):
            above = (*above, lead.text)
        if around != above:
            around, titles = above, " ".join((document.name, *above))
            shared = [*terms(titles), *other_spellings(titles, languages, with_parts=False)]
        context = " ".join(dict.fromkeys((*shared, *other_spellings(entry.text, languages))))
        headings, columns = SEPARATOR.join(entry._headings), SEPARATOR.join(entry._columns)
        start, end = entry.valid_from, entry.valid_until
        line = (place, entry.id, document.id, headings, entry.text, entry.line, entry.sensitivity, document.user)
        days = (start and start.isoformat(), end and end.isoformat())
        opening = (lead and lead.text, lead and lead.sensitivity, step)
        # sqlite3 binds an int faster than a bool.
        yield *line, int(entry.pinned), *days, entry._form, columns, *opening, " ".join(terms(entry.text)), context


def name_keys(document: Document) -> dict[str, int]:
    """Return each name that a document answers to. What its header says outranks the tail of its path."""
    parts = document.id.split("/")
    keys = {name_key("/".join(parts[n:])): FILE_RANK for n in range(len(parts)) if n or len(parts) == 1}
    return keys | {name_key(name): NAME_RANK for name in (document.name, document.ref, *document.aliases) if name}


def entry_range(number: int) -> tuple[int, int]:
    return number << ENTRY_BITS, ((number + 1) << ENTRY_BITS) - 1


def _number(doc: str) -> int:
    return int.from_bytes(hashlib.blake2b(doc.encode(), digest_size=5).digest())


def _is_listed(name: str) -> bool:
    return name == ".gitignore" or (name.endswith(".md") and not is_hidden(name))


def _is_unicode(path: str) -> bool:
    return not any("\ud800" <= char <= "\udfff" for char in path)
