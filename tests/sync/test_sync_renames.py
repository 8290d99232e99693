"""What a person decides in one clone holds when another renames or merges the document. All names are invented."""

import pytest
from support import DOC, entry, git, hand_append, hand_edit, texts

from brain import Add, Create, Remove, Rename

pytestmark = pytest.mark.slow

DOG, LIFT, NEW, YEW = "Dog in the yard", "The lift is slow", "properties/birch", "properties/yew"
_OTHERS = "".join(f"- Flat {number} has a storage room in the basement\n" for number in range(9))
FILES = {
    f"{DOC}.md": f"# Alder Court\n\n## Quirks\n- {LIFT}\n{_OTHERS}",
    f"{YEW}.md": "# Yew\n\n## Quirks\n- Ring twice\n",
}


def add(ws, text, doc=DOC, **arguments):
    return ws.edit([Add(doc, "Quirks", text)], **arguments)


def move(ws, how):
    if how == "merge":
        ws.merge(DOC, YEW)
    elif how == "git mv":
        git(ws, "mv", f"{DOC}.md", f"{NEW}.md")
        git(ws, "commit", "-qm", "Rename")
    else:
        ws.edit([Rename(DOC, NEW)], source="human")
    return YEW if how == "merge" else NEW


@pytest.fixture
def clones(clones_of):
    clones = clones_of(FILES)
    add(clones.all[0], DOG)
    clones.settle()
    return clones


@pytest.mark.parametrize(("how", "first"), [("rename", 0), ("merge", 0), ("merge", 1), ("git mv", 1)])
def test_a_removal_a_rejection_and_an_adoption_follow_the_document(clones, how, first):
    person, mover = clones.all
    hand_edit(person, f"- {LIFT}\n", "")
    person.reject(add(person, "Bins on Monday", source="untrusted").proposal)
    add(person, DOG, source="human", author="Inês")
    add(person, "Park in lot C", YEW)
    doc = move(mover, how)
    clones.all[first].sync(), clones.all[1 - first].sync(), clones.all[first].sync()
    for ws in clones.all:
        why = ws.why(entry(ws, DOG, doc).id)
        assert (why.origin, why.author) == ("hand", "Inês")
        assert [add(ws, text, doc).status for text in (LIFT, "Bins on Monday")] == ["proposed"] * 2


@pytest.mark.parametrize("how", ["sync", "--rebase"])
@pytest.mark.parametrize("first", [0, 1], ids=["taken first", "moved first"])
def test_a_line_that_a_person_took_outlives_its_removal_under_a_new_name(clones, how, first):
    person, mover = clones.all
    add(person, DOG, source="human")
    move(mover, "rename")
    mover.edit([Remove(entry(mover, DOG, NEW).id)])
    clones.all[first].sync()
    last = clones.all[1 - first]
    if how != "sync":
        git(last, "pull", "-q", how)
    last.sync()
    assert entry(last, DOG, NEW).origin == "hand"


@pytest.mark.parametrize("how", ["sync", "--rebase"])
def test_a_line_that_was_taken_and_renamed_outlives_its_removal_under_the_old_name(clones, how):
    person, other = clones.all
    add(person, DOG, source="human")
    move(person, "rename")
    other.edit([Remove(entry(other, DOG).id)])
    person.sync()
    if how != "sync":
        git(other, "pull", "-q", how)
    other.sync()
    assert entry(other, DOG, NEW).origin == "hand"


def test_a_line_that_was_taken_under_an_old_name_outlives_a_later_merge(clones):
    person, mover = clones.all
    add(person, DOG, source="human")
    move(mover, "rename")
    mover.sync()
    mover.edit([Remove(entry(mover, DOG, NEW).id)])
    person.sync(), mover.sync()
    assert entry(mover, DOG, NEW).origin == "hand"


def test_decisions_hold_where_both_clones_renamed_it(clones):
    person, mover = clones.all
    person.edit([Rename(DOC, "properties/cedar")], source="human")
    person.edit([Remove(entry(person, LIFT, "properties/cedar").id), Add("properties/cedar", "Quirks", DOG)], "human")
    add(person, "Ring once", "properties/cedar")
    hand_edit(person, "- Ring once\n", "", "properties/cedar")
    git(person, "commit", "-qa", "--amend", "--no-edit", "--allow-empty")
    move(mover, "rename")
    mover.sync(), person.sync()
    assert entry(person, DOG, NEW).origin == "hand"
    assert [add(person, text, NEW).status for text in (LIFT, "Ring once")] == ["proposed"] * 2


