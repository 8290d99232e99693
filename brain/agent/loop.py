"""The loop: call the model, run its tools, and stop for a recorded reason.

The system prompt and the tools never change, which keeps both the prompt cache and the model's thinking valid. So
memory is never rendered into them: each turn appends a digest of what is new, and edits are reported in tool results.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

from brain.agent.consolidating import Consolidation
from brain.agent.conversation import Conversation, text_block
from brain.agent.editor import Ask, Editor
from brain.agent.host_tools import HostTools, Tool
from brain.agent.memory import Memory
from brain.agent.prompting import TOOLS, prompt, tool_result
from brain.agent.tools import Tools
from brain.agent.turn import NO_SUMMARY, STEP_LIMIT, TOKEN_LIMIT, Stop, Turn, stop_for
from brain.editing.edit import Change
from brain.errors import BrainError
from brain.model import Model, ModelError, Reply, TooLong
from brain.model.choice import chosen
from brain.recall.render import fenced
from brain.text.normalize import printable
from brain.workspace import Workspace

# Thinking counts against this, so it is far more than a chat reply needs.
_REPLY_TOKENS = 8192


@dataclass
class _Progress:
    """A turn so far."""

    texts: list[str] = field(default_factory=list)
    steps: int = 0
    tokens: int = 0
    cached: int = 0

    def count(self, reply: Reply) -> Reply:
        self.tokens += reply.tokens
        self.cached += reply.cached
        return reply


class Agent:
    """One conversation with a model that searches, reads and edits a workspace. Use it from one thread at a time.

    `ask` puts a proposal to the person: True approves it, False rejects it, and None leaves it for review.
    """

    def __init__(
        self,
        workspace: Workspace,
        *,
        model: str | Model | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        user: str | None = None,
        system: str = "",
        tools: Iterable[Tool] = (),
        ask: Ask | None = None,
        on_text: Callable[[str], None] | None = None,
        on_change: Callable[[Change], None] | None = None,
        max_steps: int = 12,
        max_turn_tokens: int = 500_000,
        context_tokens: int = 150_000,
    ) -> None:
        if not isinstance(workspace, Workspace):
            raise BrainError(f"a {type(workspace).__name__} is not a workspace", "pass Workspace.open(path)")
        name = model.name if isinstance(model, Model) else model or workspace.config.model
        if not name or not (connect := chosen(workspace.config, model or None, base_url, api_key)):
            raise BrainError("no model is set", "name one with `brain config set model.name MODEL`, or pass --model")
        self._max_steps = max_steps
        self._max_turn_tokens = max_turn_tokens
        self._context_tokens = context_tokens
        self._on_text = on_text
        self._is_closed = False
        self._memory = Memory(workspace, user)
        self._consolidation = Consolidation(workspace, model, base_url, api_key)
        self._editor = Editor(self._memory, name, ask, on_change)
        self._tools = Tools(self._memory, self._editor)
        self._host_tools = HostTools(tools, self._memory)
        self._system = prompt("system", host=system)
        self._definitions = [*TOOLS.values(), *self._host_tools.definitions()]
        self._conversation = Conversation()
        self._model = connect()

    def send(self, message: str, source: Literal["human", "untrusted"] = "human") -> Turn:
        """Take a message and run the model until it answers or a limit stops it.

        A message from somebody without authority, such as a tenant, is `untrusted`.
        """
        if self._is_closed:
            raise BrainError("the agent is closed", "make a new one for a new conversation")
        if source not in ("human", "untrusted"):
            raise BrainError(f"{source!r} is not the source of a message", "use human or untrusted")
        if not isinstance(message, str) or not (message := printable(message)).strip():
            raise BrainError("the message is empty, or is not text", "say something")
        shown = message if source == "human" else prompt("untrusted", message=fenced(message))
        self._consolidation.before_turn()
        self._editor.open_turn()
        self._conversation.open_turn(self._memory.open_turn(message, source), shown)
        turn = _Progress()
        try:
            stop = self._run(turn)
            if stop.reason == "refused":
                # The cause may be in a tool's result, so all of the turn goes.
                self._conversation.drop_refused(message)
                self._tools.forget_reads()
        finally:
            if not self._conversation.close_turn():
                self._memory.take_back()
        text = "\n\n".join(filter(None, turn.texts))
        self._memory.close_turn(text)
        warnings = tuple(dict.fromkeys((*self._consolidation.after_turn(), *self._memory.warnings)))
        changes = tuple(self._editor.changes)
        return Turn(text, *stop, changes, turn.steps, turn.tokens, turn.cached, warnings, self._memory.receipt)

    def close(self) -> None:
        """Close the connection to the model, and wait for a consolidation under way. The workspace stays open."""
        self._is_closed = True
        self._memory.close()
        self._model.close()
        self._consolidation.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, turn: _Progress) -> Stop:
        while turn.steps < self._max_steps:
            if turn.tokens >= self._max_turn_tokens:
                return TOKEN_LIMIT
            turn.steps += 1
            room = min(_REPLY_TOKENS, self._max_turn_tokens - turn.tokens)
            is_full = self._conversation.size >= self._context_tokens and self._conversation.can_shrink
            try:
                if stop := self._summarise(turn, room) if is_full else self._step(turn, room):
                    return stop
            except ModelError as error:
                if is_full or not (isinstance(error, TooLong) and self._overflowed()):
                    return Stop("context_full" if isinstance(error, TooLong) else "error", error.message, error.hint)
        return STEP_LIMIT

    def _step(self, turn: _Progress, room: int) -> Stop | None:
        """Get a reply, keep what may be kept of it, and act on it. None means that the model goes on."""
        conversation, stream = self._conversation, self._stream("\n\n" if any(turn.texts) else "")
        reply = turn.count(
            self._model.reply(self._system, self._definitions, conversation.messages, room, cache=True, on_text=stream)
        )
        if (reply.stop_reason, bool(reply.calls)) in (("tool_use", True), ("pause_turn", False)):
            self._keep(turn, reply, whole=True)
            self._answer_calls(reply)
            return None
        stop = stop_for(reply)
        if stop.reason == "context_full" and self._overflowed():
            return None
        if reply.text and stop.reason in ("done", "cut_off", "context_full"):
            # A reply that was cut off may end in half a call or half a thought; only its words are safe to send back.
            self._keep(turn, reply, whole=stop.reason == "done")
        return stop

    def _keep(self, turn: _Progress, reply: Reply, whole: bool) -> None:
        turn.texts.append(reply.text)
        self._conversation.append("assistant", list(reply.blocks) if whole else [text_block(reply.text)])
        self._conversation.size = reply.tokens

    def _answer_calls(self, reply: Reply) -> None:
        # Every call has a result from the start, so that an interrupt leaves a conversation that can go on.
        results = [tool_result(call, "interrupted; check what was done", failed=True) for call in reply.calls]
        self._conversation.append("user", results)
        for number, call in enumerate(reply.calls):
            results[number] = (self._host_tools if call.name in self._host_tools else self._tools).run(call)

    def _overflowed(self) -> bool:
        """Take the server's word that the context is full, and say whether a summary can make room."""
        self._conversation.size = self._context_tokens
        return self._conversation.can_shrink

    def _summarise(self, turn: _Progress, room: int) -> Stop | None:
        reply = turn.count(self._model.reply(prompt("summarise"), [], self._conversation.to_summarise(), room))
        if stop_for(reply).reason != "done" or not reply.text:
            return NO_SUMMARY
        memory = self._memory.start_afresh()
        self._conversation.restart(reply.text, self._memory.exposure.tainted, memory)
        self._tools.forget_reads()
        return None

    def _stream(self, gap: str) -> Callable[[str], None] | None:
        """The host's `on_text`, with `gap` ahead of the first piece, so that the pieces add up to the turn's text."""
        on_text, gaps = self._on_text, iter([gap])
        return (lambda piece: on_text(next(gaps, "") + piece)) if on_text else None
