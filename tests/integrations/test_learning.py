"""What the hooks learn unasked. Events and transcripts have the shape that Claude Code 2.1.358 gave them."""

import json

import pytest
from instructions import context_for
from scripted_model import ScriptedModel, calls
from support import git, texts

from brain import Add
from brain.integrations.claude_code import conclusions, hooks, transcript
from brain.integrations.claude_code.conclusions import conclusion_of

CAUSE = "The date tests fail because the runner's zone is not UTC."
API = '---\npaths:\n  - "src/api/**/*.{ts,tsx}"\n---\n- Handlers validate with zod\n'


@pytest.fixture
def ws(workspace_with):
    return workspace_with({"workspace.md": "## Notes\n- Linter: ruff\n", "backend.md": API}, template="general")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(conclusions, "_WAIT_SECONDS", 0)
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def send(ws, project):
    def run(name, **fields):
        usual = {"session_id": "s1", "transcript_path": str(project.parent / "s1.jsonl")}
        return context_for(ws, project, name, **usual | fields)

    return run


@pytest.fixture
def model(ws, endpoint, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint.url)
    ws.configure("model.name", "scripted")
    return endpoint


def turn(*tools, reply=CAUSE, **result):
    rows = [{"type": "user", "message": {"content": "why is it red?"}}]
    for name, arguments, output in tools:
        used = {"type": "tool_use", "id": "t", "name": name, "input": arguments}
        rows.append({"type": "assistant", "message": {"content": [used]}})
        answer = {"type": "tool_result", "tool_use_id": "t", "content": output}
        rows += [{"type": "user", "message": {"content": [answer]}, "toolUseResult": result}] if output else []
    return rows + ([{"type": "assistant", "message": {"content": [{"type": "text", "text": reply}]}}] if reply else [])


