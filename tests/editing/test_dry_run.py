"""What a person's edit would do, and the edits that a form or an amendment makes. Every name is invented."""

from datetime import date
from decimal import Decimal

import pytest
from support import texts

from brain import Add, Replace
from brain.editing.amending import amendment, can_amend
from brain.editing.dry_run import dry_run, flaws
from brain.editing.rule_edits import change_rule, set_rule
from brain.rules.grammar.model import Rule
from brain.workspace import read_view

DOC = "properties/alder"
TEXT = """# Alder Court

## Vendors
- plumbing: [[Marlow]], then [[Rivas]] #pinned
- drains: [[Quickdrain]]

| trade | vendor | after hours |
|---|---|---|
| pest | [[Bugs]] | [[Owls]] |

## Approvals
- default: over $500
- roofing: over $900 (until 2026-03-31)

## Quirks
- Parking: Lot A #sensitive
"""


@pytest.fixture
def ws(workspace_with):
    return workspace_with({f"{DOC}.md": TEXT})


def line(ws, start):
    return next(entry for entry in ws.read(DOC).entries if entry.text.startswith(start))


def stretches(ws, *operations):
    found = read_view(ws, dry_run, operations).answers.differences
    return [(one.topic, one.start, one.end, one.before, one.after) for one in found]


def test_a_dry_run_follows_the_answers_through_time_and_down_the_trades(ws):
    longer = Replace(line(ws, "roofing").id, "roofing: over $900 (until 2026-04-30)")
    assert stretches(ws, longer) == [("roofing", date(2026, 4, 1), date(2026, 4, 30), "over $500", "over $900")]
    ban = Add(DOC, "Vendors", "plumbing: never [[Quickdrain]]")
    assert stretches(ws, ban) == [("drains", None, None, "Quickdrain, then Marlow, then Rivas", "Marlow, then Rivas")]
    assert ws.read(DOC).text == TEXT
    assert ws.edit([longer], "human").answers == (
        f"approval for roofing from 2026-04-01 at {DOC}: over $500 -> over $900",
    )


def test_only_new_words_among_the_rules_are_flaws(ws):
    assert read_view(ws, flaws, [Add(DOC, "Quirks", "five hundred-ish"), Add(DOC, "Approvals", "over $9")]) == ()
    [flaw] = read_view(ws, flaws, [Add(DOC, "Vendors", "Roofs: Top Hat")])
    assert flaw.rewrite == "roofing: [[Top Hat]]"
    ws.edit([Add(DOC, "Vendors", "Roofs: Top Hat")], "human")
    assert read_view(ws, flaws, [Replace(line(ws, "Roofs").id, "Roofs: Top Hat #pinned")]) == ()


def test_a_chosen_rule_stands_exactly_and_keeps_what_shares_its_line(ws):
    ws.edit(read_view(ws, set_rule, DOC, Rule("send", ("plumbing",), ("Marlow",))), "human")
    assert line(ws, "plumbing").text == "plumbing: [[Marlow]] #pinned"
    ws.edit(read_view(ws, change_rule, line(ws, "pest").id, 0, Rule("send", ("pest",), ("Mites",))), "human")
    assert [ws.route("pest", DOC, when).choice.name for when in ((), "after hours")] == ["Mites", "Owls"]
    general = Rule("over", ("default",), limit=Decimal(70))
    ws.edit(read_view(ws, change_rule, line(ws, "roofing").id, 0, general), "human")
    assert [text for text in texts(ws, DOC) if "$" in text] == ["default: over $70"]


@pytest.mark.parametrize(
    ("proposed", "typed", "gone", "saved"),
    [
        (("Quirks", "Lot B", "Parking"), "Visitor parking: Lot E", "Parking: Lot A #sensitive", "{} #sensitive"),
        (("Approvals", "default: over $800"), "up to $700 without asking", "default: over $500", "{}"),
        (("Approvals", "default: over $800"), "whatever seems fair", "default: over $500", "{}"),
        (("Approvals", "default: over $800"), "hvac: over $800", None, "{}"),
        (("Approvals", "default: over $800"), "default: over $800 (until 2026-05-01)", None, "{}"),
    ],
)
def test_an_amendment_saves_the_persons_own_words(ws, proposed, typed, gone, saved):
    before = set(texts(ws, DOC))
    ws.edit([Add(DOC, *proposed)])
    [proposal] = ws.proposals()
    assert can_amend(proposal)
    ws.edit(read_view(ws, amendment, proposal, typed), "human")
    assert set(texts(ws, DOC)) == before - {gone} | {saved.format(typed)}
