"""Commands that keep a workspace in order."""

import signal
import threading
from typing import Annotated

import typer

from brain import BrainError, Checkup, Consolidated, Problem, Revision, Stats, Synced, Workspace
from brain.cli.common import JsonFlag, emit, open_workspace, read_yes, report, say, show_change
from brain.cli.history import show_revisions
from brain.cli.observing import show_summary
from brain.cli.sync import show_synced
from brain.text.normalize import one_line


def lint(
    ctx: typer.Context,
    fix: Annotated[bool, typer.Option("--fix", help="Offer to rewrite each flagged rule in canonical form.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="With --fix: accept every rewrite unasked.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Report faults and doubtful lines, each with its file and line."""
    workspace = open_workspace(ctx)
    problems = workspace.lint()
    if accepted := [problem for problem in problems if fix and problem.fix and (yes or _accepts(workspace, problem))]:
        change = workspace.fix(accepted)
        if not as_json:
            show_change(change)
        problems = workspace.lint()
    emit(problems, as_json, _show_problems, failed=problems)


def _accepts(workspace: Workspace, problem: Problem) -> bool:
    typed = next(entry.text for entry in workspace.read(problem.path).entries if entry.line == problem.line)
    say(f"{problem}\n  - {one_line(typed)}", err=True)
    say("\n".join(f"  + {line}" for line in (problem.fix or "").split("\n")), "green", err=True)
    typer.echo("Accept? [y/N] ", nl=False, err=True)
    return read_yes()


def _show_problems(problems: list[Problem]) -> None:
    for problem in problems:
        report(problem, err=False)
    if not problems:
        say("No problems.")


def doctor(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Check git, the index and the journal, and repair what can be repaired."""
    checkup = open_workspace(ctx).doctor()
    emit(checkup, as_json, _show_checkup, failed=checkup.problems)


def _show_checkup(checkup: Checkup) -> None:
    for repair in checkup.repaired:
        say(f"repaired: {repair}", "green")
    for problem in checkup.problems:
        say(f"problem: {problem}", "red")
    if not checkup.problems:
        say("Git, the index and the journal are sound.")


def stats(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Count what the memory holds, and what is waiting."""
    emit(open_workspace(ctx).stats(), as_json, _show_stats)


def _show_stats(result: Stats) -> None:
    for name, value in vars(result).items():
        shown = ", ".join(f"{number:,} {part}" for part, number in value.items()) if isinstance(value, dict) else value
        say(f"{name.replace('_', ' '):<16}{f'{shown:,}' if isinstance(shown, int) else shown or '-'}")


def watch(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Commit a person's saves as they come, print what was understood, consolidate and sync. Ctrl-C ends it."""
    workspace, stop = open_workspace(ctx), threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    say(f"Watching {workspace.path}", "dim", err=True)
    for news in workspace.watch(stop):
        if isinstance(news, BrainError):
            report(news)
        elif isinstance(news, Consolidated):
            emit(news, as_json, show_summary)
        elif isinstance(news, Synced):
            emit(news, as_json, show_synced)
        else:
            emit(news, as_json, lambda n: show_revisions([n]) if isinstance(n, Revision) else report(n, err=False))
