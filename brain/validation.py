"""Check the values that come from files, callers and models. Pydantic takes too long to import for a digest or hook."""

import dataclasses
import difflib
from collections.abc import Callable, Collection, Sequence
from functools import cache
from types import UnionType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin

from brain.errors import BrainError

T = TypeVar("T")
FLAGS = {"true": True, "yes": True, "false": False, "no": False}
# A spreadsheet or a form has more ways to say it.
CELL_FLAGS = (
    FLAGS
    | dict.fromkeys(("y", "t", "1", "1.0", "x", "on", "si", "sí"), True)
    | dict.fromkeys(("n", "f", "0", "0.0", "off"), False)
)


class Expected(NamedTuple):
    """A test of a value, and the words that tell a person what passes it."""

    words: str
    fits: Callable[[Any], object]

    def check(self, name: str, value: object, hint: str = "") -> None:
        if not self.fits(value):
            raise BrainError(f"{name} must be {self.words}", hint)


def typed(kind: Any, words: str) -> Expected:
    """Expect a value of an annotation's type, such as `bool` or `list[str]`."""
    return Expected(words, _test_for(kind))


def number(words: str, least: int = 1, most: float = 10**9, whole: bool = True) -> Expected:
    kinds = (int,) if whole else (int, float)
    return Expected(words, lambda value: type(value) in kinds and least <= value <= most)


def one_of(*choices: str) -> Expected:
    return Expected(f"one of {', '.join(choices)}", lambda value: value in choices)


def check_known(name: object, known: Collection[str], message: str, hint: str = "", line: int | None = None) -> None:
    """Refuse a name that is not known. It fills the `{}` of `message`; `hint` is given if no known name is close."""
    if name not in known:
        near = difflib.get_close_matches(shown := str(name)[:60], list(known), 1)
        hint = f"did you mean {near[0]!r}?" if near else hint or f"use one of {', '.join(known) or '(none)'}"
        raise BrainError(message.format(repr(shown)), hint, line=line)


def check_fields(record: T) -> T:
    """Refuse a dataclass with a value that its field's annotation does not allow."""
    for field in dataclasses.fields(record):  # type: ignore[arg-type]
        kind: Any = field.type
        if not _test_for(kind)(value := getattr(record, field.name)):
            words = "text" if _test_for(kind)("") else str(kind)
            raise BrainError(f"{type(record).__name__}: {field.name} must be {words}, not {type(value).__name__}")
    return record


@cache
def _test_for(kind: Any) -> Callable[[Any], bool]:
    origin, inner = get_origin(kind), [_test_for(argument) for argument in get_args(kind) if argument is not ...]
    if origin is UnionType:
        return lambda value: any(fits(value) for fits in inner)
    if origin in (list, tuple, Sequence):
        outer = (str, list, tuple) if origin is Sequence else origin
        return lambda value: isinstance(value, outer) and all(map(inner[0], value))
    return lambda value: isinstance(value, kind)
