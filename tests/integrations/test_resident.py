"""The resident process, as hooks and `brain digest` meet it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import DOC, FILES, git, until

from brain.integrations.resident import client
from brain.store.locks import locked

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="it finds processes in /proc")]
PYTHON = [sys.executable, "-P"]
QUESTION = "Where is the shutoff at Alder?"


@pytest.fixture
def ws(workspace_with, monkeypatch):
    monkeypatch.setenv("BRAIN_HOOK_SECONDS", "60")
    workspace = workspace_with(FILES | {"workspace.md": "## Notes\n- No deploys on Fridays\n"})
    workspace.configure("memory.consolidate_minutes", "0")
    yield workspace
    shutil.rmtree(workspace.path, ignore_errors=True)
    until(lambda: not processes(), 30)


def hook(ws, name="UserPromptSubmit", variables=(), **fields):
    sent = json.dumps({"hook_event_name": name, "session_id": "s1", **fields})
    command = [*PYTHON, "-m", "brain.integrations.claude_code", ws.path]
    run = subprocess.run(command, input=sent, env=os.environ | dict(variables), capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout


def processes():
    """Map each resident process and worker of this test to its parent."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            is_resident = b"brain.cli.resident" in (folder / "cmdline").read_bytes()
            if is_resident and f"HOME={os.environ['HOME']}\0".encode() in (folder / "environ").read_bytes():
                found[int(folder.name)] = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
        except OSError:
            continue
    return found


def servers():
    found = processes()
    return {pid for pid, parent in found.items() if parent not in found}


def journal(ws):
    return "".join(file.read_text() for file in ws.path.glob("_journal/*/*.jsonl"))


def test_racing_hooks_leave_one_server_with_a_private_socket(ws):
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda id: hook(ws, prompt=f"{QUESTION} {id}", session_id=id), "abc"))
    assert all("dryer" in answer for answer in answers) and journal(ws).count(QUESTION) == 3
    until(lambda: len(servers()) == 1, 30)
    path, first = Path(client.socket_path(ws.path)), servers()
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    (ws.path / f"{DOC}.md").write_text((ws.path / f"{DOC}.md").read_text().replace("dryer", "boiler"))
    assert "boiler" in hook(ws, prompt=QUESTION) and servers() == first


def test_a_late_briefing_goes_with_the_next_prompt_and_late_lines_come_again(ws):
    at_once = {"BRAIN_HOOK_SECONDS": "0"}
    late = json.loads(hook(ws, "SessionStart", at_once))
    assert "next prompt" in late["systemMessage"] and "not loaded" in str(late["hookSpecificOutput"])
    assert "was late" in hook(ws, variables=at_once, prompt=QUESTION)
    until(lambda: QUESTION in journal(ws), 30)
    assert "Fridays" not in hook(ws, prompt="hello", session_id="s2") + hook(ws, prompt="hello", agent_id="a1")
    answer = hook(ws, prompt="Alder, and a deploy")
    assert "lasting memory" in answer and (answer.count("Fridays"), answer.count("dryer")) == (1, 1)
    again = hook(ws, prompt="Alder, and a deploy")
    assert not any(word in again for word in ("lasting memory", "Fridays", "dryer"))


def test_it_survives_bad_requests_a_stop_and_a_kill(ws, monkeypatch):
    hook(ws, "SessionStart")
    (server,) = servers()
    for data in (b"", b"GET / HTTP/1.0\r\n\r\n", b"\0\0\0\1N", b"\0\0\0\2{0"):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(client.socket_path(ws.path))
            connection.sendall(data)
    assert "dryer" in hook(ws, prompt=QUESTION, session_id="a") and servers() == {server}
    os.kill(server, signal.SIGSTOP)
    try:
        assert "dryer" in hook(ws, prompt="Alder, while it is stopped", session_id="b")
    finally:
        os.kill(server, signal.SIGKILL)
    until(lambda: not processes(), 30)
    assert "dryer" in hook(ws, prompt=QUESTION, session_id="c") and len(servers()) == 1
    assert journal(ws).count("while it is stopped") == 1


def test_a_slow_job_holds_up_no_other_and_a_large_event_is_not_lost(ws):
    with locked(ws.path / ".brain" / "journal.lock"):
        hook(ws, "PostToolUse", {"BRAIN_HOOK_SECONDS": "0"}, tool_name="Grep", tool_response="x" * 2_000_000)
        until(lambda: client.socket_path(ws.path) and len(processes()) > 1, 30)
        hook(ws, "PostToolUse", tool_name="Glob", tool_response="x" * 2_000_000)
        assert "Fridays" in hook(ws, "SessionStart") and not journal(ws)
    until(lambda: "Grep" in journal(ws) and "Glob" in journal(ws), 30)


