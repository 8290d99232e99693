"""Serving over standard input and output, or over streamable HTTP behind a token."""

import asyncio
import hmac
import ipaddress
from collections.abc import Callable
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from brain.integrations.listening import in_url, listen

# A client may hold a stream open for good.
_DRAIN_SECONDS = 3


def serve_stdio(server: Server[Any]) -> None:
    """Serve until the client closes standard input."""

    async def serve() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    asyncio.run(serve())


def serve_http(server: Server[Any], host: str, port: int, token: str, on_listening: Callable[[str], None]) -> None:
    """Serve until a signal comes. `on_listening` gets the address, which for port 0 is not known before."""
    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        name = in_url(address)
        # Beyond loopback the names by which clients know this machine cannot be told.
        security = TransportSecuritySettings(
            validate_host=ipaddress.ip_address(address).is_loopback, allowed_hosts=[f"{name}:*", "localhost:*"]
        )
        app = _guarded(server.streamable_http_app(transport_security=security), token)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=_DRAIN_SECONDS)
        on_listening(f"http://{name}:{port}/mcp")
        uvicorn.Server(config).run([listener])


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
