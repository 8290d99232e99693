"""Build the extraction tool from the files in prompts/, and check the form of a model's reply."""

import json
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from brain.errors import BrainError
from brain.model import Json, Reply
from brain.prompts import Prompts
from brain.validation import Expected, typed

_TOOL = "submit"
_MAX_OPERATIONS = 200
_MAX_VALUE_CHARS = 1000
_SCHEMAS: dict[str, Json] = {"unsure": {"type": "boolean"}, "ids": {"type": "array", "items": {"type": "string"}}}
_SHORT = Expected(
    f"text of 1 to {_MAX_VALUE_CHARS:,} characters",
    lambda value: _EXPECTED["quote"].fits(value) and len(value) <= _MAX_VALUE_CHARS,
)
_EXPECTED: dict[str, Expected] = {
    "quote": Expected("text", lambda value: isinstance(value, str) and value.strip()),
    "unsure": typed(bool, "true or false"),
    "ids": Expected("a list of ids", lambda value: isinstance(value, list) and all(map(_SHORT.fits, value))),
}
_FENCE = re.compile(r"\A```(?:json)?|```\Z")
prompt = Prompts(__file__)


class BadReply(BrainError):
    """The model answered, but with nothing that can be used."""


@dataclass(frozen=True)
class ModelRequest:
    """One request to the model. `task` names a table of tools.toml."""

    task: str
    system: str
    text: str


@cache
def _spec(task: str) -> Json:
    return dict(tomllib.loads(prompt.read("tools.toml"))[task])


def json_lines(rows: Iterable[object]) -> str:
    """Write rows as JSON Lines, in which no text can pass itself off as another message, speaker or line."""
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows) or "(none)"


def tool(task: str) -> Json:
    spec = _spec(task)
    names = (name for needed, optional in spec["operations"].values() for name in (*needed, *optional))
    fields = {"op": {"type": "string", "enum": list(spec["operations"])}}
    fields |= {name: _SCHEMAS.get(name, {"type": "string"}) for name in names}
    listed = {"type": "array", "items": {"type": "object", "properties": fields, "required": ["op"]}}
    schema = {"type": "object", "properties": {"operations": listed}, "required": ["operations"]}
    return {"name": _TOOL, "description": spec["description"], "input_schema": schema}


def operations_in(reply: Reply, task: str) -> list[Json]:
    """Read and check a reply's operations. Only an explicit empty list means that there is nothing to do."""
    if reply.stop_reason == "refusal":
        raise BadReply("the model refused")
    if reply.stop_reason in ("max_tokens", "model_context_window_exceeded"):
        raise BadReply("the reply was cut off")
    if reply.stop_reason not in ("tool_use", "end_turn", "stop_sequence"):
        raise BadReply(f"the reply stopped with {reply.stop_reason[:40]!r}")
    if any(call.name != _TOOL for call in reply.calls):
        raise BadReply("the reply calls a tool that does not exist")
    listed = []
    for body in [call.arguments for call in reply.calls] or [_as_json(reply.text)]:
        if not isinstance(body, dict) or not isinstance(body.get("operations"), list):
            raise BadReply("the reply holds no list of operations")
        listed += body["operations"]
    if len(listed) > _MAX_OPERATIONS:
        raise BadReply(f"the reply holds more than {_MAX_OPERATIONS} operations")
    forms = _spec(task)["operations"]
    return [_checked(operation, forms) for operation in listed]


def _as_json(text: str) -> object:
    """Parse a reply's text as JSON, which is how a model answers on a server without tools."""
    try:
        body = json.loads(_FENCE.sub("", text.strip()))
        json.dumps(body, ensure_ascii=False).encode()  # Half a surrogate pair could not be stored.
    except (ValueError, RecursionError):
        return None
    return body


def _checked(operation: object, forms: Json) -> Json:
    if not isinstance(operation, dict) or not isinstance(kind := operation.get("op"), str) or kind not in forms:
        raise BadReply(f"an operation is not one of {', '.join(forms)}")
    needed, optional = forms[kind]
    # Models often fill a field that they do not need with null or "".
    given = {name: value for name in (*needed, *optional) if (value := operation.get(name)) not in (None, "", [])}
    for name in (*needed, *given):
        if not (expected := _EXPECTED.get(name, _SHORT)).fits(given.get(name)):
            raise BadReply(f"the {name} of an operation ({kind}) must be {expected.words}")
    return {"op": kind, **given}
