"""`brain export`."""

from typing import Annotated, Literal

import typer

from brain.cli.common import JsonFlag, SensitiveFlag, UserOption, emit, open_workspace, sensitivities


def export(
    ctx: typer.Context,
    format: Annotated[Literal["jsonl", "agents"], typer.Option(help="JSON Lines, or an AGENTS.md.")] = "jsonl",
    budget: Annotated[int | None, typer.Option(min=0, help="Tokens, for an AGENTS.md.")] = None,
    user: UserOption = None,
    sensitive: SensitiveFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the memory to standard output, for other tools."""
    text = open_workspace(ctx).export(format, budget, user, sensitivities(sensitive))
    emit({"text": text}, as_json, lambda _: typer.echo(text.encode(errors="replace"), nl=False))
