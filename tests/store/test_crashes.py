import os
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import steps
from steps import at, before_steps, copies, die, die_with_git, git_locks, state, was_killed
from support import DOC, FILES, entry, fact, file_of, git, hand_append, hand_edit, texts

from brain import Add, BrainError, Busy, Create, Rename, Workspace
from brain.store import files

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")]


def add(ws):
    return ws.edit([Add(DOC, "Quirks", "Dog in the yard")])


def reshape(ws):
    ws.edit(
        [Create("vendors/new/key", "Key"), Add(DOC, "Quirks", "Dog in the yard"), Rename("vendors/bug", "vendors/pest")]
    )


def observe(ws):
    fact(ws, "Roof is new", id="roof")


WRITES = {"edit": add, "several files": reshape, "consolidation": Workspace.consolidate, "observation": observe}


@pytest.fixture
def root(workspace_with, monkeypatch):
    """A closed workspace with lines of a person's and of a machine's, and a pending fact."""
    steps.hurry(monkeypatch)
    ws = workspace_with(FILES, "general")
    ws.edit([Create("vendors/bug", "Bug"), Add("Bug", "Notes", "Open on Sunday"), Add(DOC, "Quirks", "Bins on Monday")])
    fact(ws, "Lift is slow")
    ws.close()
    return ws.path


def memory(ws):
    return state(ws), ws._handle.read(ws._access, lambda snapshot: [o.text for o in snapshot.observations.pending()])


def old_and_new(root, clock, write):
    with Workspace.open(next(copies(root))[1], clock) as ws:
        old = memory(ws)
        write(ws)
        assert memory(ws) != old
        return old, memory(ws)


def check_mended(root, clock, allowed):
    """The workspace is in an allowed state, and still is once a write has committed whatever looks like a person's."""
    with Workspace.open(root, clock) as ws:
        found = memory(ws)
        assert found in allowed
        assert ws.edit([Create("later")]).status == "applied"
        assert memory(ws) == found
    assert git_locks(root) == []
    assert git(root, "status", "--porcelain", "--", ":(exclude)_journal") == ""
    return allowed.index(found)


@pytest.mark.parametrize("disk_is_full", [False, True])
@pytest.mark.parametrize("name", WRITES)
def test_a_failure_at_any_step_leaves_the_old_state_or_the_new(root, clock, name, disk_is_full):
    fault, counts = (steps.fill_disk_at, steps.needs_room) if disk_is_full else (steps.fail_at, steps.writes)
    old, new = old_and_new(root, clock, WRITES[name])
    for step, copy in copies(root):
        allowed = [old, new]
        with Workspace.open(copy, clock) as ws, before_steps(fault(step), counts) as taken, suppress(BrainError):
            WRITES[name](ws)
            allowed = [new]
        check_mended(copy, clock, allowed)
        if step >= len(taken):
            break
    assert step > 2


@pytest.mark.parametrize("name", WRITES)
def test_a_kill_at_any_step_leaves_the_old_state_or_the_new(root, clock, name):
    allowed = old_and_new(root, clock, WRITES[name])
    outcomes = []
    # An observation's last step is its sync.
    counts = steps.writes if name == "observation" else steps.leaves_a_trace
    for step, copy in copies(root):
        if not was_killed(copy, clock, WRITES[name], at(step, die_with_git), counts):
            break
        outcomes.append(check_mended(copy, clock, allowed))
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}


def on(wanted, act):
    return lambda number, name, arguments: name == wanted and act(name, arguments)


def test_a_kill_while_a_hand_edit_is_committed_leaves_it_the_persons(root, clock):
    with Workspace.open(root, clock) as ws:
        hand_append(ws, "- Gate sticks\n")
        allowed = [memory(ws)]
    assert (DOC, "Gate sticks", "hand") in allowed[0][0]
    for step, copy in copies(root):
        if not was_killed(copy, clock, lambda ws: ws.edit([]), at(step, die_with_git)):
            break
        check_mended(copy, clock, allowed)


