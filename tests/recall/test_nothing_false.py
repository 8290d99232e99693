"""Marks and omissions that would make a digest say something untrue. All names are invented."""

import pytest

from brain import Add, Remove


def say(ws, text, day=1, minute=0, speaker="Ada", **more):
    source = "agent" if speaker == "Bot" else "human"
    at = f"2025-05-{day:02}T09:{minute:02}:00Z"
    ws.observe(text, source=source, speaker=speaker, session=f"day {day}", at=at, **more)


def texts(digest):
    return [item.text for item in digest.items]


def test_a_line_is_older_when_its_value_changes_and_not_when_another_thing_is_named(workspace_with):
    ws = workspace_with({})
    pairs = [
        ("mould", "Mould in flat 3", "Mould in flat 9", False),
        ("deposit", "The deposit is $700 for 1A", "The deposit is $650 for 2C", False),
        ("guitar cello play", "I play guitar", "I play cello now", False),
        ("taxi", "The taxi cost $20", "The taxi cost $31", False),
        ("fine", "The fine is $50", "The fine is $75?", False),
        ("office", "My office is room 12", "My office is room 14", True),
        ("coffee", "I drink coffee", "I no longer drink coffee", True),
        ("gym", "The gym day is Monday", "FYI the gym day is now Friday", True),
        ("premium", "Our premium is $90", "Our premium went up to $110", True),
    ]
    for _, old, new, _ in pairs:
        say(ws, old)
        say(ws, new, day=2)
    marked = {hit.text for query, *_ in pairs for hit in ws.search(query.split()[-1]) if hit.outdated}
    assert marked == {old for _, old, _, is_older in pairs if is_older}


@pytest.mark.parametrize(
    ("speaker", "reply"), [("Bot", "No"), ("Bot", "that's wrong"), ("Ada", "nvm"), ("Ada", "oops, I meant Tuesday")]
)
def test_a_statement_does_not_come_without_the_objection_that_follows_it(workspace_with, speaker, reply):
    ws = workspace_with({})
    say(ws, "The piano lesson is on Monday", speaker=speaker)
    say(ws, reply, minute=1)
    assert texts(ws.digest("piano lesson")) == ["The piano lesson is on Monday", reply]
    assert texts(ws.digest("piano lesson", max_items=1)) == [reply]


def test_an_unread_message_beside_a_line_comes_with_its_correction(workspace_with):
    files = {"properties/alder.md": "---\nname: Alder House\n---\n- The spare key is with the super\n"}
    ws = workspace_with(files, template="property")
    say(ws, "Alder House spare key is under the mat now")
    say(ws, "sorry, I meant the other building", minute=1)
    text = ws.triage("locked out at Alder House, needs the spare key").digest.text
    assert "under the mat" in text and "the other building" in text


def test_the_same_words_are_no_repeat_of_another_place_question_or_day(workspace_with):
    ws = workspace_with({"alder.md": "- Brick\n", "wren.md": "- Timber\n"})
    for day, (place, drug) in enumerate([("alder", "penicillin"), ("wren", "latex")], 1):
        say(ws, "The roof is leaking", day, about=place)
        say(ws, "I paid the cleaner $80", day, 1)
        say(ws, f"Are you allergic to {drug}?", day, 2, "Bot")
        say(ws, "yes", day, 3)
    assert texts(ws.digest("leaking roof")).count("The roof is leaking") == 2
    assert texts(ws.digest("paid the cleaner")).count("I paid the cleaner $80") == 2
    assert texts(ws.digest("my allergies")).count("yes") == 2


def test_a_conversation_is_told_when_a_value_changes_back(workspace_with):
    ws = workspace_with({})
    for day, text in enumerate(["My rent is $1,200", "My rent is $1,350", "My rent is $1,200"], 1):
        say(ws, text, day)
        assert (text, False) in [(item.text, item.outdated) for item in ws.digest("my rent", session="talk").items]


@pytest.mark.parametrize(
    ("line", "message", "stays"),
    [
        ("Smoking allowed", "Smoking is not allowed at Alder", True),
        ("Parking: Lot A", "Alder parking is in Lot B", True),
        ("Gas stove", "Alder gas shutoff is behind the stove", True),
        ("Roof leaks", "fyi the roof at Alder really leaks", False),
        ("Plumber: Quill", "when Alder needs a plumber we always ring up Quill", False),
    ],
)
def test_a_removal_hides_only_the_messages_that_say_the_same(workspace_with, line, message, stays):
    ws = workspace_with({"alder.md": "# Alder\n"})
    say(ws, message)
    ws.edit([Add("alder", "Notes", line)], source="human")
    ws.edit([Remove(ws.read("alder").entries[0].id)], source="human")
    assert (message in texts(ws.digest(message))) == stays


