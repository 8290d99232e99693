"""Commands for looking after what the memory holds."""

from typing import TYPE_CHECKING, Annotated

import typer

from brain.cli.common import AuthorOption, JsonFlag, emit, open_workspace, say, show_change
from brain.text.normalize import count, one_line

if TYPE_CHECKING:
    from brain import Inspected

_Id = Annotated[str, typer.Argument(help="The entry's id.")]


def pin(ctx: typer.Context, id: _Id, author: AuthorOption = None, as_json: JsonFlag = False) -> None:
    """Make an entry load first, and keep machines off it."""
    emit(open_workspace(ctx).pin(id, author), as_json, show_change)


def unpin(ctx: typer.Context, id: _Id, author: AuthorOption = None, as_json: JsonFlag = False) -> None:
    """Let an entry compete for the budget again."""
    emit(open_workspace(ctx).unpin(id, author), as_json, show_change)


def merge(ctx: typer.Context, doc: str, into: str, author: AuthorOption = None, as_json: JsonFlag = False) -> None:
    """Move a document's entries and names into another."""
    emit(open_workspace(ctx).merge(doc, into, author), as_json, show_change)


def inspect(ctx: typer.Context, doc: str, as_json: JsonFlag = False) -> None:
    """Show each entry's support, its rivals and its last use."""
    emit(open_workspace(ctx).inspect(doc), as_json, _show_inspected)


def _show_inspected(lines: "list[Inspected]") -> None:
    for line in lines:
        facts = [line.id, line.origin, f"{line.support} for, {line.against} against"]
        facts += [f"strength {line.strength}"] if line.strength is not None else []
        facts += [f"used {line.last_used.date()}" if line.last_used else "never used"]
        facts += [f"contradicts {', '.join(line.contradicts)}"] if line.contradicts else []
        say(one_line(line.text))
        say(f"  {'; '.join(facts)}", "dim")


def prune(
    ctx: typer.Context,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Take spent events, and messages past their retention, out of the journal."""
    result = open_workspace(ctx).prune(dry_run)
    summary = (
        f"{'Would prune' if dry_run else 'Pruned'} {count(result.events, 'event')}"
        f" and {count(result.messages, 'message')}."
    )
    emit(result, as_json, lambda _: say(summary))
