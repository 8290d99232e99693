"""Git 3's defaults: refs in a reftable, and SHA-256 ids. Git 2.45 and later take them from the environment."""

import subprocess

import pytest
from clones import places_holding
from support import ALDER, DOC, FILES, entry, git, hand_append, hand_edit, texts

from brain import Add, BrainError, Workspace
from brain.store import git_locks, reflog
from brain.store.git import Git, GitKilled
from brain.store.remote import Refused, clone

REFTABLE, SHA256 = "--ref-format=reftable", "--object-format=sha256"
SECRET = "the spare key is under the heron"


@pytest.fixture(autouse=True)
def git_3(isolated, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")


def init(folder, *options):
    folder.mkdir()
    if subprocess.run(["git", "init", "-q", "-b", "main", *options], cwd=folder, capture_output=True).returncode:
        pytest.skip(f"this git does not know {options}")
    return folder


@pytest.fixture
def made_by_hand(tmp_path, workspace_with):
    def make(*options):
        init(tmp_path / "ws", *options)
        return workspace_with(FILES)

    return make


@pytest.fixture
def with_a_clone(workspace_with, tmp_path, clock):
    """A workspace of ours, and a clone that a person made with `git clone`, both synced through a reftable."""
    remote = init(tmp_path / "remote.git", "--bare", REFTABLE, "--object-format=sha1")
    ours = workspace_with({f"{DOC}.md": f"{ALDER}- {SECRET}\n"})
    git(ours, "remote", "add", "origin", remote)
    ours.sync()
    git(tmp_path, "clone", "-q", "--no-local", remote, "clone")
    with Workspace.open(tmp_path / "clone", clock) as theirs:
        assert Git(theirs.path).has_reftable
        yield ours, theirs, remote


def test_a_workspace_of_ours_can_be_erased_whatever_gits_defaults(workspace_with):
    ws = workspace_with({f"{DOC}.md": f"{ALDER}- {SECRET}\n"})
    assert ws.erase(text=SECRET).status == "erased"
    ws.edit([Add(DOC, "Quirks", "Bins go out on Monday")], source="human")
    assert places_holding(ws, SECRET) == []


@pytest.mark.parametrize("options", [(SHA256,), (REFTABLE, SHA256)], ids=" ".join)
def test_a_repository_made_by_hand_is_read_and_written(made_by_hand, options):
    ws = made_by_hand(*options)
    hand_append(ws, "- The lift is slow.\n")
    change = ws.edit([Add(DOC, "Quirks", "Bins go out on Monday")], source="agent")
    assert change.commit == git(ws, "rev-parse", "HEAD") and "Monday" in ws.digest("bins at Alder").text
    ws.undo(change.commit)
    assert texts(ws)[-1] == "The lift is slow."
    assert ws.doctor().problems == () and git(ws, "status", "--porcelain") == ""


def test_a_reftable_is_asked_again_only_when_it_has_changed(made_by_hand, monkeypatch):
    ws = made_by_hand(REFTABLE)
    repository = Git(ws.path)
    first = repository.head()
    with monkeypatch.context() as patch:
        patch.setattr(Git, "start", None)
        assert (repository.head(), repository.branch()) == (first, "refs/heads/main")
    git(ws, "switch", "-qc", "trial"), git(ws, "commit", "--allow-empty", "-m", "Try")
    assert (repository.head(), repository.branch()) == (git(ws, "rev-parse", "HEAD"), "refs/heads/trial")
    git(ws, "switch", "-q", "--detach", first)
    assert (repository.head(), repository.branch()) == (first, None)


def test_a_revert_that_is_under_way_in_a_reftable_is_an_obstacle(made_by_hand):
    ws = made_by_hand(REFTABLE)
    ws.edit([Add(DOC, "Quirks", "Bins go out on Monday")], source="agent")
    git(ws, "revert", "--no-commit", "HEAD")
    assert "revert is in progress" in git_locks.obstacle(Git(ws.path)).message


def test_a_persons_removal_outlasts_an_amend_in_a_reftable(made_by_hand):
    ws = made_by_hand(REFTABLE)
    ws.edit([Add(DOC, "Quirks", "Bins go out on Monday")], source="agent")
    hand_edit(ws, "- Bins go out on Monday\n", "")
    git(ws, "commit", "-qa", "--amend", "--allow-empty", "-m", "Nothing")
    assert ws.edit([Add(DOC, "Quirks", "Bins go out on Monday")], source="agent").status != "applied"


@pytest.mark.slow
def test_the_lock_that_our_killed_git_left_on_a_reftable_is_cleared(made_by_hand, monkeypatch):
    ws = made_by_hand(REFTABLE)
    run = Git.run

    def killed(self, *arguments, **options):
        if arguments[0] != "update-ref":
            return run(self, *arguments, **options)
        (ws.path / ".git/reftable/tables.list.lock").touch()
        raise GitKilled("git update-ref failed: killed")

    with monkeypatch.context() as patch, pytest.raises(GitKilled):
        patch.setattr(Git, "run", killed)
        ws.edit([Add(DOC, "Quirks", "Lost")], source="human")
    assert ws.edit([Add(DOC, "Quirks", "Kept")], source="human").status == "applied"


@pytest.mark.slow
def test_a_reftable_clone_syncs_and_follows_an_erasure_once_it_is_migrated(with_a_clone, brain_cli):
    ours, theirs, remote = with_a_clone
    ours.edit([Add(DOC, "Quirks", "Bins go out on Monday")], source="human")
    theirs.edit([Add(DOC, "Quirks", "The lift is slow")], source="human")
    assert [ws.sync().status for ws in (ours, theirs, ours)] == ["synced"] * 3
    assert texts(ours) == texts(theirs) and entry(ours, "lift") and entry(theirs, "Bins")
    assert [move.is_pull for move, _ in reflog.moves_changing(Git(theirs.path), f"{DOC}.md")] == [True, False]

    ours.erase(text=SECRET), ours.sync()
    head = git(theirs, "rev-parse", "HEAD")
    run = brain_cli("-w", theirs.path, "sync")
    assert run.exit_code == 1 and "git refs migrate" in run.stderr and git(theirs, "rev-parse", "HEAD") == head
    git(theirs, "refs", "migrate", "--ref-format=files")
    assert theirs.sync().status == "synced"
    assert [places_holding(where, SECRET) for where in (ours, theirs, remote)] == [[], [], []]


@pytest.mark.slow
def test_old_objects_go_from_a_reftable_clone_that_was_reset_to_an_erased_history(with_a_clone):
    from brain.store.erasure import drop_old_objects

    ours, theirs, _ = with_a_clone
    git(theirs, "commit", "--allow-empty", "-m", SECRET)
    ours.erase(text=SECRET), ours.sync()
    git(theirs, "fetch", "-q"), git(theirs, "reset", "-q", "--hard", "origin/main")
    drop_old_objects(Git(theirs.path))
    assert places_holding(theirs, SECRET) == []


@pytest.mark.parametrize("is_empty", [True, False])
def test_a_remote_with_other_ids_is_an_error_that_says_how_to_make_one(workspace_with, tmp_path, brain_cli, is_empty):
    remote = init(tmp_path / "remote", SHA256, *["--bare"] * is_empty)
    if not is_empty:
        git(remote, "commit", "--allow-empty", "-m", "Start")
        (tmp_path / "worker").mkdir()
        with pytest.raises(Refused, match="SHA-256"):
            clone(Git(tmp_path / "worker"), str(remote))
    run = brain_cli("-w", workspace_with(FILES).path, "sync", remote)
    assert run.exit_code == 1 and "git init --bare --object-format=sha1" in run.stderr


@pytest.mark.slow
def test_two_sha256_clones_sync(made_by_hand, tmp_path, clock):
    remote, first = init(tmp_path / "remote.git", "--bare", SHA256), made_by_hand(SHA256)
    git(first, "remote", "add", "origin", remote)
    first.sync()
    git(tmp_path, "clone", "-q", remote, "clone")
    with Workspace.open(tmp_path / "clone", clock) as second:
        first.edit([Add(DOC, "Quirks", "Bins go out on Monday")], source="agent")
        second.edit([Add(DOC, "Quirks", "The lift is slow")], source="agent")
        assert [ws.sync().status for ws in (first, second, first)] == ["synced"] * 3
        assert texts(first) == texts(second) and len(texts(first)) == 4


def test_a_fetch_that_fails_here_is_an_error(workspace_with, tmp_path):
    remote, ws = init(tmp_path / "remote.git", "--bare", "--object-format=sha1"), workspace_with(FILES)
    git(ws, "remote", "add", "origin", remote)
    ws.sync()
    git(ws, "update-ref", "-d", "refs/remotes/origin/main")
    git(ws, "update-ref", "refs/remotes/origin/main/in-the-way", "HEAD")
    with pytest.raises(BrainError, match="the fetch from origin failed"):
        ws.sync()


def test_a_remote_that_takes_no_key_of_ours_is_an_error(workspace_with, monkeypatch):
    monkeypatch.setenv("GIT_SSH_COMMAND", "echo 'git: Permission denied (publickey).' >&2; false")
    with pytest.raises(BrainError, match=r"refused to be read.*publickey"):
        workspace_with(FILES).sync("ssh://remote.invalid/memory")
