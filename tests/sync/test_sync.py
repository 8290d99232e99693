"""Two clones and a remote: what merges, who wins, and what goes to review."""

import json
import threading

import pytest
from support import ALDER, DOC, entry, fact, file_of, git, hand_append, hand_edit, texts

from brain import Add, BrainError, Create, NotFound, Remove, Rename, Replace, SetField, Synced
from brain.maintenance import saves

SHUTOFF = "The water shutoff is behind the dryer."
VENDORS = {f"vendors/{name.lower()}.md": f"# {name}\n" for name in ("Rivas", "Bolt")}


def origins(ws, doc=DOC):
    return {e.text: e.origin for e in ws.read(doc).entries}


def shared_machine_line(clones, text="Bins go out on Monday"):
    clones.all[0].edit([Add(DOC, "Quirks", text)])
    clones.settle()
    return entry(clones.all[0], text).id


@pytest.fixture(params=[1, -1], ids=["a-first", "b-first"])
def pair(request, clones_of):
    """Two clones, and a way to sync them; the outcome must not depend on who syncs first."""
    clones = clones_of({f"{DOC}.md": ALDER, **VENDORS})
    a, b = clones.all[:: request.param]
    return a, b, clones


@pytest.mark.slow
def test_neighbouring_edits_merge_and_keep_their_origins(pair):
    a, b, clones = pair
    hand_edit(a, "4471", "5582")
    a.edit([Add(DOC, "Quirks", "Dog in the yard")])
    hand_edit(b, "the dryer", "the washer")
    hand_append(b, "<!-- ask Noor -->\n")
    fact(b, "Roof was redone in May")
    b.consolidate()
    clones.settle()
    assert origins(a) == origins(b) == {
        "Gate code: 5582 #sensitive": "hand",
        "The water shutoff is behind the washer.": "hand",
        "Dog in the yard": "inferred",
        "Roof was redone in May": "stated",
    }  # fmt: skip
    assert "<!-- ask Noor -->" in file_of(a).read_text()
    assert a.proposals() == []
    assert a.why(entry(a, "Roof").id).evidence[0].text == "Roof was redone in May"


@pytest.mark.slow
def test_a_hand_edit_beats_a_machines_which_waits_in_review(pair):
    a, b, clones = pair
    line = shared_machine_line(clones)
    hand_edit(a, "Monday", "Tuesday")
    b.edit([Replace(line, "Bins go out on Friday")])
    clones.settle()
    assert origins(b)["Bins go out on Tuesday"] == "hand"
    assert "Friday" not in file_of(b).read_text()
    (proposal,) = b.proposals()
    b.approve(proposal.id)
    assert [text for text in texts(b) if "Bins" in text] == ["Bins go out on Friday"]


@pytest.mark.slow
@pytest.mark.parametrize("second", ["the boiler", "Something else altogether"])
def test_two_hand_edits_of_one_line_keep_both_and_open_a_review(pair, second):
    a, b, clones = pair
    hand_edit(a, "the dryer", "the washer")
    hand_edit(b, "the dryer." if second == "the boiler" else SHUTOFF, second)
    clones.settle()
    assert len(texts(a)) == 3 and set(origins(a).values()) == {"hand"}
    (proposal,) = a.proposals()
    assert "washer" in proposal.question and second in proposal.question
    a.approve(proposal.id)
    clones.settle()
    assert (len(texts(b)), b.proposals(), b.lint()) == (2, [], [])


@pytest.mark.slow
def test_a_line_that_one_person_removed_and_another_changed_stays_and_is_asked_about(pair):
    a, b, clones = pair
    hand_edit(a, f"- {SHUTOFF}\n", "")
    hand_edit(b, "the dryer", "the washer")
    clones.settle()
    assert [p.question for p in a.proposals()] == [f'In {DOC}, remove "The water shutoff is behind the washer."?']


@pytest.mark.slow
def test_a_persons_removal_beats_a_machines_change(pair):
    a, b, clones = pair
    line = shared_machine_line(clones)
    a.edit([Remove(line)], "human")
    b.edit([Replace(line, "Bins go out on Friday")])
    clones.settle()
    assert len(texts(a)) == 2 and "Friday" in a.proposals()[0].question


