"""Tokens, hosts, limits, and the server as a process."""

import http.client
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest
from server_support import add, edit, observe, ok, serving
from support import DOC, FILES, git, texts

from brain.server import guard, tenants
from brain.server.rate import Rate
from brain.server.replies import Refusal

ROOT = Path(__file__).parents[2]


@pytest.fixture
def ws(workspace_with):
    return workspace_with(FILES)


@pytest.fixture
def served(ws, clock):
    with serving(ws.path, clock, hosts=["memory.example"]) as served:
        yield served


@pytest.mark.slow
def test_every_route_but_health_needs_a_token(ws, served):
    paths = ok(served.client().get("/openapi.json"))["paths"]
    secret = served.secret(ws)
    for wrong in (None, "nonsense", secret[:-64] + "0" * 64):
        client = served.client(secret=wrong)
        answers = {
            path: client.request(method, re.sub(r"\{\w+\}", "x", path), content="{").status_code
            for path, methods in paths.items()
            for method in methods
        }
        assert {path: status for path, status in answers.items() if status != 401} == {"/health": 200}


def test_a_token_is_stored_hashed_outside_git_and_revoked_at_once(ws, served, brain_cli):
    made = json.loads(brain_cli("-w", ws.path, "token", "create", "--user", "theo", "--json").stdout)
    client = served.client(secret=made["token"])
    ok(edit(client, add(DOC, "Dog in the yard")))
    stored = b"".join(os.fsencode(file) + file.read_bytes() for file in ws.path.rglob("*") if file.is_file())
    assert made["token"][-64:].encode() not in stored
    assert "tokens" not in git(ws, "ls-files") + git(ws, "status", "--short")
    assert f"{made['id']}  theo: agent; user theo; public, private" in brain_cli("-w", ws.path, "token", "list").stdout
    assert brain_cli("-w", ws.path, "token", "revoke", made["id"]).exit_code == 0
    assert client.get("/v1/documents").status_code == 401
    assert brain_cli("-w", ws.path, "token", "revoke", made["id"]).exit_code == 1
    for wrong in (["--source", "boss"], ["--sensitivity", "secret"], ["--user", ""], ["--owner", "--user", "theo"]):
        assert brain_cli("-w", ws.path, "token", "create", *wrong).exit_code == 1


@pytest.mark.slow
def test_in_a_folder_a_token_opens_its_own_workspace_alone(ws, workspace_with, tmp_path, clock, monkeypatch):
    monkeypatch.setattr(tenants, "MAX_OPEN", 1)
    with serving(tmp_path, clock) as served:
        first = served.client(ws)
        shutil.copytree(ws.path, tmp_path / "a copy")
        later = workspace_with(FILES)
        for client, text in ((first, "One"), (served.client(later), "Two"), (first, "Three")):
            ok(edit(client, add(DOC, text)))
        assert (texts(ws)[2:], texts(later)[2:]) == (["One", "Three"], ["Two"])
        start, _, end = served.secret(ws).split(".")
        assert (
            served.client(secret=f"{start}.{served.secret(later).split('.')[1]}.{end}").get("/v1/log").status_code
            == 401
        )
        shutil.rmtree(ws.path)
        assert first.get("/v1/documents").status_code == 401


def test_host_and_origin_are_checked(ws, served):
    client = served.client(ws)

    def status(**headers):
        return client.get("/v1/documents", headers=headers).status_code

    assert [status(host=host) for host in ("localhost:1", "[::1]:1", "Memory.example")] == [200] * 3
    assert [status(host=host) for host in ("other.example", "localhost.other.example", "x@localhost", "[")] == [421] * 4
    assert status(origin=served.url) == status(host="memory.example", origin="https://memory.example") == 200
    assert [status(origin=origin) for origin in ("https://other.example", "null", "http://127.0.0.1:1")] == [403] * 3


