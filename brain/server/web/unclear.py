"""Warn before words are saved among the rules that are not understood as one. Every box that can write a rule asks."""

from collections.abc import Sequence

from fastapi import Response

from brain.editing.dry_run import flaws
from brain.markdown.operations import Operation, Overwrite, Replace
from brain.server.web.frame import Visit, url
from brain.server.web.submissions import resendable
from brain.text.normalize import without_own_tags
from brain.workspace import read_view

_SENT_ANEW = ("once", "fixed", "reveal", "text", "anyway")


def warn_if_unclear(visit: Visit, operations: Sequence[Operation], back: str, **carried: str) -> Response | None:
    """Return a page that offers the same form again, with its box `text`; `None` if the edit may go ahead.

    `back` is where to go without saving, and `carried` goes along to the rule form.
    """
    found = () if visit.text("anyway") else read_view(visit.workspace, flaws, operations)
    if not found:
        return None
    entry, rewrite = found[0].entry, found[0].rewrite or ""
    old = next((operation.id for operation in operations if isinstance(operation, Replace)), "")
    is_whole = any(isinstance(operation, Overwrite) for operation in operations)
    kind = visit.workspace.config.kind(entry._headings).value
    return visit.render(
        "unclear",
        422,
        why=found[0].why,
        kind=kind,
        replaces=bool(old),
        among=[flaw.entry.text for flaw in found] if is_whole else [],
        rewrite="" if is_whole or "\n" in rewrite else without_own_tags(rewrite),
        fields=resendable(visit.form, but=_SENT_ANEW),
        rule_form=url("/rules/form", kind=kind, at=entry.doc, id=old, reveal=visit.reveal and 1, **carried),
        back=back,
    )
