"""Run a git command that talks to a remote, so that it ends when the remote is silent or this program stops."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, NamedTuple

from brain.store import forks
from brain.store.git import Git

# Less than a lock's patience, so that an erasure outlasts a sync that gets no answer.
ANSWER_SECONDS = 20.0
# A remote that has answered may be quiet for longer, as while its hooks run.
TRANSFER_SECONDS = 60.0
_STOPPING_SECONDS = 5.0
_SLOW_SECONDS = 0.3
_LOOK_SECONDS = 0.1
_SETTINGS = ("http.lowSpeedLimit=1", "http.lowSpeedTime=30", "maintenance.auto=false")
# Its input ends when this program does, even by SIGKILL.
_WATCHDOG = 'read _; kill -s TERM -- "-$0"; sleep 1; kill -s KILL -- "-$0"'


class Silent(Exception):
    """The command was ended because the remote did not answer."""


class Answer(NamedTuple):
    status: int
    output: str
    errors: str


class _Supervisor(NamedTuple):
    stopped: Callable[[], bool]
    on_wait: Callable[[bool], None]


_supervisor: ContextVar[_Supervisor | None] = ContextVar("supervisor", default=None)


@contextmanager
def supervised(stopped: Callable[[], bool], on_wait: Callable[[bool], None] | None = None) -> Iterator[None]:
    """Cut this thread's waits for a remote short once `stopped`, and tell `on_wait` when a slow one begins and ends."""
    outer = _supervisor.get()
    token = _supervisor.set(_Supervisor(stopped, on_wait or (outer.on_wait if outer else lambda _: None)))
    try:
        yield
    finally:
        _supervisor.reset(token)


@contextmanager
def waiting() -> Iterator[Callable[[], bool]]:
    """Mark a wait. Call the function that it gives again and again; it says whether to give up for a shutdown."""
    supervisor, started = _supervisor.get(), time.monotonic()

    def must_end() -> bool:
        waited = time.monotonic() - started
        if supervisor and waited > _SLOW_SECONDS:
            supervisor.on_wait(True)
        return supervisor is not None and supervisor.stopped() and waited > _STOPPING_SECONDS

    try:
        yield must_end
    finally:
        if supervisor:
            supervisor.on_wait(False)


def call(git: Git, *arguments: str, patience: float) -> Answer:
    """Run the command until it ends, or has printed nothing for `patience` seconds."""
    # At a terminal ssh may ask for a passphrase, which it cannot do from a session of its own.
    is_attended = _supervisor.get() is None and os.isatty(0)
    is_detached = not is_attended and sys.platform != "win32"
    process = git.start(*arguments, env={"LANGUAGE": "en"}, settings=_SETTINGS, new_session=is_detached)
    with _watchdog(process.pid, is_detached):
        try:
            output, errors = _read(process, max(patience, TRANSFER_SECONDS) if is_attended else patience)
        except BaseException:
            _end(process, is_detached)
            raise
    return Answer(process.returncode, output.decode(errors="replace"), errors.decode(errors="replace"))


def _read(process: Any, patience: float) -> tuple[bytes, bytes]:
    size, heard = 0, time.monotonic()
    with waiting() as must_end:
        while True:
            has_ended = process.poll() is not None
            try:
                output, errors = process.communicate(timeout=_LOOK_SECONDS)
            except subprocess.TimeoutExpired as so_far:
                output, errors = so_far.stdout or b"", so_far.stderr or b""
            else:
                return output, errors
            if has_ended:  # A shared ssh connection outlives git, and keeps its pipes open.
                return output, errors
            if len(output) + len(errors) > size:
                size, heard = len(output) + len(errors), time.monotonic()
            silence = time.monotonic() - heard
            if process.poll() is None and (must_end() or silence > patience):
                raise Silent(f"no answer in {patience:.0f} seconds" if silence > patience else "no answer by shutdown")


@contextmanager
def _watchdog(group: int, is_needed: bool) -> Iterator[None]:
    """End the process group if this program dies meanwhile."""
    if not is_needed:
        yield
        return
    command, quiet = ["/bin/sh", "-c", _WATCHDOG, str(group)], subprocess.DEVNULL
    with forks.postponed(is_brief=True):
        guard = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
    with guard:
        try:
            yield
        finally:
            guard.kill()


def _end(process: Any, is_group: bool) -> None:
    """End git, and with it ssh or its HTTP helper. SIGTERM comes first, at which git removes its lock files."""
    if not is_group:
        process.terminate()
    else:
        # macOS answers with a PermissionError once the group holds only zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=1)
            os.killpg(process.pid, signal.SIGKILL)
    process.proc.wait()  # GitPython's own `wait` raises at any status but 0.