def test_a_body_is_limited_in_size_and_time_even_in_chunks(ws, served, monkeypatch):
    client, headers = served.client(ws), {"Content-Type": "application/json"}
    largest = b"{}".ljust(guard.MAX_BODY_BYTES)
    for body, status in ((largest, 200), (largest + b" ", 413)):
        for content in (body, iter([body[:1000], body[1000:]])):
            assert client.post("/v1/digest", content=content, headers=headers).status_code == status
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.01)
    with closing(http.client.HTTPConnection(served.url.removeprefix("http://"))) as stalled:
        stalled.request("POST", "/v1/digest", headers={"Content-Length": "2"})
        assert stalled.getresponse().status == 408


def test_the_rate_is_limited_for_each_token(ws, clock):
    with serving(ws.path, clock, rate=1) as served:
        eager = served.client(ws)
        ok(eager.get("/v1/documents"))
        refused = eager.get("/v1/documents")
        assert refused.status_code == 429 and int(refused.headers["Retry-After"]) > 0
        ok(served.client(ws).get("/v1/documents"))


def test_the_allowance_refills_evenly_up_to_a_minutes():
    times = iter([0, 0, 0, 30, 30, 900, 900, 900])
    rate = Rate(2, lambda: next(times))
    for allowed in (2, 1, 2):
        for _ in range(allowed):
            rate.spend("key")
        with pytest.raises(Refusal):
            rate.spend("key")


def test_metrics_count_by_route_and_hold_nothing_a_caller_sent(ws, served):
    client = served.client(ws, user="walrus")
    ok(observe(client, "walrus"))
    for path in ("/v1/documents/walrus", "/v1/documents/walrus?walrus", "/walrus"):
        assert client.get(path).status_code == 404
    text = client.get("/metrics").text
    assert 'brain_requests_total{route="read",status="404"} 2' in text
    assert 'brain_request_seconds_bucket{route="observe",le="+Inf"} 1' in text
    assert "walrus" not in text


@contextmanager
def process(ws):
    command = [sys.executable, "-m", "brain", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=ws.path, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, httpx.URL(server.stdout.readline().split()[-1])
        finally:
            server.kill()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_a_first_run_gives_a_token_and_a_shutdown_finishes_a_write_that_has_begun(ws):
    body = json.dumps({"operations": [add(DOC, "Dog in the yard")]}).encode()
    with process(ws) as (server, url), socket.create_connection((url.host, url.port), 60) as begun:
        assert url.host == "127.0.0.1"
        head = [
            *("POST /v1/edits HTTP/1.1", "Host: localhost", "Content-Type: application/json", "Expect: 100-continue"),
            *(f"Authorization: Bearer {server.stdout.readline().split()[-1]}", f"Content-Length: {len(body)}", "", ""),
        ]
        begun.sendall("\r\n".join(head).encode())
        assert begun.recv(1000).startswith(b"HTTP/1.1 100")
        # The server closes an idle connection when its shutdown begins.
        with socket.create_connection((url.host, url.port), 60) as idle:
            idle.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert idle.recv(1000).startswith(b"HTTP/1.1 200")
            server.send_signal(signal.SIGTERM)
            while idle.recv(1000):
                pass
        begun.sendall(body)
        assert begun.recv(1000).startswith(b"HTTP/1.1 200")
        assert server.wait(60) == 0
    assert texts(ws)[-1] == "Dog in the yard"


def test_serve_says_what_is_in_its_way(ws, served, brain_cli, tmp_path):
    assert "is not a workspace" in brain_cli("-w", tmp_path / "nothing", "serve").stderr
    taken = brain_cli("-w", ws.path, "serve", "--port", httpx.URL(served.url).port)
    assert taken.exit_code == 1 and "choose another --port" in taken.stderr


def test_a_digest_does_not_import_the_server(ws):
    command = [sys.executable, "-X", "importtime", "-m", "brain", "-w", ws.path, "digest"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "brain.recall" in imported and not re.search(r"brain\.server|fastapi|uvicorn", imported)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_example_in_the_docs_runs(ws, served):
    (code,) = re.findall(r"```sh\n(TOKEN=.*?)```", (ROOT / "docs" / "http.md").read_text("utf-8"), re.S)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["sh", "-ec", code.replace("http://127.0.0.1:8377", served.url)]
    run = subprocess.run(
        command, cwd=ws.path, env=os.environ | {"PATH": path, "no_proxy": "*"}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert "The release moved to June" in run.stdout
