import json

import pytest
from support import DOC, FILES, commits, entry, fact, file_of, git, hand_append, hand_edit, texts

from brain import Add, BrainError, Conflict, Create, NotFound, Remove, Rename, Replace, SetField


@pytest.fixture
def ws(workspace_with, clock):
    """On 3 March Dana says Lot A, on the 4th Lot B, and on the 5th a person adds a line."""
    ws = workspace_with(FILES)
    for lot in "AB":
        clock.advance(days=1)
        said = ws.observe(f"vendors park in lot {lot}", source="human", speaker="Dana", id=lot)
        ws.edit([Add(DOC, "Quirks", f"Lot {lot}", key="Parking")], evidence=[said], reason=f"heard {lot}")
    clock.advance(days=1)
    hand_append(ws, "- Gate sticks\n")
    ws.edit([])
    return ws


def test_the_log_is_changes_to_entries_and_takes_filters(ws):
    (change,) = ws.log(since="2026-03-04", until="2026-03-04")[0].changes
    assert (change.action, change.before, change.after, change.origin) == (
        "change",
        "Parking: Lot A",
        "Parking: Lot B",
        "stated",
    )
    assert [
        len(ws.log(**f)) for f in ({}, {"doc": "workspace"}, {"author": "AGENT"}, {"origin": "hand"}, {"limit": 3})
    ] == [4, 1, 2, 2, 3]
    file_of(ws).unlink()
    ws.edit([])
    assert ws.log(DOC)[0].subject == f"Delete {DOC} by hand"


def test_diff_compares_any_two_moments(ws):
    hand_edit(ws, "Gate sticks", "Gate sticks in winter")
    assert [(c.before, c.after) for c in ws.diff()] == [("Gate sticks", "Gate sticks in winter")]
    assert [c.after for c in ws.diff("2026-03-02", "2026-03-04")] == ["Parking: Lot B"]
    assert ws.diff("2026-03-02", doc="workspace") == []


def test_blame_survives_moves_and_renames(ws):
    hand_edit(ws, "- Parking: Lot B\n", "")
    hand_append(ws, "\n## Access\n  * Parking:\n    Lot B\n- Not committed\n")
    expected = [("hand", "noor", 2), ("hand", "noor", 2), ("hand", "noor", 5), ("stated", "agent", 4)]
    assert [(b.origin, b.author, b.at and b.at.day) for b in ws.blame(DOC)] == [*expected, ("hand", "noor", None)]
    git(ws, "mv", f"{DOC}.md", "properties/elm.md")
    git(ws, "commit", "-qam", "tidy")
    assert [(b.origin, b.author, b.at.day) for b in ws.blame("properties/elm")[:4]] == expected


def test_why_gives_the_provenance_of_a_line_even_when_it_is_gone(ws):
    id = entry(ws, "Parking").id
    found = ws.why(id)
    assert (found.author, found.at.day, found.reason, found.replaced, found.removed) == (
        "agent",
        4,
        "heard B",
        ("Parking: Lot A",),
        None,
    )
    assert [(o.speaker, o.text) for o in found.evidence] == [("Dana", "vendors park in lot B")]
    by_hand = entry(ws, "sticks").id
    hand_edit(ws, "- Parking: Lot B\n- Gate sticks\n", "")
    assert ws.why(by_hand).text == "Gate sticks"
    ws.edit([])
    assert (ws.why(id).removed.author, ws.why(id).evidence, ws.why(by_hand).origin) == ("noor", found.evidence, "hand")
    with pytest.raises(NotFound):
        ws.why("aaaaaaaaaa")


def test_why_names_values_that_came_too_late_to_stand(workspace_with):
    ws = workspace_with(FILES)
    for name, at in (("Cole", "2025-06-01"), ("Acme", "2025-01-01"), ("Bolt", "2025-03-01")):
        fact(ws, name, key="Cleaner", at=at)
    ws.consolidate()
    assert [o.text for o in ws.why(entry(ws, "Cole").id).outdated] == ["Bolt", "Acme"]


def test_undo_is_a_new_commit_that_keeps_later_and_uncommitted_edits(ws):
    hand_append(ws, "- Not committed\n")
    before = commits(ws)
    change = ws.undo(ws.log()[1].commit[:8])
    assert (change.status, commits(ws)) == ("applied", before + 2)
    assert [(e.text, e.origin) for e in ws.read(DOC).entries[2:]] == [
        ("Parking: Lot A", "stated"),
        ("Gate sticks", "hand"),
        ("Not committed", "hand"),
    ]
    assert ws.edit([Add(DOC, "Quirks", "Lot B", key="Parking")], evidence=["B"]).status == "unchanged"
    ws.undo(change.commit)
    assert (entry(ws, "Parking").text, entry(ws, "Parking").origin) == ("Parking: Lot B", "stated")


def test_undo_says_what_it_cannot_take_back(ws):
    both = ws.edit([Add(DOC, "Pets", "Dog in the yard"), Add(DOC, "Pets", "Cat on the roof")]).commit
    hand_edit(ws, "Dog in", "Big dog in")
    assert "changed or removed since" in ws.undo(both).warnings[0]
    assert [(e.section, e.text) for e in ws.read(DOC).entries[4:]] == [("Pets", "Big dog in the yard")]
    with pytest.raises(Conflict, match="nothing of"):
        ws.undo(both)
    for commit in ("nonsense", "--all", ws.log()[-1].commit):
        with pytest.raises(BrainError):
            ws.undo(commit)


def test_undo_restores_the_very_bytes_of_any_kind_of_edit(ws):
    edits = [
        [Remove(entry(ws, "shutoff").id), Replace(entry(ws, "Parking").id, "No parking")],
        [Create("vendors/new", "New"), SetField(DOC, "ref", "x")],
        [Rename(DOC, "Elm Court")],
    ]
    before = git(ws, "rev-parse", "HEAD^{tree}"), ws.read(DOC)
    for operations in edits:
        ws.undo(ws.edit(operations, source="human").commit)
        assert (git(ws, "rev-parse", "HEAD^{tree}"), ws.read(DOC)) == before


def test_as_of_reads_what_the_memory_held_then(ws, clock):
    ws.observe("the lot was repaved", source="human")
    for when in ("2026-03-03", ws.log()[2].commit):
        with ws.as_of(when) as past:
            assert (texts(past)[2:], entry(past, "Lot A").origin, len(past.log())) == (["Parking: Lot A"], "stated", 2)
            assert {hit.text for hit in past.search("lot")} == {"Parking: Lot A", "vendors park in lot A"}
            for write in (lambda: past.edit([]), lambda: past.observe("x", source="human"), past.consolidate):
                with pytest.raises(BrainError, match="read-only"):
                    write()
    assert "repaved" in ws.as_of(clock.now).digest("repaved").text
    with pytest.raises(NotFound, match="no commit yet"):
        ws.as_of("2020-01-01")


def test_the_audit_commands(ws, brain_cli):
    def run(*arguments):
        result = brain_cli(*arguments, "-w", ws.path)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    assert "Lot A" in run("digest", "parking", "--as-of", "2026-03-03")
    assert 'Dana on 2026-03-04: "vendors park in lot B"' in run("why", entry(ws, "Parking").id)
    assert [line["origin"] for line in json.loads(run("blame", "Alder", "--json"))] == [
        "hand",
        "hand",
        "stated",
        "hand",
    ]
    assert "agent" in run("blame", "Alder")
    assert "+ Gate sticks" in run("diff", "2026-03-04")
    assert "- Gate sticks" in run("undo", "HEAD")
    assert json.loads(run("stats", "--json"))["entries"] == 3
