"""Convert results to JSON values, alike for the command line and the servers."""

import dataclasses
import json
import os
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any

from brain.markdown import operations

_PLAIN = (str, int, float)


@cache
def _public_names(kind: Any) -> tuple[str, ...]:
    properties = [name for name, member in vars(kind).items() if isinstance(member, property)]
    names = (*(field.name for field in dataclasses.fields(kind)), *properties)
    return tuple(name for name in names if not name.startswith("_"))


def as_data(value: object) -> object:
    """Convert a result to JSON values: its public fields and properties."""
    if value is None or isinstance(value, _PLAIN):
        return value
    if isinstance(value, operations.Operation):
        return operations.to_json(value)
    if dataclasses.is_dataclass(value):
        return {name: as_data(getattr(value, name)) for name in _public_names(value.__class__)}
    if isinstance(value, Mapping):
        return {name: as_data(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(inner) for inner in value]
    if isinstance(value, datetime | date):
        return value.isoformat()
    return str(value) if isinstance(value, Decimal | os.PathLike) else value


def as_json(value: object) -> bytes:
    """Write a result as compact JSON. It is ASCII, since half a surrogate pair in an echoed name cannot be encoded."""
    return json.dumps(as_data(value), separators=(",", ":")).encode()
