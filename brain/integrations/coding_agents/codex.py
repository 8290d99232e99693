"""Codex's settings. It runs a hook only if `config.toml` holds a hash of it, under a key that names its position."""

import hashlib
import json
import re
from typing import Any

from brain.integrations.coding_agents.projects import project_of, user_folder
from brain.integrations.coding_agents.settings import Json, Toml
from brain.integrations.coding_agents.setup import (
    SERVER,
    TIMEOUT_SECONDS,
    Setup,
    environment,
    is_our_hook,
    set_hooks,
    set_server,
)
from brain.integrations.coding_agents.switches import HOOKS, TOOLS, Switch, is_false, warn

_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "SubagentStart", "Stop", "PreCompact")
# Codex cuts a longer wait at the end of a session down to this, and hashes the result.
_TIMEOUTS = dict.fromkeys(_EVENTS, TIMEOUT_SECONDS) | {"SessionEnd": 3}
# After a second, Codex would send the first request without our tools.
_WAIT = "mcp_optional_startup_grace_ms"
_WAIT_LINE = f"{_WAIT} = 10000  # Added by `brain connect`, whose server takes a moment to start.\n"
_STATE = ("hooks", "state")
_SWITCHES = (
    Switch(("features", "hooks"), is_false, HOOKS),
    Switch(("features", "codex_hooks"), is_false, HOOKS),
    Switch(("mcp_servers", SERVER, "enabled"), is_false, TOOLS),
)


def edit(setup: Setup) -> None:
    """Add the server with its tools approved, and the hooks as trusted ones."""
    home = user_folder("CODEX_HOME", ".codex")
    config, hooks = setup.open(Toml, home / "config.toml"), setup.open(Json, home / "hooks.json")
    if not setup.workspace or _WAIT not in config.data:
        config.set_first_lines(_WAIT_LINE, bool(setup.workspace))
    fields = {"default_tools_approval_mode": "approve", "startup_timeout_sec": 30} | environment("env")
    set_server(config, ("mcp_servers",), setup.server(), fields)
    before = _positions(hooks)
    set_hooks(hooks, _TIMEOUTS, setup.hook())
    state = config.part(_STATE, {})
    # The person's own hooks move up when ours goes, and their trust has to move with them.
    trust = {id(hook): state.pop(key, None) for key, (_, hook) in before.items()}
    for key, (event, hook) in _positions(hooks).items():
        if found := trust.get(id(hook)) or (is_our_hook(hook) and {"trusted_hash": _hash(event, hook)}):
            state[key] = found
    config.put(_STATE, state)
    ours = (key for key, (_, hook) in _positions(hooks).items() if is_our_hook(hook))
    singles = (Switch((*_STATE, key, "enabled"), is_false, "one of the hooks off") for key in ours)
    warn(setup, Toml, [project_of(setup.folder) / ".codex" / "config.toml", config.path], (*_SWITCHES, *singles))


def _positions(hooks: Json) -> dict[str, tuple[str, Any]]:
    found: dict[str, tuple[str, Any]] = {}
    source = hooks.path.parent.resolve() / hooks.path.name
    for name in _TIMEOUTS:
        event = re.sub("(?<=.)(?=[A-Z])", "_", name).lower()
        for number, group in enumerate(hooks.part(("hooks", name), [])):
            match group:
                case {"hooks": [*inside]}:
                    found |= {f"{source}:{event}:{number}:{n}": (event, hook) for n, hook in enumerate(inside)}
    return found


def _hash(event: str, hook: dict[str, Any]) -> str:
    identity = {"event_name": event, "hooks": [{"async": False} | hook]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
