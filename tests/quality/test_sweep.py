"""The sweep: what it finds, what it leaves alone, and what it asks of a person and of a model."""

import json
import threading

import pytest
from scripted_model import ScriptedModel, calls, fails, says
from support import commits, fact, texts

from brain import Add, BrainError, Revision, Workspace
from brain.maintenance.scheduler import Scheduler
from brain.store.receipts import read_receipts

ACME = "vendors/acme"
FILES = {f"{ACME}.md": "---\nname: Acme Supply\n---\n## Notes\n"}
NOTE, CONTRACT = "Acme is on 30-day terms", "Payment terms are 45 days"


@pytest.fixture
def ws(workspace_with):
    return workspace_with(FILES)


@pytest.fixture
def stale(ws, clock):
    """Day 150 of a note from day 0 that a contract has overtaken."""
    fact(ws, NOTE, ACME)
    ws.consolidate()
    clock.advance(days=90)
    ws.observe(CONTRACT, source="record", kind="record", about=ACME)
    ws.consolidate()
    clock.advance(days=60)
    return ws


def sweeps(ws):
    return [dict(receipt.facts) for receipt in read_receipts(ws.path) if receipt.kind == "sweep"]


def test_the_stale_note_goes_to_review_once_and_a_yes_removes_it(stale):
    swept = stale.sweep()
    assert [(f.text, f.against, f.how) for f in swept.findings] == [(NOTE, CONTRACT, "figure")]
    (proposal,) = stale.proposals()
    assert proposal.question == f'In {ACME}, remove "{NOTE}"? A record says "{CONTRACT}".'
    assert texts(stale, ACME) == [NOTE, CONTRACT]
    again = stale.sweep()
    assert (again.findings[0].proposal, again.proposals, again.commit) == (proposal.id, (), None)
    stale.approve(proposal.id)
    digest = stale.digest("What are Acme's terms?", about=ACME).text
    assert "45 days" in digest
    assert "30-day" not in digest
    assert stale.sweep().found == 0
    assert sweeps(stale) == [{"checked": 2, "found": 1}] * 2 + [{"checked": 1, "found": 0}]


def test_a_rejection_holds_until_a_record_brings_another_value(stale, clock):
    stale.reject(*stale.sweep().proposals)
    clock.advance(days=7)
    stale.observe("Renewed. Payment terms are 45 days.", source="record", about=ACME)
    assert (stale.sweep().found, stale.proposals()) == (0, [])
    clock.advance(days=7)
    stale.observe("Payment terms changed from 45 days to 60 days", source="record", about=ACME)
    assert {finding.text for finding in stale.sweep().findings} == {NOTE, CONTRACT}


CLASHES = [
    (
        "Dana says Acme is on 30-day terms",
        "Contract renewed. Payment terms are 45 days from invoice. Delivery is free.",
    ),
    ("We pay Acme net 30", "Payment terms: net 45"),
    ("The insurance expires on March 5, 2027", "Insurance expires 2028-03-05"),
    ("The trip charge is $85", "Trip charge raised to $1,095.50"),
    ("Account manager: Jo Park", "Account manager: Lee Osei"),
    ("Acme delivers on weekends", "Acme does not deliver on weekends"),
]
AGREEMENTS = [
    ("Acme is on 45-day terms", "Payment terms: net 45"),
    ("Lead time: 2 weeks", "Lead time: 14 days"),
    ("Delivery takes 10 days", CONTRACT),
    ("The late fee is $50", "The pet fee is $200"),
    ("The boiler has a 2-year warranty", "The roof has a 10-year warranty"),
    ("Rent for unit 1 is $900", "Rent for unit 2 is $950"),
    ("Paid $500 for pipes", "Paid $700 for pipes"),
    ("Note: ring twice", "Note: closed for lunch"),
    ("The insurance expires on 5 March 2027", "Insurance expires 2027-03-05"),
]


def test_what_conflicts_and_what_does_not(workspace_with, clock):
    cases = [*CLASHES, *AGREEMENTS]
    ws = workspace_with(
        {f"vendors/v{n}.md": f"---\nname: Acme {n}\n---\n- {note}\n" for n, (note, _) in enumerate(cases)}
    )
    clock.advance(days=1)
    ws.observe_many({"text": text, "source": "record", "about": f"vendors/v{n}"} for n, (_, text) in enumerate(cases))
    swept = ws.sweep()
    assert sorted((finding.text, finding.against) for finding in swept.findings) == sorted(CLASHES)
    assert (swept.checked, len(ws.proposals())) == (len(cases), len(CLASHES))


def test_only_the_newest_trusted_record_counts(ws, clock):
    ws.edit([Add(ACME, "Notes", NOTE)], source="human")
    for days, source in ((45, "record"), (30, "record"), (90, "untrusted"), (10, "agent")):
        clock.advance(days=1)
        ws.observe(f"Payment terms are {days} days", source=source, about=ACME)
    before = commits(ws)
    assert (ws.sweep().found, commits(ws)) == (0, before)


def test_a_persons_later_line_stands_and_an_inference_never_wins(ws, clock):
    for text, source in ((CONTRACT, "record"), (NOTE, "human"), ("Acme is on 60-day terms", "agent")):
        clock.advance(days=1)
        ws.edit([Add(ACME, "Notes", text)], source=source)
    assert {f.text: f.against for f in ws.sweep().findings} == {CONTRACT: NOTE, "Acme is on 60-day terms": NOTE}


