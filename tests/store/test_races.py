import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import steps
from steps import at, before_steps, copies, die, was_killed
from support import DOC, FILES, entry, fact, file_of, git, hand_append, hand_edit, texts

from brain import Add, Busy, Rename, Replace, Workspace
from brain.markdown.merge import merge
from brain.store import files, locks

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")]

ADDED = sorted((f"w{writer}n{n}", "inferred") for writer in range(8) for n in range(25))
BOTH = [("Dog in the yard", "inferred"), ("Gate sticks", "hand")]


@pytest.fixture
def ws(workspace_with, monkeypatch):
    steps.hurry(monkeypatch)
    return workspace_with(FILES, "general")


def add(ws):
    return ws.edit([Add(DOC, "Quirks", "Dog in the yard")])


def new_lines(ws):
    return sorted((entry.text, entry.origin) for entry in ws.read(DOC).entries[2:])


def add_25(root, writer):
    with Workspace.open(root) as ws:
        for n in range(25):
            assert ws.edit([Add(DOC, "Quirks", f"w{writer}n{n}")]).status == "applied"


def test_8_processes_adding_25_lines_each_leave_200(ws):
    ws.close()
    writers = [multiprocessing.get_context("fork").Process(target=add_25, args=(ws.path, n)) for n in range(8)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0] * 8
    assert new_lines(ws) == ADDED
    assert git(ws, "status", "--porcelain") == ""


def test_8_threads_adding_25_lines_each_leave_200_and_read_their_own(ws):
    def work(writer):
        for n in range(25):
            ws.edit([Add(DOC, "Quirks", f"w{writer}n{n}")])
            if n % 12 == 0:
                lines = new_lines(ws)
                assert (f"w{writer}n{n}", "inferred") in lines and set(lines) <= set(ADDED)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert new_lines(ws) == ADDED


def test_facts_observed_during_consolidations_are_each_consumed_once(ws):
    def work(writer):
        with Workspace.open(ws.path) as own:
            return sum((fact(own, f"w{writer}n{n}") and own.consolidate().consumed) for n in range(6))

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(work, range(4))) == 24
    assert new_lines(ws) == sorted((f"w{writer}n{n}", "stated") for writer in range(4) for n in range(6))


def append(file):
    with file.open("a") as stream:
        stream.write("- Gate sticks\n")


def in_place(file):
    file.write_text(file.read_text() + "- Gate sticks\n")


def by_rename(file):
    file.with_suffix(".tmp").write_text(file.read_text() + "- Gate sticks\n")
    file.with_suffix(".tmp").replace(file)


def matters(name):
    """To a save, a step that touches only brain's own files is the same moment as the next one."""
    return name not in ("fsync", "unlink", "write_bytes")


def saves_at_every_step(ws, clock, save, write):
    """Give each workspace, and the write's result, after a write during which `save` was made."""
    ws.close()
    for step, copy in copies(ws.path):
        with Workspace.open(copy, clock) as own:
            with before_steps(at(step, lambda *_, own=own: save(file_of(own))), matters) as taken:
                change = write(own)
            if step >= len(taken):
                assert step > 8
                return
            yield own, change


@pytest.mark.parametrize("save", [append, in_place, by_rename])
def test_a_save_at_any_step_of_a_write_is_kept_as_the_persons(ws, clock, save):
    for own, _ in saves_at_every_step(ws, clock, save, add):
        assert new_lines(own) == BOTH
        own.edit([])
        assert (new_lines(own), git(own, "status", "--porcelain")) == (BOTH, "")


def test_a_save_from_a_buffer_read_before_the_write_is_kept_and_any_loss_is_reported(ws, clock):
    buffer = file_of(ws).read_text() + "- Gate sticks\n"
    for own, _ in saves_at_every_step(ws, clock, lambda file: file.write_text(buffer), add):
        warnings = own.edit([]).warnings
        assert new_lines(own) == BOTH or (new_lines(own) == BOTH[1:] and "older copy" in warnings[0])


def test_a_save_at_any_step_of_a_rename_is_in_one_of_the_two_files(ws, clock):
    buffer = file_of(ws).read_text() + "- Gate sticks\n"

    def rename(own):
        return own.edit([Rename(DOC, "properties/birch")], source="human")

    for own, _ in saves_at_every_step(ws, clock, lambda file: file.write_text(buffer), rename):
        assert [line[1:] for line in steps.state(own) if "sticks" in line[1]] == [("Gate sticks", "hand")]


@pytest.mark.parametrize("mode", ["a", "w"])
def test_an_editor_that_opened_the_file_before_the_swap_and_writes_after_it_loses_nothing(ws, mode):
    text = (file_of(ws).read_text() if mode == "w" else "") + "- Gate sticks\n"
    opened = []
    with before_steps(lambda _, name, __: name == "update-ref" and opened.append(file_of(ws).open(mode))):
        add(ws)
    with opened[0] as stream:
        stream.write(text)
    assert "saved by hand" in ws.edit([]).warnings[0]
    assert new_lines(ws) == BOTH
    assert len(texts(ws)) == 4


def test_a_half_written_save_removes_nothing(ws, monkeypatch):
    add(ws)
    whole = file_of(ws).read_text() + "- Gate sticks\n"
    file_of(ws).write_text(whole[: whole.index("- Dog")])
    with monkeypatch.context() as patch:
        patch.setattr(files, "is_fresh", lambda file: True)
        patch.setattr(files, "time", type("Editor", (), {"sleep": lambda _: file_of(ws).write_text(whole)}))
        patch.setattr(files, "is_racy", lambda signature: True)
        ws.edit([])
    assert new_lines(ws) == BOTH


