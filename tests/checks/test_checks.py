"""checks.yaml: its format, the answers, the gate and the search for what broke a check."""

import json

import pytest
from support import commits, entry, fact, git, hand_append, hand_edit, texts

from brain import Add, BrainError, Create, NotFound, Remove, Rename, Replace, SetField

HERON = "properties/heron"
FILES = {
    "workspace.md": "## Vendors\n- plumbing: [[Marlow]]\n\n## Approvals\n- default: over $500\n",
    f"{HERON}.md": "---\nname: Heron Flats\n---\n## Quirks\n- The shutoff is behind the dryer.\n",
}
PLUMBER = "- {name: plumber, route: plumbing, at: Heron Flats, expect: Marlow}\n"
NO_WAIVER = "- {name: fees, digest: late fees, about: Heron Flats, lacks: always waive}\n"
DOG = "- {name: dog, digest: pets, about: Heron Flats, has: a dog}\n"


@pytest.fixture
def checked(workspace_with):
    return lambda checks, **more: workspace_with({**FILES, "checks.yaml": checks, **more})


def passes(ws):
    return [result.passed for result in ws.check()]


def test_each_kind_of_check_passes_and_fails(checked):
    ws = checked("""
- {route: drains, at: Heron Flats, expect: [[marlow]]}
- {route: roofing, expect: none}
- {approval: roofing, at: Heron Flats, amount: 800, expect: required}
- {digest: water, about: Heron Flats, user: , budget: 300, has: [BEHIND the dryer, Marlow], lacks: basement}
- {route: plumbing, expect: Quickdrain}
- {approval: roofing, amount: $20, expect: required}
- {digest: water, about: Heron Flats, has: basement, lacks: dryer}
- {digest: water, about: Heron Flts, lacks: basement}
""")
    results = ws.check()
    assert [result.passed for result in results] == [True] * 4 + [False] * 4
    assert (results[0].name, results[0].line) == ("route drains at Heron Flats", 2)
    assert results[4].detail == "Expected Quickdrain. By rule: Marlow. (workspace.md:2)"
    assert results[6].detail == f"The digest lacks 'basement'. The digest has 'dryer' ({HERON}.md:5)."
    assert "there is no document 'Heron Flts'" in results[7].detail


def test_values_are_read_as_typed(checked):
    ws = checked("""
- {name: no, digest: locker, has: [0451, 12:30, "Unit #4"]}  # A comment.
- {name: 1.10, route: snow, on: 2027-01-05, expect: Yes}
""")
    lines = [("Notes", "Locker 0451 of Unit #4 opens at 12:30"), ("Vendors", "snow: [[Yes]] (from 2027-01-01)")]
    ws.edit([Add("workspace", *line) for line in lines], source="human")
    assert [(result.name, result.passed) for result in ws.check()] == [("no", True), ("1.10", True)]


@pytest.mark.parametrize(
    ("text", "line", "complaint"),
    [
        ("- digest: gate\n  has: Gate code: 4471\n", 3, "not valid YAML"),
        ("- digest: gate\n  has: Unit #4\n", 3, "for a comment"),
        ("- route: plumbing\n  expct: Marlow\n", 3, "no field 'expct'"),
        ("- {approval: roofing, amount: 1,500, expect: required}\n", 2, "no field '500'"),
        ("- {approval: roofing, amount: lots, expect: required}\n", 2, "as `amount`"),
        ("- {approval: roofing, expect: maybe}\n", 2, "as `expect`"),
        ("- digest: gate\n  has: a\n  has: b\n", 4, "given twice"),
        ("- {digest: gate}\n", 2, "expects nothing"),
        ("- {route: a, digest: b}\n", 2, "exactly one"),
        (PLUMBER, 2, "same name"),
    ],
)
def test_a_fault_is_an_error_and_a_lint_problem_with_its_line(checked, text, line, complaint):
    ws = checked(PLUMBER + text)
    with pytest.raises(BrainError, match=f"checks.yaml:{line}: .*{complaint}"):
        ws.check()
    assert [(problem.path, problem.line) for problem in ws.lint()] == [("checks.yaml", line)]


