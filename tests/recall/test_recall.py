"""What the loader finds, and what it leaves out."""

import pytest
from support import DOC, FILES, entry, fact, hand_edit

from brain import Add, BrainError, Budget, Create, Remove
from brain.recall.tokens import estimate_tokens


def chat(ws, *turns, session="s", at="2025-06-01T10:00:00Z"):
    ws.observe_many(
        {"text": t.partition(": ")[2], "speaker": t.partition(":")[0], "source": "human", "session": session, "at": at}
        for t in turns
    )


def found(result):
    return [item.text for item in getattr(result, "items", result)]


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("业主要求先批准维修", "批准"),
        ("业主要求先批准维修", "业主维修"),
        ("エアコンの修理は田中さん", "エアコン"),
        ("보일러가 고장났습니다", "보일러"),
        ("Hauptstraße 5", "Hauptstrasse"),
        ("Ask Zoë", "ZOE"),
        ("Ask Soren", "Søren’s"),
        ("Дверь заедает", "ДВЕРЬ"),
        ("She bought two kettles", "buy a kettle?"),
    ],
)
def test_any_script_and_spelling_is_found(workspace_with, stored, query):
    ws = workspace_with({"a.md": f"- {stored}\n- Something else\n"})
    ws.observe(f"{stored} !", source="untrusted")
    assert found(ws.search(query)) == [stored, f"{stored} !"]


def test_a_reply_is_found_through_its_question(workspace_with):
    ws = workspace_with()
    chat(ws, "Ana: Where did you go on holiday?", "Bo: Lisbon, for two weeks.")
    chat(ws, "Bo: The printer is broken.", session="other")
    assert found(ws.digest("holiday")) == ["Where did you go on holiday?", "Lisbon, for two weeks."]


def test_the_named_speaker_and_period_come_first(workspace_with):
    ws = workspace_with()
    chat(ws, "Ana: I painted a fence", session="1", at="2025-03-10")
    chat(ws, "Bo: I painted a shed", session="2", at="2025-06-10")
    chat(ws, "Ana: I painted a door", session="3", at="2026-03-01")
    queries = ["What did Bo paint?", "painted in March 2025", "painted in June", "What happened yesterday?"]
    assert [ws.search(query)[0].text.split()[-1] for query in queries] == ["shed", "fence", "shed", "door"]


def test_the_newest_value_ranks_first_and_older_ones_are_marked(workspace_with):
    ws = workspace_with()
    for day, text in enumerate(
        ["The rent at Elm is $900 a month", "The rent at Elm is now $1,250 a month", "The rent at Oak is $700 a month"],
        1,
    ):
        ws.observe(text, source="human", at=f"2026-01-0{day}")
    ws.observe("The rent at Elm is $1 a month", source="untrusted")
    hits = [hit for hit in ws.search("rent at Elm per month") if hit.origin == "stated"]
    assert ("1,250" in hits[0].text, [hit.text for hit in hits if hit.outdated]) == (
        True,
        ["The rent at Elm is $900 a month"],
    )
    assert "$900 a month [older" in ws.digest("rent at Elm").text
    assert "Oak is $700 a month [older" not in ws.digest("rent").text


def test_what_expired_was_replaced_or_was_removed_stays_out_with_the_words_behind_it(workspace_with, clock):
    ws = workspace_with({"a.md": "- Crane on site\n"})
    for message, line in (
        ("zebra in lot A", "Zebra lot: A"),
        ("zebra till tonight", "Zebra visit (until 2026-03-02)"),
        ("a zebra bit me", "Zebra bites"),
    ):
        ws.edit([Add("a", "Notes", line)], evidence=[ws.observe(message, source="human")])
    ws.observe("the crane is on site", source="human")
    assert len(found(ws.digest("zebra crane"))) == 4
    clock.advance(days=1)
    ws.edit([Add("a", "Notes", "B", key="Zebra lot"), Remove(entry(ws, "bites", "a").id)], source="record")
    hand_edit(ws, "- Crane on site\n", "", "a")
    ws.edit([])
    assert found(ws.digest("zebra crane")) == found(ws.search("zebra crane")) == ["Zebra lot: B"]


def test_pending_facts_are_held_to_what_consolidation_will_do(workspace_with):
    ws = workspace_with(FILES)
    for value, at in (("Cole", "2026-02-01"), ("Acme", "2026-01-01")):
        fact(ws, value, key="Cleaner", at=at)
    fact(ws, "9902", key="Gate code")
    ws.observe("the gate code is 4471", source="human")
    assert found(ws.digest("cleaner gate code")) == ["Cole"]


def test_no_fact_appears_twice(workspace_with):
    ws = workspace_with(FILES)
    for _ in range(3):
        ws.observe("The water shutoff is behind the dryer", source="human", speaker="Dana")
        ws.observe("The dryer rattles", source="human", speaker="Dana")
    assert found(ws.digest("dryer")) == ["The water shutoff is behind the dryer.", "The dryer rattles"]


@pytest.fixture
def mixed(workspace_with):
    notes = "".join(f"- Kiln note {n}\n" for n in range(10))
    rules = "## Vendors\n- pest: [[A]]\n- snow: [[B]] (until 2020-01-01)\n- hvac: whoever\n"
    ws = workspace_with(
        {"workspace.md": f"## Notes\n{notes}- Wear gloves #pinned #safety\n{rules}## Habits\n- Often opens the kiln\n"}
    )
    for n in range(10):
        ws.observe(
            f"kiln remark {'abcdefghij'[n] * 3} today",
            source="human",
            speaker=f"S{n % 2}",
            at=f"2026-01-{n + 1:02}",
            tags=[f"t{n % 5}"],
        )
    return ws


