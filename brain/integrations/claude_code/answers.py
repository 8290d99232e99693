"""The events that are hooked, and what Claude Code is told in return."""

import json
from collections.abc import Sequence

from brain.prompts import Prompts

START, PROMPT, END = "SessionStart", "UserPromptSubmit", "SessionEnd"
TOOL_USED, TOOL_FAILED = "PostToolUse", "PostToolUseFailure"
ANSWERED = (START, PROMPT)
EVENTS = (*ANSWERED, TOOL_USED, TOOL_FAILED, END)
_PROBLEM_CHARS = 700
prompt = Prompts(__file__)


def unavailable(why: str) -> str:
    """A failure must not look like a memory that holds nothing."""
    return prompt("unavailable", why=why)


def answer(event: str, context: str, problems: Sequence[str] = ()) -> str:
    """One line of JSON: `context` is for the model, and `problems` are for the person."""
    output: dict[str, object] = {}
    if context:
        output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": context}
    if problems:
        output["systemMessage"] = f"brain: {'; '.join(dict.fromkeys(problems))}"[:_PROBLEM_CHARS]
    return json.dumps(output, ensure_ascii=False)
