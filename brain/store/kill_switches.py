"""Read the kill switches: a file under `_trips` for each criterion that has tripped and not been lifted."""

import json
import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from brain.errors import BrainError
from brain.store import files

FOLDER = "_trips"
RECALL, WRITES = "recall", "writes"
# What each criterion switches off.
CRITERIA = {"margin": RECALL, "wrong": RECALL, "deletions": WRITES, "cross-user": RECALL}


@dataclass(frozen=True)
class Trip:
    criterion: str
    reason: str

    def __str__(self) -> str:
        effect = "recall is off" if CRITERIA[self.criterion] == RECALL else "machine writes are frozen"
        return f"{effect}: {self.reason}"

    @property
    def hint(self) -> str:
        return f"look at `brain health`; a person lifts it with `brain lift {self.criterion}`"

    def to_bytes(self, at: datetime) -> bytes:
        return json.dumps({"reason": self.reason, "at": at.isoformat()}, indent=1).encode() + b"\n"


def path_of(criterion: str) -> str:
    return f"{FOLDER}/{criterion}.json"


def trips(root: Path, stopping: str | None = None) -> list[Trip]:
    """List the criteria that have tripped. A file that cannot be read still counts."""
    found = []
    for criterion, stops in CRITERIA.items() if os.path.isdir(f"{root}/{FOLDER}") else ():
        if stopping in (None, stops) and (data := files.read(root / path_of(criterion))) is not None:
            try:
                found.append(Trip(criterion, str(json.loads(data)["reason"])))
            except (ValueError, TypeError, KeyError):
                found.append(Trip(criterion, f"see {path_of(criterion)}"))
    return found


def refuse_if_stopped(root: Path, stopping: str) -> None:
    for trip in trips(root, stopping):
        raise BrainError(str(trip), trip.hint)
