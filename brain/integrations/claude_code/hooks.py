"""Recall, journal and consolidate for each of Claude Code's events.

Nothing here reads the process's environment, folder or clock, or keeps anything of a conversation in memory.
"""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brain import config
from brain.editing.setup import workspace_root
from brain.errors import BrainError, Busy
from brain.index.paths import documents_about
from brain.index.view import View
from brain.integrations.claude_code import choosing
from brain.integrations.claude_code.answers import (
    COMPACT,
    END,
    PROMPT,
    START,
    STOP,
    SUBAGENT,
    TOOL_FAILED,
    TOOL_USED,
    is_awaited,
    prompt,
    sent_length,
    touched,
)
from brain.integrations.coding_agents.projects import checkouts_of
from brain.integrations.resident.client import hook_seconds
from brain.recall import digest as loader
from brain.recall.budget import Budget
from brain.recall.digest import Digest, Request
from brain.recall.session import SessionRecall
from brain.store import events, files
from brain.store.locks import locked
from brain.text.globs import paths_in
from brain.text.normalize import count
from brain.text.requests import may_set_a_preference
from brain.text.turns import journal_text, own_words, sensitivity_of
from brain.workspace import Workspace, current_time, owners_handle, read_view

# Past 10,000 characters Claude Code shows the model a stub. The rest is for the JSON around it, and for a warning.
_CONTEXT_CHARS = 9000
_DIGEST_CHARS = 8000
_MAX_TASK_SECONDS = 3.0
# What runs longer is a pasted file or log.
_PROMPT_CHARS = 8000
_HOUSEKEEPING = re.compile(r"mcp__brain__|Todo|Task[A-Z]|ToolSearch")
Event = Mapping[str, Any]


def open_session(path: str, event: Event) -> SessionRecall | None:
    """What the event's conversation has been given. Any start but a resumed one finds the model's context empty."""
    if not is_awaited(event) or not _text(event, "session_id"):
        return None
    session = _session(workspace_root(path), event)
    if event["hook_event_name"] == START and event.get("source") != "resume":
        session.forget()
    return session


def _session(root: Path, event: Event) -> SessionRecall:
    """A subagent has a context of its own."""
    return SessionRecall(root, "claude-code", _text(event, "session_id"), *filter(None, [_text(event, "agent_id")]))


def recall(view: Workspace, event: Event, session: SessionRecall | None = None) -> tuple[str, tuple[str, ...]]:
    """The context for the model, and its warnings: a briefing at a start, and a digest for a prompt or a file."""
    name = event["hook_event_name"]
    if not is_awaited(event):
        return "", ()
    room = _DIGEST_CHARS
    while True:
        digest = read_view(view, _digest, event, session, Budget(view.config.budget, room))
        if digest.degraded or (name != START and not digest.text.strip()):
            return "", digest.warnings
        context = prompt({START: "start", SUBAGENT: "subagent"}.get(name, "turn"), digest=digest.text.strip())
        if sent_length(context) <= _CONTEXT_CHARS:
            return context, digest.warnings
        room = room * 3 // 4


