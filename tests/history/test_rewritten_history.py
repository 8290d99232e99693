"""A person's line is final after git has rewritten, replayed or cut the history. All names are invented."""

import shutil

import pytest
from support import DOC, entry, fact, file_of, git, hand_append, hand_edit, texts

from brain import Add, BrainError, Create, Remove, Rename, Replace, Workspace

DOG, PARK = "Dog in the yard", "Park in lot C"
FILES = {f"{DOC}.md": "# Alder Court\n\n## Quirks\n- The shutoff is behind the dryer\n"}


@pytest.fixture
def ws(workspace_with):
    return workspace_with(FILES)


def add(ws, text, **arguments):
    return ws.edit([Add(DOC, "Quirks", text)], **arguments)


def amend(ws, *message):
    git(ws, "commit", "-qa", "--amend", "--allow-empty", *(message or ["--no-edit"]))


def squash(ws, how, count):
    if how == "reset":
        git(ws, "reset", "--soft", f"HEAD~{count}")
        git(ws, "commit", "-qm", "Tidy", "--allow-empty")
    elif how == "merge":
        git(ws, "reset", "--hard", f"HEAD~{count}")
        git(ws, "merge", "--squash", "ORIG_HEAD")
        git(ws, "commit", "-q", "--no-edit")
    else:
        editors = "-c", "core.editor=true", "-c", f"sequence.editor=sed -i.old '2,$s/^pick/{how}/'"
        git(ws, *editors, "rebase", "-qi", f"HEAD~{count}")


def cloned(ws, clock, *options):
    path = ws.path.with_name("other")
    git(ws, "clone", "-q", *options, ws.path.as_uri(), str(path))
    return Workspace.open(path, clock)


@pytest.mark.parametrize("removed", [DOG, PARK], ids=["an older line", "the commit's own line"])
def test_a_removal_that_is_amended_into_a_machines_commit_stays_out_in_every_clone(ws, clock, removed):
    add(ws, DOG), add(ws, PARK)
    hand_edit(ws, f"- {removed}\n", "")
    amend(ws)
    with cloned(ws, clock) as other:
        assert add(other, removed).status == "proposed"
        assert [e.origin for e in other.read(DOC).entries] == ["hand", "inferred"]


def test_a_line_amended_into_a_machines_commit_is_by_the_person(ws):
    add(ws, DOG, reason="The tenant said so")
    hand_append(ws, f"- {PARK}\n")
    amend(ws)
    mine, its = ws.why(entry(ws, PARK).id), ws.why(entry(ws, DOG).id)
    assert (mine.origin, mine.author, mine.reason) == ("hand", "Pat", "")
    assert (its.origin, its.author, its.reason) == ("inferred", "agent", "The tenant said so")


def test_a_line_that_was_amended_away_and_typed_later_is_the_persons(ws):
    add(ws, DOG)
    hand_edit(ws, f"- {DOG}\n", "")
    amend(ws)
    hand_append(ws, f"- {DOG}\n")
    assert ws.edit([Remove(entry(ws, DOG).id)]).status == "proposed"


def test_a_removal_survives_an_amend_that_replaces_the_message(ws):
    add(ws, DOG)
    hand_edit(ws, f"- {DOG}\n", "")
    amend(ws, "-m", "No dog after all")
    assert add(ws, DOG).status == "proposed"


def test_rewording_a_message_leaves_a_machines_removal_a_machines(ws):
    add(ws, DOG)
    ws.edit([Remove(entry(ws, DOG).id)])
    amend(ws)
    assert add(ws, DOG).status == "applied"


@pytest.mark.parametrize("how", ["squash", "fixup", "reset", "merge"])
def test_a_squash_keeps_a_removal_that_leaves_no_diff_and_a_line_that_a_person_took(ws, clock, how):
    add(ws, PARK)
    add(ws, PARK, source="human")
    fact(ws, DOG, section="Quirks")
    ws.consolidate()
    hand_edit(ws, f"- {DOG}\n", "")
    ws.edit([])
    squash(ws, how, 4)
    ws.consolidate()
    with cloned(ws, clock) as other:
        assert DOG not in texts(other)
        assert entry(other, PARK).origin == "hand"
        assert add(other, DOG).status == "proposed"
    assert DOG not in git(ws, "log", "--format=%B")


@pytest.mark.parametrize("how", ["squash", "merge"])
def test_a_squash_that_keeps_the_messages_keeps_the_origins(ws, how):
    add(ws, DOG), add(ws, PARK)
    ws.edit([Replace(entry(ws, PARK).id, "Park in lot D")])
    hand_append(ws, "- Bins on Monday\n")
    ws.edit([])
    squash(ws, how, 4)
    assert [e.origin for e in ws.read(DOC).entries] == ["hand", "inferred", "inferred", "hand"]


