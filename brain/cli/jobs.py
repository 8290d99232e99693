"""Commands for job history."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from brain import Imported, config
from brain.cli.common import JsonFlag, emit, open_workspace, say, warn
from brain.errors import BrainError
from brain.store.templates import template_files
from brain.text.normalize import count

if TYPE_CHECKING:
    from brain.importers.jobs.backtest import Backtest

_File = Annotated[str, typer.Argument(help="A CSV, TSV, XLSX or JSON export.")]
_Map = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="FIELD=HEADER", help="Which column holds a field, as in vendor=Who; may be repeated."
    ),
]
_Dates = Annotated[
    Literal["dmy", "mdy"] | None, typer.Option(help="Whether the day or the month comes first in 03/04/2026.")
]


def _mapping(pairs: list[str] | None) -> dict[str, str]:
    if any("=" not in pair for pair in pairs or ()):
        raise typer.BadParameter('write it like --map "vendor=Done by"')
    return {field.strip(): header for field, header in (pair.split("=", 1) for pair in pairs or ())}


def import_jobs(
    ctx: typer.Context,
    file: Annotated[str, typer.Argument(help="An export, a transcript, a markdown file or a folder of notes.")],
    pairs: _Map = None,
    dates: _Dates = None,
    source: Annotated[Literal["human", "untrusted"], typer.Option(help="Whose word notes or chats are.")] = "human",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen and change nothing.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Import job history, a property or vendor directory, or memory kept elsewhere."""
    from brain.importers.memories import is_memory

    workspace, is_jobs = open_workspace(ctx), pairs or not is_memory(Path(file).expanduser())
    result = (
        workspace.import_jobs(file, _mapping(pairs), dates, dry_run)
        if is_jobs
        else workspace.import_memory(file, source, dry_run)
    )
    emit(result, as_json, lambda _: _show_imported(result, dry_run, "job" if is_jobs else "line"))


def _show_imported(result: Imported, dry_run: bool, what: str) -> None:
    is_directory = what == "job" and not result.imported and result.entries
    parts = [] if is_directory else [count(result.imported, what)]
    for number, noun in ((result.updated, "update"), (len(result.created), "new document"), (result.entries, "record")):
        parts += [count(number, noun)] if number else []
    commit = f" [{result.commit[:8]}]" if result.commit else ""
    say(f"{'Would import' if dry_run else 'Imported'} {', '.join(parts)}.{commit}", "bold")
    for skipped in result.reasons:
        lines = ", ".join(map(str, skipped.lines[:5])) + (", ..." if skipped.count > 5 else "")
        say(f"  {skipped.count:,} skipped: {skipped.reason} (line{'s' * (skipped.count > 1)} {lines})")
    if result.proposals:
        say(f"  {count(len(result.proposals), 'change')} for `brain review`", "yellow")
    warn(*result.warnings)


def log_job(
    ctx: typer.Context,
    topic: Annotated[str, typer.Argument(help="The trade, such as plumbing.")],
    at: Annotated[str, typer.Option(help="The property or unit.")],
    vendor: Annotated[str, typer.Option(help="Who got the job.")],
    id: Annotated[str | None, typer.Option(help="The work order's number; the same id twice is once.")] = None,
    on: Annotated[str | None, typer.Option(metavar="DATE", help="By default today.")] = None,
    asked: Annotated[bool, typer.Option("--asked", help="Somebody was asked to approve it.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add one job to the history."""
    job = open_workspace(ctx).log_job(topic, at, vendor, id, on, asked)
    emit(job, as_json, lambda _: say(f"Logged {job.id}: {job.topic} at {job.place} by {job.vendor} on {job.on}."))


def backtest(
    ctx: typer.Context, file: _File, pairs: _Map = None, dates: _Dates = None, as_json: JsonFlag = False
) -> None:
    """Measure how well an export's earlier jobs predict its later vendors. Needs no workspace, and writes nothing."""
    from brain.importers.jobs import backtest, export

    settings = _settings(ctx)
    result = backtest.backtest(export.read_export(file, settings, _mapping(pairs), dates), settings.topics)
    emit(result, as_json, _show_backtest)


def _settings(ctx: typer.Context) -> config.Config:
    try:
        return open_workspace(ctx).config
    except BrainError as error:
        if ctx.obj.workspace or error.path:
            raise
        return config.load_config(template_files("property")[config.FILE])


def _show_backtest(result: "Backtest") -> None:
    say(f"The last {result.tested:,} of {count(result.jobs, 'job')}, from {result.since}, predicted day by day:")
    for score in result.methods:
        say(f"  {score.accuracy:5.1f}%  {score.method}", "bold" if score is result.methods[-1] else "")
    say(f"Where the place had no history to go by, {result.correct_guesses:,} of {result.guesses:,} were right.")
    warn(*result.warnings)
