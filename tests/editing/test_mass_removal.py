"""The guard against mass removal measures text. All names are invented."""

import pytest
from anthropic.tools import ToolError

from brain import Add, BrainError, Remove, Replace
from brain.integrations.anthropic import MemoryTool
from brain.integrations.langgraph import BrainStore

LOCKERS = "Lockers:" + "".join(f"\n- number {n} holds stock" for n in range(12))
STORY = "History: " + " ".join(f"In {1950 + n} tenant{n} mended gutter{n}." for n in range(20))
SCRIPT = "```sh\n" + "".join(f"run step{n}\n" for n in range(12)) + "```"
LOG = "".join(f"Visit {n} went well\n" for n in range(40))


@pytest.mark.slow
@pytest.mark.parametrize("text", [LOCKERS, STORY, SCRIPT], ids=["list", "paragraph", "code"])
def test_one_long_entry_is_not_gutted_even_in_a_large_document(workspace_with, text):
    ws = workspace_with()
    others = [Add("workspace", "Notes", f"Meter{n} is read by reader{n} every month") for n in range(100)]
    ws.edit([Add("workspace", "Notes", text), *others])
    id = ws.read("workspace").entries[0].id
    for edit in ([Replace(id, text[:30])], [Remove(id), Add("workspace", "Notes", "See the old notes")]):
        assert ws.edit(edit).reasons[0].endswith("of an entry of workspace")
    assert ws.edit([Replace(id, text.replace("3", "33", 1))]).status == "applied"


def test_text_that_is_written_again_is_no_loss(workspace_with):
    ws = workspace_with()
    ws.edit([Add("workspace", "Notes", f"Paint is {colour}") for colour in ("red", "teal", "grey", "tan", "jade")])
    removals = [Remove(entry.id) for entry in ws.read("workspace").entries]
    assert ws.edit([*removals, Add("workspace", "Notes", "Paint is red")]).status == "proposed"
    assert ws.edit([*removals, Add("workspace", "Notes", "Paint is red, teal, grey, tan or jade")]).status == "applied"


def test_a_text_file_is_guarded_as_a_document_is(workspace_with):
    tool = MemoryTool(workspace_with())

    def call(command, **more):
        return tool.call({"command": command, "path": "/memories/log.txt", **more})

    call("create", file_text=LOG)
    for command, more in (
        ("create", {"file_text": "Visit 41\n"}),
        ("str_replace", {"old_str": LOG[40:]}),
        ("delete", {}),
    ):
        with pytest.raises(ToolError, match="waits for a person's review"):
            call(command, **more)
    call("create", file_text=LOG.replace("well", "badly"))
    assert "Visit 39 went badly" in call("view")


@pytest.mark.parametrize(("name", "line"), [("a.txt", "the same line\n"), ("a.md", "## Decided on a new boiler\n")])
def test_repeated_lines_and_headings_are_text_too(workspace_with, name, line):
    tool, create = MemoryTool(workspace_with()), {"command": "create", "path": f"/memories/{name}"}
    tool.call(create | {"file_text": line * 40 + "- end\n"})
    with pytest.raises(ToolError, match="it removes"):
        tool.call(create | {"file_text": line + "- end\n"})


def test_a_store_may_put_any_value(workspace_with):
    store = BrainStore(workspace_with())
    store.put(("a",), "k", {f"field{n}": STORY for n in range(9)})
    store.put(("a",), "k", {"note": "[unchanged]"})
    assert store.get(("a",), "k").value == {"note": "[unchanged]"}


@pytest.mark.parametrize("rest", ["[same as above]", "... (remaining entries omitted for brevity)"])
def test_a_placeholder_is_refused_however_little_it_stands_for(workspace_with, rest):
    ws = workspace_with()
    ws.edit([Add("workspace", "Notes", "Bins:\n- glass\n- paper")])
    with pytest.raises(BrainError, match="placeholder"):
        ws.edit([Replace(ws.read("workspace").entries[0].id, f"Bins:\n- tins\n- {rest}")])
