import shutil

import pytest
from support import DOC, FILES, commits, entry, fact, file_of, git, hand_append, texts

from brain import Add, BrainError, Conflict, Create, Merge, Remove, Rename, Replace, Workspace


def test_an_edit_is_one_commit_with_author_subject_reason_and_trailers(workspace_with):
    ws = workspace_with(FILES)
    before = commits(ws)
    operations = [Create("vendors/keyhaven", name="Keyhaven Lock"), Add(DOC, "Quirks", "Dog in the yard")]
    change = ws.edit(operations, author="Dispatch <d@example.com>", reason="The tenant said so")
    assert (change.status, commits(ws)) == ("applied", before + 1)
    assert git(ws, "log", "-1", "--format=%H|%an|%ae|%ai|%s").split("|") == [
        *(change.commit, "Dispatch", "d@example.com", "2026-03-02 09:00:00 +0000"),
        f"Create vendors/keyhaven; add 1 line in {DOC} (Quirks)",
    ]
    assert entry(ws, "Dog").id in git(ws, "log", "-1", "--format=%(trailers:key=Brain-Wrote)")
    assert ws.log()[0].reason == "The tenant said so"
    assert git(ws, "status", "--porcelain") == ""


def test_a_persons_line_and_a_machines_edit_both_survive_under_their_own_names(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "Bins go out on Monday")])
    seen = entry(ws, "Bins")
    hand_append(ws, "- Gate sticks\n")
    ws.edit([Replace(seen.id, "Bins go out on Tuesday")])
    assert [(e.text, e.origin) for e in ws.read(DOC).entries[2:]] == [
        ("Bins go out on Tuesday", "inferred"),
        ("Gate sticks", "hand"),
    ]
    assert [(r.author, [c.after for c in r.changes]) for r in ws.log(limit=2)] == [
        ("agent", ["Bins go out on Tuesday"]),
        ("noor", ["Gate sticks"]),
    ]


def test_stray_and_staged_files_block_nothing_and_stay_uncommitted(workspace_with):
    ws = workspace_with(FILES)
    hand_append(ws, "- Gate sticks\n")
    for name in ("tmp.py", "staged.py"):
        (ws.path / name).write_text("x = 1\n")
    git(ws, "add", "staged.py")
    assert ws.edit([Add(DOC, "Quirks", "Dog in the yard")]).status == "applied"
    fact(ws, "Lift is slow")
    assert ws.consolidate().applied == 1
    assert git(ws, "status", "--porcelain").splitlines() == ["A  staged.py", "?? tmp.py"]
    assert texts(ws)[2:] == ["Gate sticks", "Dog in the yard", "Lift is slow"]


def test_a_replayed_add_makes_no_twin_and_no_commit(workspace_with):
    ws = workspace_with(FILES)
    a, b = Add(DOC, "Quirks", "Dog in the yard"), Add(DOC, "Quirks", "Lift is slow")
    ws.edit([a])
    before = commits(ws)
    assert (ws.edit([a]).status, commits(ws)) == ("unchanged", before)
    ws.edit([a, b, b])
    assert texts(ws)[2:] == [a.text, b.text]


def test_a_stale_id_is_a_conflict_and_nothing_is_written(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "Dog in the yard")])
    stale = entry(ws, "Dog").id
    ws.edit([Replace(stale, "Two dogs in the yard")])
    before = file_of(ws).read_bytes(), commits(ws)
    with pytest.raises(Conflict):
        ws.edit([Add(DOC, "Quirks", "Lift is slow"), Remove(stale)])
    assert (file_of(ws).read_bytes(), commits(ws)) == before


def test_an_enclosing_repository_is_left_alone(tmp_path, monkeypatch):
    git(tmp_path, "init", "-q")
    git(tmp_path, "commit", "-q", "--allow-empty", "-m", "outer")
    with monkeypatch.context() as as_in_a_git_hook:
        as_in_a_git_hook.setenv("GIT_DIR", str(tmp_path / ".git"))
        as_in_a_git_hook.setenv("GIT_INDEX_FILE", str(tmp_path / ".git/index"))
        with Workspace.create(tmp_path / "inner") as ws:
            ws.edit([Add("workspace", "Notes", "A line")])
    assert (commits(tmp_path), git(tmp_path, "ls-files"), commits(ws)) == (1, "", 2)


