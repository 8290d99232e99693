"""An erasure finds its workspace's stream however the remote is named, and fails where it cannot."""

import shutil

import pytest
from fleet_support import fact, fleet, redis  # noqa: F401
from support import git

from brain.fleet import names
from brain.store.git import Git

pytestmark = pytest.mark.slow

# ruff: noqa: F811

CODE = "7731-0442"


@pytest.fixture
def mine(fleet, redis, monkeypatch):
    """A person's clone of acme, whose remote is `memory-acme.git`."""
    monkeypatch.setenv("BRAIN_REDIS_URL", redis.url)
    fleet.add("memory-acme")
    shutil.copytree(fleet.remote("memory-acme"), fleet.remote("memory-memory-acme"))
    fleet.pattern = str(fleet.remote("memory-{name}"))
    with fleet.clone("memory-acme", "mine") as workspace:
        yield workspace


def test_it_reaches_its_own_stream_and_not_that_of_the_remotes_namesake(fleet, mine, brain_cli):
    for name in ("acme", "memory-acme"):
        fleet.sender.observe(name, **fact("The lift is slow"))
    fleet.drain()
    for name in ("acme", "memory-acme"):
        fleet.sender.observe(name, f"The safe opens with {CODE}", "human")
    mine.sync()
    assert brain_cli("-w", mine.path, "erase", "--text", CODE, "--yes").exit_code == 0
    fleet.drain()
    assert CODE not in str(fleet.journal("memory-acme")) and CODE in str(fleet.journal("memory-memory-acme"))


def test_it_fails_while_no_worker_has_shown_where_a_stream_leads(fleet, mine, brain_cli):
    fleet.sender.observe("acme", f"The safe opens with {CODE}", "human")
    run = brain_cli("-w", mine.path, "erase", "--text", CODE, "--yes")
    assert run.exit_code == 1 and "may be that of acme" in run.stdout


@pytest.mark.parametrize(
    ("workers", "persons", "name"),
    [
        ("git@host.invalid:team/repo-17.git", "https://ines:pw@HOST.invalid:8443/team/repo-17/", "birch"),
        ("git@host.invalid:birch/memory.git", "ssh://git@alias.invalid/acme/memory.git", "acme"),
        ("https://host.invalid/mem_birch_v2.git", "git@host.invalid:mem_acme_v2.git", "acme"),
        ("https://birch.host.invalid/memory.git", "https://acme.host.invalid/memory.git", "acme"),
        ("/remotes/birch.git", "/remotes/acme.git", "acme"),
        ("/remotes/memory-birch/.git", "file:///remotes/memory-birch", "birch"),
    ],
)
def test_the_name_follows_from_where_a_worker_has_pushed(fleet, redis, tmp_path, workers, persons, name):
    for folder, address in (("birch", workers), ("mine", persons)):
        git(tmp_path, "init", "--quiet", folder)
        git(tmp_path / folder, "remote", "add", "origin", address)
    for waiting in ("acme", "birch", "memory"):
        fleet.sender.observe(waiting, "Hello", "human")
    names.record(redis.connection, "birch", Git(tmp_path / "birch"))
    assert names.find(redis.connection, Git(tmp_path / "mine")) == (name, True, [])