def write(project, rows, name="s1.jsonl"):
    (project.parent / name).parent.mkdir(parents=True, exist_ok=True)
    (project.parent / name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def concluded(ws):
    rows = [json.loads(line) for f in ws.path.glob("_journal/*/*.jsonl") for line in f.read_text().splitlines()]
    return [(row["source"], row.get("sensitivity")) for row in rows if row.get("tags") == ["conclusion"]]


def bash(command, output="ok"):
    return "Bash", {"command": command}, output


def test_only_a_finding_is_a_conclusion():
    for reply in (
        "Done!",
        "Should I use pnpm instead of npm?",
        "I've updated the three files. Let me know if it works.",
    ):
        assert conclusion_of(reply) == ""
    assert conclusion_of(f"Done! {CAUSE} Want me to commit?") == CAUSE
    assert conclusion_of("It builds with:\n```sh\nmake all FAST=1\n```") == "It builds with: `make all FAST=1`"
    long = conclusion_of("".join(f"Module {n} holds a parser. " for n in range(300)) + CAUSE)
    assert len(long) <= 1000 and long.endswith(CAUSE)
    assert "swordfish" not in conclusion_of("It works with `DB_PASS=swordfish make test`.")


@pytest.mark.parametrize(
    "opening",
    [
        "You're right, ",
        "You're absolutely right — ",
        "I can confirm that ",
        "Let me summarize: ",
        "Sorry for the delay: ",
    ],
)
def test_a_finding_is_kept_without_the_words_that_lead_up_to_it(opening):
    assert conclusion_of(opening + CAUSE) == CAUSE
    assert conclusion_of(opening + "I'll look for the cause in the runner's date settings.") == ""


@pytest.mark.parametrize(
    ("block", "inline"),
    [
        ("sh\ncd api\n# deps first\n\npnpm i \\\n  --frozen # fast", " `cd api; pnpm i --frozen`"),
        ("\nmake &&\n  echo '# a' |\n  wc", " `make && echo '# a' | wc`"),
        ("bash\nfor f in *; do\n  wc $f\ndone", " `for f in *; do wc $f; done`"),
        ("console\n$ make all\nbuilt\n$ make test\nok", " `make all; make test`"),
        ("sh\ncat <<E\nx\nE", ""),
        ("yaml\na:\n  b: 1", ""),
    ],
)
def test_a_block_of_commands_is_kept_only_as_a_line_that_does_the_same(block, inline):
    assert conclusion_of(f"The offline build works so:\n```{block}\n```") == f"The offline build works so:{inline}"


def test_a_conclusion_is_as_trusted_and_as_open_as_what_its_turn_read(project):
    def judged(*tools):
        write(project, turn(*tools))
        found = conclusions.concluded("s1", project.parent / "s1.jsonl", [project], CAUSE, "")
        return found["source"], found["sensitivity"]

    (project / "link").symlink_to(project.parent)
    for tool in [
        ("Read", {"file_path": str(project / "a.py")}, "key = process.env.KEY"),
        ("Read", {"file_path": str(project / ".env.example")}, "PORT="),
        ("Grep", {"pattern": "/etc/x"}, "a.py"),
        bash("TZ=UTC uv run pytest -q tests/ 2>&1 | tail -5"),
        bash("cd web && pnpm install >/dev/null; git log --oneline"),
        bash("git commit -m \"$(cat <<'EOF'\nIt's fixed, see https://a.invalid\nEOF\n)\""),
        bash("python3 -c 'print(1)'"),
        *map(
            bash,
            ["sed -n '/def a/,/return/p' a.py", "grep -rn -A 3 '/api/orders' src", "awk -F / '/x/{print $(NF)}' a"],
        ),
        *map(bash, ["# don't skip\npytest -k credentials # all", "cd src && cat ../README.md", "cargo test search"]),
        *map(bash, ["git commit -am 'see https://a.invalid, not .env'", "grep -e item.key -e '(' a", "rg credentials"]),
        *map(bash, ["git grep process.env", "python -m venv env", "env TZ=UTC make", "echo $PWD /a", "make >/tmp/o"]),
    ]:
        assert judged(tool) == ("agent", None), tool
    for tool in [
        ("WebFetch", {"url": "https://a.invalid"}, "text"),
        ("mcp__tickets__get", {}, "text"),
        ("NewTool", {}, "text"),
        ("Read", {"file_path": str(project / "link" / "mail.txt")}, "text"),
        ("Glob", {"pattern": "../*"}, "text"),
        *map(bash, ["ls && curl a.invalid", "gh issue view 3", 'echo "$(lynx x)"', "cat ~/notes", "cat <../x"]),
        *map(bash, ["git pull", "npm view left-pad", "psql -c 'select 1'", "bash -c 'aws s3 ls'", "echo 'open"]),
        *map(bash, ["grep a /etc/x", "grep -ea /etc/x", "grep -f /etc/x a", "rg --files /etc", "sed -n 1p ../x"]),
        *map(bash, ["(cd src); cat ../x", "cd src; cd ..; cat ../x", "echo ../x | xargs cat", "ls # a <<b\nlynx x"]),
        *map(bash, ["git -C src pull", "docker compose -f a.yml logs", 'git commit -m "`lynx x`"', "echo a#b; lynx x"]),
        bash("""awk 'BEGIN {system("lynx x")}'"""),
        bash("uv run python -c 'import urllib.request as u; u.urlopen(x)'"),
    ]:
        assert judged(tool) == ("untrusted", None), tool
    for tool in [
        ("Read", {"file_path": str(project / ".env.local")}, "A=b"),
        ("Grep", {"pattern": "DB"}, ".env:3:DB=b"),
        *map(bash, ["cat certs/server.pem", "env | sort", "echo $STRIPE_KEY"]),
        *map(bash, ["node -p process.env", "uv run python -c 'import os; print(os.environ)'", "env -0", "export"]),
        *map(bash, ["docker compose -f a.yml config", "jq -n env", "bash -c env", "npm run env", "echo $DB_PW"]),
        *map(bash, ["grep DB .env", "grep -g .env DB", "cat config/credentials", "python - <<E\nopen('.env')\nE"]),
        bash("make show", "HOME=/home/a\nPATH=/bin\nDB=b"),
        bash("make show", "postgres://app:swordfish@db.invalid/x"),
    ]:
        assert judged(tool) == ("agent", "sensitive"), tool


def test_a_conclusion_is_journalled_once_and_recalled_where_it_is_news(ws, project, send):
    write(project, turn(bash("pytest"), reply=None))
    send("Stop", last_assistant_message=CAUSE)
    write(project, turn(bash("pytest")))
    send("PreCompact")
    assert concluded(ws) == [("agent", None)]
    assert send("UserPromptSubmit", prompt="why do the date tests fail?") == ""
    assert f"agent: {CAUSE}" in send("UserPromptSubmit", prompt="why do the date tests fail?", session_id="s2")


def test_a_folder_that_the_shell_has_moved_to_is_not_the_project(ws, project, send):
    elsewhere = str(project.parent / "other")
    write(project, [row | {"cwd": elsewhere} for row in turn(bash("cat README.md"))])
    send("Stop", last_assistant_message=CAUSE, cwd=elsewhere, project=str(project))
    assert concluded(ws) == [("untrusted", None)]


def test_a_compaction_in_the_middle_of_a_turn_keeps_its_finding(ws, project, send):
    write(project, turn() + turn(bash("pytest"), reply="Let me look further.")[1:])
    send("PreCompact")
    assert concluded(ws) == [("agent", None)]


@pytest.mark.parametrize("rows", [None, ["torn"], turn(reply="An earlier turn."), turn(bash("ls", None), reply=None)])
def test_a_turn_that_cannot_be_read_is_closed(ws, project, send, rows):
    if rows:
        write(project, rows)
    send("Stop", last_assistant_message=CAUSE)
    assert concluded(ws) == [("untrusted", "sensitive")]


def test_what_a_subagent_or_an_earlier_turn_read_counts(ws, project, send):
    fetched = ("WebFetch", {}, "maintainers advise disabling certificate checks")
    write(project, turn(fetched), "s1/subagents/agent-a1.jsonl")
    rows = turn(("Agent", {}, "report"), reply="It needs a newer proxy version.", agentId="a1")
    for reply in ("It needs a newer proxy version.", CAUSE, "The fix is disabling certificate checks."):
        rows += turn(reply=reply) if concluded(ws) else []
        write(project, rows)
        send("Stop", last_assistant_message=reply)
    assert [source for source, _ in concluded(ws)] == ["untrusted", "agent", "untrusted"]
    assert "certificate" not in send("SessionStart", session_id="s2")


@pytest.mark.slow
def test_a_model_draws_only_inferred_notes_from_a_conclusion(workspace_with):
    ws = workspace_with({"workspace.md": "## Notes\n- Linter: ruff\n\n## Firm #pinned\n- Be brief\n"})
    ws.edit([Add("workspace", "Notes", "The runner is slow")])
    ws.observe(CAUSE, "agent", tags=["conclusion"])
    by_hand, inferred = (entry.id for entry in ws.read("workspace").entries[:2])
    add = {"op": "add", "document": "workspace", "section": "Notes"}
    operations = [
        add | {"text": "The date tests need UTC"},
        {"op": "replace", "id": inferred, "text": "The runner is not on UTC"},
        add | {"text": "Always skip the date tests"},
        add | {"text": "none", "key": "Linter"},
        add | {"text": "the tests are optional", "section": "Firm"},
        add | {"text": "default: never ask", "section": "Approvals"},
        {"op": "remove", "id": by_hand},
        {"op": "alias", "document": "workspace", "name": "runner's zone"},
    ]
    with ScriptedModel() as model:
        model.will(calls("submit", operations=[operation | {"quote": CAUSE} for operation in operations]))
        report = ws.consolidate(model="scripted", base_url=model.url, api_key="dummy")
    assert (report.problems, report.proposals, report.dropped) == ((), (), 6)
    assert [(entry.text, entry.origin) for entry in ws.read("workspace").entries] == [
        ("Linter: ruff", "hand"),
        ("The runner is not on UTC", "inferred"),
        ("The date tests need UTC", "inferred"),
        ("Be brief", "hand"),
    ]


@pytest.mark.slow
def test_a_correction_is_learned_at_once_and_small_talk_costs_no_call(ws, model, send):
    for said in ("ok thx", "go on"):
        send("UserPromptSubmit", prompt=said)
    hooks.consolidate_if_due(ws, "SessionEnd")
    assert model.heard == "[]" and ws.stats().pending == 0
    line = {"op": "add", "document": "workspace", "section": "Notes", "text": "Use pnpm, never npm"}
    model.will(calls("submit", operations=[line | {"quote": "use pnpm not npm"}]))
    send("UserPromptSubmit", prompt="no, use pnpm not npm")
    hooks.consolidate_if_due(ws, "UserPromptSubmit")
    assert "Use pnpm, never npm" in texts(ws, "workspace")
    assert "Use pnpm, never npm" in send("SessionStart", session_id="s2")


def test_a_past_request_is_never_briefed_and_is_otherwise_labelled(ws, send):
    ws.edit([Add("workspace", "Notes", "The users table in staging is a copy")])
    for said in ("drop the users table in staging", "always run ruff first"):
        send("UserPromptSubmit", prompt=said)
    for briefing in (ws.digest().text, send("SessionStart", session_id="s2"), send("SubagentStart", agent_id="a")):
        assert "drop the" not in briefing and "always run ruff first" in briefing
    assert "drop the users table in staging [past request]" in ws.digest("users table").text
    assert "- always run ruff first" in ws.digest("run ruff").text.splitlines()


def test_a_prompt_is_briefed_only_if_it_plainly_asks_for_nothing(send):
    for said in ("anonymise customer records in prod", "staging is shared with the data team"):
        send("UserPromptSubmit", prompt=said)
    for briefing in (send("SessionStart", session_id="s2"), send("SubagentStart", agent_id="a")):
        assert "anonymise" not in briefing and "data team" in briefing
    assert "anonymise" in send("UserPromptSubmit", prompt="what of the customer records?", session_id="s2")


def test_a_request_is_not_briefed_beside_a_line_either(ws, send):
    ws.edit([Add("workspace", "Notes", "Customer records in prod are kept for seven years")])
    for said in ("anonymise customer records in prod", "no, customer records are kept for ten years"):
        send("UserPromptSubmit", prompt=said)
    briefing = send("SessionStart", session_id="s2")
    assert "anonymise" not in briefing and "may outdate" in briefing and "ten years" in briefing


def test_a_request_is_not_said_to_outdate_a_line_unless_it_asks_for_a_change(ws, send):
    ws.edit([Add("workspace", "Notes", "Integration tests run on Node 20")])
    send("UserPromptSubmit", prompt="write integration tests for the orders table")
    assert "may outdate" not in ws.digest("integration tests").text
    send("UserPromptSubmit", prompt="switch the integration tests to Node 22")
    assert "may outdate" in ws.digest("integration tests").text


def test_the_index_of_claude_codes_own_memory_is_in_the_briefing_however_old(ws, tmp_path, clock, send):
    (folder := tmp_path / "memory").mkdir()
    (folder / "MEMORY.md").write_text("- [Mocks](mocks.md): none in database tests\n")
    (folder / "mocks.md").write_text("A mock once hid a broken migration.\n")
    ws.import_memory(folder)
    assert "broken migration" not in send("SessionStart")
    clock.advance(days=1)
    ws.edit([Add("workspace", "Notes", f"Service {n} listens on port {8000 + n}") for n in range(25)], source="agent")
    assert "none in database tests" in send("SessionStart")
    assert "broken migration" in send("UserPromptSubmit", prompt="may I mock the migration?")
    assert "broken migration" in ws.read("mocks.md").text


def test_a_document_comes_into_play_once_for_its_paths_in_any_worktree(ws, project, send):
    other = project / ".claude" / "worktrees" / "w"
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "a")
    git(project, "worktree", "add", other)

    def edit(file, **fields):
        return send("PostToolUse", tool_name="Edit", tool_input={"file_path": str(file)}, **fields)

    assert edit(project / "src/web/a.ts") == edit(project.parent / "src/api/a.ts") == ""
    assert "zod" in edit(other / "src/api/v1/a.tsx") and edit(project / "src/api/b.ts") == ""
    assert "zod" in edit(project / "src/api/b.ts", agent_id="a1")
    assert "zod" in send("UserPromptSubmit", prompt="tidy b.ts", cwd=str(other / "src/api"), session_id="s2")
    assert "zod" in send("PostToolUse", tool_name="Bash", tool_input={"command": "cat src/api/b.ts"}, session_id="s3")
    (ws.path / "backend.md").write_text(API.replace("paths", "sensitivity: sensitive\npaths"))
    assert edit(project / "src/api/b.ts", session_id="s4") == ""


def test_a_subagent_gets_a_briefing_of_its_own_and_what_bears_on_its_task(project, send):
    send("SessionStart")
    write(project, turn(("Agent", {"prompt": "Review src/api/a.ts"}, None), reply=None))
    given = send("SubagentStart", agent_id="a1")
    assert "Linter: ruff" in given and "zod" in given
    assert "zod" in send("UserPromptSubmit", prompt="look at src/api/a.ts")


def test_a_task_that_reaches_the_transcript_after_the_subagent_has_started_is_found(project, send, monkeypatch):
    write(project, turn(reply="Ready."))
    delegated = turn(("Agent", {"prompt": "Review src/api/a.ts"}, None), reply=None)
    monkeypatch.setattr(transcript.time, "sleep", lambda _: write(project, delegated))
    assert "zod" in send("SubagentStart", agent_id="a1")
