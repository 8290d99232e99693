"""`brain serve` and `brain token`."""

import signal
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from brain import BrainError
from brain.cli.common import JsonFlag, Options, emit, open_workspace, say, warn
from brain.server import PORT, RATE, tokens
from brain.server.tenants import Tenants
from brain.server.tokens import Token
from brain.times import system_clock

token = typer.Typer(help="Create, list and revoke the tokens of `brain serve`.", no_args_is_help=True)


def serve(
    ctx: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = PORT,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further host name to answer to. May be repeated.")
    ] = None,
    rate: Annotated[int, typer.Option(min=1, help="Requests a minute for each token.")] = RATE,
) -> None:
    """Serve a workspace, or a folder of workspaces, as a web page and a JSON API."""
    from brain.server.app import build_app
    from brain.server.running import Server, syncing

    with closing(_tenants(ctx.obj)) as tenants:
        app = build_app(tenants, [host, *(allow_host or ())], rate)
        server = Server(app, host, port)
        # uvicorn raises the signal again once it has drained, which would otherwise end the process as killed.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: server.stop())
        if host not in ("127.0.0.1", "::1", "localhost"):
            warn("this is plain HTTP, so tokens cross the network in the clear; put a TLS proxy in front")
        say(f"Serving {tenants.path} at {server.url}", "bold")
        _offer_a_token(tenants)
        for root in tenants.roots():
            say(f"Open {root.name} in a browser: {app.state.visitors.link(server.url, root)}")
        with syncing(tenants):
            server.run()


def _tenants(options: Options) -> Tenants:
    if options.as_of:
        raise BrainError("the past cannot be served", "leave --as-of out")
    tenants = Tenants(Path(options.find() or "."), options.clock())
    if tenants.is_single:
        tenants.workspace(tenants.path)  # Broken settings are reported now, not at the first request.
    return tenants


def _offer_a_token(tenants: Tenants) -> None:
    """Only ever once: a restart must not undo the revoking of the last token."""
    if tenants.is_single and not tokens.ever_made(tenants.path):
        say(f"A first token, for an agent, shown only now: {tokens.create(tenants.path, tenants.clock())[0]}")
        say("`brain token create` makes others.", "dim", err=True)
    elif not any(map(tokens.listed, tenants.roots())):
        warn("there is no token; make one with `brain -w WORKSPACE token create`")


def _root(ctx: typer.Context) -> Path:
    if ctx.obj.as_of:
        raise BrainError("tokens have no past", "leave --as-of out")
    return open_workspace(ctx).path


@token.command()
def create(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(help="The author of its edits. By default its user or source.")] = None,
    source: Annotated[str | None, typer.Option(help="agent (the default), human, record or untrusted.")] = None,
    user: Annotated[str | None, typer.Option(help="It also sees this user's memory, and observes as theirs.")] = None,
    sensitivity: Annotated[
        list[str] | None, typer.Option(help="One that it may see. May be repeated; by default public and private.")
    ] = None,
    owner: Annotated[bool, typer.Option("--owner", help="A human token that sees everything, and may undo.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print a new token. Only its hash is kept."""
    now = (ctx.obj.clock() or system_clock)()
    secret, made = tokens.create(_root(ctx), now, name, source, user, sensitivity or (), owner)
    if not as_json:
        say(f"{_describe(made)}. It is shown only now.", "dim", err=True)
    emit({"token": secret, **vars(made)}, as_json, lambda _: say(secret))


@token.command("list")
def list_tokens(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the tokens, without their secrets."""
    emit(tokens.listed(_root(ctx)), as_json, lambda found: say("\n".join(map(_describe, found)) or "No tokens."))


@token.command()
def revoke(
    ctx: typer.Context, id: Annotated[str, typer.Argument(help="From `brain token list`.")], as_json: JsonFlag = False
) -> None:
    """End a token. A running server refuses it from the next request on."""
    emit(tokens.revoke(_root(ctx), id), as_json, lambda gone: say(f"Revoked {gone.id} ({gone.name})."))


def _describe(found: Token) -> str:
    whose = "every user" if found.owner else f"user {found.user}" if found.user else "no user"
    return (
        f"{found.id}  {found.name}: {found.source}; {whose}; {', '.join(found.sensitivities)}; {found.created.date()}"
    )
