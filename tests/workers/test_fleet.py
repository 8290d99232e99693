"""Workers, against a real Redis and real remotes."""

import json
import signal
import threading

import pytest
from fleet_support import PASSWORD, fact, fleet, redis  # noqa: F401
from support import git, until

from brain import Workspace
from brain.workers.attempt import Attempt
from brain.workers.lease import Lease

pytestmark = pytest.mark.slow

# ruff: noqa: F811

TEXTS = ["Bins go out on Monday", "The lift is slow", "Visitors park in lot C"]


class Killed(BaseException):
    """Ends a worker's turn as a kill would: nothing is told to Redis."""


def die(*_, **__):
    raise Killed


def send(fleet, name="acme"):
    fleet.add(name)
    return sorted(fleet.sender.observe_many(name, map(fact, TEXTS)))


def assert_applied_once(fleet, ids, name="acme", texts=TEXTS):
    assert fleet.lines(name) == sorted(texts)
    assert sorted(observation["id"] for observation in fleet.journal(name)) == sorted(ids)
    assert fleet.consumed(name) == sorted(ids)


def test_three_workers_over_fifty_workspaces_come_through_kills_and_a_restart_of_redis(fleet, redis):
    names = [f"tenant-{number}" for number in range(50)]
    fleet.add(*names)
    sent = {name: {} for name in names}

    def send_round(round, to):
        for name in to:
            facts = [fact(f"Meter {round}{n} of {name} was read", id=f"{name}:{round}{n}") for n in range(5)]
            fleet.sender.observe_many(name, facts)
            sent[name] |= {f["id"]: f["text"] for f in facts}

    def busy_worker():
        """One that has read a batch and is applying it."""
        for name in names:
            holder, working = redis.client.hmget(f"brain:turn:{name}", "holder", "working")
            for folder, process in workers.items() if int(working or 0) else ():
                if f"-{process.pid}-".encode() in holder:
                    return folder
        return None

    send_round(1, names)
    workers = {folder: fleet.spawn(folder, "--lease", "2") for folder in ("one", "two", "three")}
    for waiting in (220, 170, 120):
        until(lambda: fleet.backlog().waiting <= waiting)  # noqa: B023
        folder = until(busy_worker)
        workers[folder].kill()
        workers[folder] = fleet.spawn(folder, "--lease", "2")
    until(busy_worker)
    redis.kill()
    send_round(2, names[::3])
    send_round(1, names[::5])  # A host that is not sure, and sends again.
    assert list((fleet.folder / "spool").glob("*.spool"))
    redis.start()
    fleet.sender.flush()
    until(lambda: not redis.client.exists("brain:due"), 400)
    for process in workers.values():
        process.send_signal(signal.SIGTERM)

    assert [process.wait() for process in workers.values()] == [0, 0, 0]
    for name in names:
        assert_applied_once(fleet, sent[name], name, sent[name].values())
    assert redis.client.keys() == [b"brain:pushed"]
    log = (fleet.folder / "workers.log").read_text()
    assert "taking over" in log and "Traceback" not in log and PASSWORD not in log


def test_the_command_drains_and_a_host_reads_from_its_own_clone(fleet, redis, brain_cli):
    fleet.add("acme")
    with fleet.clone("acme") as host:
        fleet.sender.observe("acme", "Lot C", "human", kind="fact", key="Parking")
        run = brain_cli("worker", fleet.folder / "one", "--redis", redis.url, "--clone", fleet.pattern, "--once")
        assert (run.exit_code, run.stdout) == (0, "Applied 1 observation. Nothing waits.\n")
        host.sync()
        assert "Parking: Lot C" in host.digest("parking").text


def test_a_time_without_a_zone_is_in_the_workspaces(fleet):
    fleet.add("acme")
    with fleet.clone("acme") as ws:
        ws.configure("timezone", "America/Chicago")
        ws.sync()
    fleet.sender.observe("acme", "Hello", "human", at="2026-01-05T08:00")
    fleet.drain()
    assert [observation["at"] for observation in fleet.journal("acme")] == ["2026-01-05T08:00:00-06:00"]


