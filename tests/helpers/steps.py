"""Interrupting a write at each of its steps: every change to the disk, and every run of git."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import traceback
from contextlib import contextmanager
from pathlib import Path
from threading import get_ident

import pytest

from brain import Workspace
from brain.store import files, locks
from brain.store import git_locks as gitlocks
from brain.store.git import Git
from brain.store.loose import Objects

_CHANGES = [(os, name) for name in ("fsync", "replace", "rename", "link", "unlink", "mkdir")]
_CHANGES += [(files, "exchange"), (Path, "write_bytes"), (Git, "run"), (Objects, "save")]
_NEEDING_ROOM = ("fsync", "link", "mkdir", "write_bytes", "save", "fast-import", "update-ref", "update-index")
_READING_GIT = ("status", "cat-file", "check-ignore", "ls-files", "config", "log", "merge-base", "rev-parse")
# A kill just before one of these leaves the same files as a kill before the next step.
_TRACELESS = ("fsync", *_READING_GIT)


def hurry(monkeypatch):
    """No pauses, and no syncs: neither an error nor a kill can tell that they are missing."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setenv("GIT_TEST_FSYNC", "0")
    monkeypatch.setattr(files, "_SETTLE_STEP", 0)
    monkeypatch.setattr(gitlocks, "_REF_LOCK_SECONDS", 0)
    monkeypatch.setattr(locks, "GIT_PATIENCE", 0.05)


@contextmanager
def before_steps(act, counts=lambda name: True, whole=("save",)):
    """Call `act(number, name, arguments)` before each step that `counts`, and give the list of the steps taken.

    The steps inside one that is named in `whole` do not count.
    """
    taken, acting, inside = [], [], set()

    def watched(name, real):
        def step(*arguments, **options):
            called = arguments[1] if name == "run" else name
            if (
                not acting
                and get_ident() not in inside
                and counts(called)
                and _changes_something(name, arguments, options)
            ):
                taken.append(called)
                acting.append(True)
                try:
                    act(len(taken) - 1, called, arguments)
                finally:
                    acting.clear()
            if name not in whole:
                return real(*arguments, **options)
            inside.add(get_ident())
            try:
                return real(*arguments, **options)
            finally:
                inside.discard(get_ident())

        return step

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in _CHANGES:
            patch.setattr(owner, name, watched(name, getattr(owner, name)))
        yield taken


def _changes_something(name, arguments, options):
    if name == "unlink":
        return os.path.lexists(arguments[0]) and "dir_fd" not in options
    return not (name == "mkdir" and os.path.isdir(arguments[0]))


def leaves_a_trace(name):
    return name not in _TRACELESS


def writes(name):
    return name not in _READING_GIT


def needs_room(name):
    return name in _NEEDING_ROOM


def at(step, act):
    return lambda number, name, arguments: number == step and act(name, arguments)


def fail_at(step):
    def fail(name, arguments):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    return at(step, fail)


def fill_disk_at(step):
    """From this step on, whatever needs room fails, and a file that is being written is left empty."""

    def act(number, name, arguments):
        if number >= step and needs_room(name):
            if name == "write_bytes":
                arguments[0].open("wb").close()
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return act


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def kill_git(name, arguments):
    """Send SIGKILL to a real git process; for `update-ref`, once it holds its locks."""
    git = arguments[0]
    if name == "update-ref":
        command = ["git", "update-ref", "--stdin"]
        with subprocess.Popen(command, cwd=git.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdin.write(f"start\nupdate HEAD {arguments[-2]} {arguments[-1]}\nprepare\n".encode())
            process.stdin.flush()
            assert [process.stdout.readline() for _ in range(2)] == [b"start: ok\n", b"prepare: ok\n"]
            process.kill()
        assert (git.folder / "HEAD.lock").exists()


def die_with_git(name, arguments):
    kill_git(name, arguments)
    die()


def was_killed(root, clock, work, act, counts=leaves_a_trace, whole=("save",)):
    """Run `work` in a process of its own, and say whether `act` killed that before the end."""
    child = os.fork()
    if child == 0:
        try:
            with before_steps(act, counts, whole):
                work(Workspace.open(root, clock))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def copies(root):
    """Step numbers without end, each with a fresh copy of the closed workspace."""
    copy = root.with_name(root.name + "-copy")
    # Loose objects take most of the time of a copy.
    subprocess.run(["git", "repack", "-dq"], cwd=root, check=True)
    for step in itertools.count():
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(root, copy, ignore=shutil.ignore_patterns("hooks", "branches", "tags"))
        print("step", step)  # Shown if the test fails.
        yield step, copy


def state(ws):
    """Every line with its document and origin."""
    return [(d.id, entry.text, entry.origin) for d in ws.documents() for entry in ws.read(d.id).entries]


def git_locks(root):
    return sorted(lock.name for lock in (root / ".git").rglob("*.lock") if not lock.name.startswith("brain-"))
