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
_TEXTS = {"type": "array", "items": {"type": "string"}}
_LINE = {"type": "object", "properties": {"id": {"type": "string"}, "text": {"type": "string"}, "from": _TEXTS}}
_LISTS = ("outdated", "aliases", "documents", "from")
_SCHEMAS: dict[str, Json] = {"unsure": {"type": "boolean"}, "lines": {"type": "array", "items": _LINE}}
_SCHEMAS |= dict.fromkeys(_LISTS, _TEXTS)
_SHORT = Expected(
    f"text of 1 to {_MAX_VALUE_CHARS:,} characters",
    lambda value: _EXPECTED["quote"].fits(value) and len(value) <= _MAX_VALUE_CHARS,
)
_EXPECTED: dict[str, Expected] = {
    "quote": Expected("text", lambda value: isinstance(value, str) and value.strip()),
    "unsure": typed(bool, "true or false"),
    "lines": Expected("a list of lines", lambda value: isinstance(value, list) and len(value) <= _MAX_OPERATIONS),
    **dict.fromkeys(_LISTS, Expected("a list of texts", lambda v: isinstance(v, list) and all(map(_SHORT.fits, v)))),
}
_FENCE = re.compile(r"\A```(?:json)?|```\Z")
prompt = Prompts(__file__)


class BadReply(BrainError):
    """The model answered, but with nothing that can be used."""


@dataclass(frozen=True)
class ModelRequest:
    """One request to the model."""

    system: str
    text: str


@cache
def _spec() -> Json:
    return tomllib.loads(prompt.read("tools.toml"))


def json_lines(rows: Iterable[object]) -> str:
    """Write rows as JSON Lines, in which no text can pass itself off as another message, speaker or line."""
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows) or "(none)"


def tool() -> Json:
    spec = _spec()
    names = (name for needed, optional in spec["operations"].values() for name in (*needed, *optional))
    fields = {"op": {"type": "string", "enum": list(spec["operations"])}}
    fields |= {name: _SCHEMAS.get(name, {"type": "string"}) for name in names}
    listed = {"type": "array", "items": {"type": "object", "properties": fields, "required": ["op"]}}
    schema = {"type": "object", "properties": {"operations": listed}, "required": ["operations"]}
    return {"name": _TOOL, "description": spec["description"], "input_schema": schema}


def operations_in(reply: Reply) -> list[object]:
    """Read a reply's operations, unchecked. Only an explicit empty list means that there is nothing to do."""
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
    return listed


def wanted_documents(operations: list[object]) -> list[str]:
    """List the documents that a reply asks to read."""
    asking = (operation for operation in operations if isinstance(operation, dict) and operation.get("op") == "read")
    return [doc for operation in asking for doc in checked(operation)["documents"]]


def _as_json(text: str) -> object:
    """Parse a reply's text as JSON, which is how a model answers on a server without tools."""
    try:
        body = json.loads(_FENCE.sub("", text.strip()))
        json.dumps(body, ensure_ascii=False).encode()  # Half a surrogate pair could not be stored.
    except (ValueError, RecursionError):
        return None
    return body


def checked(operation: object) -> Json:
    """Check the form of one operation."""
    forms = _spec()["operations"]
    if not isinstance(operation, dict) or not isinstance(kind := operation.get("op"), str) or kind not in forms:
        raise BadReply(f"an operation is not one of {', '.join(forms)}")
    needed, optional = forms[kind]
    # Models often fill a field that they do not need with null or "".
    given = {name: value for name in (*needed, *optional) if (value := operation.get(name)) not in (None, "", [])}
    for name in (*needed, *given):
        if not (expected := _EXPECTED.get(name, _SHORT)).fits(given.get(name)):
            raise BadReply(f"the {name} of an operation ({kind}) must be {expected.words}")
    if "lines" in given:
        given["lines"] = [_line(line) for line in given["lines"]]
    return {"op": kind, **given}


def _line(line: object) -> Json:
    """Give a line of a rewritten section its `text`, which is empty if it stays, and the ids that it is `from`."""
    line = {"text": line} if isinstance(line, str) else line
    if not isinstance(line, dict):
        raise BadReply("a line of a section must be an object")
    text, id, sources = line.get("text") or "", line.get("id"), line.get("from") or []
    if not _SHORT.fits(text or id) or not _EXPECTED["from"].fits(sources) or (id and not _SHORT.fits(id)):
        raise BadReply(f"a line of a section needs an id, or {_SHORT.words} with a list of ids")
    return {"text": text, "from": list(dict.fromkeys(filter(None, [id, *sources]))) if text else []}
