"""What was closed stays closed once it is deleted, moved or archived, and no more than that. The names are invented."""

import shutil

import pytest
from support import DOC, entry, fact, file_of, hand_append, hand_edit

from brain import Add, Merge, Rename, Replace, SetField
from brain.markdown.operations import Overwrite
from brain.text.normalize import short_hash

HOUSE = {f"{DOC}.md": "---\ntype: property\nname: Alder\n---\n## Quirks\n- Dog in the yard\n"}


def shown(ws, user="bob"):
    view = ws.view(user=user)
    return repr([view.export(), view.log(), view.diff(), view.proposals(), view.inbox()])


def shown_afresh(ws):
    """Commit, and read with this index and with a new one."""
    before = shown(ws)
    ws.edit([])
    committed = shown(ws)
    ws.close()
    shutil.rmtree(ws.path / ".brain" / "cache")
    return before + committed + shown(ws)


def close(ws, doc=DOC, field="sensitivity", value="sensitive"):
    ws.edit([SetField(doc, field, value)], source="human")


@pytest.fixture
def capped(workspace_with):
    ws = workspace_with(HOUSE)
    ws.configure("types.property.max_lines", "1")
    ws.edit([Add(DOC, "Quirks", "Owes plums"), Add(DOC, "Quirks", "Park in lot C")])
    ws.consolidate()
    assert "Owes plums" in ws.view().read(f"archive/{DOC}/2026").text
    return ws


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        ("Alder\n", "Alder\nsensitivity: sensitive\n"),
        ("Alder\n", "Alder\nuser: ann\n"),
        ("Quirks", "Quirks #sensitive"),
    ],
)
def test_an_archive_is_as_closed_as_its_source_even_after_that_is_deleted(capped, change):
    hand_edit(capped, *change)
    assert "plums" not in shown(capped)
    capped.edit([])
    file_of(capped).unlink()
    assert "plums" not in shown_afresh(capped)
    (capped.path / "archive").rename(capped.path / "attic")
    assert "plums" not in shown_afresh(capped)


@pytest.mark.slow
def test_a_person_opens_a_document_with_its_archive_its_past_and_its_messages(capped):
    capped.observe("the roof is new", source="human", about="Alder")
    close(capped)
    capped.edit([Rename(DOC, "properties/elm")], source="human")
    assert "plums" not in shown(capped) and "roof" not in shown(capped)
    close(capped, "properties/elm", value="private")
    for _ in range(2):
        assert "plums" in capped.view().export() and "roof" in capped.view().export()
        assert "Dog in the yard" in repr(capped.view().log())
        shown_afresh(capped)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["deleted", "emptied", "merged"])
def test_what_went_with_a_closed_document_stays_closed(workspace_with, clock, tmp_path, way):
    ws = workspace_with(HOUSE)
    ws.observe("they are selling", source="human", about="Alder")
    ws.edit([Add(DOC, "Quirks", "Roof leaks")], source="untrusted")
    ws.log_job("plumbing", DOC, "Hushed Pipes")
    hand_edit(ws, "Dog in the yard", "Cat on the sill")
    close(ws)
    fact(ws, "Owner is ill", about="Alder")
    if way == "merged":
        ws.edit([Merge(DOC, "workspace")], source="human")
    else:
        file_of(ws).unlink() if way == "deleted" else file_of(ws).write_text("")
    text = shown_afresh(ws)
    ws.consolidate()
    clock.advance(days=1)
    file_of(ws).parent.mkdir(exist_ok=True)
    file_of(ws).write_text("# New house\n- Blue door\n")
    ws.observe("the paint is dry", source="human", about=DOC)
    ws.edit([])
    text += shown(ws) + repr(ws.view().search("plumbing jobs"))
    assert [word for word in ("selling", "Roof", "Dog", "Cat", "is ill", "Hushed") if word in text] == []
    assert "Blue door" in repr(ws.view().log()) and "paint is dry" in text


@pytest.mark.slow
def test_a_deleted_secret_and_its_earlier_values_stay_out_of_every_moment(workspace_with, clock):
    ws = workspace_with(HOUSE)
    ws.observe("try plumtree at the shed", source="human")
    ws.edit([Add(DOC, "Quirks", "Bins on Monday")], reason="and the shed takes plumtree")
    ws.edit([Add(DOC, "Quirks", "The shed opens with figleaves")])
    ws.edit([Replace(entry(ws, "shed").id, "The shed opens with plumtree")])
    moments = [ws.as_of(revision.commit) for revision in ws.log()[:2]] + [ws.as_of(clock.now)]
    hand_edit(ws, "plumtree", "plumtree #sensitive")
    ws.edit([])
    hand_edit(ws, "- The shed opens with plumtree #sensitive\n", "")
    assert "plumtree" in moments[0].read(DOC).text
    text = repr([(shown(past), past.digest("shed"), past.search("shed")) for past in moments]) + shown_afresh(ws)
    assert "plumtree" not in text and "figleaves" not in text
    assert "Bins on Monday" in repr(ws.view().log())