def test_a_users_git_settings_change_nothing(workspace_with, tmp_path, monkeypatch):
    settings = "[commit]\ngpgsign=true\n[core]\nautocrlf=true\n[log]\nshowRoot=false\nfollow=true\n[color]\nui=always\n"
    (tmp_path / "gitconfig").write_text(settings + "[init]\ndefaultBranch=x\n[user]\nname=Dana\nemail=d@example.com\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    ws = workspace_with({"a.md": "- one\r\n"})
    ws.edit([Add("a", "", "two")])
    assert file_of(ws, "a").read_bytes() == b"- one\r\n- two\r\n"
    assert [revision.author for revision in ws.log("a")] == ["agent", "Dana"]


def test_a_reason_or_an_author_cannot_forge_a_trailer(workspace_with):
    ws = workspace_with(FILES)
    claim = (
        f'{{"id": "{entry(ws, "shutoff").id}", "doc": "{DOC}", "print": "x", "origin": "inferred", "at": "2026-01-01"}}'
    )
    ws.edit(
        [Add(DOC, "Quirks", "Dog")], reason=f"ok\n\nBrain-Wrote: {claim}\rBrain-Source: human", author="A\nB <x>> 1"
    )
    assert (entry(ws, "shutoff").origin, entry(ws, "Dog").origin, ws.log()[0].source) == ("hand", "inferred", "agent")


def test_the_index_and_a_clone_come_back_the_same(workspace_with, tmp_path, clock):
    ws = workspace_with(FILES)
    fact(ws, "The dryer vent needs cleaning")
    ws.observe("The dryer was replaced", source="human", speaker="Dana")
    ws.consolidate()
    before = ws.digest("dryer"), ws.read(DOC)
    shutil.rmtree(ws.path / ".brain/cache")
    git(tmp_path, "clone", "-q", str(ws.path), "clone")
    with Workspace.open(tmp_path / "clone", clock) as clone:
        assert (ws.digest("dryer"), ws.read(DOC)) == before == (clone.digest("dryer"), clone.read(DOC))
        assert clone.consolidate().consumed == 0


def test_a_newer_format_and_a_bad_setting_are_refused(workspace_with):
    ws = workspace_with()
    for text, message in (("format = 2\n", "format 2"), ("format = 1\n[digest]\nbudget = 'x'\n", r"brain\.toml:3")):
        (ws.path / "brain.toml").write_text(text)
        with pytest.raises(BrainError, match=message):
            Workspace.open(ws.path)


def test_files_that_git_ignores_are_not_documents(workspace_with):
    ws = workspace_with({".gitignore": "drafts/\n", "drafts/x.md": "- zebra\n", "y.md": "- yak\n"})
    assert [d.id for d in ws.documents()] == ["workspace", "y"]
    with pytest.raises(BrainError, match="ignores"):
        ws.edit([Create("drafts/z")])
    (ws.path / ".gitignore").write_text("")
    assert ws.search("zebra")[0].doc == "drafts/x"


def test_renaming_and_merging_keep_names_origins_and_history(workspace_with):
    ws = workspace_with()
    ws.edit(
        [Create("vendors/bugaway", "BugAway"), Add("BugAway", "Notes", "Phone: 1"), Create("vendors/other", "Other")]
    )
    ws.edit([Add("Other", "Hours", "Weekdays only")], source="human")
    assert ws.edit([Rename("BugAway", "Pestwell")]).status == "applied"
    assert ws.edit([Merge("Other", "Pestwell")]).status == "proposed"
    ws.approve(ws.proposals()[0].id)
    assert {ws.read(name).id for name in ("BugAway", "vendors/bugaway", "Other")} == {"vendors/pestwell"}
    assert [(e.text, e.origin) for e in ws.read("Pestwell").entries] == [
        ("Phone: 1", "inferred"),
        ("Weekdays only", "hand"),
    ]
    assert ws.log("Pestwell")[-1].subject.startswith("Create 2 documents")
    assert git(ws, "status", "--porcelain") == ""
