import anthropic
import pytest
from anthropic.tools import ToolError
from scripted_model import ScriptedModel, calls, says
from support import DOC, FILES, commits, file_of, git, hand_edit, texts

from brain.integrations.anthropic import MemoryTool

NOTES = "# Notes\n\nFree  prose\n\n* one\n* two\n"


def runner(ws):
    tool = MemoryTool(ws)
    return lambda command, path=None, **more: tool.call(
        {"command": command, **({"path": f"/memories/{path}"} if path is not None else {}), **more}
    )


def content(run, path):
    return "\n".join(line.partition("\t")[2] for line in run("view", path).split("\n")[1:])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["notes.md", "deep/er/notes.txt", "progress"])
def test_all_six_commands_give_back_the_very_text(workspace_with, name):
    ws = workspace_with()
    run, before = runner(ws), commits(ws)
    assert run("create", name, file_text=NOTES) == f"File created successfully at: /memories/{name}"
    assert content(run, name) == NOTES
    assert run("str_replace", name, old_str="two", new_str="2 ```").startswith("The memory file has been edited.")
    run("insert", name, insert_line=4, insert_text="* zero")
    run("str_replace", name, old_str="Free  ")
    run("rename", old_path=f"/memories/{name}", new_path=f"/memories/old/{name}")
    assert content(run, f"old/{name}") == "# Notes\n\nprose\n\n* zero\n* one\n* 2 ```\n"
    assert run("view", f"old/{name}", view_range=[5, 5]).endswith("     5\t* zero")
    assert "/memories/old/" in run("view", "")
    assert {(hit.origin, "zero" in hit.text) for hit in ws.search("zero")} == {("inferred", True)}
    run("str_replace", f"old/{name}", old_str="* zero\n")
    assert run("delete", "old") == "Successfully deleted /memories/old"
    assert ([d.id for d in ws.documents()], commits(ws), git(ws, "status", "--porcelain")) == (
        ["workspace"],
        before + 7,
        "",
    )


def test_a_persons_lines_and_hidden_ones_come_to_no_harm(workspace_with):
    ws = workspace_with(FILES)
    run, path = runner(ws), f"{DOC}.md"
    assert "4471" not in run("view", path)
    run("create", path, file_text=content(run, path) + "- Dog in the yard\n")
    assert texts(ws) == ["Gate code: 4471 #sensitive", "The water shutoff is behind the dryer.", "Dog in the yard"]
    before = file_of(ws).read_bytes()
    for command, more in (
        ("str_replace", {"old_str": "dryer", "new_str": "oven"}),
        ("create", {"file_text": "gone"}),
        ("delete", {}),
    ):
        with pytest.raises(ToolError, match="review"):
            run(command, path, **more)
    with pytest.raises(ToolError, match="review"):
        run("rename", old_path=f"/memories/{path}", new_path="/memories/x.md")
    assert file_of(ws).read_bytes() == before


def test_a_held_overwrite_can_be_approved_and_a_corrected_line_is_final(workspace_with):
    ws = workspace_with()
    run = runner(ws)
    run("create", "a.md", file_text="".join(f"- Fact {n}\n" for n in range(9)))
    with pytest.raises(ToolError, match="placeholder"):
        run("create", "a.md", file_text="- Fact 0\n[... rest unchanged ...]\n")
    with pytest.raises(ToolError, match="removes 8 of the 9"):
        run("create", "a.md", file_text="# Short\n- Fact 0\n")
    ws.approve(ws.proposals()[0].id)
    assert file_of(ws, "a").read_text() == "# Short\n- Fact 0\n"
    hand_edit(ws, "Fact 0", "Fact zero", "a")
    with pytest.raises(ToolError, match="person wrote"):
        run("str_replace", "a.md", old_str="zero", new_str="nil")


@pytest.mark.parametrize(
    "call",
    [
        *(
            {"command": "create", "path": path, "file_text": "x"}
            for path in (
                "/memories/../x.md",
                "/memoriesX/b.md",
                "/etc/x",
                "/memories",
                "/memories/brain.toml",
                "/memories/.git/config",
                "/memories/_journal/x.jsonl",
                "/memories/properties",
            )
        ),
        *(
            {"command": "view", "path": f"/memories/{name}"}
            for name in ("brain.toml", "tmp.py", "vault.md", "Alder.md")
        ),
        {"command": "create", "path": "/memories/a.md"},
        {"command": "create", "path": "/memories/vault.md", "file_text": "x"},
        {"command": "create", "path": "/memories/a.md", "file_text": "---\nuser: theo\n---\nx"},
        {"command": "create", "path": "/memories/a.md", "file_text": "x" * 200_000},
        {"command": "delete", "path": "/memories/"},
        {"command": "insert", "path": f"/memories/{DOC}.md", "insert_line": 99, "insert_text": "x"},
        {"command": "insert", "path": f"/memories/{DOC}.md", "insert_line": "1", "insert_text": "x"},
        {"command": "str_replace", "path": f"/memories/{DOC}.md", "old_str": "Alder"},
        {"command": "str_replace", "path": f"/memories/{DOC}.md", "old_str": "4471"},
        {"command": "view", "path": f"/memories/{DOC}.md", "view_range": [3, 2]},
        {"command": "rename", "old_path": f"/memories/{DOC}.md", "new_path": "/memories/workspace.md"},
        {"command": "explode"},
        "view",
    ],
)
def test_a_wrong_call_is_an_error_and_changes_nothing(workspace_with, call):
    ws = workspace_with({**FILES, "tmp.py": "x = 1\n", "vault.md": "---\nsensitivity: sensitive\n---\n- 8800\n"})
    with pytest.raises(ToolError):
        MemoryTool(ws).call(call)
    assert (commits(ws), git(ws, "status", "--porcelain")) == (1, "?? tmp.py")


def test_the_sdks_tool_runner_drives_it(workspace_with):
    ws = workspace_with(FILES)
    with ScriptedModel() as endpoint:
        endpoint.will(
            calls("memory", command="view", path="/memories"),
            calls("memory", command="create", path="/memories/likes.md", file_text="- Likes tea\n"),
            calls("memory", command="delete", path="/memories/brain.toml"),
            says("Noted."),
        )
        client = anthropic.Anthropic(base_url=endpoint.url, api_key="dummy")
        messages = [{"role": "user", "content": "I like tea"}]
        client.beta.messages.tool_runner(
            model="scripted", max_tokens=99, messages=messages, tools=[MemoryTool(ws)], thread=False
        ).until_done()
    results = [message["content"][0] for message in endpoint.requests[-1]["messages"][2::2]]
    assert (f"/memories/{DOC}.md" in str(results[0]), [bool(result.get("is_error")) for result in results]) == (
        True,
        [False, False, True],
    )
    assert texts(ws, "likes") == ["Likes tea"]
