"""The socket of a server. It is opened before the server runs, so that its port is known and a failure is plain."""

import os
import socket

from brain.errors import BrainError


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "there is no such address"
        raise BrainError(f"I can't listen on {host}:{port}: {reason}", "choose another --port or --host") from None
    # asyncio leaves this unset on a socket that it did not make, and each reply would wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