def test_an_erasure_by_another_process_ends_it(ws):
    assert "dryer" in hook(ws, prompt=QUESTION)
    assert ws.erase("dryer").status == "erased"
    until(lambda: not processes(), 30)
    assert "dryer" not in hook(ws, prompt=QUESTION, session_id="s2")


def test_each_request_brings_its_environment_and_its_clock(ws):
    ws.configure("memory.consolidate_minutes", "30")
    for name, variables in (
        ("First", {"GIT_AUTHOR_NAME": "First"}),
        ("Second", {"GIT_AUTHOR_NAME": "Second"}),
        ("noor", {}),
    ):
        (ws.path / "workspace.md").write_text(f"## Notes\n- Saved by {name}\n")
        ws.observe(f"{name} has a dog", source="human", kind="fact", about=DOC)
        hook(ws, "SessionEnd", variables)
        until(lambda name=name: f"{name} has a dog" in (ws.path / f"{DOC}.md").read_text(), 30)
        assert git(ws, "log", "-1", "--format=%an", "--", "workspace.md").strip() == name
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Hello"}).encode()
    request = client.new_request("hook", workspace=str(ws.path), event=event, time=1_900_000_000)
    assert client.hand_over(ws.path, request, 30)
    until(lambda: "2030-03-17T17:46" in journal(ws), 30)


def test_an_upgrade_is_noticed(ws, tmp_path, monkeypatch):
    shutil.copytree(client.PACKAGE, tmp_path / "installed" / "brain")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    assert "Hook" not in hook(ws, "SessionStart")
    answers = tmp_path / "installed/brain/integrations/claude_code/answers.py"
    answers.write_text(answers.read_text().replace("hookEventName", "newHookEventName"))
    assert "newHook" in hook(ws, "SessionStart")


def test_it_exits_when_idle(ws):
    code = (
        "from brain.integrations.resident import installation, server; import sys; server.IDLE_SECONDS = 0.1\n"
        "server.Server.start(sys.argv[1], print, installation.Installation(), print).run()"
    )
    subprocess.run([*PYTHON, "-c", code, ws.path], check=True, timeout=60)
    assert not Path(client.socket_path(ws.path)).exists()


def test_the_hook_works_without_a_private_folder(ws, monkeypatch):
    folder = Path(client.socket_path(ws.path, create=True)).parent
    folder.chmod(0o777)
    assert "dryer" in hook(ws, prompt=QUESTION) and not list(folder.iterdir())
    until(lambda: not processes(), 30)
    monkeypatch.setenv("TMPDIR", str(folder))
    (deep := folder / ("x" * 100)).mkdir()
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(deep))
    assert Path(client.socket_path(ws.path, create=True)).parent.parent == folder


def test_a_digest_is_the_same_from_the_resident_process(ws, brain_cli, monkeypatch):
    (ws.path / "broken.md").write_text("---\nname: [\n---\n- A café\n")
    hook(ws, "SessionStart")
    monkeypatch.chdir(ws.path / Path(DOC).parent)
    for arguments, is_forwarded in (
        (["digest", QUESTION, "--explain", "--now", "2026-03-02"], True),
        (["-w", "..", "digest", "--about", "broken", "--json", "--now=2026-03-02"], True),
        (["digest", "zebra", "--budget", "0"], True),
        (["digest", "--now", "soon"], False),
    ):
        run = subprocess.run([*PYTHON, "-X", "importtime", "-m", "brain", *arguments], capture_output=True, text=True)
        errors = "".join(line for line in run.stderr.splitlines(True) if not line.startswith("import time:"))
        direct = brain_cli(*arguments)
        assert (run.returncode, run.stdout, errors) == (direct.exit_code, direct.stdout, direct.stderr)
        assert ("typer" not in run.stderr) == is_forwarded


def test_a_conclusion_is_kept_though_the_hook_does_not_wait(ws, tmp_path):
    for cause in ("cold", "warm"):
        reply = f"The root cause was a {cause} cache in the loader. I fixed it by clearing the cache on start."
        hook(ws, "Stop", {"BRAIN_HOOK_SECONDS": "0"}, last_assistant_message=reply, cwd=str(tmp_path), prompt_id=cause)
        until(lambda cause=cause: f"{cause} cache" in journal(ws), 30)
    assert "Fridays" in hook(ws, "SubagentStart", agent_id="a1")
