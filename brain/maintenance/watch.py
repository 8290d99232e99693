"""Committing a person's saves as they come, and telling what was understood."""

import threading
from collections.abc import Iterator
from functools import partial

from brain.editing.handle import Handle
from brain.errors import BrainError, Problem
from brain.history.revisions import History, Revision
from brain.index.access import OWNER
from brain.index.view import View
from brain.maintenance.lint import lint
from brain.maintenance.saves import looks
from brain.maintenance.scheduler import Report, Scheduler
from brain.markdown.ids import has_id, id_of
from brain.store.log import newest_first

_MAX_REVISIONS = 50


def watch(handle: Handle, stop: threading.Event) -> Iterator[Revision | Problem | Report]:
    """Yield each new commit, whoever made it, with its problems; an obstacle, once; and each task's report."""
    scheduler = Scheduler(("sync", "consolidate", "sweep"), stop.is_set)
    seen = handle.index.head()
    obstacle = None
    for _ in looks(handle.index.root, stop):
        try:
            handle.writer.distrust_events()
            handle.write(OWNER, lambda write: None)
            seen, news = handle.read(OWNER, partial(_news, seen=seen))
            # Told before the tasks, which may wait for a model or fail.
            yield from news
            if reports := list(scheduler.run_due(handle)):
                seen, news = handle.read(OWNER, partial(_news, seen=seen))
                yield from (*news, *reports)
        except BrainError as error:
            if str(error) != obstacle:
                obstacle = str(error)
                yield error
        else:
            obstacle = None


def _news(view: View, seen: str | None) -> tuple[str | None, list[Revision | Problem]]:
    head, history = view.index.head(), History(view)
    if head == seen:
        return head, []
    commits = newest_first(view.index.git, head, limit=_MAX_REVISIONS, after=seen) if head else []
    docs = sorted({id_of(c.path) for commit in commits for c in commit.files if has_id(c.path)})
    return head, [*history.revisions(commits[::-1]), *(lint(view, docs) if docs else ())]
