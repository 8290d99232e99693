"""Listening, and stopping without dropping a request."""

import uvicorn
from fastapi import FastAPI

from brain.integrations.listening import in_url, listen


class Server:
    """It listens from the start, so a client may connect as soon as it has the `url`."""

    def __init__(self, app: FastAPI, host: str, port: int) -> None:
        self._socket = listen(host, port)
        self.url = f"http://{in_url(host)}:{self._socket.getsockname()[1]}"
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
