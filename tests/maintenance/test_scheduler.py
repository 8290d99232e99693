"""Background tasks run when they are due, and no fault ends them."""

import threading

from support import FILES, fact, texts

from brain.maintenance import scheduler
from brain.maintenance.scheduler import Scheduler
from brain.server import running
from brain.server.tenants import Tenants


def test_a_task_waits_for_its_interval(workspace_with, clock):
    ws, tasks = workspace_with(FILES), Scheduler(["consolidate"])
    assert list(tasks.run_due(ws._handle)) == []
    fact(ws, "The roof hatch sticks")
    clock.advance(minutes=9)
    assert list(tasks.run_due(ws._handle)) == []
    clock.advance(minutes=1)
    assert [report.applied for report in tasks.run_due(ws._handle)] == [1]


def test_an_unexpected_fault_is_told_once_and_the_other_tasks_go_on(workspace_with, clock, monkeypatch):
    ws, tasks = workspace_with(FILES), Scheduler(["sweep", "consolidate"])
    monkeypatch.setattr(scheduler, "is_due", lambda handle: 1 / 0)
    fact(ws, "The roof hatch sticks")
    fault, _ = tasks.run_due(ws._handle)
    assert "sweep failed" in str(fault) and "division by zero" in str(fault)
    assert "The roof hatch sticks" in texts(ws)
    clock.advance(hours=2)
    assert list(tasks.run_due(ws._handle)) == []


def test_a_server_syncs_one_tenant_although_anothers_sync_crashes(clones_of, monkeypatch, caplog):
    first, second = sorted(clones_of().all, key=lambda ws: ws.path)
    for ws in (first, second):
        ws.configure("sync.seconds", "60")
    done, sync, results = threading.Event(), scheduler.sync, []

    def crash_in_the_first(handle, remote):
        if handle.index.root == first.path:
            raise KeyError("unforeseen")
        results.append(sync(handle, remote))
        done.set()
        return results[0]

    monkeypatch.setattr(scheduler, "sync", crash_in_the_first)
    with running.syncing(Tenants(first.path.parent)):
        assert done.wait(60)
    assert results[0].pushed == 1
    assert "unforeseen" in caplog.text
