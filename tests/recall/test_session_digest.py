"""A conversation is given each line once, and told when one has changed. All names are invented."""

from datetime import timedelta

import pytest

from brain import Add, BrainError, Remove, Replace
from brain.store import given

ALDER = "properties/alder"
NOTES = "# Alder\n\n## Quirks\n- The shutoff is behind the dryer\n- Bins go out on Monday\n"


@pytest.fixture
def ws(workspace_with):
    return workspace_with({f"{ALDER}.md": NOTES}, "general")


def ask(ws, query="Alder", session="one", **options):
    return ws.digest(query, session=session, **options)


def shutoff(ws):
    return ws.read(ALDER).entries[0].id


def save(ws, old, new):
    (ws.path / f"{ALDER}.md").write_text(NOTES.replace(old, new))


def test_a_line_is_given_once_to_each_conversation_and_reader(ws):
    assert ask(ws).text == ws.digest("Alder").text
    assert ask(ws).items == ()
    others = ask(ws, session="two"), ask(ws, user="dana"), ask(ws.view("eli")), ask(ws, sensitivities=["private"])
    assert all("dryer" in digest.text for digest in others)
    assert ask(ws.view("dana")).items == ()
    assert not any(b"dryer" in file.read_bytes() for file in ws.path.glob(".brain/**/sessions/*"))


def test_a_line_that_found_no_room_comes_later(ws):
    first, second = ask(ws, max_items=1), ask(ws, max_items=1)
    assert {first.items[0].id, second.items[0].id} == {entry.id for entry in ws.read(ALDER).entries}


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_changed_line_is_named_once_and_its_successor_comes_unasked(ws, by_hand):
    old = shutoff(ws)
    ask(ws)
    if by_hand:
        save(ws, "dryer", "boiler")
    else:
        ws.edit([Replace(old, "The shutoff is behind the boiler")], "human")
    text = ask(ws, "zebras").text
    assert f"gone since given earlier: [{old}]" in text and "boiler" in text and "dryer" not in text
    assert old not in ask(ws).text


@pytest.mark.parametrize("new", ["", "- The shutoff is behind the dryer #sensitive\n"], ids=["removed", "closed"])
def test_a_line_that_is_gone_is_named_without_its_text_and_may_return(ws, new):
    old = shutoff(ws)
    ask(ws)
    save(ws, "- The shutoff is behind the dryer\n", new)
    text = ask(ws).text
    assert old in text and "dryer" not in text
    save(ws, "", "")
    assert "dryer" in ask(ws).text


def test_a_line_that_expires_is_named(ws, clock):
    save(ws, "dryer", "dryer (until 2026-03-03)")
    assert "dryer" in ask(ws).text
    clock.now += timedelta(days=5)
    assert f"[{shutoff(ws)}]" in ask(ws).text


def test_after_an_erasure_the_conversation_is_told_and_starts_afresh(ws):
    ask(ws)
    old = shutoff(ws)
    ws.erase(entry=old)
    text = ask(ws).text
    assert "may be gone" in text and "Bins" in text and "dryer" not in text and old not in text
    assert "gone" not in ask(ws).text


def test_a_message_does_not_stand_in_for_the_entry_made_from_it(ws):
    said = ws.observe("The lift at Alder is slow", "human")
    ws.edit([Add(ALDER, "Quirks", "The lift at Alder is slow")], evidence=[said.id])
    assert ask(ws, "lift").text.count("slow") == 1
    assert "slow" not in ask(ws, "lift").text


def test_a_given_line_comes_again_beside_a_message_that_may_outdate_it(ws):
    ask(ws)
    ws.observe("At Alder the bins go out on Friday now", "human")
    assert "a message may outdate it" in ask(ws).text
    assert ask(ws).items == ()


