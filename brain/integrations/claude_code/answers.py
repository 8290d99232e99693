"""The events that are hooked, and what Claude Code is told in return."""

import json
from collections.abc import Mapping, Sequence

from brain.prompts import Prompts

START, PROMPT, END = "SessionStart", "UserPromptSubmit", "SessionEnd"
TOOL_USED, TOOL_FAILED = "PostToolUse", "PostToolUseFailure"
SUBAGENT, STOP, COMPACT = "SubagentStart", "Stop", "PreCompact"
ANSWERED = (START, PROMPT, SUBAGENT)
EVENTS = (*ANSWERED, TOOL_USED, TOOL_FAILED, STOP, COMPACT, END)
_PROBLEM_CHARS = 700
prompt = Prompts(__file__)


def is_awaited(event: Mapping[str, object]) -> bool:
    """Tell whether an event may get context: those that always do, and a tool call that may have touched a file."""
    name = event.get("hook_event_name")
    return name in ANSWERED or (name == TOOL_USED and any(touched(event)))


def touched(event: Mapping[str, object]) -> tuple[str, str]:
    """Return the file that a tool call read or edited, and the shell command that it ran. Either may be empty."""
    given = event.get("tool_input")
    if not isinstance(given, dict) or str(event.get("tool_name")).startswith("mcp__"):
        return "", ""
    file, command = given.get("file_path") or given.get("notebook_path"), given.get("command")
    may_name_one = isinstance(command, str) and ("/" in command or "." in command)
    return file if isinstance(file, str) else "", str(command) if may_name_one else ""


def unavailable(why: str) -> str:
    """A failure must not look like a memory that holds nothing."""
    return prompt("unavailable", why=why)


def sent_length(context: str) -> int:
    """Count a context as it is sent, and as JavaScript counts: an escape or an emoji is two."""
    return len(json.dumps(context, ensure_ascii=False).encode("utf-16-le", "replace")) // 2


def answer(event: str, context: str, problems: Sequence[str] = ()) -> str:
    """One line of JSON: `context` is for the model, and `problems` are for the person."""
    output: dict[str, object] = {}
    if context:
        output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": context}
    if problems:
        output["systemMessage"] = f"brain: {'; '.join(dict.fromkeys(problems))}"[:_PROBLEM_CHARS]
    return json.dumps(output, ensure_ascii=False)
