"""Commands that answer who, why and when."""

from typing import Annotated

import typer

from brain import EntryChange, Revision
from brain.cli.common import JsonFlag, emit, open_workspace, say
from brain.documents.text import count, one_line

_MAX_CHANGES_SHOWN = 12


def log(
    ctx: typer.Context,
    doc: Annotated[str | None, typer.Argument(help="Only this document.")] = None,
    author: Annotated[str | None, typer.Option(help="Only this author.")] = None,
    origin: Annotated[str | None, typer.Option(help="Only hand, stated, record or inferred changes.")] = None,
    since: Annotated[str | None, typer.Option(help="From this date or time.")] = None,
    until: Annotated[str | None, typer.Option(help="Up to this date or time.")] = None,
    limit: Annotated[int, typer.Option("-n", "--limit", min=1, help="How many commits.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """Show who changed which entries, newest first."""
    emit(open_workspace(ctx).log(doc, author, origin, since, until, limit), as_json, show_revisions)


def show_revisions(revisions: list[Revision]) -> None:
    for revision in revisions:
        say(headline(revision), "bold")
        if revision.reason:
            say(f"    reason: {one_line(revision.reason)}", "dim")
        show_changes(revision.changes[:_MAX_CHANGES_SHOWN])
        if more := len(revision.changes[_MAX_CHANGES_SHOWN:]):
            say(f"    and {count(more, 'other change')}", "dim")
    if not revisions:
        say("No commit matches.", err=True)


def headline(revision: Revision) -> str:
    return f"{revision.commit[:8]}  {revision.at:%Y-%m-%d %H:%M}  {revision.author}: {revision.subject}"


def show_changes(changes: tuple[EntryChange, ...] | list[EntryChange]) -> None:
    for change in changes:
        place = f"({', '.join(filter(None, (change.doc, change.section)))}) [{change.id}"
        if change.action == "move":
            say(f"    > {one_line(change.after or '')}  {place}]", "cyan")
            continue
        if change.before:
            say(f"    - {one_line(change.before)}" + ("" if change.after else f"  {place}]"), "red")
        if change.after:
            say(f"    + {one_line(change.after)}  {place} {change.origin}]", "green")
