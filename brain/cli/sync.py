"""`brain sync`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from brain import Synced
from brain.cli.common import JsonFlag, emit, open_workspace, say, warn
from brain.text.normalize import count


def sync(
    ctx: typer.Context,
    remote: Annotated[str, typer.Argument(help="A git remote's name or address.")] = "origin",
    as_json: JsonFlag = False,
) -> None:
    """Merge with a git remote by entry, and push. An unreachable remote is a warning."""
    from brain.store.remote import Unreachable
    from brain.sync.catch_up import catch_up

    if (path := ctx.obj.find()) and not ctx.obj.as_of:
        with suppress(Unreachable):  # Opening it then says what is wrong with its settings.
            catch_up(Path(path).expanduser().resolve(), remote)
    emit(open_workspace(ctx).sync(remote), as_json, show_synced)


def show_synced(result: Synced) -> None:
    if result.status == "synced":
        say(f"In sync: pulled {count(result.pulled, 'commit')}, pushed {result.pushed:,}.")
    if result.proposals:
        say(f"{count(len(result.proposals), 'new proposal')} to look at: `brain review`.", "yellow")
    warn(*result.warnings)
