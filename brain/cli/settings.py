"""`brain config`: the settings in brain.toml."""

import json
from typing import Annotated, Literal

import typer

from brain import config
from brain.cli.common import JsonFlag, emit, open_workspace, say

app = typer.Typer(help="Read and change the settings in brain.toml.", no_args_is_help=True)


@app.command()
def get(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Such as model.name. Leave it out for all.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print a setting."""
    value = config.get_setting((open_workspace(ctx).path / config.FILE).read_bytes(), name)
    emit(value, as_json, _show)


def _show(value: object) -> None:
    if value is None:
        say("It is not set.", err=True)
    else:
        say(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2))


@app.command("set")
def set_(ctx: typer.Context, name: str, value: str, as_json: JsonFlag = False) -> None:
    """Change a setting, and commit that. The file's comments stay."""
    workspace = open_workspace(ctx)
    workspace.configure(name, value)
    stored = config.get_setting((workspace.path / config.FILE).read_bytes(), name)
    emit({"name": name, "value": stored}, as_json, lambda _: say(f"{name} = {json.dumps(stored, ensure_ascii=False)}"))
    if name == "model.name":
        from brain.model import backend, consent

        if backend.split_name(str(stored))[0] == backend.CLAUDE_CODE and not consent.is_given():
            say(f"hint: {consent.HINT}", "dim", err=True)


@app.command()
def allow(
    program: Annotated[Literal["claude-code"], typer.Argument(help="The program that model.name may start.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take the consent back.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Let any brain.toml on this machine use your Claude Code as its model."""
    from brain.editing.handle import plain_errors
    from brain.model import consent

    with plain_errors():
        (consent.withdraw if undo else consent.give)()
    told = (
        "No brain.toml may start Claude Code."
        if undo
        else "Any workspace of yours on this machine that names claude-code may start it, also in the background.\n"
        "Its calls count against your Claude account. To take this back: brain config allow claude-code --undo"
    )
    emit({"program": program, "allowed": not undo, "file": str(consent.file())}, as_json, lambda _: say(told))