def _digest(view: View, event: Event, session: SessionRecall | None, budget: Budget) -> Digest:
    name, id, build = event["hook_event_name"], _text(event, "session_id"), session.digest if session else loader.digest
    if name == START:
        index = view.names.get(choosing.IMPORTED_INDEX)
        about = [index.id] if index and not view.archived(index.id) else []
        return build(view, Request("", about, budget, choose=choosing.for_briefing, family=False))
    if name == SUBAGENT:
        half = Budget(view.config.budget // 2, (budget.chars or 0) // 2)
        briefing = build(view, Request("", (), half, choose=choosing.for_briefing))
        return _with_task(view, event, briefing, half)
    if name == TOOL_USED:
        file, command = touched(event)
        about = _documents(view, event, [file] if file else paths_in(command))
        request = Request("", about, budget, background=False, family=False)
        only_those = replace(request, choose=lambda ranked: [line for line in ranked if line.doc in about])
        return build(view, only_those) if about else Digest()
    query = _words(event)
    # With a turn's id a digest takes part in the hold-out.
    turn = f"{id}:{_text(event, 'prompt_id') or view.now.isoformat()}"
    return build(view, replace(_request(view, event, query, budget), turn=turn)) if query else Digest()


def _request(view: View, event: Event, query: str, budget: Budget) -> Request:
    """Every digest stays in the context, so a prompt's holds no line without a reason."""
    about = _documents(view, event, paths_in(query))
    choose = choosing.for_prompt(view, query, about, _text(event, "session_id")[:200])
    return Request(query, about, budget, background=False, choose=choose)


def _with_task(view: View, event: Event, briefing: Digest, budget: Budget) -> Digest:
    """Add the entries that bear on a subagent's task. The event lacks that, so it is sought in the transcript."""
    tasks, id = _open_tasks(event), _text(event, "session_id")[:200]
    asked = (said.text for said in view.observations.human_messages(None, 20) if said.session == id)
    if briefing.degraded or not (task := journal_text("\n".join(tasks), _PROMPT_CHARS) or next(asked, "")):
        return briefing
    request, given = _request(view, event, task, budget), {item.id for item in briefing.items}
    rest = replace(request, choose=lambda ranked: [c for c in request.choose(ranked) if c.doc and c.id not in given])
    return replace(briefing, text=f"{briefing.text}\n{loader.digest(view, rest).text}")


def _open_tasks(event: Event) -> list[str]:
    from brain.integrations.claude_code.transcript import readings

    transcript = _path(event, "transcript_path")
    for turns in readings(transcript, min(hook_seconds() / 2, _MAX_TASK_SECONDS)) if transcript else ():
        calls = (call for turn in turns[-1:] for call in turn.calls if call.output is None)
        if tasks := [_text(call.arguments, "prompt") for call in calls if call.tool in ("Agent", "Task")]:
            return tasks
    return []


def _documents(view: View, event: Event, paths: list[str]) -> list[str]:
    """List the documents that are about these files, in whichever worktree they lie."""
    folder = _path(event, "cwd")
    if not paths or not folder:
        return []
    # A worktree may lie inside another.
    tops = sorted(_project(event), key=lambda top: -len(top.parts))
    real = (Path(os.path.realpath(folder / path)) for path in paths if "\0" not in path)
    inside = (next((file.relative_to(top) for top in tops if file.is_relative_to(top)), None) for file in real)
    return [listing.id for listing in documents_about(view, [path.as_posix() for path in inside if path])]


def _project(event: Event) -> list[Path]:
    """List the project's worktrees. `cwd` follows the agent's shell, so it counts only where no project is known."""
    folder = _path(event, "project") or _path(event, "cwd")
    return (checkouts_of(folder.resolve()) or [folder.resolve()]) if folder else []


def journal(view: Workspace, event: Event) -> None:
    session = _text(event, "session_id")[:200] or None
    if view.config.ingest and (found := [{**fields, "session": session} for fields in _observations(view, event)]):
        observed = view.observe_many(found)
        if session and observed.added and event["hook_event_name"] == STOP:
            read_view(view, _session(view.path, event).count_as_given, observed.ids)


def consolidate_if_due(workspace: Workspace, name: str) -> None:
    """At either end of a session, at once for a correction, and otherwise every `memory.consolidate_minutes`."""
    from brain.maintenance.scheduler import Scheduler

    # The hook has gone by now, and the workspace may have been deleted since.
    if not (workspace.path / config.FILE).is_file():
        return
    # A hook may be a new process, so the time of the last run is kept as a file's.
    stamp, handle = files.local_folder(workspace.path) / "hooks-consolidated", owners_handle(workspace)
    is_urgent = name in (START, END) or (name == PROMPT and _has_a_correction(workspace))
    last = None if is_urgent or not stamp.exists() else datetime.fromtimestamp(stamp.stat().st_mtime, UTC)
    scheduler = Scheduler(["consolidate"], last=last)
    if not scheduler.is_due("consolidate", handle):
        return
    # One run at a time, or two would pay for the same message. A model's call can outlast the usual patience, so the
    # wait goes on for as long as the other run lives.
    with suppress(Busy), locked(stamp.with_suffix(".lock"), progress=object, wait=name in (PROMPT, END) and is_urgent):
        stamp.touch()
        os.utime(stamp, (now := current_time(workspace).timestamp(), now))
        # The file holds no word of the cause, which may quote text that is later erased.
        if any(isinstance(report, BrainError) for report in scheduler.run_due(handle)):
            _failure(workspace).touch()
        else:
            _failure(workspace).unlink(missing_ok=True)


def _has_a_correction(workspace: Workspace) -> bool:
    """Tell whether a model that is not failing has yet to read a last prompt that may set a preference."""

    def is_waiting(view: View) -> bool:
        latest = view.observations.human_messages(None, 1)
        return any(view.observations.get_pending(said.id) and may_set_a_preference(said.text) for said in latest)

    return bool(workspace.config.model) and not _failure(workspace).exists() and read_view(workspace.view(), is_waiting)


def notices(workspace: Workspace, name: str) -> Iterator[str]:
    """What the person would not otherwise hear of: at each start, and a failure also at the next prompt."""
    command, failure = shlex.join(["brain", "-w", str(workspace.path)]), _failure(workspace)
    if name in (START, PROMPT) and failure.exists() and (name == START or not failure.stat().st_size):
        yield f"the last background consolidation failed; `{command} consolidate` says why"
        failure.write_text("told")
    if name == START and (waiting := len(workspace.view().proposals())):
        yield f"`{command} review` has {count(waiting, 'proposal')} for you"


def _failure(workspace: Workspace) -> Path:
    return workspace.path / files.LOCAL / "hooks-failed"


def _observations(view: Workspace, event: Event) -> Iterator[dict[str, Any]]:
    name, tool = event["hook_event_name"], _text(event, "tool_name")
    if name in (TOOL_USED, TOOL_FAILED) and tool and not _HOUSEKEEPING.match(tool) and not event.get("is_interrupt"):
        yield events.tool_called(tool[:200], ok=name == TOOL_USED)
    elif event.get("agent_id"):
        return
    elif name == PROMPT and (said := _words(event)):
        yield {"text": said, "source": "human", "sensitivity": sensitivity_of(said)}
        yield from events.asked_about(said, view.config.topics)
    elif name in (STOP, COMPACT):
        from brain.integrations.claude_code.conclusions import concluded

        project, reply = _project(event), _text(event, "last_assistant_message")
        transcript = _path(event, "transcript_path") if project else None
        if found := concluded(_text(event, "session_id"), transcript, project, reply, _text(event, "prompt_id")):
            yield found


def _words(event: Event) -> str:
    """A prompt's own words, without their secrets."""
    return journal_text(own_words(_text(event, "prompt")), _PROMPT_CHARS)


def _path(event: Event, field: str) -> Path | None:
    """A relative path would depend on the folder of this process."""
    text = _text(event, field)
    return Path(text) if os.path.isabs(text) and "\0" not in text else None


def _text(event: Event, field: str) -> str:
    value = event.get(field)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