@pytest.mark.parametrize(("fault", "write"), [("kill", reshape), ("failure", add)])
def test_a_recovery_that_is_cut_short_at_any_step_is_finished_by_the_next(root, clock, fault, write):
    _, new = old_and_new(root, clock, write)
    assert was_killed(root, clock, write, on("update-ref", die_with_git))
    for step, copy in copies(root):
        if fault == "kill":
            cut = was_killed(copy, clock, Workspace.documents, at(step, die_with_git))
        else:
            with Workspace.open(copy, clock) as ws, before_steps(steps.fail_at(step)) as taken, suppress(BrainError):
                ws.documents()
            cut = step < len(taken)
        check_mended(copy, clock, [new])
        if not cut:
            break
    assert step > 8


def test_a_kill_of_any_git_process_alone_is_survived(root, clock):
    old, new = old_and_new(root, clock, reshape)

    def kill(name, arguments):
        steps.kill_git(name, arguments)
        arguments[0].run("-c", "alias.end=!kill -9 $PPID", "end")

    def is_git(name):
        return not hasattr(os, name) and name not in ("exchange", "write_bytes", "save")

    for step, copy in copies(root):
        allowed = [old, new]
        with Workspace.open(copy, clock) as ws, before_steps(at(step, kill), is_git) as taken, suppress(BrainError):
            reshape(ws)
            allowed = [new]
        assert git_locks(copy) == []
        check_mended(copy, clock, allowed)
        if len(taken) <= step:
            break
    assert "update-ref" in taken


def test_a_kill_between_the_two_renames_of_a_portable_swap_keeps_a_save(root, clock, monkeypatch):
    monkeypatch.setattr(files, "_atomic_exchange", lambda: None)

    def act(number, name, arguments):
        if name == "exchange":
            with arguments[1].open("a") as stream:
                stream.write("- Gate sticks\n")
        elif name == "replace" and str(arguments[0]).endswith(".displaced"):
            die()

    assert was_killed(root, clock, add, act)
    with Workspace.open(root, clock) as ws:
        assert texts(ws)[3:] == ["Gate sticks", "Dog in the yard"]


def test_after_a_kill_in_mid_commit_the_next_write_and_a_persons_git_commit_both_work(root, clock):
    assert was_killed(root, clock, add, on("update-ref", die_with_git))
    assert git_locks(root) == ["HEAD.lock", "main.lock"]
    with Workspace.open(root, clock) as ws:
        assert ws.edit([Add(DOC, "Quirks", "Roof is new")]).status == "applied"
        hand_append(ws, "- Gate sticks\n")
        git(ws, "commit", "-qam", "Mine")
        assert [e.origin for e in ws.read(DOC).entries[3:]] == ["inferred", "inferred", "hand"]
    git(root, "fsck", "--strict")


@pytest.mark.parametrize("all_files", [True, False])
def test_a_persons_git_commit_between_a_kill_and_its_recovery_takes_no_machine_line(root, clock, all_files):
    seen = set()
    for step, copy in copies(root):
        if not was_killed(copy, clock, add, at(step, die)):
            break
        if git_locks(copy):
            continue
        with Workspace.open(copy, clock) as ws:
            hand_append(ws, "- Gate sticks\n")
            git(ws, "commit", "-qm", "Mine", "--all" if all_files else "--allow-empty")
            ws.edit([])
            lines = tuple(sorted((e.text, e.origin) for e in ws.read(DOC).entries[3:]))
        seen.add(lines)
    assert seen == {(("Gate sticks", "hand"),), (("Dog in the yard", "inferred"), ("Gate sticks", "hand"))}


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/main.lock"])
def test_recovery_leaves_somebody_elses_lock_and_a_reader_does_not_wait_for_it(root, clock, lock, monkeypatch):
    assert was_killed(root, clock, add, on("exchange", die))
    (root / ".git" / lock).touch()
    with Workspace.open(root, clock) as ws:
        with monkeypatch.context() as patch:
            patch.setattr("time.sleep", lambda _: pytest.fail("a reader waited"))
            assert entry(ws, "Dog").origin == "inferred"
        with pytest.raises(Busy, match="another program holds"):
            ws.edit([Create("later")])
        (root / ".git" / lock).unlink()
        assert ws.edit([Create("later")]).status == "applied"


def test_a_lock_that_a_persons_git_takes_just_ahead_of_ours_stays(root, clock):
    take = on("update-ref", lambda *_: (root / ".git/HEAD.lock").touch())
    with Workspace.open(root, clock) as ws, before_steps(take), pytest.raises(Busy):
        add(ws)
    assert git_locks(root) == ["HEAD.lock"]


