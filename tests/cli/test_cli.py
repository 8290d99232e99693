import json
import subprocess
import sys

import pytest
import typer
from support import DOC, FILES, entry, git, texts

from brain import Workspace
from brain.cli.app import build_app
from brain.store.templates import shipped


def test_the_main_job_from_the_command_line(brain_cli, tmp_path, monkeypatch):
    assert brain_cli("init", tmp_path / "m", "--template", "property").exit_code == 0
    monkeypatch.chdir(tmp_path / "m")
    brain_cli("new", "properties/alder", "--name", "Alder Court", "--alias", "Alder")
    monkeypatch.chdir("properties")
    brain_cli("--now", "2026-01-05", "observe", "Lot A", "--kind", "fact", "--about", "Alder", "--key", "Parking")
    assert "+- Parking: Lot A" in brain_cli("consolidate", "--dry-run").stdout
    assert json.loads(brain_cli("consolidate", "--json").stdout)["applied"] == 1
    assert "stated 2026-01-05]" in brain_cli("digest", "parking at Alder").stdout
    (hit,) = json.loads(brain_cli("search", "parking", "--json").stdout)
    assert brain_cli("edit", "--replace", hit["id"], "Parking: Lot [bold]B").exit_code == 0
    attempt = brain_cli("edit", "Alder", "--add", "Lot C", "--key", "Parking", "--source", "agent", "--json")
    (proposal,) = json.loads(brain_cli("review", "--json").stdout)
    assert proposal["id"] == json.loads(attempt.stdout)["proposal"]
    assert "Lot [bold]B" in brain_cli("review").stdout
    assert brain_cli("review", "approve", proposal["id"]).exit_code == 0
    assert "- Parking: Lot C" in brain_cli("show", "alder").stdout
    assert "Alder Court" in brain_cli("list", "--type", "property").stdout
    assert brain_cli("log").stdout.splitlines()[0].count(f"noor: Approve {proposal['id']}") == 1


def test_a_work_order_from_the_command_line(brain_cli, workspace_with):
    ws = workspace_with(template=shipped("workspaces") / "property")

    def run(*arguments):
        return brain_cli("-w", ws.path, *arguments)

    order = "faucet dripping at juniper ct #2b"
    shown = " ".join(run("triage", order, "--amount", "900").stdout.split())
    assert shown.startswith("Place 2B (units/juniper-court/2b) Trade plumbing Vendor By rule: Marlow Plumbing")
    assert "Approval Ask first" in shown and "Approver Folake Adeyemi" in shown and "Large dog" in shown
    assert json.loads(run("triage", order, "--emergency", "--json").stdout)["approval"]["answer"] == "not_required"
    vague = run("triage", "please come")
    assert vague.exit_code == 0 and "Question  Which building" in vague.stdout
    assert run("triage", order, "--at", "nowhere").exit_code == 1
    assert run("mentions", "call lindqvist").stdout == "lindqvist  owners/lindqvist\n"
    assert list(json.loads(run("mentions", order, "--json").stdout)[0]) == ["text", "doc", "candidates"]
    assert run("mentions", "please come").stdout == "The text mentions no document.\n"


