"""The schemas of results and operations, derived from their dataclasses so that the two cannot drift apart."""

import dataclasses
import operator
from decimal import Decimal
from functools import cache, reduce
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, Field, create_model

from brain.markdown import operations


@cache
def shape(kind: Any) -> Any:
    """The type that `as_data` turns a value of this type into."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        return reduce(operator.or_, map(shape, arguments))
    if origin in (list, tuple):
        return list[shape(arguments[0])]  # type: ignore[misc]
    if kind in get_args(operations.Operation):
        return _operation(kind)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        properties = {n: get_type_hints(p.fget)["return"] for n, p in vars(kind).items() if isinstance(p, property)}
        hints = get_type_hints(kind) | properties
        public: dict[str, Any] = {name: (shape(hint), ...) for name, hint in hints.items() if name[0] != "_"}
        return create_model(kind.__name__, __doc__=kind.__doc__, **public)
    return str if kind is Decimal else kind


def _operation(kind: Any) -> Any:
    hints = get_type_hints(kind)
    fields: dict[str, Any] = {"op": (Literal[operations.NAMES[kind]], ...)}
    for field in dataclasses.fields(kind):
        fields[field.name] = hints[field.name], ... if field.default is dataclasses.MISSING else field.default
    return create_model(kind.__name__, __doc__=kind.__doc__, __config__=ConfigDict(extra="forbid"), **fields)


# `Overwrite` is for the integrations that deal in files; a request cannot name it.
_REQUESTED = [kind for kind in get_args(operations.Operation) if kind is not operations.Overwrite]
AnyOperation: Any = Annotated[reduce(operator.or_, map(shape, _REQUESTED)), Field(discriminator="op")]
