"""`brain worker`."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from brain import BrainError
from brain.cli.common import JsonFlag, emit, say
from brain.fleet.streams import URL_VARIABLE, RedisConnection
from brain.text.normalize import count
from brain.workers import backlog
from brain.workers.backlog import Backlog
from brain.workers.clones import Clones
from brain.workers.worker import LEASE_SECONDS, Worker

_MAX_SHOWN = 50


def worker(
    ctx: typer.Context,
    folder: Annotated[
        str | None, typer.Argument(help="Where this worker keeps its clones, each under its name.")
    ] = None,
    redis: Annotated[str | None, typer.Option(metavar="URL", envvar=URL_VARIABLE, help="Redis or Valkey.")] = None,
    clone: Annotated[
        str | None, typer.Option(metavar="URL", help="Clone a missing workspace from here; {name} is its name.")
    ] = None,
    lease: Annotated[
        float, typer.Option(metavar="SECONDS", min=1, max=86_400, help="How long a dead worker holds up a workspace.")
    ] = LEASE_SECONDS,
    once: Annotated[bool, typer.Option("--once", help="Stop when all that can be applied is.")] = False,
    status: Annotated[bool, typer.Option("--status", help="Only show what waits, fails or is set aside.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Only queue again what fails or is set aside.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Apply the observations that a fleet's hosts send through Redis, and push them."""
    if (folder is not None) + status + retry != 1 or (once and folder is None):
        raise typer.BadParameter("give exactly one of FOLDER, --status and --retry, and --once only with FOLDER")
    if not redis:
        raise typer.BadParameter(f"name Redis with --redis URL or {URL_VARIABLE}")
    if ctx.obj.as_of:
        raise BrainError("the past is read-only", "leave --as-of out")
    with closing(RedisConnection(redis)) as connection:
        if folder is not None:
            working = Worker(connection, Clones(_path(folder), clone, ctx.obj.clock()), lease)
            with _stop_on_signal() as stop:
                (working.drain if once else working.run)(stop)
            done, summary = {"applied": working.applied}, f"Applied {count(working.applied, 'observation')}."
            if once:
                _report(backlog.backlog(connection), done, f"{summary} ", as_json)
            else:
                emit(done, as_json, lambda _: say(summary, "bold"))
        elif retry:
            queued = backlog.put_back(connection)
            backlog.wake(connection)
            emit({"queued": queued}, as_json, lambda _: say(f"Queued {count(queued, 'message')} again.", "bold"))
        else:
            _report(backlog.backlog(connection), {}, "", as_json)


def _path(folder: str) -> Path:
    if not folder or "://" in folder:
        raise typer.BadParameter("FOLDER must be a folder; a URL goes after --redis or --clone")
    return Path(folder).expanduser()


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """The first signal lets the batch finish. A second one has its usual effect."""
    stop, usual_handlers = threading.Event(), ExitStack()

    def on_signal(*_: object) -> None:
        usual_handlers.close()
        # The main thread may have been stopped while it held the event's lock.
        threading.Thread(target=stop.set).start()

    with usual_handlers:
        for number in (signal.SIGINT, signal.SIGTERM):
            usual_handlers.callback(signal.signal, number, signal.signal(number, on_signal))
        yield stop


def _report(found: Backlog, done: dict[str, int], lead: str, as_json: bool) -> None:
    emit({**done, **vars(found)}, as_json, lambda _: _show(found, lead), failed=found.failing or found.set_aside)


def _show(found: Backlog, lead: str) -> None:
    waiting = f"Waiting: {count(found.waiting, 'message')} for {count(found.workspaces, 'workspace')}."
    say(lead + (waiting if found.waiting else "Nothing waits."), "bold")
    lines = [f"failing: {f.workspace} ({f.waiting:,} waiting): {f.cause}" for f in found.failing]
    lines += [f"set aside: {aside.workspace} {aside.message}: {aside.cause}" for aside in found.set_aside]
    for line in lines[:_MAX_SHOWN]:
        say(line, "red")
    if more := len(lines[_MAX_SHOWN:]):
        say(f"and {more:,} more; --json lists them all", "dim")
    if lines:
        say("hint: once the cause is gone and a worker runs, `brain worker --retry` queues them again", "dim", err=True)
