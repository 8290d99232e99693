"""The host's side: what is checked, and where an observation is when the call returns."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from fleet_support import PASSWORD, fact, fleet, redis  # noqa: F401
from support import until

from brain import BrainError
from brain.workers import Sender

# ruff: noqa: F811


def sent(redis, name="acme"):
    return [json.loads(fields[b"observation"]) for _, fields in redis.connection.entries(f"brain:stream:{name}")]


def test_the_id_and_time_are_fixed_at_the_host(fleet, redis):
    id = fleet.sender.observe("acme", "Hello", "human", speaker="Ines")
    at = "2026-03-02T09:00:00+00:00"
    assert sent(redis) == [
        {"id": id, "text": "Hello", "source": "human", "at": at, "kind": "message", "speaker": "Ines"}
    ]


def test_a_large_batch_arrives_in_order(fleet, redis):
    ids = fleet.sender.observe_many("acme", (fact(f"Unit {n}") for n in range(1201)))
    assert len(set(ids)) == 1201
    assert tuple(message["id"] for message in sent(redis)) == ids


def test_one_wrong_observation_stops_its_whole_call(fleet, redis):
    with pytest.raises(BrainError, match="observation 2: an observation has no field 'sensitvity'"):
        fleet.sender.observe_many("acme", [fact("Fine"), fact("Secret", sensitvity="sensitive")])
    assert redis.client.keys() == []


def test_a_name_that_is_no_plain_word_is_refused(fleet, redis):
    for name in ("", "..", "../acme", "a/b", "-x", "Acme", "acme.git", "acme\n", "a b", "a" * 101, None):
        with pytest.raises(BrainError, match="cannot be the name of a workspace"):
            fleet.sender.observe(name, "Hello", "human")
    assert redis.client.keys() == []


@pytest.mark.slow
def test_with_redis_down_observations_wait_on_disk_and_follow_by_themselves(fleet, redis, caplog):
    redis.kill()
    ids = [fleet.sender.observe("acme", text, "human") for text in ("First", "Second")]
    assert all(id in "".join(f.read_text() for f in (fleet.folder / "spool").iterdir()) for id in ids)
    assert "observations wait in" in caplog.text
    redis.start()
    until(lambda: not list((fleet.folder / "spool").glob("*.spool")))
    assert [message["id"] for message in sent(redis)] == ids


def test_a_spool_outlives_its_processes_and_a_torn_write(fleet, redis, tmp_path):
    redis.kill()
    script = """
import os, sys
from brain.workers import Sender
sender = Sender(sys.argv[1], sys.argv[2])
for n in range(30):
    sender.observe("acme", "Hello", "human", id=f"{sys.argv[3]}{n}")
os._exit(0)
"""
    spool = tmp_path / "shared"
    hosts = [subprocess.Popen([sys.executable, "-c", script, spool, redis.url, host]) for host in "ab"]
    assert [host.wait() for host in hosts] == [0, 0]
    with (spool / "live.spool").open("ab") as file:
        file.write(b'{"workspace": "acme", "observ')
    with Sender(spool, redis.url) as sender, ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: sender.observe("acme", "Hello", "human", id=f"c{n}"), range(30)))
        with pytest.raises(BrainError, match="cannot be reached"):
            sender.flush()
        redis.start()
    assert sorted(m["id"] for m in sent(redis)) == sorted(f"{host}{n}" for host in "abc" for n in range(30))
    assert sorted(file.name for file in spool.iterdir()) == ["append.lock", "drain.lock"]


def test_a_damaged_line_of_the_spool_is_kept_and_named(fleet, redis, caplog):
    good = json.dumps({"workspace": "acme", "observations": [{"id": "a"}], "accepted": 0})
    (fleet.folder / "spool/1.spool").write_text(f"not json\n{good}\n")
    assert fleet.sender.flush() == 1
    assert (fleet.folder / "spool/1.damaged").read_text() == "not json\n"
    assert "1.damaged" in caplog.text


def test_a_full_redis_makes_observations_wait_and_the_warning_quotes_none(fleet, redis, caplog):
    redis.client.config_set("maxmemory", 1)
    fleet.sender.observe("acme", "The gate code is 4471", "human")
    assert "maxmemory" in caplog.text and "gate code" not in caplog.text
    redis.client.config_set("maxmemory", 0)
    fleet.sender.flush()
    assert len(sent(redis)) == 1


def test_no_error_shows_a_password(redis, tmp_path, brain_cli):
    place = f"127.0.0.1:{redis.port}"
    for url in (
        f"redis://:not-{PASSWORD}@{place}",
        f"redis://:{PASSWORD}/x@{place}",
        f"redis://:{PASSWORD}#x@{place}",
        f"http://:{PASSWORD}@{place}",
        f"redis://{place}?pasword={PASSWORD}",
        f"redis://:{PASSWORD}@{place}/db",
    ):
        run = brain_cli("worker", tmp_path, "--redis", url)
        assert run.exit_code == 1 and "URL" in run.stderr
        assert PASSWORD not in run.stdout + run.stderr


def test_a_sender_says_what_it_lacks(redis, tmp_path):
    with pytest.raises(BrainError, match="no Redis is named"):
        Sender(tmp_path / "spool")
    (tmp_path / "file").touch()
    with pytest.raises(BrainError, match="the spool cannot be used"):
        Sender(tmp_path / "file", redis.url)
    sender = Sender(tmp_path / "spool", redis.url)
    sender.close()
    with pytest.raises(BrainError, match="closed"):
        sender.observe("acme", "Hello", "human")
