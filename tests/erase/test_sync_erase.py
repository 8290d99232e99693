"""An erasure reaches the remote and every clone, loses nobody's work, and never comes undone."""

import pytest
from clones import places_holding
from support import DOC, entry, fact, git, hand_append, hand_edit, texts

from brain import Add, BrainError, Create, Rename, Replace
from brain.store.remote import Remote

pytestmark = pytest.mark.slow

SECRET = "Quokka7731"


def assert_gone(clones, secret=SECRET):
    assert [places_holding(where, secret) for where in (*clones.all, clones.remote)] == [[]] * (len(clones.all) + 1)
    for where in (*clones.all, clones.remote):
        git(where, "fsck", "--strict")


def origins(ws):
    return {e.text: e.origin for e in ws.read(DOC).entries[2:]}


def with_secret(clones_of, number=2):
    clones = clones_of(number=1)
    fact(clones.all[0], f"Safe: {SECRET}")
    fact(clones.all[0], "Bins go out on Monday")
    clones.all[0].consolidate(), clones.all[0].sync()
    for _ in range(number - 1):
        clones.another()
    return clones


@pytest.mark.parametrize("way", ["text", "entry"])
def test_an_erasure_keeps_the_sent_and_unsent_work_of_others(clones_of, way):
    clones = with_secret(clones_of, 3)
    a, b, c = clones.all
    b.edit([Add(DOC, "Quirks", "Dog in the yard")], author="Dispatcher"), b.sync()
    hand_append(c, "- Cat on the roof\n")
    c.edit([Replace(entry(c, "Bins").id, "Bins go out on Friday")], "record")
    c.observe("The kiln is cold", source="human")
    a.erase(**{way: SECRET if way == "text" else entry(a, "Safe").id})

    a.sync()
    assert places_holding(clones.remote, SECRET) == []
    assert "now erased here too" in c.sync().warnings[0]
    clones.settle()

    assert_gone(clones)
    for ws in clones.all:
        assert origins(ws) == {
            "Bins go out on Friday": "record",
            "Dog in the yard": "inferred",
            "Cat on the roof": "hand",
        }
    assert (len(a.search("kiln")), a.proposals(), a.consolidate().applied) == (1, [], 0)
    assert a.why(entry(a, "Dog").id).author == "Dispatcher"


@pytest.mark.parametrize("is_sent", [True, False])
def test_what_another_clone_made_of_the_secret_goes_too(clones_of, is_sent):
    clones = with_secret(clones_of)
    a, b = clones.all
    hand_edit(b, f"Safe: {SECRET}", f"The safe opens with {SECRET}")
    b.edit([Create("notes", name="Notes"), Add("notes", "Notes", f"Try {SECRET}")], reason=f"heard {SECRET}")
    b.edit([Add("notes", "Notes", "Dog in the yard")])
    b.observe(f"is it still {SECRET}?", source="human")
    if is_sent:
        b.sync()
    hand_append(b, f"- Not yet committed: {SECRET}\n- Cat on the roof\n")
    a.erase(text=SECRET)
    clones.settle()
    assert_gone(clones)
    assert (texts(a, "notes"), texts(a)[2:]) == (["Dog in the yard"], ["Bins go out on Monday", "Cat on the roof"])


@pytest.mark.parametrize("is_sent", [True, False])
def test_a_longer_name_that_another_clone_wrote_stays(clones_of, is_sent):
    clones = clones_of()
    a, b = clones.all
    # Of one length, so that the place in each line also fits the other.
    hand_append(a, "- Daniel Roberts owes rent\n- Tenant is Daniel Roberts\n")
    clones.settle()
    hand_append(b, "- Tenant is Daniel Robertson\n- Ask Daniel Roberts's son\n")
    if is_sent:
        b.sync()
    a.erase(text="Daniel Roberts")
    clones.settle()
    assert texts(a)[2:] == texts(b)[2:] == ["Tenant is Daniel Robertson"]


def test_an_unsent_rewording_of_an_erased_entry_goes_too(clones_of):
    clones = with_secret(clones_of)
    a, b = clones.all
    hand_edit(b, f"Safe: {SECRET}", f"Ask Noor for the box in the cellar, {SECRET}")
    a.erase(entry=entry(a, "Safe").id)
    clones.settle()
    assert_gone(clones)


