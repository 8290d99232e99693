"""The log, read as changes to entries."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from brain.documents.access import OWNER
from brain.documents.compare import compare, pair_up
from brain.documents.model import Document, Entry, statements
from brain.documents.names import id_of, is_document, path_of
from brain.documents.parse import parse
from brain.documents.text import gist, label
from brain.errors import BrainError, NotFound
from brain.index.snapshot import Snapshot
from brain.progress import batches
from brain.store.commits import Commit, read_log

ORIGINS = ("hand", "stated", "record", "inferred")
_BATCH = 50
_LINEAGE = "WITH RECURSIVE ids(id) AS (VALUES (?) UNION SELECT {} FROM renames JOIN ids ON {} = id) SELECT * FROM ids"


@dataclass(frozen=True)
class EntryChange:
    """`action` is add, change, remove or move. `origin` is that of the text written, or of whoever removed it."""

    action: str
    doc: str
    section: str
    id: str
    before: str | None
    after: str | None
    origin: str
    previous_id: str | None = None


@dataclass(frozen=True)
class Revision:
    """One commit."""

    commit: str
    at: datetime
    author: str
    source: str
    subject: str
    reason: str
    changes: tuple[EntryChange, ...]


class History:
    """Shows a reader only what was open to them then and is still open to them now."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._owner = snapshot.seen_by(OWNER)
        self._git = snapshot.index.git
        self._closed: dict[str, tuple[bool, set[str | None]]] = {}

    def commits(self, *arguments: str, docs: Iterable[str] = ()) -> list[Commit]:
        head = self._snapshot.index.head()
        paths = [f":(literal){path_of(doc)}" for doc in docs]
        return list(read_log(self._git, "--full-diff", *arguments, head, "--", *paths)) if head else []

    def former_ids(self, doc: str) -> list[str]:
        """The document's id, and those it had before it was renamed or took over another."""
        return self._snapshot.db.column(_LINEAGE.format("old", "new"), doc)

    def revisions(self, commits: list[Commit], docs: Iterable[str] = ()) -> Iterator[Revision]:
        wanted = set(docs)
        for batch in batches(commits, _BATCH, "reading history"):
            changes = [
                c
                for commit in batch
                for c in commit.files
                if is_document(c.path) and (not wanted or id_of(c.path) in wanted)
            ]
            ids = sorted({blob for change in changes for blob in (change.before, change.after) if blob})
            blobs = dict(zip(ids, self._git.blobs(ids), strict=True))
            for commit in batch:
                files = [
                    change
                    for change in commit.files
                    if is_document(change.path) and (not wanted or id_of(change.path) in wanted)
                ]
                pairs = [
                    [parse(id_of(c.path), blobs.get(blob or "") or b"") for blob in (c.before, c.after)] for c in files
                ]
                if revision := self._revision(
                    commit,
                    [(old, new) for old, new in pairs],
                    len(files) == sum(is_document(c.path) for c in commit.files),
                ):
                    yield revision

    def _revision(self, commit: Commit, versions: list[tuple[Document, Document]], is_whole: bool) -> Revision | None:
        message = commit.message
        every = list(entry_changes(versions, commit))
        shown = tuple(change for change, entries in every if all(self.may_see(*pair) for pair in entries))
        if self._snapshot.access.every_user:
            return Revision(commit.id, commit.at, commit.author, message.source, message.subject, message.reason, shown)
        if not shown:
            return None
        # A subject or a reason may speak of any part of its commit.
        is_open = is_whole and len(shown) == len(every)
        subject = message.subject if is_open else f"Change {', '.join(sorted({change.doc for change in shown})[:3])}"
        return Revision(
            commit.id, commit.at, commit.author, message.source, subject, message.reason if is_open else "", shown
        )

    def may_see(self, entry: Entry, document: Document) -> bool:
        access = self._snapshot.access
        if access.every_user:
            return True
        sensitivity = document.sensitivity if entry._form == "field" else entry.sensitivity
        is_closed, marks = self._closed_now(entry.doc)
        return (
            access.allows(sensitivity, document.user)
            and not is_closed
            and not {gist(entry.text), label(entry.text)} & marks
        )

    def _closed_now(self, doc: str) -> tuple[bool, set[str | None]]:
        """Whether the document is closed to the reader today; and the statements and labels in it that are."""
        if doc not in self._closed:
            db, access = self._snapshot.db, self._snapshot.access
            is_closed, marks = False, set[str | None]()
            for heir in db.column(_LINEAGE.format("new", "old"), doc):
                listing = self._owner.names.get(heir)
                is_closed |= listing is not None and self._snapshot.names.get(heir) is None
                entries = self._owner.entries(listing) if listing else []
                hidden = [e for e in entries if listing and not access.allows(e.sensitivity, listing.user)]
                marks |= {mark for entry in hidden for mark in (gist(entry.text), label(entry.text)) if mark}
            self._closed[doc] = is_closed, marks
        return self._closed[doc]


