"""The `brain` command: its common options, its commands, and how errors end it."""

import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from brain import BrainError
from brain.cli import streams
from brain.cli.common import Options, report, say
from brain.cli.forwarding import split_off_options

_ABOUT = "Memory for AI agents, kept as sectioned markdown in git."
# By line of the help. A command is named by the first word of its function, unless `_NAMES` says otherwise.
_COMMANDS = {
    "Get started": ("demo.demo", "writing.init", "settings.app"),
    "Recall": ("reading.digest", "reading.search", "reading.show", "reading.list_documents", "curating.inspect"),
    "Remember": ("observing.observe", "observing.consolidate", "inbox.inbox", "inbox.dismiss"),
    "Correct": ("writing.new", "writing.edit", "curating.pin", "curating.unpin", "curating.merge", "review.app"),
    "Decide who and whether": ("triage.triage", "triage.mentions", "rules.route", "rules.approval", "rules.rules"),
    "Bring in, take out": ("jobs.import_jobs", "reading.export", "jobs.log_job", "jobs.backtest"),
    "Audit": ("history.log", "history.diff", "history.blame", "history.why", "history.undo", "erase.erase"),
    "Test the memory": ("maintenance.lint", "checking.check", "checking.bisect", "checking.sweep", "scenario.app"),
    "See if it helps": ("quality.health", "quality.receipt", "quality.feedback", "quality.lift"),
    "Keep it in order": (
        "maintenance.watch",
        "maintenance.stats",
        "maintenance.doctor",
        "curating.prune",
        "reading.embed",
    ),
    "Connect an agent": ("chat.chat", "connecting.connect", "connecting.mcp"),
    "Share": ("serving.serve", "serving.token", "sync.sync", "fleet.worker"),
}
_NAMES = {"settings.app": "config", "review.app": "review", "scenario.app": "scenario", "jobs.log_job": "log-job"}
_HELP = """\
Usage: brain [-w PATH] [--now TIME] [--as-of WHEN] COMMAND

{about}

{commands}

  -w, --workspace PATH    by default BRAIN_WORKSPACE, or the nearest brain.toml
  --now TIME              take this as the time, in ISO 8601
  --as-of WHEN            read the memory as of a commit or a time

Start with `brain demo`. `brain COMMAND --help` explains a command."""


def _name_of(path: str) -> str:
    return _NAMES.get(path) or path.partition(".")[2].partition("_")[0]


def build_app(wanted: str | None = None) -> typer.Typer:
    """If `wanted` is a command, the app has no other: loading them all takes longer than most of them run."""
    app = typer.Typer(help=_ABOUT, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    commands = {_name_of(path): path.split(".") for paths in _COMMANDS.values() for path in paths}
    for name in [wanted] if wanted in commands else commands:
        module, attribute = commands[name]
        command = getattr(import_module(f"brain.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _overview() -> str:
    """A line for each purpose, since one for each command would not fit a screen."""
    lines = (f"  {purpose:<24}{'  '.join(map(_name_of, paths))}" for purpose, paths in _COMMANDS.items())
    return _HELP.format(about=_ABOUT, commands="\n".join(lines))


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


def run(arguments: Sequence[str] | None) -> None:
    logger, handler = logging.getLogger("brain"), _Progress()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    streams.keep_every_letter()
    common, rest = split_off_options(list(sys.argv[1:] if arguments is None else arguments))
    if not rest or rest[0] in ("--help", "-h", "help"):
        say(_overview())
        sys.exit(0 if rest else 2)
    if rest == ["--version"]:
        from importlib.metadata import version

        say(f"brain {version('brainmd')}")
        sys.exit(0)
    try:
        build_app(rest[0])(common + rest, prog_name="brain")
    except BrainError as error:
        report(error)
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