@pytest.mark.parametrize("way", ["doc", "user", "speaker"])
def test_a_document_or_a_person_is_erased_with_what_was_not_yet_sent(clones_of, way):
    clones = clones_of()
    a, b = clones.all
    whose = {"doc": {"about": "people/ines"}, "user": {"user": "ines"}, "speaker": {"speaker": "ines"}}[way]
    fact(a, f"Pin: {SECRET}", **whose), a.consolidate()
    clones.settle()
    fact(b, "Has a wombat", **whose), fact(b, "Dog in the yard"), b.consolidate()
    a.erase(**{way: "people/ines" if way == "doc" else "ines"})
    clones.settle()
    assert_gone(clones), assert_gone(clones, "wombat")
    assert texts(a)[2:] == ["Dog in the yard"]


def test_an_erased_document_goes_under_the_name_that_a_stale_clone_gave_it(clones_of):
    clones = clones_of()
    a, b = clones.all
    b.edit([Rename(DOC, "properties/birch")], "human"), hand_append(b, "- Has a wombat\n", "properties/birch")
    a.erase(doc=DOC)
    clones.settle()
    assert_gone(clones, "wombat"), assert_gone(clones, "appfolio:1042")


def test_two_clones_erase_different_things_at_once(clones_of):
    clones = with_secret(clones_of, 3)
    a, b, c = clones.all
    a.erase(text=SECRET), b.erase(text="behind the dryer")
    hand_append(a, "- Dog in the yard\n"), hand_append(c, "- Cat on the roof\n")
    clones.settle()
    assert_gone(clones), assert_gone(clones, "water shutoff")
    assert sorted(texts(b)) == [
        "Bins go out on Monday",
        "Cat on the roof",
        "Dog in the yard",
        "Gate code: 4471 #sensitive",
    ]


def test_a_clone_that_missed_two_erasures_catches_up(clones_of):
    clones = with_secret(clones_of)
    a, b = clones.all
    b.edit([Add(DOC, "Quirks", "Dog in the yard")])
    for text in (SECRET, "behind the dryer"):
        a.erase(text=text), a.sync()
    clones.settle()
    assert_gone(clones), assert_gone(clones, "water shutoff")
    assert texts(a)[1:] == ["Bins go out on Monday", "Dog in the yard"]


def test_a_push_during_the_replacement_breaks_the_lease_and_is_kept(clones_of, monkeypatch):
    clones = with_secret(clones_of)
    a, b = clones.all
    a.erase(text=SECRET)
    b.edit([Add(DOC, "Quirks", "Dog in the yard")])
    push = Remote.push

    def push_second(remote, commit, replacing=None):
        monkeypatch.undo()
        git(b, "push", "-q")
        push(remote, commit, replacing)

    monkeypatch.setattr(Remote, "push", push_second)
    a.sync()
    assert (texts(a)[-1], places_holding(clones.remote, SECRET)) == ("Dog in the yard", [])


def test_the_next_sync_prunes_a_remote_whose_replacement_was_cut_short(clones_of, monkeypatch):
    clones = with_secret(clones_of, 1)
    (a,) = clones.all
    a.erase(text=SECRET)
    push = Remote.push

    def push_and_stop(*arguments):
        push(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Remote, "push", push_and_stop)
        a.sync()
    a.sync()
    assert_gone(clones)


@pytest.mark.parametrize("habit", ["fetch", "pull", "force"])
def test_plain_git_in_a_stale_clone_does_not_bring_the_secret_back_for_good(clones_of, habit):
    clones = with_secret(clones_of)
    a, b = clones.all
    hand_append(b, "- Cat on the roof\n"), git(b, "commit", "-qam", "Mine")
    a.erase(text=SECRET), a.sync()
    if habit == "fetch":
        git(b, "fetch", "-q")
    elif habit == "pull":
        git(b, "pull", "-q", "--no-rebase", "--no-edit"), git(b, "push", "-q")
    else:
        git(b, "push", "-q", "--force")
    clones.settle()
    assert_gone(clones)
    assert texts(a)[2:] == ["Bins go out on Monday", "Cat on the roof"]


def test_a_secret_in_the_first_commit_is_erased_without_the_histories_seeming_unrelated(clones_of):
    clones = clones_of()
    a, b = clones.all
    b.edit([Add(DOC, "Quirks", "Dog in the yard")])
    a.erase(text="behind the dryer")
    clones.settle()
    assert_gone(clones, "water shutoff")
    assert texts(a)[1:] == ["Dog in the yard"]


def test_a_remote_that_allows_no_forced_push_is_an_error_and_leaves_the_clone_clean(clones_of):
    clones = with_secret(clones_of, 1)
    (a,) = clones.all
    git(clones.remote, "config", "receive.denyNonFastForwards", "true")
    a.erase(text=SECRET)
    with pytest.raises(BrainError, match="refused the push") as raised:
        a.sync()
    assert ("forced push" in raised.value.hint, places_holding(a, SECRET)) == (True, [])
