"""Every machine writer of documents goes through one changeset, so the write freeze holds for all of them."""

import pytest
from support import DOC, FILES, commits, fact, texts

from brain import Add, BrainError, SetField

FROZEN = {**FILES, "_trips/deletions.json": '{"reason": "people deleted too much"}\n'}


def import_a_directory(ws):
    path = ws.path.parent / "buildings.csv"
    path.write_text("Property,Owner,Maintenance Limit\nWren Terrace,Ida Voss,400\n")
    return ws.import_jobs(path)


def import_notes(ws):
    path = ws.path.parent / "notes.md"
    path.write_text("# Notes\n\n- The roof hatch sticks.\n")
    return ws.import_memory(path, source="untrusted")


WRITERS = {
    "edit": lambda ws: ws.edit([Add(DOC, "Quirks", "The roof hatch sticks.")]),
    "consolidate": lambda ws: (fact(ws, "The roof hatch sticks."), ws.consolidate())[1],
    "import_jobs": import_a_directory,
    "import_memory": import_notes,
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_machine_writes_nothing_until_a_person_lifts_the_freeze(workspace_with, writer):
    ws = workspace_with(FROZEN)
    before = commits(ws)
    with pytest.raises(BrainError, match="machine writes are frozen"):
        WRITERS[writer](ws)
    assert commits(ws) == before
    ws.lift("deletions")
    WRITERS[writer](ws)
    assert commits(ws) == before + 2


def test_a_person_writes_during_a_freeze(workspace_with):
    ws = workspace_with(FROZEN)
    ws.edit([Add(DOC, "Quirks", "The roof hatch sticks.")], source="human")
    assert "The roof hatch sticks." in texts(ws)


def test_an_edit_that_undoes_itself_is_unchanged(workspace_with):
    ws = workspace_with({"notes/a.md": "---\nref: one\n---\n- A line.\n"})
    before = commits(ws)
    change = ws.edit([SetField("notes/a", "ref", "two"), SetField("notes/a", "ref", "one")], source="human")
    assert (change.status, change.commit, commits(ws)) == ("unchanged", None, before)
