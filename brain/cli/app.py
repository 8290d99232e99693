"""The `brain` command: its common options, its commands, and how errors end it."""

import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import islice
from typing import Annotated

import typer

from brain import BrainError
from brain.cli.common import Options, report, say

_COMMON_OPTIONS = ("-w", "--workspace", "--now", "--as-of")
# By panel of the help. A command is named by the first word of its function, unless `_NAMES` says otherwise.
_COMMANDS = {
    "Start": ("demo.demo", "writing.init", "chat.chat", "settings.app"),
    "Read": ("reading.digest", "reading.search", "reading.show", "reading.list_documents"),
    "Write": ("observing.observe", "observing.consolidate", "writing.new", "writing.edit", "review.app"),
    "Decide": ("deciding.route", "deciding.approval", "deciding.rules"),
    "Upkeep": ("upkeep.watch", "upkeep.lint", "upkeep.stats", "upkeep.doctor", "reading.embed"),
    "Curate": ("curating.inspect", "curating.pin", "curating.unpin", "curating.merge", "curating.prune"),
    "Monitor": ("monitoring.health", "monitoring.receipt", "monitoring.feedback", "monitoring.lift"),
    "Audit": ("history.log", "history.diff", "history.blame", "history.why", "history.undo", "erase.erase"),
    "Check": ("checking.check", "checking.bisect", "checking.sweep", "scenario.app"),
    "Connect": ("connecting.connect", "connecting.mcp"),
    "Serve": ("serving.serve", "serving.token", "syncing.sync"),
    "Jobs": ("jobs.import_jobs", "jobs.log_job", "jobs.backtest", "moving.export"),
}
_NAMES = {"settings.app": "config", "review.app": "review", "scenario.app": "scenario", "jobs.log_job": "log-job"}


def build_app(wanted: str | None = None) -> typer.Typer:
    """If `wanted` is a command, the app has no other: loading them all takes longer than most of them run."""
    app = typer.Typer(
        help="Memory for AI agents, kept as sectioned markdown in git. Start with `brain demo`.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    commands = {
        _NAMES.get(path) or path.partition(".")[2].partition("_")[0]: (panel, *path.split("."))
        for panel, paths in _COMMANDS.items()
        for path in paths
    }
    for name in [wanted] if wanted in commands else commands:
        panel, module, attribute = commands[name]
        command = getattr(import_module(f"brain.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(command)
    return app


def _options(
    ctx: typer.Context,
    workspace: Annotated[
        str | None,
        typer.Option("-w", "--workspace", envvar="BRAIN_WORKSPACE", help="By default the nearest brain.toml upward."),
    ] = None,
    now: Annotated[str | None, typer.Option(metavar="TIME", help="Take this as the time, in ISO 8601.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="WHEN", help="Read the memory as of a commit or a time.")] = None,
) -> None:
    ctx.obj = Options(workspace, now, as_of)


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "dim", err=True)


def _split_off_options(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """People write `brain digest QUERY --as-of DATE` as readily as the other way round."""
    common: list[str] = []
    rest: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            rest += [argument, *remaining]
        elif argument.partition("=")[0] in _COMMON_OPTIONS:
            common += [argument] if "=" in argument else [argument, *islice(remaining, 1)]
        else:
            rest.append(argument)
    return common, rest


def run(arguments: Sequence[str] | None) -> None:
    logger, handler = logging.getLogger("brain"), _Progress()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    common, rest = _split_off_options(sys.argv[1:] if arguments is None else arguments)
    try:
        build_app(rest[0] if rest else None)(common + rest, prog_name="brain")
    except BrainError as error:
        report(error)
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
