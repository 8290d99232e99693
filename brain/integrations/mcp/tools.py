"""Run the memory tools for a host's model, apart from the protocol. Every method may be called from any thread."""

import copy
import threading
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass

from brain.agent.editor import Editor
from brain.agent.memory import Memory
from brain.agent.prompting import for_model
from brain.agent.tools import Tools
from brain.editing.edit import Change
from brain.errors import BrainError, NotFound
from brain.index.view import View
from brain.integrations.mcp import unwritten
from brain.integrations.mcp.wording import ToolSet, directory, prompt
from brain.model import ToolCall
from brain.store.observation import Observation
from brain.workspace import Workspace, read_view

_AUTHOR = "mcp"
# Claude Code cuts a tool's output at 25,000 tokens, whatever budget the workspace has.
_DIGEST_CHARS = 20_000
# The more turns there are to quote, the likelier it is that any three words were said at some time.
_QUOTABLE = 200


@dataclass(frozen=True)
class Result:
    """`proposed` is a change to put to the person, if the client can."""

    text: str
    failed: bool = False
    proposed: Change | None = None


class MemoryTools:
    """A server cannot tell where a conversation ends, so it holds everything that it has shown against the model."""

    def __init__(self, workspace: Workspace, user: str | None, tool_set: ToolSet | None = None) -> None:
        self.names = (tool_set or ToolSet()).names
        self._memory = Memory(workspace, user)
        self.view = self._memory.view
        self._shown: list[Observation] = []
        self._answered: set[str] = set()
        self._updating = threading.Lock()

    def call(self, name: str, arguments: Mapping[str, object]) -> Result:
        """Run a tool. A mistake becomes a failed result, for the model to mend."""
        try:
            if name not in self.names:
                raise BrainError(f"there is no tool named {name[:80]!r}", f"the tools are {', '.join(self.names)}")
            name = self.names[name]
            if name == "digest":
                return Result(self._digest(arguments))
            # An update reads the aliases and writes them all, so two side by side would lose one.
            with self._updating if name == "update_document" else nullcontext():
                return self._run(ToolCall("", name, dict(arguments)))
        except BrainError as error:
            return Result(for_model(error), failed=True)

    def settle(self, change: Change, answer: bool) -> Result:
        """Act on the person's own answer to a proposal."""
        self._answered.add(change.diff)
        try:
            return Result(Editor(self._memory, _AUTHOR, ask=None, on_change=None).decide(change, answer))
        except NotFound:
            return Result("Not applied. The proposal is stale or settled by now.\nhint: read the document again", True)
        except BrainError as error:
            return Result(for_model(error), failed=True)

    def consolidation(self, page: int) -> str:
        """The prompt that has the host's model write down what was said. Page 1 is the newest."""
        pages = read_view(self.view, unwritten.pages)
        if page > len(pages):
            return prompt("nothing", directory=directory(self.view))
        shown = pages[page - 1]
        self._shown = shown.messages
        return prompt("consolidate", directory=directory(self.view), page=page, pages=len(pages), messages=shown.text)

    def _digest(self, arguments: Mapping[str, object]) -> str:
        query = arguments.get("query") or ""
        if not isinstance(query, str) or arguments.keys() - {"query"}:
            raise BrainError("digest takes one string, named query", "leave it out for a briefing")
        digest = self.view.digest(query, budget=self.view.config.budget, max_chars=_DIGEST_CHARS)
        if digest.degraded:
            raise BrainError("; ".join(digest.warnings), "go on without memory, and tell the person")
        self._memory.exposure.saw_items(self.view, digest.items)
        parts = [digest.text.strip() or "Nothing in memory matches.", *(f"warning: {w}" for w in digest.warnings)]
        return "\n".join(parts if query.strip() else [*parts, "", directory(self.view)])

    def _run(self, call: ToolCall) -> Result:
        # Calls run side by side, and share only what the model has seen.
        memory = copy.copy(self._memory)
        memory.warnings, memory.quotable = [], {}
        if isinstance(call.arguments, dict) and call.arguments.get("quote"):
            for turn in (*self._shown, *reversed(read_view(self.view, View.quotable_turns, _QUOTABLE))):
                memory.quotable[turn.id] = turn.text
                memory.exposure.saw(turn.text)
        editor = Editor(memory, _AUTHOR, ask=None, on_change=None)
        result = Tools(memory, editor).run(call)
        return Result(result["content"], result["is_error"], next(filter(self._may_ask, editor.changes), None))

    def _may_ask(self, change: Change) -> bool:
        """A model that tries again must not wear the person down, nor is a hidden line theirs to decide on."""
        if change.status != "proposed" or change.diff in self._answered:
            return False
        return any(proposal.id == change.proposal for proposal in self.view.proposals())
