"""A sender and one or two workers, with a Redis of their own on loopback and remotes on disk. See docs/fleet.md."""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from brain import Workspace
from brain.fleet import streams
from brain.fleet.streams import RedisConnection, RedisDown
from brain.workers import Sender, backlog
from brain.workers.lease import Lease

# The observations for each workspace in each round. The first round clones.
ROUNDS = {"first turn, 1 observation": 1, "1 observation a turn": 1, "100 a turn": 100, "500 a turn": 500}
MANY = 100_000


def observations(round: int, number: int) -> list[dict[str, Any]]:
    """One in ten is a fact about one of five documents, and the others are messages."""
    said = "The tenant of unit {} says that the radiator under the window knocks at night, and asks for a visit ({})"
    return [
        {"text": f"Meter {round}-{n} was replaced", "source": "record", "kind": "fact", "about": f"notes/n{n % 50}"}
        if n % 10 == 0
        else {"text": said.format(n, round), "source": "human", "speaker": "Ines", "session": f"call-{round}"}
        for n in range(number)
    ]


@contextmanager
def running(*command: object, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def redis_in(folder: Path) -> Iterator[str]:
    program = shutil.which("redis-server") or shutil.which("valkey-server") or sys.exit("install redis-server first")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    durable = ("--appendonly", "yes", "--appendfsync", "always", "--save", "")
    url = f"redis://127.0.0.1:{port}"
    with running(program, "--bind", "127.0.0.1", "--port", port, "--dir", folder, *durable) as server:
        with closing(RedisConnection(url)) as redis:
            while server.poll() is None:
                with suppress(RedisDown), redis.asking() as client:
                    client.ping()
                    break
                time.sleep(0.02)
        yield url


def git(*arguments: object) -> str:
    return subprocess.run(["git", *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure_workers(folder: Path, url: str, workers: int, workspaces: int) -> None:
    names = [f"tenant-{workers}-{number}" for number in range(workspaces)]
    for name in names:
        git("clone", "--quiet", "--bare", "--template=", folder / "seed", folder / f"remotes/{name}.git")
    command = (sys.executable, "-m", "brain", "worker", folder / "clones", "--clone", folder / "remotes/{name}.git")
    with ExitStack() as stack:
        redis = stack.enter_context(closing(RedisConnection(url)))
        sender = stack.enter_context(Sender(folder / "spool", url))
        for _ in range(workers):
            process = stack.enter_context(running(*command, "--redis", url, stderr=subprocess.PIPE, pipesize=1 << 20))
            assert process.stderr and b"working from" in process.stderr.readline()
        for round, (label, number) in enumerate(ROUNDS.items()):
            started = time.perf_counter()
            for name in names:
                sender.observe_many(name, observations(round, number))
            while not backlog.is_settled(redis):
                time.sleep(0.02)
            turns = len(names) / (time.perf_counter() - started)
            print(
                f"{workers} worker(s), {label}: {turns:.1f} turns/s, {turns * number:,.0f} observations/s", flush=True
            )
            if round == 1 and workers == 1:
                size = sum(file.lstat().st_blocks * 512 for file in (folder / "clones" / names[0]).rglob("*"))
                print(f"a new clone with its index: {size / 1e6:.2f} MB", flush=True)
    for name in names:
        lines = git("-C", folder / f"remotes/{name}.git", "grep", "-h", "", "main", "--", "_journal").splitlines()
        assert len(lines) == sum(ROUNDS.values()), f"{name} has {len(lines)} observations"


def measure_redis(folder: Path, url: str) -> None:
    with Sender(folder / "spool", url) as sender, closing(RedisConnection(url)) as redis:

        def used() -> int:
            return int(redis.client.info("memory")["used_memory"])

        one = observations(0, 2)[1]
        seconds = timed(lambda: [sender.observe("single", **one) for _ in range(500)])
        print(f"sending singly: {500 / seconds:,.0f} observations/s")
        before, batch = used(), observations(0, 500)
        seconds = timed(lambda: [sender.observe_many("batched", batch) for _ in range(40)])
        print(f"sending 500 at a time: {20_000 / seconds:,.0f} observations/s")
        print(f"Redis memory for a waiting message: {(used() - before) / 20_000:,.0f} bytes")

        before, (_, message) = used(), next(redis.entries(streams.stream_key("single")))
        fill = f"""for n = 1, ARGV[1] do
            redis.call('XADD', '{streams.stream_key("many-")}' .. n, '*', 'observation', ARGV[2])
            redis.call('ZADD', '{streams.DUE}', n, 'many-' .. n) end"""
        redis.client.eval(fill, 0, MANY, message[streams.FIELD])
        print(f"Redis memory for {MANY:,} workspaces with a message each: {(used() - before) / 1e6:,.0f} MB")
        seconds = timed(lambda: [Lease.take(redis, "benchmark", 30) for _ in range(200)])
        print(f"taking a workspace among them: {seconds / 200 * 1000:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspaces", type=int, default=20)
    workspaces = parser.parse_args().workspaces
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, {workspaces} workspaces", flush=True)
    with tempfile.TemporaryDirectory() as scratch, redis_in(folder := Path(scratch)) as url:
        Workspace.create(folder / "seed").close()
        for workers in (1, 2):
            measure_workers(folder, url, workers, workspaces)
        measure_redis(folder, url)


if __name__ == "__main__":
    main()
