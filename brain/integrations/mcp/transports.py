"""Serving over standard input and output, or over streamable HTTP behind a token."""

import asyncio
import hmac
import ipaddress
import re
from collections.abc import Callable, Sequence
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from brain.errors import BrainError
from brain.integrations.listening import in_url, listen

# A client may hold a stream open for good.
_DRAIN_SECONDS = 3
_HOST = re.compile(r"([\w.-]+|\[[\da-fA-F:.]+\])(?::\d+)?")


def serve_stdio(server: Server[Any]) -> None:
    """Serve until the client closes standard input."""

    async def serve() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    asyncio.run(serve())


def serve_http(
    server: Server[Any],
    host: str,
    port: int,
    token: str,
    on_listening: Callable[[str], None],
    other_names: Sequence[str] = (),
) -> None:
    """Serve until a signal comes. `on_listening` gets the address, which for port 0 is not known before."""
    others = list(map(_host_name, other_names))
    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        name = in_url(address)
        names = (name, in_url(host), "localhost", "127.0.0.1", "[::1]", *others)
        # Beyond loopback the names by which clients know this machine cannot be told, unless they are given.
        security = TransportSecuritySettings(
            validate_host=bool(others) or ipaddress.ip_address(address).is_loopback,
            allowed_hosts=[known + any_port for known in names for any_port in ("", ":*")],
        )
        app = _guarded(server.streamable_http_app(transport_security=security), token)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=_DRAIN_SECONDS)
        on_listening(f"http://{name}:{port}/mcp")
        uvicorn.Server(config).run([listener])


def _host_name(given: str) -> str:
    """Read a name as a `Host` header has it, without its port."""
    found = _HOST.fullmatch(in_url(given) if given.count(":") > 1 and "[" not in given else given)
    if not found:
        raise BrainError(f"{given!r} is not a host name", "write it like --allow-host memory.example.com")
    return found[1]


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    """Loopback is open to every user of the machine, and to every page in their browsers."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(Headers(scope=scope), token) if scope["type"] == "http" else None
        await (refusal or app)(scope, receive, send)

    return guard


def _refusal(headers: Headers, token: str) -> PlainTextResponse | None:
    if "origin" in headers:
        return PlainTextResponse("Web pages may not use this server.", 403)
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode(), token.encode()):
        return PlainTextResponse("Send the header `Authorization: Bearer TOKEN`.", 401, {"WWW-Authenticate": "Bearer"})
    return None
