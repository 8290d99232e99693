"""`brain chat`: a conversation with a model that uses and edits the workspace."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from brain.agent import Agent, Turn
from brain.cli import streams
from brain.cli.common import JsonFlag, emit, open_workspace, report, say, show_change, warn
from brain.cli.observing import BaseUrlOption, ModelOption
from brain.editing.edit import Change
from brain.errors import BrainError
from brain.text.normalize import printable


def chat(
    ctx: typer.Context,
    message: Annotated[str | None, typer.Argument(help="One message. Without it, each line of input is one.")] = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    user: Annotated[str | None, typer.Option(help="Who is speaking. The turns are recalled for them alone.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Talk to a model that searches, reads and edits the memory."""
    interactive = message is None and sys.stdin.isatty()
    messages = _lines(interactive) if message is None else [message]
    screen = _Screen(as_json)
    agent = Agent(
        open_workspace(ctx),
        model=model,
        base_url=base_url,
        user=user,
        # A piped line was written before the question was, so it cannot be the answer.
        ask=screen.ask if sys.stdin.isatty() else None,
        on_text=None if as_json else screen.write,
        on_change=None if as_json else screen.show,
    )
    with agent:
        for text in messages:
            try:
                screen.take_turn(agent, text)
            except (BrainError, KeyboardInterrupt) as error:
                # A person can try again. A script's later lines may depend on the one that failed.
                if not interactive:
                    raise
                report(error if isinstance(error, BrainError) else BrainError("interrupted"))


class _Screen:
    """Keeps streamed words, edits and questions on lines of their own."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._mid_reply = False
        self._warned: set[str] = set()

    def take_turn(self, agent: Agent, text: str) -> None:
        try:
            turn = agent.send(text)
        finally:
            self._end_line()
        emit(turn, self._as_json, self._finish)
        if turn.stop != "done":
            raise BrainError(turn.problem, turn.hint)

    def write(self, piece: str) -> None:
        # `printable` would drop a line end that closes the piece.
        if text := printable(f"{piece if self._mid_reply else piece.lstrip()}.")[:-1]:
            typer.echo(text, nl=False)
            self._mid_reply = True

    def show(self, change: Change) -> None:
        self._end_line()
        show_change(change)

    def ask(self, change: Change) -> bool | None:
        # The question shortens a long line, and the person must see all that they say yes to.
        if self._as_json or not sys.stdout.isatty():
            say(change.diff, err=True)
        typer.echo(f"{printable(change.question or '')} [y]es, [n]o, or Enter for later: ", nl=False, err=True)
        return {"y": True, "yes": True, "n": False, "no": False}.get(streams.read_line().strip().lower())

    def _finish(self, turn: Turn) -> None:
        if turn.stop == "done" and not turn.text:
            say("(no reply)")
        # A switch that is off would say so on every turn.
        warn(*(warning for warning in turn.warnings if warning not in self._warned))
        self._warned.update(turn.warnings)

    def _end_line(self) -> None:
        if self._mid_reply:
            typer.echo()
        self._mid_reply = False


def _lines(interactive: bool) -> Iterator[str]:
    # The prompt goes to stderr, so that stdout holds only the conversation.
    if interactive:
        say("Type a message. Ctrl-C stops a reply, and Ctrl-D leaves.", "dim", err=True)
    while True:
        if interactive:
            typer.echo("> ", nl=False, err=True)
        line = streams.read_line()
        if not line:
            return
        if line.strip():
            yield line.strip()
