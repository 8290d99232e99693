"""Answer for a worker that is late, and remember the conversations that still lack their briefing.

The hook itself imports this, since only it knows for sure what reached the client.
"""

import json
import os
import zlib
from contextlib import suppress
from typing import Any

from brain.integrations.claude_code.answers import ANSWERED, EVENTS, PROMPT, START, answer, unavailable

_TOLD = {
    START: "the briefing was late, and goes with the next prompt",
    PROMPT: "memory was late for this prompt; BRAIN_HOOK_SECONDS sets a longer wait",
}


def parsed(sent: bytes) -> dict[str, Any] | None:
    """Read an event; `None` for anything but one that is hooked."""
    with suppress(ValueError, RecursionError):
        event = json.loads(sent.decode("utf-8-sig", errors="replace"))
        if isinstance(event, dict) and isinstance(name := event.get("hook_event_name"), str) and name in EVENTS:
            return event
    return None


def late_answer(workspace: str, sent: bytes) -> bytes:
    """Tell the model and the person that memory is missing from this turn."""
    if not (event := parsed(sent)) or (name := event["hook_event_name"]) not in ANSWERED:
        return b""
    told = _TOLD.get(name, "memory was late for a subagent")
    if name == START and not OwedBriefing(workspace, event).add():
        told = "the briefing was late"
    return f"{answer(name, unavailable('it did not answer in time'), [told])}\n".encode()


class OwedBriefing:
    """An empty file, which exists while the event's conversation waits for its briefing."""

    def __init__(self, workspace: str, event: dict[str, Any]) -> None:
        self._root = os.path.expanduser(workspace)
        key = ascii(event.get("session_id")).encode()
        self._file = f"{self._root}/.brain/unbriefed/{zlib.crc32(key):08x}{zlib.crc32(key[::-1]):08x}"

    def exists(self) -> bool:
        return os.path.exists(self._file)

    def add(self) -> bool:
        """Tell whether it could be recorded."""
        with suppress(OSError, ValueError):
            if os.path.isfile(f"{self._root}/brain.toml") and not os.path.islink(f"{self._root}/.brain"):
                for folder in (f"{self._root}/.brain", os.path.dirname(self._file)):
                    os.makedirs(folder, 0o700, exist_ok=True)
                os.close(os.open(self._file, os.O_CREAT, 0o600))
        return self.exists()

    def remove(self) -> None:
        with suppress(OSError, ValueError):
            os.unlink(self._file)
