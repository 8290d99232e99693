"""Remember which lines, sections and documents have been closed, so that they stay closed once they are gone.

A closure is noted from each version of a file that the index reads, on disk or in the log. It ends only when the next
version holds the same thing open. `View` decides what a closure means for a reader.
"""

import json
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from brain.index.database import Database
from brain.markdown.ids import ARCHIVE, archived_from
from brain.markdown.model import NOBODY, Document
from brain.store.commits import CLOSED
from brain.text.normalize import gist, heading_key, label, links, name_key, strictest
from brain.text.secret_values import SecretValue
from brain.text.wordlists import NOT_KEYS

TABLES = ("closed_lines", "closed_values", "closed_documents")
# These set a section's mark and a label's apart from a line's, which is its gist.
SECTION, LABEL = "\x1fsection ", "\x1flabel "
STAMP = "closures stamp"
_LATER = "WITH RECURSIVE ids(id) AS (VALUES (?) UNION SELECT new FROM renames JOIN ids ON old = id)"
_FORMER = "WITH RECURSIVE ids(id) AS (VALUES (?) UNION SELECT old FROM renames JOIN ids ON new = id)"
_STANDS = "gone = 0 AND doc IN (SELECT id FROM documents)"


class Closure(NamedTuple):
    """Who may see something."""

    sensitivity: str = "private"
    user: str | None = None

    @classmethod
    def of(cls, document: Document) -> "Closure":
        return cls(document.sensitivity, document.user)

    @property
    def is_closed(self) -> bool:
        """Tell whether it is hidden from the usual view, which has no user and sees nothing sensitive."""
        return self.sensitivity == "sensitive" or self.user is not None


class Summary(NamedTuple):
    """What spares most messages a query. It holds until the index's `STAMP` changes."""

    value_keys: frozenset[str]
    has_documents: bool


class KnownSecret(NamedTuple):
    """A value of a sensitive line, with the line's mark and whether it still stands."""

    value: SecretValue
    mark: str
    on_disk: bool


def label_mark(text: str) -> str | None:
    key = label(text)
    return LABEL + key if key and key not in NOT_KEYS else None


def marks_of(text: str, section: str) -> set[str]:
    """List what a closure may know a line by: its statement, its label and its section."""
    headings = (section, *section.split(" > ")[:-1])
    return {gist(text), *(SECTION + heading_key(title) for title in headings), *filter(None, [label_mark(text)])}


def is_blank(document: Document) -> bool:
    """Tell whether a file is empty or cannot be decoded, which opens nothing."""
    return not document.text.strip()


