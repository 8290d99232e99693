"""A stand-in for the model, under the real loop."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from yaml import Node

from brain.errors import BrainError
from brain.markdown.yaml_text import line_of, pairs
from brain.model import Json, Model, Reply, ToolCall
from brain.scenarios.matching import holds
from brain.scenarios.reader import read

_ID = re.compile(r"\[([a-z2-7]{10}) (?:hand|stated|record|inferred)\b")


@dataclass(frozen=True)
class Call:
    """A tool that the script calls. Without `gets`, words that the result must hold, an error is a failure."""

    tool: str
    arguments: dict[str, str]
    gets: str | None
    line: int

    @classmethod
    def from_node(cls, node: Node) -> Self:
        given = pairs(node)
        gets = read(str, given.pop("gets")) if "gets" in given else None
        if len(given) != 1:
            raise BrainError(f"a call names one tool, not {list(given)}", "beside the tool, only `gets` is allowed")
        ((tool, arguments),) = given.items()
        return cls(tool, read(dict[str, str], arguments), gets, line_of(node))


class Script(Model):
    """Makes the calls that it is given, and then replies. With no reply given, it repeats all that it was shown.

    `shown` is this turn's digest and tool results, and `complaints` the results that were not as scripted.
    """

    def __init__(self) -> None:
        self.name = "scripted"
        self.shown: list[str] = []
        self.complaints: list[str] = []
        self._calls: deque[Call] = deque()
        self._made: Call | None = None
        self._words: str | None = None

    def will(self, calls: Sequence[Call], words: str | None) -> None:
        self.shown, self.complaints = [], []
        self._calls, self._made, self._words = deque(calls), None, words

    def reply(self, system: str, tools: Sequence[Json], messages: Sequence[Json], *_: object, **__: object) -> Reply:
        self._take(messages[-1]["content"][0])
        if not self._calls:
            words = self._words or "\n".join(self.shown)
            return Reply(({"type": "text", "text": words},), words, (), "end_turn", "", 0)
        self._made = made = self._calls.popleft()
        arguments = dict(made.arguments)
        if made.tool in ("replace", "remove"):
            arguments["id"] = self._id_of(arguments["id"], messages)
        call = ToolCall(f"call_{len(messages)}", made.tool, arguments)
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments}
        return Reply((block,), "", (call,), "tool_use", "", 0)

    def close(self) -> None:
        """There is no connection."""

    def _take(self, block: Json) -> None:
        text, made = _text(block), self._made
        self.shown.append(text)
        if made and (not holds(text, made.gets) if made.gets else block["is_error"]):
            expected = f", which lacks {made.gets!r}" if made.gets else ""
            self.complaints.append(f"{made.tool} on line {made.line} got {text!r}{expected}")

    def _id_of(self, words: str, messages: Sequence[Json]) -> str:
        """Find the id of the entry with these words. Like a real model, the script knows only what it was shown."""
        for text in (_text(message["content"][0]) for message in reversed(messages) if message["role"] == "user"):
            ids = {found[1] for line in text.splitlines() if holds(line, words) and (found := _ID.search(line))}
            if len(ids) > 1:
                raise BrainError(f"the model was shown {len(ids)} entries with {words!r}", "quote more of the one")
            if ids:
                return ids.pop()
        raise BrainError(f"the model was shown no entry with {words!r}", "let it `read` the document first")


def _text(block: Json) -> str:
    return str(block["content"] if block["type"] == "tool_result" else block["text"])