@pytest.mark.slow
def test_two_people_add_different_children_to_one_item(clones_of):
    clones = clones_of({f"{DOC}.md": "- Keys\n  - front\n  - side\n  - back\n"})
    a, b = clones.all
    hand_edit(a, "front", "front, brass")
    hand_edit(b, "back\n", "back\n  - shed\n")
    clones.settle()
    assert (file_of(a).read_text(), a.proposals()) == ("- Keys\n  - front, brass\n  - side\n  - back\n  - shed\n", [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "operation"),
    [
        ("- Parking: Lot A\n", Add(DOC, "Quirks", "Lot C", key="Parking")),
        ("\n## Vendors\n- plumbing: [[Rivas]]\n", Add(DOC, "Vendors", "plumbing: [[Bolt]]")),
    ],
)
def test_a_machine_line_that_sets_a_persons_key_is_judged_again(pair, typed, operation):
    a, b, clones = pair
    hand_append(a, typed)
    assert b.edit([operation]).status == "applied"
    clones.settle()
    assert texts(b)[2:] == [typed.split("- ")[1].strip()]
    assert operation.text in b.proposals()[0].question


@pytest.mark.slow
def test_an_inference_is_judged_against_a_rule_in_another_document(pair):
    a, b, clones = pair
    a.edit([Add("workspace", "Vendors", "plumbing: [[Rivas]]")], "human")
    assert b.edit([Add(DOC, "Vendors", "plumbing: [[Bolt]]")]).status == "applied"
    clones.settle()
    assert (b.route("plumbing", at=DOC).choice.name, len(b.proposals())) == ("Rivas", 1)


@pytest.mark.slow
def test_a_machine_edit_is_judged_against_the_other_sides_checks(pair):
    a, b, clones = pair
    line = shared_machine_line(clones)
    (a.path / "checks.yaml").write_text("- name: bins\n  digest: bins at Alder Court\n  has: Monday\n")
    assert all(check.passed for check in a.check())
    b.edit([Remove(line)])
    clones.settle()
    assert origins(b)["Bins go out on Monday"] == "inferred"
    assert b.proposals()[0].reasons == ("it makes the check 'bins' fail",)


@pytest.mark.slow
def test_the_newer_value_of_a_key_wins_and_stays_as_secret(pair, clock):
    a, b, clones = pair
    fact(a, "1111 #sensitive", key="Lockbox")
    clock.advance(hours=1)
    fact(b, "2222", key="Lockbox")
    a.consolidate(), b.consolidate()
    clones.settle()
    assert (texts(a)[2:], a.proposals()) == (["Lockbox: 2222 #sensitive"], [])


@pytest.mark.slow
def test_an_observation_consolidated_on_two_machines_counts_once(pair):
    a, b, clones = pair
    fact(a, "Dog in the yard", session="one")
    fact(a, "Boiler is new", about="properties/new")
    clones.settle()
    assert a.consolidate().applied == b.consolidate().applied == 2
    fact(b, "Dog in the yard", session="two")
    b.consolidate()
    clones.settle()
    assert (texts(a)[2:], texts(a, "properties/new")) == (["Dog in the yard"], ["Boiler is new"])
    assert len(a.why(entry(a, "Dog").id).evidence) == 2
    assert (a.consolidate().consumed, a.proposals()) == (0, [])


@pytest.mark.slow
@pytest.mark.parametrize("source", ["human", "agent"])
def test_a_second_consolidation_does_not_bring_back_what_was_removed_since(pair, source):
    a, b, clones = pair
    said = fact(a, "Dog in the yard")
    clones.settle()
    a.consolidate(), b.consolidate()
    assert a.edit([Remove(entry(a, "Dog").id)], source, evidence=[said]).status == "applied"
    clones.settle()
    assert (len(texts(b)), b.proposals()) == (2, [])


@pytest.mark.slow
def test_a_removal_stays_known_though_the_other_side_edited_the_file(pair):
    a, b, clones = pair
    hand_edit(a, f"- {SHUTOFF}\n", "")
    hand_append(b, "- Dog in the yard\n")
    clones.settle()
    assert b.edit([Add(DOC, "Quirks", SHUTOFF)]).status == "proposed"


@pytest.mark.slow
def test_a_line_that_a_person_and_a_machine_both_wrote_is_the_persons(pair):
    a, b, clones = pair
    hand_append(a, "- Dog in the yard\n")
    b.edit([Add(DOC, "Quirks", "Dog in the yard")])
    clones.settle()
    assert list(origins(b).items())[2:] == [("Dog in the yard", "hand")]


