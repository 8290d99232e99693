"""The process that a hook starts. It serves that hook, and stays as the resident process if there is none."""

import gc
import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

from brain.integrations.resident.client import Channel


def main() -> None:
    # Imports make many objects and few cycles.
    gc.set_threshold(50_000)
    hook = Channel.of_pipes(sys.stdin.fileno(), sys.stdout.fileno())
    # Before the imports, since the hook cannot end until its event has been read.
    request = hook.receive()

    from brain.integrations.resident.installation import Installation

    installation = Installation()

    from brain.integrations.claude_code.worker import Worker
    from brain.integrations.resident.server import Server

    worker = Worker()

    def serve(request: dict[str, Any], client: Channel) -> None:
        {"hook": worker.serve, "digest": _digest}[request["job"]](request, client)

    def serve_first() -> None:
        with suppress(Exception):
            serve(request, hook)
        _close_pipes()

    if server := Server.start(request["workspace"], serve, installation, serve_first):
        request.clear()
        _close_pipes()
        server.run()
    else:
        serve_first()


def _close_pipes() -> None:
    with open(os.devnull, "r+b") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
        os.dup2(nowhere.fileno(), sys.stdin.fileno())


class _Recorder(io.RawIOBase):
    """Stands in for one of the client's streams, and adds what is written to `writes`."""

    def __init__(self, number: int, is_terminal: bool, writes: list[tuple[int, bytes]]) -> None:
        self._number, self._is_terminal, self._writes = number, is_terminal, writes

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._is_terminal

    def write(self, data: Any) -> int:
        self._writes.append((self._number, bytes(data)))
        return len(data)


def _digest(request: dict[str, Any], client: Channel) -> None:
    """Run `brain digest` as the client would, and send what it printed. A failure is left to the client to repeat."""
    from brain.cli.app import run

    writes: list[tuple[int, bytes]] = []
    out, err = (
        io.TextIOWrapper(io.BufferedWriter(_Recorder(number, is_terminal, writes)), encoding, line_buffering=True)
        for number, (encoding, is_terminal) in enumerate(request["streams"])
    )
    try:
        with out, err, redirect_stdout(out), redirect_stderr(err):
            run(request["arguments"])
    except SystemExit as stop:
        client.send(None if stop.code else writes)
    finally:
        writes.clear()  # Typer keeps every stream that it has written to.


if __name__ == "__main__":
    main()
