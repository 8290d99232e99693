"""Claude Code's settings, which it keeps for each project and outside what is committed."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from brain.errors import BrainError
from brain.integrations.coding_agents import uncommitted
from brain.integrations.coding_agents.projects import (
    checkout_of,
    checkouts_of,
    project_of,
    user_folder,
)
from brain.integrations.coding_agents.settings import Json
from brain.integrations.coding_agents.setup import (
    HOOK,
    SERVER,
    TIMEOUT_SECONDS,
    Setup,
    added_options,
    our_hooks,
    set_hooks,
    set_server,
)
from brain.integrations.coding_agents.switches import HOOKS, TOOLS, Switch, has, warn
from brain.store.git import Git

_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"),
    *("SubagentStart", "Stop", "PreCompact", "SessionEnd"),
)
_TIMEOUTS = dict.fromkeys(_EVENTS, TIMEOUT_SECONDS)
_LOCAL = ".claude/settings.local.json"
# Meant to be committed. Version 0.1 put the server there, with this machine's paths.
_SHARED_SERVERS = ".mcp.json"
_ALLOW, _TOOLS, _OWN_MEMORY = ("permissions", "allow"), f"mcp__{SERVER}", "autoMemoryEnabled"
_MAX_FOLDER_NAME = 200


def edit(setup: Setup) -> None:
    """Give every worktree the server and the hooks, allow the tools, and switch Claude Code's own memory off."""
    project, checkouts = project_of(setup.folder), checkouts_of(setup.folder)
    # Worktrees read the local settings of the main checkout, if the repository has one.
    homes = checkouts if checkouts and project not in checkouts else [project]
    if setup.workspace and project not in homes:
        setup.notes.append("Claude Code shares no hooks between these worktrees, so connect again after adding one.")
    folders = folders_with_settings(setup.folder)
    if not setup.workspace and not any(str(home / _LOCAL) in setup.earlier for home in homes):
        # A connection of version 0.1 is undone as it was made: for one folder.
        nearest = (folder for folder in (setup.folder, *setup.folder.parents) if folder in folders)
        folders = homes = [next(filter(workspace_named_in, nearest), setup.folder)]
    old_entry = _take_out_of_folders(setup, folders, homes)
    for home in homes:
        if setup.workspace:
            uncommitted.refuse_committed(home / _LOCAL)
        local = setup.open(Json, home / _LOCAL)
        # Version 0.1 had no hook for Stop, and set no switch.
        is_switched = bool(our_hooks(local, "Stop"))
        set_hooks(local, _TIMEOUTS, setup.hook(str(setup.workspace)))
        if setup.workspace:
            _switch(local, is_first=not is_switched)
        elif is_switched or str(local.path) in setup.earlier:
            _switch_back(local)
    state = setup.open(Json, _state_file())
    if setup.moved_from:
        set_server(state, ("projects", str(setup.moved_from), "mcpServers"), None, {})
    for key in dict.fromkeys(map(_key, homes)):
        table = ("projects", str(key), "mcpServers")
        if setup.workspace and old_entry and SERVER not in state.part(table, {}):
            state.put((*table, SERVER), old_entry)
        set_server(state, table, setup.server("-w", str(setup.workspace)), {"alwaysLoad": True})
        warn(setup, Json, [state.path], [Switch(("projects", str(key), "disabledMcpServers"), has(SERVER), TOOLS)])
    if checkouts:
        uncommitted.exclude(setup, checkouts[0], (home / _LOCAL for home in homes))
    _warn_of_switches(setup, homes[0])


def folders_with_settings(folder: Path) -> list[Path]:
    """List where a connection of this project may have left settings, the main checkout first."""
    top = checkout_of(folder) or folder
    on_the_way = [inner for inner in (folder, *folder.parents) if inner.is_relative_to(top)]
    return list(dict.fromkeys([*checkouts_of(folder)[:1], *on_the_way, *checkouts_of(folder)]))


