"""Recall, journal and consolidate for each of Claude Code's events."""

import json
import re
import shlex
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brain.editing.setup import workspace_root
from brain.errors import BrainError
from brain.integrations.claude_code.answers import ANSWERED, END, PROMPT, START, TOOL_FAILED, TOOL_USED, prompt
from brain.recall import digest as loader
from brain.recall.budget import Budget
from brain.recall.digest import Request
from brain.recall.session import SessionRecall
from brain.store import events, files
from brain.text.normalize import count
from brain.text.secrets import BLANK, blanked, looks_secret
from brain.workspace import Workspace, owners_handle, read_view

# Past 10,000 characters Claude Code shows the model a stub. The rest is for the JSON around it, and for a warning.
_CONTEXT_CHARS = 9000
_DIGEST_CHARS = 8000
# What runs longer is a pasted file or log.
_PROMPT_CHARS = 8000
_HOUSEKEEPING = re.compile(r"mcp__brain__|Todo|Task[A-Z]|ToolSearch")
# Claude Code submits reports of its own as prompts, each in a tag. A command with no words after it says nothing.
_NOT_SAID = re.compile(r"\s*(?:<[a-z][\w-]*[\s>]|/mcp__|/[\w:-]+\s*$|$)")
Event = Mapping[str, Any]


def open_session(path: str, event: Event) -> SessionRecall | None:
    """What the event's conversation has been given. Any start but a resumed one finds the model's context empty."""
    name, id = event["hook_event_name"], _text(event, "session_id")
    if name not in ANSWERED or not id:
        return None
    session = SessionRecall(workspace_root(path), "claude-code", id)
    if name == START and event.get("source") != "resume":
        session.forget()
    return session


def recall(view: Workspace, event: Event, session: SessionRecall | None = None) -> tuple[str, tuple[str, ...]]:
    """The context for the model: a briefing at the start, and a digest for a prompt; and the digest's warnings."""
    name, query = event["hook_event_name"], _said(event)
    if name != START and not query:
        return "", ()
    # With a turn's id a digest takes part in the hold-out.
    turn = f"{_text(event, 'session_id')}:{time.time_ns()}" if query else None
    room = _DIGEST_CHARS
    while True:
        # Every digest stays in the context, so a prompt's holds no line without a reason.
        request = Request(query, (), Budget(view.config.budget, room), turn=turn, background=not query)
        digest = read_view(view, session.digest if session else loader.digest, request)
        if digest.degraded or (query and not digest.text.strip()):
            return "", digest.warnings
        context = prompt("turn" if query else "start", digest=digest.text.strip())
        # Counted as it is sent, and as JavaScript counts: an escape or an emoji is two.
        if len(json.dumps(context, ensure_ascii=False).encode("utf-16-le", "replace")) // 2 <= _CONTEXT_CHARS:
            return context, digest.warnings
        room = room * 3 // 4


def journal(view: Workspace, event: Event) -> None:
    session = _text(event, "session_id")[:200] or None
    if view.config.ingest and (found := [{**fields, "session": session} for fields in _observations(view, event)]):
        view.observe_many(found)


def consolidate_if_due(workspace: Workspace, name: str) -> None:
    """At either end of a session, and in between every `memory.consolidate_minutes`."""
    from brain.maintenance.scheduler import Scheduler

    # Each hook is a new process, so the time of the last run is kept as a file's.
    stamp, handle = files.local_folder(workspace.path) / "hooks-consolidated", owners_handle(workspace)
    is_between = name not in (START, END) and stamp.exists()
    scheduler = Scheduler(
        ["consolidate"], last=datetime.fromtimestamp(stamp.stat().st_mtime, UTC) if is_between else None
    )
    if scheduler.is_due("consolidate", handle):
        stamp.touch()
        # The file holds no word of the cause, which may quote text that is later erased.
        if any(isinstance(report, BrainError) for report in scheduler.run_due(handle)):
            _failure(workspace).touch()
        else:
            _failure(workspace).unlink(missing_ok=True)


def notices(workspace: Workspace, name: str) -> Iterator[str]:
    """What the person would not otherwise hear of: at each start, and a failure also at the next prompt."""
    command, failure = shlex.join(["brain", "-w", str(workspace.path)]), _failure(workspace)
    if name in ANSWERED and failure.exists() and (name == START or not failure.stat().st_size):
        yield f"the last background consolidation failed; `{command} consolidate` says why"
        failure.write_text("told")
    if name == START and (waiting := len(workspace.view().proposals())):
        yield f"`{command} review` has {count(waiting, 'proposal')} for you"


def _failure(workspace: Workspace) -> Path:
    return files.local_folder(workspace.path) / "hooks-failed"


def _observations(view: Workspace, event: Event) -> Iterator[dict[str, Any]]:
    name, tool = event["hook_event_name"], _text(event, "tool_name")
    if said := _said(event):
        # What is left may be a door code or a card number, which is the person's to keep but not to be recalled.
        is_secret = looks_secret(said.replace(BLANK, "…"))
        yield {"text": said, "source": "human", "sensitivity": "sensitive" if is_secret else None}
        yield from events.asked_about(said, view.config.topics)
    elif name in (TOOL_USED, TOOL_FAILED) and tool and not _HOUSEKEEPING.match(tool) and not event.get("is_interrupt"):
        yield events.tool_called(tool[:200], ok=name == TOOL_USED)


def _said(event: Event) -> str:
    """The person's own words, without their secrets; empty if the event has none."""
    text = _text(event, "prompt")
    if event["hook_event_name"] != PROMPT or event.get("agent_id") or _NOT_SAID.match(text):
        return ""
    # Cut between words, and the rest after blanking: half of a key no longer looks like one.
    kept = text if len(text) <= 2 * _PROMPT_CHARS else text[: 2 * _PROMPT_CHARS].rsplit(None, 1)[0]
    return blanked(kept)[:_PROMPT_CHARS].strip()


def _text(event: Event, field: str) -> str:
    value = event.get(field)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