def test_a_value_that_was_replaced_does_not_return_when_a_fixup_drops_its_trailers(ws):
    add(ws, DOG), add(ws, PARK)
    ws.edit([Replace(entry(ws, PARK).id, "Park in lot D")])
    git(ws, "-c", "sequence.editor=sed -i.old '2s/^pick/fixup/'", "rebase", "-qi", "HEAD~3")
    ws.edit([])
    assert texts(ws)[1:] == [DOG, "Park in lot D"]


def test_picking_a_reverted_commit_again_is_meant(ws):
    commit = add(ws, DOG).commit
    git(ws, "revert", "--no-edit", commit)
    assert add(ws, DOG).status == "proposed"
    git(ws, "cherry-pick", commit)
    ws.edit([])
    assert entry(ws, DOG).origin == "inferred"


@pytest.mark.slow
class TestTwoClones:
    def test_a_rebase_over_the_same_line_by_hand_leaves_it_the_persons(self, clones_of):
        a, b = clones_of(FILES).all
        hand_append(a, f"- {DOG}\n")
        a.sync()
        b.edit([Add(DOC, "Quirks", DOG), Add(DOC, "Quirks", PARK)])
        git(b, "pull", "-q", "--rebase")
        assert (entry(b, DOG).origin, entry(b, PARK).origin) == ("hand", "inferred")

    def test_a_rebase_does_not_bring_back_what_a_person_removed_meanwhile(self, clones_of):
        a, b = clones_of(FILES).all
        add(a, DOG)
        b.edit([Add(DOC, "Quirks", DOG), Add(DOC, "Quirks", PARK)])
        a.edit([Remove(entry(a, DOG).id)], source="human")
        a.sync()
        git(b, "pull", "-q", "--rebase")
        (proposal,) = b.proposals()
        assert DOG not in texts(b) and PARK in texts(b)
        b.approve(proposal.id)
        assert DOG in texts(b)

    @pytest.mark.parametrize("save", ["amend", "commit"])
    def test_a_rebase_does_not_lay_a_picked_line_over_its_removal(self, clones_of, save):
        a, b = clones_of(FILES).all
        add(a, "Bins on Monday")
        commit = a.edit([Add(DOC, "Access", DOG)]).commit
        git(b, "fetch", "-q", str(a.path), "main")
        b.edit([])
        git(b, "cherry-pick", commit)
        hand_edit(a, DOG, PARK)
        amend(a) if save == "amend" else a.edit([])
        a.sync()
        git(b, "pull", "-q", "--rebase")
        assert len(b.proposals()) == 1 and DOG not in texts(b)

    def test_a_commit_that_was_picked_again_stays_through_a_rebase_and_in_other_clones(self, clones_of):
        clones = clones_of(FILES)
        a, b = clones.all
        commit = add(b, DOG).commit
        git(b, "revert", "--no-edit", commit)
        clones.settle()
        git(b, "cherry-pick", commit)
        a.edit([Add("workspace", "Notes", PARK)])
        a.sync()
        git(b, "pull", "-q", "--rebase")
        b.sync(), a.sync()
        assert DOG in texts(a) and not a.proposals()

    def test_a_rebase_follows_a_renamed_document(self, clones_of):
        a, b = clones_of({f"{DOC}.md": FILES[f"{DOC}.md"] + "- A long line of no consequence here\n" * 9}).all
        a.edit([Rename(DOC, "properties/birch")], source="human")
        a.sync()
        add(b, DOG)
        git(b, "pull", "-q", "--rebase")
        assert entry(b, DOG, "properties/birch").origin == "inferred"

    @pytest.mark.parametrize("how", ["sync", "--rebase", "--no-rebase"])
    @pytest.mark.parametrize("first", ["person", "machine"])
    def test_a_line_that_a_person_took_outlives_its_removal_elsewhere(self, clones_of, how, first):
        clones = clones_of(FILES)
        a, b = clones.all
        add(a, DOG)
        clones.settle()
        person, machine = (a, b) if first == "person" else (b, a)
        add(person, DOG, source="human")
        machine.edit([Remove(entry(machine, DOG).id)])
        a.sync()
        if how != "sync":
            git(b, "pull", "-q", "--no-edit", how)
        b.sync()
        assert entry(b, DOG).origin == "hand"

    @pytest.mark.parametrize(("replaces", "also_writes"), [(True, True), (True, False), (False, False)])
    def test_a_line_that_a_person_took_outlives_a_squashed_removal_elsewhere(self, clones_of, replaces, also_writes):
        clones = clones_of(FILES)
        a, b = clones.all
        add(a, DOG)
        id = entry(a, DOG).id
        clones.settle()
        a.edit([Replace(id, PARK) if replaces else Remove(id)])
        squash(a, "reset", 1)
        b.edit([Add(DOC, "Quirks", DOG), *[Add(DOC, "Access", "Ring twice")] * also_writes], source="human")
        clones.settle()
        assert entry(a, DOG).origin == "hand" and (PARK in texts(a)) == replaces
        (proposal,) = a.proposals()
        assert a.approve(proposal.id).status == "applied"

    @pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
    @pytest.mark.parametrize("first", ["person", "machine"])
    def test_a_line_that_was_amended_away_does_not_come_in_from_another_clone(self, clones_of, how, first):
        a, b = clones_of(FILES).all
        add(a, DOG), add(b, DOG)
        person = a if first == "person" else b
        hand_edit(person, f"- {DOG}\n", "")
        amend(person)
        a.sync()
        git(b, "pull", "-q", "--no-edit", how)
        if person is b:
            b.edit([])  # Only a write reads the reflog.
        assert len(b.proposals()) == 1 and DOG not in texts(b)

    @pytest.mark.parametrize("takes", [True, False], ids=["taken", "removed"])
    def test_a_squashed_decision_holds_when_rebased_over_a_machines_removal(self, clones_of, takes):
        clones = clones_of(FILES)
        a, b = clones.all
        add(a, DOG)
        clones.settle()
        b.edit([Add(DOC, "Quirks", DOG) if takes else Remove(entry(b, DOG).id)], source="human")
        add(b, PARK)
        squash(b, "squash", 2)
        a.edit([Remove(entry(a, DOG).id)])
        a.sync()
        git(b, "pull", "-q", "--rebase")
        b.edit([])
        assert [e.origin for e in b.read(DOC).entries if e.text == DOG] == ["hand"] * takes

    def test_a_removal_that_is_amended_into_a_merge_stays_out(self, clones_of):
        a, b = clones_of(FILES).all
        add(a, DOG), add(b, PARK)
        a.sync()
        git(b, "pull", "-q", "--no-rebase", "--no-edit")
        hand_edit(b, f"- {DOG}\n", "")
        amend(b)
        b.sync(), a.sync()
        assert add(a, DOG).status == "proposed"


