"""Real files and real git with an isolated configuration, a fixed clock, and no way to a hosted model."""

import gc
import io
import itertools
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest
from clones import Clones
from hypothesis import HealthCheck, settings
from scripted_model import ScriptedModel
from support import FILES

from brain import Workspace
from brain.cli import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The libraries that are loaded by now would be walked by every collection, and compiled by every child."""
    gc.freeze()
    gc.set_threshold(20_000)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "CLAUDE", "GIT_", "BRAIN_")) or name in ("EDITOR", "VISUAL"):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    for name in ("HOME", "XDG_CONFIG_HOME", "TMPDIR"):
        monkeypatch.setenv(name, str(home))
    # Short, for a socket's path. A resident process ends when its socket is deleted.
    sockets = tempfile.TemporaryDirectory(dir="/tmp" if os.name == "posix" else None, ignore_cleanup_errors=True)
    request.addfinalizer(sockets.cleanup)
    monkeypatch.setenv("XDG_RUNTIME_DIR", sockets.name)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LOGNAME", "noor")
    # No test cuts the power.
    monkeypatch.setenv("GIT_TEST_FSYNC", "0")
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setattr(os, "posix_fadvise", lambda *arguments: None, raising=False)


@dataclass
class Clock:
    now: datetime = datetime(2026, 3, 2, 9, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **delta):
        self.now += timedelta(**delta)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    """Folders for workspaces that many tests start from, since a copy is quicker to make."""
    folder, numbers = tmp_path_factory.mktemp("originals"), itertools.count()
    return defaultdict(lambda: folder / str(next(numbers)))


def _git_settings():
    """What a test may have done to make git behave otherwise."""
    home = os.environ["HOME"]
    return [item for item in os.environ.items() if item[0].startswith(("GIT_", "PATH", "LOGNAME"))], os.listdir(home)


@pytest.fixture
def workspace_with(tmp_path, clock, originals):
    """Make a workspace that holds these files, committed as a person's."""
    opened = []

    def make(files=None, template="property"):
        root = tmp_path / f"ws{len(opened) or ''}"
        key = repr((files, template, clock.now, _git_settings(), root.exists() and root))
        is_wanted_again, original = key in originals, originals[key]
        if original.exists():
            shutil.copytree(original, root, symlinks=True)
            opened.append(Workspace.open(root, clock))
            return opened[-1]
        for path, content in (files or {}).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
        opened.append(Workspace.create(root, template, clock))
        if is_wanted_again:
            shutil.copytree(root, original, symlinks=True, ignore=shutil.ignore_patterns("*.sample", "cache"))
        return opened[-1]

    yield make
    for workspace in opened:
        workspace.close()


@pytest.fixture
def clones_of(workspace_with, tmp_path, clock):
    made = []

    def make(files=FILES, number=2):
        made.append(Clones(workspace_with(files), tmp_path, clock))
        for _ in range(number - 1):
            made[-1].another()
        return made[-1]

    yield make
    for workspace in (workspace for clones in made for workspace in clones.all):
        workspace.close()


@pytest.fixture
def endpoint():
    """A scripted Messages endpoint, which must have had no request to refuse."""
    with ScriptedModel() as endpoint:
        yield endpoint
    assert endpoint.refused == []


@dataclass
class Run:
    exit_code: int
    stdout: str
    stderr: str


@pytest.fixture
def brain_cli(capsys, monkeypatch):
    """Run the command line in this process."""

    def run(*arguments, input=None):
        data = input.encode() if isinstance(input, str) else input or b""
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run
