"""Run the server and its background sync, and stop without dropping a request."""

from collections.abc import Iterator
from contextlib import closing, suppress

import uvicorn
from fastapi import FastAPI

from brain.editing.handle import Handle
from brain.integrations.listening import in_url, listen
from brain.maintenance.scheduler import Background
from brain.server.tenants import Tenants
from brain.workspace import Workspace, owners_handle

_LOOK_SECONDS = 1.0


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


def syncing(tenants: Tenants) -> "closing[Background]":
    """Sync the served workspaces in a thread of their own, so that no model holds it up."""
    roots = tenants.roots()

    def handles() -> Iterator[Handle]:
        roots[:] = tenants.roots()
        for root in roots:
            # Opened apart from those in use, which it would push out of the cache. Requests report what stops that.
            with suppress(Exception):
                yield owners_handle(Workspace.open(root, tenants.clock))

    # The more workspaces, the longer the pause: reading their settings must not keep the server busy.
    return closing(Background(("sync",), handles, lambda: _LOOK_SECONDS * (1 + len(roots) / 100), Handle.close))
