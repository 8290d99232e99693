"""The format of `checks.yaml`: what a workspace must keep answering. Every value is read as it was typed."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import yaml

from brain.errors import BrainError, Problem
from brain.markdown.yaml_text import FLAGS, QUOTE_HINT, compose, line_of, text_of
from brain.rules.grammar.tokens import read_amount
from brain.text.normalize import one_line

FILE = "checks.yaml"
_FIELDS = {
    "route": ("name", "at", "when", "on", "expect"),
    "approval": ("name", "at", "amount", "emergency", "on", "expect"),
    "digest": ("name", "about", "user", "budget", "has", "lacks"),
}
_LISTS = ("when", "about", "has", "lacks")
_ANSWERS = ("required", "not_required", "depends", "unknown")
_EXAMPLE = "write a check like `- {route: plumbing, at: Heron Flats, expect: Marlow}`"


@dataclass(frozen=True)
class Check:
    """`subject` is the topic of a route or an approval, or the query of a digest."""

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
    """The checks that could be read, and what is wrong with the others."""
    checks: list[Check] = []
    problems: list[Problem] = []
    taken: set[str] = set()
    try:
        nodes = _items(compose(data))
    except BrainError as error:
        return [], [error._as_problem(FILE)]
    for node in nodes:
        try:
            checks.append(_check(node, taken))
            taken.add(checks[-1].name)
        except BrainError as error:
            problems.append(error._as_problem(FILE))
    return checks, problems


def _fault(node: yaml.Node, message: str, hint: str = _EXAMPLE) -> BrainError:
    return BrainError(message, hint, FILE, line_of(node))


def _items(root: yaml.Node | None) -> list[yaml.Node]:
    if root is not None and not isinstance(root, yaml.SequenceNode):
        raise _fault(root, "the file must be a list of checks")
    return list(root.value) if root else []


def _check(node: yaml.Node, taken: set[str]) -> Check:
    kind, nodes = _fields(node)
    lists = {name: tuple(_texts(value)) for name, value in nodes.items()}
    for name, values in lists.items():
        if name not in _LISTS and len(values) > 1:
            raise _fault(nodes[name], f"`{name}` takes one value", QUOTE_HINT)
        if not values and name not in ("digest", "about", "user", "budget"):
            raise _fault(nodes[name], f"`{name}` has no value", QUOTE_HINT)
    one = {name: values[0] for name, values in lists.items() if values}
    for name, value in one.items():
        if form := _wanted_form(kind, name, value):
            raise _fault(nodes[name], f"I can't read {value[:40]!r} as `{name}`", f"write {form}")
    if not {"expect", "has", "lacks"} & one.keys():
        needed = "`has` or `lacks`" if kind == "digest" else "`expect`"
        raise _fault(node, "the check expects nothing", f"add {needed}")
    if one.get("name") in taken:
        raise _fault(nodes["name"], "an earlier check has the same name", "rename one")
    place = one.get("at") or one.get("about")
    return Check(
        name=one.get("name") or " ".join(filter(None, (kind, one.get(kind), place and f"at {place}"))),
        line=line_of(node),
        kind=kind,
        subject=one.get(kind, ""),
        at=one.get("at"),
        on=one.get("on"),
        when=lists.get("when", ()),
        amount=one.get("amount"),
        emergency=FLAGS[one.get("emergency", "no").lower()],
        expect=one.get("expect", ""),
        about=lists.get("about", ()),
        user=one.get("user"),
        budget=int(one["budget"]) if "budget" in one else None,
        has=lists.get("has", ()),
        lacks=lists.get("lacks", ()),
    )


def _fields(node: yaml.Node) -> tuple[str, dict[str, yaml.Node]]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    names = [key.value if isinstance(key, yaml.ScalarNode) else "" for key, _ in pairs]
    kinds = [kind for kind in _FIELDS if kind in names]
    if len(kinds) != 1:
        raise _fault(node, "a check needs exactly one of `route`, `approval` and `digest`")
    allowed, found = (kinds[0], *_FIELDS[kinds[0]]), {}
    for name, (key, value) in zip(names, pairs, strict=True):
        if name in found:
            raise _fault(key, f"`{name}` is given twice", "write several values as a list: [one, two]")
        if name not in allowed:
            near = difflib.get_close_matches(name, allowed, 1)
            hint = f"did you mean `{near[0]}`?" if near else f"the fields are {', '.join(allowed)}; {QUOTE_HINT}"
            raise _fault(key, f"this kind of check has no field {name[:40]!r}", hint)
        found[name] = value
    return kinds[0], found


def _texts(node: yaml.Node) -> Iterator[str]:
    for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        # `[[Marlow]]` is a nested list to YAML and a link to everybody else.
        if isinstance(item, yaml.SequenceNode) and len(item.value) == 1:
            item = item.value[0]
        if value := one_line(text_of(item)):
            yield value


def _wanted_form(kind: str, name: str, value: str) -> str | None:
    """How the value should have been written, if it is wrong."""
    if name == "expect" and kind == "approval" and value not in _ANSWERS:
        return f"one of {', '.join(_ANSWERS)}"
    if name == "amount" and read_amount(value) is None:
        return "it like 800 or $1250.50"
    if name == "budget" and not re.fullmatch(r"[1-9][0-9]{0,8}", value):
        return "a number of tokens, like 500"
    if name == "emergency" and value.lower() not in FLAGS:
        return "true or false"
    if name == "on":
        try:
            date.fromisoformat(value)
        except ValueError:
            return "a date, like 2027-08-31"
    return None
