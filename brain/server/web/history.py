"""The timeline, and undo."""

from dataclasses import dataclass, replace

from fastapi import Response

from brain.errors import BrainError
from brain.history import log
from brain.history.changes import EntryChange
from brain.history.created import split_off_created
from brain.history.revisions import History, Revision
from brain.index.view import View
from brain.server.web.frame import Visit, status_of
from brain.server.web.requests import page
from brain.store.log import read_commits
from brain.workspace import read_view

_PAGE = 25
# A commit of more files than this, such as an import, is listed with only the first of them.
_MAX_FILES = 200
_FILTERS = ("doc", "author", "origin", "since", "until")


@dataclass(frozen=True)
class Card:
    """A revision without the `masked` changes to sensitive lines, and with new documents apart from the rest."""

    revision: Revision
    created: list[str]
    changes: list[EntryChange]
    masked: int
    can_undo: bool


@page("GET", "/history")
def history(visit: Visit) -> Response:
    filters, start = {name: visit.text(name).strip() for name in _FILTERS}, visit.number("start")
    doc, author, origin, since, until = (value or None for value in filters.values())
    try:
        found = read_view(visit.workspace, log.log, doc, author, origin, since, until, start + _PAGE + 1, _MAX_FILES)
    except BrainError as error:
        return visit.render(
            "history", status_of(error), cards=[], unrecorded=[], filters=filters, following=0, error=error
        )
    revisions = found[start : start + _PAGE]
    shown = {r.commit: r for r in (revisions if visit.reveal else read_view(visit.shown, _as_seen, revisions))}
    cards = [_card(revision, shown.get(revision.commit)) for revision in revisions]
    following = start + _PAGE if len(found) > start + _PAGE else 0
    unrecorded = [] if start or any(filters.values()) else read_view(visit.workspace, log.uncommitted_documents)
    return visit.render("history", cards=cards, unrecorded=unrecorded, filters=filters, following=following, error=None)


def _as_seen(view: View, revisions: list[Revision]) -> list[Revision]:
    """A view's log leaves out whole commits, such as that of a new gate code, which the timeline must still list."""
    history, docs = History(view), {change.doc for revision in revisions for change in revision.changes}
    ids = [revision.commit for revision in revisions if revision.changes]
    return list(history.revisions(read_commits(view.index.git, *ids), docs)) if ids else []


def _card(revision: Revision, seen: Revision | None) -> Card:
    """A reason may quote a masked line or a rejected one, so it is masked too."""
    open_ids = {change.id for change in seen.changes} if seen else set()
    changes = [change for change in revision.changes if change.id in open_ids]
    masked, is_jobs = len(revision.changes) - len(changes), revision.subject.startswith(("Import ", "Log a job"))
    reason = revision.reason if is_jobs or (seen and not masked) else ""
    can_undo = bool(revision.changes or is_jobs) and not revision.subject.startswith(("Start the workspace", "Erase "))
    return Card(replace(revision, reason=reason), *split_off_created(changes), masked, can_undo)


@page("POST", "/undo")
def undo(visit: Visit) -> Response:
    visit.tell_of(visit.workspace.undo(visit.text("commit"), visit.visitor.name), "Undone.")
    return visit.go("/history")
