"""A model's reply as plain data, so that no SDK type leaves this package."""

import json
import os
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


@dataclass(frozen=True)
class ToolCall:
    """A tool that the model asks for. Nothing has checked its name or arguments yet."""

    id: str
    name: str
    arguments: object


@dataclass(frozen=True)
class Reply:
    """One response. `blocks` are what to send back, thinking included; `tokens` counts input and output.

    `cached` is the part of `tokens` that was read from the prompt cache.
    """

    blocks: tuple[Json, ...]
    text: str
    calls: tuple[ToolCall, ...]
    stop_reason: str
    explanation: str
    tokens: int
    cached: int = 0


def call_block(name: str, arguments: object, id: str | None = None) -> Json:
    """A tool call as a block, with an id of its own if the back end gave none."""
    return {"type": "tool_use", "id": id or f"call_{os.urandom(8).hex()}", "name": name, "input": arguments}


def parse_reply(body: Any) -> Reply:
    """Read a Messages response, raising ValueError, KeyError, TypeError or AttributeError if it is not one."""
    # JSON can spell half a surrogate pair, which could be neither stored nor sent back.
    json.dumps(body, ensure_ascii=False).encode()
    # Some servers send blank text blocks, which the Messages API refuses when they come back.
    blocks = tuple(block for block in body["content"] if block["type"] != "text" or block["text"].strip())
    usage = body.get("usage") or {}
    return Reply(
        blocks=blocks,
        text="\n".join(block["text"] for block in blocks if block["type"] == "text"),
        calls=tuple(ToolCall(b["id"], str(b["name"]), b.get("input")) for b in blocks if b["type"] == "tool_use"),
        stop_reason=str(body["stop_reason"]),
        explanation=str((body.get("stop_details") or {}).get("explanation") or ""),
        tokens=sum(usage.get(count) or 0 for count in _COUNTS),
        cached=usage.get("cache_read_input_tokens") or 0,
    )
