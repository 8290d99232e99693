"""Erasing for good: a preview, then the erasure."""

from fastapi import Response

from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.ids import id_of, is_document
from brain.server.web.frame import Visit, status_of
from brain.server.web.requests import page
from brain.text.normalize import tags
from brain.workspace import read_view

_ERASE_BY = ("text", "entry", "doc", "user", "speaker")


@page("GET", "/erase")
def erase_form(visit: Visit) -> Response:
    return visit.render("erase", by="text", value="", result=None, error=None, masked=False)


@page("POST", "/erase")
def erase(visit: Visit) -> Response:
    """The words to erase travel in the form, never in an address that a browser would remember."""
    by, value = visit.text("by") if visit.text("by") in _ERASE_BY else "text", visit.text("value")
    is_confirmed = visit.text("action") == "erase"
    try:
        result = visit.workspace.erase(dry_run=not is_confirmed, **{by: value})
    except BrainError as error:
        return visit.render("erase", status_of(error), by=by, value=value, result=None, error=error, masked=False)
    visit.visitor.past = None
    masked = not visit.reveal and (
        any("sensitive" in tags(line) for line in result.lines)
        or read_view(visit.workspace, _hold_secrets, result.files)
    )
    return visit.render("erase", by=by, value="" if is_confirmed else value, result=result, error=None, masked=masked)


def _hold_secrets(view: View, files: tuple[str, ...]) -> bool:
    listings = filter(None, (view.names.get(id_of(path)) for path in files if is_document(path)))
    return any(entry.sensitivity == "sensitive" for listing in listings for entry in view.entries(listing))