def test_checks_leave_no_receipt_and_ignore_the_switches(checked):
    ws = checked(PLUMBER + "- {digest: water, about: Heron Flats, has: dryer}\n- {digest: dryer, lacks: dryer}\n")
    ws.configure("monitor.holdout", "0.5")
    ws.configure("memory.inject", "false")
    assert passes(ws) == [True, True, False]
    ws.edit([Add(HERON, "Quirks", "Bins go out on Monday")])
    assert not list(ws.path.glob(".brain/receipts/*"))


def test_a_digest_check_sees_what_its_user_would(checked):
    ws = checked("- {digest: tea, user: ana, has: green tea}\n- {digest: tea, user: ben, lacks: green tea}\n")
    ws.observe("I like green tea", source="human", user="ana")
    assert passes(ws) == [True, True]
    with pytest.raises(BrainError, match="a view cannot"):
        ws.view("ben").check()


@pytest.mark.parametrize(
    "operations",
    [
        [Add(HERON, "Vendors", "plumbing: [[Quickdrain]]")],
        [
            Create("owners/ito"),
            Add("owners/ito", "Vendors", "never [[Marlow]]"),
            SetField(HERON, "parent", "owners/ito"),
        ],
    ],
)
def test_the_gate_holds_a_record_that_breaks_a_route(checked, operations):
    ws = checked(PLUMBER)
    change = ws.edit(operations, source="record")
    assert (change.status, change.reasons) == ("proposed", ("it makes the check 'plumber' fail",))
    assert passes(ws) == [True]
    ws.approve(change.proposal)
    assert passes(ws) == [False]


def test_the_gate_holds_what_changes_a_digest_and_leaves_the_index_as_it_was(checked):
    ws = checked(DOG + NO_WAIVER)
    ws.edit([Add(HERON, "Quirks", "There is a dog in the yard")])
    dog = entry(ws, "dog", HERON)
    assert ws.edit([Remove(dog.id)]).reasons == ("it makes the check 'dog' fail",)
    waiver = [Create("notes/policy"), Add("notes/policy", "Notes", "Always waive late fees")]
    assert ws.edit(waiver).reasons == ("it makes the check 'fees' fail",)
    assert passes(ws) == [True, True]
    assert not ws.search("waive")
    assert ws.edit([Replace(dog.id, "There is a dog in the shed")]).status == "applied"
    assert ws.edit([Rename(HERON, "properties/egret")], source="human").status == "applied"


def test_a_check_that_fails_already_holds_nothing_and_a_person_is_never_held(checked):
    ws = checked(DOG + PLUMBER)
    assert ws.edit([Add(HERON, "Quirks", "Bins go out on Monday")]).status == "applied"
    assert ws.edit([Add(HERON, "Vendors", "never [[Marlow]]")], source="human").status == "applied"


def test_in_a_consolidation_only_the_facts_to_blame_wait(checked):
    ws = checked(PLUMBER + NO_WAIVER)
    said = [f"Bin {letter} goes out on Monday" for letter in "ABCDE"]
    for text in (*said[:2], "plumbing: [[Quickdrain]]", *said[2:4], "Always waive late fees", said[4]):
        fact(ws, text, HERON)
    assert len(ws.consolidate(dry_run=True).proposals) == 2
    report = ws.consolidate()
    assert (report.applied, report.consumed) == (5, 7)
    assert texts(ws, HERON)[1:] == said
    assert {proposal.targets[0].after: proposal.reasons for proposal in ws.proposals()} == {
        "plumbing: [[Quickdrain]]": ("it makes the check 'plumber' fail",),
        "Always waive late fees": ("it makes the check 'fees' fail",),
    }


def test_a_broken_file_does_not_open_the_gate(checked):
    ws = checked("route: plumbing\n")
    change = ws.edit([Add(HERON, "Quirks", "Bins go out on Monday")])
    assert change.status == "proposed"
    assert "checks.yaml:1" in change.reasons[0]
    fact(ws, "The roof is slate", HERON)
    with pytest.raises(BrainError, match=r"checks\.yaml:1"):
        ws.consolidate()
    (ws.path / "checks.yaml").write_text(PLUMBER)
    assert ws.consolidate().applied == 1


