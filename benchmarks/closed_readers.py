"""Read a workspace as one restricted user, through every entry point."""

import inspect
import io
import random
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

from anthropic.lib.tools import ToolError
from every_read import METHODS, Values, answers
from fastapi.testclient import TestClient

from brain import BrainError, Workspace
from brain.cli import main
from brain.integrations.anthropic import MemoryTool
from brain.integrations.langgraph import BrainStore
from brain.integrations.mcp.tools import MemoryTools
from brain.server import tokens
from brain.server.api import reading
from brain.server.app import build_app
from brain.server.tenants import Tenants
from brain.times import Clock

USER = "bob"
_WRITES = {"observe", "observe_many", "feedback", "close", "configure"}
READS = [
    name
    for name in METHODS
    if name not in _WRITES and "author" not in inspect.signature(getattr(Workspace, name)).parameters
]


class Readers:
    def __init__(self, ws: Workspace, clock: Clock, chance: random.Random) -> None:
        self._ws, self._clock, self._chance = ws, clock, chance
        self.view = ws.view(user=USER)
        self._tenants = Tenants(ws.path, clock)
        secret = tokens.create(ws.path, clock(), user=USER, source="human")[0]
        app = build_app(self._tenants, rate=1_000_000)
        self._http = TestClient(app, "http://127.0.0.1", headers={"Authorization": f"Bearer {secret}"})

    def close(self) -> None:
        self._http.close()
        self._tenants.close()

    def glance(self, query: str) -> Iterator[tuple[str, object]]:
        """Make the few reads that show the most."""
        view = self.view
        yield "export", view.export()
        yield "log", view.log()
        yield "diff", view.diff()
        yield "proposals", view.proposals()
        yield "a session's digest", view.digest(query, session="talk")

    def everything(self, values: Values, calls: int) -> Iterator[tuple[str, object]]:
        """Make every kind of read, each with at most so many choices of arguments."""

        def pick(choices: Sequence[Any]) -> list[Any]:
            return self._chance.sample(choices, min(calls, len(choices)))

        query, docs = values["query"][-1], pick(values["doc"])
        for name in READS:
            yield name, list(answers(self.view, name, values, pick))
        yield from self._routes(query, docs, pick(values["id"]), values["since"][-1])
        yield from self._commands(query, values["when"][0])
        yield from self._tools(query, docs)

    def _routes(self, query: str, docs: list[str], ids: list[str], since: str) -> Iterator[tuple[str, object]]:
        job = {"topic": "plumbing", "at": "workspace"}
        bodies = {"digest": {"query": query}, "search": {"query": query}, "route": job, "approval": job}
        routes: Sequence[Any] = reading.router.routes
        for route in routes:
            if "POST" in route.methods:
                replies = [self._http.post(route.path, json=bodies.get(route.name, {"text": query}))]
            else:
                fills = ids if "{id}" in route.path else docs if "{" in route.path else [""]
                given = {"since": since} if route.name == "diff" else {}
                replies = [self._http.get(route.path.partition("{")[0] + fill, params=given) for fill in fills]
            # A refused request would show nothing, and so prove nothing.
            assert all(reply.status_code in (200, 400, 404) for reply in replies), (route.path, replies[0].text)
            yield route.path, [reply.text for reply in replies]

    def _commands(self, query: str, when: str) -> Iterator[tuple[str, object]]:
        """Run the commands that read for a user. The others are the owner's, who can open the files."""
        for command in (["digest", query], ["search", query], ["export"], ["--as-of", when, "export"]):
            out = io.TextIOWrapper(printed := io.BytesIO(), write_through=True)
            try:
                with redirect_stdout(out), redirect_stderr(out):
                    main(["-w", str(self._ws.path), "--now", self._clock().isoformat(), *command, "--user", USER])
            except SystemExit as ended:
                # A refused command would show nothing, and so prove nothing.
                assert not ended.code, (command, printed.getvalue())
            yield f"brain {command[0]}", printed.getvalue()

    def _tools(self, query: str, docs: list[str]) -> Iterator[tuple[str, object]]:
        tools, files, store = MemoryTools(self._ws, USER), MemoryTool(self.view), BrainStore(self.view)
        calls = [("digest", {"query": query}), ("search", {"query": query}), *(("read", {"doc": doc}) for doc in docs)]
        yield "the agent's tools, as MCP serves them", [tools.call(*call) for call in calls]
        yield "MCP's prompt", tools.consolidation(1)
        for path in ("/memories", *(f"/memories/{doc}.md" for doc in docs)):
            with suppress(ToolError):
                yield "the memory tool", files.call({"command": "view", "path": path})
        with suppress(BrainError):  # An item's header may be damaged.
            yield "the LangGraph store", [item.value for item in store.search((), query=query, limit=100)]