def test_where_a_save_and_a_write_change_one_line_the_person_wins_and_the_writer_is_told(ws):
    add(ws)
    id = entry(ws, "Dog").id
    with before_steps(lambda _, name, __: name == "update-ref" and hand_edit(ws, "Dog", "Cat")):
        change = ws.edit([Replace(id, "Two dogs in the yard")])
    assert "the saved text stands" in change.warnings[0]
    assert new_lines(ws) == [("Cat in the yard", "hand")]


@pytest.mark.parametrize("save", [append, in_place, by_rename])
def test_a_save_between_a_kill_and_its_recovery_is_kept(ws, clock, save):
    ws.close()
    seen = set()
    for step, copy in copies(ws.path):
        if not was_killed(copy, clock, add, at(step, die)):
            break
        with Workspace.open(copy, clock) as own:
            save(file_of(own))
            own.edit([])
            seen.add(tuple(new_lines(own)))
    assert seen == {tuple(BOTH), tuple(BOTH[1:])}


@pytest.mark.parametrize("moment", ["update-ref", "exchange"])
def test_a_kill_while_a_save_is_merged_in_loses_and_doubles_nothing(ws, clock, moment):
    ws.close()
    for step, copy in copies(ws.path):
        saved_at = []

        def act(number, name, arguments, step=step, copy=copy, saved_at=saved_at):
            if name == moment and not saved_at:
                by_rename(copy / f"{DOC}.md")
                saved_at.append(number)
            if saved_at and number == saved_at[0] + step:
                die()

        if not was_killed(copy, clock, add, act):
            break
        with Workspace.open(copy, clock) as own:
            own.edit([])
            assert new_lines(own) == BOTH
    assert step > 10


def test_a_persons_git_commit_in_the_middle_of_a_write_takes_no_machine_line(ws):
    def commit(number, name, arguments):
        if name == "update-index":
            git(ws, "commit", "-qm", "Mine", "--allow-empty")

    with before_steps(commit):
        add(ws)
    ws.edit([])
    assert (new_lines(ws), git(ws, "status", "--porcelain")) == (BOTH[:1], "")


def test_a_write_that_is_on_disk_is_acknowledged_though_git_became_busy(ws):
    lock = ws.path / ".git/index.lock"
    with before_steps(lambda _, name, __: name == "exchange" and lock.touch()):
        assert add(ws).status == "applied"
    lock.unlink()
    ws.edit([])
    assert (new_lines(ws), git(ws, "status", "--porcelain")) == (BOTH[:1], "")


def test_a_held_write_lock_stops_no_reader_and_a_writer_says_busy(ws, monkeypatch):
    monkeypatch.setattr(locks, "LOCK_PATIENCE", 0.05)
    hand_append(ws, "- Gate sticks\n")
    answers = []

    def meanwhile(number, name, arguments):
        if name == "exchange":
            command = [sys.executable, "-m", "brain", "-w", ws.path, "search", "sticks"]
            answers.append(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
            with ThreadPoolExecutor(1) as pool:
                answers.append(pool.submit(ws.digest, "sticks").result().text)
                answers.append(pool.submit(fact, ws, "Gate sticks in winter").result().text)
                with pytest.raises(Busy, match="busy"):
                    pool.submit(add, ws).result()

    with before_steps(meanwhile):
        add(ws)
    assert ["Gate sticks" in answer for answer in answers] == [True] * 3


def test_a_slow_reader_does_not_take_the_index_back_to_an_older_commit(ws):
    index = ws._handle.index
    older = index.head()
    add(ws)
    index.use(lambda: index._history.catch_up(older))
    assert index.db.meta("head") == index.head()


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_a_merge_or_rebase_in_progress_makes_a_write_wait_then_say_so(ws, operation, monkeypatch):
    git(ws, "switch", "-qc", "side")
    hand_edit(ws, "dryer", "washer")
    git(ws, "commit", "-qam", "Washer")
    git(ws, "switch", "-q", "main")
    hand_edit(ws, "dryer", "boiler")
    git(ws, "commit", "-qam", "Boiler")
    git(ws, operation, "side", check=False)
    conflicted = file_of(ws).read_bytes()
    with pytest.raises(Busy, match=f"{operation} is in progress"):
        add(ws)
    assert file_of(ws).read_bytes() == conflicted

    def abort(seconds):
        if os.path.exists(ws.path / ".git" / ("MERGE_HEAD" if operation == "merge" else "rebase-merge")):
            git(ws, operation, "--abort")

    monkeypatch.setattr(locks.time, "sleep", abort)
    assert add(ws).status == "applied"
    assert texts(ws)[1:] == ["The water shutoff is behind the boiler.", "Dog in the yard"]


@pytest.mark.parametrize(
    ("ours", "theirs", "merged", "clean"),
    [
        ("a b M", "a b P", "a b P M", True),
        ("a M", "P b", "P M", True),
        ("a M", "a P", "a P", False),
        ("a b M N", "a b M P", "a b M P N", True),
        ("a b M N", "a b M P N", "a b M P N", True),
        ("a M", "a M P", "a M P", True),
        ("a b M", "M a b", "M a b", True),
        ("a", "a P", "a P", True),
    ],
)
def test_a_merge_lets_the_person_win_and_adds_no_line_twice(ours, theirs, merged, clean):
    def lines(words):
        return "".join(f"- {word}\n" for word in words.split()).encode()

    assert merge(lines("a b"), lines(ours), lines(theirs)) == (lines(merged), clean)
