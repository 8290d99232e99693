"""Read the commits of a workspace as one reader may see them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial

from brain.errors import BrainError, NotFound
from brain.history.changes import EntryChange, Versions, entry_pairs
from brain.index.past_view import PastView
from brain.index.view import View
from brain.markdown.changed_part import parse_changed
from brain.markdown.ids import id_of, is_document, path_of
from brain.markdown.model import Document, Entry
from brain.markdown.parse import parse
from brain.progress import batches
from brain.store.commits import Claim, Commit, Message
from brain.store.log import newest_first, read_commits, summaries
from brain.text.normalize import gist
from brain.times import parse_time

_BATCH = 50


@dataclass(frozen=True)
class Revision:
    """One commit.

    If `next_start` is set, `changes` is cut short, and `log(commit=..., start=next_start)` goes on from there.
    """

    commit: str
    at: datetime
    author: str
    source: str
    subject: str
    reason: str
    changes: tuple[EntryChange, ...]
    next_start: int | None = None


class History:
    """Shows a reader only what was open to them then and is still open to them now."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.past = PastView(view, partial(_closed_earlier, view))
        self._git = view.index.git

    def commits(
        self, docs: Iterable[str] = (), head: str | None = None, limit: int | None = None, whole: bool = True
    ) -> list[Commit]:
        """Read the commits that change one of `docs`, or else all, newest first.

        Unless `whole`, the owner is spared their other files. A view needs those to tell whether it may see a subject.
        """
        head = head or self.view.index.head()
        return (
            newest_first(self._git, head, paths=map(path_of, docs), limit=limit, whole=whole or not self.view.is_owner)
            if head
            else []
        )

    def resolve(self, name: str) -> str:
        """Return the id of a commit of this history."""
        name = str(name)
        # Git can find a commit by a pattern in its message, which would spell out a hidden reason letter by letter.
        is_allowed = self.view.is_owner or not {":", "{"} & set(name)
        id = self._git.resolve(name) if is_allowed and self._git.exists else None
        if id is None or not self._git.contains(id):
            raise NotFound(f"there is no commit {name[:60]!r} in this history", "`brain log` lists them")
        return id

    def commit(self, name: str) -> Commit:
        return read_commits(self._git, self.resolve(name))[0]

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
        """Each commit with its documents, or those among `docs`, before and after. Unchanged entries may be missing."""
        for batch in batches(commits, _BATCH, "reading history"):
            files = [[c for c in commit.files if is_document(c.path)] for commit in batch]
            files = [[c for c in changes if not docs or id_of(c.path) in docs] for changes in files]
            ids = sorted({blob for changes in files for c in changes for blob in (c.before, c.after) if blob})
            blobs: dict[str | None, bytes | None] = dict(zip(ids, self._git.blobs(ids), strict=True))
            for commit, changes in zip(batch, files, strict=True):
                yield (
                    commit,
                    [
                        parse_changed(id_of(c.path), blobs.get(c.before) or b"", blobs.get(c.after) or b"")
                        for c in changes
                    ],
                )

    def revisions(self, commits: Sequence[Commit], docs: Collection[str] = ()) -> Iterator[Revision]:
        for commit, versions in self.versions(commits, docs):
            is_whole = self.view.is_owner or len(versions) >= sum(is_document(c.path) for c in commit.files)
            if revision := self.revision(commit, versions, is_whole):
                yield revision

    def revision(self, commit: Commit, versions: Versions, is_whole: bool) -> Revision | None:
        """Describe a commit by these of its documents; `None` if the reader may see no change in them."""
        message = commit.message
        claims = {claim.id: claim for claim in message.wrote}
        shown, is_all = self.changes(versions, claims.get, remover_of(message))
        if commit.is_rewritten:
            dropped = set(message.dropped)
            shown = tuple(c if c.after or c.id in dropped else replace(c, origin="hand") for c in shown)
        subject, reason = message.subject, message.reason
        if not self.view.is_owner:
            if not shown:
                return None
            # A subject or a reason may speak of any part of its commit.
            if not (is_all and is_whole) or self.view.repeats_a_secret(f"{subject} {reason}"):
                subject, reason = f"Change {', '.join(sorted({change.doc for change in shown})[:3])}", ""
        at = commit.at.astimezone(self.view.config.zone)
        return Revision(commit.id, at, commit.author, message.source, subject, reason, shown)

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


def remover_of(message: Message) -> str:
    """Return the origin of a commit's removals."""
    return "hand" if message.source == "human" else message.origin or "inferred"


def _closed_earlier(view: View, doc: str, gists: set[str]) -> set[str]:
    """Find in the log what closed lines said before, and all that a closed document held before it was deleted.

    The log is read as the owner, to learn what must stay hidden.
    """
    history, docs, found, deleted = History(view.as_owner()), view.names.former_ids(doc), set(gists), set()
    commits = history.commits(docs=docs, whole=False)
    # A person may have deleted lines since the last commit.
    last = parse(doc, (view.index.git.blobs([f"{commits[0].id}:{path_of(doc)}"])[0] if commits else None) or b"")
    found |= {gist(entry.text) for entry in last.entries if not view.allows(entry.sensitivity, None)}
    for commit, versions in history.versions(commits, docs):
        deleted |= {old.id for old, new in versions if not new.text and not view.allows(old.sensitivity, old.user)}
        for pair in entry_pairs(versions, {claim.id: claim for claim in commit.message.wrote}.get):
            if (old := pair.old) and old._form != "field":
                ends_closed = gist(pair.new.text) in found if pair.new else not view.allows(old.sensitivity, None)
                if ends_closed or old.doc in deleted:
                    found.add(gist(old.text))
    return found


def parse_both(path: str, before: bytes | None, after: bytes | None) -> tuple[Document, Document]:
    return parse(id_of(path), before or b""), parse(id_of(path), after or b"")
