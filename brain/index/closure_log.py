"""Note the closures in the log, so that what was closed and deleted stays closed in a new index or a new clone."""

import re
from collections.abc import Iterable, Mapping, Sequence

from brain.index.closure_writer import ClosureWriter
from brain.index.database import Database
from brain.markdown.changed_part import parse_changed
from brain.markdown.ids import archived_from, has_id, id_of
from brain.markdown.model import Document
from brain.markdown.parse import parse
from brain.progress import batches
from brain.store.commits import Commit, FileChange
from brain.store.git import Git
from brain.store.log import oldest_first

_BATCH = 200
# A file without any of these closes nothing. UTF-16 has zero bytes.
_MAY_CLOSE = rb"sen[sc]|user|#private|\0"


def follow_closures(db: Database, git: Git, head: str | None, known: Commit | None) -> set[str]:
    """Read the commits that have not been read, and return the documents whose heirs must follow.

    `known` is a commit that the caller has just made, from files that the index has seen.
    """
    seen = db.meta("closures head")
    if head is None or seen == head:
        return set()
    writer = ClosureWriter(db)
    is_known = known is not None and known.id == head and seen in known.parents
    commits = [known] if known and is_known else oldest_first(git, head, after=seen)
    with db.transaction():
        if db.meta("closures head") != seen:
            return set()
        for batch in batches(commits, _BATCH, "reading history"):
            steps = [(commit, _taking_out(commit)) for commit in batch]
            if is_known:
                steps = [(commit, [c for c in changes if _has_closures(db, c)]) for commit, changes in steps]
            ids = sorted({id for _, changes in steps for c in changes for id in (c.before, c.after) if id})
            blobs = {id: data or b"" for id, data in zip(ids, git.blobs(ids) if ids else (), strict=True)}
            for commit, changes in steps:
                _follow(db, writer, commit, changes, blobs)
        if not is_known:
            _note_last(git, writer, head, (change.path for commit in commits for change in commit.files))
        db.set_meta("closures head", head)
    return writer.touched


def _taking_out(commit: Commit) -> list[FileChange]:
    """List the changes that may take a line out. What is only added is met later, when it goes or at the head."""
    may_remove = commit.message.source == "human" or commit.message.dropped or commit.is_rewritten
    return [c for c in commit.files if c.before and has_id(c.path) and (may_remove or not c.after)]


def _has_closures(db: Database, change: FileChange) -> bool:
    query = "SELECT 1 FROM closed_lines WHERE doc = ?1 UNION ALL SELECT 1 FROM closed_documents WHERE doc = ?1"
    return bool(db.value(query, id_of(change.path)))


def _follow(
    db: Database, writer: ClosureWriter, commit: Commit, changes: Sequence[FileChange], blobs: Mapping[str, bytes]
) -> None:
    created = {id_of(change.path): change.after for change in commit.files if not change.before}
    for change in changes:
        doc, before, after = id_of(change.path), blobs[change.before or ""], blobs.get(change.after or "", b"")
        if _may_close(before):
            old, new = parse_changed(doc, before, after)
            if _may_open(old, new):
                old, new = parse(doc, before), parse(doc, after)
            writer.note_version(old)
            writer.note_version(new, old)
        if not after.strip():
            writer.touched.update(filter(None, [archived_from(doc)]))
            heirs = db.column("SELECT new FROM renames WHERE old = ? ORDER BY new", doc)
            writer.note_deletion(doc, commit.at, next((heir for heir in heirs if heir in created), None))


def _may_open(old: Document, new: Document) -> bool:
    """Tell whether a line that stays is closed in another way, as may those be that were not parsed."""
    was = {entry.id: entry.sensitivity for entry in old.entries}
    return any(was.get(entry.id, entry.sensitivity) != entry.sensitivity for entry in new.entries)


def _note_last(git: Git, writer: ClosureWriter, head: str, paths: Iterable[str]) -> None:
    """Note the files as they were last committed, since a person may have deleted lines since."""
    for batch in batches(sorted(set(filter(has_id, paths))), 10 * _BATCH, "reading history"):
        for path, data in zip(batch, git.blobs([f"{head}:{path}" for path in batch]), strict=True):
            if data and _may_close(data):
                writer.note_version(parse(id_of(path), data))


def _may_close(data: bytes) -> bool:
    return bool(re.search(_MAY_CLOSE, data.lower()))
