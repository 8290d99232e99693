"""Erasing reaches what waits in Redis, and Redis's files."""

import json
import subprocess
import sys

import pytest
from fleet_support import PASSWORD, fact, fleet, redis  # noqa: F401

from brain import BrainError, Workspace
from brain.erase import run as erasing
from brain.errors import Conflict
from brain.workers import Sender
from brain.workers.attempt import Attempt

pytestmark = pytest.mark.slow

# ruff: noqa: F811

CODE = "7731-0442"
SECRET = f"The safe opens with {CODE}"


@pytest.fixture
def ws(fleet, redis, monkeypatch):
    """A person's clone, in a folder with another name than the workspace's."""
    monkeypatch.setenv("BRAIN_REDIS_URL", redis.url)
    fleet.add("acme")
    with fleet.clone("acme", "mine") as workspace:
        yield workspace


def contents(redis):
    return {key: redis.client.dump(key) for key in redis.client.keys()}  # noqa: SIM118


def copies_in(clone):
    files = [file.name for file in clone.rglob("*") if file.is_file() and CODE.encode() in file.read_bytes()]
    objects = subprocess.check_output(["git", "-C", clone, "cat-file", "--batch-all-objects", "--batch"])
    return files + ["git's objects"] * (CODE.encode() in objects)


def test_it_goes_from_waiting_and_set_aside_messages_and_from_the_files_of_redis(fleet, redis, ws):
    redis.client.xadd("brain:stream:acme", {"observation": "{broken " + SECRET})
    redis.client.xadd("brain:stream:acme", {"observation": "{broken and harmless"})
    fleet.sender.observe("acme", **fact(SECRET))
    fleet.drain()
    ws.sync()
    fleet.sender.observe_many("acme", [fact("The lift is slow"), fact(f"Again: {CODE}")])
    redis.client.save()
    assert len(redis.files_with(CODE)) == 2

    before = contents(redis)
    plan = ws.erase(text=CODE, dry_run=True)
    assert (plan.status, plan.observations) == ("planned", 3)
    assert contents(redis) == before
    assert f"Again: {CODE}" in str(plan.changes) and "{broken " + SECRET in str(plan.changes)

    result = ws.erase(text=CODE, confirmed=plan)
    assert (result.status, result.entries, result.observations) == ("erased", 1, 3)
    assert redis.files_with(CODE) == []
    assert len(fleet.backlog().set_aside) == 1
    ws.sync()
    fleet.drain()
    assert fleet.lines("acme") == ["The lift is slow"]
    assert copies_in(fleet.remote("acme")) == copies_in(fleet.folder / "one/acme") == []


@pytest.mark.parametrize("by", ["text", "user", "speaker", "doc", "entry"])
def test_a_redelivery_does_not_bring_it_back(fleet, ws, by):
    fields = {"about": "people/ines", "speaker": "Ines", "user": "ines" if by == "user" else None}
    applied, waiting = fact(SECRET, id="applied", **fields), fact(SECRET, id="waiting", **fields)
    fleet.sender.observe("acme", **applied)
    fleet.drain()
    ws.sync()
    fleet.sender.observe_many("acme", [waiting, fact("The lift is slow", id="other")])
    value = {"text": CODE, "user": "ines", "speaker": "ines", "doc": "people/ines"}.get(by)
    assert ws.erase(**{by: value or ws.read("people/ines").entries[0].id}).observations == 2
    assert fleet.backlog().waiting == 1
    ws.sync()
    fleet.sender.observe_many("acme", [applied, waiting])
    fleet.drain()
    assert [observation["id"] for observation in fleet.journal("acme")] == ["other"]


def test_a_worker_does_not_push_what_was_erased_while_it_worked(fleet, ws, monkeypatch):
    fleet.sender.observe_many("acme", [fact(SECRET), fact("The lift is slow")])
    consolidate = Workspace.consolidate

    def erase_meanwhile(workers):
        monkeypatch.setattr(Workspace, "consolidate", consolidate)
        assert ws.erase(text=CODE).status == "erased"
        return consolidate(workers)

    monkeypatch.setattr(Workspace, "consolidate", erase_meanwhile)
    fleet.drain()
    assert fleet.lines("acme") == ["The lift is slow"]
    assert copies_in(fleet.remote("acme")) == copies_in(fleet.folder / "one/acme") == []


def test_it_goes_from_the_clone_of_a_worker_that_died_before_pushing_it(fleet, ws, monkeypatch):
    fleet.sender.observe_many("acme", [fact(SECRET), fact("The lift is slow")])
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Attempt, "push", sys.exit)
        fleet.worker().step()
    assert copies_in(fleet.folder / "one/acme")
    ws.erase(text=CODE)
    fleet.end_lease("acme")
    fleet.drain()
    assert fleet.lines("acme") == ["The lift is slow"]
    assert copies_in(fleet.folder / "one/acme") == []


