"""No edit opens a closed line by the way, and none gives a document to the wrong user. The names are invented."""

from datetime import timedelta

import pytest
from support import entry, fact, file_of, hand_edit, texts

from brain import Add, BrainError, Conflict, Create, Merge, Remove, Rename, SetField


def test_removing_a_tagged_lead_in_hands_its_tag_down(workspace_with):
    ws = workspace_with({"d.md": "These codes are #sensitive:\n- front 7315\n- back 9922\n\nThe end.\n"})
    ws.edit([Remove(entry(ws, "These", "d").id), Remove(entry(ws, "back", "d").id)], source="human")
    assert texts(ws, "d") == ["front 7315 #sensitive", "The end."]


def test_a_merge_opens_no_line_name_heading_or_field(workspace_with):
    vault = "---\nname: Vault\nsensitivity: sensitive\nbank: Plum Trust\n---\n## Lawsuit\n- Settled\n## Notes\n- Hush\n"
    plain = "---\nsafe: 7315 #sensitive\n---\n- Private remark\n"
    ws = workspace_with({"a.md": vault, "b.md": plain, "open.md": "---\nsensitivity: public\n---\n- Bins\n"})
    ws.edit([Merge("a", "open"), Merge("b", "open")], source="human")
    ws.edit([Add("open", "Notes", "Dog in the yard")])
    words = ("Vault", "Plum", "Lawsuit", "Settled", "Hush", "7315", "remark", "Dog", "Bins")
    shown = [ws.view(sensitivities=levels).read("open").text for levels in (["public"], ["public", "private"])]
    assert [[word for word in words if word in text] for text in shown] == [["Dog", "Bins"], ["remark", "Dog", "Bins"]]
    assert all(word in ws.read("open").text for word in words[1:])


@pytest.mark.parametrize(
    "operations",
    [
        [SetField("workspace", "user", "bob")],
        [SetField("shared", "user", "bob"), Rename("shared", "users/bob/shared")],
        [Create("users/ann", user="bob")],
        [Create("Users/ann/shared")],
        [Rename("shared", "users/ann")],
        [Create("archive/shared/2026", user="bob")],
    ],
)
def test_a_user_takes_neither_a_shared_document_nor_another_users_place(workspace_with, operations):
    ws = workspace_with({"shared.md": "- Bins\n"})
    for source in ("human", "agent"):
        with pytest.raises(BrainError, match=r"is shared|is kept for one user"):
            ws.view(user="bob").edit(operations, source=source)


def test_an_alias_takes_no_users_place_and_each_user_keeps_their_own(workspace_with):
    ws = workspace_with()
    mine = [Create("x/users/ann", aliases=("users/ann",), user="bob"), Create("users/bob", user="bob")]
    assert ws.view(user="bob").edit(mine, source="human").status == "applied"
    fact(ws, "Drinks oolong", about=None, user="ann")
    assert ws.consolidate().problems == () and texts(ws, "users/ann") == ["Drinks oolong"]


@pytest.mark.parametrize(
    "decoy", [Create("x/users/ann", user="bob"), Create("x", name="users/ann"), Create("x", aliases=("Users/Ann",))]
)
def test_no_name_draws_what_is_meant_for_another_users_place(workspace_with, decoy):
    ws = workspace_with()
    ws.view(user="bob").edit([decoy], source="human")
    fact(ws, "Drinks oolong", about="users/ann")
    ws.consolidate()
    assert texts(ws, decoy.id) == []


MONEY = "## Money #sensitive\n- Rent is paid by cheque\n"


@pytest.mark.parametrize("to", [MONEY.replace("Money", "Finances"), ""])
@pytest.mark.parametrize("way", ["fact", "proposal"])
def test_what_waits_for_a_tagged_section_lands_closed_once_that_is_gone(workspace_with, way, to):
    ws = workspace_with({"d.md": "## Quirks\n- Bins\n" + MONEY})
    if way == "fact":
        fact(ws, "Owes plums", about="d", section="Money")
    else:
        proposal = ws.edit([Add("d", "Money", "Owes plums")], source="untrusted").proposal
    hand_edit(ws, MONEY, to, "d")
    ws.edit([Add("d", "Money", "Owes figs"), Add("d", "Quirks", "Dog in the yard")])
    ws.consolidate() if way == "fact" else ws.approve(proposal)
    assert ws.read("d").text.endswith("## Money #sensitive\n- Owes figs\n- Owes plums\n")
    assert texts(ws.view(), "d") == ["Bins", "Dog in the yard"]


@pytest.mark.parametrize("is_moved", [True, False])
def test_a_fact_for_a_tagged_section_stays_closed_when_the_file_goes(workspace_with, is_moved):
    ws = workspace_with({"a/d.md": "- Bins\n" + MONEY})
    fact(ws, "Owes plums", about="a/d", section="Money")
    file_of(ws, "a/d").rename(file_of(ws, "e")) if is_moved else file_of(ws, "a/d").unlink()
    for step in (ws.stats, lambda: ws.edit([]), ws.consolidate):
        step()
        assert "plums" not in ws.view().export()
    for proposal in ws.proposals():
        ws.approve(proposal.id)
    assert texts(ws, "a/d")[-1] == "Owes plums" and "plums" not in ws.view().export()