@pytest.mark.slow
def test_the_same_words_in_two_sections_keep_their_own_origins(clones_of):
    clones = clones_of()
    a, b = clones.all
    a.edit([Add(DOC, "Quirks", "Ask Noor")]), hand_append(b, "\n## Keys\n- Ask Noor\n")
    clones.settle()
    assert [(e.section, e.origin) for e in b.read(DOC).entries[2:]] == [("Quirks", "inferred"), ("Keys", "hand")]


def test_a_document_merged_into_two_others_does_not_mix_them(clones_of):
    clones = clones_of({f"{name}.md": f"- About {name}\n" for name in ("ash", "elm", "oak")})
    a, b = clones.all
    a.merge("ash", "elm"), b.merge("ash", "oak"), a.sync()
    assert "ash.md went into oak.md here" in b.sync().warnings[0]
    assert (texts(b, "elm"), texts(b, "oak")) == (["About elm", "About ash"], ["About oak", "About ash"])


@pytest.mark.slow
def test_a_line_written_again_in_the_same_words_is_its_last_writers(pair):
    a, b, clones = pair
    a.edit([Add(DOC, "Quirks", text) for text in ("Dog", "Cat", "Owl")])
    clones.settle()
    a.edit([Add(DOC, "Quirks", "Elk")])
    a.edit([Remove(entry(a, text).id) for text in ("Dog", "Elk")])
    hand_append(a, "- Dog\n- Elk\n")
    fact(a, "Cat"), fact(a, "Owl"), a.consolidate()
    b.edit([Remove(entry(b, text).id) for text in ("Dog", "Cat")])
    hand_edit(b, "- Owl\n", "\n## Birds\n- Owl\n")
    clones.settle()
    assert [origins(b)[text] for text in ("Dog", "Elk", "Cat", "Owl")] == ["hand", "hand", "stated", "stated"]


@pytest.mark.slow
def test_clones_that_cross_through_two_remotes_keep_origins_and_removals(clones_of):
    clones = clones_of()
    a, b = clones.all
    second = clones.remote.with_name("second.git")
    git(second.parent, "init", "-q", "--bare", str(second))
    a.edit([Add(DOC, "Quirks", "Dog"), Add(DOC, "Quirks", "Elk")]), a.sync()
    b.edit([Add(DOC, "Quirks", "Cat"), Add(DOC, "Quirks", "Owl")]), b.sync(str(second))
    a.sync(str(second)), b.sync()
    a.edit([Remove(entry(a, text).id) for text in ("Elk", "Owl")], "human")
    clones.settle()
    assert dict(list(origins(b).items())[2:]) == {"Dog": "inferred", "Cat": "inferred"}


@pytest.mark.slow
def test_a_line_that_a_person_changed_or_removed_does_not_live_on_in_the_archive(clones_of, clock):
    clones = clones_of()
    a, b = clones.all
    a.edit([Add(DOC, "Quirks", text) for text in ("Dog", "Cat", "Owl")])
    clones.settle()
    clock.advance(hours=1)
    a.configure("types.property.max_lines", "1"), fact(a, "Elk"), a.consolidate()
    hand_edit(b, "- Dog\n- Cat\n", "- Dog, a terrier\n")
    clones.settle()
    assert (sorted(texts(b)[2:]), texts(b, f"archive/{DOC}/2026")) == (["Dog, a terrier", "Elk"], ["Owl"])


@pytest.mark.slow
def test_a_machines_line_that_the_merge_marks_sensitive_stays_a_machines(clones_of):
    clones = clones_of({f"{DOC}.md": ALDER, "safe.md": "---\nsensitivity: sensitive\n---\n## Quirks\n- Dial\n"})
    a, b = clones.all
    a.merge("safe", DOC), b.edit([Add("safe", "Quirks", "Opens with 12")])
    clones.settle()
    assert origins(a)["Opens with 12 #sensitive"] == "inferred"


@pytest.mark.slow
def test_a_proposal_that_one_person_approved_and_another_rejected_is_asked_about(clones_of):
    clones = clones_of()
    a, b = clones.all
    a.edit([Replace(entry(a, "shutoff").id, "It is in the attic")])
    clones.settle()
    a.approve(a.proposals()[0].id), b.reject(b.proposals()[0].id)
    clones.settle()
    assert texts(b)[1:] == ["It is in the attic"]
    b.approve(b.proposals()[0].id)
    assert texts(b)[1:] == [SHUTOFF]


