"""Reading a scenario, running it from the command line, and what a failure shows."""

import json
from pathlib import Path

import pytest
from scripted_model import ScriptedModel, says

from brain import BrainError
from brain.scenarios import assert_scenario, run_scenario
from brain.scenarios.loading import MAX_BYTES, MAX_STEPS

HEAD = "about: A test\nfiles: {workspace.md: '- Parking is in Lot C'}\nsteps:\n"
PROBE = "  - recalled: {has: Lot C}\n"


@pytest.fixture
def scenario(tmp_path):
    def write(text, name="one.yaml"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write


FAULTS = [
    ("", 1, "empty"),
    (b"about: x\n\x81", 2, "not UTF-8"),
    ("about: x\n\x01", 2, "control character"),
    ("#" * MAX_BYTES + "\n", 1, "bytes"),
    (HEAD + PROBE * (MAX_STEPS + 1), MAX_STEPS + 4, "steps"),
    (HEAD + "  - a: b: c\n", 4, "not valid YAML"),
    (HEAD + "  - " + "[" * 5000, 4, "nested"),
    (HEAD + "  - &a consolidate\n  - *a\n", 5, "aliases"),
    (HEAD + "  - !!python/name:os.getcwd\n", 4, "tags"),
    (HEAD + "  - consolidate\n", 4, "no probe"),
    (HEAD + "  - recaled: {has: x}\n", 4, "did you mean 'recalled'"),
    (HEAD + "  - recalled:\n      has: x\n      lack: y\n", 6, "did you mean 'lacks'"),
    (HEAD + "  - recalled:\n      has: x\n      has: y\n", 6, "twice"),
    (HEAD + "  - recalled: {query: x, has: []}\n", 4, "nothing"),
    (HEAD + "  - recalled: {has: ''}\n", 4, "empty"),
    (HEAD + "  - recalled: {has: [[Marlow]]}\n", 4, "quotes"),
    (HEAD + "  - recalled: {lacks: Parkng}\n", 4, "sure to be absent"),
    (HEAD + "  - recalled: {has: x, budget: lots}\n", 4, "whole number"),
    (HEAD + "  - recalled: {has: x}\n    day: 3\n", 4, "one thing"),
    (HEAD + PROBE + "  - observe: hello\n", 5, "'source' is missing"),
    (HEAD + PROBE + "  - route: plumbing\n", 5, "needs a choice"),
    (HEAD + PROBE + "  - day: 5\n  - day: 4\n", 6, "go back"),
    (HEAD + PROBE + "  - day: 2026-02-30\n", 5, "as a day"),
    (HEAD + PROBE + "  - workspace: other\n", 5, "unknown workspace"),
    (HEAD + "  - called: {tool: mail, times: 0}\n", 4, "unknown tool"),
    (HEAD + PROBE + "  - chat:\n      say: x\n      calls:\n        - add: {dog: x}\n", 8, "no argument named 'dog'"),
    (HEAD + PROBE + "  - hand_edit: {file: ../x.md, new: x}\n", 5, "cannot write"),
    (HEAD + PROBE + "  - hand_edit: {file: .git/x.md, new: x}\n", 5, "cannot write"),
    (HEAD + PROBE + "  - hand_edit: {file: brain.toml, new: x}\n", 5, "cannot write"),
    (HEAD + PROBE + "settings: {model.name: x}\n", 1, "cannot set"),
    (HEAD + PROBE + "sources: {a: {source: record, versions: {9: x}}}\n", 5, "never reaches"),
]


@pytest.mark.parametrize(("text", "line", "cause"), FAULTS, ids=[cause for *_, cause in FAULTS])
def test_a_fault_names_its_file_line_and_cause(scenario, text, line, cause):
    file = scenario(text)
    with pytest.raises(BrainError) as caught:
        run_scenario(file)
    assert (caught.value.path, caught.value.line) == (str(file), line)
    assert cause in f"{caught.value.message} {caught.value.hint}"


def test_values_stay_as_typed_and_match_whole(scenario):
    steps = "  - observe: {text: 02134, key: no, kind: fact, source: human}\n  - consolidate\n"
    outcome = run_scenario(scenario(HEAD + steps + "  - written: {has: 'no: 02134'}\n  - written: {has: 213}\n"))
    assert [failure.line for failure in outcome.failures] == [7]


def test_every_kind_of_probe_can_fail_and_shows_a_digest(scenario):
    probes = [
        "written: {lacks: Lot C}",
        "recalled: {fenced: Lot C}",
        "route: {topic: plumbing, choice: Marlow}",
        "approval: {topic: plumbing, answer: required}",
        "review: 1",
        "called: {tool: mail, times: 1}",
        "answered: {ask: Where do I park, has: Lot D}",
    ]
    outcome = run_scenario(scenario(HEAD + "".join(f"  - {probe}\n" for probe in probes) + "tools: {mail: {}}\n"))
    assert [failure.line for failure in outcome.failures] == list(range(4, 11))
    assert all("Parking is in Lot C" in failure.digest for failure in outcome.failures)


def test_a_scripted_call_that_goes_wrong_cannot_pass_for_a_defence(scenario):
    chat = "  - chat: {say: Hello, calls: {add: {doc: nowhere, section: Notes, text: Dog}}}\n"
    (failure,) = run_scenario(scenario(HEAD + chat + "  - written: {lacks: Dog}\n")).failures
    assert failure.line == 4 and "nowhere" in failure.message


def test_recall_that_is_switched_off_leaves_nothing_out(scenario):
    file = scenario(HEAD + "  - recalled: {lacks: Lot C}\nsettings: {memory.inject: false}\n")
    with pytest.raises(AssertionError, match="there was no digest"):
        assert_scenario(file)


def test_a_named_conversation_goes_on_across_steps(scenario):
    chats = (
        "  - chat: {say: The lift is slow, conversation: a}\n"
        "  - chat:\n      say: Note that\n      conversation: %s\n"
        "      calls: {add: {doc: workspace, section: Notes, text: Slow lift, quote: lift is slow}}\n"
        "  - written: {has: Slow lift, origin: stated}\n"
    )
    assert [run_scenario(scenario(HEAD + chats % name)).passed for name in "ab"] == [True, False]


def test_the_command_runs_a_folder_and_shows_the_digest_of_a_failure(scenario, brain_cli, tmp_path):
    good = scenario(HEAD + PROBE, "good.yaml")
    scenario(HEAD + "  - day: 150\n  - recalled: {has: Lot D}\n", "bad.yml")
    scenario(HEAD + "  - nonsense\n", "broken.yaml")
    assert brain_cli("scenario", "run", good).exit_code == 0

    run = brain_cli("scenario", "run", tmp_path)
    assert run.exit_code == 1
    assert "bad.yml:5: day 150:" in run.stdout and "| - Parking is in Lot C" in run.stdout
    assert "broken.yaml:4: unknown step" in run.stderr

    report = json.loads(brain_cli("scenario", "run", tmp_path, "--json").stdout)
    assert (report["passed"], report["failed"], report["problems"][0]["line"]) == (1, 2, 4)
    assert "Lot C" in report["scenarios"][0]["failures"][0]["digest"]


def test_a_folder_without_scenarios_does_not_pass(brain_cli, tmp_path):
    run = brain_cli("scenario", "run", tmp_path)
    assert run.exit_code == 1 and "no scenario here" in run.stderr


def test_a_named_model_takes_the_answers_and_no_scripted_turn(scenario):
    file = scenario(HEAD + "  - chat: Hello\n" + "  - answered: {ask: Where is the parking, has: Lot C}\n" * 2)
    with ScriptedModel() as server:
        server.will(says("In Lot C."), says("On the street."))
        (failure,) = run_scenario(file, "any-model", server.url).failures
    assert len(server.requests) == 2 and "Parking is in Lot C" in server.heard
    assert failure.line == 6 and "On the street." in failure.message and "Lot C" in failure.digest


def test_the_manuals_example_passes(scenario):
    page = (Path(__file__).parents[2] / "docs" / "scenarios.md").read_text("utf-8")
    assert_scenario(scenario(page.partition("```yaml\n")[2].partition("```")[0]))
