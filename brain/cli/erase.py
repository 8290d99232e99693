"""The command that erases."""

from functools import partial
from typing import Annotated

import typer

from brain import BrainError, Erased
from brain.cli.common import JsonFlag, emit, open_workspace, read_yes, say
from brain.erase.fleet import NOT_REACHED


def erase(
    ctx: typer.Context,
    text: Annotated[str | None, typer.Option(help="This text, wherever it stands.")] = None,
    entry: Annotated[str | None, typer.Option(metavar="ID", help="An entry, with its earlier values.")] = None,
    doc: Annotated[str | None, typer.Option(help="A document, with what was observed about it.")] = None,
    user: Annotated[str | None, typer.Option(help="All that belongs to this user.")] = None,
    speaker: Annotated[str | None, typer.Option(help="All that this speaker said.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Remove something for good, from the files and all of history."""
    if sum(value is not None for value in (text, entry, doc, user, speaker)) != 1:
        raise typer.BadParameter("give exactly one of --text, --entry, --doc, --user and --speaker")
    run = partial(open_workspace(ctx).erase, text, entry, doc, user, speaker)
    result = run(dry_run=dry_run or not yes)
    if not (dry_run or yes or result.status == "nothing"):
        _show(result, err=as_json)
        say("This rewrites history and cannot be undone. Erase? [y/N]", "bold", err=True)
        if not read_yes():
            raise BrainError("nothing was erased", "answer yes, or pass --yes")
        result = run(confirmed=result)
    emit(result, as_json, _show, failed=any(copy.startswith(NOT_REACHED) for copy in result.unreached))


def _show(result: Erased, err: bool = False) -> None:
    if result.status == "nothing":
        say("Nothing in this workspace matches.", "bold", err)
    elif result.commit:
        say(f"Erased and verified: {result.summary} [{result.commit[:8]}]", "bold", err)
    elif result.status == "erased":
        say(f"Erased from Redis: {result.summary}", "bold", err)
    else:
        say(f"To erase: {result.summary}", "bold", err)
        for sign, names in (("-", (*result.lines, *result.changes)), ("x", result.documents), ("~", result.files)):
            for name in names:
                say(f"  {sign} {name}", "red", err)
    say("Not reached:", "yellow", err)
    for copy in result.unreached:
        say(f"  {copy}", err=err)
