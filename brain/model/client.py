"""One interface to every back end."""

import time
from collections.abc import Callable, Sequence

from brain.model.backend import CLAUDE_CODE, OPENAI, Backend, OnText, Prompt, split_name
from brain.model.chat_completions import ChatCompletions
from brain.model.claude_code import ClaudeCode
from brain.model.failures import ModelError, Overloaded
from brain.model.messages import Messages
from brain.model.reply import Json, Reply

_RETRY_SECONDS = (0.5, 1)


class Model:
    """A language model, to pass as `model=` when it needs a client of your own, such as `AnthropicBedrock()`.

    `name` is an Anthropic model's id, `openai:ID`, `claude-code` or `claude-code:ID`. With a `client` of the
    `anthropic` or `openai` SDK it is that client's id for the model, and the client stays yours to close.
    """

    def __init__(
        self, name: str, base_url: str | None = None, api_key: str | None = None, *, client: object = None
    ) -> None:
        self.name = name
        self._backend = _open(name, base_url, api_key, client)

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
        """Ask for the next message, in the terms of the Messages API. A passing fault is retried twice.

        `cache` is for a prompt that the next call will repeat. With `on_text` the reply is streamed to it.
        Every failure is a `ModelError`.
        """
        prompt, output = Prompt(system, tools, messages, max_tokens, cache), _Output(on_text)
        waits = list(_RETRY_SECONDS)
        while True:
            try:
                reply = self._backend.reply(prompt, output.write if on_text else None)
            except Overloaded:
                # The SDKs retry only until a response has begun.
                if not waits:
                    raise
                time.sleep(waits.pop(0))
                output.start_again()
            else:
                output.finish(reply.text)
                return reply

    def close(self) -> None:
        """Close the connections that it opened."""
        self._backend.close()


class _Output:
    """Passes a reply's words on. A retry skips those already shown, or starts a new line if it words them otherwise."""

    def __init__(self, on_text: OnText) -> None:
        self._on_text = on_text or (lambda piece: None)
        self._shown = ""
        self._pieces: list[str] = []

    def write(self, piece: str) -> None:
        self._pieces.append(piece)
        if not self._shown:
            self._on_text(piece)
        elif not self._shown.startswith(text := "".join(self._pieces)):
            self._on_text(text[len(self._shown) :] if text.startswith(self._shown) else f"\n{text}")
            self._shown = ""

    def start_again(self) -> None:
        self._shown, self._pieces = self._shown or "".join(self._pieces), []

    def finish(self, text: str) -> None:
        if text and not self._pieces:
            self.write(text)
        if text and self._shown not in ("", text):
            self._on_text(f"\n{text}")


def _open(name: str, base_url: str | None, api_key: str | None, client: object) -> Backend:
    if not isinstance(name, str) or not name.strip():
        raise ModelError("a model's name must be text", "to use a client of your own, pass Model(name, client=client)")
    kind, id = split_name(name)
    if (base_url or api_key) and (client is not None or kind == CLAUDE_CODE):
        owner = "Claude Code" if client is None else "the client"
        raise ModelError(f"{owner} has its own address and key", "leave base_url and api_key out")
    if client is not None:
        return _around(client, id)
    if kind == CLAUDE_CODE:
        return ClaudeCode(id)
    if not id:
        raise ModelError(f"{name!r} names no model", "write it like openai:llama3.2")
    return (ChatCompletions if kind == OPENAI else Messages)(id, base_url, api_key)


def _around(client: object, id: str) -> Backend:
    if not any("Async" in base.__name__ for base in type(client).__mro__):
        if hasattr(client, "chat"):
            return ChatCompletions(id, client=client)
        if hasattr(client, "messages"):
            return Messages(id, client=client)
    hint = "pass a synchronous client of the anthropic or openai SDK"
    raise ModelError(f"I can't use {type(client).__name__} as a model's client", hint)
