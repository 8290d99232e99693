"""Warn of a client's settings that switch our hooks or server off. They are the person's, so they are not changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from brain.errors import BrainError
from brain.integrations.coding_agents.settings import Json, Keys
from brain.integrations.coding_agents.setup import SERVER, Setup

HOOKS = "the hooks off, so nothing is recalled or kept unasked"
TOOLS = "memory's tools off"


@dataclass(frozen=True)
class Switch:
    """A setting that `stops` something with a value that `is_off`. The lists of all files hold if it `adds_up`."""

    keys: Keys
    is_off: Callable[[object], bool]
    stops: str
    adds_up: bool = False


def is_false(value: object) -> bool:
    return value is False


def has(*items: object) -> Callable[[object], bool]:
    return lambda value: isinstance(value, list) and any(item in value for item in items)


def lacks_server(value: object) -> bool:
    return isinstance(value, list) and SERVER not in value


def warn(setup: Setup, kind: type[Json], paths: Sequence[Path], switches: Iterable[Switch]) -> None:
    """Add a note for each switch that is off. Of the files, the first that has a setting decides."""
    files = list(_readable(setup, kind, paths)) if setup.workspace else []
    for switch in switches:
        found = [(file, value) for file in files if (value := _at(file.data, switch.keys)) is not None]
        for file, value in found if switch.adds_up else found[:1]:
            if switch.is_off(value):
                name = ".".join(switch.keys)
                setup.notes.append(f"Warning: {name} in {file.path} switches {switch.stops}. Change it there.")


def _readable(setup: Setup, kind: type[Json], paths: Sequence[Path]) -> Iterator[Json]:
    """A file that is not ours to edit may be broken without stopping the connection."""
    for path in dict.fromkeys(paths):
        with suppress(BrainError, OSError):
            yield file if isinstance(file := setup.files.get(path), Json) else kind(path)


def _at(value: object, keys: Keys) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
