"""One list of messages that only grows at its end, until a summary takes its place.

A thinking block is valid only after the very system prompt, tools and messages that it was written after. So no old
turn is ever dropped or altered on its own.
"""

import json
import re
from collections.abc import Iterator

from brain.agent.prompting import prompt
from brain.model import Json
from brain.recall.render import defuse, fenced

_CALL_CHARS = 600
_LEAST_TRANSCRIPT_CHARS = 4000


class Conversation:
    """`size` is the number of tokens that the model last counted in it."""

    def __init__(self) -> None:
        self.messages: list[Json] = []
        self.size = 0
        self._opening: Json = {}
        self._size_before = 0
        self._refused: list[re.Pattern[str]] = []

    def open_turn(self, memory: str, message: str) -> None:
        self._opening = {"role": "user", "content": [self._memory_block(memory), text_block(message)]}
        self.messages.append(self._opening)
        self._size_before = self.size

    def _memory_block(self, memory: str) -> Json:
        # A refused message is in the journal like any other, and recalling it would bring the refusal back.
        for refused in self._refused:
            memory = refused.sub("", memory)
        return text_block(memory)

    def close_turn(self) -> bool:
        """End the turn in hand, and tell whether it stays in the conversation."""
        # Nothing is bound to a message without an answer, and one that was too long would fail again.
        if self.messages and self.messages[-1] is self._opening:
            self.messages.pop()
        return any(message is self._opening for message in reversed(self.messages))

    def drop_refused(self, message: str) -> None:
        """Take back the turn in hand. It is the end of the list, so all that stays keeps its prefix."""
        # Where it is recalled, a mark, a date or a speaker may stand before it, and its lines are indented.
        said = "|".join(r"\s+".join(map(re.escape, form.split())) for form in (message, defuse(message)))
        self._refused.append(re.compile(rf"^ *- (?:.*(?:\d{{4}}-\d\d-\d\d,?|:) )?(?:{said})\n", re.MULTILINE))
        while self.messages.pop() is not self._opening:
            pass
        self.size = min(self.size, self._size_before)

    def append(self, role: str, blocks: list[Json]) -> None:
        if blocks:
            self.messages.append({"role": role, "content": blocks})

    @property
    def can_shrink(self) -> bool:
        """Whether the model has said anything since the start, or since the last summary."""
        return any(message["role"] == "assistant" for message in self.messages)

    def to_summarise(self) -> list[Json]:
        """A request about half as long, which fits even when the conversation no longer does."""
        text = "\n".join(line for message in self.messages for line in _transcribe(message))
        room = max(len(json.dumps(self.messages, ensure_ascii=False)) // 2, _LEAST_TRANSCRIPT_CHARS)
        if len(text) > room:
            # The start holds the task or the last summary, and the end the work in hand.
            text = f"{text[: room // 3]}\n(part left out)\n{text[-room * 2 // 3 :]}"
        return [{"role": "user", "content": [text_block(text)]}]

    def restart(self, summary: str, tainted: bool, memory: str) -> None:
        """Begin again with the summary, and the message in hand behind a new block of memory."""
        self._opening = {"role": "user", "content": [self._memory_block(memory), self._opening["content"][-1]]}
        shown = fenced(summary) if tainted else summary
        self.messages = [{"role": "user", "content": [text_block(prompt("resume", summary=shown))]}, self._opening]
        self.size = 0


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def _transcribe(message: Json) -> Iterator[str]:
    blocks = message["content"]
    if message["role"] == "user" and blocks[0]["type"] == "text":
        # A turn's digest is left out, since digests start afresh after a summary. Only a summary comes without one.
        yield f"{'person' if len(blocks) > 1 else 'summary'}: {blocks[-1]['text']}"
        return
    for block in blocks:
        match block["type"]:
            case "text":
                yield f"assistant: {block['text']}"
            case "tool_use":
                yield f"call: {block['name']} {json.dumps(block.get('input'), ensure_ascii=False)[:_CALL_CHARS]}"
            case "tool_result":
                yield f"result: {json.dumps(block['content'][:_CALL_CHARS], ensure_ascii=False)}"
