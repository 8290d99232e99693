"""What a back end is given and must do, and how a model's name chooses one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from brain.model.reply import Json, Reply

MESSAGES, OPENAI, CLAUDE_CODE = "anthropic", "openai", "claude-code"
OnText = Callable[[str], None] | None


@dataclass(frozen=True)
class Prompt:
    """One call's input. Tools and messages have the form of the Messages API, whichever back end gets them."""

    system: str
    tools: Sequence[Json]
    messages: Sequence[Json]
    max_tokens: int
    cache: bool


class Backend(Protocol):
    def reply(self, prompt: Prompt, on_text: OnText) -> Reply:
        """Get the next message, or raise `ModelError`. A back end that cannot stream leaves `on_text` alone."""

    def close(self) -> None: ...


def split_name(name: str) -> tuple[str, str]:
    """The back end and its own name for the model. Other colons, as in `llama3.2:3b`, belong to that name."""
    prefix, _, rest = name.partition(":")
    return (prefix, rest) if prefix in (OPENAI, CLAUDE_CODE) else (MESSAGES, name)


def blocks_of(message: Json) -> list[Json]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)
