"""The hook: `python -m brain.integrations.claude_code WORKSPACE`, with the event as JSON on standard input.

It only relays, to the workspace's resident process or else to a new one. That process outlives the deadline: a late
prompt is still journalled, and an index that is slow to build is ready for a later one.

Other clients have one set of hooks for all projects, and give `REGISTRY CLIENT` in place of the workspace.
"""

import _thread
import os
import sys
import time
from contextlib import suppress

from brain.integrations.resident.client import HOOK_SECONDS, Channel, hand_over, hook_seconds, new_request

# Past the deadline, the hook stays this long for its event to be taken, which would otherwise be lost.
_HANDOVER_SECONDS = 2.0
# An answer that takes longer may be late, so the hook gets ready for that.
_USUAL_SECONDS = 0.2


def _request(event: bytes) -> tuple[str, bytes] | None:
    """Find the workspace and the event; `None` if there is nothing to do in this project."""
    if len(sys.argv) < 3:
        return sys.argv[1], event
    from brain.integrations.coding_agents.events import translated

    return translated(event, *sys.argv[1:3])


class _Flag:
    """A `threading.Event` without the time that its import takes."""

    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()
        self._lock.acquire()
        self._is_set = False

    def set(self) -> None:
        if not self._is_set:
            self._is_set = True
            self._lock.release()

    def wait(self, until: float) -> bool:
        return self._is_set or self._lock.acquire(timeout=max(until - time.monotonic(), 0))


class _Relay:
    """Passes on the event and collects the answer. It runs in a thread, since any step of it may block."""

    def __init__(self, seconds: float) -> None:
        self._patience = min(max(seconds / 2, _USUAL_SECONDS), _HANDOVER_SECONDS / 2)
        self.request: tuple[str, bytes] | None = None
        self.answer: bytes | None = None
        self.accepting = _thread.allocate_lock()
        self.has_input, self.is_handed_over, self.is_done = _Flag(), _Flag(), _Flag()

    def run(self) -> None:
        with suppress(Exception):
            event = sys.stdin.buffer.read()
            self.has_input.set()
            self.request = _request(event)
            if self.request:
                self._relay(*self.request)
        for flag in (self.has_input, self.is_handed_over, self.is_done):
            flag.set()

    def _relay(self, workspace: str, sent: bytes) -> None:
        request = new_request("hook", workspace=workspace, event=sent)
        if channel := hand_over(workspace, request, self._patience):
            self._listen(channel)
        # A worker answers before it writes, so one that died without an answer has journalled nothing.
        if self.answer is not None:
            return
        import subprocess

        from brain.integrations.claude_code.answers import is_awaited
        from brain.integrations.claude_code.late import parsed

        if not (event := parsed(sent)):
            return
        # In a session of its own and without the host's pipes, or the host would wait for it or end it.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "brain.cli.resident"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        channel = Channel.of_pipes(process.stdout.fileno(), process.stdin.fileno())
        if channel.send(request) and is_awaited(event):
            self._listen(channel)

    def _listen(self, channel: Channel) -> None:
        """Each answer is better than the one before. One that is in time is acknowledged."""
        self.is_handed_over.set()
        while isinstance(answer := channel.receive(), bytes):
            with self.accepting:
                self.answer = answer
                channel.send(True)


def _answer() -> bytes:
    started, seconds = time.monotonic(), hook_seconds(time.process_time())
    relay = _Relay(seconds)
    if not seconds:
        relay.accepting.acquire()
    _thread.start_new_thread(relay.run, ())
    if relay.is_done.wait(started + min(seconds, _USUAL_SECONDS)) and relay.answer is not None:
        return relay.answer
    from brain.integrations.claude_code.late import late_answer

    if seconds:
        relay.is_done.wait(started + seconds)
        relay.accepting.acquire()
    if relay.has_input.wait(started + HOOK_SECONDS):
        relay.is_handed_over.wait(time.monotonic() + _HANDOVER_SECONDS)
    return late_answer(*relay.request) if relay.answer is None and relay.request else relay.answer or b""


def main() -> None:
    """Always exit with 0: to Claude Code, 2 means that the prompt is to be dropped."""
    try:
        # Set when brain itself runs Claude Code as its model.
        if not os.environ.get("BRAIN_NO_HOOKS"):
            sys.stdout.buffer.write(_answer())
            sys.stdout.buffer.flush()
    finally:
        # An orderly exit would wait for the lock on a standard input that is still being read.
        os._exit(0)


if __name__ == "__main__":
    main()
