"""Translate between the Messages API's blocks and Chat Completions."""

import json
from collections.abc import Iterator
from typing import Any

from brain.model.backend import Prompt, blocks_of
from brain.model.reply import Json, Reply, call_block, parse_reply

_STOPS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}
_TEXTS = ("content", "refusal", "reasoning_content")


def to_function(tool: Json) -> Json:
    function = {"name": tool["name"], "description": tool.get("description", ""), "parameters": tool["input_schema"]}
    return {"type": "function", "function": function}


def to_chat(prompt: Prompt) -> list[Json]:
    chat: list[Json] = [{"role": "system", "content": prompt.system}] if prompt.system else []
    for message in (part for given in prompt.messages for part in _translated(given)):
        # Many chat templates refuse two messages in a row from the user.
        if chat and chat[-1]["role"] == message["role"] == "user":
            chat[-1]["content"] += f"\n\n{message['content']}"
        else:
            chat.append(message)
    return chat


def parse_completion(body: Any) -> Reply:
    """Read a completion, raising what `parse_reply` does if it is not one."""
    choice, usage = body["choices"][0], body.get("usage") or {}
    message, stop = choice["message"], _STOPS.get(choice["finish_reason"], choice["finish_reason"])
    calls = [
        call_block(call["function"]["name"], _arguments(call["function"].get("arguments")), call.get("id"))
        for call in message.get("tool_calls") or ()
    ]
    if message.get("refusal"):
        stop = "refusal"
    elif calls and stop == "end_turn":  # Some servers give "stop" for a call too.
        stop = "tool_use"
    thinking = [{"type": "thinking", "thinking": thought}] if (thought := message.get("reasoning_content")) else []
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    return parse_reply(
        {
            "content": [*thinking, {"type": "text", "text": message.get("content") or ""}, *calls],
            "stop_reason": stop,
            "stop_details": {"explanation": message.get("refusal")},
            "usage": {
                "input_tokens": (usage.get("prompt_tokens") or 0) - cached,
                "cache_read_input_tokens": cached,
                "output_tokens": usage.get("completion_tokens"),
            },
        }
    )


class StreamedCompletion:
    """Puts a completion together from its chunks."""

    def __init__(self) -> None:
        self.finish_reason: str | None = None
        self._texts: dict[str, list[str]] = {name: [] for name in _TEXTS}
        self._calls: list[Json] = []
        self._at_index: dict[int, Json] = {}
        self._usage: Json = {}

    def take(self, chunk: Json) -> str:
        """Apply a chunk, and return what it adds to the reply's words."""
        self._usage = chunk.get("usage") or self._usage
        choice = (chunk.get("choices") or [{}])[0]
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        delta = choice.get("delta") or {}
        for name, pieces in self._texts.items():
            pieces.append(delta.get(name) or "")
        for part in delta.get("tool_calls") or ():
            self._extend(part)
        return str(delta.get("content") or "")

    def body(self) -> Json:
        """The completion as it would have come unstreamed."""
        message = {name: "".join(pieces) for name, pieces in self._texts.items()} | {"tool_calls": self._calls}
        return {"choices": [{"message": message, "finish_reason": self.finish_reason}], "usage": self._usage}

    def _extend(self, part: Json) -> None:
        call = self._at_index.get(index := part.get("index") or 0)
        # Some servers give every call the same index, and only the id tells them apart.
        if call is None or part.get("id") not in (None, "", call["id"]):
            call = self._at_index[index] = {"id": part.get("id"), "function": {"name": "", "arguments": ""}}
            self._calls.append(call)
        given, function = part.get("function") or {}, call["function"]
        arguments = given.get("arguments") or ""
        function["name"] = given.get("name") or function["name"]
        function["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)


def _translated(message: Json) -> Iterator[Json]:
    blocks = blocks_of(message)
    text = "\n\n".join(block["text"] for block in blocks if block["type"] == "text")
    for result in (block for block in blocks if block["type"] == "tool_result"):
        content = f"error: {result['content']}" if result.get("is_error") else result["content"]
        yield {"role": "tool", "tool_call_id": result["tool_use_id"], "content": content}
    if message["role"] == "assistant":
        calls = [_to_call(block) for block in blocks if block["type"] == "tool_use"]
        thought = "".join(block["thinking"] for block in blocks if block["type"] == "thinking")
        extras = {"tool_calls": calls, "reasoning_content": thought}
        yield {"role": "assistant", "content": text} | {name: value for name, value in extras.items() if value}
    elif text:
        yield {"role": message["role"], "content": text}


def _to_call(block: Json) -> Json:
    # A server would refuse the whole conversation for arguments that are no object.
    arguments = json.dumps(block["input"] if isinstance(block["input"], dict) else {}, ensure_ascii=False)
    return {"id": block["id"], "type": "function", "function": {"name": block["name"], "arguments": arguments}}


def _arguments(given: object) -> object:
    """Text that is not JSON stays text, so that the model is told of its mistake as of any other."""
    try:
        return json.loads(given or "{}") if isinstance(given, str) or given is None else given
    except ValueError:
        return given
