"""Connect a project to a workspace, and disconnect it."""

import os
import shlex
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brain import config
from brain.editing.handle import plain_errors
from brain.editing.setup import workspace_root
from brain.errors import BrainError
from brain.integrations.claude_code.answers import EVENTS
from brain.integrations.claude_code.settings import Settings
from brain.integrations.mcp.launching import PYTHON, server_entry, workspace_of
from brain.text.normalize import short_hash
from brain.workspace import Workspace

_SERVER = "brain"
_SERVERS_FILE = ".mcp.json"
_HOOK = "brain.integrations.claude_code"
# Only a backstop: the hook keeps a far shorter deadline of its own.
_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Connection:
    """`changed` holds the settings files that were written or removed."""

    workspace: Path | None
    created: bool
    changed: tuple[Path, ...]


def connect(project: Path, given: str | None = None) -> Connection:
    """Use the workspace given, else the one that is connected already, else one of the project's own."""
    with plain_errors():
        servers, hooks = _settings(project)
        listed = servers.part("mcpServers")
        connected = workspace_of(listed.get(_SERVER))
        if _SERVER in listed and not connected:
            raise servers.fault(f"another MCP server is named {_SERVER}")
        root = workspace_root(given or connected or _default_workspace(project))
        _refuse_unfit(root, project)
        entry = server_entry(root)
        # Options and variables that the person has added to the entry stay.
        entry["args"] += listed[_SERVER]["args"][len(entry["args"]) :] if connected else []
        servers.put("mcpServers", listed | {_SERVER: listed.get(_SERVER, {}) | entry})
        _set_hooks(hooks, shlex.join([*PYTHON, _HOOK, str(root)]))
        created = not (root / config.FILE).is_file()
        with Workspace.create(root) if created else Workspace.open(root) as workspace:
            # Builds the index, for which the first hook has no time.
            workspace.documents()
        return Connection(root, created, tuple(file.path for file in (servers, hooks) if file.save()))


def disconnect(project: Path) -> Connection:
    """Take out what `connect` put in. The workspace stays."""
    with plain_errors():
        servers, hooks = _settings(project)
        listed = servers.part("mcpServers")
        if connected := workspace_of(listed.get(_SERVER)):
            del listed[_SERVER]
            servers.put("mcpServers", listed)
        _set_hooks(hooks, None)
        changed = tuple(file.path for file in (servers, hooks) if file.save())
    if hooks.path in changed:
        with suppress(OSError):
            hooks.path.parent.rmdir()
    return Connection(connected, False, changed)


def connected_to(project: Path) -> Path | None:
    """The workspace that `connect` gave this very folder. Settings that cannot be read name none."""
    with suppress(BrainError, OSError):
        return workspace_of(Settings(project / _SERVERS_FILE).part("mcpServers").get(_SERVER))
    return None


def _settings(project: Path) -> tuple[Settings, Settings]:
    return Settings(project / _SERVERS_FILE), Settings(project / ".claude" / "settings.local.json")


def _default_workspace(project: Path) -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return data / "brain" / f"{project.name}-{short_hash(str(project))[:6]}"


def _refuse_unfit(root: Path, project: Path) -> None:
    if project.resolve().is_relative_to(root):
        hint = "name a folder of its own with -w PATH"
        raise BrainError(f"{root} holds the project, so memory would be committed to the project's repository", hint)
    if not (root / config.FILE).is_file() and root.exists() and any(root.iterdir()):
        hint = f"name a new folder, or adopt this one with `brain init {root}` first"
        raise BrainError(f"{root} is neither a workspace nor empty", hint)


def _set_hooks(settings: Settings, command: str | None) -> None:
    """Leave one hook of ours for each event, or with `None` none."""
    hooks = settings.part("hooks")
    for event in EVENTS:
        groups = hooks.get(event, [])
        if not isinstance(groups, list) or not all(map(_is_group, groups)):
            raise settings.fault(f"hooks.{event} must be a list of objects, each with a list of hooks")
        ours = [hook["command"] for group in groups for hook in group.get("hooks", ()) if _is_ours(hook)]
        if ours == ([command] if command else []):
            continue
        hooks[event] = [kept for group in groups if (kept := _without_ours(group)) is not None]
        if command:
            hooks[event].append({"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}]})
        if not hooks[event]:
            del hooks[event]
    settings.put("hooks", hooks)


def _is_group(group: object) -> bool:
    return isinstance(group, dict) and isinstance(group.get("hooks", []), list)


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and f" -m {_HOOK} " in str(hook.get("command"))


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    if not any(map(_is_ours, group.get("hooks", ()))):
        return group
    others = [hook for hook in group["hooks"] if not _is_ours(hook)]
    return group | {"hooks": others} if others else None
