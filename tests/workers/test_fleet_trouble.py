"""One workspace's trouble holds up no other, shows in the status, and ends when its cause does."""

import json
import threading

import pytest
from fleet_support import fact, fleet, redis  # noqa: F401
from remotes import pre_receive, silent  # noqa: F401
from support import git, until

from brain.store import transport
from brain.workers import Sender
from brain.workers.lease import Lease

pytestmark = pytest.mark.slow

# ruff: noqa: F811


def send(fleet, *names):
    fleet.add(*names)
    for name in names:
        fleet.sender.observe(name, **fact("The lift is slow", id="lift"))


def causes(fleet):
    return {failing.workspace: failing.cause for failing in fleet.backlog().failing}


def test_a_worker_goes_on_and_stops_while_remotes_are_silent(fleet, silent, monkeypatch):
    monkeypatch.setattr(transport, "_STOPPING_SECONDS", 0)
    monkeypatch.setattr(transport, "ANSWER_SECONDS", 600)
    send(fleet, "git", "http", "working")
    for name in ("git", "http"):
        with fleet.clone(name, f"one/{name}") as ws:
            silent.become_origin(ws.path, name)
    stop = threading.Event()
    worker = threading.Thread(target=fleet.worker().run, args=(stop,), daemon=True)
    worker.start()
    until(lambda: fleet.backlog().waiting == 2, 60)
    assert (silent.calls, silent.hang_ups) == (2, 0)
    stop.set()
    worker.join(30)
    until(lambda: silent.hang_ups == 2, 5)
    assert ["no answer" in cause for cause in causes(fleet).values()] == [True, True]

    for name in ("git", "http"):
        git(fleet.folder / "one" / name, "remote", "set-url", "origin", str(fleet.remote(name)))
    assert fleet.drain() == 2
    assert [fleet.consumed(name) for name in ("git", "http", "working")] == [["lift"]] * 3


def test_once_tries_each_silent_remote_once(fleet, silent, monkeypatch):
    monkeypatch.setattr(transport, "ANSWER_SECONDS", 1)
    send(fleet, *"abcde")
    fleet.pattern = f"git://127.0.0.1:{silent.port}/{{name}}.git"
    assert fleet.drain() == 0
    assert (silent.calls, list(causes(fleet))) == (5, list("abcde"))


def test_a_push_that_lands_but_is_never_confirmed_is_applied_once(fleet, monkeypatch):
    monkeypatch.setattr(transport, "TRANSFER_SECONDS", 1)
    send(fleet, "acme")
    hook = pre_receive(fleet.remote("acme"), "sleep 60").rename(fleet.remote("acme") / "hooks/post-receive")
    fleet.drain()
    assert "no answer" in causes(fleet)["acme"]
    hook.unlink()
    fleet.drain()
    assert (fleet.backlog().waiting, fleet.consumed("acme"), len(fleet.journal("acme"))) == (0, ["lift"], 1)


@pytest.mark.parametrize("mend", [["-m", "Mend it"], ["--amend", "-m", "Set a budget"]])
def test_a_first_clone_with_a_typo_in_its_settings_recovers(fleet, mend):
    send(fleet, "acme")
    with fleet.clone("acme") as person:
        settings = person.path / "brain.toml"
    good = settings.read_text()
    for text, commit in ((f"formatt = 1\n{good}", ["-m", "Set a budget"]), (f"{good}\n", mend)):
        assert fleet.backlog().waiting == 1
        settings.write_text(text)
        git(person, "commit", "-a", *commit)
        git(person, "push", "--force")
        fleet.drain()
        assert ("formatt" in causes(fleet).get("acme", "")) == ("formatt" in text)
    assert fleet.consumed("acme") == ["lift"]


def test_a_clone_with_a_typo_of_its_own_is_not_overwritten(fleet):
    send(fleet, "acme")
    with fleet.clone("acme", "one/acme") as ws:
        (ws.path / "brain.toml").write_text("formatt = 1\n")
    git(ws, "commit", "-am", "Mine")
    fleet.drain()
    assert "brain.toml" in causes(fleet)["acme"]
    assert (ws.path / "brain.toml").read_text() == "formatt = 1\n"


def test_the_status_gives_the_reason_of_a_remote_that_refuses(fleet, redis, brain_cli):
    send(fleet, "acme")
    pre_receive(fleet.remote("acme"), "echo 'Over quota'; exit 1")
    fleet.drain()
    run = brain_cli("worker", "--status", "--redis", redis.url)
    assert run.exit_code == 1 and "failing: acme" in run.stdout and "Over quota" in run.stdout


def test_the_status_names_a_workspace_whose_worker_gives_no_sign(fleet, redis, brain_cli):
    fleet.sender.observe("acme", "Hello", "human")
    Lease.take(redis.connection, "host-7", seconds=3600)
    assert causes(fleet) == {}
    redis.client.hincrby("brain:turn:acme", "heard", -11_000)
    run = brain_cli("worker", "--status", "--redis", redis.url)
    assert run.exit_code == 1 and "failing: acme (1 waiting): its worker, host-7, is paused or dead" in run.stdout
    fleet.end_lease("acme")
    Lease.take(redis.connection, "host-8", seconds=0.01)
    assert until(lambda: "host-8, is paused" in causes(fleet).get("acme", ""), 5)


def test_the_status_tells_a_long_queue_from_one_that_nobody_serves(fleet, redis):
    for name in ("acme", "birch"):
        fleet.sender.observe(name, "Hello", "human")
    assert causes(fleet) == {}
    for name in ("acme", "birch"):
        redis.client.zincrby("brain:due", -31_000, name)
    assert ["no worker has taken it" in cause for cause in causes(fleet).values()] == [True, True]
    Lease.take(redis.connection, "worker", seconds=30)
    assert causes(fleet) == {}


@pytest.mark.parametrize(("number", "words"), [(1500, 200), (100, 3500)])
def test_a_spool_larger_than_the_free_memory_arrives_in_parts_once_and_in_order(fleet, redis, number, words):
    redis.client.config_set("maxmemory", 1)
    with Sender(fleet.folder / "away", redis.url) as sender:
        ids = sender.observe_many("acme", (fact(f"{n} " + "word " * words) for n in range(number)))
        ids += (sender.observe("acme", "A later one", "human"),)
    redis.client.config_set("maxmemory", redis.client.info("memory")["used_memory"] + 600_000)
    rounds = []
    while len(rounds) < 40 and list((fleet.folder / "away").glob("*.spool")):
        Sender(fleet.folder / "away", redis.url).close()
        entries = redis.connection.entries("brain:stream:acme")
        rounds.append([json.loads(message[b"observation"])["id"] for _, message in entries])
        redis.client.delete("brain:stream:acme")
    assert len(rounds) > 1
    assert tuple(id for round in rounds for id in round) == ids
