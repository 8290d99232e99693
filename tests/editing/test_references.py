"""Children and links follow a document to its new name. All names are invented."""

import pytest
from support import texts

from brain import Add, Create, Merge, Rename, Replace, SetField

ROW = "properties/row"
FILES = {
    f"{ROW}.md": "---\nname: Cedar Row\n---\n",
    "properties/east.md": "---\nname: East Side\n---\n",
    "units/1.md": "---\nparent: Cedar Row\n---\n",
    "units/2.md": "---\nparent: Cedar Row\nsensitivity: sensitive\n---\n- Behind [[cedar row|the row]]\n",
}


@pytest.mark.parametrize(
    ("operation", "id", "name"),
    [
        (Rename(ROW, "Elm Row"), "properties/elm-row", "Elm Row"),
        (SetField(ROW, "name", "Elm Row"), ROW, "Elm Row"),
        (Merge(ROW, "East Side"), "properties/east", "East Side"),
    ],
)
def test_children_and_links_follow_even_those_that_the_view_hides(workspace_with, operation, id, name):
    ws = workspace_with(FILES)
    change = ws.view().edit([operation], source="human")
    assert change.status == "applied" and "units/2" not in repr(change)
    assert [ws.read(unit).parent for unit in ("units/1", "units/2")] == [id, id]
    assert [(e.text, e.origin) for e in ws.read("units/2").entries] == [(f"Behind [[{name}|the row]]", "hand")]


def test_a_machines_rename_waits_if_a_persons_line_has_to_follow(workspace_with):
    ws = workspace_with({"a.md": "- Ask [[Will]]\n"})
    ws.edit([Create("people/will", "Will"), Add("a", "Notes", "Paid [[people/will]]")])
    change = ws.edit([Rename("Will", "Bill")])
    assert (change.status, texts(ws, "a")[0]) == ("proposed", "Ask [[Will]]")
    ws.approve(change.proposal)
    lines = [(entry.text, entry.origin) for entry in ws.read("a").entries]
    assert lines == [("Ask [[Bill]]", "hand"), ("Paid [[people/bill]]", "inferred")]


def test_a_line_that_followed_keeps_its_id_for_the_rest_of_the_edit(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Rename(ROW, "Elm Row"), Replace(ws.read("units/2").entries[0].id, "Gone")], source="human")
    assert texts(ws, "units/2") == ["Gone"]


def test_a_document_merged_into_its_child_does_not_make_it_its_own_parent(workspace_with):
    ws = workspace_with(FILES)
    ws.merge(ROW, "units/1")
    assert [ws.read(unit).parent for unit in ("units/1", "units/2")] == [None, "units/1"]


@pytest.mark.parametrize(
    ("title", "name", "after"),
    [
        ("# Top Hat", "Crown Roofs", "# Crown Roofs"),
        ("# **top hat** #pinned", "Crown #2", "# **Crown #2** #pinned"),
        ("Top Hat\n=======", "Crown Roofs", "Crown Roofs\n======="),
        ("# Our roofer", "Crown Roofs", "# Our roofer"),
        ("# Top Hat", "Vendors", "# Top Hat"),
        ("# Top Hat", "Crown #public", "# Top Hat"),
    ],
)
def test_a_title_follows_the_name_and_its_lines_keep_their_origin(workspace_with, title, name, after):
    ws = workspace_with({"vendors/hat.md": f"---\nname: Top Hat\n---\n{title}\n\n- Cash only\n"})
    ws.edit([Add("vendors/hat", "", "Slow in winter")])
    before = ws.read("vendors/hat").text

    change = ws.edit([Rename("vendors/hat", "vendors/crown", name)], "human")

    assert ws.read("vendors/crown").text.endswith(f"---\n{after}\n\n- Cash only\n- Slow in winter\n")
    assert [entry.origin for entry in ws.read("vendors/crown").entries] == ["hand", "inferred"]
    ws.undo(change.commit)
    assert ws.read("vendors/hat").text == before
    assert [entry.origin for entry in ws.read("vendors/hat").entries] == ["hand", "inferred"]


def test_a_document_can_be_merged_into_its_parent(workspace_with):
    ws = workspace_with(
        {"owners/lund.md": "- Texts only\n", "annex.md": "---\nparent: owners/lund\n---\n- Flat roof\n"}
    )
    ws.merge("annex", "owners/lund")
    merged = ws.read("owners/lund")
    assert (merged.parent, {entry.text for entry in merged.entries}) == (None, {"Texts only", "Flat roof"})