def test_a_line_made_private_and_deleted_stays_out_of_a_public_log(workspace_with):
    ws = workspace_with({"d.md": "- Rent is low #public\n- Bins on Monday #public\n"})
    hand_edit(ws, "low #public", "low", "d")
    ws.edit([])
    hand_edit(ws, "- Rent is low\n", "", "d")
    for _ in range(2):
        log = repr(ws.view(sensitivities=["public"]).log())
        assert "Rent" not in log and "Bins" in log
        ws.edit([])


def test_a_tagged_header_field_stays_out_of_the_log(workspace_with):
    ws = workspace_with({"d.md": "---\nbank: plum #sensitive\nphone: 555-0142\n---\n"})
    assert "plum" not in shown(ws) and "555-0142" in repr(ws.view().log())


SECRETS = """## Notes
- Wifi password: bluefalcon (changed in May) #sensitive
- The alarm word is Sun Shine #sensitive
- Gate code for 1200 Alder: 7315, after dark #sensitive
- the safe opens with marigold #sensitive
- Diagnosis: narcolepsy #sensitive
- Spare key: under the blue pot #sensitive
- router password otter #sensitive
- Portal password: pelican #sensitive
- The Pelican Cafe is next door

| Door | Side | Word #sensitive |
|--|--|--|
| cellar | north | quince |
"""
VAULT = "---\nsensitivity: sensitive\n---\n- Status: late\n- Trade: plumbing\n- Rent: 1450\n- Salary: 84000\n"
REPEATS = [
    *("it's BLUEFALCON", "try blue-falcon", "say sunshine", "punch in 73 15", "marigold worked", "she has narcolepsy"),
    *("it is under the blue pot", "otter did it", "quince", "the status is late", "she makes 84,000"),
    *("rent went to 1450", "the portal takes pelican"),
]
ORDINARY = [
    *("the wifi is down", "1200 Alder needs paint", "it changed in May", "come after dark", "the bus is late"),
    *("we need plumbing", "a blue pot broke", "the north side leaks", "invoice 173150", "unit 1450 is empty"),
    *("lunch at the Pelican", "the cellar is damp"),
]


def test_a_message_is_closed_if_it_repeats_a_sensitive_value_and_open_if_it_only_shares_words(workspace_with):
    ws = workspace_with({"d.md": SECRETS, "e.md": VAULT})
    ws.observe_many({"text": text, "source": "human"} for text in REPEATS + ORDINARY)
    text = ws.view().export()
    assert [said for said in REPEATS + ORDINARY if f'"text": "{said}"' in text] == ORDINARY


def test_a_fact_that_repeats_a_secret_is_filed_closed_and_a_person_opens_both(workspace_with):
    ws = workspace_with(HOUSE)
    hand_append(ws, "- Alarm word: bluefalcon #sensitive\n")
    fact(ws, "Say bluefalcon to the guard", about="workspace")
    ws.consolidate()
    assert "bluefalcon" not in shown(ws)
    ws.observe("bluefalcon it is", source="human")
    hand_edit(ws, " #sensitive", "")
    hand_edit(ws, " #sensitive", "", "workspace")
    assert "bluefalcon it is" in shown(ws)


def test_a_machine_that_would_open_a_line_must_ask(workspace_with):
    ws, text = workspace_with(), "## Codes #sensitive\n- front 7315\n"
    ws.edit([Overwrite("d", text, None), Add("workspace", "Notes", "Rent is low")])
    opening = Overwrite("d", text.replace(" #sensitive", ""), short_hash(text))
    for operation in (opening, Replace(entry(ws, "Rent", "workspace").id, "Rent is low #public")):
        assert "it changes who may see a line" in ws.edit([operation]).reasons


@pytest.mark.parametrize("header", ["", "sensitivity: sensitive\n", "user: ann\n"])
def test_what_is_closed_and_then_deleted_between_two_commits_is_closed_in_the_log(workspace_with, header):
    ws = workspace_with(HOUSE)
    ws.edit([])
    hand_edit(ws, *(("Alder\n", f"Alder\n{header}") if header else ("yard", "yard #sensitive")))
    assert "Dog" not in shown(ws)
    file_of(ws).unlink() if header else hand_edit(ws, "- Dog in the yard #sensitive\n", "")
    assert "Dog" not in shown_afresh(ws)
    ws.undo("HEAD")
    assert "Dog" in ws.read(DOC).text and "Dog" not in shown(ws)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["text", "entry", "doc"])
def test_erasing_a_sensitive_line_opens_no_message_that_repeats_its_value(workspace_with, clock, way):
    ws = workspace_with({f"{DOC}.md": "# Alder\n- Password for Brindle: quokka #sensitive\n"})
    ws.observe("just try quokka", source="human")
    ws.observe("the roofer comes on Friday", source="human")
    fact(ws, "Say quokka at the desk", about=None)
    ws.edit([Add("workspace", "Notes", "Spare words")])
    erased = ws.erase(**{way: {"text": "Brindle", "entry": entry(ws, "quokka").id, "doc": DOC}[way]})
    assert erased.unreached[0].startswith("2 observations with an erased value")
    ws.consolidate()
    ws.erase(text="Spare words")
    assert "quokka" not in shown_afresh(ws) + shown(ws.as_of("HEAD~3")) and "roofer" in shown(ws)
    assert "just try quokka" in [message.text for message in ws.inbox()]
