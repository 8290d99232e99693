"""Two conversations in the Claude Code that TEST_CLAUDE_CODE names, with a scripted model and invented facts."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

import pytest
from coding_agents import ASKED_FOR, BRIEFED, CLIENTS, OFFLINE, Machine
from scripted_model import ScriptedModel, calls, says

from brain import Workspace

REAL = os.environ.get("TEST_CLAUDE_CODE")
# Only a failure waits this long.
PATIENCE = 180
CORRECTION, LEARNED = "no, use pnpm not npm", "Install packages with pnpm, never with npm"
CONCLUSION = "The build failed because the lock file was stale."
FOR_THE_TASK = "The egret queue is drained with make drain"
FOR_THE_FILE = "Handlers return a Problem, and never raise"
# Written by hand, so that the briefing holds none of them for being recent.
DOCUMENTS = {
    "workspace.md": f"# Workspace\n\n## Notes\n- {BRIEFED}\n",
    "heron.md": f"- {ASKED_FOR}\n",
    "egret.md": f"- {FOR_THE_TASK}\n",
    "handlers.md": f"---\npaths: ['*.py']\n---\n- {FOR_THE_FILE}\n",
}


class Model(ScriptedModel):
    """Plays its steps in the conversation. Calls without tools, which come at any time, are the back end's."""

    def __init__(self):
        super().__init__()
        self.background = []

    def answer(self, request):
        if request.get("tools"):
            return super().answer(request)
        self.background.append(heard := json.dumps(request))
        line = {"op": "add", "document": "workspace", "section": "Notes", "text": LEARNED, "quote": CORRECTION}
        operations = [line] if CORRECTION in heard and LEARNED not in heard else []
        return self.render(
            request, says(json.dumps({"calls": [{"name": "submit", "arguments": {"operations": operations}}]}))
        )

    def faults(self, request):
        """How Claude Code builds its requests is not ours to check."""
        return iter(())


