"""The edits that clients have in common: an entry for the MCP server, and one hook for each event."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from brain.integrations.coding_agents.projects import registry_file
from brain.integrations.coding_agents.settings import File, Json, Keys
from brain.integrations.mcp.launching import PYTHON

SERVER = "brain"
HOOK = "brain.integrations.claude_code"
# Only a backstop: the hook keeps a far shorter deadline of its own.
TIMEOUT_SECONDS = 10
_File = TypeVar("_File", bound=File)


@dataclass
class Setup:
    """The edits to one client's files, which are not saved yet. With no `workspace` they take brain out.

    `earlier` has an item for each file that is connected already. `notes` are for the person. Git must ignore the
    `private` files.
    """

    client: str
    folder: Path
    workspace: Path | None
    earlier: Mapping[str, dict[str, Any]]
    moved_from: Path | None = None
    files: dict[Path, File] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    private: list[Path] = field(default_factory=list)

    def open(self, kind: type[_File], path: Path) -> _File:
        if path not in self.files:
            self.files[path] = kind(path, self.earlier.get(str(path)))
        return cast(_File, self.files[path])

    def server(self, *options: str) -> list[str] | None:
        """The server's command. Without `-w` among the options, it looks up the folder that it is started in."""
        return [*PYTHON, "brain", *options, "mcp", "--client", self.client] if self.workspace else None

    def hook(self, *arguments: str) -> list[str] | None:
        """The hook's command. Without a workspace as its argument, it looks up the folder of each event."""
        return [*PYTHON, HOOK, *(arguments or (str(registry_file()), self.client))] if self.workspace else None


def environment(name: str) -> dict[str, Any]:
    """The setting that lets the server find the registry, since a client may pass on few of its own variables."""
    return {name: {"XDG_CONFIG_HOME": str(registry_file().parents[1])}} if os.environ.get("XDG_CONFIG_HOME") else {}


def added_options(entry: object) -> list[str] | None:
    """Return the options that the person added to a server entry of ours; `None` for any other entry."""
    match entry:
        case {"args": ["-P", "-m", "brain", *rest]} | {"command": [_, "-P", "-m", "brain", *rest]}:
            match rest[2:] if rest[:1] == ["-w"] else rest:
                case ["mcp", "--client", _, *options] | ["mcp", *options]:
                    return list(options)
    return None


def set_server(file: Json, table: Keys, command: list[str] | None, fields: dict[str, Any]) -> None:
    """Add the server, or with `None` remove it. What the person has added to its entry, or changed there, stays."""
    entry: Any = file.part(table, {}).get(SERVER)
    options = added_options(entry)
    if entry is not None and options is None:
        if command:
            raise file.fault(f"another MCP server is named {SERVER}")
    elif command:
        whole = [*command, *(options or ())]
        start = {"command": whole} if fields.get("type") == "local" else {"command": whole[0], "args": whole[1:]}
        file.put((*table, SERVER), start | fields | (entry or {}) | start)
    else:
        file.put((*table, SERVER), None)


def set_hooks(file: Json, timeouts: Mapping[str, int], command: list[str] | None) -> None:
    """Leave one hook of ours for each event, or with `None` none."""
    for event, timeout in timeouts.items():
        if our_hooks(file, event) != ([shlex.join(command)] if command else []):
            groups = [kept for group in file.part(("hooks", event), []) if (kept := _without_ours(group)) is not None]
            if command:
                groups.append({"hooks": [{"type": "command", "command": shlex.join(command), "timeout": timeout}]})
            file.put(("hooks", event), groups)


def our_hooks(file: Json, event: str) -> list[str]:
    """List the commands of our hooks for the event."""
    groups = file.part(("hooks", event), [])
    if not all(isinstance(group, dict) and isinstance(group.get("hooks", []), list) for group in groups):
        raise file.fault(f"hooks.{event} must be a list of objects, each with a list of hooks")
    return [hook["command"] for group in groups for hook in group.get("hooks", ()) if is_our_hook(hook)]


def is_our_hook(hook: object) -> bool:
    return isinstance(hook, dict) and f" -m {HOOK} " in str(hook.get("command"))


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    if not any(map(is_our_hook, group.get("hooks", ()))):
        return group
    others = [hook for hook in group["hooks"] if not is_our_hook(hook)]
    return group | {"hooks": others} if others else None
