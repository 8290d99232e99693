"""The process behind a hook. It answers, journals, lets the hook go, and then consolidates if that is due."""

import gc
import json
import os
import sys
from contextlib import suppress

from brain.errors import BrainError, explained
from brain.integrations.claude_code.answers import ANSWERED, EVENTS, START, answer, unavailable


def main() -> None:
    # Imports make many objects and few cycles.
    gc.set_threshold(50_000)
    event = json.loads(sys.stdin.buffer.readline().decode("utf-8-sig", errors="replace"))
    if not isinstance(event, dict) or (name := event.get("hook_event_name")) not in EVENTS:
        return
    if name in ANSWERED:
        _send(answer(name, unavailable("it did not answer in time")))
    else:
        _release_hook()

    from brain.integrations.claude_code import hooks
    from brain.workspace import Workspace

    try:
        # Before anything that may fail, since a compaction is reported only once.
        session = hooks.open_session(sys.argv[1], event)
        workspace = Workspace.open(sys.argv[1])
    except Exception as error:
        _send(answer(name, unavailable("it cannot be opened"), [explained(error)]))
        return
    with workspace:
        view = workspace.view()
        try:
            # The digest comes first, or its best match would be the prompt itself.
            context, warnings = hooks.recall(view, event, session)
            # A file that stays broken, or recall that stays off, would otherwise be told of at every prompt.
            problems = list(warnings) if name == START else []
        except Exception as error:
            context, problems, session = unavailable("it failed"), [explained(error)], None
        with suppress(BrainError, OSError):  # A fault that stops these has stopped the digest too.
            problems += hooks.notices(workspace, name)
        if _send(answer(name, context, problems)) and session:
            session.record()
        try:
            hooks.journal(view, event)
        except Exception as error:
            _send(answer(name, context, [*problems, f"not journalled: {explained(error)}"]))
        _release_hook()
        hooks.consolidate_if_due(workspace, name)


def _send(line: str) -> bool:
    """Send an answer, and tell whether the hook took it. It may have stopped waiting."""
    with suppress(OSError):
        data = f"{line}\n".encode(errors="replace")
        while data:
            data = data[os.write(sys.stdout.fileno(), data) :]
        return bool(sys.stdin.buffer.readline())
    return False


def _release_hook() -> None:
    """The hook returns when the pipe closes."""
    with open(os.devnull, "r+b") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
        os.dup2(nowhere.fileno(), sys.stdin.fileno())


if __name__ == "__main__":
    main()