def with_a_removed_fact(ws):
    fact(ws, DOG, section="Quirks")
    ws.consolidate()
    ws.edit([Remove(entry(ws, DOG).id)], source="human")
    add(ws, PARK), add(ws, "Bins on Monday")


def test_a_shallow_clone_says_so_holds_back_and_recovers(ws, clock, tmp_path):
    with_a_removed_fact(ws)
    with cloned(ws, clock, "--depth=1") as ci:
        fact(ci, "The lift is slow", source="record")
        fact(ci, "Ring twice")
        run, again = ci.consolidate(), add(ci, DOG)
        assert (run.applied, again.status) == (1, "proposed")
        assert entry(ci, PARK).origin == "hand"
        assert DOG not in ci.digest("dog yard").text
        reports = run.warnings, again.warnings, ci.digest("dog").warnings, ci.doctor().problems, ci.lint()
        assert all("git fetch --unshallow" in repr(report) for report in reports)
        (tmp_path / "o.csv").write_text("Date,Property,Vendor,Category\n2026-01-02,Wren House,Tern,plumbing\n")
        with pytest.raises(BrainError, match="shallow"):
            ci.import_jobs(tmp_path / "o.csv")

        git(ci, "fetch", "-q", "--unshallow")
        assert entry(ci, PARK).origin == "inferred"
        run = ci.consolidate()
        assert (run.applied, run.warnings, ci.lint(), ci.doctor().problems) == (1, (), [], ())
        assert DOG not in texts(ci)


def test_a_depth_that_holds_the_whole_history_is_not_shallow(ws, clock):
    add(ws, DOG)
    with cloned(ws, clock, "--depth=2") as other:
        assert add(other, PARK).status == "applied"


@pytest.mark.parametrize("started_by", ["brain", "git init"])
def test_a_copy_without_git_asks_before_it_files_an_old_fact(ws, clock, tmp_path, started_by):
    with_a_removed_fact(ws)
    path = shutil.copytree(ws.path, tmp_path / "unzipped", ignore=shutil.ignore_patterns(".git"))
    if started_by == "git init":
        git(path, "init", "-q"), git(path, "add", "-A"), git(path, "commit", "-qm", "Start")
    with Workspace.open(path, clock) as copy:
        assert "history is missing" in copy.lint()[0].message
        fact(copy, "Ring twice")
        run = copy.consolidate()
        assert "history is missing" in run.warnings[0]
        assert (len(run.proposals), DOG in texts(copy), "Ring twice" in texts(copy)) == (1, False, True)
        assert add(copy, DOG).status == "proposed"
        assert (copy.consolidate().warnings, copy.lint()) == ((), [])


