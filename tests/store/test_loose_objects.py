"""A commit that is written in this process is the one that git would write."""

import os
import stat

import pytest
from steps import at, before_steps, copies, die, fail_at, was_killed
from support import git

from brain import Add, BrainError, Workspace
from brain.store import files, objects
from brain.store.git import Git

HEADING = objects.CommitHeader(
    "author Zoë <zoe@brain.invalid> 1 -0330\ncommitter brain <brain@brain.invalid> 1 +0000\n".encode(), b"Change\n"
)
START = {"a.md": "- a\n", "a/b.md": "- b\n", "a-b/c.md": "- c\n", "x/same.md": "- s\n", "y/same.md": "- s\n"}


def add(ws, text="Quokkas visit"):
    return ws.edit([Add("a", "Notes", text)])


def partial_objects(root):
    return list((root / ".git/objects").rglob("tmp_*"))


@pytest.mark.parametrize("is_packed", [False, True])
def test_the_ids_are_those_that_git_gives(workspace_with, is_packed):
    ws = workspace_with(START)
    if is_packed:
        git(ws, "gc", "--quiet")
    repository = Git(ws.path)
    head = repository.head()
    for parent, contents in [
        (head, {}),
        (None, {}),
        (None, {"new/deep/er.md": b"", "gone.md": None}),
        (head, {"a.md": b"- A\r\n", "a0.md": b"\0", 'é "q"\n/\udcff.md': b"1", "run.sh": b"#!"}),
        (head, {"a/b.md": None, "nowhere/none.md": None}),
        (head, {"a": b"a file for a folder"}),
        (head, {"a.md/inner.md": b"a folder for a file"}),
        (head, {"a.md": None, "a.md/inner.md": b"1", "a/b.md": None, "a": b"2"}),
        (head, {"a.md/inner.md": None}),
        (head, {"x/one.md": b"1", "y/two.md": b"2"}),
        (head, dict.fromkeys(objects.tree(repository, head))),
    ]:
        ours = objects._store_loose(repository, parent, HEADING, contents, {"run.sh"})
        git(ws, "rev-list", "--objects", "--quiet", ours[0])
        assert ours == objects.store_commit(repository, [parent] if parent else [], HEADING, contents, {"run.sh"})
    git(ws, "fsck", "--strict")


def test_each_new_object_is_synced_and_read_only(workspace_with, monkeypatch):
    ws, synced = workspace_with(START), set()
    before = set(ws.path.glob(".git/objects/??/*"))
    monkeypatch.setattr(files, "sync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    add(ws)
    new = [file.stat() for file in set(ws.path.glob(".git/objects/??/*")) - before]
    assert len(new) == 3
    assert all(status.st_ino in synced and not status.st_mode & 0o222 for status in new)
    assert git(ws, "status", "--porcelain") == ""


def test_a_shared_repository_gets_the_modes_that_it_asks_for(workspace_with):
    ws = workspace_with(START)
    git(ws, "config", "core.sharedRepository", "0660")
    commit = add(ws).commit
    assert stat.S_IMODE((ws.path / ".git/objects" / commit[:2] / commit[2:]).stat().st_mode) == 0o440


def test_compression_follows_the_setting(workspace_with):
    ws = workspace_with(START)
    git(ws, "config", "core.compression", "0")
    commit = add(ws).commit
    assert b"Brain-Source" in (ws.path / ".git/objects" / commit[:2] / commit[2:]).read_bytes()


def test_a_clone_that_borrows_its_objects_takes_writes(workspace_with, tmp_path):
    git(workspace_with(START), "clone", "--quiet", "--shared", ".", str(tmp_path / "borrower"))
    with Workspace.open(tmp_path / "borrower") as ws:
        assert add(ws).status == "applied"
        git(ws, "fsck", "--strict")


def test_a_damaged_tree_is_reported_and_nothing_is_committed(workspace_with):
    ws = workspace_with(START)
    head, tree = git(ws, "rev-parse", "HEAD", "HEAD:a").split()
    file = ws.path / ".git/objects" / tree[:2] / tree[2:]
    file.unlink()
    file.write_bytes(b"damage")
    with pytest.raises(BrainError, match="git"):
        ws.edit([Add("a/b", "Notes", "Quokkas visit")])
    assert Git(ws.path).head() == head


@pytest.mark.slow
def test_a_kill_or_an_error_among_the_objects_leaves_no_partial_one(workspace_with, clock):
    first = workspace_with(START)
    first.close()
    met = 0
    for step, root in copies(first.path):
        assert was_killed(root, clock, add, at(step, die), lambda name: name == "replace", whole=())
        if not (partial := partial_objects(root)) and met:
            break
        met += bool(partial)
        with Workspace.open(root, clock) as ws:
            with pytest.raises(BrainError), before_steps(fail_at(step), lambda name: name == "replace", whole=()):
                add(ws, "Wombats visit")
            assert add(ws).status == "applied"
            assert (partial_objects(root), git(ws, "status", "--porcelain")) == ([], "")
            git(ws, "fsck", "--strict")
    assert met == 3
