"""Give the log and the diff, as changes to entries."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from itertools import islice

from brain.errors import BrainError
from brain.history import pages
from brain.history.changes import EntryChange
from brain.history.revisions import History, Revision, parse_both, remover_of
from brain.index.documents import read_bytes
from brain.index.view import View
from brain.markdown.ids import has_id, id_of, path_of
from brain.progress import batches
from brain.store.objects import differences
from brain.store.outlines import Outline, outlines, with_paths
from brain.times import parse_time
from brain.validation import number

Time = datetime | date | str
ORIGINS = ("hand", "stated", "record", "inferred")
# In documents. Once a call has read the large pages that it may, its further commits get small ones.
PAGE, _SMALL_PAGE, _LARGE_PAGES = 1000, 50, 3
_BATCH = 50


def log(
    view: View,
    doc: str | None,
    author: str | None,
    origin: str | None,
    since: Time | None,
    until: Time | None,
    limit: int | None,
    commit: str | None = None,
    start: int = 0,
) -> list[Revision]:
    """List commits, newest first, each with one page of its changes."""
    check_origin(origin)
    if limit is not None and limit < 0:
        raise BrainError("the limit cannot be negative")
    number("a whole number, 0 or more", least=0).check("start", start)
    if start and not commit:
        raise BrainError("`start` counts the documents of one commit", "name that commit too")
    history, is_in_time = History(view), period(view, since, until)
    docs = history.view.names.former_ids(history.find(doc)) if doc else []
    is_filtered = author or origin or since or until or not view.is_owner
    tip = history.resolve(commit) if commit else view.index.head()
    found = outlines(view.index.git, tip, map(path_of, docs), None if is_filtered else limit, not commit) if tip else []
    found = [o for o in found if (author or "").casefold() in o.commit.author.casefold() and is_in_time(o.commit.at)]
    return list(islice(_revisions(history, found, docs, origin, start), limit))


def check_origin(origin: str | None) -> None:
    if origin not in (None, *ORIGINS):
        raise BrainError(f"{origin!r} is not an origin", f"use one of {', '.join(ORIGINS)}")


def period(view: View, since: Time | None, until: Time | None) -> Callable[[datetime], bool]:
    """Return a test of whether a commit's time lies between two others."""
    start = parse_time(since, view.config.zone).replace(microsecond=0) if since else None
    end = parse_time(until, view.config.zone, end_of_day=True) if until else None
    return lambda at: (start or at) <= at <= (end or at)


def has_origin(revision: Revision, outline: Outline, origin: str | None) -> bool:
    """Tell whether a commit made a change of that origin. For its pages that were not read, the trailers tell."""
    if not origin or any(change.origin == origin for change in revision.changes):
        return True
    return bool(revision.next_start) and (origin == remover_of(outline.commit.message) or outline.claims(origin))


def _revisions(
    history: History, found: list[Outline], docs: list[str], origin: str | None, start: int
) -> Iterator[Revision]:
    # Another reader is shown a subject only if the commit changed nothing else, so all its paths are needed.
    only = list(map(path_of, docs)) if history.view.is_owner else []
    large = 0
    for batch in batches(found, _BATCH, "reading history"):
        listed, cut = with_paths(history.view.index.git, batch, only), []
        for outline in listed:
            cut.append(pages.page_of(history, outline, docs, start, PAGE if large < _LARGE_PAGES else _SMALL_PAGE))
            large += cut[-1].next_start is not None
        for outline, page, revision in zip(listed, cut, pages.revisions(history, cut), strict=True):
            while revision is None and page.next_start:
                page = pages.page_of(history, outline, docs, page.next_start, PAGE)
                revision = next(pages.revisions(history, [page]))
            if revision and has_origin(revision, outline, origin):
                yield revision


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
