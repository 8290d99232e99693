"""The `brain` command: its common options, its commands, and how errors end it."""

import logging
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from brain import BrainError
from brain.cli import chat, demo, history, observing, reading, review, settings, writing
from brain.cli.common import Options, report, say

app = typer.Typer(
    help="Memory for AI agents, kept as sectioned markdown in git. Start with `brain demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMANDS = {
    "Start": (demo.demo, writing.init, chat.chat),
    "Read": (reading.digest, reading.search, reading.show, reading.list_documents),
    "Write": (observing.observe, observing.consolidate, writing.new, writing.edit),
    "Audit": (history.log,),
}
for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(command.__name__.partition("_")[0], rich_help_panel=panel)(command)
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
) -> None:
    ctx.obj = Options(workspace, now)


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "dim", err=True)


def main(arguments: Sequence[str] | None = None) -> None:
    logger, handler = logging.getLogger("brain"), _Progress()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    try:
        app(arguments, prog_name="brain")
    except BrainError as error:
        report(error)
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
