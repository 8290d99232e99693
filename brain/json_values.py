"""Convert results to JSON values, alike for the command line and the servers."""

import dataclasses
import os
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal

from brain.markdown import operations


def as_data(value: object) -> object:
    """Convert a result to JSON values: its public fields and properties."""
    if isinstance(value, operations.Operation):
        return operations.to_json(value)
    if dataclasses.is_dataclass(value):
        properties = [name for name, member in vars(type(value)).items() if isinstance(member, property)]
        names = (*(field.name for field in dataclasses.fields(value)), *properties)
        return {name: as_data(getattr(value, name)) for name in names if not name.startswith("_")}
    if isinstance(value, Mapping):
        return {name: as_data(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(inner) for inner in value]
    if isinstance(value, datetime | date):
        return value.isoformat()
    return str(value) if isinstance(value, Decimal | os.PathLike) else value
