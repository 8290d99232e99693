import os
from contextlib import suppress

import pytest
import steps
from erase_support import SECRET, assert_gone
from steps import at, before_steps, copies, die, git_locks, state, was_killed
from support import DOC, FILES, fact, git, hand_append, texts

from brain import Add, BrainError, Workspace

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")]
GIT_WRITES = ("fast-import", "update-ref", "update-index", "write-tree", "repack", "prune")
MAY_FAIL = (*GIT_WRITES, "save", "replace", "exchange")
CHANGES = (*MAY_FAIL, "link", "unlink", "mkdir", "write_bytes")


def erase(ws):
    return ws.erase(text=SECRET)


@pytest.fixture
def root(workspace_with, monkeypatch):
    """A closed workspace with the secret in a file, a branch and the live journal, and an uncommitted edit."""
    steps.hurry(monkeypatch)
    ws = workspace_with(FILES, "general")
    ws.edit([Add(DOC, "Quirks", SECRET), Add(DOC, "Quirks", "Bins on Monday")])
    git(ws, "branch", "side")
    fact(ws, f"Ask {SECRET}")
    fact(ws, "Lift is slow")
    hand_append(ws, "- Gate sticks\n")
    ws.close()
    return ws.path


def memory(ws):
    return state(ws), ws._handle.read(
        ws._access, lambda snapshot: sorted(o.text for o in snapshot.observations.pending())
    )


def check_mended(root, clock, old):
    """Say whether the workspace is in the new state; it is in the old one if not, and takes writes."""
    new = [line for line in old[0] if line[1] != SECRET], ["Lift is slow"]
    with Workspace.open(root, clock) as ws:
        found = memory(ws)
        assert found in (old, new)
        assert ws.edit([Add(DOC, "Quirks", "Later")]).status == "applied"
    assert git_locks(root) == [] and not (root / ".brain/erase").exists()
    if found == new:
        assert_gone(root, "quokka")
    return found == new


@pytest.fixture
def old(root, clock):
    with Workspace.open(root, clock) as ws:
        return memory(ws)


def changes(act, seen, wanted):
    """Leave out the steps that only read or sync: to stop there is to stop at the next one."""

    def step(_, name, arguments):
        if name in wanted:
            seen.append(name)
            act(len(seen) - 1, name, arguments)

    return step


def die_with_git(name, arguments):
    if "HEAD" in arguments:
        steps.kill_git(name, arguments)
    die()


def test_a_kill_at_any_step_leaves_the_old_state_or_the_new(root, clock, old):
    outcomes = []
    for step, copy in copies(root):
        if not was_killed(copy, clock, erase, changes(at(step, die_with_git), [], CHANGES)):
            break
        outcomes.append(check_mended(copy, clock, old))
    assert outcomes == sorted(outcomes) and set(outcomes) == {False, True}


def test_a_failure_of_git_or_of_replacing_a_file_is_never_reported_as_success(root, clock, old):
    for step, copy in copies(root):
        done, seen = None, []
        failing = changes(steps.fail_at(step), seen, MAY_FAIL)
        with Workspace.open(copy, clock) as ws, before_steps(failing), suppress(BrainError):
            done = erase(ws)
        if done:
            assert_gone(copy, "quokka")
        check_mended(copy, clock, old)
        if step >= len(seen):
            break
    assert done and "prune" in seen


def killed_at(root, clock, step):
    assert was_killed(root, clock, erase, lambda _, name, arguments: name == step and die())


def test_what_came_between_a_kill_and_the_recovery_is_kept(root, clock):
    killed_at(root, clock, "update-ref")
    with Workspace.open(root, clock) as ws:
        hand_append(ws, "- Roof is new\n")
        fact(ws, "Dog in the yard")
        assert was_killed(root, clock, state, lambda _, name, arguments: name == "repack" and die())
        assert texts(ws)[-3:] == ["Bins on Monday", "Gate sticks", "Roof is new"]
        assert memory(ws)[1] == ["Dog in the yard", "Lift is slow"]
    assert_gone(root, "quokka")


def test_a_killed_erasure_gives_way_to_a_commit_on_the_old_history(root, clock, old):
    killed_at(root, clock, "update-ref")
    git(root, "commit", "-am", "Mine")
    assert not check_mended(root, clock, old)
    assert "Mine" in git(root, "log", "--format=%s")
