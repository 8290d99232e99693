"""What a digest leaves out, cuts short, or gives only with its retraction. All names are invented."""

import pytest

from brain import Add, Budget, Remove
from brain.recall.digest import Request, compose
from brain.workspace import read_view


def chat(ws, *turns, session="one", day=1):
    """Observe turns such as "Ada: hello". The speaker "Bot" is the agent."""
    said = (turn.partition(": ") for turn in turns)
    ws.observe_many(
        {
            "text": text,
            "speaker": speaker,
            "source": "agent" if speaker == "Bot" else "human",
            "session": session,
            "at": f"2025-05-{day:02}T09:{minute:02}:00Z",
        }
        for minute, (speaker, _, text) in enumerate(said)
    )


def texts(digest):
    return [item.text for item in digest.items]


def test_a_query_about_something_else_is_told_that_nothing_matched(workspace_with):
    ws = workspace_with({"a.md": "- The boiler is in the basement\n"})
    chat(ws, *(f"Ada: The water bill for flat {n} came" for n in range(30)))
    result = ws.digest("Explain the offside rule in water polo", explain=True)
    assert result.text == "(Nothing in memory matched the query.)"
    assert {explanation.why for explanation in result.explanations} == {"it is a weak match"}
    assert not result.omitted
    assert len(ws.digest("water bill").items) == 30


def test_acknowledgements_do_not_ride_along_but_answers_do(workspace_with):
    ws = workspace_with({})
    chat(ws, "Ada: Is the boiler serviced?", "Ben: No", "Ada: ok thx", "Ben: The boiler man comes Friday", "Ada: great")
    assert texts(ws.digest("boiler")) == ["Is the boiler serviced?", "No", "The boiler man comes Friday"]


def test_a_person_outranks_the_agent_unless_the_agent_is_asked_about(workspace_with):
    ws = workspace_with({})
    chat(ws, "Ada: I play a jazz record at home on most Sundays")
    chat(ws, "Bot: Try the jazz record Blue Harbour", session="two")
    assert ws.search("Can you suggest a jazz record?")[0].speaker == "Ada"
    for query in ("Which jazz record did you suggest?", "You mentioned a jazz record", "The assistant's jazz record"):
        assert ws.search(query)[0].speaker == "Bot"


@pytest.mark.parametrize(("filler", "limit"), [("Lease talk. ", 300), ("lease talk ", 4000)])
def test_a_long_match_gives_its_best_passage(workspace_with, filler, limit):
    ws = workspace_with({})
    chat(ws, f"Ada: {filler * 400}The sump pump warranty is with Halcyon. {filler * 400}")
    text = ws.digest("Who has the sump pump warranty?", max_chars=limit).text
    assert "Ada: [excerpt] … " in text
    assert "warranty is with Halcyon" in text
    assert len(text) <= limit


def test_a_conversation_gets_another_passage_for_another_question(workspace_with):
    ws = workspace_with({})
    chat(ws, f"Ada: The pump is new. {'Lease talk. ' * 800}The roof is slate.")
    assert "slate" not in ws.digest("pump", session="talk").text
    assert "slate" in ws.digest("roof", session="talk").text


def test_a_pinned_line_is_never_cut(workspace_with):
    ws = workspace_with({"workspace.md": f"- Drain the pump. {'Lease talk. ' * 200}But never in frost #pinned\n"})
    result = ws.digest("drain the pump", max_chars=900)
    assert (result.items, result.overflow) == ((), True)


def test_characters_alone_can_be_the_limit(workspace_with):
    ws = workspace_with({"a.md": "".join(f"- Valve {n} is in the basement\n" for n in range(370))})
    assert 14_000 < len(read_view(ws, compose, Request("valve", (), Budget(None, 15_000))).text) <= 15_000


def test_a_line_is_older_only_where_one_value_can_hold(workspace_with):
    ws = workspace_with({})
    pairs = [
        ("allergic", "Mira is allergic to peanuts", "Mira is allergic to shellfish", False),
        ("unit report", "Unit 4 reported a broken window", "Unit 4 reported a wasp nest", False),
        ("tenant paid", "The tenant paid $500", "The tenant paid $600", False),
        ("rent", "The rent is $900", "The rent is $950", True),
        ("plumber", "The plumber is Acme", "The plumber is now Bolt", True),
        ("dogs", "Dogs are allowed", "Dogs are not allowed", True),
    ]
    chat(ws, *(f"Ada: {old}" for _, old, _, _ in pairs), session=None)
    chat(ws, *(f"Ada: {new}" for _, _, new, _ in pairs), session=None, day=2)
    for query, old, new, is_older in pairs:
        assert [(hit.text, hit.outdated) for hit in ws.search(query)] == [(new, False), (old, is_older)]


@pytest.mark.parametrize(
    "retraction",
    [
        "I used to like Orla Venn",
        "Please remove Orla Venn from the list",
        "Orla Venn is no longer for me",
        "Orla Venn? Dropped.",
        "Forget Orla Venn because her last three records were all the same dreary thing",
        "I meant Ida Moll, not Orla Venn",
    ],
)
def test_a_statement_comes_with_its_retraction_or_not_at_all(workspace_with, retraction):
    ws = workspace_with({})
    chat(ws, "Ada: My favourite singer is Orla Venn")
    chat(ws, f"Ada: {retraction}", session="two", day=2)
    chat(ws, "Ada: I used to like rowing", "Ben: I used to like Orla Venn a lot", session="three", day=3)
    assert texts(ws.digest("favourite singer")) == ["My favourite singer is Orla Venn", retraction]
    assert texts(ws.digest("favourite singer", max_items=1)) == [retraction]


def test_a_retraction_that_the_reader_may_not_see_stays_hidden(workspace_with):
    ws = workspace_with({})
    chat(ws, "Ada: My favourite singer is Orla Venn")
    ws.observe("I used to like Orla Venn", source="human", speaker="Ada", user="ada")
    result = ws.digest("favourite singer", explain=True)
    assert [explanation.text for explanation in result.explanations] == ["My favourite singer is Orla Venn"]


def test_removing_a_line_hides_its_rewording_and_no_other_fact_of_its_subject(workspace_with):
    ws = workspace_with({})
    ws.edit([Add("workspace", "Notes", "Front door is red")])
    ws.edit([Remove(ws.read("workspace").entries[0].id)], source="human")
    for text in ("Front door sticks in winter", "The front door is painted red"):
        ws.observe(text, source="human", kind="fact", at="2030-01-01")
    assert [hit.text for hit in ws.search("front door")] == ["Front door sticks in winter"]