def test_a_bad_line_of_json_is_named_and_the_rest_loads(brain_cli, workspace_with, tmp_path):
    ws = workspace_with()
    lines = [b'{"text": "kiln one", "source": "human"}', b"{oops", b"", b'{"text": "no source"}', b'{"text": "\x81"}']
    lines.append('{"text": "kiln é", "source": "human", "mood": "fine"}'.encode("cp1252"))
    (tmp_path / "o.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines))
    run = brain_cli("-w", ws.path, "observe", "--file", tmp_path / "o.jsonl")
    assert run.exit_code == 1
    assert [f"o.jsonl:{n}:" in run.stderr for n in range(1, 7)] == [False, True, False, True, True, True]
    assert sorted(hit.text for hit in ws.search("kiln")) == ["kiln one", "kiln é"]


def test_config_set_keeps_comments_and_checks_the_value(brain_cli, workspace_with, monkeypatch):
    ws = workspace_with()
    monkeypatch.setenv("BRAIN_WORKSPACE", str(ws.path))
    before = (ws.path / "brain.toml").read_text()
    assert brain_cli("config", "set", "digest.budget", "900").exit_code == 0
    assert (ws.path / "brain.toml").read_text() == before.replace("2000", "900")
    brain_cli("config", "set", "model.name", "my-model")
    assert (brain_cli("config", "get", "model.name").stdout, ws.config.model) == ("my-model\n", "my-model")
    for name, value in (("digest.budget", "lots"), ("timezone", "Mars/Base"), ("colour", "red"), ("format", "2")):
        assert brain_cli("config", "set", name, value).exit_code == 1
    assert git(ws, "status", "--porcelain") == ""


def test_edit_takes_a_file_of_operations_or_an_editor(brain_cli, workspace_with, monkeypatch):
    ws = workspace_with(FILES)
    operations = json.dumps([{"op": "remove", "id": entry(ws, "Gate").id}])
    assert brain_cli("-w", ws.path, "edit", "--file", "-", input=operations).exit_code == 0
    monkeypatch.setenv("EDITOR", "sh -c 'echo - Typed >> \"$0\"'")
    assert brain_cli("-w", ws.path, "edit", DOC).exit_code == 0
    assert (texts(ws)[1:], git(ws, "status", "--porcelain")) == (["Typed"], "")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["show", "nowhere"], 1),
        (["review", "approve", "p1"], 1),
        (["--now", "noon", "list"], 1),
        (["observe"], 2),
        (["edit"], 2),
    ],
)
def test_errors_go_to_stderr_with_their_exit_status(brain_cli, workspace_with, arguments, status):
    run = brain_cli("-w", workspace_with().path, *arguments)
    assert (run.exit_code, run.stdout, bool(run.stderr)) == (status, "", True)


@pytest.mark.slow
def test_the_demo_really_runs(tmp_path):
    command = [sys.executable, "-m", "brain", "demo", str(tmp_path / "demo")]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    with Workspace.open(tmp_path / "demo") as ws:
        assert entry(ws, "Parking", "Juniper").origin == "hand"
        assert ws.proposals()[0].id in output
        assert [revision.author for revision in ws.log()][-4:] == ["agent", "noor", "consolidation", "noor"]
        assert "vacant" not in ws.read("2B").text and "Gate code" not in ws.read("Juniper").text
    first = output.split("$ brain ")[1]
    assert first.startswith("triage") and "Ask first" in first and "Large dog" in first and "7315" not in first
    assert "+- plumbing: [[Quickdrain]]" in output and "+- plumbing: [[Sparks" not in output
    assert "in 6 commits before, and in 0 now" in output
    assert "noor: Edit properties/juniper-court by hand" in output.partition("$ brain log")[2]


@pytest.mark.slow
def test_the_demo_gives_each_command_s_result_as_json(brain_cli, tmp_path):
    steps = json.loads(brain_cli("--now", "2026-03-02T09:00", "demo", tmp_path / "demo", "--json").stdout)["steps"]
    results = {step["command"].split()[1]: step["result"] for step in steps}
    job = results["triage"]
    assert (job["route"]["choice"]["name"], job["approval"]["answer"]) == ("Marlow Plumbing", "required")
    assert results["route"]["choice"]["name"] == "Quickdrain"


@pytest.mark.parametrize("name", ["general", "property"])
def test_the_samples_are_sound(workspace_with, name):
    ws = workspace_with(template=shipped("workspaces") / name)
    assert ws.lint() == []
    assert "#pinned" in ws.digest().text


def test_the_help_fits_a_screen_and_names_every_command(brain_cli):
    lines = brain_cli("--help").stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert set(typer.main.get_command(build_app()).commands) <= {word for line in lines for word in line.split()}
    assert brain_cli("--version").stdout.startswith("brain 0.")
