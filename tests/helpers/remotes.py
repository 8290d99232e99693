"""Remotes in trouble, on loopback: one that never answers, and ones that refuse a push."""

import socket
import sys
import threading
from contextlib import suppress

import pytest
from support import git


class SilentRemote:
    """Accepts connections and never answers. A connection that is still open shows a process that is still alive."""

    def __init__(self):
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.port = self._socket.getsockname()[1]
        self.calls = self.hang_ups = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._listen, args=self._socket.accept()[:1], daemon=True).start()
                self.calls += 1

    def _listen(self, connection):
        with connection, suppress(OSError):
            while connection.recv(4096):
                pass
        self.hang_ups += 1

    def become_origin(self, root, transport):
        git(root, "remote", "remove", "origin", check=False)
        git(root, "remote", "add", "origin", f"{transport}://127.0.0.1:{self.port}/memory.git")
        git(root, "config", "http.proxy", "")
        # In place of ssh: a child of git's that connects, waits, and is deaf to SIGTERM.
        waits = f"import socket; socket.create_connection(('127.0.0.1', {self.port})).recv(1)"
        git(root, "config", "core.sshCommand", f"trap '' TERM; {sys.executable} -S -c \"{waits}\"")
        git(root, "config", "ssh.variant", "ssh")

    def close(self):
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()


@pytest.fixture
def silent():
    remote = SilentRemote()
    yield remote
    remote.close()


def pre_receive(remote, script):
    hook = remote / "hooks/pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)
    return hook
