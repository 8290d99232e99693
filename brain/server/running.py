"""Listening, and stopping without dropping a request."""

import os
import socket

import uvicorn
from fastapi import FastAPI

from brain.errors import BrainError


class Server:
    """It listens from the start, so a client may connect as soon as it has the `url`."""

    def __init__(self, app: FastAPI, host: str, port: int) -> None:
        is_v6 = ":" in host
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET)
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "there is no such address"
            raise BrainError(f"I can't listen on {host}:{port}: {reason}", "choose another --port or --host") from None
        # asyncio leaves this unset on a socket that it did not make, and each reply would wait 40 ms for an ACK.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{f'[{host}]' if is_v6 else host}:{self._socket.getsockname()[1]}"
        # No access log: paths name documents.
        config = uvicorn.Config(
            app, log_config=None, access_log=False, server_header=False, ws="none", timeout_graceful_shutdown=60
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until `stop`, then answer the requests that have begun."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
