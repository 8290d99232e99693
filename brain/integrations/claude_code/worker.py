"""The work behind a hook: answer, journal, let the hook go, and then consolidate if that is due."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brain import config
from brain.editing.setup import workspace_root
from brain.errors import BrainError, explained
from brain.integrations.claude_code import hooks
from brain.integrations.claude_code.answers import (
    ANSWERED,
    END,
    PROMPT,
    START,
    answer,
    is_awaited,
    sent_length,
    unavailable,
)
from brain.integrations.claude_code.late import OwedBriefing, parsed
from brain.integrations.coding_agents.projects import registry_file, workspace_for
from brain.integrations.resident.client import Channel
from brain.recall.session import SessionRecall
from brain.workspace import Workspace

# Past 10,000 characters Claude Code shows the model a stub. The rest is for the JSON around it, and for a warning.
_CONTEXT_CHARS = 9100


class Worker:
    """Serves one event at a time, and keeps the workspace open between them."""

    def __init__(self) -> None:
        self._workspace: Workspace | None = None
        self._clock_offset = 0.0

    def serve(self, request: dict[str, Any], hook: Channel) -> None:
        self._clock_offset = request["time"] - time.time()
        path, event = request["workspace"], parsed(request["event"])
        if not event or not is_awaited(event):
            hook.send(b"")
            hook.send(None)
        if not event:
            return
        name, owed = event["hook_event_name"], OwedBriefing(path, event)
        if name == END:
            owed.remove()
        try:
            # Before anything that may fail, since a compaction is reported only once.
            session = hooks.open_session(path, event)
            workspace = self._open(path)
        except Exception as error:
            if name == START:
                owed.add()
            _send(hook, event, *_failure(name, "it cannot be opened", error))
            hook.send(None)
            return
        view = workspace.view()
        started_in = event.get("project") or request["environment"].get("CLAUDE_PROJECT_DIR")
        event["project"] = started_in or _connected_project(path, str(event.get("cwd") or ""))
        # The digest comes first, or its best match would be the prompt itself.
        context, problems = _answer(workspace, event, session, owed, hook)
        if name not in ANSWERED:
            hook.send(None)
        try:
            hooks.journal(view, event)
        except Exception as error:
            if name in ANSWERED:
                _send(hook, event, context, [*problems, f"not journalled: {explained(error)}"])
        hook.send(None)
        hooks.consolidate_if_due(workspace, name)

    def _open(self, path: str) -> Workspace:
        root = workspace_root(path)
        if self._workspace is None or self._workspace.path != root or not (root / config.FILE).is_file():
            self._workspace = Workspace.open(
                path, lambda: datetime.fromtimestamp(time.time() + self._clock_offset, UTC)
            )
        _ = self._workspace.config  # Broken settings are an error here, as they are on opening.
        return self._workspace


def _connected_project(workspace: str, folder: str) -> str | None:
    """Name a project that is connected to the workspace, unless the folder lies in one."""
    from brain.integrations.coding_agents.registry import Registry

    with suppress(BrainError, OSError, ValueError):
        if workspace_for(Path(folder), registry_file()) != workspace:
            return next((str(top) for top in Registry().projects_of(Path(workspace)) if top.exists()), None)
    return None


def _answer(
    workspace: Workspace, event: dict[str, Any], session: SessionRecall | None, owed: OwedBriefing, hook: Channel
) -> tuple[str, list[str]]:
    """Recall and send. Lines count as given, and a briefing as delivered, only if the hook takes them in time."""
    name = event["hook_event_name"]
    is_making_up = name == PROMPT and not event.get("agent_id") and owed.exists()
    is_briefing, has_failed = name == START or is_making_up, False
    try:
        if is_making_up:
            context, warnings, session = _with_briefing(workspace, event)
        else:
            context, warnings = hooks.recall(workspace.view(), event, session)
        # A file that stays broken, or recall that stays off, would otherwise be told of at every prompt.
        problems = list(warnings) if is_briefing else []
    except Exception as error:
        (context, problems), has_failed = _failure(name, "it failed", error), True
    with suppress(BrainError, OSError):  # A fault that stops these has stopped the digest too.
        problems += hooks.notices(workspace, START if is_briefing else name)
    if has_failed and name == START:
        owed.add()
    if _send(hook, event, context, problems) and not has_failed:
        if session:
            session.record()
        if is_briefing:
            owed.remove()
    return context, problems


def _with_briefing(workspace: Workspace, event: dict[str, Any]) -> tuple[str, tuple[str, ...], SessionRecall | None]:
    """Recall the briefing, and after it the prompt's digest if there is room for both."""
    path, view = str(workspace.path), workspace.view()
    start = event | {"hook_event_name": START, "source": "startup"}
    session = hooks.open_session(path, start)
    briefing, warnings = hooks.recall(view, start, session)
    # So that the digest does not repeat it. If this answer is late too, the next one starts afresh.
    if session:
        session.record()
    session = hooks.open_session(path, event)
    both = "\n".join(filter(None, (briefing, hooks.recall(view, event, session)[0])))
    if sent_length(both) > _CONTEXT_CHARS:
        return briefing, warnings, None
    return both, warnings, session


def _failure(name: str, why: str, error: Exception) -> tuple[str, list[str]]:
    """A fault is told of at a start or a prompt, and not again at each tool call."""
    return (unavailable(why), [explained(error)]) if name in ANSWERED else ("", [])


def _send(hook: Channel, event: dict[str, Any], context: str, problems: list[str]) -> bool:
    """Send an answer, and tell whether the hook took it. It may have stopped waiting."""
    line = f"{answer(event['hook_event_name'], context, problems)}\n".encode(errors="replace")
    return is_awaited(event) and hook.send(line) and hook.receive() is True
