"""A text goes in all its spellings, and what only resembles it stays and is named. All people here are invented."""

import pytest
from erase_support import assert_gone
from support import DOC, FILES, git, hand_append, hand_edit, texts

from brain.erase.phrase import Phrase, folded, unstroked

GOES = {
    "Daniel Roberts": [
        *("Daniel Roberts's flat", "DANIEL ROBERTS'S", "a Daniel Roberts-owned flat", "ex-Daniel Roberts"),
        *("daniel-roberts-lease.md", "DanielRobertsLease.pdf", "danielroberts85", "请问Daniel Roberts在吗"),
        r"Hello\nDaniel Roberts",
    ],
    "ana@fern.test": ["<ana@fern.test>", "mailto:Ana@Fern.test.", "_ana@fern.test_", "users/ana@fern.test.md"],
    "sk-live-4f9a27c1": ["tokensk-live-4f9a27c1x"],
    "correcthorsebatterystaple": ["pwcorrecthorsebatterystaples"],
    "NL91 TEST 0417 1643 00": ["IBANNL91TEST0417164300"],
    "Ayla Yıldız": ["AYLA YILDIZ"],
    "Søren": ["Soren"],
    "Lukasz Dordevic": ["Łukasz Đorđević"],
}
STAYS = {
    "Daniel Roberts": ["Daniel Robertson", "DANIEL ROBERTSON", "McDaniel Roberts", "Daniel Roberts-Smith"],
    "Ann Lee": ["Mary-Ann Lee", "D'Ann Lee", "Joann Lee"],
    "Konstantinov": ["Konstantinova"],
    "Maple Street 12": ["Maple Street 12a", "Maple Street 120"],
    "ana.ruiz84@fernmail.test": ["mariana.ruiz84@fernmail.test", "2ana.ruiz84@fernmail.test"],
    "ana@fern.test": ["jo.ana@fern.test", "jo_ana@fern.test", "ana@fern.test.uk", "ana@fern.test-labs.example"],
}


@pytest.fixture
def ws(workspace_with):
    return workspace_with(FILES, "general")


def test_names_addresses_and_keys_as_people_write_them():
    assert [(typed, text) for typed in GOES for text in GOES[typed] if not Phrase(typed).is_in(text)] == []
    assert [(typed, text) for typed in STAYS for text in STAYS[typed] if Phrase(typed).is_in(text)] == []


def test_a_letter_without_its_stroke_keeps_its_offset():
    text = "".join(map(chr, range(0x2000)))
    assert len(unstroked(text)) == len(folded(text))
    assert Phrase("Soren Holm").redact("Straße ǅ: Søren Holm, Søren Holmes") == "Straße ǅ: erased, Søren Holmes"


@pytest.mark.slow
def test_a_longer_name_stays_and_is_named_wherever_it_stands(ws):
    hand_append(ws, "- Tenant is Daniel Roberts\n- Plumber is Daniel Robertson\n")
    (ws.path / "daniel-roberts.md").write_text("- Not Daniel Robertson\n")
    (ws.path / "old.md").write_text("- McDaniel Roberts\n")
    git(ws, "add", "."), git(ws, "commit", "-m", "As Daniel Robertson said")
    git(ws, "rm", "old.md"), git(ws, "commit", "-m", "Tidy")
    (ws.path / "call.py").write_text("# Daniel Robertson\n")

    done = ws.erase(text="Daniel Roberts")

    assert texts(ws)[2:] == ["Plumber is Daniel Robertson"]
    assert [copy.partition(", wh")[0] for copy in done.unreached[:-1]] == [
        "call.py",
        f"erased.md, {DOC}.md",
        "the history of old.md",
        "the message or author of a commit",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "near"),
    [("Jörg Müller", "Joerg Mueller"), ("Saether", "Sæther"), ("020 7946 0321", "+44 20 7946 0321")],
)
def test_another_spelling_is_named_even_if_only_history_has_it(ws, text, near):
    hand_append(ws, f"- Call {near}\n"), git(ws, "commit", "-am", "Add")
    hand_edit(ws, f"- Call {near}\n", ""), git(ws, "commit", "-am", "Remove")
    done = ws.erase(text=text)
    assert done.status == "nothing"
    assert done.unreached[0] == f"the history of {DOC}.md, where the text may stand in another spelling"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "line"), [("9082", "90.82"), ("ana@fern.test", "jo.ana@fern.test"), ("feed quokka", "Feed the quokkas")]
)
def test_what_the_index_makes_of_a_line_that_stays_is_nothing_to_erase(ws, text, line):
    hand_append(ws, f"- Note {line} first\n"), git(ws, "commit", "-am", "Add")
    reflog = git(ws, "reflog")
    preview = ws.erase(text=text, dry_run=True)
    done = ws.erase(text=text, confirmed=preview)
    assert (done, done.status, git(ws, "reflog")) == (preview, "nothing", reflog)
    assert any(copy.startswith(".brain/cache") for copy in done.unreached)


@pytest.mark.slow
def test_a_text_that_only_the_index_has_is_erased_once(ws):
    hand_append(ws, "- Alarm word: purple walrus #sensitive\n"), ws.search("alarm")
    git(ws, "checkout", ".")
    preview = ws.erase(text="purple walrus", dry_run=True)
    assert ws.erase(text="purple walrus", confirmed=preview).status == "erased"
    assert_gone(ws, "walrus")
    assert ws.erase(text="purple walrus").status == "nothing"
