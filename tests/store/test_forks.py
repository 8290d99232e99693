"""A workspace and a session in a forked child, and a parent that forks while it writes."""

import multiprocessing
import os
import threading
import time

import pytest
from support import DOC, FILES, texts

from brain import Add
from brain.agent import Session
from brain.store import forks
from brain.workspace import read_view

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def start(work, *arguments):
    child = multiprocessing.get_context("fork").Process(target=work, args=arguments, daemon=True)
    child.start()
    return child


def exit_code(child):
    child.join(20)
    code = child.exitcode
    child.kill()
    return code


@pytest.mark.parametrize("by_path", [False, True])
def test_a_child_observes_and_recalls_through_its_parents_session_without_closing_it(workspace_with, by_path):
    ws = workspace_with(FILES)
    session = Session(ws.path if by_path else ws, timeout=10)
    assert "dryer" in session.digest("Alder shutoff").text
    for number in range(10):
        session.observe(f"kiwi {number} from the parent", "human")

    def child():
        assert "dryer" in session.digest("Alder shutoff").text
        for number in range(10):
            session.observe(f"kiwi {number} from the child", "human")

    assert exit_code(start(child)) == 0
    session.close()
    assert (ws.stats().observations, session.dropped) == (20, 0)


def test_a_child_keeps_its_index_when_the_parent_closes_its_own(workspace_with):
    ws = workspace_with(FILES)
    ws.search("dryer")
    has_read, has_closed = multiprocessing.Event(), multiprocessing.Event()

    def child():
        ws.search("dryer")
        has_read.set()
        has_closed.wait(10)
        assert list((ws.path / ".brain/cache").glob("*-wal"))
        ws.edit([Add(DOC, "Quirks", "Dog in the yard")])

    running = start(child)
    has_read.wait(10)
    ws.close()
    has_closed.set()
    assert (exit_code(running), texts(ws)[-1], ws.doctor().repaired) == (0, "Dog in the yard", ())


@pytest.mark.slow
def test_forks_during_writes_hang_no_writer_on_either_side(workspace_with):
    ws = workspace_with(FILES)
    stop, written = threading.Event(), []

    def write():
        while not stop.wait(0.005):
            written.append(f"Line {len(written)} of the parent")
            ws.edit([Add(DOC, "Quirks", written[-1])])

    thread = threading.Thread(target=write, daemon=True)
    thread.start()
    idle, writers = [], []
    for number in range(4):
        time.sleep(0.017)
        idle.append(start(time.sleep, 60))
        time.sleep(0.011)
        writers.append(start(ws.edit, [Add(DOC, "Quirks", f"Line {number} of a child")]))
    stop.set()
    thread.join(20)
    is_stuck, codes = thread.is_alive(), list(map(exit_code, writers))
    for child in idle:
        child.kill()
    assert (is_stuck, codes, len(texts(ws))) == (False, [0] * 4, 2 + 4 + len(written))


def test_a_fork_that_cannot_wait_for_a_transaction_harms_neither_side(workspace_with, monkeypatch):
    monkeypatch.setattr(forks, "PATIENCE", 0.01)
    ws = workspace_with(FILES)
    inside, leave = threading.Event(), threading.Event()

    def hold(view):
        with view.index.db.transaction():
            view.index.db.set_meta("mark", "kept")
            inside.set()
            leave.wait(30)

    thread = threading.Thread(target=read_view, args=(ws, hold), daemon=True)
    thread.start()
    inside.wait(10)
    code = exit_code(start(lambda: ws.edit([Add(DOC, "Quirks", "Dog in the yard")]) and ws.search("dog")[0]))
    leave.set()
    thread.join()
    assert (code, texts(ws)[-1], read_view(ws, lambda view: view.index.meta("mark"))) == (0, "Dog in the yard", "kept")
