"""Load the agent's prompts and tool definitions from prompts/, and check a model's calls against them."""

import tomllib
from collections.abc import Mapping
from typing import Any

from brain.errors import BrainError
from brain.model import Json, ToolCall
from brain.prompts import Prompts
from brain.validation import FLAGS, check_known, typed

# A result stays in the conversation for good, so one long document must not fill it.
RESULT_CHARS = 12_000
_KINDS = {
    "string": typed(str, "a string"),
    "number": typed(str, "a number"),
    "boolean": typed(bool, "true or false"),
    "array": typed(list[str], "a list of strings"),
}
prompt = Prompts(__file__)


def _property(kind: str, description: str) -> Json:
    items = {"items": {"type": "string"}} if kind == "array" else {}
    return {"type": kind, **items} | ({"description": description} if description else {})


def _define(name: str, spec: Json) -> Json:
    required = spec.get("required", {})
    arguments = {**required, **spec.get("optional", {})}
    properties = {key: _property(spec.get("types", {}).get(key, "string"), text) for key, text in arguments.items()}
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": spec["description"], "input_schema": schema}


TOOLS = {name: _define(name, spec) for name, spec in tomllib.loads(prompt.read("tools.toml")).items()}


def tool_result(call: ToolCall, text: str, failed: bool = False) -> Json:
    """Build the block that answers a call."""
    return {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": failed}


def _usage(call: ToolCall, schema: Mapping[str, Any]) -> str:
    return f"{call.name} takes {', '.join(schema.get('properties', ())) or 'none'}"


def known_arguments(call: ToolCall, schema: Mapping[str, Any]) -> Json:
    """Return the call's arguments, refusing any that the schema does not name."""
    if not isinstance(call.arguments, dict):
        raise BrainError("the arguments must be an object", _usage(call, schema))
    for key in call.arguments:
        check_known(key, schema.get("properties", ()), "there is no argument named {}", _usage(call, schema))
    return call.arguments


def checked_arguments(call: ToolCall) -> Json:
    """Return the call's arguments, or raise an error that tells the model how to mend the call."""
    check_known(call.name, TOOLS, "there is no tool named {}")
    schema = TOOLS[call.name]["input_schema"]
    given, usage = {}, _usage(call, schema)
    for key, value in known_arguments(call, schema).items():
        # Models often fill an argument that they do not need with null or "".
        if value is not None and str(value).strip():
            kind = schema["properties"][key]["type"]
            given[key] = _as_kind(kind, value)
            _KINDS[kind].check(key, given[key], usage)
    if missing := [key for key in schema["required"] if key not in given]:
        raise BrainError(f"missing or empty: {', '.join(missing)}", usage)
    return given


def _as_kind(kind: str, value: object) -> object:
    """Mend a plain slip, such as `"yes"` for true or one name for a list. A number becomes text, to stay exact."""
    if kind == "boolean":
        return FLAGS.get(str(value).strip().lower())
    if kind == "array":
        return value if isinstance(value, list) else [value]
    return str(value) if type(value) in (int, float) else value


def for_model(error: BrainError) -> str:
    """Word an error for a model. Whoever runs `brain` counts as a person, so a model is never told to run it."""
    hint = error.hint
    if "`brain list`" in hint:
        hint = "use a name that memory has shown you, or create the document"
    elif "set its `parent`" in hint:
        hint = hint.replace("set its `parent`", "call update_document with `parent`")
    elif "`brain " in hint:
        hint = f"this is for the person, not for you: {hint}"
    return f"{error}\nhint: {hint}" if hint else str(error)
