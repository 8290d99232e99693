"""What all commands share: finding the workspace, and printing."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from brain import BrainError, Problem, Workspace, config
from brain.cli import streams
from brain.json_values import as_data
from brain.text.normalize import DEFAULT_SENSITIVITIES, SENSITIVITIES, printable
from brain.times import Clock, parse_time

if TYPE_CHECKING:
    from brain import Change

_Result = TypeVar("_Result")
JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
UserOption = Annotated[str | None, typer.Option(help="Also recall what belongs to this user.")]
SensitiveFlag = Annotated[bool, typer.Option("--sensitive", help="Include sensitive lines.")]
AuthorOption = Annotated[str | None, typer.Option(help="Who is doing this, as Name or 'Name <email>'.")]


@dataclass(frozen=True)
class Options:
    """The options that come before the command."""

    workspace: str | None = None
    now: str | None = None
    as_of: str | None = None

    def clock(self, workspace: Workspace | None = None) -> Clock | None:
        if self.now is None:
            return None
        now = parse_time(self.now, workspace.config.zone) if workspace else parse_time(self.now)
        return lambda: now

    def find(self) -> str | Path | None:
        """The workspace given, else the nearest upward, else the one that `brain connect` gave this project."""
        folders = (Path.cwd(), *Path.cwd().parents)
        if found := self.workspace or next((p for p in folders if (p / config.FILE).is_file()), None):
            return found
        from brain.integrations.coding_agents.connecting import connected_to

        if connected := connected_to(Path.cwd()):
            # The settings may have come with a clone, so it is never a secret which workspace they name.
            say(f"Using this project's workspace, {connected}", "dim", err=True)
        return connected


def open_workspace(ctx: typer.Context) -> Workspace:
    options: Options = ctx.obj
    path = options.find()
    if path is None:
        raise BrainError("there is no workspace here", "make one with `brain init PATH`, or name one with -w PATH")
    workspace = Workspace.open(path)
    if options.now:
        workspace = Workspace.open(path, options.clock(workspace))
    if options.as_of:
        ctx.call_on_close(workspace.close)
        workspace = workspace.as_of(options.as_of)
    ctx.call_on_close(workspace.close)
    return workspace


def sensitivities(include_sensitive: bool) -> tuple[str, ...]:
    return SENSITIVITIES if include_sensitive else DEFAULT_SENSITIVITIES


def read_input(file: str) -> bytes:
    """The bytes of a file, or of standard input for `-`."""
    from brain.importers.files import read_bytes

    return read_bytes(file, stream=sys.stdin.buffer if file == "-" else None)


def emit(result: _Result, as_json: bool, render: Callable[[_Result], object], failed: object = False) -> None:
    """Print a result, as JSON or with `render`; then exit with 1 if it `failed`."""
    if as_json:
        typer.echo(json.dumps(as_data(result), ensure_ascii=streams.is_legacy(sys.stdout)))
    else:
        render(result)
    if failed:
        raise typer.Exit(1)


def say(text: str, style: str = "", err: bool = False) -> None:
    """Print text as text: neither rich's markup nor a terminal's control codes in it take effect."""
    if style and (sys.stderr if err else sys.stdout).isatty():
        from rich.console import Console
        from rich.text import Text

        Console(stderr=err, soft_wrap=True).print(Text(printable(text), style))
    else:
        typer.echo(printable(text), err=err)


def warn(*warnings: str) -> None:
    for warning in warnings:
        say(f"warning: {warning}", "yellow", err=True)


def report(fault: BrainError | Problem, err: bool = True) -> None:
    say(f"error: {fault}" if isinstance(fault, BrainError) else str(fault), "red", err)
    if fault.hint:
        say(f"hint: {fault.hint}", "dim", err)


def show_diff(diff: str, indent: str = "") -> None:
    for line in diff.splitlines():
        say(indent + line, {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], ""))


def show_change(change: "Change") -> None:
    if change.status == "applied":
        say(f"{change.summary} [{(change.commit or '')[:8]}]", "bold")
    elif change.status == "proposed":
        say(f"Waiting in review as {change.proposal}, because {' and '.join(change.reasons)}.", "yellow")
    else:
        say(f"Nothing changed: {'; '.join(change.reasons)}.")
    show_diff(change.diff, "  ")
    warn(*change.warnings)


def read_yes() -> bool:
    return sys.stdin.readline().strip().lower() in ("y", "yes")