def test_a_retyped_line_is_not_claimed_from_the_name_that_lost(clones):
    person, mover = clones.all
    move(person, "git mv")
    git(mover, "mv", f"{DOC}.md", "properties/cedar.md")
    git(mover, "commit", "-qm", "Rename")
    clones.settle()
    hand_edit(person, f"- {DOG}\n", "", NEW)
    person.edit([])
    hand_append(person, f"- {DOG}\n", NEW)
    assert person.edit([Remove(entry(person, DOG, NEW).id)]).status == "proposed"


def test_a_machines_line_in_a_deleted_document_claims_no_line_of_a_persons(clones):
    person, other = clones.all
    git(person, "rm", "-q", f"{DOC}.md")
    add(person, "Ring once", YEW, source="human")
    add(other, "Ring once")
    clones.settle()
    assert entry(other, "Ring once", YEW).origin == "hand"


def test_removals_follow_a_renamed_document_that_has_only_its_name_left(workspace_with):
    ws = workspace_with({f"{DOC}.md": f"---\nname: Alder Court\n---\n## Quirks\n- {LIFT}\n"})
    ws.edit([Remove(entry(ws, LIFT).id)], source="human")
    move(ws, "git mv")
    assert add(ws, LIFT, NEW).status == "proposed"


def test_a_line_that_a_person_typed_again_is_not_removed_under_the_new_name(clones):
    person, mover = clones.all
    hand_edit(person, f"- {DOG}\n", "")
    person.edit([])
    hand_append(person, f"- {DOG}\n")
    move(mover, "rename")
    mover.sync(), person.sync()
    assert entry(person, DOG, NEW).origin == "hand"
    assert not person.proposals()


@pytest.mark.parametrize("how", ["rename", "git mv", "squashed"])
def test_renaming_is_no_yes_to_a_machines_line_that_a_person_removed_elsewhere(clones, how):
    person, mover = clones.all
    add(person, "Ring once"), add(mover, "Ring once")
    hand_edit(person, "- Ring once\n", "")
    move(mover, how)
    if how == "squashed":
        git(mover, "reset", "--hard", "HEAD~2")
        git(mover, "merge", "--squash", "ORIG_HEAD")
        git(mover, "commit", "-q", "--no-edit")
    clones.settle()
    assert "Ring once" not in texts(person, NEW) and len(person.proposals()) == 1


def test_a_replayed_line_that_a_person_took_is_theirs_in_the_renamed_file(clones):
    person, mover = clones.all
    add(person, "Ring once"), add(person, "Ring once", source="human")
    move(mover, "git mv")
    mover.sync()
    git(person, "pull", "-q", "--rebase")
    assert entry(person, "Ring once", NEW).origin == "hand"


@pytest.mark.parametrize("how", ["rename", "git mv"])
def test_a_squash_keeps_what_was_decided_before_a_rename(workspace_with, how):
    ws = workspace_with(FILES)
    add(ws, DOG)
    add(ws, DOG, source="human")
    move(ws, how)
    git(ws, "reset", "--soft", "HEAD~2")
    git(ws, "commit", "-qm", "Tidy")
    assert ws.edit([Remove(entry(ws, DOG, NEW).id)]).status == "proposed"


def test_a_proposal_that_is_rejected_after_a_rename_stays_out(workspace_with):
    ws = workspace_with(FILES)
    proposal = add(ws, DOG, source="untrusted").proposal
    move(ws, "rename")
    ws.reject(proposal)
    assert add(ws, DOG, NEW).status == "proposed"


def test_a_new_document_with_the_old_id_has_removals_of_its_own(workspace_with):
    ws = workspace_with(FILES)
    move(ws, "git mv")
    ws.edit([Create(DOC, name="Alder Annex"), Add(DOC, "Quirks", DOG)], source="human")
    hand_edit(ws, f"- {DOG}\n", "")
    assert add(ws, DOG, NEW).status == "applied" and DOG not in texts(ws)
