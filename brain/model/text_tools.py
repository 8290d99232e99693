"""Tools and a conversation as plain text, for a back end that takes one prompt and has no tools."""

import json
import re

from brain.model.backend import Prompt, blocks_of
from brain.model.reply import Json, call_block
from brain.prompts import Prompts

_CALLS = re.compile(r'^\{\s*"calls"\s*:', re.MULTILINE)
_OBJECT = re.compile(r"^\{", re.MULTILINE)
_templates = Prompts(__file__)


def system(prompt: Prompt) -> str:
    tools = "\n".join(json.dumps(tool, ensure_ascii=False) for tool in prompt.tools)
    return f"{prompt.system}\n\n{_templates('tools', tools=tools)}" if tools else prompt.system


def conversation(prompt: Prompt) -> str:
    """It opens with words of ours, so that no message can be taken for a command."""
    if len(prompt.messages) == 1 and len(blocks := blocks_of(prompt.messages[0])) == 1:
        return _templates("message", text=blocks[0]["text"])
    # As JSON, no text can pass itself off as another message or as a tool's result.
    lines = (json.dumps(message, ensure_ascii=False) for message in prompt.messages)
    return _templates("conversation", messages="\n".join(lines))


def parse(text: str, prompt: Prompt) -> tuple[list[Json], str]:
    """A reply's blocks and its stop reason. Calls count only at its end, so that quoting some runs none."""
    words: list[Json] = [{"type": "text", "text": text}]
    # With one tool to call, a model often gives just its arguments.
    found = _CALLS.search(text) or (_OBJECT.search(text) if len(prompt.tools) == 1 else None)
    if not (prompt.tools and found):
        return words, "end_turn"
    try:
        body = json.loads(text[found.start() :].rstrip().removesuffix("```"))
        listed = body["calls"] if found.re is _CALLS else [{"name": prompt.tools[0]["name"], "arguments": body}]
        calls = [call_block(call["name"], call.get("arguments", {})) for call in listed]
    except (ValueError, LookupError, TypeError, RecursionError):
        return words, "unreadable_call"
    before = text[: found.start()].rstrip().removesuffix("```json").removesuffix("```").rstrip()
    return [{"type": "text", "text": before}, *calls], "tool_use" if calls else "end_turn"
