"""A Chat Completions endpoint that plays the same scripts as `ScriptedModel`, and refuses what a strict server does."""

import json

from scripted_model import Raw, ScriptedModel

_FINISHES = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}
_USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 40}}


def chunks(*bodies):
    body = "".join(f"data: {json.dumps(body, ensure_ascii=False)}\r\n\r\n" for body in bodies)
    return Raw(200, f": keep-alive\r\n\r\n{body}data: [DONE]\r\n\r\n", {"content-type": "text/event-stream"})


def delta(finish_reason=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish_reason}]}


class ScriptedChat(ScriptedModel):
    path = "/v1/chat/completions"

    def faults(self, request):
        unanswered, last = [], None
        for message in request["messages"]:
            if message["role"] == "tool":
                if not unanswered or unanswered.pop(0) != message["tool_call_id"]:
                    yield "a tool's result has no call"
            elif unanswered:
                yield "a call has no result"
            elif message["role"] == last:
                yield "roles must alternate"
            for call in message.get("tool_calls", ()):
                unanswered.append(call["id"])
                if not isinstance(json.loads(call["function"]["arguments"]), dict):
                    yield "arguments must be an object"
            last = message["role"]

    def render(self, request, step):
        words = "".join(block["text"] for block in step.blocks if block["type"] == "text")
        calls = [
            {"id": block["id"], "function": {"name": block["name"], "arguments": json.dumps(block["input"])}}
            for block in step.blocks
            if block["type"] == "tool_use"
        ]
        finish = _FINISHES[step.stop_reason]
        if not request.get("stream"):
            choice = {"message": {"content": words or None, "tool_calls": calls}, "finish_reason": finish}
            return Raw(200, json.dumps({"choices": [choice], "usage": _USAGE}))
        parts = [delta(content=piece) for piece in _pieces(words)]
        for index, call in enumerate(calls):
            parts.append(delta(tool_calls=[call | {"index": index, "function": {"name": call["function"]["name"]}}]))
            for piece in _pieces(call["function"]["arguments"]):
                parts.append(delta(tool_calls=[{"index": index, "function": {"arguments": piece}}]))
        return chunks(*parts, delta(finish), {"choices": [], "usage": _USAGE})


def _pieces(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]
