"""`brain config`: the settings in brain.toml."""

import json
from typing import Annotated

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
