"""Archived owners, buildings and vendors. All names are invented."""

import pytest

from brain import Add, BrainError, Merge, SetField

FILES = {
    "workspace.md": "## Vendors\n- plumbing: [[Marlow]], then [[Quickdrain]]\n- roofing: [[Marlow]]\n"
    "- never [[Sparks]]\n## Approvals\n- default: over $500\n- emergency: never ask\n",
    "owners/okafor.md": "---\nname: Ada Okafor\narchived: 2026-03-01\n---\n- Wants boiler news by text\n",
    "properties/birchwood.md": "---\nname: Birchwood\nparent: Ada Okafor\n---\n- Boiler in the shed #pinned\n",
    "units/birchwood/2b.md": "---\nname: 2B\nparent: properties/birchwood\n---\n- Own boiler\n",
    "properties/alder.md": "# Alder\n## Vendors\n- electrical: [[Sparks]]\n## Quirks\n- Boiler is new\n",
    "vendors/marlow.md": "---\nname: Marlow Plumbing\narchived: yes\n---\n- COI expired 2025-01-31\n",
    "vendors/sparks.md": "---\nname: Sparks\narchived: true\n---\n",
}


@pytest.fixture
def ws(workspace_with):
    return workspace_with(FILES)


def test_nobody_is_sent_to_what_is_below_an_archived_owner_and_nothing_is_approved(ws):
    why = "units/birchwood/2b is archived along with owners/okafor (from 2026-03-01)"
    route = ws.route("plumbing", at="2B")
    assert (route.choice, route.basis, route.summary) == (None, "nobody", f"Send nobody: {why}.")
    assert ws.approval("plumbing", at="2B", amount=5, emergency=True).answer == "unknown"
    triage = ws.triage("toilet leaking at Birchwood", amount=5)
    assert (triage.route.choice, triage.approval.answer) == (None, "unknown")
    assert "is archived" in triage.digest.text
    assert ws.approval("plumbing", at="2B", amount=5, on="2026-02-28").answer == "not_required"
    assert [doc.id for doc in ws.documents() if not doc.archived] == ["properties/alder", "workspace"]
    assert ws.read("2B").archived


def test_an_archived_vendor_is_passed_over_and_a_ban_on_one_stands(ws):
    route = ws.route("plumbing", at="Alder")
    assert [vendor.name for vendor in route.ranked] == ["Quickdrain"]
    assert route.warnings == ("Marlow Plumbing was passed over: vendors/marlow is archived",)
    assert (ws.route("roofing").basis, ws.route("electrical", at="Alder").basis) == ("nobody", "banned")
    assert [str(problem) for problem in ws.lint()] == [
        f"{path}.md:3: every vendor of this rule is archived" for path in ("properties/alder", "workspace")
    ]
    ws.log_job("painting", "Alder", "Marlow Plumbing")
    assert ws.route("painting", at="Alder").choice is None


def test_a_digest_leaves_it_out_and_says_so_while_search_marks_it(ws):
    ws.observe("The Birchwood boiler rattles", source="human")
    ws.observe("boiler was descaled", source="human", about="2B")
    digest = ws.digest("boiler at Birchwood", explain=True)
    assert {item.doc for item in digest.items} == {"workspace", "properties/alder"}
    assert "(properties/birchwood is archived along with owners/okafor" in digest.text
    assert "; vendors/marlow is archived]" in digest.text
    assert "never [[Sparks]]" in digest.text
    assert digest.omitted == ()
    assert [hit.archived for hit in ws.search("shed")] == [True]
    assert all(ws.digest(about="2B", budget=budget).tokens <= budget for budget in (0, 30, 90))


def test_archived_lines_take_no_place_from_the_others(workspace_with):
    old = "---\narchived: true\n---\n" + "".join(f"- boiler {n}\n" for n in range(300))
    ws = workspace_with({"properties/old.md": old, "properties/new.md": "- The boiler is behind the blue door\n"})
    assert [item.doc for item in ws.digest("boiler").items] == ["properties/new"]


@pytest.mark.slow
def test_a_machine_needs_a_person_to_change_what_is_archived(ws):
    ws.edit([Add("Alder", "Quirks", "Bins on Monday")], "record")
    for operation in (
        SetField("Alder", "archived", "true"),
        SetField("Sparks", "archived", None),
        SetField("Alder", "parent", "Ada Okafor"),
        SetField("2B", "parent", "Alder"),
        Merge("Sparks", "Alder"),
    ):
        assert ws.edit([operation], "record").status == "proposed"
    assert all("it changes what is archived" in proposal.reasons for proposal in ws.proposals())


@pytest.mark.slow
def test_a_person_archives_and_unarchives_from_the_command_line(ws, brain_cli):
    brain_cli("-w", ws.path, "edit", "Alder", "--set", "archived=true")
    assert "Alder  (archived)" in brain_cli("-w", ws.path, "list").stdout
    assert "archived: true" in brain_cli("-w", ws.path, "log", "Alder").stdout
    brain_cli("-w", ws.path, "edit", "Alder", "--set", "archived=")
    assert not ws.read("Alder").archived


def test_a_merge_does_not_archive_the_document_that_stays(ws):
    ws.merge("Ada Okafor", "Alder")
    assert not ws.read("Alder").archived


def test_a_value_that_cannot_be_read_is_refused_or_counts_as_archived(workspace_with):
    ws = workspace_with({"properties/elm.md": "---\narchived: sold\n---\n"})
    assert ws.read("elm").archived
    assert [(problem.path, problem.line) for problem in ws.lint()] == [("properties/elm.md", 2)]
    for doc, value in (("elm", "3/4/2026"), ("workspace", "true")):
        with pytest.raises(BrainError, match=r"true, false or a day|cannot be archived"):
            ws.edit([SetField(doc, "archived", value)], "human")
    ws.edit([SetField("elm", "archived", "false")], "human")
    assert not ws.read("elm").archived


def test_a_view_obeys_a_closed_header_and_does_not_name_it(workspace_with):
    ws = workspace_with(
        {p: text.replace("archived:", "sensitivity: sensitive\narchived:") for p, text in FILES.items()}
    )
    assert ws.view().route("plumbing", at="2B").summary == "Send nobody: units/birchwood/2b is archived."
    route = ws.view().route("plumbing", at="Alder")
    assert (route.choice.name, route.warnings) == ("Quickdrain", ())


def test_a_lookup_for_a_past_day_says_that_it_used_todays_rules(ws, clock):
    clock.advance(days=3)
    for lookup in (ws.route, ws.approval):
        assert any(
            "today's rules" in w and 'as_of("2026-03-03")' in w for w in lookup("locks", on="2026-03-03").warnings
        )
        assert lookup("locks", on="2026-03-05").warnings == ()
    assert ws.as_of("2026-03-03").route("locks", on="2026-03-03").warnings == ()