def workspace_named_in(folder: Path) -> Path | None:
    """Return the workspace that this very folder's settings name. Settings that cannot be read name none."""
    with suppress(BrainError, OSError):
        match Json(folder / _SHARED_SERVERS).part(("mcpServers",), {}).get(SERVER):
            case {"args": ["-P", "-m", "brain", "-w", str(path), "mcp", *_]}:
                return Path(path)
    with suppress(BrainError, OSError, ValueError, IndexError):
        words = shlex.split(our_hooks(Json(folder / _LOCAL), "SessionStart")[0])
        return Path(words[words.index(HOOK) + 1])
    return None


def own_memory(folder: Path) -> Path | None:
    """Return the folder of the notes that Claude Code has kept on this project by itself, if there are any."""
    project, home = _key(checkout_of(folder) or folder), user_folder("CLAUDE_CONFIG_DIR", ".claude")
    # It counts characters as JavaScript does, and ends a long name with a hash.
    name = re.sub("[^a-zA-Z0-9]", lambda found: "-" * (1 + (found[0] > "\uffff")), str(project))
    pattern = name if len(name) <= _MAX_FOLDER_NAME else f"{name[:_MAX_FOLDER_NAME]}-*"
    found = sorted(home.glob(f"projects/{pattern}/memory"))
    for path in (home / "settings.json", project / _LOCAL):
        with suppress(BrainError, OSError):
            if isinstance(moved := Json(path).data.get("autoMemoryDirectory"), str):
                found = [Path(os.path.expanduser(moved))]
    return next((notes for notes in found if notes.is_absolute() and any(notes.glob("*.md"))), None)


def _warn_of_switches(setup: Setup, home: Path) -> None:
    users = user_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
    is_ours = has({"serverName": SERVER}, {"serverCommand": setup.server("-w", str(setup.workspace))})
    switches = [
        Switch(("disableAllHooks",), lambda value: value is True, HOOKS),
        Switch(("allowedMcpServers",), lambda value: isinstance(value, list) and not is_ours(value), TOOLS),
        Switch(("deniedMcpServers",), is_ours, TOOLS, adds_up=True),
        Switch(("permissions", "deny"), has(_TOOLS, f"{_TOOLS}__*", "mcp__*"), TOOLS, adds_up=True),
    ]
    warn(setup, Json, [home / _LOCAL, home / ".claude" / "settings.json", users], switches)


def _state_file() -> Path:
    return user_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"


def _key(checkout: Path) -> Path:
    """The name of the project in Claude Code's state."""
    git = Git(checkout)
    return checkout if git.folder == git.common else project_of(checkout)


def _take_out_of_folders(setup: Setup, folders: list[Path], homes: list[Path]) -> object:
    """Remove what version 0.1 put into single folders, which would run beside the rest. Return its server entry."""
    entry = None
    for folder in folders:
        if folder != setup.folder and not workspace_named_in(folder):
            continue
        servers = setup.open(Json, folder / _SHARED_SERVERS)
        found = servers.part(("mcpServers",), {}).get(SERVER)
        if found is not None and added_options(found) is None and setup.workspace:
            raise servers.fault(f"another MCP server is named {SERVER}")
        entry = entry or found
        set_server(servers, ("mcpServers",), None, {})
        if folder not in homes:
            set_hooks(setup.open(Json, folder / _LOCAL), _TIMEOUTS, None)
    return entry


def _switch(local: Json, is_first: bool) -> None:
    allowed, own = local.part(_ALLOW, []), local.data.get(_OWN_MEMORY)
    if _TOOLS not in allowed:
        local.put(_ALLOW, [*allowed, _TOOLS])
    elif is_first:
        local.earlier[_TOOLS] = True
    if own is not None and (own is not False or is_first):
        local.earlier[_OWN_MEMORY] = own
    local.put((_OWN_MEMORY,), False)


def _switch_back(local: Json) -> None:
    """Restore the earlier values, but not over one that the person has set since."""
    if _TOOLS not in local.earlier:
        local.put(_ALLOW, [rule for rule in local.part(_ALLOW, []) if rule != _TOOLS])
    if local.data.get(_OWN_MEMORY) is False:
        local.put((_OWN_MEMORY,), local.earlier.get(_OWN_MEMORY))
