"""Call every public method of a workspace, found by introspection, to see what a view gives away."""

import inspect
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from brain import BrainError, Workspace

EVERY_LEVEL = ("public", "private", "sensitive")
METHODS = [name for name, _ in inspect.getmembers(Workspace, inspect.isfunction) if not name.startswith("_")]
Values = dict[str, Sequence[Any]]


def values_by_name(place: str, query: str, docs: list[str], ids: list[str], commits: list[str]) -> Values:
    """Say what to pass for each required parameter, and for those optional ones that widen a read.

    The caller adds `receipt`, and `ids` and `operations` if it calls the methods that write.
    """
    stopped = threading.Event()
    stopped.set()
    return {
        "about": [(), place],
        "at": [place],
        "by_use": [True],
        "commit": commits[:1],
        "criterion": ["wrong"],
        "doc": docs,
        "explain": [True],
        "format": ["jsonl", "agents"],
        "id": ids,
        "into": [place],
        "name": ["digest.budget"],
        "observations": [[]],
        "path": ["nothing.csv"],
        "problems": [[]],
        "query": ["", query],
        "sensitivities": [EVERY_LEVEL],
        "since": [None, commits[-1]],
        "source": ["agent"],
        "stop": [stopped],
        "text": [query],
        "topic": ["plumbing"],
        "value": ["100"],
        "vendor": ["Marlow"],
        "when": [commits[len(commits) // 2]],
    }


def answers(
    view: Workspace, name: str, values: Values, pick: Callable[[list[Any]], Iterable[Any]] = iter
) -> Iterator[Any]:
    """Call the method with every combination of values, or those picked, and give each result or error.

    A result that is a view is read in its turn.
    """
    method = getattr(view, name)
    parameters = inspect.signature(method).parameters.values()
    names = [p.name for p in parameters if p.default is p.empty or p.name in values]
    names = [n for n in names if (name, n) not in {("route", "when"), ("observe", "at"), ("observe", "id")}]
    for arguments in pick(list(product(*(values[n] for n in names)))):
        try:
            result = method(**dict(zip(names, arguments, strict=True)))
        except BrainError as error:
            result = str(error), error.hint
        if isinstance(result, Workspace):
            reads = ("read", "digest", "export", "log", "inbox", "proposals")
            result = [list(answers(result, read, values, pick)) for read in reads]
        yield result
