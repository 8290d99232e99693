"""The small operations that every writer produces."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from brain.errors import BrainError
from brain.validation import check_fields


@dataclass(frozen=True)
class Add:
    """Add an entry to a section. With `key`, it takes the place of the entry labelled so."""

    doc: str
    section: str
    text: str
    key: str | None = None


@dataclass(frozen=True)
class Replace:
    """Give an entry new text."""

    id: str
    text: str


@dataclass(frozen=True)
class Remove:
    """Remove an entry."""

    id: str


@dataclass(frozen=True)
class Create:
    """Create a document. Its type follows from its folder unless given."""

    id: str
    name: str | None = None
    type: str | None = None
    parent: str | None = None
    aliases: Sequence[str] = ()
    ref: str | None = None
    user: str | None = None
    sensitivity: str | None = None


@dataclass(frozen=True)
class SetField:
    """Set a header field; `None` removes it."""

    doc: str
    field: str
    value: str | Sequence[str] | None


@dataclass(frozen=True)
class Rename:
    """Move a document to the id `to`; a `to` without a slash is a new name. The old names stay as aliases."""

    doc: str
    to: str
    name: str | None = None


@dataclass(frozen=True)
class Merge:
    """Move a document's entries into another, which takes over its names."""

    doc: str
    into: str


@dataclass(frozen=True)
class Overwrite:
    """Give a whole file new text, or none to delete it, and with `to` a new id. It is for file-based integrations.

    `seen` is a hash of the text that the writer read, and `None` for a new file.
    """

    doc: str
    text: str | None
    seen: str | None
    to: str | None = None


class Put(Overwrite):
    """Overwrite a store's item. A program sets its whole value each time, so what it leaves out is meant to go."""


Operation = Add | Replace | Remove | Create | SetField | Rename | Merge | Overwrite
_KINDS: dict[str, type[Operation]] = {
    "add": Add,
    "replace": Replace,
    "remove": Remove,
    "create": Create,
    "set_field": SetField,
    "rename": Rename,
    "merge": Merge,
    "overwrite": Overwrite,
}
NAMES = {kind: name for name, kind in _KINDS.items()} | {Put: "overwrite"}


def check(operation: object) -> Operation:
    """Refuse what is not an operation made of text, before it can reach a file."""
    if not isinstance(operation, Operation):
        raise BrainError(f"{type(operation).__name__} is not an operation", "use Add, Replace, Remove or Create")
    return check_fields(operation)


def to_json(operation: Operation) -> dict[str, Any]:
    return {"op": NAMES[type(operation)], **asdict(operation)}


def from_json(data: Mapping[str, Any]) -> Operation:
    try:
        return check(_KINDS[data["op"]](**{name: value for name, value in data.items() if name != "op"}))
    except (KeyError, TypeError, AttributeError):
        raise BrainError("this is not an operation", f'give "op" as one of {", ".join(_KINDS)}') from None
