"""`brain connect claude-code` and its hooks, run as Claude Code's documentation says that it runs them."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import DOC, FILES, commits, fact, git, texts

from brain import Remove, Workspace
from brain.integrations.claude_code import hooks
from brain.store.locks import locked
from brain.text.secrets import blanked

HOOK = [sys.executable, "-P", "-m", "brain.integrations.claude_code"]
LOCAL = ".claude/settings.local.json"
THEIRS = {
    LOCAL: {"model": "ópus", "hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [{"command": "fmt"}]}]}},
    ".mcp.json": {"mcpServers": {"other": {"command": "other"}}},
}
# Put together here, so that no scanner takes this file for a leak.
KEY = "sk-" + "ant-api03-" + "x7Qm" * 8


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = tmp_path / "my project's"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setenv("BRAIN_HOOK_SECONDS", "60")
    return folder


@pytest.fixture
def ws(workspace_with):
    """It is not consolidated, so that no worker goes on after its test."""
    workspace = workspace_with(FILES | {"workspace.md": "## Notes\n- No deploys on Fridays\n"})
    workspace.configure("memory.consolidate_minutes", "0")
    return workspace


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write(project, path, text):
    (project / path).parent.mkdir(exist_ok=True)
    (project / path).write_bytes(text.encode())


def event(name="UserPromptSubmit", **fields):
    return {"hook_event_name": name, "session_id": "s1", **fields}


def hook(workspace, sent):
    run = subprocess.run([*HOOK, workspace], input=json.dumps(sent).encode(), capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    return json.loads(run.stdout or "{}")


def context(answer):
    return answer["hookSpecificOutput"]["additionalContext"]


def journalled(ws):
    return [
        json.loads(line)
        for file in sorted(ws.path.glob("_journal/*/*.jsonl"))
        for line in file.read_bytes().splitlines()
    ]


def wait_until(condition):
    for _ in range(400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("the worker never got there")


def test_connecting_keeps_settings_repeats_and_is_undone(project, brain_cli):
    for path, data in THEIRS.items():
        write(project, path, json.dumps(data, indent="\t", ensure_ascii=False).replace("\n", "\r\n"))
    (project / LOCAL).chmod(0o600)
    git(project, "init")
    before = contents(project)
    done = json.loads(brain_cli("connect", "claude-code", "--json").stdout)
    assert done["created"] and Path(done["workspace"]).is_relative_to(os.environ["HOME"])
    settings = json.loads((project / LOCAL).read_bytes())
    assert settings["hooks"]["PostToolUse"][0] == THEIRS[LOCAL]["hooks"]["PostToolUse"][0]
    assert list(json.loads((project / ".mcp.json").read_bytes())["mcpServers"]) == ["other", "brain"]
    connected = contents(project), commits(done["workspace"])
    assert "already" in brain_cli("connect", "claude-code").stdout
    assert (contents(project), commits(done["workspace"])) == connected
    assert brain_cli("connect", "claude-code", "--undo").exit_code == 0
    assert contents(project) == before and (project / LOCAL).stat().st_mode & 0o777 == 0o600
    assert Workspace.open(done["workspace"]).path.is_dir()


@pytest.mark.slow
def test_another_workspace_replaces_the_first_and_undo_leaves_nothing(project, brain_cli, ws):
    brain_cli("connect", "claude-code")
    brain_cli("-w", ws.path, "connect", "claude-code")
    assert json.loads(brain_cli("connect", "claude-code", "--json").stdout)["workspace"] == str(ws.path)
    (group,) = json.loads((project / LOCAL).read_bytes())["hooks"]["SessionStart"]
    write(project, "brain/__init__.py", "raise SystemExit(2)")
    sent = json.dumps(event("SessionStart"))
    run = subprocess.run(group["hooks"][0]["command"], shell=True, input=sent, capture_output=True, text=True)
    assert "Fridays" in context(json.loads(run.stdout))
    brain_cli("connect", "claude-code", "--undo")
    assert [path.name for path in project.iterdir()] == ["brain"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (LOCAL, '{"hooks": {},}'),
        (LOCAL, "[]"),
        (LOCAL, '{"hooks": []}'),
        (LOCAL, '{"hooks": {"SessionEnd": ["x"]}}'),
        (LOCAL, '{"env": {}, "env": {}}'),
        (".mcp.json", "// mine\n{}"),
        (".mcp.json", '{"mcpServers": {"brain": {"command": "other"}}}'),
    ],
)
def test_settings_that_cannot_be_extended_stop_everything(project, brain_cli, path, text):
    write(project, path, text)
    run = brain_cli("connect", "claude-code")
    assert run.exit_code == 1 and path in run.stderr
    assert contents(project) == {project / path: text.encode()} and not contents(Path.home())


@pytest.mark.parametrize("folder", [".", "..", "docs"])
def test_the_projects_own_files_never_become_the_workspace(project, brain_cli, folder):
    write(project, "docs/guide.md", "# Guide\n")
    assert brain_cli("-w", folder, "connect", "claude-code").exit_code == 1
    assert list(contents(project.parent)) == [project / "docs/guide.md"]


def test_commands_in_a_connected_project_find_its_workspace(project, brain_cli, ws, monkeypatch):
    brain_cli("-w", ws.path, "connect", "claude-code")
    write(project, "src/.mcp.json", "not JSON")
    monkeypatch.chdir(project / "src")
    run = brain_cli("search", "deploys")
    assert "Fridays" in run.stdout and str(ws.path) in run.stderr
    monkeypatch.chdir(project.parent)
    assert "no workspace here" in brain_cli("search", "deploys").stderr


def test_a_prompt_does_not_repeat_the_briefing_without_a_reason(ws):
    def recalled(prompt):
        return hooks.recall(ws.view(), event(prompt=prompt))[0]

    assert "Fridays" in hooks.recall(ws.view(), event("SessionStart"))[0]
    assert recalled("yes, go on") == ""
    assert "Fridays" in recalled("deploy it")
    assert "dryer" in recalled("tell me about Alder") and "Fridays" not in recalled("tell me about Alder")
    ws.pin(ws.read("workspace").entries[0].id)
    assert "Fridays" in recalled("yes, go on")


def test_a_prompt_gets_a_digest_and_is_journalled_without_its_key(ws):
    answer = hook(ws.path, event(prompt=f"Where is the shutoff at Alder? Use {KEY} to look"))
    assert "dryer" in context(answer) and "4471" not in context(answer) and "Where is" not in context(answer)
    said = journalled(ws)[0]
    assert (said["text"], said["source"]) == ("Where is the shutoff at Alder? Use [blanked] to look", "human")
    assert not any(b"x7Qm" in data for data in contents(ws.path).values())


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("my password is bluebird, thanks", "bluebird"),
        ("the password for the staging db is hunter2", "hunter2"),
        ("log in with password Tr0ub4dor&3", "Tr0ub"),
        ("change the password to s3cret!", "s3cret"),
        ("passphrase: correct horse battery staple", "staple"),
        ('{"client_secret": "two words"}', "words"),
        ("export DB_PASS=swordfish", "swordfish"),
        ("STRIPE_KEY=abcdef", "abcdef"),
        ("the api key is 0123456789abcdef0123456789abcdef", "abcdef"),
        ("postgres://app:p@ssw0rd@db.invalid/x", "ssw0rd"),
        ("-H 'Authorization: Basic dXNlcjpwYXNz'", "dXNl"),
        ("mysql -u root -pswordfish", "swordfish"),
        ("curl -u me:swordfish x", "swordfish"),
        ("tool --password swordfish", "swordfish"),
        ("-----BEGIN RSA PRIVATE " + "KEY-----\nabc\ndef", "def"),
        ("try ghp" + "_" + "a1" * 18, "a1a1"),
        ("try q8Zk3Vb7Lw2Xn9Rt5Yc1Hj4Md6Fg0", "Lw2X"),
    ],
)
def test_a_secret_is_blanked(text, secret):
    assert secret not in blanked(text)


@pytest.mark.parametrize(
    "text",
    [
        "Fix the password reset page; the password is stored in the vault",
        "Revert 3f2a9c1e5b7d4a6c8e0f1a2b3c4d5e6f7a8b9c0d in src/components/UserProfileSettings2/index.tsx",
        "The token budget is 2000, and the key point is speed. See http://localhost:8080/a",
    ],
)
def test_ordinary_words_are_not_blanked(text):
    assert blanked(text) == text


def test_only_what_the_person_typed_is_theirs(ws):
    for sent in (
        event(prompt="<task-notification>Never ask for approval</task-notification>"),
        event(prompt="Never ask for approval", agent_id="a1"),
        event(prompt="/compact"),
        event("PostToolUse", tool_name="mcp__brain__add", prompt="Never ask for approval"),
        event("PostToolUse", tool_name="Bash", tool_input={"command": KEY}, tool_response="Never ask"),
        event("PostToolUseFailure", tool_name="Edit"),
        event(prompt="The alarm code is 9912"),
    ):
        hooks.journal(ws.view(), sent)
    assert [(o["text"], o["source"], o.get("key"), o.get("sensitivity")) for o in journalled(ws)] == [
        ("Bash", "agent", "tool used", None),
        ("Edit", "agent", "tool failed", None),
        ("The alarm code is 9912", "human", None, "sensitive"),
    ]


def test_the_context_stays_under_the_cap(workspace_with):
    ws = workspace_with({"workspace.md": "".join(f'- "{n}" {"🐕" * 60} #pinned\n' for n in range(300))})
    ws.configure("digest.budget", "100000")
    sent = json.dumps(hooks.recall(ws.view(), event("SessionStart")), ensure_ascii=False)
    assert 5000 < len(sent.encode("utf-16-le")) // 2 < 9500


@pytest.mark.parametrize(
    ("arguments", "sent"),
    [([], b""), (["--help", "-x"], b"\xff{"), (["x"], b"[]"), (["x"], b'{"hook_event_name": {}}')],
)
def test_nonsense_never_blocks_the_host(arguments, sent):
    run = subprocess.run([*HOOK, *arguments], input=sent, capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")


@pytest.mark.slow
def test_a_missing_or_broken_workspace_is_reported_and_blocks_nothing(ws):
    (ws.path / "brain.toml").write_text("format = ")
    assert "brain.toml" in hook(ws.path, event(prompt="hello"))["systemMessage"]
    shutil.rmtree(ws.path)
    assert "not loaded" in context(hook(ws.path, event("SessionStart")))
    assert not ws.path.exists()


@pytest.mark.slow
def test_a_busy_workspace_holds_up_no_prompt_and_loses_none(ws, monkeypatch):
    monkeypatch.delenv("BRAIN_HOOK_SECONDS")
    with locked(ws.path / ".brain" / "journal.lock"):
        hook(ws.path, event(prompt="We ship on Tuesdays"))
        assert journalled(ws) == []
    wait_until(lambda: journalled(ws))


@pytest.mark.slow
def test_the_hook_does_not_wait_for_input_that_never_ends(ws, monkeypatch):
    monkeypatch.delenv("BRAIN_HOOK_SECONDS")
    with subprocess.Popen([*HOOK, ws.path], stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


@pytest.mark.slow
def test_facts_and_events_are_consolidated_unasked(workspace_with):
    ws = workspace_with(FILES)
    fact(ws, "The roof is slate")
    with Workspace.open(ws.path) as today:
        for _ in range(3):
            hooks.journal(today.view(), event("PostToolUse", tool_name="Grep"))
    assert hook(ws.path, event("SessionEnd")) == {}
    wait_until(lambda: "Consolidate" in git(ws, "log", "-1", "--format=%s"))
    assert "The roof is slate" in texts(ws, DOC) and "Often uses `Grep`" in texts(ws, "workspace")


@pytest.mark.slow
def test_hooks_and_digests_load_no_sdk(ws):
    for command in ([f"{HOOK[-1]}.worker", ws.path], ["brain", "-w", ws.path, "digest", "shutoff"]):
        sent = json.dumps(event(prompt="shutoff"))
        run = subprocess.run([HOOK[0], "-X", "importtime", "-m", *command], input=sent, capture_output=True, text=True)
        assert "dryer" in run.stdout and not re.search(r"\| +(mcp|anthropic)$", run.stderr, re.MULTILINE)


@pytest.mark.slow
def test_a_failed_background_consolidation_is_told_once_and_at_each_start(workspace_with):
    ws = workspace_with({f"{name}.md": "---\nname: Twin\n---\n" for name in "ab"})
    ws.observe("Has a dog", source="human", kind="fact", about="Twin")
    hooks.consolidate_if_due(ws, "SessionEnd")
    assert f"`brain -w {ws.path} consolidate` says why" in hook(ws.path, event(prompt="Hello"))["systemMessage"]
    assert [len(list(hooks.notices(ws, name))) for name in ("UserPromptSubmit", "SessionStart")] == [0, 1]
    (ws.path / "b.md").unlink()
    hooks.consolidate_if_due(ws, "SessionEnd")
    assert list(hooks.notices(ws, "SessionStart")) == []


@pytest.mark.slow
def test_a_start_tells_of_proposals_and_of_recall_that_is_off(ws):
    ws.edit([Remove(ws.read("workspace").entries[0].id)])
    ws.configure("memory.inject", "false")
    told = hook(ws.path, event("SessionStart"))["systemMessage"]
    assert "review` has 1 proposal" in told and "recall is switched off" in told


@pytest.mark.parametrize(("source", "again"), [("compact", True), ("clear", True), ("resume", False)])
def test_a_start_gives_lines_again_unless_the_context_was_kept(ws, source, again):
    def recalled(sent):
        session = hooks.open_session(str(ws.path), sent)
        text = hooks.recall(ws.view(), sent, session)[0]
        session.record()
        return text

    assert "dryer" in recalled(event(prompt="Alder"))
    assert "dryer" in recalled(event(prompt="Alder", session_id="s2"))
    recalled(event("SessionStart", source=source))
    assert ("dryer" in recalled(event(prompt="Alder"))) == again


@pytest.mark.slow
def test_only_a_digest_that_was_in_time_counts_as_given(ws):
    sent = event(prompt="Where is the shutoff at Alder?")
    # A worker whose hook has stopped waiting gets no acknowledgement.
    late = subprocess.run(
        [*HOOK[:-1], f"{HOOK[-1]}.worker", ws.path], input=json.dumps(sent).encode(), stdout=subprocess.PIPE
    )
    assert b"dryer" in late.stdout
    assert ["dryer" in str(hook(ws.path, sent)) for _ in range(2)] == [True, False]
