"""Reads that the server hands to a reader process."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from server_support import add, edit, observe, ok, serving
from support import until

from brain import Workspace
from brain.server import readers, tokens

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="there are no readers on Windows")]
NOTES = """# Alder

## Notes
- The boiler is in the cellar
- The boiler room's code is 4471 #sensitive
- The boiler is off for repairs (until 2020-02-01)
"""
READS = [
    ("POST", "/v1/digest", {"query": "boiler"}),
    ("POST", "/v1/search", {"query": "boiler"}),
    ("POST", "/v1/triage", {"text": "No heat at Alder"}),
    ("GET", "/v1/documents/alder", None),
]


def clock():
    return datetime(2020, 1, 15, tzinfo=UTC)


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture
def ws(tmp_path):
    with Workspace.create(tmp_path / "w", clock=clock) as workspace:
        (workspace.path / "alder.md").write_text(NOTES, encoding="utf-8")
        workspace.edit([])
        yield workspace


@pytest.fixture
def in_server(monkeypatch):
    """List the digests that the server's own process builds."""
    built, digest = [], Workspace.digest
    monkeypatch.setattr(Workspace, "digest", lambda self, **given: built.append(given) or digest(self, **given))
    monkeypatch.setattr(readers, "spare_cores", lambda: 1)
    monkeypatch.setattr(readers, "_QUEUED", 2)
    return built


@contextmanager
def busy(served, client, monkeypatch):
    """Keep one read in the server's own process until a reader is up, and yield the reader's process id."""
    begun, done = threading.Event(), threading.Event()
    monkeypatch.setattr(Workspace, "mentions", lambda *_, **__: (begun.set(), done.wait(120)))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(client.post, "/v1/mentions", json={"text": "Alder"})
        try:
            begun.wait(60)
            ask(client), ask(client)
            until(lambda: served.app.state.readers.ready, 60)
            yield served.app.state.readers.ready[0].process.pid
        finally:
            done.set()


def ask(client, **fields):
    return ok(client.post("/v1/digest", json={"query": "boiler", **fields}))["text"]


def test_a_reader_answers_as_the_server_does_and_within_the_same_limits(ws, in_server, monkeypatch):
    with serving(ws.path, clock) as served:
        agent, owner = served.client(ws), served.client(ws, owner=True)

        def answers():
            return [ok(c.request(method, path, json=body)) for c in (agent, owner) for method, path, body in READS]

        expected = answers()
        assert not served.app.state.readers.ready
        with busy(served, owner, monkeypatch) as pid:
            in_server.clear()
            assert answers() == expected
            assert "off for repairs" in ask(agent)
            assert ("4471" in ask(agent), "4471" in ask(owner)) == (False, True)

            ok(edit(owner, add("alder", "The boiler was serviced", "Notes")))
            ok(observe(agent, "The boiler hums"))
            (file := ws.path / "alder.md").write_text(file.read_text("utf-8").replace("cellar", "attic"), "utf-8")
            assert all(word in ask(agent) for word in ("serviced", "hums", "attic"))
            assert not in_server

            assert "attic" in ask(agent, session="s")
            assert "attic" not in ask(agent, session="s")
            assert len(in_server) == 2
            assert "did you mean" in agent.get("/v1/documents/aldr").json()["hint"]
            assert 'route="search",status="200"} 4' in agent.get("/metrics").text
            tokens.revoke(ws.path, next(token.id for token in tokens.listed(ws.path) if not token.owner))
            assert agent.post("/v1/digest", json={}).status_code == 401
    assert not is_running(pid)


def test_an_erasure_ends_the_reader_and_a_killed_one_costs_no_answer(ws, in_server, monkeypatch):
    with serving(ws.path, clock) as served:
        client = served.client(ws)
        with busy(served, client, monkeypatch) as pid:
            assert "cellar" in ask(client)
            ws.erase(text="in the cellar")
            assert "cellar" not in ask(client)
            until(lambda: not is_running(pid), 60)

            until(lambda: ask(client) and served.app.state.readers.ready, 60)
            reader = served.app.state.readers.ready[0]
            os.kill(reader.process.pid, signal.SIGSTOP)
            with ThreadPoolExecutor(1) as pool:
                answer = pool.submit(ask, client)
                until(lambda: reader.waiting, 60)
                os.kill(reader.process.pid, signal.SIGKILL)
                assert "off for repairs" in answer.result()


def test_the_page_is_loaded_only_when_it_is_asked_for(ws):
    with serving(ws.path, clock) as served:
        client, before = served.client(ws), len(served.app.routes)
        assert "cellar" in ask(client)
        assert len(served.app.routes) == before
        with ThreadPoolExecutor(4) as pool:
            pages = list(pool.map(client.get, ["/"] * 4))
        assert all("text/html" in page.headers["content-type"] for page in pages)
        assert len(served.app.routes) > before
