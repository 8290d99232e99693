"""A document as the index lists it."""

from dataclasses import dataclass
from datetime import datetime

from brain.errors import Problem


@dataclass(frozen=True, slots=True)
class Listing:
    """What the header says of a document, and how many entries it has. `archived` counts its parents too."""

    id: str
    name: str
    type: str | None
    parent: str | None
    ref: str | None
    user: str | None
    sensitivity: str
    entries: int
    _number: int = 0
    problems: tuple[Problem, ...] = ()
    last_used: datetime | None = None
    archived: bool = False