def test_workers_give_way_until_an_erasure_is_synced_but_not_for_ever(fleet, redis, ws):
    ws.observe(SECRET, "human")
    ws.erase(text=CODE)
    fleet.sender.observe("acme", **fact("The lift is slow"))
    assert fleet.drain() == 0
    assert "an erasure has yet to reach the remote" in fleet.backlog().failing[0].cause
    assert 0 < redis.client.ttl("brain:rewritten:acme") <= 300
    ws.sync()
    assert fleet.drain() == 1


def test_what_arrives_during_an_erasure_goes_too(fleet, ws, monkeypatch):
    erase = erasing._erase_in_clone

    def send_meanwhile(*arguments):
        fleet.sender.observe("acme", SECRET, "human")
        return erase(*arguments)

    monkeypatch.setattr(erasing, "_erase_in_clone", send_meanwhile)
    assert ws.erase(text=CODE).observations == 1
    assert fleet.backlog().waiting == 0


def test_what_waited_in_a_spool_is_held_back_until_it_is_erased_too(fleet, redis, ws, brain_cli):
    redis.kill()
    with Sender(fleet.folder / "away", redis.url) as away:
        away.observe_many("acme", [fact(SECRET), fact("The lift is slow")])
    redis.start()
    assert ws.erase(text=CODE).status == "nothing"
    fleet.sender.observe("acme", **fact("The roof is new"))
    with Sender(fleet.folder / "away", redis.url) as back:
        assert back.flush() == 2
    fleet.drain()
    assert fleet.lines("acme") == ["The roof is new"]
    assert ["erase that again" in aside.cause for aside in fleet.backlog().set_aside] == [True, True]

    assert ws.erase(text=CODE).observations == 1
    brain_cli("worker", "--retry", "--redis", redis.url)
    fleet.drain()
    assert fleet.lines("acme") == ["The lift is slow", "The roof is new"]
    assert redis.files_with(CODE) == [] and not list((fleet.folder / "away").glob("*.spool"))


def test_what_was_spooled_after_an_erasure_is_not_held_back(fleet, redis, ws):
    ws.erase(text=CODE)
    redis.kill()
    fleet.sender.observe("acme", "Hello", "human")
    redis.start()
    fleet.sender.flush()
    assert (fleet.backlog().waiting, fleet.backlog().set_aside) == (1, ())


def test_a_clone_that_is_behind_the_workers_is_told_so(fleet, ws):
    fleet.sender.observe("acme", **fact(SECRET))
    fleet.drain()
    for _ in range(2):
        assert any("sync, then erase again" in copy for copy in ws.erase(text=CODE).unreached)
    ws.sync()
    assert not any("sync, then erase again" in copy for copy in ws.erase(text=CODE).unreached)


def test_a_refused_erasure_and_another_workspaces_leave_the_messages(fleet, redis, ws):
    fleet.sender.observe("acme", "It is a cat", "human")
    fleet.sender.observe("other", SECRET, "human")
    with pytest.raises(BrainError, match="too short"):
        ws.erase(text="cat")
    assert ws.erase(text=CODE).status == "nothing"
    assert fleet.backlog().waiting == 2


def test_with_redis_down_the_command_says_so_and_fails_until_it_is_run_again(fleet, redis, ws, brain_cli):
    fleet.sender.observe("acme", SECRET, "human")
    ws.observe(SECRET, "human")
    redis.kill()
    run = brain_cli("-w", ws.path, "erase", "--text", CODE, "--yes", "--json")
    result = json.loads(run.stdout)
    assert (run.exit_code, result["status"]) == (1, "erased")
    assert result["unreached"][0].startswith("REDIS WAS NOT REACHED") and "REDIS WAS NOT REACHED" in run.stderr
    assert PASSWORD not in run.stdout + run.stderr
    redis.start()
    run = brain_cli("-w", ws.path, "erase", "--text", CODE, input="y\n")
    assert run.exit_code == 0 and "Erased from Redis: 1 observation" in run.stdout
    assert redis.files_with(CODE) == []


def test_files_that_redis_will_not_rewrite_are_named(fleet, redis, ws):
    fleet.sender.observe("acme", SECRET, "human")
    redis.client.execute_command("ACL", "SETUSER", "default", "-config", "-bgrewriteaof", "-bgsave")
    first, second, *_ = ws.erase(text=CODE).unreached
    assert first.endswith("run BGREWRITEAOF") and second.endswith("run BGSAVE")
    assert fleet.backlog().waiting == 0


def test_in_a_workers_clone_a_missing_url_is_reported(fleet):
    fleet.add("acme")
    fleet.sender.observe("acme", SECRET, "human")
    fleet.drain()
    with Workspace.open(fleet.folder / "one/acme") as workers:
        assert "BRAIN_REDIS_URL is not set" in workers.erase(text=CODE, dry_run=True).unreached[0]


def test_a_message_that_reaches_redis_after_the_preview_stops_the_erasure(fleet, redis, ws):
    fleet.sender.observe("acme", **fact(SECRET))
    preview = ws.erase(text=CODE, dry_run=True)
    fleet.sender.observe("acme", **fact(f"Again: {CODE}"))
    before = contents(redis)
    with pytest.raises(Conflict, match="more to erase"):
        ws.erase(text=CODE, confirmed=preview)
    assert contents(redis) == before