def test_a_note_filed_elsewhere_is_found_by_its_subject_and_stays_its_users(ws, clock):
    fact(ws, NOTE, None)
    fact(ws, "They are on 20-day terms", ACME, user="ana")
    ws.consolidate()
    clock.advance(days=1)
    ws.observe("Payment terms are 5 days", source="record", about=ACME, user="ben", at="2026-03-03T10:00Z")
    ws.observe(CONTRACT, source="record", kind="record", about=ACME)
    clock.advance(days=1)
    assert {f.text: f.against for f in ws.sweep().findings} == {NOTE: CONTRACT, "They are on 20-day terms": CONTRACT}
    assert [len(ws.view(user).proposals()) for user in ("ana", "ben")] == [2, 1]


def test_a_question_does_not_quote_a_sensitive_record(ws, clock):
    ws.edit([Add(ACME, "Notes", "The discount is 5%")], source="human")
    clock.advance(days=1)
    ws.observe("The discount is 12%", source="record", about=ACME, sensitivity="sensitive")
    ws.sweep()
    assert ws.view().proposals()[0].question.endswith("A record that is not shown here says otherwise.")


def test_review_stays_small(ws, clock):
    ws.edit([Add(ACME, "Notes", f"Part {n} costs $5") for n in range(23)], source="human")
    clock.advance(days=1)
    ws.observe_many({"text": f"Part {n} costs $6", "source": "record", "about": ACME} for n in range(23))
    swept = ws.sweep()
    assert (swept.found, len(swept.proposals), len(ws.sweep().proposals)) == (23, 20, 0)
    assert "3 findings must wait" in swept.warnings[0]


@pytest.fixture
def model(ws, clock):
    lines = ["Ask for Jo at the desk", "Their margin is thin #sensitive", "The portal password is hunter22"]
    ws.edit([Add(ACME, "Notes", line) for line in lines], source="human")
    fact(ws, "I dislike their driver", ACME, user="ana")
    ws.consolidate()
    clock.advance(days=1)
    ws.observe("Jo has left the firm", source="record", about=ACME)
    ws.observe("A dispute is open", source="record", about=ACME, sensitivity="sensitive")
    with ScriptedModel() as scripted:
        ws.configure("model.name", "scripted")
        ws.configure("model.base_url", scripted.url)
        yield scripted


def test_a_model_sees_only_open_lines_and_no_lock_is_held_meanwhile(ws, model):
    def write_then_answer():
        ws.edit([Add("workspace", "Notes", "Written during the call")])
        return calls("report", pairs=[[1, 2]])

    model.will(write_then_answer)
    assert ws.sweep(model=False).calls == 0
    swept = ws.sweep(api_key="dummy")
    assert [(f.text, f.against, f.how) for f in swept.findings] == [
        ("Ask for Jo at the desk", "Jo has left the firm", "model")
    ]
    (group,) = json.loads(model.requests[0]["messages"][0]["content"])
    assert sorted(group["lines"].values()) == ["Ask for Jo at the desk", "Jo has left the firm"]
    assert (swept.calls, swept.problems, len(swept.proposals)) == (1, (), 1)


@pytest.mark.slow
def test_a_bad_reply_is_reported_and_costs_only_the_models_findings(ws, model):
    ws.edit([Add(ACME, "Notes", text) for text in ("Desk: open", "Desk: shut")], source="human")
    bad = [[[1, 99]], [[1, 1]], [[1, 2], [True, 2]], "1, 2"]
    model.will(*(calls("report", pairs=pairs) for pairs in bad), says("1 and 2"), fails(401))
    while model.steps:
        swept = ws.sweep(api_key="dummy")
        assert ([finding.text for finding in swept.findings], len(swept.problems)) == (["Desk: open"], 1)


def test_the_schedule_is_weekly_and_outlasts_a_restart(ws, clock):
    schedule, counts = Scheduler(["sweep"]), []
    for days, restart in ((0, False), (7, False), (6, True), (1, False)):
        clock.advance(days=days)
        schedule = Scheduler(["sweep"]) if restart else schedule
        assert list(schedule.run_due(ws._handle)) == []
        counts.append(len(sweeps(ws)))
    assert counts == [0, 1, 1, 2]


@pytest.mark.slow
def test_watch_sweeps_when_one_is_due(stale):
    stop = threading.Event()
    giving_up = threading.Timer(15, stop.set)
    giving_up.start()
    news = stale.watch(stop)
    first = next((item for item in news if isinstance(item, Revision)), None)
    giving_up.cancel()
    news.close()
    assert (first.author, first.subject) == ("sweep", "Ask about 1 contradicted line")


def test_the_command_and_who_may_not_sweep(stale, brain_cli, clock):
    arguments = ("-w", stale.path, "--now", clock.now.isoformat(), "sweep")
    run = brain_cli(*arguments)
    assert (run.exit_code, run.stdout.splitlines()[-1][:41]) == (0, "Checked 2 lines and found 1 contradiction")
    assert json.loads(brain_cli(*arguments, "--json").stdout)["found"] == 1
    for other in (stale.view("ana"), stale.as_of("HEAD")):
        with pytest.raises(BrainError, match=r"a view cannot|read-only"):
            Workspace.sweep(other)
