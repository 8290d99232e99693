"""Put observations into the journal."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from brain.editing.handle import Handle, plain_errors
from brain.errors import BrainError
from brain.index.access import Access
from brain.store.observation import Observation, new_observation


@dataclass(frozen=True)
class Observed:
    """`ids` has one id for each observation given; those `repeated` were in the journal already."""

    ids: tuple[str, ...]
    added: int
    repeated: int


def prepare(handle: Handle, access: Access, data: Mapping[str, Any]) -> Observation:
    with plain_errors():
        observation = new_observation(data, handle.now(), handle.index.config.zone)
    if not access.sees_user(observation.user):
        raise BrainError("this view cannot observe for another user", "leave `user` out")
    return replace(observation, user=access.user) if access.user else observation


def record_many(handle: Handle, access: Access, given: Iterable[Mapping[str, Any]]) -> Observed:
    observations = []
    may_repeat = False
    for number, data in enumerate(given, 1):
        try:
            observations.append(prepare(handle, access, data))
        except BrainError as error:
            raise BrainError(f"observation {number}: {error}", error.hint) from None
        may_repeat |= data.get("id") is not None
    return record(handle, observations, may_repeat)


def record(handle: Handle, observations: list[Observation], may_repeat: bool) -> Observed:
    """Append those that are new. Ids that we made up ourselves need no look at the index."""
    handle.refuse_past()
    if not handle.index.config.ingest:
        raise BrainError("observing is switched off", "set memory.ingest to true in brain.toml", kind="switched_off")
    index, new = handle.index, observations
    with plain_errors():
        if may_repeat:
            new = index.use(lambda: index.append_unknown(observations, handle.now()))
        else:
            with index.journal.lock():
                index.journal.append(observations, handle.now())
    return Observed(tuple(observation.id for observation in observations), len(new), len(observations) - len(new))
