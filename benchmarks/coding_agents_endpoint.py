"""A scripted model that streams in each of the four protocols that the coding agents speak."""

import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Call = tuple[str, dict[str, Any]]
REPLY = "The cause was a stale lock file."


class Endpoint(ThreadingHTTPServer):
    """Makes the tool calls in `script`, one to a request, and then replies. Requests without tools are side jobs."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script: list[Call] = []
        self.requests: list[dict[str, Any]] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


def tool_names(tools: Any, prefix: str = "") -> Iterator[str]:
    """List the tools that a request offers outright; one in a namespace is `NAMESPACE.NAME`."""
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from tool_names(inner, f"{tool['name']}." if "name" in tool else "")
        elif not tool.get("defer_loading"):
            yield prefix + tool.get("function", tool).get("name", "")


class _Handler(BaseHTTPRequestHandler):
    server: Endpoint

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = None
        if request.get("tools"):
            self.server.requests.append(request)
            call = self.server.script.pop(0) if self.server.script else None
        protocols = {"/messages": _messages, "/responses": _responses, "/chat/": _chat, ":streamGenerate": _gemini}
        protocol = next((render for path, render in protocols.items() if path in self.path), None)
        self.send_response(200 if protocol else 404)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in protocol(call, f"call_{len(self.server.requests)}") if protocol else ():
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _messages(call: Call | None, id: str) -> Iterator[dict[str, Any]]:
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": id, "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    block = {"type": "tool_use", "id": id, "name": call[0], "input": {}} if call else {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": REPLY}
    if call:
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(call: Call | None, id: str) -> Iterator[dict[str, Any]]:
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": REPLY}]}
    if call:
        space, _, name = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": id, "namespace": space, "name": name}
        item["arguments"] = json.dumps(call[1])
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": id}}


def _chat(call: Call | None, id: str) -> Iterator[dict[str, Any]]:
    delta: dict[str, Any] = {"content": REPLY}
    if call:
        delta = {
            "tool_calls": [{"index": 0, "id": id, "function": {"name": call[0], "arguments": json.dumps(call[1])}}]
        }
    yield {"choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}]}


def _gemini(call: Call | None, id: str) -> Iterator[dict[str, Any]]:
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": REPLY}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
