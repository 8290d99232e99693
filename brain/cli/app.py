"""The `brain` command: its common options, its commands, and how errors end it."""

import logging
import sys
from collections.abc import Sequence
from itertools import islice
from typing import Annotated

import typer

from brain import BrainError
from brain.cli import chat, deciding, demo, erase, history, jobs, observing, reading, review, settings, upkeep, writing
from brain.cli.common import Options, report, say

app = typer.Typer(
    help="Memory for AI agents, kept as sectioned markdown in git. Start with `brain demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMON_OPTIONS = ("-w", "--workspace", "--now", "--as-of")
_COMMANDS = {
    "Start": (demo.demo, writing.init, chat.chat),
    "Read": (reading.digest, reading.search, reading.show, reading.list_documents),
    "Write": (observing.observe, observing.consolidate, writing.new, writing.edit),
    "Decide": (deciding.route, deciding.approval, deciding.rules),
    "Upkeep": (upkeep.watch, upkeep.lint, upkeep.stats, upkeep.doctor, reading.embed),
    "Audit": (
        history.log,
        history.diff,
        history.blame,
        history.why,
        history.undo,
        erase.erase,
    ),
}
for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(command.__name__.partition("_")[0], rich_help_panel=panel)(command)
for name, job_command in (("import", jobs.import_jobs), ("log-job", jobs.log_job), ("backtest", jobs.backtest)):
    app.command(name, rich_help_panel="Jobs")(job_command)
app.add_typer(review.app, name="review", rich_help_panel="Write")
app.add_typer(settings.app, name="config", rich_help_panel="Start")


@app.callback()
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


def _with_options_first(arguments: Sequence[str]) -> list[str]:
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
    return common + rest


def main(arguments: Sequence[str] | None = None) -> None:
    logger, handler = logging.getLogger("brain"), _Progress()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    try:
        app(_with_options_first(sys.argv[1:] if arguments is None else arguments), prog_name="brain")
    except BrainError as error:
        report(error)
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