def entry_changes(
    versions: list[tuple[Document, Document]], commit: Commit | None
) -> Iterator[tuple[EntryChange, list[tuple[Entry, Document]]]]:
    """Each change, with the entries it shows and the versions they are from. An unreadable file changes nothing."""
    versions = [(old, new) for old, new in versions if new._whole]
    olds, news = (
        ({document.id: document for document in side} for side in zip(*versions, strict=True)) if versions else ({}, {})
    )
    difference = compare(*([entry for d in side.values() for entry in statements(d)] for side in (olds, news)))
    claims = {claim.id: claim for claim in commit.message.wrote} if commit else {}
    remover = (
        "hand"
        if not commit or commit.message.source == "human"
        else next((c.origin for c in claims.values()), "inferred")
    )
    replaced = {claim.replaces: claim.id for claim in claims.values() if claim.replaces}
    added = {entry.id: entry for entry in difference.added}
    known = [(old, added.pop(replaced[old.id])) for old in difference.removed if replaced.get(old.id) in added]
    rest = (
        [old for old in difference.removed if all(old is not paired for paired, _ in known)]
        if known
        else difference.removed
    )
    pairs = [(pair, False) for pair in (*known, *pair_up(rest, list(added.values())))] + [
        (pair, True) for pair in difference.moved
    ]
    for (old, new), is_move in pairs:
        entry = new or old
        assert entry is not None
        action = "move" if is_move else "change" if old and new else "add" if new else "remove"
        origin = remover if not new else claims[new.id].origin if new.id in claims else "hand"
        texts = (old.text if old else None, new.text if new else None)
        change = EntryChange(
            action, entry.doc, entry.section, entry.id, *texts, origin, old.id if old and new else None
        )
        yield change, [(e, side[e.doc]) for e, side in ((old, olds), (new, news)) if e]


def log(
    snapshot: Snapshot,
    doc: str | None,
    author: str | None,
    origin: str | None,
    since: datetime | None,
    until: datetime | None,
    limit: int | None,
) -> list[Revision]:
    if origin not in (None, *ORIGINS):
        raise BrainError(f"{origin!r} is not an origin", f"use one of {', '.join(ORIGINS)}")
    history = History(snapshot)
    docs = history.former_ids(find_past(snapshot, history, doc)) if doc else []
    is_filtered = author or origin or since or until or not snapshot.access.every_user
    commits = [
        commit
        for commit in history.commits(*([f"-{limit}"] if limit and not is_filtered else []), docs=docs)
        if (not author or author.casefold() in commit.author.casefold())
        and (not since or commit.at >= since.replace(microsecond=0))
        and (not until or commit.at <= until)
    ]
    found = []
    for revision in history.revisions(commits, docs):
        if not origin or any(change.origin == origin for change in revision.changes):
            found.append(revision)
        if len(found) == limit:
            break
    return found


def find_past(snapshot: Snapshot, history: History, name: str) -> str:
    """The id of a document, which may have been deleted."""
    try:
        return snapshot.names.resolve(name).id
    except NotFound:
        doc = name.removesuffix(".md")
        is_path = doc.isprintable() and is_document(path_of(doc)) and not doc.startswith("/")
        if is_path and next(history.revisions(history.commits(docs=[doc]), [doc]), None):
            return doc
        raise
