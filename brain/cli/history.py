"""Commands that answer who, why and when."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import Annotated

import typer

from brain import Blame, EntryChange, Observation, Revision, Why
from brain.cli.common import AuthorOption, JsonFlag, emit, open_workspace, say, show_change
from brain.history.created import split_off_created
from brain.history.log import uncommitted_documents
from brain.text.normalize import count, one_line
from brain.workspace import read_view

_MAX_CHANGES_SHOWN = 12
_MAX_CREATED_SHOWN = 4


def log(
    ctx: typer.Context,
    doc: Annotated[str | None, typer.Argument(help="Only this document.")] = None,
    author: Annotated[str | None, typer.Option(help="Only this author.")] = None,
    origin: Annotated[str | None, typer.Option(help="Only hand, stated, record or inferred changes.")] = None,
    since: Annotated[str | None, typer.Option(help="From this date or time.")] = None,
    until: Annotated[str | None, typer.Option(help="Up to this date or time.")] = None,
    limit: Annotated[int, typer.Option("-n", "--limit", min=1, help="How many commits.")] = 20,
    commit: Annotated[str | None, typer.Option(help="Only this commit, with a whole page of its changes.")] = None,
    start: Annotated[int, typer.Option(min=0, help="Skip this many of that commit's documents.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Show who changed which entries, newest first."""
    workspace = open_workspace(ctx)
    revisions = workspace.log(doc, author, origin, since, until, limit, commit, start)
    if not as_json and (edited := read_view(workspace, uncommitted_documents)):
        say(f"Hand edits to {count(len(edited), 'document')} are not committed yet; see `brain diff`.", "dim", err=True)
    emit(revisions, as_json, _show_in_full if commit else show_revisions)


def show_revisions(revisions: list[Revision]) -> None:
    for revision in revisions:
        say(headline(revision), "bold")
        if revision.reason:
            say(f"    reason: {one_line(revision.reason)}", "dim")
        created, changes = split_off_created(revision.changes)
        if created:
            more = f" and {len(created) - _MAX_CREATED_SHOWN:,} more" if created[_MAX_CREATED_SHOWN:] else ""
            say(f"    created {', '.join(created[:_MAX_CREATED_SHOWN])}{more}", "green")
        show_changes(changes, _MAX_CHANGES_SHOWN)
        if revision.next_start:
            say(f"    and more in further documents; see `brain log --commit {revision.commit[:8]}`", "dim")
    if not revisions:
        say("No commit matches.", err=True)


def _show_in_full(revisions: list[Revision]) -> None:
    for revision in revisions:
        say(headline(revision), "bold")
        show_changes(revision.changes)
        if start := revision.next_start:
            say(f"    more follow; see `brain log --commit {revision.commit[:8]} --start {start}`", "dim")
    if not revisions:
        say("No commit matches.", err=True)


def headline(revision: Revision) -> str:
    return f"{revision.commit[:8]}  {revision.at:%Y-%m-%d %H:%M}  {revision.author}: {revision.subject}"


def show_changes(changes: Sequence[EntryChange], limit: int | None = None) -> None:
    for change in changes[:limit]:
        place = f"({', '.join(filter(None, (change.doc, change.section)))}) [{change.id}"
        if change.action == "move":
            say(f"    > {one_line(change.after or '')}  {place}]", "cyan")
            continue
        if change.before:
            say(f"    - {one_line(change.before)}" + ("" if change.after else f"  {place}]"), "red")
        if change.after:
            say(f"    + {one_line(change.after)}  {place} {change.origin}]", "green")
    if limit and (rest := len(changes[limit:])):
        say(f"    and {count(rest, 'other change')}", "dim")


def diff(
    ctx: typer.Context,
    since: Annotated[str | None, typer.Argument(help="A commit or a time; by default the last commit.")] = None,
    until: Annotated[str | None, typer.Argument(help="A commit or a time; by default the files as they are.")] = None,
    doc: Annotated[str | None, typer.Option(help="Only this document.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show the entries that differ between two moments."""
    changes = open_workspace(ctx).diff(since, until, doc)
    emit(changes, as_json, show_changes if changes else lambda _: say("No entry differs.", err=True))


def blame(
    ctx: typer.Context, doc: Annotated[str, typer.Argument(help="Its id, name or alias.")], as_json: JsonFlag = False
) -> None:
    """Show who wrote each entry of a document."""
    emit(open_workspace(ctx).blame(doc), as_json, _show_blame)


def _show_blame(lines: list[Blame]) -> None:
    width = max((len(line.author) for line in lines), default=0)
    for line in lines:
        say(f"{line.line:>4} {line.id} {line.origin:<8} {line.author:<{width}} {_when(line)}  {one_line(line.text)}")


def _when(line: Blame) -> str:
    return f"{line.at:%Y-%m-%d %H:%M} {(line.commit or '')[:8]}" if line.at else "(not committed yet)      "


def why(
    ctx: typer.Context,
    id: Annotated[str, typer.Argument(help="An entry's id; it may be gone.")],
    as_json: JsonFlag = False,
) -> None:
    """Show who wrote an entry, when, on what evidence, and what it replaced."""
    workspace = open_workspace(ctx)
    emit(workspace.why(id), as_json, lambda result: _show_why(result, workspace.config.zone))


def _show_why(result: Why, zone: tzinfo) -> None:
    say(one_line(result.text), "bold")
    facts = [("in", ", ".join(filter(None, (result.doc, result.section))))]
    facts += [(result.origin, f"by {result.author}, {_when(result).strip()}"), ("reason", one_line(result.reason))]
    facts += [("evidence", _quoted(observation, zone)) for observation in result.evidence]
    facts += [("replaced", one_line(text)) for text in result.replaced]
    facts += [("outdates", _quoted(observation, zone)) for observation in result.outdated]
    facts += [("ended by", headline(result.removed))] if result.removed else []
    for name, value in facts:
        if value:
            say(f"  {name:<9} {value}")


def _quoted(observation: Observation, zone: tzinfo) -> str:
    day = observation.at.astimezone(zone).date()
    return f'{observation.speaker or observation.source} on {day}: "{one_line(observation.text)}"'


def undo(
    ctx: typer.Context,
    commit: Annotated[str, typer.Argument(help="A commit from `brain log`, or HEAD for the last change.")],
    reason: Annotated[str, typer.Option(help="Why, for the log.")] = "",
    author: AuthorOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Take a commit back with a new one. Later edits stay."""
    emit(open_workspace(ctx).undo(commit, author, reason), as_json, show_change)