@pytest.mark.parametrize(
    "step", [(Workspace, "consolidate"), (Attempt, "push"), (Attempt, "end"), (Lease, "acknowledge")]
)
def test_a_dead_workers_messages_are_claimed_and_its_clone_adds_nothing_later(fleet, monkeypatch, step):
    ids = send(fleet)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(*step, die)
        fleet.worker("one").step()
    assert fleet.backlog().waiting == 3
    assert not fleet.worker("two").step()
    fleet.end_lease("acme")
    fleet.drain("two")
    ids.append(fleet.sender.observe("acme", **fact("The roof is new")))
    fleet.drain("one")
    assert_applied_once(fleet, ids, texts=[*TEXTS, "The roof is new"])


def test_what_others_wrote_in_a_dead_workers_clone_is_kept(fleet, monkeypatch):
    ids = send(fleet)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Attempt, "push", die)
        fleet.worker().step()
    with Workspace.open(fleet.folder / "one/acme") as ws:
        ids.append(ws.observe(**fact("The roof is new")).id)
    fleet.end_lease("acme")
    fleet.drain()
    assert_applied_once(fleet, ids, texts=[*TEXTS, "The roof is new"])


def test_a_worker_that_stalls_past_its_lease_adds_nothing(fleet, monkeypatch):
    ids, push = send(fleet), Attempt.push

    def stall(attempt):
        monkeypatch.setattr(Attempt, "push", push)
        fleet.end_lease("acme")
        assert fleet.drain("two") == 3
        return push(attempt)

    monkeypatch.setattr(Attempt, "push", stall)
    assert fleet.drain("one") == 0
    assert_applied_once(fleet, ids)
    assert git(fleet.folder / "one/acme", "rev-parse", "HEAD") == git(fleet.remote("acme"), "rev-parse", "main")


def test_a_batch_gets_through_though_somebody_pushes_during_every_try(fleet, monkeypatch):
    ids, consolidate = send(fleet), Workspace.consolidate
    with fleet.clone("acme") as person:

        def interfere(ws):
            git(person, "commit", "--allow-empty", "-m", "Again")
            git(person, "push")
            return consolidate(ws)

        monkeypatch.setattr(Workspace, "consolidate", interfere)
        assert fleet.drain() == 3
    assert_applied_once(fleet, ids)


def test_a_lease_is_renewed_during_long_work(fleet, redis):
    send(fleet)
    lease = Lease.take(redis.connection, "worker", seconds=0.1)
    first = redis.client.zscore("brain:due", "acme")
    with lease.renewing():
        assert until(lambda: redis.client.zscore("brain:due", "acme") > first + 100)


def test_redelivery_changes_nothing(fleet, redis):
    fleet.add("acme")
    facts = [fact(text, id=f"fact-{number}") for number, text in enumerate(TEXTS)]
    fleet.sender.observe_many("acme", facts * 2)
    assert fleet.drain("one") == 3
    before = git(fleet.remote("acme"), "rev-parse", "main")
    fleet.sender.observe_many("acme", facts)
    assert fleet.drain("two") == 0
    assert git(fleet.remote("acme"), "rev-parse", "main") == before
    assert redis.client.keys() == [b"brain:pushed"]


def test_an_invalid_message_is_set_aside_alone(fleet, redis, brain_cli):
    fleet.add("acme")
    for message in ({"observation": b"\xff{"}, {"other": "x"}, {"observation": json.dumps(fact("No id"))}):
        redis.client.xadd("brain:stream:acme", message)
    ids = fleet.sender.observe_many("acme", map(fact, TEXTS))
    fleet.drain()
    assert_applied_once(fleet, ids)
    run = brain_cli("worker", "--status", "--redis", redis.url, "--json")
    causes = [aside["cause"] for aside in json.loads(run.stdout)["set_aside"]]
    assert run.exit_code == 1
    assert causes == [
        "not valid JSON",
        "the message has no field 'observation'",
        "an observation in a stream needs its id and its time (`at`)",
    ]


@pytest.mark.parametrize(("fault", "cause"), [(Killed, "its worker died"), (MemoryError, "MemoryError")])
def test_a_message_that_keeps_killing_workers_is_set_aside_alone(fleet, redis, monkeypatch, brain_cli, fault, cause):
    ids, consolidate = send(fleet), Workspace.consolidate

    def choke(ws):
        if any("lift" in segment.read_text() for segment in ws.path.glob("_journal/*/*")):
            raise fault
        return consolidate(ws)

    with monkeypatch.context() as patch:
        patch.setattr(Workspace, "consolidate", choke)
        for _ in range(6):
            try:
                fleet.drain()
            except Killed:
                fleet.end_lease("acme")
    assert fleet.lines("acme") == [TEXTS[0], TEXTS[2]]
    (aside,) = fleet.backlog().set_aside
    assert aside.cause.startswith(f"applying it failed 3 times: {cause}")
    assert brain_cli("worker", "--retry", "--redis", redis.url).stdout == "Queued 1 message again.\n"
    fleet.drain()
    assert_applied_once(fleet, ids)


