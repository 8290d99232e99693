"""A real Redis on loopback, with bare remotes and workers, for the fleet's tests."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import closing, suppress

import pytest
from support import git, until

from brain import Workspace
from brain.fleet.streams import RedisConnection, RedisDown
from brain.workers import Sender, backlog
from brain.workers.clones import Clones
from brain.workers.worker import Worker

PASSWORD = "quince-4417"


def fact(text, **fields):
    return {"text": text, "source": "human", "kind": "fact", **fields}


class Redis:
    def __init__(self, program, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}"
        self.program, self.folder, self.process = program, folder, None
        self.connection = RedisConnection(self.url)
        self.client = self.connection.client
        folder.mkdir()

    def start(self):
        settings = {"bind": "127.0.0.1", "port": self.port, "requirepass": PASSWORD, "dir": self.folder}
        # Uncompressed, so that a test can search the files.
        settings |= {"appendonly": "yes", "appendfsync": "always", "save": "", "rdbcompression": "no"}
        options = [str(part) for name, value in settings.items() for part in (f"--{name}", value)]
        self.process = subprocess.Popen([self.program, *options], stdout=subprocess.DEVNULL)
        until(self._answers)

    def _answers(self):
        assert self.process.poll() is None, "Redis did not start"
        with suppress(RedisDown), self.connection.asking() as client:
            return client.dbsize() >= 0

    def kill(self):
        self.process.kill()
        self.process.wait()

    def files_with(self, text):
        return sorted(f.name for f in self.folder.rglob("*") if f.is_file() and text.encode() in f.read_bytes())


class Fleet:
    def __init__(self, folder, redis, clock):
        self.folder, self.redis, self.clock = folder, redis, clock
        self.pattern = str(folder / "remotes/{name}.git")
        self.sender = Sender(folder / "spool", redis.url, clock)
        self.processes = []

    def remote(self, name):
        return self.folder / f"remotes/{name}.git"

    def add(self, *names):
        seed = self.folder / "seed"
        if not seed.exists():
            Workspace.create(seed, clock=self.clock).close()
            git(self.folder, "clone", "--quiet", "--bare", "--template=", "seed", "seed.git")
        for name in names:
            shutil.copytree(self.folder / "seed.git", self.remote(name))

    def clone(self, name, to=None):
        git(self.folder, "clone", "--quiet", str(self.remote(name)), to or name)
        return Workspace.open(self.folder / (to or name), self.clock)

    def worker(self, folder="one", lease=30):
        return Worker(self.redis.connection, Clones(self.folder / folder, self.pattern, self.clock), lease)

    def drain(self, folder="one"):
        worker = self.worker(folder)
        worker.drain(threading.Event())
        return worker.applied

    def spawn(self, folder, *options):
        command = [sys.executable, "-m", "brain", "worker", self.folder / folder, "--clone", self.pattern, *options]
        with (self.folder / "workers.log").open("ab") as log:
            environment = os.environ | {"BRAIN_REDIS_URL": self.redis.url}
            self.processes.append(subprocess.Popen(command, env=environment, stdout=log, stderr=log))
        return self.processes[-1]

    def end_lease(self, name):
        self.redis.client.zadd("brain:due", {name: 0}, xx=True)

    def backlog(self):
        return backlog.backlog(self.redis.connection)

    def lines(self, name):
        """The entries of the workspace's own document, as the remote has it."""
        text = git(self.remote(name), "show", "main:workspace.md")
        return sorted(line[2:] for line in text.splitlines() if line.startswith("- "))

    def journal(self, name):
        found = git(self.remote(name), "grep", "-h", "", "main", "--", "_journal", check=False)
        return [json.loads(line) for line in found.splitlines()]

    def consumed(self, name):
        trailers = git(self.remote(name), "log", "--format=%(trailers:key=Brain-Consumed,valueonly)", "main")
        return sorted(id for line in trailers.splitlines() if line for id in json.loads(line))


@pytest.fixture
def redis(tmp_path):
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if not os.environ.get("TEST_REDIS"):
        pytest.importorskip("redis", reason="the fleet's tests need the `redis` extra")
        if not program:
            pytest.skip("the fleet's tests need redis-server or valkey-server")
    assert program, "TEST_REDIS is set, and there is no redis-server"
    server = Redis(program, tmp_path / "redis")
    try:
        server.start()
        yield server
    finally:
        server.connection.close()
        server.kill()


@pytest.fixture
def fleet(tmp_path, redis, clock):
    fleet = Fleet(tmp_path, redis, clock)
    with closing(fleet.sender):
        yield fleet
    for process in fleet.processes:
        process.kill()
        process.wait()
