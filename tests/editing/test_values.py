"""Values, secrets and rules at the gate. All names and codes are invented."""

from datetime import timedelta

import pytest
from support import DOC, FILES, file_of, texts

from brain import Add, BrainError, Create, Remove, Replace


def test_a_value_written_as_a_tag_is_a_value(workspace_with):
    ws = workspace_with({"a.md": "## Unit #A1\n- Phone: 1\n\n## Unit #B2\n- Phone: 2\n"})
    lines = ["Due in unit #A1", "Due in unit #B2", "due in unit #B2 #pinned"]
    ws.edit([*(Add("a", "Notes", line) for line in lines), Add("a", "Unit #B2", "3", key="Phone")], source="human")
    assert texts(ws, "a") == ["Phone: 1", "Phone: 3", "Due in unit #A1", "Due in unit #B2 #pinned"]


def test_a_keys_value_is_compared_exactly(workspace_with):
    ws = workspace_with({"a.md": ""})
    given = [("Wifi name", "Tulip"), ("wifi name", "Tulip"), ("Wifi name", "tuLIP"), ("Wifi name", "tuLIP!")]
    statuses = [ws.edit([Add("a", "Notes", value, key=key)]).status for key, value in given]
    assert (statuses, texts(ws, "a")) == (["applied", "unchanged", "applied", "applied"], ["Wifi name: tuLIP!"])


def test_a_machines_secret_is_marked_and_replaces_its_own(workspace_with):
    ws = workspace_with({"a.md": ""})
    view = ws.view()
    view.edit([Add("a", "Notes", "boiler rm code 4471"), Add("a", "Notes", "Annex boiler room code: 1200")])
    changes = [view.edit([Add("a", "Access", "Boiler room code: 9902")]) for _ in range(2)]
    assert {(change.status, change.diff, change.summary) for change in changes} == {("applied", "", changes[0].summary)}
    assert texts(ws, "a") == ["Boiler room code: 9902 #sensitive", "Annex boiler room code: 1200 #sensitive"]


def test_a_persons_secret_goes_to_a_proposal_whatever_the_guess(workspace_with):
    ws = workspace_with({"a.md": "## Access\n- boiler rm code 4471 #sensitive\n"})
    guesses = ["boiler rm code 4471", "Boiler room code: 4471", "Boiler room code: 9902"]
    changes = [ws.view().edit([Add("a", "Notes", guess)]) for guess in guesses]
    assert len({(c.status, c.question, c.reasons, c.summary, c.diff) for c in changes}) == 1
    assert changes[0].status == "proposed" and "4471" not in repr(changes)
    ws.approve(changes[-1].proposal)
    assert texts(ws, "a") == ["Boiler room code: 9902 #sensitive"]


def test_each_units_heading_has_its_own_lock(workspace_with):
    ws = workspace_with({"a.md": "## Unit 1\n- Door code: 4471 #sensitive\n"})
    assert ws.edit([Add("a", "Unit 2", "9902", key="Door code")]).status == "applied"
    assert texts(ws, "a") == ["Door code: 4471 #sensitive", "Door code: 9902 #sensitive"]


def test_a_rule_that_cannot_be_read_is_refused_from_a_machine_only(workspace_with):
    ws = workspace_with(FILES)
    loose = Add(DOC, "Vendors", "maybe try whoever did it last spring")
    with pytest.raises(BrainError, match="not understood as a rule") as refusal:
        ws.edit([loose])
    assert "[[Vendor]]" in refusal.value.hint and "default" in refusal.value.hint
    assert "maybe" not in file_of(ws).read_text()
    assert "not understood" in ws.edit([loose], source="human").warnings[0]


def test_creating_a_document_again_under_another_parent_is_an_error(workspace_with):
    ws = workspace_with({**FILES, "b.md": "", "units/1.md": "---\nparent: Alder\n---\n"})
    assert ws.edit([Create("units/1", parent=DOC), Create("units/1")]).status == "unchanged"
    with pytest.raises(BrainError, match="its parent is not b"):
        ws.edit([Create("units/1", parent="b")])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "removed", "fact", "is_written"),
    [
        ("human", "Front door is red", "Front door sticks in winter", True),
        ("human", "The loading dock floods", "The loading dock closes at dusk", True),
        ("agent", "The boiler room is painted grey", "The boiler room floods in spring", True),
        ("agent", "The front door sticks in winter", "Front door jams when it is cold", False),
        ("human", "Front door is red", "The front door is painted red", False),
    ],
)
def test_a_removal_lets_in_other_facts_on_its_subject(workspace_with, clock, source, removed, fact, is_written):
    ws = workspace_with({"workspace.md": f"## Notes\n- {removed}\n"})
    ws.edit([Remove(ws.read("workspace").entries[0].id)], source="human")
    clock.now += timedelta(days=1)
    ws.observe(fact, source=source, kind="fact")
    ws.consolidate()
    assert [hit.text for hit in ws.search(fact)] == [fact] * is_written
    assert len(ws.proposals()) == (not is_written)


@pytest.mark.slow
def test_only_a_rewording_brings_back_a_removed_line(workspace_with):
    ws = workspace_with(template="property")
    removed = ["Marlow Plumbing is slow on weekends", "The front door sticks in winter", "Park in lot A after five"]
    firms = [Create("vendors/marlow", "Marlow Plumbing"), Create("vendors/rivas", "Rivas Plumbing")]
    loose = Add("workspace", "Vendors", "plumbing - marlow first, rivas if marlow is busy")
    ws.edit([*firms, loose, *(Add("workspace", "Notes", line) for line in removed)], source="human")
    entries = ws.read("workspace").entries
    ws.edit([Remove(e.id) if e.text in removed else Replace(e.id, "roofing: marlow") for e in entries], source="human")
    expected = {
        ("Vendors", "water-heater: [[Rivas Plumbing]] -- Marlow is busy"): "applied",
        ("Vendors", "plumbing: [[Marlow Plumbing]]"): "proposed",
        ("Notes", "Marlow Plumbing bills monthly"): "applied",
        ("Notes", "Rivas Plumbing is slow on weekends"): "applied",
        ("Notes", "Marlow Plumbing takes ages at weekends"): "proposed",
        ("Notes", "The back door sticks in winter"): "applied",
        ("Notes", "Front door jams when it is cold"): "proposed",
        ("Notes", "Park in lot B after five"): "applied",
        ("Notes", "After five, use lot A for parking"): "proposed",
    }
    assert {line: ws.edit([Add("workspace", *line)]).status for line in expected} == expected
