"""Read the commits of a workspace as one reader may see them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial

from brain.errors import BrainError, NotFound
from brain.history.changes import EntryChange, Versions, entry_pairs
from brain.index.past_view import PastView
from brain.index.view import View
from brain.markdown.ids import id_of, is_document, path_of
from brain.markdown.model import Document, Entry
from brain.markdown.parse import parse
from brain.progress import batches
from brain.store.commits import Claim, Commit
from brain.store.log import newest_first, read_commits, summaries
from brain.text.normalize import gist
from brain.times import parse_time

_BATCH = 50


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

    def __init__(self, view: View) -> None:
        self.view = view
        self.past = PastView(view, partial(_rewordings, view))
        self._git = view.index.git

    def commits(self, docs: Iterable[str] = (), head: str | None = None, limit: int | None = None) -> list[Commit]:
        """Read the commits that change one of `docs`, or else all, newest first."""
        head = head or self.view.index.head()
        return newest_first(self._git, head, paths=map(path_of, docs), limit=limit) if head else []

    def commit(self, name: str) -> Commit:
        name = str(name)
        # Git can find a commit by a pattern in its message, which would spell out a hidden reason letter by letter.
        is_allowed = self.view.is_owner or not {":", "{"} & set(name)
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
            time = parse_time(when, self.view.config.zone, end_of_day=True)
        except BrainError:
            return self.commit(str(when)), None
        for commit in summaries(self._git, self.view.index.head(), first_parents=True):
            if commit.at <= time:
                return self.commit(commit.id), time
        raise NotFound(f"the workspace had no commit yet at {time.isoformat()}", "`brain log` shows when it began")

    def find(self, name: str) -> str:
        """The id of a document, which may have been deleted."""
        try:
            return self.view.names.resolve(name).id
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
            if not self.view.is_owner:
                if not shown:
                    continue
                # A subject or a reason may speak of any part of its commit.
                if not is_all or len(versions) < sum(is_document(change.path) for change in commit.files):
                    subject, reason = f"Change {', '.join(sorted({change.doc for change in shown})[:3])}", ""
            at = commit.at.astimezone(self.view.config.zone)
            yield Revision(commit.id, at, commit.author, message.source, subject, reason, shown)

    def changes(
        self, versions: Versions, claim_of: Callable[[str], Claim | None], remover: str
    ) -> tuple[tuple[EntryChange, ...], bool]:
        """The changes that the reader may see, and whether those are all."""
        olds, news = {old.id: old for old, _ in versions}, {new.id: new for _, new in versions}
        every = entry_pairs(versions, claim_of)

        def is_open(entry: Entry | None, documents: dict[str, Document]) -> bool:
            return entry is None or self.past.may_see(entry, documents[entry.doc])

        shown = tuple(p.as_change(claim_of, remover) for p in every if is_open(p.old, olds) and is_open(p.new, news))
        return shown, len(shown) == len(every)


def _rewordings(view: View, doc: str, gists: set[str]) -> set[str]:
    """Find in the log what these lines said before. It is read as the owner, to learn what must stay hidden."""
    history, docs, found = History(view.as_owner()), view.names.former_ids(doc), set(gists)
    for revision in history.revisions(history.commits(docs=docs), docs):
        found |= {gist(c.before) for c in revision.changes if c.before and c.after and gist(c.after) in found}
    return found


def parse_both(path: str, before: bytes | None, after: bytes | None) -> tuple[Document, Document]:
    return parse(id_of(path), before or b""), parse(id_of(path), after or b"")
