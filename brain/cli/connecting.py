"""Commands that plug memory into an agent that somebody else runs."""

import json
import os
import secrets
import shlex
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from brain import BrainError
from brain.cli.common import JsonFlag, UserOption, emit, open_workspace, read_yes, say
from brain.workspace import read_view

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

    from brain.integrations.coding_agents.connecting import Connection
    from brain.integrations.coding_agents.offers import Offer

_TOKEN = "BRAIN_MCP_TOKEN"
_MIN_TOKEN_CHARS = 16
_Client = Literal["claude-code", "codex", "gemini", "opencode"]
_HOST, _PORT = "127.0.0.1", 8766


def mcp(
    ctx: typer.Context,
    user: UserOption = None,
    http: Annotated[bool, typer.Option("--http", help=f"Serve streamable HTTP, behind the token {_TOKEN}.")] = False,
    host: Annotated[str, typer.Option(help="With --http, the address to listen on.")] = _HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="With --http; 0 picks a free one.")] = _PORT,
    client: Annotated[_Client | None, typer.Option(help="Fit the tools to this client. `connect` sets it.")] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="With --http, a further host name to answer to. May be repeated."),
    ] = None,
) -> None:
    """Serve memory to an MCP client, by default over standard input and output."""
    if not http and (allow_host or (host, port) != (_HOST, _PORT)):
        raise typer.BadParameter("--host, --port and --allow-host go with --http")
    server, given = _server(ctx, user, client), os.environ.get(_TOKEN)
    if http and given and (len(given) < _MIN_TOKEN_CHARS or not all("!" <= char <= "~" for char in given)):
        message = f"{_TOKEN} must be {_MIN_TOKEN_CHARS} or more ASCII characters, without spaces"
        raise BrainError(message, "unset it, and one is made up")
    token = given or secrets.token_urlsafe()

    from brain.integrations.mcp import transports

    def announce(url: str) -> None:
        say(f"Serving MCP at {url}", err=True)
        if not given:
            say(f"Clients must send `Authorization: Bearer {token}`. Set {_TOKEN} for one that lasts.", err=True)

    if http:
        transports.serve_http(server, host, port, token, announce, allow_host or ())
    else:
        transports.serve_stdio(server)


def _server(ctx: typer.Context, user: str | None, client: str | None) -> "Server[Any]":
    from brain.integrations.mcp import server, wording

    if client is None:
        return server.build_server(open_workspace(ctx), user)
    from brain.integrations.coding_agents.clients import CLIENTS
    from brain.integrations.coding_agents.projects import registry_file, workspace_for
    from brain.rules.listing import has_rules

    if CLIENTS[client].is_global:
        # The hooks look it up too, so neither BRAIN_WORKSPACE nor a brain.toml in the project may count.
        if not (path := workspace_for(Path.cwd(), registry_file(), client)):
            return server.build_empty_server(client)
        ctx.obj = replace(ctx.obj, workspace=path)
    workspace = open_workspace(ctx)
    tools = wording.ToolSet(read_view(workspace, has_rules), CLIENTS[client].renamed)
    return server.build_server(workspace, user, tools)


def connect(
    ctx: typer.Context,
    client: Annotated[_Client | None, typer.Argument(help="Set this client up, for the current project.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the settings out again. The workspace stays.")] = False,
    show: Annotated[bool, typer.Option("--print", help="Print the settings for any other MCP client.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Give claude-code, codex, gemini or opencode a memory for this project, or print settings for another client."""
    from brain.integrations.coding_agents import connecting
    from brain.integrations.mcp.launching import server_entry

    if show == bool(client) or (show and undo):
        raise typer.BadParameter(f"give either --print or one of {', '.join(get_args(_Client))}")
    if client is None:
        typer.echo(json.dumps({"mcpServers": {"brain": server_entry(open_workspace(ctx).path)}}, indent=2))
    elif undo:
        emit(connecting.disconnect(client, Path.cwd()), as_json, partial(_show_undone, client))
    else:
        emit(connecting.connect(client, Path.cwd(), ctx.obj.workspace), as_json, partial(_show_connected, client))


def _show_connected(client: str, done: "Connection") -> None:
    say(f"{'Made' if done.created else 'Using'} the workspace {done.workspace}", "bold")
    for path in done.changed:
        say(f"Changed {path}")
    for note in done.notes:
        say(note)
    say("To see what it remembers, in this folder: brain log", "dim")
    say(f"To take this back: brain connect {client} --undo", "dim")
    for offer in done.offers:
        say(f"\n{offer.text}")
        if sys.stdin.isatty() and sys.stdout.isatty():
            typer.echo(f"{offer.question} [y/N] ", nl=False)
            if read_yes():
                _accept(offer)
                continue
        say(f"To accept, run: {' && '.join(map(shlex.join, offer.commands))}")


def _accept(offer: "Offer") -> None:
    """Run the very commands that are printed for a person who is not at a terminal."""
    from brain.integrations.mcp.launching import PYTHON

    for command in offer.commands:
        if code := subprocess.run([*PYTHON, *command]).returncode:
            raise typer.Exit(code)


def _show_undone(client: str, done: "Connection") -> None:
    for path in done.changed:
        say(f"Took {client}'s connection out of {path}")
    for note in done.notes:
        say(note)
    if done.workspace:
        say(f"The memory stays in {done.workspace}")