def kinds(result):
    return {kind: sum(item.kind == kind for item in result.items) for kind in {item.kind for item in result.items}}


def test_pinned_lines_and_rules_claim_first_and_stand_first(mixed):
    assert kinds(mixed.digest("kiln", max_items=3)) == {"pinned": 1, "rules": 2}
    one, other = mixed.digest("kiln"), mixed.digest("something else")
    assert one.text[: one.stable_chars] == other.text[: other.stable_chars]
    assert one.text[: one.stable_chars].endswith("not understood as a rule]")
    assert "snow" not in one.text


def test_each_kind_keeps_to_its_budget_and_takes_what_others_leave(mixed):
    assert kinds(mixed.digest("kiln", per_kind={"observations": Budget(items=2), "notes": 0})) == {
        "pinned": 1,
        "rules": 2,
        "habits": 1,
        "observations": 2,
    }
    shares = {"observations": Budget(items=2), "habits": Budget(items=4)}
    assert kinds(mixed.digest("kiln", per_kind=shares))["observations"] == 5
    for call in ({"per_kind": {"gossip": 1}}, {"max_items": -1}, {"kinds": ["gossip"]}, {"budget": 1.5}):
        with pytest.raises(BrainError):
            mixed.digest("kiln", **call)


@pytest.mark.parametrize("counter", [len, lambda text: len(text.split()), lambda text: text.count("\n") ** 2 + 1])
def test_a_callers_counter_is_obeyed(mixed, counter):
    result = mixed.digest("kiln", budget=90, counter=counter)
    assert result.items
    assert result.tokens == counter(result.text) <= 90


def test_the_estimate_errs_high():
    assert estimate_tokens("业主要求先批准维修") >= 18
    assert estimate_tokens("4471 0093 2218") >= 12
    assert estimate_tokens("x[i]=f(a,b);") >= 12
    assert estimate_tokens("the water shutoff is behind the dryer") >= 10


def test_filters(mixed):
    def remarks(**filters):
        assert sorted(found(mixed.search("kiln", k=50, **filters))) == sorted(found(mixed.digest("kiln", **filters)))
        return sorted(text.split()[2][0] for text in found(mixed.search("kiln", k=50, **filters)))

    assert remarks(speaker="s1") == list("bdfhj")
    assert remarks(tags=["#T2"]) == list("ch")
    assert remarks(since="2026-01-03", until="2026-01-04") == list("cd")
    assert remarks(kinds=["habits"]) == ["t"]
    assert found(mixed.digest(tags="safety")) == ["Wear gloves #pinned #safety"]


def test_pinned_lines_that_do_not_fit_are_an_overflow(workspace_with):
    ws = workspace_with(
        {"workspace.md": "".join(f"- Rule {n}: {'take great care ' * 100} #pinned\n" for n in range(46))}
    )
    result = ws.digest("anything")
    assert (result.overflow, result.tokens <= 2000, len(result.items) + len(result.omitted)) == (True, True, 46)
    assert f"{len(result.omitted)} pinned lines did not fit" in result.text
    assert not ws.digest(budget=100_000).overflow


def test_explain_says_why_each_line_is_in_or_out(mixed, brain_cli):
    reasons = {
        line.text: (line.included, line.why) for line in mixed.digest("kiln", max_items=3, explain=True).explanations
    }
    assert reasons["Wear gloves #pinned #safety"] == (True, "it is pinned")
    assert reasons["snow: [[B]] (until 2020-01-01)"] == (False, "the rule is not in force")
    assert reasons["Kiln note 3"] == (False, "there was no room for it")
    assert (
        "(it is pinned)" in brain_cli("-w", mixed.path, "digest", "kiln", "--explain", "--per-kind", "notes=30").stdout
    )


def test_an_empty_query_is_a_briefing(workspace_with):
    ws = workspace_with(
        {**FILES, "workspace.md": "- Open on Saturdays\n", "me.md": "---\nuser: dana\n---\n- Likes tea\n"}
    )
    ws.edit([Add(DOC, "Quirks", "New lift")])
    ws.observe("See you tomorrow", source="human")
    assert sorted(found(ws.digest(user="dana"))) == ["Likes tea", "New lift", "Open on Saturdays", "See you tomorrow"]


@pytest.mark.slow
def test_a_very_long_document_and_a_very_common_word_still_give_the_best_line(workspace_with):
    lines = "".join(f"- Boiler check {n}\n" for n in range(3000))
    ws = workspace_with({"workspace.md": f"- Keys are at the desk #pinned\n- Boiler valve is red\n{lines}"})
    assert found(ws.digest("boiler valve", max_items=2)) == ["Keys are at the desk #pinned", "Boiler valve is red"]
    assert len(ws.search("boiler check", k=300)) == 300
    assert "3,000 lines of workspace" in ws.digest("boiler valve", max_items=2).text


def test_a_receipt_holds_no_text(workspace_with):
    ws = workspace_with(FILES)
    result = ws.digest("where is the shutoff")
    (stored,) = (file.read_text() for file in ws.path.glob(".brain/receipts/*"))
    assert (result.receipt in stored, result.items[0].id in stored, "shutoff" in stored) == (True, True, False)


def test_a_message_that_started_a_document_is_still_recalled(workspace_with):
    ws = workspace_with()
    said = ws.observe("Keyhaven is our new locksmith, and their van is too tall for the garage", source="human")
    ws.edit([Create("vendors/keyhaven", "Keyhaven"), Add("Keyhaven", "Notes", "Locksmith")], evidence=[said])
    assert said.id in [hit.id for hit in ws.search("tall van")]
    assert said.id in ws.export()