def test_the_note_counts_against_the_budget_and_the_rest_of_it_waits(workspace_with):
    ws = workspace_with({f"{ALDER}.md": "# Alder\n" + "".join(f"- Lamp {n} works\n" for n in range(8))}, "general")
    ids = [item.id for item in ask(ws).items]
    ws.edit([Remove(id) for id in ids], "human")
    ws.edit([Add(ALDER, "Quirks", f"Tap {n} drips") for n in range(8)], "human")
    texts = [ask(ws, max_chars=200).text for _ in range(4)]
    assert max(map(len, texts)) <= 200 and [" ".join(texts).count(id) for id in ids] == [1] * 8


@pytest.mark.parametrize(("name", "off", "on"), [("memory.inject", "false", "true"), ("monitor.holdout", "0.5", "0")])
def test_a_degraded_or_held_out_digest_counts_for_nothing(ws, name, off, on):
    ws.pin(shutoff(ws))
    ws.configure(name, off)
    turn = next(t for t in map(str, range(99)) if (d := ws.digest(turn=t)).held_out or d.degraded)
    ask(ws, turn=turn)
    ws.configure(name, on)
    assert len(ask(ws).items) == 2


def test_the_record_is_bounded_and_a_damaged_one_is_replaced(ws, monkeypatch):
    monkeypatch.setattr(given, "MAX_CONVERSATIONS", 3)
    monkeypatch.setattr(given, "MAX_LINES", 1)
    for number in range(6):
        ask(ws, session=f"../{number}")
    assert len(ask(ws, session="../5").items) == 1
    kept = list(ws.path.glob(".brain/receipts/sessions/*"))
    assert len(kept) == 3
    for file in kept:
        file.write_text('{"a": 1}')
    assert len(ask(ws, session="../5").items) == 2


@pytest.mark.parametrize("name", ["", 7])
def test_a_session_needs_a_name(ws, name):
    with pytest.raises(BrainError, match="session must be text"):
        ask(ws, session=name)


def test_max_chars_alone_is_the_limit(ws):
    ws.configure("digest.budget", "20")
    assert len(ws.digest("Alder").items) < len(ws.digest("Alder", max_chars=4000).items) == 2


def test_a_line_whose_lead_in_changes_is_given_again(ws):
    save(ws, "- Bins go out on Monday", "\nAlways do these:\n- Prop the door open")
    ask(ws)
    save(ws, "- Bins go out on Monday", "\nNever do these:\n- Prop the door open")
    text = ask(ws, "zebras").text
    assert "Never do these" in text and "Prop the door" in text and "dryer" not in text


def test_a_header_field_and_a_long_line_are_given_once(ws):
    save(ws, "# Alder\n", "---\nboiler: Hearthly 300\n---\n# Alder\n- " + "The <roof> was\n  mended.  " * 9 + "\n")
    assert "Hearthly" in ask(ws, "Alder boiler roof").text
    assert ask(ws, "Alder boiler mended").text == ""


def test_a_new_rule_that_a_given_one_overrides_is_marked(workspace_with):
    ws = workspace_with({f"{ALDER}.md": "# Alder\n\n## Approvals\n- default: over $500\n", "workspace.md": "# Firm\n"})
    ask(ws)
    ws.edit([Add("workspace", "Approvals", "default: over $100")], "human")
    assert f"overridden in {ALDER}" in ask(ws).text
    assert ask(ws).items == ()


def test_a_given_message_is_followed_by_its_retraction(ws, clock):
    ws.observe("I am training for the Lisbon marathon", "human", session="talk")
    assert "Lisbon" in ask(ws, "training").text
    clock.now += timedelta(minutes=1)
    ws.observe("Scratch that.", "human", session="talk")
    assert [item.text for item in ask(ws, "training").items] == ["Scratch that."]


def test_another_passage_of_a_long_line_can_still_be_had(ws):
    ws.observe("The heron nests by the weir. " + "Nothing else happened that day. " * 90 + "The otter swims.", "human")
    texts = [ask(ws, query, max_chars=900).text for query in ("heron", "heron", "otter")]
    assert "heron" in texts[0] and "heron" not in texts[1] and "otter" in texts[2]
