"""A newer rule against older, nearer lines. All names are invented."""

import pytest

from brain import Add, Remove, SetField

pytestmark = pytest.mark.slow

ELM, FIR, OWNER = "properties/elm", "properties/fir", "owners/ibarra"
FILES = {
    "workspace.md": "## Approvals\n- default: over $500\n",
    f"{OWNER}.md": "# Ibarra\n",
    "owners/voss.md": "## Approvals\n- default: over $100\n",
    f"{ELM}.md": f"---\nparent: {OWNER}\n---\n## Approvals\n- default: over $300\n- roofing: over $2,000\n"
    "## Vendors\n- plumbing, electrical: [[Allfix]]\n",
    f"{FIR}.md": f"---\nparent: {OWNER}\n---\n## Approvals\n- default: over $450\n"
    "## Vendors\n- plumbing: only [[Oldpipe]]\n",
}


def say(ws, *operations, source="human"):
    return ws.edit(operations, evidence=[ws.observe(f"please: {operations}", source=source)])


def answer(ws, amount, topic="plumbing", at=ELM, **more):
    return ws.approval(topic, at=at, amount=amount, **more).answer


def test_one_proposal_clears_what_shadows_an_owners_limit(workspace_with):
    ws = workspace_with(FILES)
    change = say(ws, Add(OWNER, "Approvals", "default: over $200"))
    assert change.answers == (f"approval for default at {OWNER}: over $500 -> over $200",)
    assert len(change.shadowed) == 2
    [proposal] = ws.proposals()
    assert (change.status, change.proposal) == ("applied", proposal.id)
    assert f"approval for default at {ELM}: over $300 -> over $200" in proposal.answers
    assert [answer(ws, 150), answer(ws, 250), answer(ws, 900, "roofing")] == ["not_required", "unknown", "not_required"]
    ws.approve(proposal.id)
    assert [answer(ws, 250), answer(ws, 900, "roofing"), ws.proposals()] == ["required", "not_required", []]


def test_a_no_makes_the_lines_exceptions_and_a_later_word_asks_again(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(OWNER, "Approvals", "default: over $150")], source="human")
    ws.reject(ws.edit([Add(OWNER, "Approvals", "default: over $200")], source="human").proposal)
    assert (answer(ws, 250), ws.proposals()) == ("not_required", [])
    assert not [problem for problem in ws.lint() if "no effect" in problem.message]
    assert say(ws, Add("workspace", "Approvals", "lockout: never ask")).proposal


def test_a_narrow_or_future_word_changes_nothing_else(workspace_with):
    ws = workspace_with(FILES)
    ws.approve(say(ws, Add("workspace", "Approvals", "lockout: never ask")).proposal)
    assert [answer(ws, 900, "lockout"), answer(ws, 350)] == ["not_required", "required"]
    ws.approve(say(ws, Add(OWNER, "Approvals", "default: over $200 (from 2026-04-01)")).proposal)
    assert [answer(ws, 250), answer(ws, 350)] == ["not_required", "required"]
    assert answer(ws, 250, on="2026-04-01") == "required"
    ws.approve(say(ws, Add(OWNER, "Vendors", "plumbing: [[Newflow]]")).proposal)
    asked = [("plumbing", ELM), ("electrical", ELM), ("plumbing", FIR)]
    assert [ws.route(topic, at=at).choice.name for topic, at in asked] == ["Newflow", "Allfix", "Oldpipe"]
    assert ws.proposals() == []


@pytest.mark.parametrize(("source", "meanwhile"), [("human", "unknown"), ("untrusted", "not_required")])
def test_one_yes_settles_a_proposed_rule_and_its_clearing(workspace_with, source, meanwhile):
    ws = workspace_with(FILES | {f"{OWNER}.md": "## Approvals\n- default: over $900\n"})
    change = say(ws, Add(OWNER, "Approvals", "default: over $200"), source=source)
    assert (change.status, answer(ws, 250)) == ("proposed", meanwhile)
    ws.approve(change.proposal)
    assert (answer(ws, 250), ws.proposals()) == ("required", [])


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_sold_building_loses_only_its_former_owners_limit(workspace_with, by_hand):
    ws, sale = workspace_with(FILES), SetField(ELM, "parent", "owners/voss")
    change = ws.edit([sale], source="human") if by_hand else say(ws, sale)
    assert answer(ws, 250) == "unknown"
    ws.approve(change.proposal)
    assert [answer(ws, 250), answer(ws, 900, "roofing"), ws.proposals()] == ["required", "not_required", []]


def test_lint_reports_a_hand_edit_until_the_nearer_line_is_written_later(workspace_with, tmp_path):
    ws, root = workspace_with(FILES), tmp_path / "ws"
    (root / f"{OWNER}.md").write_text("## Approvals\n- default: over $200\n")
    [problem] = [problem for problem in ws.lint() if "no effect" in problem.message]
    assert (problem.path, f"{ELM}.md:5" in problem.message) == (f"{OWNER}.md", True)
    assert answer(ws, 250) == "unknown"
    ws.edit([Add(ELM, "Approvals", "default: over $320")], source="human")
    assert [answer(ws, 250), answer(ws, 250, at=FIR)] == ["not_required", "unknown"]


def test_a_view_obeys_a_newer_limit_that_it_may_not_see(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(OWNER, "Approvals", "default: over $217 #sensitive")], source="human")
    view = ws.view()
    found = view.approval("plumbing", at=ELM, amount=250)
    assert found.answer == "unknown"
    assert "$217" not in f"{found} {view.proposals()}"


@pytest.mark.parametrize("other", [300, 450])
def test_an_import_does_not_bring_back_what_a_statement_ended(workspace_with, tmp_path, clock, other):
    ws, file = workspace_with(), tmp_path / "p.csv"
    file.write_text(f"Property Name,Owner,Maintenance Limit\nElm,Ana Ibarra,300\nFir,Ana Ibarra,{other}\n")
    ws.import_jobs(file)
    clock.advance(days=1)
    old = [Remove(e.id) for doc in ("Elm", "Fir") for e in ws.read(doc).entries if "over" in e.text]
    say(ws, Add("Ana Ibarra", "Approvals", "default: over $800"), *old)
    clock.advance(days=1)
    ws.import_jobs(file)
    assert (answer(ws, 700, at="Elm"), ws.proposals()) == ("not_required", [])


def test_a_persons_edit_and_a_proposal_mark_their_messages_as_read(workspace_with):
    ws = workspace_with(FILES)
    filed, asked = (ws.observe(text, source="human") for text in ("elm has a dog", "elm is 100"))
    ws.edit([Add(ELM, "Notes", "Has a dog")], source="human", evidence=[filed])
    ws.edit([Add(ELM, "Approvals", "default: over $100")], evidence=[asked])
    log = ws._handle.index.git.text("log")
    assert all(f"read:{getattr(said, 'id', said)}" in log for said in (filed, asked))
