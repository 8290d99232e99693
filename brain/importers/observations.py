"""Read a file of observations as JSON Lines. A bad line is reported, and the rest still loads."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Any

from brain.errors import BrainError, Problem
from brain.importers.files import json_lines
from brain.store.observation import FIELDS, MAX_LINE_BYTES, new_observation
from brain.times import system_clock


@dataclass
class ObservationFile:
    observations: list[dict[str, Any]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # Fields that are not an observation's, with the line where each first stands.
    unused: dict[str, int] = field(default_factory=dict)


def read_observations(data: bytes, path: str, defaults: Mapping[str, Any], zone: tzinfo = UTC) -> ObservationFile:
    result, now = ObservationFile(), system_clock()
    for number, given in json_lines(data, path, MAX_LINE_BYTES):
        for record in given if isinstance(given, list) else [given]:
            try:
                fields = {**defaults, **_known(record, number, result.unused)}
                new_observation(fields, now, zone)
                result.observations.append(fields)
            except BrainError as error:
                result.problems.append(Problem(path, number, error.message, error.hint))
    return result


def _known(record: object, number: int, unused: dict[str, int]) -> dict[str, Any]:
    """Drop the fields that are not an observation's. One that looks like a misspelling is kept, to be refused."""
    if isinstance(record, BrainError):
        raise record
    if not isinstance(record, dict):
        raise BrainError("this is not a JSON object", 'write each line like {"text": "...", "source": "human"}')
    known: dict[str, Any] = {}
    for name, value in record.items():
        key = name.strip().lower()
        if key in FIELDS or (key not in unused and difflib.get_close_matches(key, FIELDS, 1, 0.8)):
            known |= {key: value} if value is not None else {}
        else:
            unused.setdefault(key, number)
    return known