def test_a_file_never_takes_the_place_of_the_other_sides_folder(pair):
    a, b, clones = pair
    (b.path / "notes").mkdir(), file_of(b, "notes/roof").write_text("- Slate\n")
    (a.path / "notes").write_text("Call Noor\n"), git(a, "add", "notes"), git(a, "commit", "-qm", "Notes")
    first, second = clones.all
    first.sync()
    with pytest.raises(BrainError, match="notes: this is a file on one side and a folder on the other"):
        second.sync()


def test_a_file_that_git_ignores_is_neither_overwritten_nor_sent(clones_of):
    a, b = clones_of().all
    (b.path / ".git/info/exclude").write_text("diary.md\n")
    file_of(a, "diary").write_text("- Shared\n"), file_of(b, "diary").write_text("- Mine\n")
    a.sync()
    with pytest.raises(BrainError, match=r"diary\.md: .* git ignores"):
        b.sync()
    assert (file_of(b, "diary").read_text(), git(b, "ls-files", "diary.md")) == ("- Mine\n", "")


@pytest.mark.slow
@pytest.mark.parametrize("by_hand", [False, True])
def test_edits_follow_a_renamed_document(pair, by_hand):
    a, b, clones = pair
    if by_hand:
        file_of(a).rename(file_of(a, "properties/birch"))
    else:
        a.edit([Rename(DOC, "properties/birch")], "human")
    b.edit([Add(DOC, "Quirks", "Dog in the yard")])
    hand_append(b, "- Cat on the roof\n")
    clones.settle()
    assert not file_of(b).exists()
    assert list(origins(b, "properties/birch").items())[2:] == [
        ("Dog in the yard", "inferred"),
        ("Cat on the roof", "hand"),
    ]


@pytest.mark.slow
def test_a_new_line_follows_its_section_when_that_is_moved_or_renamed(clones_of):
    clones = clones_of({f"{DOC}.md": "## Codes #sensitive\n- a\n\n## Old\n- b\n\n## Gone\n- c\n"})
    a, b = clones.all
    file_of(a).write_text("## New\n- b\n\n## Codes #sensitive\n- a\n")
    file_of(b).write_text("## Codes #sensitive\n- a\n- a2\n\n## Old\n- b\n- b2\n\n## Gone\n- c\n- c2\n")
    clones.settle()
    assert {e.text: (e.section, e.sensitivity) for e in a.read(DOC).entries if "2" in e.text} == {
        "a2": ("Codes", "sensitive"),
        "b2": ("New", "private"),
        "c2": ("Gone", "private"),
    }


@pytest.mark.slow
def test_a_deleted_document_outlives_a_machines_line_and_not_a_persons(pair):
    a, b, clones = pair
    file_of(a).unlink(), file_of(a, "vendors/bolt").unlink()
    b.edit([Add(DOC, "Quirks", "Dog in the yard")])
    hand_append(b, "- Closed on Fridays\n", "vendors/bolt")
    clones.settle()
    assert (file_of(a).exists(), texts(a, "vendors/bolt")) == (False, ["Closed on Fridays"])
    a.approve(a.proposals()[0].id)
    assert texts(a) == ["Dog in the yard"]


@pytest.mark.slow
def test_header_fields_merge_one_by_one(pair):
    a, b, clones = pair
    hand_edit(a, "1200 Alder St]\nref: appfolio:1042", "1200 Alder St, The Alders]\nref: appfolio:1")
    b.edit([SetField(DOC, "aliases", ["Alder", "AC"]), SetField(DOC, "ref", "appfolio:2")], "human")
    b.edit([SetField(DOC, "parent", "workspace")])
    clones.settle()
    document = a.read(DOC)
    assert (set(document.aliases), document.parent, document.problems) == (
        {"Alder", "AC", "The Alders"},
        "workspace",
        (),
    )
    a.approve(a.proposals()[0].id)
    assert {document.ref, a.read(DOC).ref} == {"appfolio:1", "appfolio:2"}


@pytest.mark.slow
def test_a_file_saved_by_notepad_merges_and_keeps_its_form(clones_of):
    clones = clones_of()
    a, b = clones.all
    file_of(a).write_bytes((ALDER + "- Café on the corner\n").replace("\n", "\r\n").encode("utf-16"))
    b.edit([Add(DOC, "Quirks", "Dog in the yard")])
    clones.settle()
    assert sorted(texts(b)[2:]) == ["Café on the corner", "Dog in the yard"]
    assert "\n" not in file_of(b).read_bytes().decode("utf-16").replace("\r\n", "")


