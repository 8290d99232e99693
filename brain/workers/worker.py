"""The worker: take a workspace, apply a batch, push, and only then acknowledge."""

import logging
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from brain.editing.handle import plain_errors
from brain.errors import BrainError, explained
from brain.fleet import names, streams
from brain.fleet.streams import Entry, RedisConnection, RedisDown, RedisFailed
from brain.maintenance.job_pool import JobPool
from brain.store.observation import FIELDS, Observation
from brain.text.normalize import count, one_line
from brain.workers import backlog
from brain.workers.attempt import Attempt
from brain.workers.clones import Clones
from brain.workers.lease import Lease, LeaseLost
from brain.workspace import Workspace, owners_handle

LEASE_SECONDS = 30.0
_IDLE_SECONDS = 0.2
_RECONNECT_SECONDS = 1.0
# More than it takes to find a poison message, so the cause is the workspace itself.
_DEATHS_TO_REST = 6
# A remote that others push to faster than a batch is applied must not hold the batch up for ever.
_TRIES_TO_MERGE = 3
_MAX_CAUSE_CHARS = 1500
_log = logging.getLogger("brain")


class Worker:
    def __init__(self, redis: RedisConnection, clones: Clones, lease: float = LEASE_SECONDS) -> None:
        self._redis = redis
        self._clones = clones
        self._lease_seconds = lease
        self._name = f"{socket.gethostname()}-{os.getpid()}-{os.urandom(3).hex()}"
        self._counting = threading.Lock()
        self.applied = 0

    def run(self, stop: threading.Event) -> None:
        """Work until `stop` is set. A Redis that refuses from the start is an error; any other is waited for."""
        with suppress(RedisDown):
            self._greet()
        is_up = True
        with _turns(stop) as turns:
            while not stop.is_set():
                try:
                    worked = self.step(turns)
                    if not is_up:
                        self._greet()
                    is_up = True
                except RedisFailed as error:
                    if is_up:
                        _log.warning("%s; waiting for it", error)
                    is_up = False
                    stop.wait(_RECONNECT_SECONDS)
                else:
                    stop.wait(0 if worked else _IDLE_SECONDS)

    def drain(self, stop: threading.Event) -> None:
        """Work until every workspace is done or has failed. One that another worker holds is waited for."""
        self._greet()
        backlog.wake(self._redis)
        failed: set[str] = set()
        with _turns(stop) as turns:
            while not stop.is_set() and not backlog.is_settled(self._redis):
                stop.wait(0 if self.step(turns, failed) else _IDLE_SECONDS)

    def step(self, turns: JobPool | None = None, failed: set[str] | None = None) -> bool:
        """Lease one workspace and apply one batch; say whether any was due.

        In `turns`, a turn that waits for its remote goes on in the background. `failed` collects the workspaces that
        fail, which get no second try: slow ones would take turns at failing, and never all be at rest.
        """
        lease = None
        with _unless_lease_lost():
            lease = Lease.take(self._redis, self._name, self._lease_seconds)
        if lease:
            turn = partial(self._take_turn, lease, set() if failed is None else failed)
            if turns:
                turns.run(lease, turn)
            else:
                turn()
        return lease is not None

    def _take_turn(self, lease: Lease, failed: set[str]) -> None:
        with _unless_lease_lost():
            if lease.name in failed and lease.error:
                lease.rest(lease.error)
            elif cause := self._serve(lease):
                failed.add(lease.name)
                _log.warning("%s: %s; its messages wait, next try in %s s", lease.name, cause, lease.rest(cause))
            else:
                lease.release()

    def _greet(self) -> None:
        for risk in backlog.risky_settings(self._redis):
            _log.warning("warning: %s", risk)
        _log.info("working from Redis at %s", self._redis.address)

    def _serve(self, lease: Lease) -> str | None:
        """Work on the workspace, and return why it must rest, if it must."""
        try:
            if lease.follows_death and lease.deaths >= _DEATHS_TO_REST:
                raise BrainError(f"{lease.deaths} workers in a row have died on this workspace")
            with lease.renewing(), plain_errors(), self._clones.open(lease.name) as workspace:
                self._work(lease, workspace)
        except (RedisFailed, LeaseLost):
            raise
        except BrainError as error:
            return _cause(explained(error))
        except Exception as error:  # A fault of our own must not stop the other workspaces.
            cause = _cause(explained(error))
            if not lease.strike(cause):
                return cause
            _log.warning("%s: a batch crashed: %s", lease.name, cause)
        return None

    def _work(self, lease: Lease, workspace: Workspace) -> None:
        names.record(self._redis, lease.name, owners_handle(workspace).index.git)
        attempt = Attempt(workspace)
        _start(lease, attempt)
        # If this fails too, with no message in it, the messages are not to blame.
        if lease.has_suspects and workspace.consolidate().commit:
            attempt.sync()
        entries = lease.read()
        if lease.has_found_poison and entries:
            self._set_aside(lease, entries[0][0], f"applying it failed {lease.strikes} times: {lease.error}")
            lease.acknowledge([], None)
            return
        observations, tries = self._valid(lease, entries, workspace), 1
        while not self._apply(lease, workspace, attempt, observations, may_merge=tries >= _TRIES_TO_MERGE):
            tries += 1
            _start(lease, attempt)
        lease.acknowledge([id for id, _ in entries], attempt.pushed)

    def _apply(
        self, lease: Lease, workspace: Workspace, attempt: Attempt, given: list[Observation], may_merge: bool
    ) -> bool:
        """Apply and push the observations that were not erased; say whether the remote has them."""
        erased = lease.erased([observation.id for observation in given])
        observations = [observation for observation in given if observation.id not in erased]
        if not observations:
            return True
        ids = [observation.id for observation in observations]
        lease.work_on(len(ids))
        attempt.begin(ids)
        observed = workspace.observe_many({name: getattr(o, name) for name in FIELDS} for o in observations)
        result = workspace.consolidate()
        lease.work_on(0)
        if lease.erased(ids):
            return False
        if may_merge:
            attempt.sync()
        elif not attempt.push():
            return False
        attempt.end()
        with self._counting:
            self.applied += observed.added
        known = f", {observed.repeated:,} known already" if observed.repeated else ""
        _log.info("%s: pushed %s%s", lease.name, count(observed.added, "observation"), known)
        for note in (*result.warnings, *(f"still pending: {problem}" for problem in result.problems)):
            _log.warning("%s: %s", lease.name, note)
        return True

    def _valid(self, lease: Lease, entries: Sequence[Entry], workspace: Workspace) -> list[Observation]:
        observations, zone = [], workspace.config.zone
        for id, message in entries:
            try:
                observations.append(streams.decode(message, zone))
            except Exception as error:
                self._set_aside(lease, id, _cause(str(error)))
        return observations

    def _set_aside(self, lease: Lease, id: bytes, cause: str) -> None:
        lease.set_aside(id, cause)
        _log.warning("%s: a message was set aside: %s", lease.name, cause)


@contextmanager
def _turns(stop: threading.Event) -> Iterator[JobPool]:
    """Give a pool for turns, and see them to their end. An error or a second signal does not wait for them."""
    turns = JobPool(stop.is_set)
    yield turns
    with suppress(RedisFailed):  # Their leases run out, and their messages are delivered again.
        turns.join()


@contextmanager
def _unless_lease_lost() -> Iterator[None]:
    try:
        yield
    except LeaseLost:
        _log.warning("the lease ran out, and another worker has taken over")


def _start(lease: Lease, attempt: Attempt) -> None:
    attempt.start(lease.erasures())
    if (record := lease.erasure_commit()) and not attempt.has(record):
        raise BrainError("an erasure has yet to reach the remote", "run `brain sync` in the clone that erased")


def _cause(text: str) -> str:
    return one_line(text)[:_MAX_CAUSE_CHARS]
