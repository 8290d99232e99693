"""What became of a line that is gone. Every name is invented."""

import pytest

from brain import Add, Remove, Rename, Replace
from brain.history.successor import fate_of
from brain.workspace import read_view

DOC = "properties/alder"
TEXT = "# Alder\n\n## Access\n- Front door code: 1234\n- Side door code: 1235\n- Dog in the yard\n"


def by_hand(old, new):
    def save(ws, id):
        (ws.path / f"{DOC}.md").write_text(TEXT.replace(old, new))
        ws.edit([], "human")

    return save


def edits(*steps):
    def run(ws, id):
        for step in steps:
            ws.edit(step(id), "human")

    return run


def removed_and_undone(ws, id):
    ws.undo(ws.edit([Remove(id)], "human").commit)
    ws.edit([Replace(id, "Front door code: 2")], "human")


def changed_twice(ws, id):
    for text in ("Front door code: 1", "Front door code: 2"):
        ws.edit([Replace(ws.read(DOC).entries[0].id, text)], "human")


@pytest.mark.parametrize(
    ("happen", "successor"),
    [
        (edits(lambda id: [Remove(id)]), None),
        (edits(lambda id: [Remove(id)], lambda id: [Add(DOC, "Access", "Front door code: 1239")]), None),
        (edits(lambda id: [Remove(id), Add(DOC, "Access", "Back door code: 1234")]), None),
        (edits(lambda id: [Remove(id), Add(DOC, "Access", "Bins on Sunday")]), None),
        (by_hand("Front door code: 1234", "Back door code is 1234"), None),
        (by_hand("1234", "9999"), "Front door code: 9999"),
        (edits(lambda id: [Replace(id, "Ask the porter")]), "Ask the porter"),
        (edits(lambda id: [Rename(DOC, "Birch")]), "Front door code: 1234"),
        (removed_and_undone, "Front door code: 2"),
        (changed_twice, "Front door code: 2"),
    ],
)
def test_a_lines_successor_comes_from_the_log(workspace_with, happen, successor):
    ws = workspace_with({f"{DOC}.md": TEXT})
    id = ws.read(DOC).entries[0].id
    happen(ws, id)
    fate = read_view(ws, fate_of, ws.read(DOC).id, id)
    assert (fate.entry and fate.entry.text, fate.revision is None) == (successor, False)
