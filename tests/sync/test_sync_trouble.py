"""A remote that is silent or refuses holds up nothing else, and its reason is told."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from remotes import pre_receive, silent  # noqa: F401
from support import git, until

from brain import Add, BrainError
from brain.server import running
from brain.server.tenants import Tenants
from brain.store import transport

# ruff: noqa: F811

BINS = [Add("workspace", "Notes", "Bins go out on Monday")]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["git", "http", "ssh"])
def test_a_silent_remote_is_unreachable_and_no_process_is_left(workspace_with, silent, monkeypatch, kind):
    monkeypatch.setattr(transport, "ANSWER_SECONDS", 0.7)
    ws = workspace_with()
    silent.become_origin(ws.path, kind)
    synced = ws.sync()
    assert synced.status == "unreachable" and "no answer in" in synced.warnings[0]
    until(lambda: silent.hang_ups == silent.calls, 5)


@pytest.mark.slow
def test_a_killed_sync_takes_its_processes_along(workspace_with, silent):
    ws = workspace_with()
    silent.become_origin(ws.path, "ssh")
    with subprocess.Popen([sys.executable, "-m", "brain", "-w", ws.path, "sync"], stdin=subprocess.DEVNULL) as process:
        until(lambda: silent.calls, 60)
        process.kill()
    until(lambda: silent.hang_ups, 10)


@pytest.mark.slow
def test_a_server_syncs_writes_and_stops_while_other_remotes_are_silent(clones_of, silent, monkeypatch):
    monkeypatch.setattr(transport, "_STOPPING_SECONDS", 0)
    monkeypatch.setattr(transport, "ANSWER_SECONDS", 600)
    clones = clones_of(number=3)
    *stuck, fine = sorted(clones.all, key=lambda ws: ws.path)
    for ws in clones.all:
        ws.configure("sync.seconds", "1")
    for ws, kind in zip(stuck, ("git", "http"), strict=True):
        silent.become_origin(ws.path, kind)
    with running.syncing(Tenants(fine.path.parent)):
        until(lambda: silent.calls == 2, 30)
        assert stuck[0].edit(BINS).commit
        commit = fine.edit(BINS).commit
        until(lambda: git(clones.remote, "rev-parse", "main").strip() == commit, 30)
        assert (silent.calls, silent.hang_ups) == (2, 0)
    until(lambda: silent.hang_ups == 2, 5)


@pytest.mark.slow
def test_a_watch_stops_while_its_remote_is_silent(workspace_with, silent, monkeypatch):
    monkeypatch.setattr(transport, "_STOPPING_SECONDS", 0)
    ws, stop = workspace_with(), threading.Event()
    ws.configure("sync.seconds", "1")
    silent.become_origin(ws.path, "git")
    threading.Thread(target=lambda: until(lambda: silent.calls) and stop.set()).start()
    assert "no answer by shutdown" in str(list(ws.watch(stop)))


@pytest.mark.slow
def test_a_push_may_be_slow_as_long_as_the_remote_talks(clones_of, monkeypatch):
    monkeypatch.setattr(transport, "TRANSFER_SECONDS", 1)
    clones = clones_of(number=1)
    (ws,) = clones.all
    ws.edit(BINS)
    pre_receive(clones.remote, "sleep 60")
    assert ws.sync().status == "unreachable"
    pre_receive(clones.remote, "for n in 1 2 3 4 5 6 7; do echo checking; sleep 0.2; done")
    assert ws.sync().pushed == 1


def test_a_hooks_words_are_in_the_error_without_its_decoration(clones_of, brain_cli):
    clones = clones_of(number=1)
    (ws,) = clones.all
    ws.edit(BINS)
    pre_receive(
        clones.remote, r"printf '=====\n\033[31mOver quota: 12 GB\033[0m\nSee https://u:pw@host.invalid\n'; exit 1"
    )
    with pytest.raises(BrainError) as raised:
        ws.sync()
    said = "[remote rejected] (pre-receive hook declined): Over quota: 12 GB See https://host.invalid"
    assert raised.value.message == f"origin refused the push: {said}"


def test_a_host_that_grants_only_reading_refuses_and_is_not_unreachable(clones_of, brain_cli):
    (ws,) = clones_of(number=1).all
    ws.edit(BINS)
    git(ws, "config", "remote.origin.receivepack", "echo 'ERROR: this key is read-only' >&2; false")
    run = brain_cli("-w", ws.path, "sync")
    assert run.exit_code == 1 and "refused the push: ERROR: this key is read-only\n" in run.stderr


@pytest.mark.slow
def test_a_push_that_is_forbidden_over_http_gives_the_hosts_words(clones_of):
    class Forbidding(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 403 Forbidden\r\nContent-Type: text/plain\r\n\r\nThis project is archived.")

    (ws,) = clones_of(number=1).all
    ws.edit(BINS)
    with HTTPServer(("127.0.0.1", 0), Forbidding) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        git(ws, "config", "remote.origin.pushurl", f"http://127.0.0.1:{host.server_port}/memory.git")
        git(ws, "config", "http.proxy", "")
        with pytest.raises(BrainError, match=r"refused the push: This project is archived\..*403"):
            ws.sync()
        host.shutdown()
    assert ws.sync().status == "unreachable"


def test_a_clone_that_was_made_with_a_typo_in_its_settings_syncs_once_that_is_mended(clones_of, brain_cli, tmp_path):
    clones = clones_of(number=1)
    (ws,) = clones.all
    good = (ws.path / "brain.toml").read_text()
    for text, status in ((f"[digest\n{good}", 1), (good, 0)):
        (ws.path / "brain.toml").write_text(text)
        git(ws, "commit", "-am", "Settings")
        git(ws, "push")
        git(tmp_path, "clone", str(clones.remote), "late", check=False)
        run = brain_cli("-w", tmp_path / "late", "sync")
        assert (run.exit_code, "brain.toml" in run.stderr) == (status, bool(status))
