"""A client for the Messages API, or any server that speaks it."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import urlsplit

from brain.model.failures import ENDPOINT_HINT, KEY_HINT, ModelError, explain
from brain.model.reply import Json, Reply, parse_reply

if TYPE_CHECKING:
    import anthropic
    import httpx2

_LONGEST_WAIT_SECONDS = 60


class Model:
    """A named model at an endpoint. Every failure is a `ModelError`."""

    def __init__(self, name: str, base_url: str | None = None, api_key: str | None = None) -> None:
        self.name = name
        self._client = _connect(base_url, api_key)
        url = self._client.base_url
        self._endpoint = f"{url.scheme}://{url.netloc.decode()}"

    def reply(self, system: str, tools: Sequence[Json], messages: Sequence[Json], max_tokens: int) -> Reply:
        """Ask for the next message. The SDK retries a passing fault twice."""
        import anthropic

        try:
            response = self._client.messages.with_raw_response.create(
                model=self.name,
                system=system,
                tools=cast(Any, tools),
                messages=cast(Any, messages),
                max_tokens=max_tokens,
            )
        except anthropic.AnthropicError as error:
            raise explain(error, self._endpoint) from error
        try:
            # The SDK's own parsing accepts any shape, which would only move the crash to the caller.
            return parse_reply(response.http_response.json())
        except (ValueError, KeyError, TypeError, AttributeError) as error:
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
