"""Put a message together from the events of its stream."""

import json

from brain.model.reply import Json

_APPENDED = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}


class StreamedMessage:
    """Plain data throughout: the SDK's own assembly would complete a tool's half-sent arguments."""

    def __init__(self) -> None:
        self._message: Json = {}
        self._blocks: dict[int, Json] = {}
        self._arguments: dict[int, str] = {}

    def take(self, event: Json) -> str:
        """Apply an event, and return what it adds to the reply's words."""
        match event["type"]:
            case "message_start":
                self._message = event["message"]
            case "content_block_start":
                block = event["content_block"]
                follows_words = any(earlier.get("text") for earlier in self._blocks.values())
                self._blocks[event["index"]] = block
                if block["type"] == "text":
                    return ("\n" if follows_words else "") + str(block["text"])
            case "content_block_delta":
                return self._extend(event["index"], event["delta"])
            case "message_delta":
                counts = {name: count for name, count in (event.get("usage") or {}).items() if count is not None}
                self._message |= {**event["delta"], "usage": (self._message.get("usage") or {}) | counts}
        return ""

    def body(self) -> Json:
        """The message as it would have come unstreamed."""
        # After any other stop the arguments may be cut short, and no call is run.
        if self._message["stop_reason"] == "tool_use":
            for index, arguments in self._arguments.items():
                self._blocks[index]["input"] = json.loads(arguments or "{}")
        return self._message | {"content": list(self._blocks.values())}

    def _extend(self, index: int, delta: Json) -> str:
        if delta["type"] == "input_json_delta":
            self._arguments[index] = self._arguments.get(index, "") + delta["partial_json"]
        elif field := _APPENDED.get(delta["type"]):
            block = self._blocks[index]
            block[field] = block.get(field, "") + delta[field]
        return str(delta["text"]) if delta["type"] == "text_delta" else ""
