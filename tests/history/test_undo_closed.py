"""An undo opens nothing but what the commit itself closed. The names are invented."""

import pytest
from support import entry, git, hand_append, hand_edit, texts

from brain import Add, Conflict, Remove, SetField

MONEY = "## Money #sensitive\n- Owes plums\n"
LEAD_IN = "All of these are #sensitive:\n- Owes plums\n"


def saved(ws, old, new):
    hand_edit(ws, old, new, "d")
    ws.edit([])
    return git(ws, "rev-parse", "HEAD")


def undo_after_an_edit(ws, commit):
    ws.edit([Add("d", "Notes", "Dog in the yard")])
    return ws.undo(commit)


def shown(ws):
    view = ws.view(user="bob")
    return view.export() + repr(view.log())


@pytest.mark.parametrize(
    ("body", "old", "new"),
    [
        ("| Who | Owes #sensitive |\n|-|-|\n| Ann | plums |\n| Bo | figs |\n", "| Ann | plums |\n", ""),
        (MONEY, MONEY, ""),
        (MONEY, "Money", "Finances"),
        (MONEY, " #sensitive", ""),
        (LEAD_IN + "\nThe rest is not.\n- Bins\n", "- Owes plums\n", ""),
        (LEAD_IN, LEAD_IN, "- Owes plums #sensitive\n"),
    ],
)
def test_a_line_comes_back_as_closed_as_it_was(workspace_with, body, old, new):
    ws = workspace_with({"d.md": f"## Notes\n- Lift is slow\n## Rest\n{body}"})
    assert undo_after_an_edit(ws, saved(ws, old, new)).status == "applied"
    assert "plums" in ws.read("d").text and "plums" not in shown(ws)
    assert old != MONEY or MONEY in ws.read("d").text
    assert "Lift" in shown(ws) and "Dog" in shown(ws)


def test_a_line_of_a_document_that_was_opened_since_comes_back_closed_and_keeps_its_origin(workspace_with):
    ws = workspace_with({"d.md": "---\nsensitivity: sensitive\n---\n## Notes\n- Lift is slow\n"})
    ws.edit([Add("d", "Notes", "Owes plums")])
    removal = ws.edit([Remove(entry(ws, "plums", "d").id)], source="human")
    ws.edit([SetField("d", "sensitivity", None)], source="human")
    ws.undo(removal.commit)
    assert (entry(ws, "plums", "d").text, entry(ws, "plums", "d").origin) == ("Owes plums #sensitive", "inferred")


def test_a_line_of_a_section_that_was_closed_and_deleted_since_comes_back_closed(workspace_with):
    ws = workspace_with({"d.md": "## Notes\n- Lift is slow\n## Money\n- Owes plums\n"})
    removal = saved(ws, "- Owes plums\n", "")
    saved(ws, "Money", "Money #sensitive")
    saved(ws, "## Money #sensitive\n", "")
    ws.undo(removal)
    assert "plums" in ws.read("d").text and "plums" not in shown(ws)


@pytest.mark.parametrize(
    ("header", "gone", "opened"),
    [
        ("user: ann\n", "- Owes plums\n", "user: ann\n"),
        ("user: ann\nowes: figs\n", "owes: figs\n", "user: ann\n"),
        ("owes: figs #sensitive\n", "owes: figs #sensitive\n", "- Bins\n"),
    ],
)
def test_what_no_tag_would_keep_closed_stays_out(workspace_with, header, gone, opened):
    ws = workspace_with({"d.md": f"---\nname: D\n{header}---\n- Lift is slow\n- Bins\n- Owes plums\n"})
    removal = saved(ws, gone, "")
    saved(ws, opened, "")
    with pytest.raises(Conflict, match=r"one user's own|was closed"):
        ws.undo(removal)


def test_undoing_a_lead_in_opens_only_what_it_closed_then(workspace_with):
    ws = workspace_with({"d.md": "- Lift is slow\n"})
    closing = saved(ws, "- Lift", "All of these are #sensitive:\n- Lift")
    hand_append(ws, "- Owes plums\n", "d")
    ws.undo(closing)
    assert texts(ws, "d") == ["Lift is slow", "Owes plums #sensitive"]


@pytest.mark.parametrize(("old", "new"), [("plums", "plums #sensitive"), ("D\n", "D\nsensitivity: sensitive\n")])
def test_undoing_the_commit_that_closed_a_line_opens_it(workspace_with, old, new):
    ws = workspace_with({"d.md": "---\nname: D\n---\n## Notes\n- Owes plums\n"})
    undo_after_an_edit(ws, saved(ws, old, new))
    assert "Owes plums" in texts(ws.view(), "d")
