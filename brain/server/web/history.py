"""The timeline, and undo."""

import re

from fastapi import Response
from fastapi.responses import RedirectResponse

from brain.errors import BrainError
from brain.history import log
from brain.history.timeline import Query, timeline
from brain.index.view import View
from brain.server.web.frame import HEADERS, Visit, status_of
from brain.server.web.headlines import card
from brain.server.web.requests import page
from brain.workspace import read_view

_PAGE = 25
_OWN_PAGE = re.compile(r"/[a-z][!-~]*")
_FILTERS = ("doc", "author", "origin", "since", "until")
# Among more documents, looking for edits that are not committed would take longer than the page.
_CHECKED_DOCUMENTS = 20_000


@page("GET", "/history")
def history(visit: Visit) -> Response:
    filters, start, one = (
        {name: visit.text(name).strip() for name in _FILTERS},
        visit.number("start"),
        visit.text("change"),
    )
    doc, author, origin, since, until = (value or None for value in filters.values())
    query = Query(doc, author, origin, since, until, one, start if one else 0)
    is_top = not (start or one or any(filters.values()))

    def read(view: View) -> dict[str, object]:
        events, following = timeline(view, query, 0 if one else start, _PAGE, visit.reveal)
        is_checked = not is_top or bool(visit.text("check")) or view.names.count() <= _CHECKED_DOCUMENTS
        unrecorded = log.uncommitted_documents(view) if is_top and is_checked else []
        return {
            "cards": list(map(card, events)),
            "following": following,
            "unrecorded": unrecorded,
            "is_checked": is_checked,
        }

    try:
        found, error = read_view(visit.workspace, read), None
    except BrainError as fault:
        found, error = {"cards": [], "following": 0, "unrecorded": [], "is_checked": True}, fault
    return visit.render("history", status_of(error), filters=filters, one=one, error=error, **found)


@page("POST", "/undo")
def undo(visit: Visit) -> Response:
    change = visit.workspace.undo(visit.text("commit"), visit.visitor.name)
    if change.status != "applied":
        visit.tell("Nothing was left to undo: that change is no longer in the memory.", "warn")
    elif visit.text("reopens"):
        visit.tell_of(change, "Taken back. The proposal waits here again.")
        return visit.go("/review")
    else:
        visit.tell_of(change, "Undone.")
    back = visit.text("back")
    return RedirectResponse(back, 303, HEADERS) if _OWN_PAGE.fullmatch(back) else visit.go("/history")