@pytest.mark.parametrize(
    ("section", "far", "near", "mark"),
    [
        ("Approvals", "plumbing: over $900", "default: always ask", "; overridden in"),
        ("Approvals", "plumbing: over $100", "default: over $900", "]"),
        ("Approvals", "emergency: never ask", "default: always ask", "]"),
        ("Vendors", "heating: [[Quill]]", "hvac: only [[Tarn]]", "; overridden in"),
        ("Vendors", "plumbing: [[Quill]], then [[Tarn]]", "never [[Quill]]", "; Quill is banned in"),
        ("Vendors", "plumbing, heating: [[Quill]]", "plumbing: only [[Tarn]]", "; overridden for plumbing in"),
    ],
)
def test_a_rule_is_marked_where_a_broader_one_or_a_ban_decides(workspace_with, section, far, near, mark):
    files = {"workspace.md": f"## {section}\n- {far}\n", "properties/alder.md": f"## {section}\n- {near}\n"}
    lines = workspace_with(files, template="property").digest(about="alder").text.splitlines()
    assert f" hand{mark}" in next(line for line in lines if far in line)


def test_a_message_on_a_landmark_casts_no_doubt_on_what_lies_beside_it(workspace_with):
    ws = workspace_with({"alder.md": "- The water shutoff is behind the dryer\n"})
    say(ws, "The dryer is broken", about="alder")
    assert "may outdate" not in ws.digest("alder shutoff").text
    say(ws, "The shutoff is in the garage", day=2, about="alder")
    assert "may outdate" in ws.digest("alder shutoff").text


def test_a_field_is_secret_by_what_it_holds(workspace_with):
    ws = workspace_with({"a.md": "---\nsecretary: Rosa\nkey_contact: Ivo\nsafe: 12-34-56\ngarage: 2 bays\n---\n"})
    assert texts(ws.digest(about="a")) == ["secretary: Rosa", "key_contact: Ivo", "garage: 2 bays"]


@pytest.mark.parametrize(("line", "query"), [("The lock box is red", "lockbox"), ("Dog in 4B", "4 b")])
def test_a_word_is_found_whole_or_in_halves(workspace_with, line, query):
    assert texts(workspace_with({"n.md": f"- {line}\n"}).digest(query)) == [line]


def test_routine_news_casts_no_doubt_and_does_not_crowd_out_a_change(workspace_with):
    ws = workspace_with({"alder.md": "- The lift is serviced by Orbis\n- Ivo works nights\n"})
    say(ws, "Ivo doesn't work nights anymore")
    for minute in range(20):
        say(ws, f"Alder lift is stuck on floor {minute}, called Orbis", day=2, minute=minute)
    marked = [line for line in ws.digest(about="alder").text.splitlines() if "may outdate" in line]
    assert [line.partition(" [")[0] for line in marked] == ["- Ivo works nights"]


@pytest.mark.parametrize(
    ("message", "casts_doubt"),
    [
        ("alder carpet cleaned", False),
        ("WO-18 closed: replaced the tack strip under the alder carpet", False),
        ("Invoice 77 for the alder carpet, $210", False),
        ("alder carpet needs a new seam", False),
        ("what color is the alder carpet?", False),
        ("WO-19 closed: replaced the alder carpet with cork", True),
        ("painted alder and ripped out the carpet", True),
        ("changed the alder carpet to cork", True),
        ("we junked the alder carpet", True),
    ],
)
def test_upkeep_casts_no_doubt_and_an_alteration_does(workspace_with, message, casts_doubt):
    ws = workspace_with({"alder.md": "- Carpet throughout\n"})
    say(ws, message)
    assert ("may outdate" in ws.digest(about="alder").text) == casts_doubt


def test_a_standing_fact_is_no_event_for_an_irregular_plural_or_goes(workspace_with):
    ws = workspace_with({})
    say(ws, "The van goes at 7")
    say(ws, "The van goes at 9", day=2)
    assert [(hit.text, hit.outdated) for hit in ws.search("van goes")] == [
        ("The van goes at 9", False),
        ("The van goes at 7", True),
    ]


def test_a_job_gets_no_office_note_for_its_house_number_or_a_particle(workspace_with):
    notes = "## Notes\n- Statements go out monthly\n- The fee is $45\n- Spare light bulbs are in the van\n"
    ws = workspace_with({"workspace.md": notes, "properties/elm.md": "# 45 Elm St\n"}, template="property")
    assert texts(ws.triage("hall light out at 45 Elm St").digest) == ["Spare light bulbs are in the van"]
