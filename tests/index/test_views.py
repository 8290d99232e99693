"""A view limits every read."""

import re

import pytest
from support import DOC, FILES, entry, fact, hand_edit

from brain import Add, BrainError, Conflict, Remove, SetField

SECRETS = ("4471", "9902", "5150", "bankrupt", "Vault", "oolong", "7788")


@pytest.fixture
def ws(workspace_with, clock):
    ws = workspace_with({**FILES, "owners/a.md": "---\nname: Vault Holdings\n---\n- Nearly bankrupt\n"})
    said = ws.observe("the alarm is 5150", source="human")
    ws.edit(
        [Add(DOC, "Quirks", "Alarm: 5150 #sensitive"), Add(DOC, "Quirks", "Dog in the yard")],
        evidence=[said],
        reason="5150",
    )
    ws.edit([Add(DOC, "Quirks", "9902", key="Gate code")])
    ws.edit([Add(DOC, "Quirks", "Lockbox: 7788")], source="human")
    fact(ws, "Drinks oolong", about=None, user="dana")
    ws.consolidate()
    clock.advance(days=1)
    hand_edit(ws, "Lockbox: 7788", "Lockbox: 7788 #sensitive")
    ws.edit([SetField("owners/a", "sensitivity", "sensitive")], source="human")
    return ws


def everything(ws):
    query = "gate code alarm lockbox bankrupt oolong dog owners"
    reads = [
        ws.digest(query, about=DOC, explain=True),
        ws.digest(),
        ws.search(query),
        ws.read(DOC),
        ws.documents(),
        ws.log(),
    ]
    return repr(
        [*reads, ws.blame(DOC), ws.why(entry(ws, "Dog").id), ws.diff(ws.log()[-1].commit), ws.proposals(), ws.lint()]
    )


@pytest.mark.slow
def test_nothing_closed_shows_in_any_read_or_in_the_past(ws):
    assert all(secret in everything(ws) for secret in SECRETS)
    for view in (
        ws.view(user="theo"),
        ws.view(user="theo").as_of("2026-03-02"),
        ws.as_of("2026-03-02").view(user="theo"),
    ):
        shown = re.sub("[0-9a-f]{16,}", "", everything(view))  # Random ids can hold any four digits.
        assert "Dog in the yard" in shown
        assert [secret for secret in (*SECRETS, entry(ws, "Gate").id) if secret in shown] == []
    assert "oolong" in ws.view(user="dana").digest().text


def test_a_view_cannot_widen_itself_or_reach_by_name(ws):
    view = ws.view(user="theo")
    assert "4471" not in view.digest("gate", sensitivities=["private", "sensitive"]).text
    assert "4471" not in view.view(sensitivities=["private", "sensitive"]).read(DOC).text
    attempts = [
        lambda: view.digest(user="dana"),
        lambda: view.read("Vault Holding"),
        lambda: view.log("owners/a"),
        view.consolidate,
    ]
    for attempt in (*attempts, lambda: view.why(entry(ws, "Gate").id), lambda: view.approve(ws.proposals()[0].id)):
        with pytest.raises(BrainError) as caught:
            attempt()
        assert "owners/a" not in caught.value.hint
    with pytest.raises(Conflict):
        view.edit([Remove(entry(ws, "Alarm").id)])
