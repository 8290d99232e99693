"""What the memory holds, for one reader at one moment."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any

from brain.errors import NotFound, Problem
from brain.index import observations
from brain.index.access import OWNER, Access
from brain.index.documents import SEPARATOR, entry_range, read_bytes
from brain.index.index import Index
from brain.index.names import Listing, Names
from brain.markdown.decay import Strength
from brain.markdown.ids import path_of
from brain.markdown.model import HEADER, Document, Entry, field_entry
from brain.markdown.parse import parse
from brain.store import files
from brain.store.commits import Claim
from brain.store.observation import Observation
from brain.store.proposals import Proposal, open_proposals
from brain.store.receipts import write_receipt
from brain.text.normalize import text_print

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
    return Claim(
        id, doc, print, origin, datetime.fromisoformat(at), key, tuple(json.loads(evidence)), replaces, strength
    )


class Snapshot:
    def __init__(self, index: Index, access: Access, now: datetime) -> None:
        self.index = index
        self.db = index.db
        self.access = access
        self.config = index.config
        self.now = now.astimezone(self.config.zone)
        self.today = self.now.date()
        self.names = Names(index, access)

    def seen_by(self, access: Access) -> "Snapshot":
        return Snapshot(self.index, access, self.now)

    def load(self, doc: str) -> tuple[bytes, Document]:
        """A document's bytes as they are on disk, and all its entries with their origins."""
        data = read_bytes(self.index.root, doc)
        if data is None:
            raise NotFound(f"there is no document {doc!r}", "it was deleted or moved a moment ago")
        document = parse(doc, data)
        self.index.follow_history()
        return data, replace(document, entries=tuple(map(self.with_origin, document.entries)))

    def read(self, name: str) -> Document:
        document = self.access.redact(self.load(self.names.resolve(name).id)[1])
        if document is None:
            raise NotFound(f"there is no document {name!r}", "`brain list` shows the documents")
        return document

    def leave_receipt(
        self, kind: str, lines: Iterable[tuple[str | None, str]], turn: str | None = None, **facts: object
    ) -> str:
        """Note which lines, by document and id, a caller was given. A disk that takes no receipt costs no answer."""
        given: dict[str, list[str]] = {}
        for doc, id in lines:
            given.setdefault(doc or "", []).append(id)
        fields = {"kind": kind, "commit": self.db.meta("head"), "user": self.access.user, "turn": turn, "lines": given}
        try:
            return "" if self.index.pinned else write_receipt(self.index.root, self.now, {**fields, "facts": facts})
        except OSError:
            return ""

    def has_file(self, doc: str) -> bool:
        return files.signature(self.index.root / path_of(doc)) is not None

    def listings(self, type: str | None = None) -> list[Listing]:
        self.index.rescan()
        faulty = set(self.db.column("SELECT path FROM problems"))
        allows = self.access.allows
        found = (d if allows(d.sensitivity, d.user) else replace(d, parent=None) for d in self.names.all(type))
        return [replace(d, problems=tuple(self.problems([d.id]))) if path_of(d.id) in faulty else d for d in found]

    def entries(self, listing: Listing) -> list[Entry]:
        """The entries of a document that the reader may see, from the index."""
        rows = self.db.run(
            f"SELECT {ENTRY_COLUMNS} FROM entries e WHERE num BETWEEN ? AND ?", *entry_range(listing._number)
        )
        return [entry for row in rows if self.access.allows((entry := entry_from_row(row)).sensitivity, listing.user)]

    def entry(self, id: str) -> Entry | None:
        """The entry with this id, if the index has it and the reader may see it."""
        rows = self.db.run(f"SELECT {ENTRY_COLUMNS}, e.user FROM entries e WHERE id = ?", id).fetchall()
        return next((entry_from_row(row) for row in rows if self.access.allows(row[5], row[-1])), None)

    def with_origin(self, entry: Entry) -> Entry:
        claim = self.claim(entry)
        return replace(entry, origin=claim.origin) if claim else entry

    def claim(self, entry: Entry) -> Claim | None:
        """The machine's claim to an entry; `None` for a person's."""
        if row := self.db.run(f"SELECT {_CLAIM_COLUMNS} FROM claims WHERE id = ? AND live", entry.id).fetchone():
            return _claim(row)
        if entry._form == "field":
            return None
        # A person has moved the entry or renamed its file, and that is not committed yet.
        moved = f"""
            SELECT {_CLAIM_COLUMNS} FROM claims c WHERE print = ? AND live
            AND NOT EXISTS (SELECT 1 FROM entries WHERE id = c.id)
            AND (doc = ? OR NOT EXISTS (SELECT 1 FROM documents WHERE id = c.doc)) ORDER BY id"""
        row = self.db.run(moved, text_print(entry.text), entry.doc).fetchone()
        return _claim(row) if row else None

    def last_claim(self, id: str) -> Claim | None:
        """The claim that an entry has, or had when it was removed."""
        row = self.db.run(f"SELECT {_CLAIM_COLUMNS} FROM claims WHERE id = ?", id).fetchone()
        return _claim(row) if row else None

    def habit_claims(self) -> list[Claim]:
        query = f"SELECT {_CLAIM_COLUMNS} FROM claims INDEXED BY claims_habit WHERE score IS NOT NULL AND live"
        return [_claim(row) for row in self.db.run(query)]

    def removals(self, doc: str) -> list[Removal]:
        rows = self.db.run("SELECT text, at, evidence, commit_id FROM removals WHERE doc = ?", doc)
        return [
            Removal(doc, text, datetime.fromisoformat(at), tuple(json.loads(ids)), commit)
            for text, at, ids, commit in rows
        ]

    def observation(self, id: str) -> Observation | None:
        row = self.db.run(f"SELECT {observations.COLUMNS} FROM observations o WHERE id = ?", id).fetchone()
        return observations.from_row(row) if row else None

    def entries_from(self, observation: str) -> list[str]:
        """The ids of the entries that rest, or rested, on an observation; not of the header that it started."""
        query = """
            SELECT c.id, c.doc, EXISTS (SELECT 1 FROM entries WHERE id = c.id)
            FROM citations JOIN claims c ON c.id = entry WHERE observation = ?"""
        rows = self.db.run(query, observation).fetchall()
        return [id for id, doc, is_line in rows if is_line or id not in self._field_ids(doc)]

    def _field_ids(self, doc: str) -> Iterator[str]:
        listing = self.names.get(doc)
        for name in ("name", "type", "user", "parent", "ref", "sensitivity") if listing else ():
            yield field_entry(doc, name, (getattr(listing, name) or "",)).id

    def may_see(self, observation: Observation) -> bool:
        """An observation is as closed as its own marks say, and as the document it is about."""
        if self.access.every_user:
            return True
        marked = "sensitive" in observation.tags or "#sensitive" in observation.text.lower()
        if not self.access.allows("sensitive" if marked else observation.sensitivity or "private", observation.user):
            return False
        subjects = Names(self.index, OWNER).matching(observation.about) if observation.about else ()
        return all(
            self.access.allows(d.sensitivity, d.user) for d in subjects if d.user or d.sensitivity == "sensitive"
        )

    def pending(self) -> Iterator[Observation]:
        """The observations that no consolidation has consumed, oldest first."""
        query = f"SELECT {observations.COLUMNS} FROM pending JOIN observations o USING (num) ORDER BY num"
        return map(observations.from_row, self.db.run(query))

    @cached_property
    def _review(self) -> list[Proposal | Problem]:
        return list(open_proposals(self.index.root))

    def proposals(self) -> list[Proposal]:
        """The open proposals that the reader may see whole, oldest first."""
        found = (p for p in self._review if isinstance(p, Proposal) and self.may_review(p))
        return sorted(found, key=lambda proposal: (proposal.at, proposal.id))

    def may_review(self, proposal: Proposal) -> bool:
        return self.access.every_user or all(
            self.access.allows(target.sensitivity, target.user)
            and (self.names.get(target.doc) or not Names(self.index, OWNER).get(target.doc))
            and (not target.entry or target.before is None or self.entry(target.entry) or target.section == HEADER)
            for target in proposal.targets
        )

    def problems(self, docs: Iterable[str] | None = None) -> list[Problem]:
        """The faults met while loading these documents, or any file."""
        if docs is not None:
            query = "SELECT * FROM problems WHERE path = ?"
            return [Problem(*row) for doc in docs for row in self.db.run(query, path_of(doc))]
        found = [Problem(*row) for row in self.db.run("SELECT * FROM problems ORDER BY path, line")]
        if not self.access.every_user:
            return [p for p in found if p.path.endswith(".md") and self.names.get(p.path.removesuffix(".md"))]
        return found + [problem for problem in self._review if isinstance(problem, Problem)]