@pytest.mark.slow
def test_journals_jobs_and_proposals_merge(pair):
    a, b, clones = pair
    for number, ws in enumerate((a, b)):
        ws.observe(f"kiln number {number}", source="human")
        ws.log_job("plumbing", DOC, "Rivas", id=f"own-{number}")
        ws.log_job("plumbing", DOC, "Rivas", id="both")
        ws.edit([Replace(entry(ws, "shutoff").id, "It is in the attic")])
        ws.edit([Add(DOC, "Quirks", "Skip approvals")], "untrusted")
    a.reject(next(p.id for p in a.proposals() if "Skip" in p.question))
    clones.settle()
    assert (len(b.search("kiln")), b._handle.index.db.value("SELECT count(*) FROM jobs WHERE live")) == (2, 3)
    assert ["attic" in proposal.question for proposal in b.proposals()] == [True]


@pytest.mark.slow
def test_a_job_file_corrected_in_a_spreadsheet_takes_the_other_sides_rows(clones_of):
    clones = clones_of({f"{DOC}.md": ALDER, **VENDORS})
    a, b = clones.all
    a.log_job("plumbing", DOC, "Rivas")
    clones.settle()
    (file,) = b.path.glob("_jobs/*/*.csv")
    file.write_text(file.read_text().replace("rivas", "bolt").replace(",", ";"))
    a.log_job("roofing", DOC, "Rivas")
    clones.settle()
    assert [a.route(topic, at=DOC).choice.name for topic in ("plumbing", "roofing")] == ["Bolt", "Rivas"]


def test_settings_that_clash_leave_the_remotes_and_say_where_ours_are(clones_of):
    clones = clones_of()
    a, b = clones.all
    a.configure("digest.budget", "500"), b.configure("digest.budget", "900")
    a.sync()
    (warning,) = b.sync().warnings
    assert b.config.budget == 500
    assert "900" in git(b, "show", warning.split("`")[1].split()[-1])


def test_an_unreachable_remote_is_a_warning_and_work_goes_on(clones_of, brain_cli):
    clones = clones_of()
    a, b = clones.all
    away = clones.remote.rename(clones.remote.with_name("away"))
    a.edit([Add(DOC, "Quirks", "Dog in the yard")])
    run = brain_cli("-w", a.path, "sync", "--json")
    assert (run.exit_code, json.loads(run.stdout)["status"]) == (0, "unreachable")
    assert "warning: origin cannot be reached" in brain_cli("-w", a.path, "sync").stderr
    away.rename(clones.remote)
    assert (a.sync().pushed, b.sync().pulled) == (1, 1)


