"""A Messages endpoint on a loopback port that plays a script and refuses what the real one refuses.

Every reply opens with a thinking block whose signature is a hash of the system prompt, the tools and the messages
before it. A request that brings such a block back after a different prefix gets a 400. A request for a stream gets
the same reply as server-sent events, a few characters to each.
"""

import hashlib
import itertools
import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_call_numbers = itertools.count(1)


@dataclass
class Says:
    blocks: list
    stop_reason: str | None
    extra: dict = field(default_factory=dict)


@dataclass
class Raw:
    status: int
    body: str
    headers: dict = field(default_factory=dict)


def text(words):
    return {"type": "text", "text": words}


def tool(name, /, **arguments):
    return {"type": "tool_use", "id": f"toolu_{next(_call_numbers)}", "name": name, "input": arguments}


def says(words):
    return Says([text(words)], "end_turn")


def calls(name, /, **arguments):
    return Says([tool(name, **arguments)], "tool_use")


def fails(status, message="scripted failure", headers=None):
    body = json.dumps({"type": "error", "error": {"type": "api_error", "message": message}})
    return Raw(status, body, headers or {"retry-after-ms": "1"})


def streams(*events):
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Raw(200, body, {"content-type": "text/event-stream"})


class ScriptedModel:
    """Answers each request with the next step: a `Says`, a `Raw`, or a function that returns one."""

    path = r"/v1/messages(\?beta=true)?"

    def __init__(self):
        self.paths = []
        self.steps = deque()
        self.requests = []
        self.headers = []
        self.refused = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def will(self, *steps):
        self.steps.extend(steps)

    @property
    def results(self):
        """The tool results in the latest request, oldest first."""
        return [b for m in self.requests[-1]["messages"] for b in _blocks(m) if b["type"] == "tool_result"]

    @property
    def heard(self):
        """All that was ever sent, as one string."""
        return json.dumps(self.requests, ensure_ascii=False)

    def answer(self, request):
        self.requests.append(request)
        fault = next(self.faults(request), None) or (None if self.steps else "the script has run out")
        if fault:
            self.refused.append(fault)
            return fails(400, fault)
        step = self.steps.popleft()
        step = step() if callable(step) else step
        return step if isinstance(step, Raw) else self.render(request, step)

    def faults(self, request):
        return _faults(request)

    def render(self, request, step):
        message = _message(request, step)
        return streams(*_events(message)) if request.get("stream") else Raw(200, json.dumps(message))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        model.headers.append({name.lower(): value for name, value in self.headers.items()})
        model.paths.append(self.path)
        answer = model.answer(request) if re.fullmatch(model.path, self.path) else fails(404, "no such path")
        body = answer.body.encode()
        self.send_response(answer.status)
        for name, value in {"content-type": "application/json", "content-length": len(body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _message(request, step):
    thinking = {"type": "thinking", "thinking": "Let me see.", "signature": _sign(request, len(request["messages"]))}
    return {
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": request.get("model"),
        "content": [thinking, *step.blocks],
        "stop_reason": step.stop_reason,
        "usage": {"input_tokens": 100, "output_tokens": 10},
        **step.extra,
    }


def _events(message):
    usage = message["usage"]
    opening = {"content": [], "stop_reason": None, "stop_details": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        empty = {name: {} if name == "input" else "" for name in block if name not in ("type", "id", "name")}
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for name in empty:
            kind, key = ("input_json", "partial_json") if name == "input" else (name, name)
            whole = json.dumps(block[name]) if name == "input" else block[name]
            size = len(whole) if name == "signature" else 5
            for start in range(0, len(whole), size):
                delta = {"type": f"{kind}_delta", key: whole[start : start + size]}
                yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    delta = {name: message.get(name) for name in ("stop_reason", "stop_details")}
    counts = {"input_tokens": None, "output_tokens": usage["output_tokens"]}
    yield {"type": "message_delta", "delta": delta, "usage": counts}
    yield {"type": "message_stop"}


def _sign(request, count):
    prefix = [request.get("system"), request.get("tools"), request["messages"][:count]]
    return hashlib.sha256(json.dumps(prefix, sort_keys=True).encode()).hexdigest()


def _blocks(message):
    return [text(message["content"])] if isinstance(message["content"], str) else message["content"]


def _faults(request):
    if request.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "tool use cannot be forced"
    unanswered = []
    for number, message in enumerate(request["messages"]):
        blocks = _blocks(message)
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield f"messages.{number}: empty content"
        if [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"] != unanswered:
            yield f"messages.{number}: tool results do not match the calls before them"
        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
        signatures = [block["signature"] for block in blocks if block["type"] == "thinking"]
        if unanswered and not signatures:
            yield f"messages.{number}: a tool call came back without its thinking block"
        if any(signature != _sign(request, number) for signature in signatures):
            yield f"messages.{number}: the prefix of a thinking block has changed"
    if unanswered:
        yield "the last tool call has no result"