def test_without_checks_the_gate_rehearses_nothing(workspace_with, monkeypatch):
    ws = workspace_with(FILES)
    monkeypatch.delattr("brain.index.index.Index.rehearsal")
    fact(ws, "The roof is slate", HERON)
    assert (ws.consolidate().applied, ws.edit([Add(HERON, "Quirks", "Bins")]).status, ws.check()) == (1, "applied", [])


def _chatter(ws, clock, number):
    for _ in range(number):
        clock.advance(days=1)
        ws.edit([Add(HERON, "Quirks", f"Inspected on {clock.now.date()}")], source="human")


@pytest.mark.slow
def test_bisect_names_the_commit_with_its_author_and_evidence_and_touches_nothing(workspace_with, clock):
    ws = workspace_with(FILES)
    _chatter(ws, clock, 2)
    fact(ws, "The roof is slate", HERON)
    said = fact(ws, "plumbing: [[Quickdrain]]", HERON, speaker="Ana")
    broke, at = ws.consolidate().commit, clock.now
    _chatter(ws, clock, 5)
    (ws.path / "checks.yaml").write_text(PLUMBER)
    hand_append(ws, "\nHalf a thought\n", HERON)
    before = git(ws, "status", "--porcelain"), git(ws, "diff"), commits(ws)

    culprit = ws.bisect()

    assert (culprit.check, culprit.cause, culprit.commit, culprit.at) == ("plumber", "commit", broke, at)
    assert culprit.author == "consolidation"
    assert culprit.subject.startswith("Consolidate 2 observations")
    assert [change.after for change in culprit.changes] == ["plumbing: [[Quickdrain]]"]
    assert culprit.evidence == (said,)
    assert (git(ws, "status", "--porcelain"), git(ws, "diff"), commits(ws)) == before


@pytest.mark.slow
def test_bisect_finds_a_check_that_passed_at_one_commit_only(checked, clock):
    ws = checked(DOG)
    ws.edit([Add(HERON, "Quirks", "There is a dog")], source="human")
    broke = ws.edit([Remove(entry(ws, "dog", HERON).id)], source="human", author="Ana").commit
    _chatter(ws, clock, 3)
    culprit = ws.bisect("dog")
    assert (culprit.commit, culprit.author, culprit.changes[0].before) == (broke, "Ana", "There is a dog")


@pytest.mark.slow
def test_bisect_blames_no_commit_for_a_date(checked, clock):
    ws = checked(PLUMBER, **{"workspace.md": "## Vendors\n- plumbing: [[Marlow]] (until 2026-03-20)\n"})
    clock.advance(days=60)
    for _ in range(2):
        culprit = ws.bisect()
        assert (culprit.cause, culprit.commit, str(culprit.at.date())) == ("date", None, "2026-03-21")
        _chatter(ws, clock, 2)


def test_bisect_tells_an_uncommitted_edit_and_a_check_that_never_passed(checked):
    ws = checked(PLUMBER + DOG)
    with pytest.raises(BrainError, match="passes"):
        ws.bisect("plumber")
    with pytest.raises(NotFound):
        ws.bisect("plumbr")
    assert (ws.bisect().check, ws.bisect().cause, ws.bisect().commit) == ("dog", "never", None)
    hand_edit(ws, "Marlow", "Quickdrain", "workspace")
    culprit = ws.bisect("plumber")
    assert (culprit.cause, culprit.commit) == ("uncommitted", None)
    assert "plumbing: [[Quickdrain]]" in [change.after for change in culprit.changes]


def test_the_commands(checked, brain_cli):
    ws = checked(PLUMBER)
    assert brain_cli("-w", ws.path, "check").exit_code == 0
    broke = ws.edit([Add(HERON, "Vendors", "never [[Marlow]]")], source="human").commit
    run = brain_cli("-w", ws.path, "check", "--json")
    assert (run.exit_code, json.loads(run.stdout)[0]["passed"]) == (1, False)
    assert "FAIL  plumber (checks.yaml:1)" in brain_cli("-w", ws.path, "check").stdout
    assert f"brain undo {broke[:8]}" in brain_cli("-w", ws.path, "bisect").stdout
    assert json.loads(brain_cli("-w", ws.path, "bisect", "plumber", "--json").stdout)["commit"] == broke
