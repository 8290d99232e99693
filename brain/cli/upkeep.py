"""Commands that keep a workspace in order."""

import signal
import threading

import typer

from brain import BrainError, Checkup, Problem, Revision, Stats
from brain.cli.common import JsonFlag, emit, open_workspace, report, say
from brain.cli.history import show_revisions


def lint(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Report faults and doubtful lines, each with its file and line."""
    problems = open_workspace(ctx).lint()
    emit(problems, as_json, _show_problems)
    if problems:
        raise typer.Exit(1)


def _show_problems(problems: list[Problem]) -> None:
    for problem in problems:
        report(problem, err=False)
    if not problems:
        say("No problems.")


def doctor(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Check git, the index and the journal, and repair what can be repaired."""
    checkup = open_workspace(ctx).doctor()
    emit(checkup, as_json, _show_checkup)
    if checkup.problems:
        raise typer.Exit(1)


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
    for name, number in vars(result).items():
        say(f"{name:<14}{number:>10,}")


def watch(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Commit a person's saves as they come, and print what was understood. Ctrl-C ends it."""
    workspace, stop = open_workspace(ctx), threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    say(f"Watching {workspace.path}", "dim", err=True)
    for news in workspace.watch(stop):
        if isinstance(news, BrainError):
            report(news)
        else:
            emit(news, as_json, lambda n: show_revisions([n]) if isinstance(n, Revision) else report(n, err=False))