def test_a_recovery_killed_long_after_the_write_has_its_locks_cleared_too(root, clock):
    _, new = old_and_new(root, clock, add)
    assert was_killed(root, clock, add, on("update-ref", die))
    for file in (*root.glob(".brain/write/*"), *root.glob(".git/brain-*")):
        os.utime(file, (1, 1))
    assert was_killed(root, clock, Workspace.documents, on("update-ref", die_with_git))
    check_mended(root, clock, [new])


def test_recovery_does_not_move_the_branch_under_a_merge(root, clock):
    git(root, "switch", "-qc", "side")
    git(root, "commit", "-qm", "Side", "--allow-empty")
    git(root, "switch", "-q", "main")
    assert was_killed(root, clock, add, on("update-ref", die))
    git(root, "merge", "--no-ff", "--no-commit", "side")
    head = git(root, "rev-parse", "HEAD")
    with Workspace.open(root, clock) as ws:
        assert "Dog in the yard" not in texts(ws)
        with pytest.raises(Busy, match="merge is in progress"):
            add(ws)
        assert git(root, "rev-parse", "HEAD") == head
        git(root, "commit", "-qm", "Merge")
        assert add(ws).status == "applied"


def test_a_file_put_in_the_way_of_an_interrupted_write_blocks_nothing(root, clock):
    assert was_killed(root, clock, reshape, on("update-ref", die))
    (root / "vendors/new").write_text("mine")
    with Workspace.open(root, clock) as ws:
        assert ws.edit([Create("later")]).status == "applied"
    assert (root / "vendors/new").read_text() == "mine"


def test_a_hand_edit_to_the_very_line_of_an_interrupted_write_stands(root, clock):
    assert was_killed(root, clock, lambda ws: ws.edit([Add(DOC, "Quirks", "Dog")]), on("update-index", die))
    with Workspace.open(root, clock) as ws:
        hand_edit(ws, "Dog", "Cat")
        ws.edit([])
        assert [(e.text, e.origin) for e in ws.read(DOC).entries[3:]] == [("Cat", "hand")]


@pytest.mark.parametrize("torn", [b'{"id": "x", "text": "Half', b"\0" * 40, '{"text": "é'.encode()[:-1]])
@pytest.mark.parametrize("then", ["observe", "consolidate"])
def test_a_torn_journal_line_mends_itself(root, clock, torn, then):
    with Workspace.open(root, clock) as ws:
        (segment,) = root.glob("_journal/*/*.jsonl")
        segment.write_bytes(segment.read_bytes() + torn)
        assert ws.search("lift")[0].text == "Lift is slow"
        applied = ws.consolidate().applied if then == "consolidate" else 0
        observe(ws)
        assert applied + ws.consolidate().applied == 2
        assert ws.lint() == []
    assert torn not in segment.read_bytes()


def scramble(file):
    """Keep the first page, so that the file still opens."""
    data = file.read_bytes()
    file.write_bytes(data[:4096] + random.Random(1).randbytes(len(data) - 4096))


DAMAGE = {
    "deleted": Path.unlink,
    "folder deleted": lambda file: shutil.rmtree(file.parent),
    "emptied": lambda file: file.write_bytes(b""),
    "cut": lambda file: os.truncate(file, 10_000),
    "overwritten": lambda file: file.write_bytes(b"not a database" * 999),
    "scrambled": scramble,
}


@pytest.mark.parametrize("while_open", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_mends_itself(root, clock, damage, while_open):
    with Workspace.open(root, clock) as ws:
        before = memory(ws), ws.search("bins")
        if not while_open:
            ws.close()
        DAMAGE[damage](next(root.glob(".brain/cache/*.db")))
        assert (memory(ws), ws.search("bins")) == before
        assert ws.consolidate().applied == 1
        assert file_of(ws).read_text().count("Lift is slow") == 1
    with Workspace.open(root, clock) as ws:
        assert entry(ws, "Lift").origin == "stated"


def test_kills_at_random_moments_lose_nothing_that_was_acknowledged():
    command = [sys.executable, Path(__file__).parents[2] / "benchmarks/kills.py", "--kills", "8", "--longest", "0.25"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
