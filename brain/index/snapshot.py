"""Read the memory at one moment, unfiltered. This is for writers and the owner's jobs; readers get a `View`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any

from brain.errors import NotFound, Problem
from brain.index.closures import Closures
from brain.index.documents import SEPARATOR, entry_range, read_bytes
from brain.index.index import Index
from brain.index.listing import Listing
from brain.index.names import Names
from brain.index.observation_queries import Observations
from brain.markdown.decay import Strength
from brain.markdown.ids import path_of
from brain.markdown.model import Document, Entry, field_entry
from brain.markdown.parse import parse
from brain.store import files
from brain.store.commits import Claim
from brain.store.proposals import Proposal, open_proposals
from brain.text.normalize import gist, text_print

ENTRY_COLUMNS = (
    "e.id, e.doc, e.headings, e.text, e.line, e.sensitivity, e.pinned, e.valid_from, e.valid_until, e.form, e.columns"
)
_CLAIM_COLUMNS = "id, doc, print, origin, at, key, evidence, replaces, score, half_life"


@dataclass(frozen=True)
class Removal:
    """Text that a person removed or rejected."""

    doc: str
    text: str
    at: datetime
    evidence: tuple[str, ...]
    commit: str = ""


def entry_from_row(row: Sequence[Any]) -> Entry:
    """Read a row that begins with `ENTRY_COLUMNS`. Its origin is not looked up yet."""
    id, doc, headings, text, line, sensitivity, pinned, start, end, form, columns = row[:11]
    path = tuple(headings.split(SEPARATOR)) if headings else ()
    dates = (start and date.fromisoformat(start), end and date.fromisoformat(end))
    header = tuple(columns.split(SEPARATOR)) if columns else ()
    section = path[-1] if path else ""
    return Entry(id, doc, section, text, line, "hand", sensitivity, bool(pinned), *dates, path, 0, form, "", header)


def _claim(row: Sequence[Any]) -> Claim:
    id, doc, print, origin, at, key, evidence, replaces, score, half_life = row
    strength = None if score is None else Strength(score, half_life)
    time, cited = datetime.fromisoformat(at), tuple(json.loads(evidence))
    return Claim(id, doc, print, origin, time, key, cited, replaces, strength)


class Snapshot:
    def __init__(self, index: Index, now: datetime) -> None:
        self.index = index
        self.config = index.config
        self.now = now.astimezone(self.config.zone)
        self.names = Names(index)
        self.observations = Observations(index.db)
        self.closures = Closures(index.db)
        self._db = index.db

    def load(self, doc: str) -> tuple[bytes, Document]:
        """Return a document's bytes as they are on disk, and all its entries with their origins."""
        data = read_bytes(self.index.root, doc)
        if data is None:
            raise NotFound(f"there is no document {doc!r}", "it was deleted or moved a moment ago")
        self.index.follow_history()
        document = self.closures.inherited(parse(doc, data))
        return data, replace(document, entries=tuple(map(self.with_origin, document.entries)))

    def has_file(self, doc: str) -> bool:
        return files.signature(self.index.root / path_of(doc)) is not None

    def entries(self, listing: Listing) -> list[Entry]:
        query = f"SELECT {ENTRY_COLUMNS} FROM entries e WHERE num BETWEEN ? AND ? AND form != 'field'"
        return list(map(entry_from_row, self._db.run(query, *entry_range(listing._number))))

    def entry(self, id: str) -> tuple[Entry, str | None] | None:
        """Return the entry with this id, and the user whose document holds it."""
        row = self._db.run(f"SELECT {ENTRY_COLUMNS}, e.user FROM entries e WHERE id = ?", id).fetchone()
        return (entry_from_row(row), row[-1]) if row else None

    def with_origin(self, entry: Entry) -> Entry:
        claim = self.claim(entry)
        return replace(entry, origin=claim.origin) if claim else entry

    def claim(self, entry: Entry) -> Claim | None:
        """Return the machine's claim to an entry; `None` for a person's."""
        if row := self._db.run(f"SELECT {_CLAIM_COLUMNS} FROM claims WHERE id = ? AND live", entry.id).fetchone():
            return _claim(row)
        if entry._form == "field":
            return None
        # A person has moved the entry or renamed its file, and that is not committed yet.
        moved = f"""
            SELECT {_CLAIM_COLUMNS} FROM claims c WHERE print = ? AND live
            AND NOT EXISTS (SELECT 1 FROM entries WHERE id = c.id)
            AND (doc = ? OR NOT EXISTS (SELECT 1 FROM documents WHERE id = c.doc)) ORDER BY id"""
        row = self._db.run(moved, text_print(entry.text), entry.doc).fetchone()
        return _claim(row) if row else None

    def last_claim(self, id: str) -> Claim | None:
        """Return the claim that an entry has, or had when it was removed."""
        row = self._db.run(f"SELECT {_CLAIM_COLUMNS} FROM claims WHERE id = ?", id).fetchone()
        return _claim(row) if row else None

    def habit_claims(self) -> list[Claim]:
        query = f"SELECT {_CLAIM_COLUMNS} FROM claims INDEXED BY claims_habit WHERE score IS NOT NULL AND live"
        return [_claim(row) for row in self._db.run(query)]

    def removals(self, doc: str) -> list[Removal]:
        rows = self._db.run("SELECT text, at, evidence, commit_id FROM removals WHERE doc = ?", doc)
        return [
            Removal(doc, text, datetime.fromisoformat(at), tuple(json.loads(ids)), commit)
            for text, at, ids, commit in rows
        ]

    def was_removed(self, doc: str, text: str) -> bool:
        """Tell whether a person has removed this very statement from the document."""
        said = gist(text).encode(errors="replace").decode()
        return bool(self._db.value("SELECT 1 FROM removals WHERE doc = ? AND gist = ?", doc, said))

    def entries_from(self, observation: str) -> list[str]:
        """List the ids of the entries that rest, or rested, on an observation; not of the header that it started."""
        query = """
            SELECT c.id, c.doc, EXISTS (SELECT 1 FROM entries WHERE id = c.id AND form != 'field')
            FROM citations JOIN claims c ON c.id = entry WHERE observation = ?"""
        rows = self._db.run(query, observation).fetchall()
        return [id for id, doc, is_line in rows if is_line or id not in self._field_ids(doc)]

    def is_in_a_secret(self, terms: list[str]) -> bool:
        """Tell whether a sensitive entry holds one of the terms."""
        query = """SELECT 1 FROM entries_text CROSS JOIN entries ON num = entries_text.rowid
            WHERE entries_text MATCH ? AND sensitivity = 'sensitive' AND form != 'field' LIMIT 1"""
        return bool(self._db.value(query, " OR ".join(f'"{term}"' for term in terms)))

    def is_said_openly(self, terms: list[str]) -> bool:
        """Tell whether one shared line that is not sensitive has all the terms, its headings and name counted."""
        query = """SELECT 1 FROM entries_text CROSS JOIN entries ON num = entries_text.rowid
            WHERE entries_text MATCH ? AND sensitivity != 'sensitive' AND user IS NULL LIMIT 1"""
        return bool(self._db.value(query, " AND ".join(f'"{term}"' for term in terms)))

    def dated_keys(self, doc: str) -> list[str]:
        """List the keys of a document's dated entries that are in force today."""
        query = """
            SELECT c.key FROM entries e INDEXED BY entries_dated JOIN claims c ON c.id = e.id
            WHERE e.doc = ?1 AND coalesce(valid_from, valid_until) IS NOT NULL AND c.key IS NOT NULL
            AND ?2 BETWEEN coalesce(valid_from, ?2) AND coalesce(valid_until, ?2)"""
        return self._db.column(query, doc, self.now.date().isoformat())

    def _field_ids(self, doc: str) -> Iterator[str]:
        listing = self.names.get(doc)
        for name in ("name", "type", "user", "parent", "ref", "sensitivity") if listing else ():
            yield field_entry(doc, name, (getattr(listing, name) or "",)).id

    @cached_property
    def _review(self) -> list[Proposal | Problem]:
        return list(open_proposals(self.index.root))

    @cached_property
    def _proposals(self) -> list[Proposal]:
        return sorted((p for p in self._review if isinstance(p, Proposal)), key=lambda p: (p.at, p.id))

    @cached_property
    def _proposals_by_entry(self) -> dict[str | None, list[Proposal]]:
        found: dict[str | None, list[Proposal]] = {}
        for proposal in self._proposals:
            for entry in {target.entry for target in proposal.targets}:
                found.setdefault(entry, []).append(proposal)
        return found

    def proposals(self) -> Sequence[Proposal]:
        """List the open proposals, oldest first."""
        return self._proposals

    def proposals_for(self, entry: str) -> Sequence[Proposal]:
        return self._proposals_by_entry.get(entry, ())

    def problems(self, docs: Iterable[str] | None = None) -> list[Problem]:
        """List the faults met while loading these documents, or any file."""
        if docs is not None:
            query = "SELECT * FROM problems WHERE path = ?"
            return [Problem(*row) for doc in docs for row in self._db.run(query, path_of(doc))]
        found = [Problem(*row) for row in self._db.run("SELECT * FROM problems ORDER BY path, line")]
        return found + [problem for problem in self._review if isinstance(problem, Problem)]
