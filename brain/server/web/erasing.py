"""Erasing for good: a preview, then the erasure."""

from functools import partial
from typing import Any

from fastapi import Response

from brain import Erased
from brain.errors import BrainError, Conflict
from brain.index.view import View
from brain.markdown.ids import id_of, is_document
from brain.server.web.frame import Visit, status_of
from brain.server.web.requests import page
from brain.text.normalize import short_hash, tags
from brain.workspace import read_view

_ERASE_BY = ("text", "entry", "doc", "user", "speaker")


@page("GET", "/erase")
def erase_form(visit: Visit) -> Response:
    return visit.render("erase", by="text", value="", result=None, error=None, masked=False)


@page("POST", "/erase")
def erase(visit: Visit) -> Response:
    """The words to erase travel in the form, never in an address that a browser would remember."""
    by, value = visit.text("by") if visit.text("by") in _ERASE_BY else "text", visit.text("value")
    target: dict[str, Any] = {by: value}
    run = partial(visit.workspace.erase, **target)
    stopped = None
    try:
        result = run(dry_run=True)
        if visit.text("action") == "erase" and visit.text("seen") == _fingerprint(result):
            result, value = run(confirmed=result), ""
            visit.visitor.submissions.forget_finished()
            visit.visitor.orders = {}
        elif visit.text("action") == "erase" and result.status != "nothing":
            stopped = Conflict("what would be erased has changed since the preview", kind="erasure_grew")
    except BrainError as error:
        return visit.render("erase", status_of(error), by=by, value=value, result=None, error=error, masked=False)
    visit.visitor.past = None
    masked = not visit.reveal and (
        any("sensitive" in tags(line) for line in (*result.lines, *result.changes))
        or read_view(visit.workspace, _hold_secrets, result.files)
    )
    shown = {"by": by, "value": value, "result": result, "masked": masked, "seen": _fingerprint(result)}
    return visit.render("erase", status_of(stopped), error=stopped, **shown)


def _fingerprint(preview: Erased) -> str:
    return short_hash(str(preview.observations), *sorted((*preview.lines, *preview.changes, *preview.documents)))


def _hold_secrets(view: View, files: tuple[str, ...]) -> bool:
    listings = filter(None, (view.names.get(id_of(path)) for path in files if is_document(path)))
    return any(entry.sensitivity == "sensitive" for listing in listings for entry in view.entries(listing))
