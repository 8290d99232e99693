"""The conversation: one list of messages that only grows at its end.

A thinking block is valid only after the very system prompt, tools and messages that it was written after. So memory
is never rendered into the system prompt: each turn appends a fresh digest, and edits are reported in tool results.
"""

import uuid
from collections.abc import Callable
from typing import Self

from brain.agent.prompting import TOOLS, prompt
from brain.agent.quotes import Quotes
from brain.agent.tools import Tools, tool_result
from brain.agent.turn import STEP_LIMIT, TOKEN_LIMIT, Stop, Turn, stop_for
from brain.documents.text import printable
from brain.editing.edit import Change
from brain.errors import BrainError
from brain.model import Json, Model, ModelError, Reply
from brain.workspace import Workspace

# Thinking counts against this, so it is far more than a chat reply needs.
_REPLY_TOKENS = 8192


class Agent:
    """One conversation with a model that searches, reads and edits a workspace. Use it from one thread at a time."""

    def __init__(
        self,
        workspace: Workspace,
        *,
        model: str | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        user: str | None = None,
        max_steps: int = 12,
        max_tokens: int = 500_000,
        on_change: Callable[[Change], None] | None = None,
    ) -> None:
        name = model or workspace.config.model
        if not name:
            raise BrainError("no model is set", "name one with `brain config set model.name MODEL`, or pass --model")
        self._view = workspace.view(user=user)
        self._user = user
        self._max_steps = max_steps
        self._max_tokens = max_tokens
        self._on_change = on_change
        self._session = uuid.uuid4().hex
        self._system = prompt("system")
        self._messages: list[Json] = []
        self._changes: list[Change] = []
        self._quotes = Quotes()
        self._tools = Tools(self._view, name, self._quotes, self._changed)
        self._model = Model(name, base_url or workspace.config.base_url, api_key)

    def send(self, message: str) -> Turn:
        """Take the person's message and run the model until it answers or a limit stops it."""
        message = printable(message)
        if not message.strip():
            raise BrainError("the message is empty", "say something")
        self._changes = []
        start = len(self._messages)
        self._messages.append(self._open_turn(message))
        try:
            turn = self._run()
        finally:
            # Nothing is bound to a message without an answer, and one that was refused or too long would fail again.
            if len(self._messages) == start + 1:
                self._messages.pop()
        if turn.text:
            self._view.observe(turn.text, source="agent", speaker="assistant", session=self._session)
        return turn

    def close(self) -> None:
        """Close the connection to the model. The workspace stays open."""
        self._model.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_turn(self, message: str) -> Json:
        # The digest comes first, or its best match would be the message itself.
        digest = self._view.digest(message)
        said = self._view.observe(message, source="human", speaker=self._user, session=self._session)
        self._quotes.hear(said.id, message)
        today = said.at.astimezone(self._view.config.zone)
        memory = prompt("turn", date=f"{today:%A %Y-%m-%d}", digest=digest.text.strip())
        return {"role": "user", "content": [_text(memory), _text(message)]}

    def _run(self) -> Turn:
        texts: list[str] = []
        steps = tokens = 0
        stop: Stop | None = None
        while stop is None:
            if steps >= self._max_steps:
                stop = STEP_LIMIT
            elif tokens >= self._max_tokens:
                stop = TOKEN_LIMIT
            else:
                steps += 1
                room = min(_REPLY_TOKENS, self._max_tokens - tokens)
                try:
                    reply = self._model.reply(self._system, list(TOOLS.values()), self._messages, room)
                except ModelError as error:
                    stop = Stop("error", error.message, error.hint)
                else:
                    tokens += reply.tokens
                    stop = self._take(reply, texts)
        text = "\n\n".join(filter(None, texts))
        return Turn(text, stop.reason, stop.problem, stop.hint, tuple(self._changes), steps, tokens)

    def _take(self, reply: Reply, texts: list[str]) -> Stop | None:
        """Append what may be kept of a reply and act on it. None means that the model goes on."""
        if (reply.stop_reason, bool(reply.calls)) in (("tool_use", True), ("pause_turn", False)):
            texts.append(reply.text)
            self._append(list(reply.blocks))
            self._answer_calls(reply)
            return None
        stop = stop_for(reply)
        if reply.text and stop.reason in ("done", "cut_off", "context_full"):
            texts.append(reply.text)
            # A reply that was cut off may end in half a call or half a thought; only its words are safe to send back.
            self._append(list(reply.blocks) if stop.reason == "done" else [_text(reply.text)])
        return stop

    def _append(self, blocks: list[Json]) -> None:
        if blocks:
            self._messages.append({"role": "assistant", "content": blocks})

    def _answer_calls(self, reply: Reply) -> None:
        if not reply.calls:
            return
        # Every call has a result from the start, so that an interrupt leaves a conversation that can go on.
        results = [tool_result(call, "interrupted; check what was done", failed=True) for call in reply.calls]
        self._messages.append({"role": "user", "content": results})
        for number, call in enumerate(reply.calls):
            results[number] = self._tools.run(call)

    def _changed(self, change: Change) -> None:
        self._changes.append(change)
        if self._on_change:
            self._on_change(change)


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
