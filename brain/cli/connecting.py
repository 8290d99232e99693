"""Commands that plug memory into an agent that somebody else runs."""

import json
import os
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from brain import BrainError
from brain.cli.common import JsonFlag, UserOption, emit, open_workspace, say

if TYPE_CHECKING:
    from brain.integrations.claude_code.connecting import Connection

_TOKEN = "BRAIN_MCP_TOKEN"
_MIN_TOKEN_CHARS = 16
_Client = Literal["claude-code"]
_HOST, _PORT = "127.0.0.1", 8766


def mcp(
    ctx: typer.Context,
    user: UserOption = None,
    http: Annotated[bool, typer.Option("--http", help=f"Serve streamable HTTP, behind the token {_TOKEN}.")] = False,
    host: Annotated[str, typer.Option(help="With --http, the address to listen on.")] = _HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="With --http; 0 picks a free one.")] = _PORT,
) -> None:
    """Serve memory to an MCP client, by default over standard input and output."""
    if not http and (host, port) != (_HOST, _PORT):
        raise typer.BadParameter("--host and --port go with --http")
    workspace, given = open_workspace(ctx), os.environ.get(_TOKEN)
    if http and given and (len(given) < _MIN_TOKEN_CHARS or not all("!" <= char <= "~" for char in given)):
        message = f"{_TOKEN} must be {_MIN_TOKEN_CHARS} or more ASCII characters, without spaces"
        raise BrainError(message, "unset it, and one is made up")
    token = given or secrets.token_urlsafe()

    from brain.integrations.mcp import server, transports

    def announce(url: str) -> None:
        say(f"Serving MCP at {url}", err=True)
        if not given:
            say(f"Clients must send `Authorization: Bearer {token}`. Set {_TOKEN} for one that lasts.", err=True)

    if http:
        transports.serve_http(server.build_server(workspace, user), host, port, token, announce)
    else:
        transports.serve_stdio(server.build_server(workspace, user))


def connect(
    ctx: typer.Context,
    client: Annotated[_Client | None, typer.Argument(help="Set this client up, for the current folder.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the settings out again. The workspace stays.")] = False,
    show: Annotated[bool, typer.Option("--print", help="Print the settings for any other MCP client.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Give Claude Code a memory for this project, or print the settings for another MCP client."""
    from brain.integrations.claude_code import connecting
    from brain.integrations.mcp.launching import server_entry

    if show == bool(client) or (show and undo):
        raise typer.BadParameter("give either claude-code or --print")
    if show:
        typer.echo(json.dumps({"mcpServers": {"brain": server_entry(open_workspace(ctx).path)}}, indent=2))
    elif undo:
        emit(connecting.disconnect(Path.cwd()), as_json, _show_undone)
    else:
        emit(connecting.connect(Path.cwd(), ctx.obj.workspace), as_json, _show_connected)


def _show_connected(done: "Connection") -> None:
    say(f"{'Made' if done.created else 'Using'} the workspace {done.workspace}", "bold")
    for path in done.changed:
        say(f"Wrote {path}")
    if done.changed:
        say("These settings name paths on this machine, so leave them out of your commits.")
        say("Start Claude Code here, and allow the server named brain. Your prompts will be kept in the workspace.")
    else:
        say("Claude Code is connected already.")
    say("To see what it remembers, in this folder: brain log", "dim")
    say("To take this back: brain connect claude-code --undo", "dim")


def _show_undone(done: "Connection") -> None:
    for path in done.changed:
        say(f"Took brain out of {path}")
    if not done.changed:
        say("Claude Code is not connected in this folder.")
    if done.workspace:
        say(f"The memory stays in {done.workspace}")