class Conversation:
    """Talks to `claude -p` in JSON lines, and says yes to each form."""

    def __init__(self, process, model):
        self._process, self._model, self.forms = process, model, []

    def say(self, prompt, *steps):
        """Return the text of each request that the turn made."""
        before = len(self._model.requests)
        self._model.will(*steps)
        self._send(type="user", message={"role": "user", "content": prompt})
        result = self._read_to("result")
        assert not result["is_error"] and not result["permission_denials"] and not self._model.steps
        return [json.dumps(request) for request in self._model.requests[before:]]

    def has_tools(self):
        self._send(type="control_request", request_id=str(time.monotonic()), request={"subtype": "mcp_status"})
        servers = self._read_to("control_response")["response"]["response"]["mcpServers"]
        assert {server["status"] for server in servers} <= {"pending", "connected"}
        return [server["status"] for server in servers] == ["connected"]

    def _send(self, **message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def _read_to(self, kind):
        for message in map(json.loads, self._process.stdout):
            if message["type"] == kind:
                return message
            if message["type"] == "control_request":
                assert message["request"]["subtype"] == "elicitation"
                self.forms.append(message["request"]["message"])
                yes = {"action": "accept", "content": {"apply": True}}
                response = {"subtype": "success", "request_id": message["request_id"], "response": yes}
                self._send(type="control_response", response=response)
        pytest.fail(f"Claude Code ended before its {kind}")


@contextmanager
def conversation(machine, folder, model):
    command = ["claude", "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    options = {"cwd": machine.root / folder, "env": machine.variables, "encoding": "utf-8"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        (watchdog := threading.Timer(2 * PATIENCE, process.kill)).start()
        try:
            # On a loaded machine Claude Code would start the turn without waiting for the server.
            until((talk := Conversation(process, model)).has_tools)
            yield talk
            process.communicate()
        finally:
            watchdog.cancel()
            process.kill()


def until(look):
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return found


@pytest.mark.slow
@pytest.mark.skipif(not REAL, reason="TEST_CLAUDE_CODE names no copy of Claude Code")
def test_claude_code_is_briefed_learns_and_remembers_in_another_worktree(request, tmp_path):
    if not os.environ.get("IS_OFFLINE"):
        if shutil.which("unshare") and not subprocess.run([*OFFLINE, "true"], capture_output=True).returncode:
            run_offline(request, tmp_path)
            return
        warnings.warn("this machine gives no network namespace, so Claude Code runs with its network", stacklevel=1)
    with Model() as model:
        machine = machine_with_claude_code(tmp_path, model)
        with Workspace.open(machine.connect("app", "claude-code")) as ws:
            for setting in (("set", "model.name"), ("allow",)):
                machine.run("app", sys.executable, "-m", "brain", "config", *setting, "claude-code")
            for path, text in DOCUMENTS.items():
                (ws.path / path).write_text(text)
            with conversation(machine, "app", model) as talk:
                first_conversation(talk, ws, model)
            machine.git("app", "worktree", "add", "../feature")
            (tmp_path / "feature/api.py").write_text("def handle(): ...\n")
            with conversation(machine, "feature", model) as talk:
                second_conversation(talk, ws, tmp_path / "feature")
    assert model.refused == [] and not machine.git("app", "status", "--porcelain")


def run_offline(request, tmp_path):
    """The endpoint has to be inside the namespace too, so the whole test is run again there."""
    options = ["-n0", "-m", "", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'offline'}"]
    command = [*OFFLINE, sys.executable, "-m", "pytest", request.node.nodeid, *options]
    done = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout + done.stderr


def machine_with_claude_code(root, model):
    machine = Machine(root)
    # First on the path, so that the back end finds this copy and no other.
    (root / "bin").mkdir()
    (root / "bin/claude").symlink_to(Path(REAL).resolve(strict=True))
    machine.variables |= CLIENTS["claude-code"].variables_for(model.url) | {
        "PATH": f"{root}/bin:{machine.variables['PATH']}",
        "MCP_TIMEOUT": str(PATIENCE * 1000),
        # Deleted after the test, which ends the resident process.
        "XDG_RUNTIME_DIR": os.environ["XDG_RUNTIME_DIR"],
    }
    return machine


def origins(ws):
    return {entry.text: entry.origin for entry in ws.read("workspace").entries}


def first_conversation(talk, ws, model):
    note = {"doc": "workspace", "section": "Notes", "text": "Linting takes plover", "quote": "we lint with plover"}
    asked, _ = talk.say(
        "How is the heron cache cleared? Note that we lint with plover", calls("mcp__brain__add", **note), says("Done.")
    )
    assert BRIEFED in asked and ASKED_FOR in asked and FOR_THE_TASK not in asked
    assert origins(ws)["Linting takes plover"] == "stated"

    talk.say(CORRECTION, says("OK."))
    assert until(lambda: origins(ws).get(LEARNED)) == "stated"
    assert any(CORRECTION in heard for heard in model.background)

    talk.say("Why did the build fail?", says(f"{CONCLUSION} Shall I go on?"))
    [kept] = until(lambda: [json.loads(line) for line in ws.export().splitlines() if CONCLUSION in line])
    assert (kept["text"], kept["source"]) == (CONCLUSION, "agent")


def second_conversation(talk, ws, folder):
    asked, read = talk.say("Hello", calls("Read", file_path=str(folder / "api.py")), says("Hello."))
    assert LEARNED in asked and "Linting takes plover" in asked and CONCLUSION in asked
    assert FOR_THE_FILE not in asked and FOR_THE_FILE in read

    [line] = [entry for entry in ws.read("workspace").entries if entry.text == BRIEFED]
    talk.say("Tidy the notes", calls("mcp__brain__replace", id=line.id, text="No deploys on Mondays"), says("Done."))
    [form] = talk.forms
    assert BRIEFED in form and "No deploys on Mondays" in form
    assert BRIEFED not in origins(ws) and "No deploys on Mondays" in origins(ws) and not ws.proposals()

    task = {"description": "Look", "prompt": "Find out how the egret queue is drained", "run_in_background": False}
    parent, subagent, _ = talk.say("Look into the backlog", calls("Agent", **task), says("Found."), says("Done."))
    assert FOR_THE_TASK not in parent and "Look into the backlog" not in subagent
    assert LEARNED in subagent and FOR_THE_TASK in subagent
