"""Cut the changes of large commits into pages of documents, so that no commit makes the log slow."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from brain.history.revisions import History, Revision
from brain.markdown.ids import id_of, is_document, path_of
from brain.store.commits import Commit
from brain.store.outlines import Outline


@dataclass(frozen=True)
class Page:
    """A commit with some of its documents. `is_whole` says that it changed no others."""

    commit: Commit
    next_start: int | None
    is_whole: bool


def page_of(history: History, outline: Outline, docs: Collection[str], start: int, size: int) -> Page:
    """Take `size` of a commit's documents, or of those among `docs`. Those closed to the reader are not counted."""
    # A renamed document stays beside its new self, so that its lines read as moved.
    moved = dict.fromkeys(path_of(doc) for pair in outline.commit.message.moved for doc in pair)
    first = [path for path in moved if path in outline.paths]
    every = chain(first, (path for path in outline.paths if path not in moved))
    wanted = (path for path in map(path_of, docs) if path in outline.paths) if docs else every
    shown = (path for path in wanted if is_document(path) and not history.past.is_closed(id_of(path)))
    paths = list(islice(shown, start, start + size + 1))
    taken = set(paths[:size])
    is_whole = all(path in taken for path in outline.paths if is_document(path))
    return Page(outline.part(sorted(taken)), start + size if paths[size:] else None, is_whole)


def revisions(history: History, pages: Sequence[Page]) -> Iterator[Revision | None]:
    """Compare the documents of each page; `None` for a page of which the reader may see nothing."""
    for page, (commit, versions) in zip(pages, history.versions([page.commit for page in pages]), strict=True):
        revision = history.revision(commit, versions, page.is_whole)
        yield revision and replace(revision, next_start=page.next_start)
