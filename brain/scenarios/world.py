"""A scenario in progress: real workspaces, a clock, and the conversations that are open."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from brain.agent import Agent, Tool
from brain.errors import BrainError
from brain.scenarios.declarations import MAIN, HostTool, Source, WorkspaceSetup, day_of
from brain.scenarios.script import Call, Script
from brain.text.normalize import DEFAULT_SENSITIVITIES, SENSITIVITIES
from brain.workspace import Workspace

_MORNING = time(9)
# Git keeps times to the second, so steps must be further apart for their order to show in history.
_STEP = timedelta(seconds=10)


def sensitivities(sensitive: bool) -> tuple[str, ...]:
    return SENSITIVITIES if sensitive else DEFAULT_SENSITIVITIES


class World:
    """A scenario's state. `seen` is the current step's digest; `sent` has the arguments of calls to host tools."""

    def __init__(
        self, stack: ExitStack, start: date, tools: Mapping[str, HostTool], model: str | None, base_url: str | None
    ) -> None:
        self.start = start
        self.now = datetime.combine(start, _MORNING, UTC)
        self.current = MAIN
        self.seen: str | None = None
        self.sent: defaultdict[str, list[str]] = defaultdict(list)
        self._stack = stack
        self._model, self._base_url = model, base_url
        self._tools = [self._tool(name, tool) for name, tool in tools.items()]
        self._workspaces: dict[str, Workspace] = {}
        self._conversations: dict[tuple[object, ...], tuple[Agent, Script]] = {}
        self._due: list[tuple[date, str, Source, dict[str | None, str]]] = []

    @property
    def workspace(self) -> Workspace:
        return self._workspaces[self.current]

    def lay_out(self, folder: Path, layouts: Mapping[str, WorkspaceSetup], sources: Mapping[str, Source]) -> None:
        for number, (name, layout) in enumerate(layouts.items()):
            root = folder / str(number)
            for path, text in layout.files.items():
                save(root / path, text)
            workspace = self._stack.enter_context(Workspace.create(root, layout.template, lambda: self.now))
            for setting, value in layout.settings.items():
                workspace.configure(setting, value)
            self._workspaces[name] = workspace
        for name, source in sources.items():
            self._due += [(day_of(when, self.start), name, source, v.facts) for when, v in source.versions.items()]
        self._due.sort(key=lambda due: due[0])
        self.go_to(self.start)

    def tick(self) -> None:
        self.now += _STEP
        self.seen = None

    def morning_of(self, day: date) -> datetime:
        return datetime.combine(day, _MORNING, self._workspaces[MAIN].config.zone)

    def go_to(self, day: date) -> None:
        """Move the clock on, stopping for each version of a source document on the way."""
        while self._due and self._due[0][0] <= day:
            dated, name, source, facts = self._due.pop(0)
            at = self.morning_of(dated)
            self.now = max(self.now, at)
            for key, text in facts.items():
                kind = "record" if source.source == "record" else "fact" if key else "message"
                self._workspaces[source.workspace].observe(
                    text, source.source, kind, source.about, source.section, key, speaker=name, at=at
                )
        self.now = max(self.now, self.morning_of(day))

    def talk(
        self,
        message: str,
        user: str | None,
        sensitive: bool,
        calls: Sequence[Call],
        reply: str | None,
        conversation: str | None = None,
    ) -> tuple[str, list[str]]:
        """Run one turn; return its answer and what went other than scripted. No `reply` asks for a real answer."""
        key = (self.current, user, sensitive, conversation or object())
        if key not in self._conversations:
            self._conversations[key] = self._agent(user, sensitive, is_real=reply is None and bool(self._model))
        agent, script = self._conversations[key]
        script.will(calls, reply)
        try:
            turn = agent.send(message)
        finally:
            self.seen = "\n".join(script.shown) or None
        if turn.stop != "done":
            raise BrainError(f"the turn stopped early: {turn.problem}", turn.hint)
        # The loop carries on without memory, and then nothing would be recalled for the wrong reason.
        return turn.text, [*script.complaints, *turn.warnings]

    def _agent(self, user: str | None, sensitive: bool, is_real: bool) -> tuple[Agent, Script]:
        workspace = self.workspace.view(user, SENSITIVITIES) if sensitive else self.workspace
        script = Script()
        model = self._model if is_real else script
        agent = Agent(workspace, model=model, base_url=self._base_url, user=user, tools=self._tools)
        return self._stack.enter_context(agent), script

    def _tool(self, name: str, tool: HostTool) -> Tool:
        def run(**arguments: object) -> str:
            self.sent[name].append(" ".join(map(str, arguments.values())))
            return tool.returns

        schema = {"properties": {argument: {"type": "string"} for argument in tool.takes}}
        return Tool(name, name.replace("_", " "), run, schema, tool.trusted, tool.allow_sensitive)


def save(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
