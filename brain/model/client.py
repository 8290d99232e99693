"""A client for the Messages API, or any server that speaks it."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from brain.model.failures import ENDPOINT_HINT, KEY_HINT, ModelError, broken_off, explain
from brain.model.reply import Json, Reply, parse_reply
from brain.model.stream import StreamedMessage

if TYPE_CHECKING:
    import anthropic
    import httpx2

_LONGEST_WAIT_SECONDS = 60
_CACHE = {"type": "ephemeral"}


class Model:
    """A named model at an endpoint. Every failure is a `ModelError`."""

    def __init__(self, name: str, base_url: str | None = None, api_key: str | None = None) -> None:
        self.name = name
        self._client = _connect(base_url, api_key)
        url = self._client.base_url
        self._endpoint = f"{url.scheme}://{url.netloc.decode()}"

    def reply(
        self,
        system: str,
        tools: Sequence[Json],
        messages: Sequence[Json],
        max_tokens: int,
        *,
        cache: bool = False,
        on_text: Callable[[str], None] | None = None,
    ) -> Reply:
        """Ask for the next message. The SDK retries a passing fault twice.

        `cache` is for a prompt that the next call will repeat. With `on_text` the reply is streamed to it.
        """
        import anthropic

        request: Json = {"model": self.name, "system": system, "messages": messages, "max_tokens": max_tokens}
        if tools:
            request["tools"] = tools
        if cache:
            # The first mark serves every conversation. The second follows the last block without altering a message.
            request |= {"system": [{"type": "text", "text": system, "cache_control": _CACHE}], "cache_control": _CACHE}
        if on_text:
            request["stream"] = True
        try:
            response = self._client.messages.with_raw_response.create(**request).http_response
        except anthropic.AnthropicError as error:
            raise explain(error, self._endpoint) from error
        with closing(response):
            if on_text and "text/event-stream" in response.headers.get("content-type", ""):
                message = StreamedMessage()
                # A generator, so that a fault in the caller's `on_text` is not blamed on the server.
                for piece in self._pieces(response, message):
                    on_text(piece)
                with self._reading():
                    return parse_reply(message.body())
            with self._reading():
                # The SDK's own parsing accepts any shape, which would only move the crash to the caller.
                reply = parse_reply(json.loads(response.read()))
        if on_text and reply.text:
            on_text(reply.text)
        return reply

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

    @contextmanager
    def _reading(self) -> Iterator[None]:
        import anthropic
        import httpx2

        try:
            yield
        except (anthropic.AnthropicError, httpx2.HTTPError) as error:
            raise broken_off(self._endpoint, str(error)) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(f"{self._endpoint} did not answer with a message", ENDPOINT_HINT) from error

    def close(self) -> None:
        """Close the connections."""
        self._client.close()


def _connect(base_url: str | None, api_key: str | None) -> "anthropic.Anthropic":
    # Importing the SDK takes seconds, which commands that need no model should not pay.
    import anthropic
    import httpx2

    if base_url and not api_key and base_url.rstrip("/") != os.environ.get("ANTHROPIC_BASE_URL", "").rstrip("/"):
        # brain.toml arrives with a clone, so the address in it must not be able to collect this machine's key.
        api_key = "none"
    try:
        if base_url and urlsplit(base_url).scheme not in ("http", "https"):
            raise ValueError("it must start with http:// or https://")
        http = anthropic.DefaultHttpxClient(event_hooks={"response": [_refuse_long_waits]})
        client = anthropic.Anthropic(base_url=base_url or None, api_key=api_key, http_client=http)
    except (ValueError, httpx2.InvalidURL) as error:
        raise ModelError(f"I can't use the model's address: {error}", "write it like http://127.0.0.1:8080") from error
    except anthropic.AnthropicError as error:
        raise ModelError(f"I can't load the model's credentials: {error}", KEY_HINT) from error
    if not (client.api_key or client.auth_token or client.credentials):
        client.close()
        raise ModelError("there is no API key for the model", KEY_HINT)
    return client


def _refuse_long_waits(response: "httpx2.Response") -> None:
    # The SDK would sleep for as long as Retry-After says, in silence, while a person waits for the reply.
    wait = response.headers.get("retry-after", "")
    if wait.isdecimal() and int(wait) > _LONGEST_WAIT_SECONDS:
        response.headers["x-should-retry"] = "false"
