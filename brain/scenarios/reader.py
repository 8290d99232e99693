"""Read YAML into dataclasses. A field's type says how its value is read, so `02134` and `no` stay as typed."""

import dataclasses
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from yaml import Node, ScalarNode, SequenceNode

from brain.errors import BrainError
from brain.markdown.yaml_text import QUOTE_HINT, line_of, pairs, text_of
from brain.validation import FLAGS, check_known


@contextmanager
def located(line: int) -> Iterator[None]:
    """Give this line to an error that has no nearer one."""
    try:
        yield
    except BrainError as error:
        error.line = error.line or line
        raise


def read(kind: Any, node: Node) -> Any:
    """Read the node as a value of this type. A class with `from_node` reads itself."""
    origin, inner = get_origin(kind), get_args(kind)
    with located(line_of(node)):
        if hasattr(kind, "from_node"):
            return kind.from_node(node)
        if origin in (Union, UnionType):
            return read(inner[0], node)
        if origin is tuple:
            return tuple(read(inner[0], item) for item in (node.value if isinstance(node, SequenceNode) else [node]))
        if origin is dict:
            return {name: read(inner[1], value) for name, value in pairs(node).items()}
        if dataclasses.is_dataclass(kind):
            return _record(kind, node)
        return _scalar(kind, node)


def _record(kind: Any, node: Node) -> Any:
    fields, types = dataclasses.fields(kind), get_type_hints(kind)
    if isinstance(node, ScalarNode) and node.value and fields:
        given: dict[str, Node] = {fields[0].name: node}  # `day: 5` is short for `day: {to: 5}`.
    else:
        given = pairs(node, [field.name for field in fields])
    for field in fields:
        if field.name not in given and field.default is field.default_factory is dataclasses.MISSING:
            raise BrainError(f"{field.name!r} is missing")
    return kind(**{name: read(types[name], value) for name, value in given.items()})


def _scalar(kind: Any, node: Node) -> object:
    text = text_of(node)
    if not text.strip():
        raise BrainError("the value is empty", QUOTE_HINT)
    if get_origin(kind) is Literal:
        check_known(text, get_args(kind), "{} is not allowed here")
    if kind is bool and text.lower() not in FLAGS:
        raise BrainError(f"expected yes or no, not {text[:60]!r}")
    if kind is int and not re.fullmatch("[0-9]{1,9}", text):
        raise BrainError(f"expected a whole number, not {text[:60]!r}")
    return FLAGS[text.lower()] if kind is bool else int(text) if kind is int else text
