"""What the model is told, read from the files in prompts/, and the check of a call against it."""

import tomllib
from importlib.resources import files
from string import Template

from brain.errors import BrainError
from brain.model import Json, ToolCall

# A result stays in the conversation for good, so one long document must not fill it.
RESULT_CHARS = 12_000


def _read(name: str) -> str:
    return files("brain.agent").joinpath("prompts", name).read_text(encoding="utf-8")


def _define(name: str, spec: Json) -> Json:
    arguments = {**spec["required"], **spec.get("optional", {})}
    properties = {key: {"type": "string"} | ({"description": text} if text else {}) for key, text in arguments.items()}
    schema = {"type": "object", "properties": properties, "required": list(spec["required"])}
    return {"name": name, "description": spec["description"], "input_schema": schema}


TOOLS = {name: _define(name, spec) for name, spec in tomllib.loads(_read("tools.toml")).items()}


def prompt(name: str, **values: str) -> str:
    """Fill in the template prompts/NAME.md."""
    return Template(_read(f"{name}.md")).substitute(values).strip()


def tool_result(call: ToolCall, text: str, failed: bool = False) -> Json:
    """The block that answers a call."""
    return {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": failed}


def checked_arguments(call: ToolCall) -> dict[str, str]:
    """The call's arguments, or an error that tells the model how to mend the call."""
    if call.name not in TOOLS:
        raise BrainError(f"there is no tool named {call.name!r}", f"the tools are {', '.join(TOOLS)}")
    schema = TOOLS[call.name]["input_schema"]
    usage = f"{call.name} takes {', '.join(schema['properties'])}"
    if not isinstance(call.arguments, dict):
        raise BrainError("the arguments must be an object", usage)
    for key, value in call.arguments.items():
        if key not in schema["properties"]:
            raise BrainError(f"there is no argument named {key!r}", usage)
        if not isinstance(value, str | None):
            raise BrainError(f"{key} must be a string", usage)
    # Models often fill an argument that they do not need with null or "".
    given = {key: value for key, value in call.arguments.items() if value and value.strip()}
    if missing := [key for key in schema["required"] if key not in given]:
        raise BrainError(f"missing or empty: {', '.join(missing)}", usage)
    return given
