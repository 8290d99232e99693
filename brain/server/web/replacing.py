"""Ask before a new line takes the place of others that the person did not name, or stands against them."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import Response

from brain.editing.dry_run import displaced_by
from brain.markdown.model import Entry
from brain.markdown.operations import Add, Operation, Replace
from brain.server.web.frame import Visit
from brain.server.web.rivals import rivalry
from brain.server.web.submissions import resendable
from brain.text.normalize import short_hash
from brain.workspace import read_view

_SENT_ANEW = ("once", "agreed", "beside", "reveal")


class Agreed(NamedTuple):
    """The edit to make, and the lines that go with it."""

    operations: list[Operation]
    displaced: list[Entry]


def mark_of(*entries: Entry) -> str:
    """Identify the lines that a person was asked about, so that a yes holds for no others."""
    return short_hash(*(entry.id for entry in entries))


def ask_before_replacing(visit: Visit, operations: Sequence[Operation], back: str) -> Response | Agreed:
    """Return a page that offers the same form again, unless nothing goes or just these lines were asked about."""
    found = read_view(visit.workspace, rivalry, operations)
    forced = read_view(visit.workspace, displaced_by, found.instead)
    displaced, beside = [*forced, *found.rivals], None if forced else found.beside
    agreed = mark_of(*displaced)
    if beside and visit.text("beside") == agreed:
        return Agreed(beside, [])
    if not displaced or visit.text("agreed") == agreed:
        return Agreed(found.instead, displaced)
    return visit.render(
        "replace",
        409,
        agreed=agreed,
        back=back,
        displaced=displaced,
        kept=found.kept,
        may_stay=bool(beside),
        new=[operation.text for operation in operations if isinstance(operation, Add | Replace)],
        fields=resendable(visit.form, but=_SENT_ANEW),
    )
