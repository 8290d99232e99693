"""Commands that read what people write."""

from functools import partial
from typing import Annotated

import typer

from brain import Mention, Triage, Workspace
from brain.cli.common import JsonFlag, emit, open_workspace, say, warn
from brain.cli.rules import Amount, Emergency, On, When, show_answer
from brain.text.normalize import one_line
from brain.triage.place import name_of
from brain.workspace import read_view

_LABEL_CHARS = 10


def mentions(
    ctx: typer.Context,
    text: Annotated[str, typer.Argument(help="Any text, like 'patel called about 14 elm'.")],
    as_json: JsonFlag = False,
) -> None:
    """Show the documents that a text refers to."""
    emit(open_workspace(ctx).mentions(text), as_json, _show_mentions)


def _show_mentions(found: list[Mention]) -> None:
    width = max((len(one_line(mention.text)) for mention in found), default=0)
    for mention in found:
        meant = mention.doc or f"unsure: {' or '.join(mention.candidates)}"
        say(f"{one_line(mention.text):<{width}}  {meant}", "" if mention.doc else "yellow")
    if not found:
        say("The text mentions no document.")


def triage(
    ctx: typer.Context,
    text: Annotated[str, typer.Argument(help="The work order, as it was written.")],
    at: Annotated[str | None, typer.Option(metavar="DOC", help="The place; by default the one in the text.")] = None,
    amount: Amount = None,
    emergency: Emergency = False,
    when: When = None,
    on: On = None,
    as_json: JsonFlag = False,
) -> None:
    """Read a work order: its place and trade, which vendor to send, whether to ask, and what to know there."""
    workspace = open_workspace(ctx)
    emit(workspace.triage(text, at, amount, emergency, when or (), on), as_json, partial(_show_triage, workspace))


def _show_triage(workspace: Workspace, job: Triage) -> None:
    def row(label: str, text: str, style: str = "bold") -> None:
        say(f"{label:<{_LABEL_CHARS}}{text}", style)

    row("Place", read_view(workspace, name_of, job.place) if job.place else "not known")
    row("Trade", job.topic or "not known")
    show_answer(job.route, "Vendor".ljust(_LABEL_CHARS))
    show_answer(job.approval, "Approval".ljust(_LABEL_CHARS))
    if job.approver and job.approval.answer != "not_required":
        row("Approver", read_view(workspace, name_of, job.approver))
    for question in job.questions:
        row("Question", question, "yellow")
    if job.digest.text:
        say(f"\n{job.digest.text}")
    warn(*job.digest.warnings)
