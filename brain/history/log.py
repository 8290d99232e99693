"""Give the log and the diff, as changes to entries."""

from dataclasses import replace
from datetime import date, datetime
from itertools import islice

from brain.errors import BrainError
from brain.history.changes import EntryChange
from brain.history.revisions import History, Revision, parse_both
from brain.index.documents import read_bytes
from brain.index.view import View
from brain.markdown.ids import has_id, id_of
from brain.store.objects import differences
from brain.times import parse_time

Time = datetime | date | str
ORIGINS = ("hand", "stated", "record", "inferred")


def log(
    view: View,
    doc: str | None,
    author: str | None,
    origin: str | None,
    since: Time | None,
    until: Time | None,
    limit: int | None,
    max_files: int | None = None,
) -> list[Revision]:
    """List commits, newest first. Of one with over `max_files` files, only the lines of that many are given."""
    if origin not in (None, *ORIGINS):
        raise BrainError(f"{origin!r} is not an origin", f"use one of {', '.join(ORIGINS)}")
    if limit is not None and limit < 0:
        raise BrainError("the limit cannot be negative")
    history, zone = History(view), view.config.zone
    start = parse_time(since, zone).replace(microsecond=0) if since else None
    end = parse_time(until, zone, end_of_day=True) if until else None
    docs = history.view.names.former_ids(history.find(doc)) if doc else []
    is_filtered = author or origin or start or end or not view.is_owner
    commits = [
        commit
        for commit in history.commits(docs=docs, limit=None if is_filtered else limit)
        if (author or "").casefold() in commit.author.casefold()
        and (start or commit.at) <= commit.at <= (end or commit.at)
    ]
    if max_files and not docs:
        commits = [replace(commit, files=commit.files[:max_files]) for commit in commits]
    revisions = history.revisions(commits, docs)
    return list(islice((r for r in revisions if not origin or origin in {c.origin for c in r.changes}), limit))


def uncommitted_documents(view: View) -> list[str]:
    paths = view.index.git.changed_paths() if view.index.head() and not view.index.pinned else []
    return [id_of(path) for path in paths if has_id(path)]


def diff(view: View, since: Time | None, until: Time | None, doc: str | None) -> list[EntryChange]:
    """Compare a commit or time (the last commit by default) with another (the current files by default)."""
    history, index = History(view), view.index
    start = history.moment(since)[0].id if since else index.head()
    end = history.moment(until)[0].id if until else index.head()
    if start is None or end is None:
        return []
    paths = set(differences(index.git, start, end))
    from_files = until is None and not index.pinned
    paths.update(index.git.changed_paths() if from_files else ())
    docs = history.view.names.former_ids(history.find(doc)) if doc else []
    wanted = sorted(p for p in paths if has_id(p) and (not docs or id_of(p) in docs))
    olds = index.git.blobs([f"{start}:{path}" for path in wanted])
    if from_files:
        news = [read_bytes(index.root, id_of(path)) if view.has_file(id_of(path)) else None for path in wanted]
    else:
        news = index.git.blobs([f"{end}:{path}" for path in wanted])
    versions = [parse_both(*version) for version in zip(wanted, olds, news, strict=True)]
    return list(history.changes(versions, view.last_claim, remover="")[0])
