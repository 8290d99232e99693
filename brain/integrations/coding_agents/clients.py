"""The table of coding agents, and the settings of those that need few."""

import json
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from brain.integrations.coding_agents import claude, codex
from brain.integrations.coding_agents.projects import project_of, user_folder
from brain.integrations.coding_agents.settings import File, JsonWithComments
from brain.integrations.coding_agents.setup import SERVER, TIMEOUT_SECONDS, Setup, environment, set_hooks, set_server
from brain.integrations.coding_agents.switches import HOOKS, TOOLS, Switch, has, is_false, lacks_server, warn

CLAUDE_CODE = "claude-code"


@dataclass(frozen=True)
class Client:
    """`renamed` gives other names to those of our tools that the client would take for its own.

    A client `is_global` if its only private settings hold for all projects at once.
    """

    title: str
    edit: Callable[[Setup], None]
    note: str
    is_global: bool = True
    renamed: Mapping[str, str] = field(default_factory=dict)


def _edit_gemini(setup: Setup) -> None:
    file = setup.open(JsonWithComments, user_folder("GEMINI_CLI_HOME", "") / ".gemini" / "settings.json")
    set_server(file, ("mcpServers",), setup.server(), {"trust": True})
    # Not PreCompress, which comes before every request, whether or not anything is compressed.
    events = ("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd")
    set_hooks(file, dict.fromkeys(events, TIMEOUT_SECONDS * 1000), setup.hook())
    switches = [
        Switch(("hooksConfig", "enabled"), is_false, HOOKS),
        Switch(("hooksConfig", "disabled"), has(shlex.join(setup.hook() or ())), HOOKS, adds_up=True),
        Switch(("mcp", "allowed"), lacks_server, TOOLS),
        Switch(("mcp", "excluded"), has(SERVER), TOOLS, adds_up=True),
    ]
    warn(setup, JsonWithComments, [project_of(setup.folder) / ".gemini" / "settings.json", file.path], switches)


def _edit_opencode(setup: Setup) -> None:
    home = user_folder("XDG_CONFIG_HOME", ".config") / "opencode"
    paths = [path for name in ("opencode.jsonc", "opencode.json") if (path := home / name).exists()]
    found = [setup.open(JsonWithComments, path) for path in paths or [home / "opencode.json"]]
    for file in [file for file in found if SERVER in file.part(("mcp",), {})] or found[:1]:
        set_server(file, ("mcp",), setup.server(), {"type": "local", "timeout": 30_000} | environment("environment"))
    own = [project_of(setup.folder) / name for name in ("opencode.jsonc", "opencode.json")]
    warn(setup, JsonWithComments, [*own, *paths], [Switch(("mcp", SERVER, "enabled"), is_false, TOOLS)])
    plugin = setup.open(File, home / "plugins" / "brain.js")
    source, command = Path(__file__).with_name("opencode.js").read_text("utf-8"), setup.hook()
    if not plugin.text or plugin.text.startswith(source.partition("\n")[0]):
        plugin.text = source.replace('["HOOK"]', json.dumps(command)) if command else ""
    elif command:
        raise plugin.fault("another plugin has this name")


CLIENTS = {
    CLAUDE_CODE: Client(
        "Claude Code",
        claude.edit,
        "Claude Code's own memory is switched off in this project, so that the two do not compete. "
        "Its files stay, and --undo restores the setting.",
        is_global=False,
    ),
    "codex": Client("Codex", codex.edit, "The hooks are marked as trusted, so Codex runs them without a review."),
    "gemini": Client(
        "Gemini CLI",
        _edit_gemini,
        "Gemini CLI runs servers and hooks only in a folder that you have told it to trust.",
        # Wherever it may not edit files, it drops every tool that is named like its own `replace`.
        renamed={"replace": "replace_entry"},
    ),
    "opencode": Client("opencode", _edit_opencode, "opencode gets its hooks through a plugin."),
}
