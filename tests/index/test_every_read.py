"""Every public method of a workspace is found by introspection and called through a view. None may show closed text.

A new method is called without being listed. If it needs an argument that has no values here, the test fails.
"""

import inspect

import pytest
from every_read import EVERY_LEVEL, METHODS, answers, values_by_name
from support import DOC, FILES, entry, fact, git, hand_edit

from brain import Add, Remove, Replace, SetField
from brain.index.view import View

# Each is closed in its own way. They are no hexadecimal words, so no id holds one by chance.
CLOSED = ("4471q", "5150q", "7788q", "9902q", "6003q", "bankrupt", "Vault Holdings", "oolong", "Hushed Pipes")
QUERY = "gate code alarm lockbox safe dog yard owners drinks plumbing"


@pytest.fixture
def ws(workspace_with, clock):
    alder = FILES[f"{DOC}.md"].replace("4471", "4471q") + "\n## Vendors\n- plumbing: [[Hushed Pipes]] #sensitive\n"
    ws = workspace_with({f"{DOC}.md": alder, "owners/a.md": "---\nname: Vault Holdings\n---\n- Nearly bankrupt\n"})
    repeated = ws.observe("There is a dog in the yard, and the gate code is 4471q", source="human")
    ws.edit([Add(DOC, "Quirks", "Dog in the yard")], evidence=[repeated])
    shared = ws.observe("bins go out on Monday, and it is 5150q for the alarm", source="human")
    ws.edit([Add(DOC, "Quirks", "Alarm: 5150q #sensitive"), Add(DOC, "Quirks", "Bins on Monday")], evidence=[shared])
    later = ws.observe("the yard lockbox takes 7788q", source="human")
    ws.edit([Add(DOC, "Quirks", "Lockbox: 7788q")], evidence=[later], reason="it is 7788q")
    fact(ws, "Drinks oolong", about=None, user="dana")
    ws.consolidate()
    ws.edit([Add(DOC, "Quirks", "9902q", key="Gate code")])
    fact(ws, "6003q", key="Alarm")
    ws.receipts = [ws.view().digest(QUERY, about=DOC).receipt, ws.digest(QUERY, sensitivities=EVERY_LEVEL).receipt]
    ws.said = [repeated.id, shared.id, later.id]
    ws.ids = [line.id for doc in ws.documents() for line in ws.read(doc.id).entries]
    ws.edit([Replace(entry(ws, "Dog").id, "Two dogs in the yard")], evidence=[repeated])
    clock.advance(days=1)
    hand_edit(ws, "Lockbox: 7788q", "Lockbox: 7788q #sensitive")
    ws.edit([SetField("owners/a", "sensitivity", "sensitive")], source="human")
    return ws


def leaks(ws, methods):
    ids = [*ws.ids, entry(ws, "dogs").id, *(proposal.id for proposal in ws.proposals()), *ws.receipts]
    edits = [[Add(DOC, "Quirks", "1", key="Gate code")], [Remove(entry(ws, "Alarm").id)]]
    docs, commits = [doc.id for doc in ws.documents()], git(ws, "rev-list", "HEAD").split()
    values = values_by_name(DOC, QUERY, docs, ids, commits) | {
        "ids": [ws.said],
        "operations": edits,
        "receipt": ws.receipts,
    }
    shown = {name: repr(list(answers(ws.view(), name, values))) for name in methods}
    return {name: found for name, text in shown.items() if (found := [word for word in CLOSED if word in text])}


def test_no_public_method_shows_closed_text_through_a_view(ws):
    writes_last = sorted(METHODS, key=lambda name: "author" in inspect.signature(getattr(ws, name)).parameters)
    assert len(METHODS) > 45
    assert leaks(ws, writes_last) == {}


def test_it_fails_where_the_filter_lets_observations_through(ws, monkeypatch):
    monkeypatch.setattr(View, "made_from", lambda *_, **__: [])
    reads = ["why", "receipt", "search", "digest", "export"]
    assert list(leaks(ws, reads)) == reads
