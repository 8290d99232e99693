"""The commits of a workspace as one reader may see them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from brain.errors import BrainError, NotFound
from brain.history.changes import EntryChange, Versions, entry_pairs
from brain.index.access import OWNER
from brain.index.snapshot import Snapshot
from brain.markdown.ids import id_of, is_document, path_of
from brain.markdown.model import Document, Entry
from brain.markdown.parse import parse
from brain.progress import batches
from brain.store.commits import Claim, Commit
from brain.store.log import newest_first, read_commits, summaries
from brain.text.normalize import gist, label
from brain.times import parse_time

_BATCH = 50
_LINEAGE = "WITH RECURSIVE ids(id) AS (VALUES (?) UNION SELECT {} FROM renames JOIN ids ON {} = id) SELECT * FROM ids"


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
        self.snapshot = snapshot
        self._owner = snapshot.seen_by(OWNER)
        self._git = snapshot.index.git
        self._closed: dict[str, tuple[bool, set[str | None]]] = {}

    def commits(self, docs: Iterable[str] = (), head: str | None = None, limit: int | None = None) -> list[Commit]:
        """Read the commits that change one of `docs`, or else all, newest first."""
        head = head or self.snapshot.index.head()
        return newest_first(self._git, head, paths=map(path_of, docs), limit=limit) if head else []

    def commit(self, name: str) -> Commit:
        name = str(name)
        # Git can find a commit by a pattern in its message, which would spell out a hidden reason letter by letter.
        is_allowed = self.snapshot.access.every_user or not {":", "{"} & set(name)
        id = self._git.resolve(name) if is_allowed and self._git.exists else None
        if id is None or not self._git.contains(id):
            raise NotFound(f"there is no commit {name[:60]!r} in this history", "`brain log` lists them")
        return read_commits(self._git, id)[0]

    def moment(self, when: datetime | date | str) -> tuple[Commit, datetime | None]:
        """The commit that `when` names, or the last one by that time; and the time, if it was one."""
        try:
            # Eight digits are as likely the start of a commit's id as a date.
            if isinstance(when, str) and when.isdigit() and self._git.resolve(when):
                return self.commit(when), None
            time = parse_time(when, self.snapshot.config.zone, end_of_day=True)
        except BrainError:
            return self.commit(str(when)), None
        for commit in summaries(self._git, self.snapshot.index.head(), first_parents=True):
            if commit.at <= time:
                return self.commit(commit.id), time
        raise NotFound(f"the workspace had no commit yet at {time.isoformat()}", "`brain log` shows when it began")

    def former_ids(self, doc: str) -> list[str]:
        """The document's id, and those it had before it was renamed or took over another."""
        return self.snapshot.db.column(_LINEAGE.format("old", "new"), doc)

    def later_ids(self, doc: str) -> list[str]:
        return self.snapshot.db.column(_LINEAGE.format("new", "old"), doc)

    def find(self, name: str) -> str:
        """The id of a document, which may have been deleted."""
        try:
            return self.snapshot.names.resolve(name).id
        except NotFound:
            doc = name.removesuffix(".md")
            is_path = doc.isprintable() and is_document(path_of(doc)) and all(doc.split("/"))
            if is_path and next(self.revisions(self.commits(docs=[doc]), [doc]), None):
                return doc
            raise

    def versions(self, commits: Sequence[Commit], docs: Collection[str] = ()) -> Iterator[tuple[Commit, Versions]]:
        """Each commit with its documents, or those among `docs`, before and after."""
        for batch in batches(commits, _BATCH, "reading history"):
            files = [[c for c in commit.files if is_document(c.path)] for commit in batch]
            files = [[c for c in changes if not docs or id_of(c.path) in docs] for changes in files]
            ids = sorted({blob for changes in files for c in changes for blob in (c.before, c.after) if blob})
            blobs: dict[str | None, bytes | None] = dict(zip(ids, self._git.blobs(ids), strict=True))
            for commit, changes in zip(batch, files, strict=True):
                yield commit, [parse_both(c.path, blobs.get(c.before), blobs.get(c.after)) for c in changes]

    def revisions(self, commits: Sequence[Commit], docs: Collection[str] = ()) -> Iterator[Revision]:
        for commit, versions in self.versions(commits, docs):
            message = commit.message
            claims = {claim.id: claim for claim in message.wrote}
            remover = "hand" if message.source == "human" else message.origin or "inferred"
            shown, is_all = self.changes(versions, claims.get, remover)
            subject, reason = message.subject, message.reason
            if not self.snapshot.access.every_user:
                if not shown:
                    continue
                # A subject or a reason may speak of any part of its commit.
                if not is_all or len(versions) < sum(is_document(change.path) for change in commit.files):
                    subject, reason = f"Change {', '.join(sorted({change.doc for change in shown})[:3])}", ""
            at = commit.at.astimezone(self.snapshot.config.zone)
            yield Revision(commit.id, at, commit.author, message.source, subject, reason, shown)

    def changes(
        self, versions: Versions, claim_of: Callable[[str], Claim | None], remover: str
    ) -> tuple[tuple[EntryChange, ...], bool]:
        """The changes that the reader may see, and whether those are all."""
        olds, news = {old.id: old for old, _ in versions}, {new.id: new for _, new in versions}
        every = entry_pairs(versions, claim_of)
        shown = tuple(
            step.as_change(claim_of, remover)
            for step in every
            if all(
                self.may_see(entry, side[entry.doc]) for entry, side in ((step.old, olds), (step.new, news)) if entry
            )
        )
        return shown, len(shown) == len(every)

    def may_see(self, entry: Entry, document: Document) -> bool:
        access = self.snapshot.access
        if access.every_user:
            return True
        sensitivity = document.sensitivity if entry._form == "field" else entry.sensitivity
        is_closed, marks = self.closed_now(entry.doc)
        return access.allows(sensitivity, document.user) and not is_closed and not marks_of(entry) & marks

    def closed_now(self, doc: str) -> tuple[bool, set[str | None]]:
        """Whether the document is closed to the reader today; and the statements and labels in it that are."""
        if doc not in self._closed:
            is_closed, marks = False, set[str | None]()
            for listing in filter(None, map(self._owner.names.get, self.later_ids(doc))):
                is_closed |= self.snapshot.names.get(listing.id) is None
                entries = self._owner.entries(listing)
                hidden = [e for e in entries if not self.snapshot.access.allows(e.sensitivity, listing.user)]
                marks.update(*map(marks_of, hidden))
                if not is_closed and any(label(entry.text) is None for entry in hidden):
                    marks |= self._earlier_texts(listing.id, {gist(entry.text) for entry in hidden})
            self._closed[doc] = is_closed, marks
        return self._closed[doc]

    def _earlier_texts(self, doc: str, gists: set[str]) -> set[str]:
        """Find in the log what these lines said before, since they have no label to tell it by."""
        docs, found = self.former_ids(doc), set(gists)
        for revision in History(self._owner).revisions(self.commits(docs=docs), docs):
            found |= {gist(c.before) for c in revision.changes if c.before and c.after and gist(c.after) in found}
        return found


def marks_of(entry: Entry) -> set[str | None]:
    """What an entry shares with its own earlier values."""
    return {gist(entry.text), label(entry.text)} - {None}


def parse_both(path: str, before: bytes | None, after: bytes | None) -> tuple[Document, Document]:
    return parse(id_of(path), before or b""), parse(id_of(path), after or b"")
