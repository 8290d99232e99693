"""Real files and real git with an isolated configuration, a fixed clock, and no way to a hosted model."""

import gc
import io
import os
import sys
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
def isolated(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "CLAUDE", "GIT_", "BRAIN_")) or name in ("EDITOR", "VISUAL"):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    for name in ("HOME", "XDG_CONFIG_HOME", "TMPDIR"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LOGNAME", "noor")
    monkeypatch.setenv("GIT_TEST_FSYNC", "0")  # No test cuts the power.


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


@pytest.fixture
def workspace_with(tmp_path, clock):
    """Make a workspace that holds these files, committed as a person's."""
    opened = []

    def make(files=None, template="property"):
        root = tmp_path / f"ws{len(opened) or ''}"
        for path, content in (files or {}).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
        opened.append(Workspace.create(root, template, clock))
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
