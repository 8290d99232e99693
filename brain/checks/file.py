"""The format of `checks.yaml`: what a workspace must keep answering. Every value is read as it was typed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import yaml

from brain.errors import BrainError, Problem
from brain.markdown.yaml_text import QUOTE_HINT, compose, line_of, pairs, text_of
from brain.rules.grammar.tokens import read_amount
from brain.text.normalize import one_line
from brain.validation import FLAGS, Expected, one_of

FILE = "checks.yaml"
_FIELDS = {
    "route": ("name", "at", "when", "on", "expect"),
    "approval": ("name", "at", "amount", "emergency", "on", "expect"),
    "digest": ("name", "about", "user", "budget", "has", "lacks"),
}
_LISTS = ("when", "about", "has", "lacks")
_ANSWER = one_of("required", "not_required", "depends", "unknown")
_EXAMPLE = "write a check like `- {route: plumbing, at: Heron Flats, expect: Marlow}`"


@dataclass(frozen=True)
class Check:
    """One check. `subject` is the topic of a route or an approval, or the query of a digest."""

    name: str
    line: int
    kind: str
    subject: str
    at: str | None = None
    on: str | None = None
    when: tuple[str, ...] = ()
    amount: str | None = None
    emergency: bool = False
    expect: str = ""
    about: tuple[str, ...] = ()
    user: str | None = None
    budget: int | None = None
    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()


def parse_checks(data: bytes) -> tuple[list[Check], list[Problem]]:
    """Return the checks that can be read, and a problem for each of the others."""
    checks: list[Check] = []
    problems: list[Problem] = []
    taken: set[str] = set()
    try:
        if (root := compose(data)) and not isinstance(root, yaml.SequenceNode):
            raise _fault(root, "the file must be a list of checks")
    except BrainError as error:
        return [], [error._as_problem(FILE)]
    for node in root.value if root else ():
        try:
            checks.append(_check(node, taken))
            taken.add(checks[-1].name)
        except BrainError as error:
            problems.append(error._as_problem(FILE))
    return checks, problems


def _fault(node: yaml.Node, message: str, hint: str = _EXAMPLE) -> BrainError:
    return BrainError(message, hint, FILE, line_of(node))


def _check(node: yaml.Node, taken: set[str]) -> Check:
    kinds = list(_FIELDS.keys() & pairs(node)) if isinstance(node, yaml.MappingNode) else []
    if len(kinds) != 1:
        raise _fault(node, "a check needs exactly one of `route`, `approval` and `digest`")
    kind = kinds[0]
    nodes = pairs(node, (kind, *_FIELDS[kind]))
    lists = {name: tuple(_texts(value)) for name, value in nodes.items()}
    for name, values in lists.items():
        if name not in _LISTS and len(values) > 1:
            raise _fault(nodes[name], f"`{name}` takes one value", QUOTE_HINT)
        if not values and name not in ("digest", "about", "user", "budget"):
            raise _fault(nodes[name], f"`{name}` has no value", QUOTE_HINT)
    one = {name: values[0] for name, values in lists.items() if values}
    for name, value in one.items():
        form = _ANSWER if (kind, name) == ("approval", "expect") else _FORMS.get(name)
        if form and not form.fits(value):
            raise _fault(nodes[name], f"I can't read {value[:40]!r} as `{name}`", f"write {form.words}")
    if not {"expect", "has", "lacks"} & one.keys():
        needed = "`has` or `lacks`" if kind == "digest" else "`expect`"
        raise _fault(node, "the check expects nothing", f"add {needed}")
    if one.get("name") in taken:
        raise _fault(nodes["name"], "an earlier check has the same name", "rename one")
    place = one.get("at") or one.get("about")
    name = one.get("name") or " ".join(filter(None, (kind, one.get(kind), place and f"at {place}")))
    given: dict[str, Any] = {f: lists[f] if f in _LISTS else one[f] for f in one if f not in (kind, "name")}
    given["emergency"] = FLAGS[one.get("emergency", "no").lower()]
    given["budget"] = int(one["budget"]) if "budget" in one else None
    return Check(name, line_of(node), kind, one.get(kind, ""), **given)


def _texts(node: yaml.Node) -> Iterator[str]:
    for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        # `[[Marlow]]` is a nested list to YAML and a link to everybody else.
        if isinstance(item, yaml.SequenceNode) and len(item.value) == 1:
            item = item.value[0]
        if value := one_line(text_of(item)):
            yield value


def _is_date(text: str) -> bool:
    try:
        return bool(date.fromisoformat(text))
    except ValueError:
        return False


_FORMS = {
    "amount": Expected("it like 800 or $1250.50", lambda text: read_amount(text) is not None),
    "budget": Expected("a number of tokens, like 500", re.compile("[1-9][0-9]{0,8}").fullmatch),
    "emergency": Expected("true or false", lambda text: text.lower() in FLAGS),
    "on": Expected("a date, like 2027-08-31", _is_date),
}
