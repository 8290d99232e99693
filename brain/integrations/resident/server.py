"""Listen on a workspace's socket, and pass each connection to a worker that is free.

The listening process has done the imports, and never opens the workspace. Its workers are forks of it. Each serves one
request at a time, in that request's environment, so no two requests mix and a slow one holds up no other.
"""

import gc
import os
import select
import socket
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from brain import config
from brain.editing.setup import workspace_root
from brain.errors import BrainError
from brain.integrations.resident.client import TAKEN, Channel, socket_path
from brain.integrations.resident.installation import Installation
from brain.store import files
from brain.store.caches import Sentinel
from brain.store.locks import locked

IDLE_SECONDS = 30 * 60.0
_POLL_SECONDS = 0.5
_CLIENT_SECONDS = 10.0
_MAX_WORKERS = 8
_MAX_FREE_WORKERS = 2
Serve = Callable[[dict[str, Any], Channel], None]


class Server:
    """`serve` does a request's job, in a worker."""

    def __init__(self, path: str, root: Path, serve: Serve, installation: Installation) -> None:
        self._serve, self._installation, self._path = serve, installation, path
        self._lock = Path(path).with_name("lock")
        # The line to each worker, oldest and so warmest first, and the connection that it is serving.
        self._workers: dict[socket.socket, socket.socket | None] = {}
        self._busy: set[socket.socket] = set()
        self._caches = Sentinel(root)
        self._listener = socket.socket(socket.AF_UNIX)
        with locked(self._lock), socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(_POLL_SECONDS)
            try:
                probe.connect(path)
            except (FileNotFoundError, ConnectionRefusedError):
                Path(path).unlink(missing_ok=True)
            except OSError:
                if not Path(path).is_socket():
                    Path(path).unlink()
            # This fails if another process listens there.
            self._listener.bind(path)
            os.chmod(path, 0o600)
            self._listener.listen(64)
            self._listener.setblocking(False)
            self._socket_status = os.stat(path)

    @classmethod
    def start(
        cls, workspace: str, serve: Serve, installation: Installation, first_job: Callable[[], None]
    ) -> "Server | None":
        """Become the workspace's resident process; `None` if it has one, or cannot have one."""
        with suppress(OSError, BrainError):
            root = workspace_root(workspace)
            if (root / config.FILE).is_file() and (path := socket_path(workspace, create=True)):
                server = cls(path, root, serve, installation)
                server._start_worker(first_job)
                return server
        return None

    def _start_worker(self, first_job: Callable[[], None] | None = None) -> socket.socket:
        gc.freeze()  # A collection would make the worker copy every page.
        ours, theirs = socket.socketpair()
        if os.fork():
            theirs.close()
            self._workers[ours] = None
            if first_job:
                self._busy.add(ours)
            return ours
        try:
            for inherited in (ours, self._listener, *self._workers, *filter(None, self._workers.values())):
                inherited.close()
            if first_job:
                first_job()
                theirs.send(b".")
            _work(theirs, self._serve)
        finally:
            os._exit(0)

    def run(self) -> None:
        """Serve until idle, upgraded or outdated. A worker that is busy then finishes its job."""
        os.chdir(os.sep)
        last_request = time.monotonic()
        try:
            while time.monotonic() - last_request < IDLE_SECONDS:
                ready = select.select([self._listener, *self._workers], [], [], _POLL_SECONDS)[0]
                if self._caches.is_deleted or not files.is_still(self._path, self._socket_status):
                    return
                for worker in self._workers.keys() & ready:
                    self._hear_from(worker)
                _reap()
                if self._listener in ready:
                    if self._installation.has_changed():
                        return
                    last_request = time.monotonic()
                    # A client whose connection is closed does the work in a process of its own.
                    with suppress(OSError):
                        self._pass_on()
        finally:
            with suppress(OSError, BrainError), locked(self._lock):
                if files.is_still(self._path, self._socket_status):
                    os.unlink(self._path)

    def _pass_on(self) -> None:
        worker = next((worker for worker in self._workers if worker not in self._busy), None)
        if worker is None and len(self._workers) >= _MAX_WORKERS:
            self._listener.accept()[0].close()
            return
        try:
            worker = worker or self._start_worker()
        finally:
            connection = self._listener.accept()[0]
        socket.send_fds(worker, [b"."], [connection.fileno()])
        # It stays open here too, since macOS may drop a descriptor that is closed while on its way.
        self._workers[worker] = connection
        self._busy.add(worker)

    def _hear_from(self, worker: socket.socket) -> None:
        """A worker has finished its job, or has died."""
        if connection := self._workers[worker]:
            connection.close()
        self._workers[worker] = None
        self._busy.discard(worker)
        try:
            is_alive = bool(worker.recv(1))
        except OSError:
            is_alive = False
        free = [other for other in self._workers if other not in self._busy]
        for dismissed in free[_MAX_FREE_WORKERS:] if is_alive else [worker]:
            # One that has something to say is heard in this same round.
            if dismissed is worker or not select.select([dismissed], [], [], 0)[0]:
                del self._workers[dismissed]
                dismissed.close()


def _reap() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _work(server: socket.socket, serve: Serve) -> None:
    """Serve connections until the server closes the line, or dies."""
    while True:
        os.chdir(os.sep)
        if not (descriptors := socket.recv_fds(server, 1, 1)[1]):
            return
        os.set_inheritable(descriptors[0], False)
        with socket.socket(fileno=descriptors[0]) as connection, suppress(Exception):
            connection.settimeout(_CLIENT_SECONDS)
            channel = Channel(connection.recv, connection.send)
            _adopt(request := channel.receive())
            if channel.send(TAKEN):
                serve(request, channel)
        server.send(b".")


def _adopt(request: dict[str, Any]) -> None:
    """Take on the client's environment, folder and umask."""
    wanted = request["environment"]
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted.items() - os.environ.items())
    os.chdir(request["cwd"])
    os.umask(request["umask"])
    # These two keep what they have read from the environment.
    time.tzset()
    tempfile.tempdir = None
