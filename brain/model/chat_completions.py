"""The back end for OpenAI-compatible servers, such as Ollama, llama.cpp and vLLM."""

import json
import os
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from brain.model import transport
from brain.model.backend import OnText, Prompt
from brain.model.chat_format import StreamedCompletion, parse_completion, to_chat, to_function
from brain.model.failures import Api, ModelError, broken_off, explain
from brain.model.reply import Json, Reply

if TYPE_CHECKING:
    import httpx2

_API = Api("the Chat Completions API", "OPENAI", "its address, such as http://127.0.0.1:11434/v1")
# These refuse `max_tokens` for a model that reasons, and some other servers know nothing else.
_OPENAI_HOSTS = (".openai.com", ".azure.com")


class ChatCompletions:
    def __init__(self, id: str, base_url: str | None = None, api_key: str | None = None, client: Any = None) -> None:
        self._id = id
        self._is_own = client is None
        self._client = _connect(base_url, api_key) if client is None else client
        self._endpoint = transport.origin(self._client.base_url)
        self._reading = partial(transport.reading, _API, self._endpoint, _sdk().OpenAIError)

    def reply(self, prompt: Prompt, on_text: OnText) -> Reply:
        limit = "max_completion_tokens" if self._client.base_url.host.endswith(_OPENAI_HOSTS) else "max_tokens"
        request: Json = {"model": self._id, "messages": to_chat(prompt), limit: prompt.max_tokens}
        if prompt.tools:
            request["tools"] = [to_function(tool) for tool in prompt.tools]
        if on_text:
            request |= {"stream": True, "stream_options": {"include_usage": True}}
        try:
            response = self._client.chat.completions.with_raw_response.create(**request).http_response
        except Exception as error:  # A cloud's client fails with the exceptions of its own sign-in library.
            raise explain(error, _sdk(), _API, self._endpoint) from error
        with closing(response):
            if on_text and transport.is_stream(response):
                completion = StreamedCompletion()
                for piece in self._pieces(response, completion):
                    on_text(piece)
                with self._reading():
                    return parse_completion(completion.body())
            with self._reading():
                body = json.loads(response.read())
                if body.get("error"):
                    raise broken_off(self._endpoint, body)
                return parse_completion(body)

    def close(self) -> None:
        if self._is_own:
            self._client.close()

    def _pieces(self, response: "httpx2.Response", completion: StreamedCompletion) -> Iterator[str]:
        with self._reading():
            for data in _event_data(response):
                if data == b"[DONE]":
                    break
                if (chunk := json.loads(data)).get("error"):
                    raise broken_off(self._endpoint, chunk)
                if piece := completion.take(chunk):
                    yield piece
        if not completion.finish_reason:
            raise broken_off(self._endpoint, "the stream ended early")


def _event_data(response: "httpx2.Response") -> Iterator[bytes]:
    """The data of each server-sent event. Lines are split as bytes, since text may hold Unicode's other line ends."""
    rest = b""
    for received in response.iter_bytes():
        *lines, rest = (rest + received).split(b"\n")
        yield from (data for line in lines if line.startswith(b"data:") and (data := line[5:].strip()))


def _sdk() -> ModuleType:
    try:
        import openai
    except ImportError as error:
        hint = "install it with `pip install 'brainmd[openai]'`"
        raise ModelError("an OpenAI-compatible server needs the openai package", hint) from error
    return openai


def _connect(base_url: str | None, api_key: str | None) -> Any:
    sdk, foreign = _sdk(), transport.is_foreign(_API, base_url)
    api_key = api_key or (None if foreign else os.environ.get("OPENAI_API_KEY"))
    address = base_url or os.environ.get("OPENAI_BASE_URL")
    if not (api_key or address):
        hint = "for a server of your own, set model.base_url to its address; for OpenAI, set OPENAI_API_KEY"
        raise ModelError("there is no address and no API key for the model", hint)
    with transport.checking_address(address):
        if address and not urlsplit(address).path.strip("/"):
            address = f"{address.rstrip('/')}/v1"
        http = sdk.DefaultHttpxClient(event_hooks=transport.event_hooks(_API, foreign))
        return sdk.OpenAI(base_url=address or None, api_key=api_key or "none", http_client=http)
