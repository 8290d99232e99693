"""A fleet: hosts send observations through Redis Streams, and workers apply them. It needs the `redis` extra."""

from brain.workers.sender import Sender

__all__ = ["Sender"]
