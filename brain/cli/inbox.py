"""`brain inbox` and `brain dismiss`: the messages that no model or person has read."""

import sys
from typing import Annotated

import typer

from brain import BrainError, Remove, Unread, Workspace
from brain.cli.common import AuthorOption, JsonFlag, emit, open_workspace, report, say, show_change
from brain.consolidation import by_hand
from brain.markdown.operations import Operation
from brain.markdown.sections import RULE_KINDS
from brain.text.normalize import count, one_line
from brain.workspace import read_view

_SHOWN = 3


def inbox(
    ctx: typer.Context,
    limit: Annotated[int, typer.Option(min=1, help="At most so many, the newest.")] = 200,
    as_list: Annotated[bool, typer.Option("--list", help="Only list them, even at a terminal.")] = False,
    author: AuthorOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Go through the unread messages: add a line, replace one or dismiss, with a key. Piped, it only lists them."""
    workspace = open_workspace(ctx)
    messages = workspace.inbox(limit)
    if as_json or as_list or not messages or not _is_at_a_terminal():
        emit(messages, as_json, lambda _: _list(workspace, messages))
    else:
        _go_through(workspace, limit, author)
    if len(messages) == limit:
        say(f"Those were the newest {limit:,}; --limit shows more.", "dim", err=True)


def dismiss(
    ctx: typer.Context,
    ids: Annotated[list[str], typer.Argument(help="The messages' ids, as `brain inbox` lists them.")],
    author: AuthorOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Take messages out of the inbox, as there is nothing to keep in them."""
    emit(open_workspace(ctx).dismiss(ids, author), as_json, show_change)


def _is_at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _list(workspace: Workspace, messages: list[Unread]) -> None:
    for message in messages:
        _show(workspace, message)
    if messages:
        say("File one with `brain edit ... --evidence ID`, or drop it with `brain dismiss ID`.", "dim", err=True)
    else:
        say("Nothing is unread.")


def _show(workspace: Workspace, message: Unread) -> None:
    said = f"{message.speaker}: {message.text}" if message.speaker else message.text
    say(f"{message.id}  {message.at.astimezone(workspace.config.zone).date()}  {one_line(said)}", "bold")
    if message.docs:
        say(f"  mentions {', '.join(message.docs)}", "dim")
    for number, entry in enumerate(message.similar[:_SHOWN], 1):
        verb, style = ("may outdate", "") if number <= message._likely else ("less likely:", "dim")
        say(f"  {number}. {verb} {entry.doc}: {one_line(entry.text)} [{entry.id}]", style)


def _go_through(workspace: Workspace, limit: int, author: str | None) -> None:
    """Go from the oldest, so that a correction comes after what it corrects and finds the line made of it."""
    waiting = workspace.inbox(limit)
    while waiting:
        message = waiting[-1]
        say("")
        _show(workspace, message)
        lines = "1-3 replace that line, r remove one, " if message.similar else ""
        say(f"  a add, {lines}d dismiss, s skip, q quit ({count(len(waiting), 'message')} left)", "dim")
        key = typer.getchar().lower()
        if key in ("q", "", "\x1b"):
            return
        try:
            if key == "d":
                show_change(workspace.dismiss(message.id, author))
            elif operations := _operations(workspace, message, key):
                show_change(workspace.edit(operations, "human", [message.id], author))
                fresh = {found.id: found for found in workspace.inbox(limit)}
                waiting = [*(fresh[other.id] for other in waiting[:-1] if other.id in fresh), message]
            elif key != "s":
                continue
        except BrainError as error:
            report(error)
        else:
            waiting.pop()


def _operations(workspace: Workspace, message: Unread, key: str) -> list[Operation]:
    """Ask for what the key still needs. A key that means nothing gives no operation."""
    lines = {str(number): entry for number, entry in enumerate(message.similar[:_SHOWN], 1)}
    if key == "a":
        return _addition(workspace, message)
    if key == "r" and lines:
        say("  Which line?")
        return [Remove(entry.id)] if (entry := lines.get(typer.getchar())) else []
    if key not in lines:
        return []
    text = _wording(workspace, message, lines[key]._headings)
    return read_view(workspace, by_hand.replacement, message.id, lines[key].id, text)


def _addition(workspace: Workspace, message: Unread) -> list[Operation]:
    doc = workspace.read(typer.prompt("  Document", read_view(workspace, by_hand.likely_document, message))).id
    section = typer.prompt("  Section", read_view(workspace, by_hand.notes_section, doc))
    return read_view(workspace, by_hand.addition, message.id, doc, section, _wording(workspace, message, (section,)))


def _wording(workspace: Workspace, message: Unread, headings: tuple[str, ...]) -> str:
    """Offer the message as the line, unless it is to be a rule: loose text there would block the lookups."""
    is_rule = workspace.config.kind(headings) in RULE_KINDS
    if is_rule:
        say("  Word it like `plumbing: [[Marlow]]` or `default: over $400`.", "dim")
    return str(typer.prompt("  Line", None if is_rule else read_view(workspace, by_hand.wording, message.id)))
