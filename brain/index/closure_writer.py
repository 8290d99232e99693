"""Note what each version of a file closes and opens. `closures.py` says what a closure is."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from brain.index.closures import SECTION, STAMP, Closure, is_blank, label_mark
from brain.index.database import Database
from brain.index.fields import STRUCTURAL
from brain.markdown.closing import CLOSING_TAGS
from brain.markdown.ids import ARCHIVE, USERS
from brain.markdown.model import Document, Entry, sensitivity_of, statements
from brain.text.normalize import gist, heading_key, name_key, strictest, tags
from brain.text.secret_values import SecretValue, secret_values


def closed_lines(document: Document) -> dict[str, tuple[Closure, Entry | None]]:
    """Map the mark of each closed line, and of each section with a closing tag, to its closure."""
    found: dict[str, tuple[Closure, Entry | None]] = {}
    for section in document._sections:
        if closing := section.tags & CLOSING_TAGS:
            found[SECTION + heading_key(section.title)] = Closure(strictest(*closing)), None
    has_fields = Closure.of(document).is_closed or any(field.is_tagged for field in document._header.fields.values())
    for entry in statements(document) if has_fields else document.entries:
        if (level := sensitivity_of(document, entry)) == "sensitive" or document.user:
            is_structure = entry._form == "field" and entry.text.partition(":")[0] in STRUCTURAL
            found |= {} if is_structure else {gist(entry.text): (Closure(level, document.user), entry)}
    return found


class ClosureWriter:
    """Notes closures, inside its caller's transaction. `touched` collects the documents whose heirs must follow."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.touched: set[str] = set()

    def note_file(self, document: Document, before: Closure | None) -> None:
        """Take in a file as it is on disk. `before` is how the index had it."""
        db, doc = self._db, document.id
        seen = set(db.column("SELECT mark FROM closed_lines WHERE doc = ? AND on_disk", doc))
        lines = closed_lines(document)
        db.run_many(
            "UPDATE closed_lines SET on_disk = 0 WHERE doc = ? AND mark = ?", ((doc, m) for m in seen - {*lines})
        )
        self._note(document, lines, before, seen, on_disk=True)

    def note_version(self, document: Document, before: Document | None = None) -> None:
        """Take in a committed version. It opens only what the version `before` it held closed."""
        was = Closure.of(before) if before and not is_blank(before) else None
        self._note(document, closed_lines(document), was, closed_lines(before) if before else (), on_disk=False)

    def note_missing(self, doc: str) -> None:
        self._db.run("UPDATE closed_lines SET on_disk = 0 WHERE doc = ?", doc)

    def note_deletion(self, doc: str, at: datetime, renamed_to: str | None) -> None:
        """Date a document's end, so that a new one may take its name; or hand its closures to its new id."""
        db, seconds = self._db, max(1, int(at.timestamp()))
        column, value = ("doc", renamed_to) if renamed_to else ("gone", seconds)
        change = f"UPDATE OR REPLACE closed_documents SET {column} = ? WHERE doc = ? AND gone = 0"
        if db.run(change, value, doc).rowcount:
            self.touched.add(renamed_to or doc)
        if renamed_to:
            marks = "SELECT mark FROM closed_lines WHERE doc = ?2 AND NOT on_disk"
            db.run(f"UPDATE OR REPLACE closed_values SET doc = ?1 WHERE doc = ?2 AND mark IN ({marks})", value, doc)
            db.run("UPDATE OR IGNORE closed_lines SET doc = ? WHERE doc = ? AND NOT on_disk", value, doc)
            db.run("DELETE FROM closed_lines WHERE doc = ? AND NOT on_disk", doc)

    def copy(self, rows: dict[str, list[Any]]) -> None:
        """Take over another index's `Closures.rows`."""
        for table, found in rows.items():
            if found:
                self._db.run_many(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(found[0]))})", found)
        self._stamp()

    def _stamp(self) -> None:
        self._db.run("REPLACE INTO meta VALUES (?, random())", STAMP)

    def _note(
        self,
        document: Document,
        lines: dict[str, tuple[Closure, Entry | None]],
        before: Closure | None,
        closed_before: Iterable[str],
        on_disk: bool,
    ) -> None:
        if is_blank(document):
            return
        db, doc, closure = self._db, document.id, Closure.of(document)
        if before and before != closure:
            self.touched.add(doc)
            if document._whole and not closure.is_closed:
                db.run("DELETE FROM closed_documents WHERE doc = ? AND gone = 0", doc)
        if closure.is_closed or (before and (before.sensitivity, closure.sensitivity) == ("public", "private")):
            self._note_document(document)
        if (left := set(closed_before) - lines.keys()) and document._whole:
            opened = left.intersection(_marks_in(document))
            # The log may lag behind the disk.
            delete = "DELETE FROM closed_lines WHERE doc = ? AND mark = ? AND NOT on_disk"
            db.run_many(delete, ((doc, mark) for mark in opened))
            self.touched.update(doc for mark in opened if mark.startswith(SECTION))
        if lines:
            self._note_lines(document, lines, on_disk)

    def _note_document(self, document: Document) -> None:
        doc, closure, parts = document.id, Closure.of(document), document.id.split("/")
        # The tail of such a path is the id of another document.
        tails = ["/".join(parts[n:]) for n in range(1 if parts[0] in (USERS, ARCHIVE) else len(parts))]
        keys = {name_key(name) for name in (*tails, document.name, document.ref, *document.aliases) if name}
        update = "UPDATE closed_documents SET sensitivity = ?, user = ? WHERE doc = ? AND gone = 0"
        if not self._db.run(update, *closure, doc).rowcount:
            self._stamp()
            self.touched.add(doc)
        self._db.run_many("REPLACE INTO closed_documents VALUES (?, ?, 0, ?, ?)", ((k, doc, *closure) for k in keys))

    def _note_lines(self, document: Document, lines: dict[str, tuple[Closure, Entry | None]], on_disk: bool) -> None:
        db, doc = self._db, document.id
        query = "SELECT mark, on_disk, sensitivity, user FROM closed_lines WHERE doc = ?"
        known = {mark: (stands, Closure(*closure)) for mark, stands, *closure in db.run(query, doc)}
        for mark, (closure, entry) in lines.items():
            stands, held = known.get(mark, (False, None))
            if (stands and not on_disk) or (stands, held) == (on_disk, closure):
                continue
            row = doc, mark, entry and label_mark(entry.text), entry and entry.id, *closure, on_disk
            db.run("REPLACE INTO closed_lines VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
            if entry is None:
                self.touched.add(doc)
            elif closure.sensitivity == "sensitive" and held != closure:
                values = ((value.key, doc, mark, *value) for value in _values(document, entry))
                db.run_many("REPLACE INTO closed_values VALUES (?, ?, ?, ?, ?, ?)", values)
                self._stamp()


def _marks_in(document: Document) -> Iterator[str]:
    yield from (gist(entry.text) for entry in statements(document))
    yield from (SECTION + heading_key(section.title) for section in document._sections)


def _values(document: Document, entry: Entry) -> list[SecretValue]:
    is_singled_out = document.sensitivity != "sensitive" or "sensitive" in tags(entry.text)
    above = " ".join((document.name, *entry._headings))
    if entry._form != "row":
        texts = entry.text.split("\n") if entry._form == "block" else [entry.text]
    else:
        cells = list(zip(entry._columns, entry.text.split(" | "), strict=False))
        tagged = [cell for cell in cells if "sensitive" in tags(" ".join(cell))]
        texts = [f"{cells[0][1]} {column}: {cell}" for column, cell in tagged or cells[1:]] or [entry.text]
    return [value for text in texts for value in secret_values(text, above, is_singled_out)]
