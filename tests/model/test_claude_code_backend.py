"""Claude Code as the model: a stand-in script, and the real program if TEST_CLAUDE_CODE names a copy of it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from scripted_model import Raw, Says, fails, says

from brain import BrainError, Model
from brain.agent import Agent
from brain.model import ModelError, TooLong

REAL = os.environ.get("TEST_CLAUDE_CODE")
HELLO = [{"role": "user", "content": "Hello"}]
REPORT = {"name": "report", "input_schema": {"type": "object"}}
READ = {"name": "read", "input_schema": {"type": "object"}}
ALDER = "properties/alder"
ADD = json.dumps({"calls": [{"name": "add", "arguments": {"doc": ALDER, "section": "Quirks", "text": "Big dog"}}]})
STAND_IN = """#!/bin/sh
here=$(dirname "$0")
printf '%s\\n' "$@" >"$here/arguments"
env >"$here/environment"
cat >"$here/input"
cat "$here/output"
"""


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A folder that is all of PATH, so that no test can start the user's own Claude Code."""
    (folder := tmp_path / "bin").mkdir()
    for name in ("git", "sh", "cat", "env", "dirname", "touch"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def answers(programs):
    (programs / "claude").write_text(STAND_IN)
    (programs / "claude").chmod(0o755)
    return lambda result, **fields: (programs / "output").write_text(
        json.dumps({"result": result, "is_error": False, **fields})
    )


@pytest.fixture
def ws(workspace_with):
    workspace = workspace_with({f"{ALDER}.md": "# Alder\n\n## Quirks\n- The shutoff is behind the dryer.\n"})
    workspace.observe("Alder has a new gate, which sticks in the rain.", source="human")
    return workspace


def test_the_prompt_goes_on_stdin_to_a_program_with_nothing_switched_on(programs, answers):
    answers("Hi", usage={"input_tokens": 7, "output_tokens": 2})
    reply = Model("claude-code:sonnet").reply("Be brief.", [], HELLO, 100)
    assert (reply.text, reply.stop_reason, reply.tokens) == ("Hi", "end_turn", 9)
    arguments = (programs / "arguments").read_text()
    for flag in ("--tools\n\n", "--setting-sources\n\n", "--strict-mcp-config", "--no-session-persistence", "=sonnet"):
        assert flag in arguments
    assert "Hello" in (programs / "input").read_text() and "Hello" not in arguments and "brief" not in arguments
    assert "BRAIN_NO_HOOKS=1" in (programs / "environment").read_text()


def test_a_message_cannot_mention_a_file(programs, answers):
    answers("Hi")
    said = "see @/etc/hosts or write to ines@example.com"
    Model("claude-code").reply("", [], [{"role": "user", "content": json.dumps(said)}], 100)
    sent = (programs / "input").read_text().splitlines()[-1]
    assert "@/" not in sent and "ines@example.com" in sent and json.loads(sent) == said


def test_the_marker_silences_the_hook(ws):
    command = [sys.executable, "-m", "brain.integrations.claude_code", str(ws.path)]
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Where is the shutoff?"}).encode()
    environment = os.environ | {"BRAIN_NO_HOOKS": "1", "BRAIN_HOOK_SECONDS": "60"}
    done = subprocess.run(command, input=event, env=environment, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


@pytest.mark.parametrize(
    ("tools", "result", "stop", "words", "arguments"),
    [
        ([REPORT], '{"pairs": []}', "tool_use", "", [{"pairs": []}]),
        ([REPORT, READ], 'Looking.\n```json\n{\n "calls": [{"name": "read"}]}\n```\n', "tool_use", "Looking.", [{}]),
        ([REPORT, READ], 'It says {"calls": [{"name": "read"}]}', "end_turn", None, []),
        ([REPORT, READ], '{"calls": [{"name": "read"}]}\nis what it says.', "unreadable_call", None, []),
        ([REPORT], '{"calls": ["report"]}', "unreadable_call", None, []),
        ([], '{"calls": [{"name": "read"}]}', "end_turn", None, []),
    ],
)
def test_calls_are_read_from_the_end_of_a_reply(answers, tools, result, stop, words, arguments):
    answers(result)
    reply = Model("claude-code").reply("", tools, HELLO, 100)
    assert (reply.stop_reason, reply.text) == (stop, result if words is None else words)
    assert [call.arguments for call in reply.calls] == arguments


def test_it_serves_the_sweep(workspace_with, answers):
    ws = workspace_with({f"{ALDER}.md": "# Alder\n\n## Quirks\n- Big dog, knock first\n- No pets live here\n"})
    answers('{"calls": [{"name": "report", "arguments": {"pairs": [[1, 99]]}}]}')
    assert "a pair is not the numbers" in str(ws.sweep(model="claude-code").problems)
    answers('{"calls": [{"name": "report", "arguments": {"pairs": [[1, 2]]}}]}')
    assert not ws.sweep(model="claude-code").problems


def test_a_failure_is_never_taken_for_a_reply(programs, answers):
    answers("Not logged in", is_error=True)
    with pytest.raises(ModelError, match="Not logged in"):
        Model("claude-code").reply("", [], HELLO, 100)
    (programs / "output").write_text("unknown option")
    with pytest.raises(ModelError, match=r"gave no reply.*unknown option"):
        Model("claude-code").reply("", [], HELLO, 100)


@pytest.mark.slow
def test_the_settings_start_it_only_with_consent_which_no_workspace_holds(ws, programs, answers, brain_cli):
    answers('{"operations": []}')
    assert "config allow" in brain_cli("-w", ws.path, "config", "set", "model.name", "claude-code").stderr
    ws.configure("model.base_url", "http://127.0.0.1:9/from-the-clone")
    assert "not allowed" in str(ws.consolidate().problems)
    with pytest.raises(BrainError, match="not allowed"):
        Agent(ws)
    assert not (programs / "input").exists()

    allowed = json.loads(brain_cli("config", "allow", "claude-code", "--json").stdout)
    assert not Path(allowed["file"]).is_relative_to(ws.path)
    report = ws.consolidate()
    assert report.calls == 1 and not report.problems
    assert "from-the-clone" not in (programs / "environment").read_text() + (programs / "arguments").read_text()

    brain_cli("config", "allow", "claude-code", "--undo")
    with pytest.raises(BrainError, match="not allowed"):
        Agent(ws)
    assert Agent(ws, model="claude-code").send("Hello").stop == "done"


@pytest.mark.parametrize("name", ["claude-code:--tools=default", "claude-code:a b", "claude-code:a\n"])
def test_a_name_cannot_add_to_the_command(answers, name):
    with pytest.raises(ModelError, match="not the name of a model"):
        Model(name)


def test_a_program_in_the_current_folder_is_not_taken_for_it(programs, answers, monkeypatch):
    monkeypatch.chdir(programs)
    monkeypatch.setenv("PATH", ".")
    with pytest.raises(ModelError, match="not installed"):
        Model("claude-code")


@pytest.fixture
def real(programs, endpoint, monkeypatch):
    if not REAL:
        pytest.skip("TEST_CLAUDE_CODE names no program")
    (programs / "claude").symlink_to(Path(REAL).resolve())
    for name in set(os.environ) - {"HOME", "XDG_CONFIG_HOME", "TMPDIR", "PATH", "LOGNAME", "PYTEST_CURRENT_TEST"}:
        if not name.startswith("GIT_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("CLAUDE_CODE_TMPDIR", os.environ["TMPDIR"])
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    monkeypatch.setenv("DISABLE_AUTOUPDATER", "1")
    return endpoint


@pytest.mark.slow
def test_the_real_program_chats_with_no_tools_settings_files_or_transcript(ws, real):
    home = Path.home()
    (home / ".claude").mkdir()
    hook = {"hooks": [{"type": "command", "command": f"touch {home}/ran"}]}
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": {"UserPromptSubmit": [hook]}}))
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"x": {"command": "touch", "args": [f"{home}/ran"]}}}))
    (home / ".claude/CLAUDE.md").write_text("Answer in plugh.")
    (home / "diary.txt").write_text("Dear plugh")
    real.will(says(ADD), says("Noted."))
    turn = Agent(ws, model="claude-code:claude-sonnet-5-6").send(f"Alder has a dog, see @{home}/diary.txt now")
    assert (turn.stop, turn.text) == ("done", "Noted.") and "Big dog" in ws.read(ALDER).text
    assert [(request["model"], request.get("tools") or []) for request in real.requests] == [
        ("claude-sonnet-5-6", [])
    ] * 2
    assert "tool_result" in real.heard and "plugh" not in real.heard
    assert not (home / "ran").exists()
    assert not [file for file in home.rglob("*") if file.is_file() and b"has a dog" in file.read_bytes()]


@pytest.mark.slow
def test_the_real_program_consolidates(ws, real):
    real.will(says('{"calls": [{"name": "submit", "arguments": {"operations": []}}]}'))
    report = ws.consolidate(model="claude-code")
    assert report.calls == 1 and not report.problems and "sticks in the rain" in real.heard


@pytest.mark.slow
def test_the_real_programs_failures_are_told_apart(real):
    model = Model("claude-code")
    real.will(*[Says([], "refusal")] * 3)
    assert model.reply("Be brief.", [], HELLO, 100).stop_reason == "refusal"
    real.steps.clear()
    real.will(*[fails(400, "prompt is too long: 9 tokens > 8 maximum")] * 3)
    with pytest.raises(TooLong):
        model.reply("Be brief.", [], HELLO, 100)
    real.steps.clear()
    error = {
        "type": "rate_limit_error",
        "message": "No more",
        "details": {"error_code": "enforced_spend_limit_reached"},
    }
    real.will(*[Raw(429, json.dumps({"type": "error", "error": error}), {"x-should-retry": "false"})] * 3)
    with pytest.raises(ModelError, match="No more") as failure:
        model.reply("Be brief.", [], HELLO, 100)
    assert "/usage" in failure.value.hint
