"""Commands for typed rules."""

from typing import Annotated

import typer

from brain import Approval, Route, RuleLine
from brain.cli.common import JsonFlag, emit, open_workspace, say, warn
from brain.text.normalize import one_line

At = Annotated[str | None, typer.Option(metavar="DOC", help="The place; by default the workspace.")]
On = Annotated[str | None, typer.Option(metavar="DATE", help="The day; by default today.")]
When = Annotated[list[str] | None, typer.Option(help="A condition that holds, like 'after hours'.")]
Amount = Annotated[str | None, typer.Option(help="What it will cost.")]
Emergency = Annotated[bool, typer.Option("--emergency", help="It is an emergency.")]


def route(
    ctx: typer.Context,
    topic: Annotated[str, typer.Argument(help="The kind of work, like plumbing.")],
    at: At = None,
    when: When = None,
    on: On = None,
    exclude: Annotated[list[str] | None, typer.Option(help="A vendor to pass over; may be repeated.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Say which vendor to send, and which line says so."""
    emit(open_workspace(ctx).route(topic, at, when or (), on, exclude or ()), as_json, show_answer)


def approval(
    ctx: typer.Context,
    topic: Annotated[str, typer.Argument(help="The kind of work, like plumbing.")],
    at: At = None,
    amount: Amount = None,
    emergency: Emergency = False,
    on: On = None,
    as_json: JsonFlag = False,
) -> None:
    """Say whether to ask before spending, and which line says so."""
    emit(open_workspace(ctx).approval(topic, at, amount, emergency, on), as_json, show_answer)


def show_answer(result: Route | Approval, label: str = "") -> None:
    indent = " " * (len(label) + 2)
    say(f"{label}{result.summary} [{result.basis if isinstance(result, Route) else result.answer}]", "bold")
    for citation in result.because:
        say(f"{indent}because {citation}")
    for note in result.notes:
        say(f"{indent}note: {note}", "dim")
    warn(*result.warnings)


def rules(ctx: typer.Context, at: At = None, on: On = None, as_json: JsonFlag = False) -> None:
    """Show every rule in force at a place, where it is from, and how it was understood."""
    emit(open_workspace(ctx).rules(at, on), as_json, _show_rules)


def _show_rules(lines: list[RuleLine]) -> None:
    kind = None
    for line in lines:
        if line.kind != kind:
            say((kind := line.kind).capitalize(), "bold")
        say(f"  {line.source}")
        if line.status != "rule":
            say(f"    not understood: {line.flaw}" if line.flaw else "    kept as a note", "yellow")
        elif line.understood != (one_line(line.source.text),):
            say(f"    understood as: {'; '.join(line.understood)}", "cyan")
    if not lines:
        say("No rule is in force there.")