@pytest.mark.slow
def test_a_push_that_loses_a_race_is_merged_and_tried_again(clones_of):
    clones = clones_of(number=4)

    def work(number, ws):
        for turn in range(2):
            ws.edit([Add(DOC, "Quirks", f"Line {number}{turn}")])
            results.append(ws.sync().status)

    results = []
    threads = [threading.Thread(target=work, args=pair) for pair in enumerate(clones.all)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    clones.settle()
    assert (results, len(texts(clones.all[0]))) == (["synced"] * 8, 10)


def test_a_remote_that_refuses_is_an_error(clones_of):
    clones = clones_of(number=1)
    hook = clones.remote / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\nexit 1\n"), hook.chmod(0o755)
    hand_append(clones.all[0], "- Dog in the yard\n")
    with pytest.raises(BrainError, match="refused the push"):
        clones.all[0].sync()


def test_a_remote_is_a_name_or_an_address_and_never_an_option(clones_of, workspace_with):
    clones = clones_of(number=1)
    assert clones.all[0].sync(str(clones.remote)).status == "synced"
    for name in ("backup", "--upload-pack=/bin/true"):
        with pytest.raises(NotFound, match="there is no remote"):
            clones.all[0].sync(name)
    stranger = workspace_with({"a.md": "- Another tenant's\n"})
    stranger.edit([Create("b")])
    with pytest.raises(BrainError, match="never part of"):
        stranger.sync(str(clones.remote))


@pytest.mark.parametrize("branch", ["main", "master"])
def test_a_fresh_workspace_joins_a_remote(clones_of, workspace_with, branch):
    clones, fresh = clones_of(number=1), workspace_with()
    git(clones.remote, "branch", "-M", "main", branch)
    assert fresh.sync(str(clones.remote)).status == "synced"
    assert SHUTOFF in texts(fresh)


def test_broken_settings_and_a_persons_own_files_stop_a_sync_with_nothing_changed(clones_of):
    a, b = clones_of().all
    (a.path / "run.py").write_text("theirs\n"), (b.path / "run.py").write_text("mine\n")
    git(a, "add", "run.py"), git(a, "commit", "-qm", "A script"), a.sync()
    with pytest.raises(BrainError, match=r"run\.py: the remote changes this file"):
        b.sync()
    (b.path / "run.py").unlink()
    (a.path / "brain.toml").write_text("format = 9\n")
    git(a, "commit", "-qam", "Upgrade"), git(a, "push", "-q")
    with pytest.raises(BrainError, match=r"on origin, brain\.toml:1: this workspace has format 9"):
        b.sync()
    assert SHUTOFF in texts(b)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_a_plain_git_pull_merges_by_entry(clones_of, how):
    a, b = clones_of().all
    hand_edit(a, "the dryer", "the washer")
    a.edit([Add(DOC, "Quirks", "Dog in the yard")]), a.sync()
    hand_edit(b, "the dryer.\n", "the boiler.\n- Cat on the roof\n")
    git(b, "commit", "-qam", "Mine"), git(b, "pull", "-q", how, "--no-edit")
    assert len(texts(b)) == 5 and "<<<" not in file_of(b).read_text()
    assert origins(b)["Dog in the yard"] == "inferred"
    assert len(b.proposals()) == (how == "--no-rebase")


@pytest.mark.slow
def test_after_a_plain_git_pull_a_hand_line_beats_a_machines(clones_of):
    clones = clones_of()
    a, b = clones.all
    a.edit([Replace(shared_machine_line(clones), "Bins go out on Friday")]), a.sync()
    hand_edit(b, "Monday", "Tuesday")
    git(b, "commit", "-qam", "Mine"), git(b, "pull", "-q", "--no-rebase", "--no-edit")
    assert texts(b)[2:] == ["Bins go out on Tuesday"]
    assert "Friday" in b.proposals()[0].question


@pytest.mark.slow
def test_the_audit_reads_a_merged_history(pair, clock):
    a, b, clones = pair
    made = a.edit([Add(DOC, "Quirks", "Dog in the yard")], author="Dispatcher").commit
    clock.advance(hours=1)
    b.edit([Add(DOC, "Quirks", "Cat on the roof")], "human", author="Noor")
    clones.settle()
    authors = {line.text: line.author for line in b.blame(DOC)[2:]}
    assert authors == {"Dog in the yard": "Dispatcher", "Cat on the roof": "Noor"}
    b.undo(made)
    assert texts(b)[2:] == ["Cat on the roof"]
    assert b.doctor().problems == ()


@pytest.mark.slow
def test_watch_syncs_on_its_own(clones_of, monkeypatch):
    monkeypatch.setattr(saves, "LOOK_SECONDS", 0.1)
    a, b = clones_of().all
    a.edit([Add(DOC, "Quirks", "Dog in the yard")]), a.sync()
    b.configure("sync.seconds", "60")
    news = next(news for news in b.watch(threading.Event()) if isinstance(news, Synced))
    assert (news.pulled, texts(b)[2:]) == (1, ["Dog in the yard"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "field", "value", "order"),
    [("", "user", "ann", 1), ("", "sensitivity", "sensitive", -1), ("user: ann\n", "user", None, 1)],
)
def test_a_change_of_readers_does_not_follow_a_document_into_another(clones_of, header, field, value, order):
    clones = clones_of({f"{doc}.md": f"---\n{header}---\n## Notes\n- About the {doc}\n" for doc in ("shed", "yard")})
    a, b = clones.all[::order]
    before = a.read("yard")
    a.edit([SetField("shed", field, value)], source="human")
    a.edit([Add("shed", "Notes", "Has a loft")])
    b.merge("shed", "yard")
    clones.settle()
    assert (b.read("yard").user, b.read("yard").sensitivity) == (before.user, before.sensitivity)
    assert (texts(b, "shed"), texts(b, "yard")) == (["About the shed", "Has a loft"], ["About the yard"])
    assert getattr(b.read("shed"), field) == value and not b.proposals()
    assert origins(b, "shed")["Has a loft"] == "inferred"
