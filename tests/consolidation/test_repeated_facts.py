"""Repeated facts, echoes and contradictions."""

import pytest
from support import DOC, FILES, entry, fact, texts

from brain import Add


def tally(ws, part):
    return next((line.support, line.against) for line in ws.inspect(DOC) if part in line.text)


def test_a_repeated_fact_adds_support_once_a_conversation(workspace_with):
    ws = workspace_with(FILES)
    for text, session in (("Dog in the yard", "a"), ("There is a dog in the yard.", "a"), ("dog in yard", "b")):
        fact(ws, text, session=session)
        fact(ws, "The water shutoff is behind the dryer", session=session)
        ws.consolidate()
    assert (texts(ws)[2:], tally(ws, "Dog"), tally(ws, "shutoff")) == (["Dog in the yard"], (2, 0), (2, 0))
    assert len(ws.why(entry(ws, "Dog").id).evidence) == 2


@pytest.mark.parametrize(
    "pair",
    [
        ("Rent is $900", "Rent is $9.00"),
        ("Call Ray", "Call Roy"),
        ("Dogs are allowed", "Dogs are not allowed"),
        ("Use Lot A", "Use Lot"),
        ("Set to -5", "Set to 5"),
    ],
)
def test_facts_that_differ_in_a_number_a_name_or_a_negation_are_never_merged(workspace_with, pair):
    ws = workspace_with(FILES)
    for text in pair:
        fact(ws, text)
    ws.consolidate()
    assert tuple(texts(ws)[2:]) == pair


def test_support_breaks_ties_and_never_lowers_an_origin(workspace_with, clock):
    ws = workspace_with({"a.md": ""})
    for text, source, sessions in (
        ("Lift one", "agent", "abc"),
        ("Lift two", "human", "ab"),
        ("Lift six", "human", "a"),
        ("Lift ten", "human", "a"),
    ):
        clock.advance(hours=1)
        for session in sessions:
            fact(ws, text, about="a", source=source, session=session)
    fact(ws, "Lift two", about="a", source="agent", session="z")
    ws.consolidate()
    assert [(hit.text[5:], hit.origin) for hit in ws.search("lift")] == [
        ("two", "stated"),
        ("ten", "stated"),
        ("six", "stated"),
        ("one", "inferred"),
    ]


@pytest.mark.parametrize(
    "pair",
    [
        ("Dogs are allowed", "Dogs are not allowed"),
        ("Rent is $900", "Rent is $950"),
        ("Cleaner: Acme", "Cleaner: Bolt"),
    ],
)
def test_live_entries_that_contradict_each_other_are_shown_as_such(workspace_with, pair):
    ws = workspace_with(FILES)
    for text in (*pair, "Unit 1 has a cat", "Unit 2 has a cat", "Note: one", "Note: two"):
        fact(ws, text)
    ws.consolidate()
    one, other = (entry(ws, text).id for text in pair)
    result = ws.digest(about=DOC)
    assert {item.id: item.contradicts for item in result.items if item.contradicts} == {one: (other,), other: (one,)}
    assert (f"contradicts {other}" in result.text, tally(ws, pair[0])) == (True, (1, 1))


@pytest.mark.slow
def test_our_own_digest_fed_back_adds_no_fact_and_no_support(workspace_with, clock):
    ws = workspace_with(FILES)
    fact(ws, "The dryer rattles", source="agent")
    ws.edit([Add("workspace", "Vendors", "appliance: [[Fixit]]")], source="human")
    ws.observe("I kicked the dryer", source="human", speaker="Dana")
    ws.observe("The dryer is haunted", source="untrusted")
    ws.consolidate()

    def state():
        return [(d.id, [(e.text, e.support) for e in ws.inspect(d.id)]) for d in ws.documents()], ws.digest(
            "dryer"
        ).text

    before = state()
    for round in range(50):
        clock.advance(hours=5)
        digest = ws.digest("dryer")
        facts = [{"text": text} for text in (digest.text, *digest.text.splitlines())]
        facts += [{"text": item.text, "about": about} for item in digest.items for about in {None, item.doc}]
        ws.observe_many({**one, "kind": "fact", "source": "agent", "session": str(round)} for one in facts)
        ws.observe(digest.text, source="human")
        if round % 10 == 9 or not round:
            assert (ws.consolidate().applied, ws.proposals(), state()) == (0, [], before)
        else:
            assert ws.consolidate().applied == 0
