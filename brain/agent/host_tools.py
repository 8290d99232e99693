"""Run a host's own tools, checking what goes into them and fencing what comes out."""

import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from brain.agent.memory import Memory
from brain.agent.prompting import RESULT_CHARS, TOOLS, for_model, known_arguments, tool_result
from brain.errors import BrainError
from brain.model import Json, ToolCall
from brain.recall.render import fenced
from brain.store import events
from brain.text.normalize import printable

_NAME = re.compile(r"[A-Za-z0-9_-]{1,128}")


@dataclass(frozen=True)
class Tool:
    """A function that the model may call, with the properties of `input_schema` as keyword arguments.

    Its output is untrusted unless it is `trusted`. Recalled sensitive text reaches it only with `allow_sensitive`.
    """

    name: str
    description: str
    run: Callable[..., object]
    input_schema: Mapping[str, Any] = field(default_factory=dict)
    trusted: bool = False
    allow_sensitive: bool = False


class HostTools:
    def __init__(self, tools: Iterable[Tool], memory: Memory) -> None:
        self._memory = memory
        self._tools: dict[str, Tool] = {}
        for tool in tools:
            _check(tool)
            if tool.name in TOOLS or tool.name in self._tools:
                raise BrainError(f"there are two tools named {tool.name!r}", f"memory's own are {', '.join(TOOLS)}")
            self._tools[tool.name] = tool

    def __contains__(self, name: str) -> bool:
        return name in self._tools

    def definitions(self) -> list[Json]:
        return [
            {"name": t.name, "description": t.description, "input_schema": {"type": "object", **t.input_schema}}
            for t in self._tools.values()
        ]

    def run(self, call: ToolCall) -> Json:
        """Carry out a call. One that is stopped never reached the tool, so it is no failure of the tool's."""
        tool = self._tools[call.name]
        try:
            arguments = self._checked(tool, call)
        except BrainError as error:
            return tool_result(call, for_model(error), failed=True)
        start = perf_counter()
        try:
            output, ok = _as_text(tool.run(**arguments)), True
        except Exception as error:
            output, ok = f"{type(error).__name__}: {error}", False
        self._memory.note([events.tool_called(tool.name, ok, perf_counter() - start)])
        return tool_result(call, self._shown(tool, output), failed=not ok)

    def _checked(self, tool: Tool, call: ToolCall) -> Json:
        # The function may have further parameters, which the host never offered to the model.
        arguments = known_arguments(call, tool.input_schema)
        if missing := [name for name in tool.input_schema.get("required", ()) if name not in arguments]:
            raise BrainError(f"missing: {', '.join(missing)}")
        if not tool.allow_sensitive and self._memory.exposure.secrets.are_in(" ".join(_leaves(arguments))):
            message = f"Stopped: the arguments hold sensitive text from memory, which {tool.name} may not be given."
            raise BrainError(message)
        return arguments

    def _shown(self, tool: Tool, output: str) -> str:
        text = printable(output[:RESULT_CHARS]).strip()
        if not text:
            return "(no output)"
        self._memory.exposure.saw(text, tool.trusted)
        text = text if tool.trusted else fenced(text)
        return f"{text}\n(cut short)" if len(output) > RESULT_CHARS else text


def _check(tool: Tool) -> None:
    """A tool that no call could reach is the host's mistake, which only the model would hear of."""
    if not isinstance(tool, Tool):
        raise BrainError(f"a {type(tool).__name__} is not a Tool", "write Tool(name, description, run, input_schema)")
    if not _NAME.fullmatch(tool.name):
        raise BrainError(f"{tool.name!r} cannot name a tool", "use up to 128 ASCII letters, digits, _ and -")
    if inspect.iscoroutinefunction(tool.run):
        raise BrainError(f"the tool {tool.name!r} is async", "wrap it in a function that waits for its result")
    try:
        with suppress(ValueError):  # Some built-in functions have no signature.
            inspect.signature(tool.run).bind(**tool.input_schema.get("properties", {}))
    except TypeError as error:
        hint = 'name each parameter in it, like {"properties": {"unit": {"type": "string"}}}'
        raise BrainError(f"the tool {tool.name!r} does not fit its input_schema: {error}", hint) from None


def _as_text(output: object) -> str:
    if output is None or isinstance(output, str):
        return output or ""
    try:
        return json.dumps(output, ensure_ascii=False, default=str)
    except (TypeError, ValueError):
        # The tool has done its work, and a model that was told otherwise would run it again.
        return str(output)


def _leaves(value: object) -> Iterator[str]:
    """The values first and together, so that a code split over two arguments is still in a row."""
    if isinstance(value, dict):
        yield from _leaves([*value.values(), *value])
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner)
    else:
        yield str(value)
