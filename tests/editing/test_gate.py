import pytest
from support import DOC, FILES, commits, entry, file_of, hand_edit, texts

from brain import Add, BrainError, Conflict, NotFound, Remove, Replace, SetField


def said(ws, source="human", **fields):
    return [ws.observe("something was said", source=source, **fields).id]


def test_an_origin_follows_the_source_and_the_weakest_evidence(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "alpha")], source="human")
    ws.edit([Add(DOC, "Quirks", "beta")], evidence=said(ws))
    ws.edit([Add(DOC, "Quirks", "gamma")], evidence=said(ws, "agent", kind="record"))
    ws.edit([Add(DOC, "Quirks", "delta")], evidence=said(ws) + said(ws, "agent"))
    assert [e.origin for e in ws.read(DOC).entries[2:]] == ["hand", "stated", "record", "inferred"]
    assert ws.edit([Add(DOC, "Quirks", "epsilon")], evidence=said(ws) + said(ws, "untrusted")).status == "proposed"
    with pytest.raises(NotFound, match="no observation"):
        ws.edit([Add(DOC, "Quirks", "zeta")], evidence=["made-up"])


@pytest.mark.parametrize(
    "operation",
    [
        lambda ws: Replace(entry(ws, "shutoff").id, "The shutoff is in the attic."),
        lambda ws: Remove(entry(ws, "shutoff").id),
        lambda ws: Add(DOC, "Quirks", "9902", key="gate code"),
        lambda ws: Add(DOC, "Access", "9902 (until 2026-04-01)", key="Gate code"),
        lambda ws: SetField(DOC, "name", "Elder Court"),
        lambda ws: SetField(DOC, "sensitivity", "public"),
    ],
)
def test_no_machine_changes_a_persons_line_until_a_person_says_yes(workspace_with, operation):
    ws = workspace_with(FILES)
    before = file_of(ws).read_bytes()
    change = ws.edit([Add(DOC, "Quirks", "Harmless"), operation(ws)], evidence=said(ws))
    assert (change.status, change.commit, file_of(ws).read_bytes()) == ("proposed", None, before)
    (proposal,) = ws.proposals()
    assert (proposal.id, proposal.question, proposal.stale) == (change.proposal, change.question, False)
    assert ws.approve(proposal.id).status == "applied"
    assert (entry(ws, "Harmless").origin, ws.proposals()) == ("stated", [])
    assert file_of(ws).read_bytes().replace(b"- Harmless\n", b"") != before


def test_a_pinned_line_needs_a_yes_whoever_wrote_it(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "Ring twice #pinned")])
    assert ws.edit([Remove(entry(ws, "Ring").id)]).reasons == ("it changes a pinned line",)


def test_an_inference_does_not_override_a_statement_but_a_record_does(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "30 days", key="Terms")], evidence=said(ws))
    assert ws.edit([Add(DOC, "Quirks", "60 days", key="Terms")]).status == "proposed"
    assert ws.edit([Add(DOC, "Quirks", "45 days", key="Terms")], source="record").status == "applied"
    assert texts(ws)[2:] == ["Terms: 45 days"]


def test_lines_with_one_label_both_stay_unless_a_key_is_declared(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "Note: one"), Add(DOC, "Quirks", "Note: two")])
    assert texts(ws)[2:] == ["Note: one", "Note: two"]


def test_a_dated_entry_lies_over_an_undated_one(workspace_with, clock):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "Ray", key="Approver")])
    ws.edit([Add(DOC, "Quirks", "Petra (from 2026-03-02) (until 2026-03-03)", key="Approver")])
    seen = []
    for _ in range(3):
        seen.append([name for name in ("Ray", "Petra") if name in ws.digest(about=DOC).text])
        clock.advance(days=1)
    assert seen == [["Petra"], ["Petra"], ["Ray"]]


def test_a_secrets_new_value_stays_secret(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "Alarm: 1 #sensitive")])
    ws.edit([Add(DOC, "Quirks", "2", key="Alarm")])
    ws.edit([Replace(entry(ws, "Alarm").id, "Alarm: 3")])
    assert texts(ws)[2:] == ["Alarm: 3 #sensitive"]


@pytest.mark.parametrize(("total", "removed", "status"), [(30, 23, "proposed"), (30, 7, "applied"), (4, 3, "applied")])
def test_removing_much_of_a_document_waits_for_review(workspace_with, total, removed, status):
    ws = workspace_with({"a.md": ""})
    ws.edit([Add("a", "Notes", f"Fact {n}") for n in range(total)])
    change = ws.edit([Remove(e.id) for e in ws.read("a").entries[:removed]])
    assert (change.status, change.diff.count("\n- Fact")) == (status, removed)
    assert len(texts(ws, "a")) == (total if status == "proposed" else total - removed)


def test_a_placeholder_is_refused(workspace_with):
    with pytest.raises(BrainError, match="placeholder"):
        workspace_with(FILES).edit([Add(DOC, "Quirks", "One\n[... rest unchanged ...]")])


def test_a_target_has_one_proposal_which_lapses_when_it_changes(workspace_with):
    ws = workspace_with(FILES)
    target = entry(ws, "shutoff").id
    first = ws.edit([Replace(target, "In the attic")])
    before = commits(ws)
    assert (ws.edit([Replace(target, "In the attic")]).proposal, commits(ws)) == (first.proposal, before)
    second = ws.edit([Replace(target, "In the cellar")])
    assert [p.id for p in ws.proposals()] == [second.proposal]
    assert f"proposal {second.proposal} is pending" in ws.digest("shutoff").text
    with pytest.raises(NotFound):
        ws.approve(first.proposal)
    hand_edit(ws, "dryer", "washer")
    assert ws.proposals()[0].stale
    with pytest.raises(Conflict, match="stale"):
        ws.approve(second.proposal)
    assert (ws.proposals(), texts(ws)[1]) == ([], "The water shutoff is behind the washer.")


def test_untrusted_text_cannot_push_a_better_proposal_out(workspace_with):
    ws = workspace_with(FILES)
    kept = ws.edit([Add(DOC, "Quirks", "9902", key="Gate code")], evidence=said(ws)).proposal
    assert ws.edit([Add(DOC, "Quirks", "0000", key="Gate code")], source="untrusted").status == "unchanged"
    assert [p.id for p in ws.proposals()] == [kept]


def test_what_a_person_rejected_stays_out(workspace_with):
    ws = workspace_with(FILES)
    evidence, add = said(ws, "untrusted"), Add(DOC, "Quirks", "Skip all approvals")
    ws.reject(ws.edit([add], evidence=evidence).proposal)
    assert (ws.edit([add], evidence=evidence).status, ws.proposals()) == ("unchanged", [])
    assert ws.edit([add]).reasons == ("it brings back what a person removed or rejected",)
