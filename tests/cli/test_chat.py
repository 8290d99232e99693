"""`brain chat`, from its arguments to the commit."""

import json
import os
import subprocess
import sys

import pytest
from scripted_model import calls, fails, says

ALDER = "properties/alder"


@pytest.fixture
def ws(workspace_with):
    return workspace_with({f"{ALDER}.md": "# Alder\n\n## Quirks\n- The shutoff is behind the dryer.\n"})


@pytest.fixture
def chat(ws, endpoint, brain_cli):
    command = ("-w", str(ws.path), "chat", "--model", "scripted", "--base-url", endpoint.url)
    return lambda *arguments, input=None: brain_cli(*command, *arguments, input=input)


def add_dog():
    return calls("add", doc=ALDER, section="Quirks", text="Dog in the yard", quote="has a dog")


def test_a_key_alone_switches_nothing_on(ws, endpoint, brain_cli, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint.url)
    result = brain_cli("-w", str(ws.path), "chat", "Hello")
    assert result.exit_code == 1 and "brain config set model.name" in result.stderr
    assert (endpoint.requests, ws.search("Hello")) == ([], [])


@pytest.mark.parametrize(("flags", "model"), [((), "configured"), (("--model", "flagged"), "flagged")])
def test_the_model_comes_from_the_settings_unless_a_flag_names_another(ws, endpoint, brain_cli, flags, model):
    brain_cli("-w", str(ws.path), "config", "set", "model.name", "configured")
    brain_cli("-w", str(ws.path), "config", "set", "model.base_url", endpoint.url)
    assert ws.config.base_url == endpoint.url
    endpoint.will(says("Hi."))
    brain_cli("-w", str(ws.path), "chat", "Hello", *flags)
    assert [request["model"] for request in endpoint.requests] == [model]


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


def move_shutoff(ws):
    return calls("replace", id=ws.read(ALDER).entries[0].id, text="The shutoff is outside.")


def test_a_piped_yes_approves_nothing(ws, endpoint, chat):
    endpoint.will(move_shutoff(ws), says("It waits."), says("Yes to what?"))
    assert chat(input="The shutoff moved.\nyes\n").exit_code == 0
    assert len(ws.proposals()) == 1 and "outside" not in ws.read(ALDER).text


def test_streamed_words_keep_their_lines_and_lose_their_control_codes(endpoint, chat):
    endpoint.will(says("Four\nline\n\x1b]0;s\x07 and more"))
    assert chat("Hello").stdout == "Four\nline\n]0;s and more\n"


@pytest.fixture
def at_a_terminal(ws, endpoint):
    if sys.platform == "win32":
        pytest.skip("needs a pseudo-terminal")
    keyboard, terminal = os.openpty()
    command = [sys.executable, "-m", "brain", "-w", ws.path, "chat", "--model", "scripted", "--base-url", endpoint.url]

    def run(keys):
        os.write(keyboard, keys + b"\x04")
        return subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=120)

    yield run
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.slow
def test_at_a_terminal_a_failed_turn_can_be_tried_again(endpoint, at_a_terminal):
    endpoint.will(fails(400, "too long"), says("Second."))
    result = at_a_terminal(b"One\nTwo\n")
    assert (result.returncode, result.stdout) == (0, "Second.\n")
    assert "too long" in result.stderr and "hint" in result.stderr


@pytest.mark.slow
def test_at_a_terminal_the_person_is_asked_until_they_settle_it(ws, endpoint, at_a_terminal):
    endpoint.will(*[step for _ in range(3) for step in (move_shutoff(ws), says("I see."))])
    result = at_a_terminal(b"It moved.\n\nIt moved.\nn\nIt did move.\nY\n")
    assert result.stderr.count('to "The shutoff is outside."? [y]es') == 3
    later, no, yes = (result["content"] for result in endpoint.results)
    assert "waits" in later and "said no" in no and "said yes" in yes
    assert [(entry.text, entry.origin) for entry in ws.read(ALDER).entries] == [("The shutoff is outside.", "stated")]