def test_a_person_who_adds_a_machines_line_makes_it_theirs_until_that_is_undone(ws):
    add(ws, DOG)
    before = file_of(ws).read_bytes()
    change = add(ws, DOG, source="human", author="Inês")
    why = ws.why(entry(ws, DOG).id)
    assert (change.status, why.origin, why.author, file_of(ws).read_bytes()) == ("applied", "hand", "Inês", before)
    assert add(ws, DOG, source="human").status == "unchanged"
    assert ws.edit([Remove(why.id)]).status == "proposed"
    ws.undo(change.commit)
    assert entry(ws, DOG).origin == "inferred"


@pytest.mark.parametrize("how", ["pin", "mask", "by hand", "by hand, committed", "by hand, amended"])
def test_pinning_or_masking_keeps_a_machines_author_reason_and_evidence(ws, how):
    said = ws.observe("mind the dog", source="human")
    commit = add(ws, DOG, reason="The tenant said so", evidence=[said]).commit
    if how == "pin":
        ws.pin(entry(ws, DOG).id)
    elif how == "mask":
        ws.edit([Replace(entry(ws, DOG).id, f"{DOG} #sensitive")], source="human")
    else:
        hand_edit(ws, DOG, f"{DOG} #pinned #sensitive")
    if how.endswith("committed"):
        ws.edit([])
    elif how.endswith("amended"):
        amend(ws)
        commit = git(ws, "rev-parse", "HEAD")
    why = ws.why(entry(ws, DOG).id)
    assert (why.author, why.reason, why.commit, why.evidence) == ("agent", "The tenant said so", commit, (said,))
    assert ws.blame(DOC)[-1].author == "agent"


@pytest.mark.parametrize("name", ["orders.csv", "notes.md", "CLAUDE.md"])
@pytest.mark.parametrize("how", ["undo", "revert"])
def test_an_import_that_was_undone_can_be_made_again(ws, tmp_path, name, how):
    file = tmp_path / name
    orders = "Work Order Number,Date,Property,Vendor,Category\n1,2026-01-02,Wren House,Tern Plumbing,plumbing\n"
    file.write_text(orders if name.endswith(".csv") else f"# Alder Court\n- {DOG}\n")
    run = ws.import_jobs if name.endswith(".csv") else ws.import_memory

    def contents():
        return {listing.id: ws.read(listing.id).text for listing in ws.documents()}

    empty, commit = contents(), run(file).commit
    imported = contents()
    ws.undo(commit) if how == "undo" else git(ws, "revert", "--no-edit", commit)
    assert contents() == empty != imported
    run(file)
    assert contents() == imported


def test_reverting_a_machines_edit_is_a_removal_whatever_reason_it_gave(ws):
    git(ws, "revert", "--no-edit", add(ws, DOG, reason="Imported from the lease.").commit)
    assert add(ws, DOG).status == "proposed"


@pytest.mark.parametrize("machine_wrote_in", [DOC, "properties/yew"])
def test_a_merge_of_a_persons_line_with_a_machines_leaves_it_the_persons(ws, machine_wrote_in):
    ws.edit([Create("properties/yew")], source="human")
    for doc in (DOC, "properties/yew"):
        ws.edit([Add(doc, "Quirks", DOG)], source="agent" if doc == machine_wrote_in else "human")
    ws.merge("properties/yew", DOC)
    assert texts(ws).count(DOG) == 1
    assert ws.edit([Remove(entry(ws, DOG).id)]).status == "proposed"


@pytest.mark.parametrize("more", ["", f"- {PARK}\n"], ids=["alone", "with a new line"])
def test_importing_a_persons_file_makes_a_machines_same_line_theirs(ws, tmp_path, more):
    ws.edit([Add("workspace", "Notes", DOG), Add("workspace", "Notes", "Ring twice")])
    (tmp_path / "CLAUDE.md").write_text(f"## Notes\n- {DOG}\n{more}")
    commit = ws.import_memory(tmp_path / "CLAUDE.md", source="human").commit
    assert [entry(ws, text, "workspace").origin for text in (DOG, "Ring twice")] == ["hand", "inferred"]
    assert ws.import_memory(tmp_path / "CLAUDE.md", source="human").commit is None
    ws.undo(commit)
    assert entry(ws, DOG, "workspace").origin == "inferred"


def test_importing_a_persons_folder_makes_a_machines_same_document_theirs(ws, tmp_path):
    ws.edit([Create("notes/yard"), Add("notes/yard", "Notes", DOG)])
    shutil.copytree(ws.path / "notes", tmp_path / "kept" / "notes")
    ws.import_memory(tmp_path / "kept", source="human")
    assert entry(ws, DOG, "notes/yard").origin == "hand"
