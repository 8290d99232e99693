"""Every public method of a workspace is found by introspection and called through a view. None may show closed text.

A new method is called without being listed. If it needs an argument that has no values here, the test fails.
"""

import inspect
import threading
from itertools import product

import pytest
from support import DOC, FILES, entry, fact, git, hand_edit

from brain import Add, BrainError, Remove, Replace, SetField, Workspace
from brain.index.view import View

# Each is closed in its own way. They are no hexadecimal words, so no id holds one by chance.
CLOSED = ("4471q", "5150q", "7788q", "9902q", "6003q", "bankrupt", "Vault Holdings", "oolong", "Hushed Pipes")
QUERY = "gate code alarm lockbox safe dog yard owners drinks plumbing"
EVERY_LEVEL = ("public", "private", "sensitive")
METHODS = [name for name, _ in inspect.getmembers(Workspace, inspect.isfunction) if not name.startswith("_")]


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


def values_by_name(ws):
    """What to pass for each required parameter, and for those optional ones that widen a read."""
    docs = [doc.id for doc in ws.documents()]
    ids = [*ws.ids, entry(ws, "dogs").id, *(proposal.id for proposal in ws.proposals()), *ws.receipts]
    commits = git(ws, "rev-list", "HEAD").split()
    stopped = threading.Event()
    stopped.set()
    return {
        "about": [(), DOC],
        "at": [DOC],
        "by_use": [True],
        "commit": commits[:1],
        "criterion": ["wrong"],
        "doc": docs,
        "explain": [True],
        "format": ["jsonl", "agents"],
        "id": ids,
        "ids": [ws.said],
        "into": [DOC],
        "name": ["digest.budget"],
        "observations": [[]],
        "operations": [[Add(DOC, "Quirks", "1", key="Gate code")], [Remove(entry(ws, "Alarm").id)]],
        "path": ["nothing.csv"],
        "problems": [[]],
        "query": ["", QUERY],
        "receipt": ws.receipts,
        "sensitivities": [EVERY_LEVEL],
        "since": [None, commits[-1]],
        "source": ["agent"],
        "stop": [stopped],
        "text": [QUERY],
        "topic": ["plumbing"],
        "value": ["100"],
        "vendor": ["Marlow"],
        "when": [commits[len(commits) // 2]],
    }


def answers(view, name, values):
    """Call the method with every combination of values, and give each result or error. A view is read in its turn."""
    method = getattr(view, name)
    parameters = inspect.signature(method).parameters.values()
    names = [p.name for p in parameters if p.default is p.empty or p.name in values]
    names = [n for n in names if (name, n) not in {("route", "when"), ("observe", "at"), ("observe", "id")}]
    for arguments in product(*(values[n] for n in names)):
        try:
            result = method(**dict(zip(names, arguments, strict=True)))
        except BrainError as error:
            result = str(error), error.hint
        if isinstance(result, Workspace):
            result = [list(answers(result, read, values)) for read in ("read", "digest", "export", "log")]
        yield result


def leaks(ws, methods):
    values = values_by_name(ws)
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
