"""The back end for the Messages API: Anthropic, a server that speaks it, or the caller's own client."""

import json
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from brain.model import transport
from brain.model.backend import OnText, Prompt
from brain.model.failures import Api, ModelError, broken_off, explain
from brain.model.reply import Json, Reply, parse_reply
from brain.model.stream import StreamedMessage

if TYPE_CHECKING:
    import anthropic
    import httpx2

_API = Api("the Messages API", "ANTHROPIC", "its address without /v1")
_CACHE = {"type": "ephemeral"}


class Messages:
    def __init__(self, id: str, base_url: str | None = None, api_key: str | None = None, client: Any = None) -> None:
        # Importing the SDK takes seconds, which commands that need no model should not pay.
        import anthropic

        self._id = id
        self._is_own = client is None
        self._client: Any = _connect(base_url, api_key) if client is None else client
        self._endpoint = transport.origin(self._client.base_url)
        self._reading = partial(transport.reading, _API, self._endpoint, anthropic.AnthropicError)
        # Bedrock streams in a binary format of its own.
        self._can_stream = not any("Bedrock" in base.__name__ for base in type(self._client).__mro__)

    def reply(self, prompt: Prompt, on_text: OnText) -> Reply:
        import anthropic

        request = self._request(prompt) | ({"stream": True} if on_text and self._can_stream else {})
        try:
            response = self._client.messages.with_raw_response.create(**request).http_response
        except Exception as error:  # A cloud's client fails with the exceptions of its own sign-in library.
            raise explain(error, anthropic, _API, self._endpoint) from error
        with closing(response):
            if on_text and transport.is_stream(response):
                message = StreamedMessage()
                # A generator, so that a fault in the caller's `on_text` is not blamed on the server.
                for piece in self._pieces(response, message):
                    on_text(piece)
                with self._reading():
                    return parse_reply(message.body())
            with self._reading():
                # The SDK's own parsing accepts any shape, which would only move the crash to the caller.
                return parse_reply(json.loads(response.read()))

    def close(self) -> None:
        if self._is_own:
            self._client.close()

    def _request(self, prompt: Prompt) -> Json:
        request: Json = {"model": self._id, "system": prompt.system, "messages": prompt.messages}
        request["max_tokens"] = prompt.max_tokens
        if prompt.tools:
            request["tools"] = prompt.tools
        if prompt.cache:
            # This mark serves every conversation.
            request["system"] = [{"type": "text", "text": prompt.system, "cache_control": _CACHE}]
            if self._is_own:
                # This one follows the last block without altering a message. A cloud's API may not know it.
                request["cache_control"] = _CACHE
        return request

    def _pieces(self, response: "httpx2.Response", message: StreamedMessage) -> Iterator[str]:
        import anthropic

        with self._reading():
            for event in (event.json() for event in anthropic.Stream.raw_events(response) if event.data):
                if event["type"] == "error":
                    raise broken_off(self._endpoint, event)
                if event["type"] == "message_stop":
                    return
                if piece := message.take(event):
                    yield piece
        raise broken_off(self._endpoint, "the stream ended early")


def _connect(base_url: str | None, api_key: str | None) -> "anthropic.Anthropic":
    import anthropic

    if foreign := transport.is_foreign(_API, base_url):
        api_key = api_key or "none"
    try:
        with transport.checking_address(base_url):
            http = anthropic.DefaultHttpxClient(event_hooks=transport.event_hooks(_API, foreign))
            client = anthropic.Anthropic(base_url=base_url or None, api_key=api_key, http_client=http)
    except anthropic.AnthropicError as error:
        raise ModelError(f"I can't load the model's credentials: {error}", _API.key_hint) from error
    if not (client.api_key or client.auth_token or client.credentials):
        client.close()
        raise ModelError("there is no API key for the model", _API.key_hint)
    return client
