"""`brain chat`: a conversation with a model that uses and edits the workspace."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from brain.agent import Agent, Turn
from brain.cli.common import JsonFlag, emit, open_workspace, report, say, show_change
from brain.errors import BrainError


def chat(
    ctx: typer.Context,
    message: Annotated[str | None, typer.Argument(help="One message. Without it, each line of input is one.")] = None,
    model: Annotated[str | None, typer.Option(help="The model, instead of model.name in brain.toml.")] = None,
    base_url: Annotated[str | None, typer.Option(help="A Messages endpoint, instead of model.base_url.")] = None,
    user: Annotated[str | None, typer.Option(help="Who is speaking. The turns are recalled for them alone.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Talk to a model that searches, reads and edits the memory."""
    interactive = message is None and sys.stdin.isatty()
    messages = _lines(interactive) if message is None else [message]
    on_change = None if as_json else show_change
    with Agent(open_workspace(ctx), model=model, base_url=base_url, user=user, on_change=on_change) as agent:
        for text in messages:
            try:
                _take_turn(agent, text, as_json)
            except (BrainError, KeyboardInterrupt) as error:
                # A person can try again. A script's later lines may depend on the one that failed.
                if not interactive:
                    raise
                report(error if isinstance(error, BrainError) else BrainError("interrupted"))


def _take_turn(agent: Agent, text: str, as_json: bool) -> None:
    turn = agent.send(text)
    emit(turn, as_json, _show)
    if turn.stop != "done":
        raise BrainError(turn.problem, turn.hint)


def _show(turn: Turn) -> None:
    if turn.text or turn.stop == "done":
        say(turn.text or "(no reply)")


def _lines(interactive: bool) -> Iterator[str]:
    # The prompt goes to stderr, so that stdout holds only the conversation.
    if interactive:
        say("Type a message. Ctrl-C stops a reply, and Ctrl-D leaves.", "dim", err=True)
    while True:
        if interactive:
            typer.echo("> ", nl=False, err=True)
        line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, errors="replace")
        if not line:
            return
        if line.strip():
            yield line.strip()
