"""The format of `checks.yaml`: what a workspace must keep answering. Every value is read as it was typed."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import yaml

from brain.documents.encoding import decode
from brain.documents.rules.tokens import read_amount
from brain.documents.text import one_line
from brain.documents.yaml_shape import check_shape
from brain.errors import BrainError, Problem

FILE = "checks.yaml"
MAX_BYTES = 256_000
_FIELDS = {
    "route": ("name", "at", "when", "on", "expect"),
    "approval": ("name", "at", "amount", "emergency", "on", "expect"),
    "digest": ("name", "about", "user", "budget", "has", "lacks"),
}
_LISTS = ("when", "about", "has", "lacks")
_ANSWERS = ("required", "not_required", "depends", "unknown")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
_EXAMPLE = "write a check like `- {route: plumbing, at: Heron Flats, expect: Marlow}`"
_QUOTE = "put a value in quotes if it holds a colon, a comma, a bracket or a #"
_CUT_AT_HASH = re.compile(r"[ \t]+#\S")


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
        if len(data) > MAX_BYTES:
            raise BrainError(f"the file is over {MAX_BYTES:,} bytes", "keep the checks that matter most")
        text = decode(data, FILE)[0]
        nodes = _items(text)
    except BrainError as error:
        return [], [error.as_problem(FILE)]
    for node in nodes:
        try:
            checks.append(_check(node, text, taken))
            taken.add(checks[-1].name)
        except BrainError as error:
            problems.append(error.as_problem(FILE))
    return checks, problems


def _fault(node: yaml.Node, message: str, hint: str = _EXAMPLE) -> BrainError:
    return BrainError(message, hint, FILE, node.start_mark.line + 1)


def _items(text: str) -> list[yaml.Node]:
    try:
        check_shape(text)
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise BrainError(
            f"this is not valid YAML: {error.problem}", _QUOTE, FILE, mark.line + 1 if mark else 1
        ) from None
    except yaml.YAMLError as error:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise BrainError("this is not valid YAML", "remove control characters", FILE, line) from None
    if root is not None and not isinstance(root, yaml.SequenceNode):
        raise _fault(root, "the file must be a list of checks")
    return list(root.value) if root else []


def _check(node: yaml.Node, text: str, taken: set[str]) -> Check:
    kind, nodes = _fields(node)
    lists = {name: tuple(_texts(value, text)) for name, value in nodes.items()}
    for name, values in lists.items():
        if name not in _LISTS and len(values) > 1:
            raise _fault(nodes[name], f"`{name}` takes one value", _QUOTE)
        if not values and name not in ("digest", "about", "user", "budget"):
            raise _fault(nodes[name], f"`{name}` has no value", _QUOTE)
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
        line=node.start_mark.line + 1,
        kind=kind,
        subject=one.get(kind, ""),
        at=one.get("at"),
        on=one.get("on"),
        when=lists.get("when", ()),
        amount=one.get("amount"),
        emergency=_FLAGS[one.get("emergency", "no").lower()],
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
            hint = f"did you mean `{near[0]}`?" if near else f"the fields are {', '.join(allowed)}; {_QUOTE}"
            raise _fault(key, f"this kind of check has no field {name[:40]!r}", hint)
        found[name] = value
    return kinds[0], found


def _texts(node: yaml.Node, text: str) -> Iterator[str]:
    for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        # `[[Marlow]]` is a nested list to YAML and a link to everybody else.
        if isinstance(item, yaml.SequenceNode) and len(item.value) == 1:
            item = item.value[0]
        if not isinstance(item, yaml.ScalarNode):
            raise _fault(item, "a value must be text", _QUOTE)
        if item.style is None and _CUT_AT_HASH.match(text, item.end_mark.index):
            raise _fault(
                item, "YAML takes the rest of this value for a comment", f"{_QUOTE}; start a comment with '# '"
            )
        if value := one_line(item.value):
            yield value


def _wanted_form(kind: str, name: str, value: str) -> str | None:
    """How the value should have been written, if it is wrong."""
    if name == "expect" and kind == "approval" and value not in _ANSWERS:
        return f"one of {', '.join(_ANSWERS)}"
    if name == "amount" and read_amount(value) is None:
        return "it like 800 or $1250.50"
    if name == "budget" and not re.fullmatch(r"[1-9][0-9]{0,8}", value):
        return "a number of tokens, like 500"
    if name == "emergency" and value.lower() not in _FLAGS:
        return "true or false"
    if name == "on":
        try:
            date.fromisoformat(value)
        except ValueError:
            return "a date, like 2027-08-31"
    return None