class Closures:
    """The queries on what has been closed. None of them filters by reader."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def lines_in(self, doc: str) -> list[tuple[str, str | None, Closure]]:
        """List the mark, label mark and closure of what has been closed in a document, or where its lines went."""
        query = f"{_LATER} SELECT mark, label, sensitivity, user FROM closed_lines WHERE doc IN ids"
        rows = (row for id in filter(None, (doc, archived_from(doc))) for row in self._db.run(query, id))
        return [(mark, key, Closure(*closure)) for mark, key, *closure in rows]

    def merged_into(self, doc: str, since: float) -> set[str]:
        """List the sensitive marks of the documents that have been merged into this one since then."""
        query = """
            WITH RECURSIVE ids(id) AS (VALUES (?1) UNION SELECT old FROM renames JOIN ids ON new = id WHERE at + 1 > ?2)
            SELECT mark, label FROM closed_lines WHERE doc IN ids AND doc != ?1 AND sensitivity = 'sensitive'"""
        return {mark for marks in self._db.run(query, doc, since) for mark in marks if mark}

    def of_text(self, text: str) -> list[Closure]:
        """List the closures of the lines that say this, in any document."""
        query = "SELECT DISTINCT sensitivity, user FROM closed_lines WHERE mark = ?"
        return [Closure(*row) for row in self._db.run(query, gist(text))]

    def made_from(self, observation: str) -> list[Closure]:
        """List the closures of the lines that rest, or rested, on an observation."""
        query = "SELECT sensitivity, user FROM citations JOIN closed_lines USING (entry) WHERE observation = ?"
        return [Closure(*row) for row in self._db.run(query, observation)]

    def of_departed(self, doc: str) -> list[tuple[str, Closure]]:
        """List the ids, this or later ones, under which a closed document was deleted or merged away."""
        query = f"{_LATER} SELECT DISTINCT doc, sensitivity, user FROM closed_documents WHERE doc IN ids"
        return [(id, Closure(*closure)) for id, *closure in self._db.run(f"{query} AND NOT ({_STANDS})", doc)]

    def last_of(self, doc: str) -> Closure | None:
        """Return how a document was last closed, unless it has been opened or its deletion has been committed."""
        row = self._db.run("SELECT sensitivity, user FROM closed_documents WHERE doc = ? AND gone = 0", doc).fetchone()
        return Closure(*row) if row else None

    def of_name(self, name: str, at: datetime, is_taken: bool) -> list[Closure]:
        """List the closures of the documents that had this name or id at that time or later, and have lost it.

        If the name `is_taken` by a document, only those count that are gone.
        """
        name = next(iter(links(name)), name).encode(errors="replace").decode().removesuffix(".md")
        query = f"""{_LATER}
            SELECT coalesce(d.sensitivity, c.sensitivity), iif(d.id IS NULL, c.user, d.user) FROM closed_documents c
            LEFT JOIN documents d ON d.id = doc AND gone = 0
            WHERE (key = ? OR doc IN ids) AND (gone = 0 OR gone + 1 > ?) {"AND d.id IS NULL" if is_taken else ""}"""
        found = (Closure(*row) for row in self._db.run(query, name, name_key(name), at.timestamp()))
        return [closure for closure in found if closure.is_closed]

    def summary(self) -> Summary:
        keys = frozenset(self._db.column("SELECT DISTINCT key FROM closed_values"))
        return Summary(keys, bool(self._db.value("SELECT 1 FROM closed_documents LIMIT 1")))

    def values(self, keys: Collection[str]) -> list[SecretValue]:
        query = """
            SELECT DISTINCT value, cues, stands_alone FROM closed_values JOIN closed_lines USING (doc, mark)
            WHERE key IN (SELECT j.value FROM json_each(?) j) AND sensitivity = 'sensitive'"""
        return [SecretValue(*row) for row in self._db.run(query, json.dumps(list(keys)))]

    def secrets(self) -> list[KnownSecret]:
        query = """
            SELECT value, cues, stands_alone, mark, on_disk FROM closed_values JOIN closed_lines USING (doc, mark)
            WHERE sensitivity = 'sensitive'"""
        return [KnownSecret(SecretValue(*value), mark, bool(on_disk)) for *value, mark, on_disk in self._db.run(query)]

    def repeats_an_erased_secret(self, observation: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM consumed WHERE id = ?", CLOSED + observation))

    def inherited(self, document: Document) -> Document:
        """Close an archive as the document is that its lines came from, and a blank file as it last was."""
        found: list[Closure] = []
        sections: dict[str, str] = {}
        if is_blank(document) and (last := self.last_of(document.id)):
            found.append(last)
        for source in self._sources(document):
            query = f"{_LATER} SELECT sensitivity, user FROM documents WHERE id IN ids"
            found += (Closure(*row) for row in self._db.run(query, source))
            found += (closure for _, closure in self.of_departed(source))
            for mark, _, closure in self.lines_in(source):
                sections[mark] = strictest(sections.get(mark, "public"), closure.sensitivity)
        if not found and not sections:
            return document
        users = {document.user, *(closure.user for closure in found)} - {None}
        least = strictest("public", *(closure.sensitivity for closure in found))
        level = strictest(least, document.sensitivity)
        # A line's own `#public` holds, as it does in a private document.
        floor = "public" if level == document.sensitivity == "private" else least
        entries = tuple(
            e._closed_to(strictest(floor, sections.get(SECTION + heading_key(e.section), floor)))
            for e in document.entries
        )
        user = NOBODY if len(users) > 1 else next(iter(users), None)
        return replace(document, entries=entries, sensitivity=level, user=user)

    def _sources(self, document: Document) -> list[str]:
        """Find the documents whose archive this is: by its path, and by its name if either has been moved."""
        doc, source = document.id, archived_from(document.id)
        if document.type != ARCHIVE or (source and self._db.value("SELECT 1 FROM documents WHERE id = ?", source)):
            return [source] if source else []
        by_path = filter(None, map(archived_from, self._db.column(f"{_FORMER} SELECT id FROM ids", doc)))
        by_name = "SELECT doc FROM closed_documents WHERE key = ?1 UNION SELECT doc FROM names WHERE key = ?1"
        named = self._db.column(by_name, name_key(document.name.rpartition(" (archive ")[0]))
        # Until a move is committed, only the tail of the path tells where it came from.
        return sorted({*by_path, *named, doc.partition("/")[2].rpartition("/")[0]} - {doc, ""})

    def heirs(self, doc: str) -> set[str]:
        """List the archives that may inherit from a document."""
        between = "SELECT id FROM documents WHERE id > ?1 || '/' AND id < ?1 || '0'"
        ids = self._db.column(f"{_FORMER} SELECT id FROM ids", doc)
        by_path = {id for old in ids for id in self._db.column(between, f"{ARCHIVE}/{old}") if archived_from(id) == old}
        moved = "SELECT new FROM renames WHERE old > ?1 || '/' AND old < ?1 || '0'"
        for new in (new for old in ids for new in self._db.column(moved, f"{ARCHIVE}/{old}")):
            by_path.update(self._db.column(f"{_LATER} SELECT id FROM ids JOIN documents USING (id)", new))
        by_name = """
            WITH k AS (SELECT key FROM closed_documents WHERE doc = ?1 UNION SELECT key FROM names WHERE doc = ?1)
            SELECT n.doc FROM k CROSS JOIN names n ON n.key > k.key || ' archive ' AND n.key < k.key || ' archive!'"""
        return by_path.union(self._db.column(by_name, doc)) - {doc}

    def rows(self) -> dict[str, list[Any]]:
        """List all that is known, for the index of an earlier moment, with the citations of the closed lines."""
        queries = {table: f"SELECT * FROM {table}" for table in TABLES}
        queries["citations"] = "SELECT observation, entry FROM closed_lines JOIN citations USING (entry)"
        queries["consumed"] = f"SELECT id FROM consumed WHERE id GLOB '{CLOSED}*'"
        return {table: self._db.run(query).fetchall() for table, query in queries.items()}
