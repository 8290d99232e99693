"""Put another client's hook events into Claude Code's words, which are the ones that the hook understands.

Answers need no translation: Codex and Gemini CLI read Claude Code's, and so does the plugin for opencode.
"""

import json
from pathlib import Path
from typing import Any

from brain.integrations.coding_agents.projects import workspace_for

_GEMINI_EVENTS = {"BeforeAgent": "UserPromptSubmit", "AfterTool": "PostToolUse", "AfterAgent": "Stop"}
_TOOLS = {
    "Bash": ("run_shell_command", "bash"),
    "Read": ("read_file", "read"),
    "Write": ("write_file", "write"),
    "Edit": ("replace", "edit"),
    "Glob": ("glob",),
    "Grep": ("grep_search", "grep"),
    "WebFetch": ("web_fetch", "webfetch"),
    "WebSearch": ("google_web_search", "websearch"),
    "TodoWrite": ("write_todos", "update_topic", "update_plan", "todowrite"),
}


def translated(sent: bytes, registry: str, client: str) -> tuple[str, bytes] | None:
    """Return the workspace and the event; `None` in a project where this client is not connected."""
    event = json.loads(sent.decode("utf-8-sig", errors="replace"))
    workspace = workspace_for(Path(event.get("cwd") or "."), Path(registry), client)
    if workspace is None:
        return None
    # Each client writes its transcript in a format of its own.
    event.pop("transcript_path", None)
    if "cwd" in event:
        event["project"] = event["cwd"]
    if client == "gemini":
        event |= _from_gemini(event)
    if isinstance(tool := event.get("tool_name"), str):
        event["tool_name"] = _tool_name(tool)
    if isinstance(arguments := event.get("tool_input"), dict) and "filePath" in arguments:
        arguments["file_path"] = arguments.pop("filePath")
    return workspace, json.dumps(event).encode()


def _from_gemini(event: dict[str, Any]) -> dict[str, Any]:
    name, response = event["hook_event_name"], event.get("tool_response")
    failed = isinstance(response, dict) and response.get("error")
    fields = {"hook_event_name": "PostToolUseFailure" if failed else _GEMINI_EVENTS.get(name, name)}
    if isinstance(prompt := event.get("prompt"), str):
        # It puts the briefing before the person's words, and after them the text of each file that they name with @.
        said = prompt.partition("</hook_context>")[2] if prompt.startswith("<hook_context>") else prompt
        fields["prompt"] = said.partition("--- Content from referenced files ---")[0].strip()
    if (reply := event.get("prompt_response")) and reply != "[no response text]":
        fields["last_assistant_message"] = reply
    return fields


def _tool_name(name: str) -> str:
    if name.startswith("brain_"):
        return f"mcp__brain__{name.removeprefix('brain_')}"
    if name.startswith("mcp_") and not name.startswith("mcp__"):
        return "__".join(name.split("_", 2))
    return next((ours for ours, theirs in _TOOLS.items() if name in theirs), name)