@pytest.mark.parametrize("about", ["d", "Dock House", "Elm"])
@pytest.mark.parametrize(
    ("closing", "is_deleted", "section"),
    [(MONEY, False, "Money"), (MONEY, True, "Money"), ("- Debt: figs #sensitive\n", True, None)],
)
def test_a_fact_for_a_closed_place_stays_closed_after_a_merge(ws_to_merge, clock, about, closing, is_deleted, section):
    ws = ws_to_merge(closing, name="Elm" if about == "Elm" else "Dock House")
    fact(ws, "Debt: plums", about=about, section=section)
    if is_deleted:
        hand_edit(ws, closing, "", "d")
    ws.edit([Merge("d", "e")], source="human")
    assert "plums" not in ws.view().export()
    clock.now += timedelta(minutes=1)
    fact(ws, "Deposit is two months", about="Elm", section="Money")
    ws.consolidate()
    assert "Debt: plums #sensitive" in texts(ws, "e") and "plums" not in ws.view().export()
    assert "Deposit is two months" in texts(ws.view(), "e")


def test_a_later_fact_under_a_merged_documents_name_is_closed_too(ws_to_merge, clock):
    ws = ws_to_merge(MONEY, name="Dock House")
    ws.edit([Merge("d", "e")], source="human")
    clock.now += timedelta(hours=1)
    fact(ws, "Owes plums", about="Dock House", section="Money")
    assert "plums" not in ws.view().export()


@pytest.fixture
def ws_to_merge(workspace_with):
    heir = "---\nname: Elm\n---\n## Money\n- Fees are low\n"
    return lambda closing, name: workspace_with({"d.md": f"---\nname: {name}\n---\n- Bins\n{closing}", "e.md": heir})


def test_a_person_may_start_the_section_again_without_its_tag(workspace_with):
    ws = workspace_with({"d.md": "- Bins\n" + MONEY})
    hand_edit(ws, MONEY, "", "d")
    ws.edit([Add("d", "Money", "Rent is low")], source="human")
    assert texts(ws.view(), "d") == ["Bins", "Rent is low"]


def test_a_fact_for_a_subsection_of_a_tagged_section_waits_closed(workspace_with):
    ws = workspace_with({"d.md": "- Bins\n" + MONEY + "### Debts\n- None\n"})
    fact(ws, "Owes plums", about="d", section="Money > Debts")
    assert "plums" not in ws.view().export()


def test_a_fact_with_the_label_of_a_deleted_secret_lands_closed(workspace_with):
    ws = workspace_with({"d.md": "- Bins\n- Diagnosis: gout #sensitive\n"})
    fact(ws, "Diagnosis: mumps", about="d")
    assert "mumps" not in ws.view().export()
    hand_edit(ws, "- Diagnosis: gout #sensitive\n", "", "d")
    ws.consolidate()
    assert texts(ws, "d") == ["Bins", "Diagnosis: mumps #sensitive"]


def test_an_approved_line_is_as_closed_as_its_proposal_was(workspace_with):
    ws = workspace_with({"d.md": "## Money #sensitive\n- Hush\n"})
    proposal = ws.edit([Add("d", "Money", "Owes plums")], source="untrusted").proposal
    hand_edit(ws, "## Money", "## Money\n- Rent is low\n## Secrets", "d")
    ws.approve(proposal)
    assert texts(ws, "d") == ["Rent is low", "Owes plums #sensitive", "Hush"]


def test_a_proposal_for_a_users_deleted_document_does_not_go_to_the_next_of_that_id(workspace_with):
    ws = workspace_with({"d.md": "---\nuser: ann\n---\n- Hush\n"})
    proposal = ws.edit([Add("d", "Notes", "Owes plums")], source="untrusted").proposal
    file_of(ws, "d").unlink()
    ws.edit([])
    file_of(ws, "d").write_text("- Bins\n")
    with pytest.raises(Conflict, match="stale"):
        ws.approve(proposal)


@pytest.mark.parametrize(
    "body", ["## Money\n#sensitive\n\n### Ann\n- plums\n", "- Owed: #sensitive\n\n|A|\n|-|\n|plums|\n"]
)
def test_removing_any_line_whose_tag_covers_others_opens_none(workspace_with, body):
    ws = workspace_with({"d.md": body})
    ws.edit([Remove(entry(ws, "#sensitive", "d").id)], source="human")
    assert texts(ws, "d") == ["plums #sensitive"]


def test_a_row_that_is_commented_out_of_a_closed_table_is_closed(workspace_with):
    table = "| Who | Owes #sensitive |\n|-|-|\n<!-- | Al | figs | -->\n| Bo | plums |\n<!--\n| Cy | pears |\n-->\n"
    text = workspace_with({"d.md": f"{table}\n- Bins\n\n<!-- weekly -->\n"}).view().read("d").text
    assert [word for word in ("figs", "plums", "pears", "Bins", "weekly") if word in text] == ["Bins", "weekly"]
