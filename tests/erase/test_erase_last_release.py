"""A clone that runs the last release and one that runs this code follow each other's erasures."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from clones import places_holding
from support import DOC, FILES, git, hand_append, texts

from brain import Add, Create

pytestmark = pytest.mark.slow

RELEASE = "21e726f"
SPELLINGS = ("77310442", "7731 0442", "77-31-04-42")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """Run a command of the last release, which is taken from this repository's history."""
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE, "brain"], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy lacks the history that holds release {RELEASE}")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)

    def run(ws, code):
        start = f"import brain; assert brain.__file__.startswith({str(folder)!r}); ws = brain.Workspace.open('.')\n"
        subprocess.run(
            [sys.executable, "-c", start + code], cwd=ws.path, env=os.environ | {"PYTHONPATH": str(folder)}, check=True
        )

    return run


def two_clones(clones_of, *lines):
    clones = clones_of({f"{DOC}.md": FILES[f"{DOC}.md"] + "".join(f"- {line}\n" for line in lines)})
    return clones, *clones.all


def assert_agreed(clones, gone, lines):
    everywhere = (*clones.all, clones.remote)
    assert [place for where in everywhere for text in gone for place in places_holding(where, text)] == []
    assert len({git(where, "rev-parse", "main") for where in everywhere}) == 1
    assert sorted(texts(clones.all[0])[2:]) == sorted(lines)


def test_the_last_release_follows_an_erasure_of_every_grouping(clones_of, release):
    clones, new, old = two_clones(clones_of, *(f"Safe {spelling}" for spelling in SPELLINGS), "Order 773104429")
    hand_append(old, "- Unsent 77-31-04-42\n- Cat on the roof\n")
    new.erase(text="77310442"), new.sync()
    release(old, "ws.sync()"), new.sync()
    assert_agreed(clones, [f"{spelling}\n" for spelling in SPELLINGS], ["Order 773104429", "Cat on the roof"])


def test_the_last_release_keeps_the_decimal_that_an_erasure_left(clones_of, release):
    clones, new, old = two_clones(clones_of, "Safe 7731", "Paid 7731.50")
    hand_append(old, "- Cat on the roof\n")
    new.erase(text="7731"), new.sync()
    release(old, "ws.sync()"), new.sync()
    assert_agreed(clones, ["Safe 7731"], ["Paid 7731.50", "Cat on the roof"])


def test_an_erasure_by_the_last_release_is_followed_as_it_was_made(clones_of, release):
    clones, old, new = two_clones(clones_of, "Paid 77310442.50", "Safe 77310442", "Box 7731 0442")
    hand_append(new, "- Unsent 77310442\n- Owes 77310442.75\n")
    release(old, "ws.erase(text='77310442'); ws.sync()")
    new.sync(), release(old, "ws.sync()")
    assert_agreed(clones, ["Safe 7731", "Unsent", "Paid"], ["Box 7731 0442", "Owes 77310442.75"])


def test_the_last_release_keeps_the_longer_name_that_an_erasure_left(clones_of, release):
    clones, new, old = two_clones(clones_of, "Daniel Roberts owes rent", "Daniel Robertson is the super")
    new.edit([Create("people/daniel-roberts", "Daniel Roberts"), Add("people/daniel-roberts", "Notes", "Likes tea")])
    clones.settle()
    hand_append(old, "- Ask Daniel Robertson\n")
    new.erase(text="Daniel Roberts"), new.sync()
    release(old, "ws.sync()"), new.sync()
    gone = ["Roberts owes", "Roberts\n", "roberts.md"]
    assert_agreed(clones, gone, ["Daniel Robertson is the super", "Ask Daniel Robertson"])
    assert texts(old, "people/erased") == ["Likes tea"]


def test_what_the_last_release_brings_back_is_foretold_and_a_second_erasure_takes_it(clones_of, release):
    clones, new, old = two_clones(clones_of, "Daniel Roberts owes rent", "Daniel Robertson is the super")
    hand_append(old, "- Daniel Roberts has a cat\n")
    assert any(RELEASE in copy for copy in new.erase(text="Daniel Roberts").unreached)
    new.sync(), release(old, "ws.sync()"), new.sync()
    assert new.erase(text="Daniel Roberts").entries == 1
    new.sync(), release(old, "ws.sync()")
    assert_agreed(clones, ["Roberts owes", "Roberts has"], ["Daniel Robertson is the super"])


def test_the_last_release_follows_an_erasure_of_other_letters_and_of_a_phones_spellings(clones_of, release):
    phones = ("+44 (0)20 7946 0321", "020 7946 0321", "+442079460321x12")
    clones, new, old = two_clones(clones_of, "Søren Holm", "Soren Holm", *(f"Call {phone}" for phone in phones))
    hand_append(old, "- Unsent SOREN HOLM\n- Unsent 020-7946-0321\n- Cat on the roof\n")
    new.erase(text="Søren Holm"), new.erase(text="+44 20 7946 0321"), new.sync()
    release(old, "ws.sync()"), new.sync()
    assert_agreed(clones, ["ren Holm", "Unsent", *phones], ["Cat on the roof"])


def test_a_text_that_the_last_release_took_out_of_words_goes_so_here_and_what_it_left_stays(clones_of, release):
    clones, old, new = two_clones(clones_of, "Key xxpurplewalrus", "Søren Holm", "Soren Holm", "Call +15550142291")
    old.edit([Add(DOC, "Quirks", "Call 555-014-2291")]), clones.settle()
    hand_append(new, "- Unsent purplewalrusxx\n- Unsent Søren Holm\n- Unsent 555-014-2291\n- Ask Soren Holm\n")
    release(old, "[ws.erase(text=text) for text in ('purplewalrus', 'Søren Holm', '555-014-2291')]; ws.sync()")
    new.sync(), release(old, "ws.sync()")
    assert_agreed(clones, ["walrus", "Unsent"], ["Soren Holm", "Call +15550142291", "Ask Soren Holm"])


def test_this_code_follows_in_groupings_that_only_it_holds(clones_of):
    clones, one, other = two_clones(clones_of, "Safe 77310442", "Paid 77310442.50")
    hand_append(other, "- Unsent 773 104 42\n- Owes 7731044.2\n")
    one.erase(text="7731-0442")
    clones.settle()
    assert_agreed(clones, ["Safe 7731", "Unsent"], ["Paid 77310442.50", "Owes 7731044.2"])
