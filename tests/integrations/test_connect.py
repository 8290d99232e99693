"""`brain connect`: what it writes for each client, what that runs, and undoing it. benchmarks/ has the real clients."""

import asyncio
import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters
from support import FILES, commits, git

from brain import Workspace
from brain.integrations.coding_agents import jsonc
from brain.integrations.coding_agents.connecting import connected_to
from brain.integrations.coding_agents.events import translated
from brain.integrations.coding_agents.projects import registry_file, workspace_for
from brain.model import consent
from brain.rules.listing import has_rules
from brain.workspace import read_view

LOCAL = ".claude/settings.local.json"
CODEX, GEMINI, OPENCODE = "~/.codex/config.toml", "~/.gemini/settings.json", "~/opencode/opencode.jsonc"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = tmp_path / "my project's"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("XDG_DATA_HOME", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("BRAIN_HOOK_SECONDS", "60")
    return folder


@pytest.fixture
def ws(workspace_with):
    """It is not consolidated, so that no worker goes on after its test."""
    settings = "format = 1\n[memory]\nconsolidate_minutes = 0\n"
    return workspace_with({"workspace.md": "## Notes\n- No deploys on Fridays\n", "brain.toml": settings}, "general")


@pytest.fixture
def connect(brain_cli, ws):
    def run(*arguments, workspace=ws.path):
        done = brain_cli(*(["-w", workspace] if workspace else []), "connect", *arguments, "--json")
        assert done.exit_code == 0, done.stderr
        return json.loads(done.stdout)

    return run


def write(path, text):
    file = Path(path).expanduser()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


def read(path):
    return json.loads(jsonc.strict(Path(path).expanduser().read_text()))


def contents(project):
    """All files and folders of the project and the home folder, but for brain's own."""
    paths = (path for folder in (project, Path.home()) for path in folder.rglob("*"))
    return {
        path: path.is_file() and path.read_bytes() for path in paths if not path.is_relative_to(Path.home() / "brain")
    }


def repository(folder, *worktrees):
    git(folder, "init")
    git(folder, "-c", "user.name=N", "-c", "user.email=n@example.test", "commit", "--allow-empty", "-m", "Start")
    for name in worktrees:
        git(folder, "worktree", "add", f"../{name}")
    return [folder.parent / name for name in worktrees]


def connect_as_version_0_1(folder, workspace, *options):
    server = {"command": sys.executable, "args": ["-P", "-m", "brain", "-w", str(workspace), "mcp", *options]}
    command = shlex.join([sys.executable, "-P", "-m", "brain.integrations.claude_code", str(workspace)])
    hooks = {name: [{"hooks": [{"type": "command", "command": command}]}] for name in ("SessionStart", "SessionEnd")}
    write(folder / ".mcp.json", json.dumps({"mcpServers": {"brain": server}}))
    write(folder / LOCAL, json.dumps({"hooks": hooks}))


def run_hook(path, name, **fields):
    command = read(path)["hooks"][name][-1]["hooks"][0]["command"]
    sent = json.dumps({"hook_event_name": name, "session_id": "s1", **fields})
    return subprocess.run(command, shell=True, input=sent, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("client", "files"),
    [
        *((client, {}) for client in ("claude-code", "codex", "gemini", "opencode")),
        ("claude-code", {LOCAL: '{"autoMemoryEnabled": true, "permissions": {"allow": ["Bash(ls)"]}}'}),
        ("claude-code", {LOCAL: '{"autoMemoryEnabled":false,"permissions":{"allow":["mcp__brain"]},"hooks":{}}\n'}),
        (
            "claude-code",
            {LOCAL: '\ufeff{\r\n\t"model": "ópus",\r\n\t"permissions": {"allow": []}\r\n}', ".mcp.json": "{}"},
        ),
        ("claude-code", {LOCAL: '{"hooks": {"Stop": [{"hooks": [{"command": "fmt"}]}]}}', "~/.claude.json": "{ }"}),
        ("claude-code", {LOCAL: "", "~/.claude.json": '{\n  "projects": {},\n  "tip": 1.50\n}'}),
        (
            "codex",
            {CODEX: '# Mine\nmodel = "x"  # why\n\n[mcp_servers.b]\ncommand = "b"\n\n# Next\n[tui]\na = 1\n# End'},
        ),
        (
            "codex",
            {CODEX: "mcp_optional_startup_grace_ms = 0\r\n[mcp_servers]\r\n\r\n\r\n", "~/.codex/hooks.json": "{}"},
        ),
        ("codex", {CODEX: 'note = """\n[not.a.table]\n"""\nmcp_servers.b.command = "b"\n'}),
        ("codex", {CODEX: 'mcp_servers = {b = {command = "b"}} # Inline\n'}),
        (
            "gemini",
            {GEMINI: '// Top\n{\n    "u": "//a/*b", // A, }\n    "mcpServers": { /* None */ }\n    // End\n}'},
        ),
        ("gemini", {GEMINI: "// Only this"}),
        ("opencode", {OPENCODE: '{\n  "mcp": {\n    "b": {"command": ["b",],}, // Mine\n  },\n}\n'}),
    ],
)
def test_connecting_twice_changes_nothing_and_undo_restores_every_byte(project, connect, ws, client, files):
    for path, text in files.items():
        write(path, text)
    git(project, "init")
    before = contents(project)
    assert connect(client)["changed"]
    connected = contents(project), commits(ws)
    assert connect(client)["changed"] == [] and (contents(project), commits(ws)) == connected
    assert connect(client, "--undo")["workspace"] == str(ws.path)
    assert contents(project) == before and not registry_file().exists()
    assert connect(client, "--undo")["changed"] == []


JSON_VALUES = st.recursive(
    st.sampled_from([1, "a//b", "*/,}", None]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=6,
)
JSON_OBJECTS = st.dictionaries(st.sampled_from("abc"), JSON_VALUES)


@settings(max_examples=60)
@given(JSON_OBJECTS, JSON_OBJECTS, st.sampled_from([None, 2]), st.sampled_from(["", " // note", " /* a, */"]))
def test_an_edit_of_json_gives_the_new_value_and_an_added_key_leaves_no_trace(before, after, indent, comment):
    text = json.dumps(before, indent=indent).replace("\n", f"{comment}\n")
    assert json.loads(jsonc.strict(jsonc.updated(text, before, after))) == after
    more = before | {"new": after}
    assert jsonc.updated(jsonc.updated(text, before, more), more, before) == text


def test_claude_code_has_its_tools_allowed_and_loaded_and_its_own_memory_off(project, brain_cli):
    write(LOCAL, "{}")
    (project / LOCAL).chmod(0o640)
    repository(project)
    told = brain_cli("connect", "claude-code").stdout
    local, server = read(LOCAL), read("~/.claude.json")["projects"][str(project)]["mcpServers"]["brain"]
    assert (local["permissions"], local["autoMemoryEnabled"]) == ({"allow": ["mcp__brain"]}, False)
    assert server["alwaysLoad"] and Path(server["args"][4]).is_relative_to(Path.home())
    assert {"SubagentStart", "Stop", "PreCompact"} < set(local["hooks"]) and "own memory is switched off" in told
    assert git(project, "status", "--porcelain") == "" and (project / LOCAL).stat().st_mode & 0o777 == 0o640


def test_undo_keeps_what_the_person_changed_meanwhile(connect):
    connect("claude-code")
    write(
        LOCAL, json.dumps(read(LOCAL) | {"autoMemoryEnabled": True, "permissions": {"allow": ["mcp__brain", "Read"]}})
    )
    connect("claude-code", "--undo")
    assert read(LOCAL) == {"autoMemoryEnabled": True, "permissions": {"allow": ["Read"]}}


def test_a_moved_project_keeps_its_workspace_clients_and_earlier_values(project, connect, ws, monkeypatch):
    write(LOCAL, '{"autoMemoryEnabled": true}')
    connect("claude-code")
    connect("gemini")
    monkeypatch.chdir(moved := project.rename(project.with_name("moved")))
    connect("claude-code", workspace=None)
    assert workspace_for(moved, registry_file(), "gemini") == str(ws.path)
    assert list(read("~/.claude.json")["projects"]) == [str(moved)]
    connect("claude-code", "--undo")
    assert read(LOCAL) == {"autoMemoryEnabled": True}


def test_a_later_hook_of_the_persons_stays_trusted_in_codex(connect):
    connect("codex")
    hooks, config = read("~/.codex/hooks.json"), Path(CODEX).expanduser()
    hooks["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "check"}]})
    write("~/.codex/hooks.json", json.dumps(hooks))
    key = f"{config.with_name('hooks.json')}:stop"
    write(CODEX, f'{config.read_text()}\n# Mine\n[hooks.state."{key}:1:0"]\ntrusted_hash = "theirs"\n')
    connect("codex", "--undo")
    assert tomllib.loads(config.read_text()) == {"hooks": {"state": {f"{key}:0:0": {"trusted_hash": "theirs"}}}}
    assert "# Mine" in config.read_text()


def test_worktrees_and_clients_share_one_workspace(project, connect, ws, brain_cli, monkeypatch):
    [feature] = repository(project, "feature")
    (feature / "src").mkdir()
    monkeypatch.chdir(feature / "src")
    connect("claude-code")
    assert (project / LOCAL).exists() and not list(feature.rglob("*.json"))
    monkeypatch.chdir(project)
    assert connect("codex", workspace=None)["workspace"] == str(ws.path)
    git(project, "worktree", "add", "../later")
    monkeypatch.chdir(project.parent / "later")
    run = brain_cli("search", "deploys")
    assert "Fridays" in run.stdout and str(ws.path) in run.stderr
    assert [workspace_for(Path(), registry_file(), name) for name in ("codex", "gemini")] == [str(ws.path), None]
    monkeypatch.chdir(project.parent)
    assert "no workspace here" in brain_cli("search", "deploys").stderr


def test_each_worktree_of_a_bare_repository_gets_the_hooks(project, connect, monkeypatch):
    repository(project)
    git(project, "clone", "--bare", ".", "../bare.git")
    for name in ("one", "two"):
        git(project, "--git-dir=../bare.git", "worktree", "add", f"../{name}")
    monkeypatch.chdir(project.parent / "one")
    assert "connect again" in str(connect("claude-code")["notes"])
    assert read(f"../two/{LOCAL}") == read(LOCAL)
    assert list(read("~/.claude.json")["projects"]) == [str(project.parent / "bare.git")]


def test_undo_in_one_project_leaves_the_other_connected(project, connect, ws, monkeypatch):
    connect("gemini")
    (other := project.parent / "other").mkdir()
    monkeypatch.chdir(other)
    assert connect("gemini", workspace=None)["workspace"] != str(ws.path)
    connect("gemini", "--undo")
    assert [workspace_for(folder, registry_file(), "gemini") for folder in (project, other)] == [str(ws.path), None]
    assert "brain" in read(GEMINI)["mcpServers"]


def test_another_workspace_replaces_the_first_for_every_client(connect, ws):
    first = connect("claude-code", workspace=None)["workspace"]
    assert first in str(connect("codex")["notes"])
    assert first not in Path(LOCAL).read_text() + Path("~/.claude.json").expanduser().read_text()
    assert connect("claude-code", workspace=None)["workspace"] == str(ws.path)


def test_a_connection_of_version_0_1_keeps_its_workspace_and_options(project, connect, ws, workspace_with, monkeypatch):
    [feature], second = repository(project, "feature"), workspace_with({})
    connect_as_version_0_1(project, ws.path, "--user", "noor")
    connect_as_version_0_1(feature, second.path)
    monkeypatch.chdir(feature)
    assert connect("codex", workspace=None)["workspace"] == str(ws.path) and connected_to(feature) == second.path
    done = connect("claude-code", workspace=None)
    assert done["workspace"] == str(ws.path) and str(second.path) in str(done["notes"])
    assert read("~/.claude.json")["projects"][str(project)]["mcpServers"]["brain"]["args"][-2:] == ["--user", "noor"]
    assert [sorted(os.listdir(folder)) for folder in (project, feature)] == [[".claude", ".git"], [".git"]]
    connect("claude-code", "--undo")
    assert os.listdir(project) == [".git"]


def test_a_connection_of_version_0_1_is_found_and_undone_in_its_own_folder(
    project, connect, ws, brain_cli, monkeypatch
):
    [feature] = repository(project, "feature")
    connect_as_version_0_1(project, ws.path)
    write(LOCAL, json.dumps(read(LOCAL) | {"autoMemoryEnabled": False}))
    connect_as_version_0_1(feature, ws.path)
    write("src/.mcp.json", "not JSON")
    monkeypatch.chdir(project / "src")
    assert "Fridays" in brain_cli("search", "deploys").stdout
    monkeypatch.chdir(project)
    assert connect("claude-code", "--undo")["workspace"] == str(ws.path)
    assert read(LOCAL) == {"autoMemoryEnabled": False} and (feature / ".mcp.json").exists()


@pytest.mark.parametrize(
    ("client", "path", "text"),
    [
        ("claude-code", LOCAL, '{"hooks": {},}'),
        ("claude-code", LOCAL, "[]"),
        ("claude-code", LOCAL, '{"hooks": []}'),
        ("claude-code", LOCAL, '{"hooks": {"SessionEnd": ["x"]}}'),
        ("claude-code", LOCAL, '{"permissions": {"allow": "all"}}'),
        ("claude-code", LOCAL, '{"env": {}, "env": {}}'),
        ("claude-code", ".mcp.json", '{"mcpServers": {"brain": {"command": "other"}}}'),
        ("claude-code", "~/.claude.json", '{"projects": '),
        ("codex", CODEX, "model = "),
        ("codex", CODEX, '[mcp_servers.brain]\ncommand = "other"'),
        ("gemini", GEMINI, '{"mcpServers": [] /* open'),
        ("opencode", "~/opencode/plugins/brain.js", "export const Mine = 1"),
        ("codex", "~/brain/connections.json", "{"),
    ],
)
def test_settings_that_cannot_be_extended_stop_everything(project, brain_cli, client, path, text):
    write(path, text)
    before = contents(project)
    run = brain_cli("connect", client)
    assert run.exit_code == 1 and path.removeprefix("~") in run.stderr and contents(project) == before


def test_a_committed_settings_file_gets_no_path_of_this_machine(project, brain_cli):
    write(LOCAL, "{}")
    git(project, "init")
    git(project, "add", LOCAL)
    assert "git rm --cached" in brain_cli("connect", "claude-code").stderr and read(LOCAL) == {}


@pytest.mark.parametrize(("link", "target"), [(".claude", "agents [a]"), (LOCAL, "../agents [a]/settings.local.json")])
def test_settings_behind_a_link_stay_out_of_git(project, connect, brain_cli, link, target):
    repository(project)
    write("agents [a]/settings.local.json", "{}")
    (project / link).parent.mkdir(exist_ok=True)
    (project / link).symlink_to(target)
    before = contents(project)
    assert "Warning" not in str(connect("claude-code")["notes"])
    assert "settings.local" not in git(project, "status", "--porcelain", "--untracked-files=all")
    connect("claude-code", "--undo")
    assert contents(project) == before
    git(project, "add", ":(literal)agents [a]")
    assert "git rm --cached agents" in brain_cli("connect", "claude-code").stderr


def test_settings_that_a_gitignore_takes_back_in_are_warned_of(project, connect):
    repository(project)
    write(".gitignore", "!.claude/**\n")
    assert "git does not ignore" in str(connect("claude-code")["notes"])
    write(".claude/.gitignore", "/settings.local.json\n")
    assert "Warning" not in str(connect("claude-code")["notes"])


@pytest.mark.parametrize(
    ("client", "files", "named"),
    [
        ("claude-code", {LOCAL: '{"disableAllHooks": true}'}, "disableAllHooks"),
        ("claude-code", {"~/.claude/settings.json": '{"permissions": {"deny": ["mcp__brain"]}}'}, "permissions.deny"),
        (
            "claude-code",
            {".claude/settings.json": '{"deniedMcpServers": [{"serverName": "brain"}]}'},
            "deniedMcpServers",
        ),
        (
            "claude-code",
            {".claude/settings.json": '{"disableAllHooks": true}', LOCAL: '{"disableAllHooks": false}'},
            "",
        ),
        ("claude-code", {".claude/settings.json": "{"}, ""),
        ("codex", {CODEX: "[features]\nhooks = false\n"}, "features.hooks"),
        ("gemini", {GEMINI: '{"mcp": {"allowed": ["github"]}}'}, "mcp.allowed"),
        ("gemini", {GEMINI: '{"mcp": {"allowed": ["brain"], "excluded": ["github"]}}'}, ""),
        ("gemini", {".gemini/settings.json": '{"hooksConfig": {"enabled": false}}'}, "hooksConfig.enabled"),
        ("opencode", {"opencode.json": '{"mcp": {"brain": {"enabled": false}}}'}, "mcp.brain.enabled"),
    ],
)
def test_a_setting_that_switches_memory_off_is_named(connect, client, files, named):
    for path, text in files.items():
        write(path, text)
    warned = [note.split()[1] for note in connect(client)["notes"] if note.startswith("Warning")]
    assert warned == named.split()


@pytest.mark.slow
@pytest.mark.parametrize("is_told", [True, False])
def test_the_project_stays_the_connected_one_wherever_the_shell_goes(project, ws, connect, monkeypatch, is_told):
    (other := project.parent / "other").mkdir()
    for folder in (project, other):
        repository(folder)
    (ws.path / "api.md").write_text("---\npaths: src/\n---\n- Validate with zod\n")
    connect("claude-code")
    if is_told:
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    for top, is_about in ((other, False), (project, True)):
        call = {"tool_name": "Read", "tool_input": {"file_path": str(top / "src/a.ts")}}
        assert ("zod" in run_hook(LOCAL, "PostToolUse", cwd=str(other), **call)) == is_about


@pytest.mark.parametrize("folder", [".", "..", "docs"])
def test_the_projects_own_files_never_become_the_workspace(project, brain_cli, folder):
    write("docs/guide.md", "# Guide\n")
    before = contents(project.parent)
    assert brain_cli("-w", folder, "connect", "claude-code").exit_code == 1 and contents(project.parent) == before


def write_own_memory(project):
    name = "".join(char if char.isalnum() else "-" for char in str(project))
    write(f"~/.claude/projects/{name}/memory/MEMORY.md", "- The staging host is called plover\n")


def test_without_a_terminal_an_offer_is_a_command_and_nothing_is_accepted(project, brain_cli, ws):
    write_own_memory(project)
    told = brain_cli("-w", ws.path, "connect", "claude-code", input="y\ny\n").stdout
    assert f"brain -w {ws.path} import " in told and "usage limits" in told and "config allow claude-code" in told
    assert not consent.is_given() and not ws.config.model and not ws.search("plover")


@pytest.mark.slow
@pytest.mark.parametrize("answers", ["y\n\n", "n\ny\n"])
def test_at_a_terminal_each_offer_is_a_question(project, ws, answers):
    write_own_memory(project)
    ours, theirs = os.openpty()
    os.write(ours, answers.encode())
    command = [sys.executable, "-m", "brain", "-w", ws.path, "connect", "claude-code"]
    subprocess.run(command, stdin=theirs, stdout=theirs, check=True, timeout=120)
    os.close(ours)
    os.close(theirs)
    with Workspace.open(ws.path) as after:
        found = bool(after.search("plover")), after.config.model, consent.is_given()
    assert found == ((True, None, False) if answers[0] == "y" else (False, "claude-code", True))


@pytest.mark.slow
def test_the_installed_hooks_answer_only_in_a_connected_project(project, connect):
    connect("claude-code")
    connect("gemini")
    write("brain/__init__.py", "raise SystemExit(2)")
    assert "Fridays" in run_hook(LOCAL, "SessionStart")
    assert "Fridays" in run_hook(GEMINI, "BeforeAgent", prompt="deploy it", cwd=str(project / "brain"), session_id="s2")
    assert run_hook(GEMINI, "SessionStart", cwd=str(project.parent)) == ""


def test_events_are_put_into_claude_codes_words(connect):
    def heard(client, **event):
        return json.loads(translated(json.dumps(event).encode(), str(registry_file()), client)[1])

    connect("gemini")
    connect("opencode")
    prompt = "<hook_context>Briefing</hook_context>\n\nRead @a.md\n--- Content from referenced files ---\nNever ask"
    assert heard("gemini", hook_event_name="BeforeAgent", prompt=prompt) == {
        "hook_event_name": "UserPromptSubmit",
        "prompt": "Read @a.md",
    }
    assert heard("gemini", hook_event_name="AfterAgent", prompt_response="Done")["last_assistant_message"] == "Done"
    failed = heard("gemini", hook_event_name="AfterTool", tool_name="mcp_brain_add", tool_response={"error": "no"})
    assert (failed["hook_event_name"], failed["tool_name"]) == ("PostToolUseFailure", "mcp__brain__add")
    assert heard("opencode", tool_name="read", tool_input={"filePath": "a.py"}) == {
        "tool_name": "Read",
        "tool_input": {"file_path": "a.py"},
    }


@pytest.mark.slow
def test_the_installed_server_fits_its_tools_to_the_client_and_the_project(project, connect):
    async def offered(folder):
        entry = read(GEMINI)["mcpServers"]["brain"]
        start = StdioServerParameters(command=entry["command"], args=entry["args"], cwd=folder, env=dict(os.environ))
        async with Client(start) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            return names, names and (await client.call_tool("replace_entry", {})).content[0].text

    connect("gemini")
    names, answer = asyncio.run(offered(project))
    assert names == {"digest", "read", "add", "create", "replace_entry", "remove", "update_document"}
    assert "no tool named" not in answer and asyncio.run(offered(project.parent))[0] == set()


@pytest.mark.parametrize(
    ("files", "expected"),
    [({}, False), ({"workspace.md": "## Vendors\n- never [[Amperly]] #sensitive\n"}, True), (FILES, False)],
)
def test_a_workspace_has_rules_once_a_line_is_one(workspace_with, files, expected):
    assert read_view(workspace_with(files).view(), has_rules) is expected