def test_a_workspace_that_crashes_whatever_the_message_sets_none_aside(fleet, monkeypatch):
    send(fleet)
    monkeypatch.setattr(Workspace, "consolidate", lambda _: 1 / 0)
    for _ in range(4):
        fleet.drain()
    found = fleet.backlog()
    assert (found.waiting, found.set_aside) == (3, ())
    assert "ZeroDivisionError" in found.failing[0].cause


def test_messages_wait_for_a_missing_remote_or_a_broken_workspace_while_others_go_on(fleet, redis, brain_cli):
    names = ("away", "broken", "fine", "missing", "refusing")
    ids = {name: send(fleet, name) for name in names}
    fleet.clone("away", "one/away").close()
    with fleet.clone("broken") as ws:
        ws.configure("memory.ingest", "false")
        ws.sync()
    hook = fleet.remote("refusing") / "hooks/pre-receive"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    for name in ("away", "missing"):
        fleet.remote(name).rename(fleet.folder / f"{name}.kept")

    run = brain_cli("worker", fleet.folder / "one", "--redis", redis.url, "--clone", fleet.pattern, "--once")
    assert run.exit_code == 1
    assert run.stdout.startswith("Applied 3 observations. Waiting: 12 messages for 4 workspaces.")
    assert "failing: broken (3 waiting): observing is switched off" in run.stdout

    hook.unlink()
    for name in ("away", "missing"):
        (fleet.folder / f"{name}.kept").rename(fleet.remote(name))
    with Workspace.open(fleet.folder / "broken") as ws:
        ws.configure("memory.ingest", "true")
        ws.sync()
    assert fleet.drain() == 12
    for name in names:
        assert_applied_once(fleet, ids[name], name)


def test_the_messages_for_a_mistyped_name_can_be_discarded(fleet, redis):
    fleet.sender.observe("acmee", "Hello", "human")
    fleet.drain()
    assert "cannot be cloned" in fleet.backlog().failing[0].cause
    redis.client.delete("brain:stream:acmee")
    assert fleet.backlog().failing == ()
    fleet.drain()
    assert redis.client.keys() == []


def test_each_failure_doubles_the_rest(fleet, redis):
    send(fleet)
    rests = []
    for _ in range(11):
        rests.append(Lease.take(redis.connection, "worker", 30).rest("no remote"))
        fleet.end_lease("acme")
    assert rests == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]


def test_a_bad_name_in_redis_reaches_neither_the_disk_nor_git(fleet, redis):
    for name in ("../outside", "-q"):
        redis.client.xadd(f"brain:stream:{name}", {"observation": "{}"})
        redis.client.zadd("brain:due", {name: 0})
    fleet.drain()
    assert ["cannot be the name" in failing.cause for failing in fleet.backlog().failing] == [True, True]
    assert [path.name for path in (fleet.folder / "one").rglob("*")] == [".worker"]
    assert not (fleet.folder / "outside").exists()


def test_workers_empty_a_redis_that_is_full_and_warn_of_risky_settings(fleet, redis, caplog):
    ids = send(fleet)
    redis.client.config_set("maxmemory", 1, "appendfsync", "everysec")
    fleet.worker().drain(threading.Event())
    assert_applied_once(fleet, ids)
    assert "set `appendfsync always`" in caplog.text


def test_the_command_refuses_what_cannot_work(fleet, redis, brain_cli, workspace_with):
    for arguments, status, words in (
        ([], 2, "exactly one"),
        (["--status", "--once"], 2, "exactly one"),
        ([fleet.folder / "none"], 1, "there is no folder"),
        ([workspace_with().path], 1, "is a workspace"),
        ([fleet.folder, "--clone", "remotes/acme.git"], 1, "needs {name}"),
    ):
        run = brain_cli("worker", *arguments, "--redis", redis.url)
        assert (run.exit_code, words in run.stderr) == (status, True)
    redis.kill()
    run = brain_cli("worker", fleet.folder, "--once", "--redis", redis.url)
    assert run.exit_code == 1 and "cannot be reached" in run.stderr
