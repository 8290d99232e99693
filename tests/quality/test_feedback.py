import json

import pytest
from support import DOC, FILES, entry, fact, git, hand_append, hand_edit, texts

from brain import Add, BrainError, NotFound
from brain.quality.margin import margin
from brain.store.receipts import read_receipts

RULES = {**FILES, "workspace.md": "## Vendors\n- pest: [[Bugs]]\n## Notes\n- Wear gloves #pinned\n"}


def answers(ws, number, **feedback):
    start = sum(1 for _ in read_receipts(ws.path))
    for turn in range(start, start + number):
        ws.feedback(ws.digest("shutoff", turn=str(turn)).receipt, **feedback)


def test_a_receipt_shows_what_was_given_at_that_moment(workspace_with, brain_cli):
    ws = workspace_with(RULES)
    hand_append(ws, "- The dryer is new\n")
    ws.observe("I kicked the dryer", source="human")
    digest, route = ws.digest("dryer", user="dana"), ws.route("pest", DOC)
    ws.edit([])
    hand_edit(ws, "dryer", "washer")
    ws.edit([])
    assert [line.text for line in ws.receipt(digest.receipt).lines] == [item.text for item in digest.items]
    assert (ws.receipt(route.receipt).answer, ws.receipt(route.receipt).lines[0].text) == ("rule", "pest: [[Bugs]]")
    assert brain_cli("-w", ws.path, "feedback", digest.receipt, "--unhelpful").exit_code == 0
    assert "did not help" in brain_cli("-w", ws.path, "receipt", digest.receipt).stdout
    for attempt in (lambda: ws.view(user="theo").receipt(digest.receipt), lambda: ws.feedback("../nope")):
        with pytest.raises(NotFound):
            attempt()


def test_the_hold_out_is_off_until_set_stable_and_keeps_rules_and_pinned_lines(workspace_with):
    ws = workspace_with(RULES)
    assert not any(ws.digest("shutoff", turn=str(n)).held_out for n in range(30))
    ws.configure("monitor.holdout", "0.2")
    held = [n for n in range(200) if ws.digest("shutoff", turn=str(n)).held_out]
    assert 25 <= len(held) <= 55
    again = ws.digest("the dryer", turn=str(held[0]))
    assert (again.held_out, [item.text for item in again.items], again.omitted) == (
        True,
        ["pest: [[Bugs]]", "Wear gloves #pinned"],
        (),
    )
    assert not ws.digest("shutoff").held_out


def test_the_margin_has_newcombes_interval_and_needs_a_sample():
    found = margin([True] * 56 + [False] * 14, [True] * 48 + [False] * 32, 30)
    assert (found.points, found.low, found.high) == (20, 5.2, 33.4)
    assert margin([True] * 100, [False] * 29, 30).points is None


def test_a_recall_across_users_turns_recall_off_until_a_person_lifts_it(workspace_with, brain_cli, caplog):
    ws = workspace_with(RULES)
    receipt = ws.digest("shutoff").receipt
    ws.feedback(receipt, helpful=False, cross_user=True)
    off = ws.digest("shutoff")
    assert (off.text, off.degraded, "audit" in off.warnings[0], "recall is off" in caplog.text) == (
        "",
        True,
        True,
        True,
    )
    assert (receipt in ws.log()[0].reason, ws.route("pest").choice.name, len(texts(ws))) == (True, "Bugs", 2)
    for refused in (lambda: ws.view().search("shutoff"), lambda: ws.view().lift("cross-user")):
        with pytest.raises(BrainError):
            refused()
    run = brain_cli("-w", ws.path, "health")
    assert (run.exit_code, "too small" in run.stdout, "breach: recall is off" in run.stdout) == (1, True, True)
    assert brain_cli("-w", ws.path, "lift", "cross-user").exit_code == 0
    assert ("shutoff" in ws.digest("shutoff").text, brain_cli("-w", ws.path, "health", "--json").exit_code) == (True, 0)


def test_wrong_answers_trip_only_on_a_sample_and_count_afresh_after_a_lift(workspace_with, clock):
    ws = workspace_with(RULES)
    answers(ws, 2, wrong=True)
    assert not ws.digest().degraded
    answers(ws, 2, wrong=True)
    answers(ws, 38)
    clock.advance(days=1)
    ws.consolidate()
    assert "4 of 42" in ws.digest().warnings[0]
    (ws.path / "_trips/wrong.json").unlink()
    assert ([c.state for c in ws.health().criteria if c.name == "wrong"], git(ws, "status", "--porcelain")) == (
        ["too few"],
        "",
    )


@pytest.mark.slow
def test_a_margin_that_stays_low_turns_recall_off(workspace_with, clock):
    ws = workspace_with(RULES)
    ws.configure("monitor.holdout", "0.5")
    ws.configure("monitor.min_sample", "5")
    for _ in range(4):
        assert not ws.digest().degraded
        answers(ws, 30)
        clock.advance(weeks=1)
    assert "margin was 0.0, 0.0, 0.0, 0.0" in ws.health().breaches[0]
    assert ws.digest("shutoff").degraded


@pytest.mark.slow
def test_deletions_freeze_machine_writes_and_nothing_else(workspace_with, clock):
    ws = workspace_with(RULES)
    ws.configure("monitor.min_sample", "10")
    for word, other in (("Quokka", "Numbat"), ("Axolotl", "Tapir")):
        ws.edit([Add(DOC, "Quirks", text) for text in (word, other, f"Lift {len(word)} is slow")])
        answers(ws, 10)
        hand_edit(ws, f"- {word}\n- {other}\n", "")
        hand_edit(ws, "is slow\n", "is very slow.\n")
        ws.edit([])
        clock.advance(weeks=1)
    result = ws.health(weeks=2)
    assert [week.deletions_per_100 for week in result.weeks] == [20, 20, None]
    fact(ws, "Waits its turn")
    for write in (ws.consolidate, lambda: ws.edit([Add(DOC, "Quirks", "By a machine")])):
        with pytest.raises(BrainError, match="frozen"):
            write()
    assert ws.edit([Add(DOC, "Quirks", "By a person")], source="human").status == "applied"
    assert "frozen" in ws.digest("shutoff").warnings[0]
    ws.lift("deletions")
    ws.consolidate()
    assert entry(ws, "Waits").origin == "stated"


def test_a_measure_outside_its_band_is_a_breach_and_bands_can_be_set(workspace_with, brain_cli):
    ws = workspace_with(RULES)
    answers(ws, 30)

    def health():
        run = brain_cli("-w", ws.path, "--now", "2026-03-03", "health", "--json")
        return run.exit_code, json.loads(run.stdout)["breaches"]

    assert health() == (1, ["recall_share is 100.0 in the week of 2026-03-02, outside 18 to 31"])
    ws.configure("monitor.bands.recall_share", "[50, 100]")
    assert health() == (0, [])


def test_a_wrong_answer_does_not_count_as_helpful(workspace_with):
    ws = workspace_with()
    receipt = ws.digest().receipt
    ws.feedback(receipt, wrong=True)
    assert (ws.receipt(receipt).helpful, ws.receipt(receipt).wrong) == (False, True)
