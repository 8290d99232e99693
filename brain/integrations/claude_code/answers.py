"""The events that are hooked, and what Claude Code is told in return."""

import json
import os
from collections.abc import Sequence
from string import Template

START, PROMPT, END = "SessionStart", "UserPromptSubmit", "SessionEnd"
TOOL_USED, TOOL_FAILED = "PostToolUse", "PostToolUseFailure"
ANSWERED = (START, PROMPT)
EVENTS = (*ANSWERED, TOOL_USED, TOOL_FAILED, END)
_PROBLEM_CHARS = 700


def prompt(name: str, **values: str) -> str:
    """Fill in the template prompts/NAME.md."""
    with open(os.path.join(os.path.dirname(__file__), "prompts", f"{name}.md"), encoding="utf-8") as file:
        return Template(file.read()).substitute(values).strip()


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
