"""The timeline, undo, and erasing."""

from fastapi import Response

from brain.audit import log
from brain.server.page.frame import Visit, page

_STEP = 25
# A commit of more files than this, such as an import, is listed with only the first of them.
_MAX_FILES = 200
_FILTERS = ("doc", "author", "origin", "since", "until")
_ERASE_BY = ("text", "entry", "doc", "user", "speaker")


@page("GET", "/history")
def history(visit: Visit) -> Response:
    filters, start = {name: visit.text(name).strip() for name in _FILTERS}, visit.number("start")
    doc, author, origin, since, until = (value or None for value in filters.values())
    found = visit.shown._read(log.log, doc, author, origin, since, until, start + _STEP + 1, _MAX_FILES)[start:]
    following = start + _STEP if len(found) > _STEP else 0
    return visit.render("history", revisions=found[:_STEP], filters=filters, following=following)


@page("POST", "/undo")
def undo(visit: Visit) -> Response:
    visit.tell_of(visit.workspace.undo(visit.text("commit"), visit.visitor.name), "Undone.")
    return visit.go("/history")


@page("GET", "/erase")
def erase_form(visit: Visit) -> Response:
    return visit.render("erase", by=visit.text("by") or "text", value=visit.text("value"), result=None)


@page("POST", "/erase")
def erase(visit: Visit) -> Response:
    """The words to erase travel in the form, never in an address that a browser would remember."""
    by, value = visit.text("by") if visit.text("by") in _ERASE_BY else "text", visit.text("value")
    is_confirmed = visit.text("action") == "erase"
    result = visit.workspace.erase(dry_run=not is_confirmed, **{by: value})
    return visit.render("erase", by=by, value="" if is_confirmed else value, result=result)
