"""The worker: take a workspace, apply a batch, push, and only then acknowledge."""

import logging
import os
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress

from brain.editing.handle import plain_errors
from brain.errors import BrainError, explained
from brain.fleet import streams
from brain.fleet.streams import Entry, RedisConnection, RedisDown, RedisFailed
from brain.store.observation import FIELDS, Observation
from brain.text.normalize import count, one_line
from brain.workers import backlog
from brain.workers.attempt import Attempt
from brain.workers.clones import Clones
from brain.workers.lease import Lease, LeaseLost
from brain.workspace import Workspace

LEASE_SECONDS = 30.0
_IDLE_SECONDS = 0.2
_RECONNECT_SECONDS = 1.0
# More than it takes to find a poison message, so the cause is the workspace itself.
_DEATHS_TO_REST = 6
# A remote that others push to faster than a batch is applied must not hold the batch up for ever.
_TRIES_TO_MERGE = 3
_MAX_CAUSE_CHARS = 500
_log = logging.getLogger("brain")


class Worker:
    def __init__(self, redis: RedisConnection, clones: Clones, lease: float = LEASE_SECONDS) -> None:
        self._redis = redis
        self._clones = clones
        self._lease = lease
        self._name = f"{socket.gethostname()}-{os.getpid()}-{os.urandom(3).hex()}"
        self.applied = 0

    def run(self, stop: threading.Event) -> None:
        """Work until `stop` is set. A Redis that refuses from the start is an error; any other is waited for."""
        with suppress(RedisDown):
            self._greet()
        is_up = True
        while not stop.is_set():
            try:
                worked = self.step()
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
        while not stop.is_set() and not backlog.is_settled(self._redis):
            stop.wait(0 if self.step() else _IDLE_SECONDS)

    def step(self) -> bool:
        """Give one workspace one turn; say whether any was due."""
        try:
            turn = Lease.take(self._redis, self._name, self._lease)
            if turn:
                self._serve(turn)
            return turn is not None
        except LeaseLost:
            _log.warning("the lease ran out, and another worker has taken over")
            return True

    def _greet(self) -> None:
        for risk in backlog.risky_settings(self._redis):
            _log.warning("warning: %s", risk)
        _log.info("working from Redis at %s", self._redis.address)

    def _serve(self, turn: Lease) -> None:
        try:
            if turn.follows_death and turn.deaths >= _DEATHS_TO_REST:
                raise BrainError(f"{turn.deaths} workers in a row have died on this workspace")
            with turn.renewing(), plain_errors(), self._clones.open(turn.name) as workspace:
                self._work(turn, workspace)
        except (RedisFailed, LeaseLost):
            raise
        except BrainError as error:
            self._rest(turn, _cause(explained(error)))
        except Exception as error:  # A fault of our own must not stop the other workspaces.
            cause = _cause(explained(error))
            if turn.strike(cause):
                _log.warning("%s: a batch crashed: %s", turn.name, cause)
                turn.release()
            else:
                self._rest(turn, cause)
        else:
            turn.release()

    def _rest(self, turn: Lease, cause: str) -> None:
        _log.warning("%s: %s; its messages wait, next try in %s s", turn.name, cause, turn.rest(cause))

    def _work(self, turn: Lease, workspace: Workspace) -> None:
        attempt = Attempt(workspace)
        _start(turn, attempt)
        # If this fails too, with no message in it, the messages are not to blame.
        if turn.has_suspects and workspace.consolidate().commit:
            attempt.sync()
        entries = turn.read()
        if turn.has_found_poison and entries:
            self._set_aside(turn, entries[0][0], f"applying it failed {turn.strikes} times: {turn.error}")
            turn.acknowledge([], None)
            return
        observations, tries = self._valid(turn, entries, workspace), 1
        while not self._apply(turn, workspace, attempt, observations, may_merge=tries >= _TRIES_TO_MERGE):
            tries += 1
            _start(turn, attempt)
        turn.acknowledge([id for id, _ in entries], attempt.pushed)

    def _apply(
        self, turn: Lease, workspace: Workspace, attempt: Attempt, given: list[Observation], may_merge: bool
    ) -> bool:
        """Say whether the remote has them now, apart from those that were erased."""
        erased = turn.erased([observation.id for observation in given])
        observations = [observation for observation in given if observation.id not in erased]
        if not observations:
            return True
        ids = [observation.id for observation in observations]
        turn.work_on(len(ids))
        attempt.begin(ids)
        observed = workspace.observe_many(map(_fields, observations))
        result = workspace.consolidate()
        turn.work_on(0)
        if turn.erased(ids):
            return False
        if may_merge:
            attempt.sync()
        elif not attempt.push():
            return False
        attempt.end()
        self.applied += observed.added
        known = f", {observed.repeated:,} known already" if observed.repeated else ""
        _log.info("%s: pushed %s%s", turn.name, count(observed.added, "observation"), known)
        for note in (*result.warnings, *(f"still pending: {problem}" for problem in result.problems)):
            _log.warning("%s: %s", turn.name, note)
        return True

    def _valid(self, turn: Lease, entries: Sequence[Entry], workspace: Workspace) -> list[Observation]:
        observations, zone = [], workspace.config.zone
        for id, message in entries:
            try:
                observations.append(streams.decode(message, zone))
            except Exception as error:
                self._set_aside(turn, id, _cause(str(error)))
        return observations

    def _set_aside(self, turn: Lease, id: bytes, cause: str) -> None:
        turn.set_aside(id, cause)
        _log.warning("%s: a message was set aside: %s", turn.name, cause)


def _start(turn: Lease, attempt: Attempt) -> None:
    attempt.start(turn.erasures())
    if (record := turn.rewrite()) and not attempt.has(record):
        raise BrainError("an erasure has yet to reach the remote", "run `brain sync` in the clone that erased")


def _fields(observation: Observation) -> dict[str, object]:
    return {name: getattr(observation, name) for name in FIELDS}


def _cause(text: str) -> str:
    return one_line(text)[:_MAX_CAUSE_CHARS]
