"""`brain chat`, from its arguments to the commit."""

import json
import os
import subprocess
import sys

import pytest
from scripted_model import ScriptedModel, calls, fails, says

ALDER = "properties/alder"


@pytest.fixture
def ws(workspace_with):
    return workspace_with({f"{ALDER}.md": "# Alder\n\n## Quirks\n- The shutoff is behind the dryer.\n"})


@pytest.fixture
def endpoint():
    with ScriptedModel() as endpoint:
        yield endpoint
    assert endpoint.refused == []


@pytest.fixture
def chat(ws, endpoint, brain_cli):
    command = ("-w", str(ws.path), "chat", "--model", "scripted", "--base-url", endpoint.url)
    return lambda *arguments, input=None: brain_cli(*command, *arguments, input=input)


def add_dog():
    return calls("add", document=ALDER, section="Quirks", text="Dog in the yard", quote="has a dog")


def test_a_key_alone_switches_nothing_on(ws, endpoint, brain_cli, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint.url)
    result = brain_cli("-w", str(ws.path), "chat", "Hello")
    assert result.exit_code == 1 and "brain config set model.name" in result.stderr
    assert (endpoint.requests, ws.search("Hello")) == ([], [])


def test_the_model_comes_from_the_settings_unless_a_flag_names_another(ws, endpoint, brain_cli):
    brain_cli("-w", str(ws.path), "config", "set", "model.name", "configured")
    brain_cli("-w", str(ws.path), "config", "set", "model.base_url", endpoint.url)
    assert ws.config.base_url == endpoint.url
    endpoint.will(says("Hi."), says("Hi."))
    brain_cli("-w", str(ws.path), "chat", "Hello")
    brain_cli("-w", str(ws.path), "chat", "Hello", "--model", "flagged")
    assert [request["model"] for request in endpoint.requests] == ["configured", "flagged"]


def test_one_message_shows_the_edit_and_then_the_reply(ws, endpoint, chat):
    endpoint.will(add_dog(), says("Noted [/bold] for Alder."))
    result = chat("Alder has a dog.")
    assert result.exit_code == 0
    assert result.stdout.index("Dog in the yard") < result.stdout.index("Noted [/bold] for Alder.")
    assert ws.read(ALDER).entries[-1].origin == "stated"


def test_json_holds_the_whole_turn(endpoint, chat):
    endpoint.will(add_dog(), says("Noted."))
    turn = json.loads(chat("Alder has a dog.", "--json").stdout)
    assert (turn["text"], turn["stop"], turn["changes"][0]["status"]) == ("Noted.", "done", "applied")


def test_piped_lines_are_turns_of_one_conversation(endpoint, chat):
    endpoint.will(says("First."), says("Second."))
    result = chat(input="One\n\nTwo\n")
    assert (result.exit_code, result.stdout.split()) == (0, ["First.", "Second."])
    assert [len(request["messages"]) for request in endpoint.requests] == [1, 3]


def test_piped_bytes_that_are_not_text_do_not_end_the_conversation(endpoint, chat):
    endpoint.will(says("First."))
    assert chat(input=b"caf\xe9\n").stdout == "First.\n"


def test_a_failed_turn_ends_a_script(endpoint, chat):
    endpoint.will(fails(401, "bad key"), says("Second."))
    result = chat(input="One\nTwo\n")
    assert (result.exit_code, result.stdout, len(endpoint.requests)) == (1, "", 1)
    assert "bad key" in result.stderr and "ANTHROPIC_API_KEY" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_at_a_terminal_a_failed_turn_can_be_tried_again(ws, endpoint):
    endpoint.will(fails(400, "too long"), says("Second."))
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"One\nTwo\n\x04")
    command = [sys.executable, "-m", "brain", "-w", ws.path, "chat", "--model", "scripted", "--base-url", endpoint.url]
    result = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert (result.returncode, result.stdout) == (0, "Second.\n")
    assert "too long" in result.stderr and "hint" in result.stderr
