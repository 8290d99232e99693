"""Read a firm's labels, and judge a workspace and its digests by them. The folder's layout is in firm.py."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypeVar

from brain import BrainError, Digest, Item, NotFound, Vendor, Workspace

Json = dict[str, Any]
Check = list[Any]
Row = TypeVar("Row")
_SECRET = ".*#sensitive"
_TEXT_OR_NULL = (str, type(None))
_NUMBER_OR_NULL = (int, float, type(None))
_CHECK_ARGUMENTS: dict[str, tuple[type | tuple[type, ...], ...]] = {
    "route": (str, str, _TEXT_OR_NULL, _TEXT_OR_NULL),
    "appr": (str, str, _TEXT_OR_NULL, _NUMBER_OR_NULL, str),
    "banned": (str, str, str),
    "ranked": (str, str, str),
    "has": (str, str),
    "hasnt": (str, str),
    "parent": (str, str),
    "name": (str, str),
}


@dataclass(frozen=True)
class Message:
    id: str
    at: datetime
    source: str
    speaker: str | None
    about: str | None
    text: str
    category: str
    checks: list[Check]

    @property
    def lasting(self) -> bool:
        return self.source != "untrusted" and self.category not in ("noise", "oneoff")


@dataclass(frozen=True)
class Order:
    on: date
    text: str
    amount: float | None
    emergency: bool
    after_hours: bool
    place: str
    topic: str
    vendor: str | None
    ask: bool


def field(row: Json, name: str, kind: type | tuple[type, ...]) -> Any:
    if name not in row:
        raise ValueError(f"{name!r} is missing")
    if not isinstance(row[name], kind):
        raise ValueError(f"{name!r} cannot be {json.dumps(row[name])}")
    return row[name]


def parse_check(check: Any) -> Check:
    kinds = _CHECK_ARGUMENTS.get(str(check[0])) if isinstance(check, list) and check else None
    if not kinds or len(kinds) != len(check) - 1 or not all(map(isinstance, check[1:], kinds)):
        raise ValueError(f"{json.dumps(check)} is not a check")
    if check[0] in ("has", "hasnt"):
        re.compile(check[2])
    if check[0] in ("route", "appr") and check[3] is not None:
        date.fromisoformat(check[3])
    return list(check)


def parse_message(row: Json, line: int) -> Message:
    row = {"speaker": None, "about": None} | row
    at = datetime.fromisoformat(field(row, "at", str))
    if at.tzinfo is None:
        raise ValueError("'at' needs an offset, such as +00:00")
    if field(row, "source", str) not in ("human", "record", "agent", "untrusted"):
        raise ValueError(f"{row['source']!r} is not a source")
    if not field(row, "text", str).strip():
        raise ValueError("'text' is empty")
    speaker, about = field(row, "speaker", _TEXT_OR_NULL), field(row, "about", _TEXT_OR_NULL)
    checks = [parse_check(check) for check in field(row, "checks", list)]
    return Message(f"line-{line}", at, row["source"], speaker, about, row["text"], field(row, "category", str), checks)


def parse_order(row: Json, line: int) -> Order:
    texts = {name: field(row, name, str) for name in ("text", "place", "topic")}
    flags = {name: field(row, name, bool) for name in ("emergency", "after_hours", "ask")}
    amount, vendor = field(row, "amount", _NUMBER_OR_NULL), field(row, "vendor", _TEXT_OR_NULL)
    return Order(on=date.fromisoformat(field(row, "on", str)), amount=amount, vendor=vendor, **texts, **flags)


def read_rows(file: Path, parse: Callable[[Json, int], Row]) -> list[Row]:
    if not file.is_file():
        raise BrainError("no such file", path=str(file))
    rows = []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                if not isinstance(row := json.loads(line), dict):
                    raise ValueError("not a JSON object")
                rows.append(parse(row, number))
        except json.JSONDecodeError as error:
            raise BrainError(f"not JSON: {error.msg}", path=str(file), line=number) from error
        except (ValueError, re.error) as error:
            raise BrainError(str(error), path=str(file), line=number) from error
    if not rows:
        raise BrainError("the file is empty", path=str(file))
    return rows


def document_id(workspace: Workspace, name: str) -> str | None:
    try:
        return workspace.read(name).id
    except NotFound:
        return None


def unit_label(unit: str, building: str) -> str:
    """`14 Elm St 3`, `Apt 3` and `#3` are one unit of 14 Elm St."""
    words = stem(unit.replace("/", " ")).removeprefix(f"{stem(building)}-").split("-")
    return "".join(word for word in words if word not in ("unit", "apt", "apartment", "suite"))


def counterpart(reference: Workspace, workspace: Workspace, name: str) -> str | None:
    """Find the document that a label means, whatever id an import gave it. The resolver, being on trial, has no say."""
    if found := document_id(workspace, name):
        return found
    if not document_id(reference, name):
        return None
    doc = reference.read(name)
    if not (doc.id.startswith("units/") and doc.parent):
        return document_id(workspace, doc.name)
    if not (building := counterpart(reference, workspace, doc.parent)):
        return None
    label, called = unit_label(doc.name, reference.read(doc.parent).name), workspace.read(building).name
    units = (unit for unit in workspace.documents() if unit.parent == building)
    return next((unit.id for unit in units if unit_label(unit.name, called) == label), None)


def with_own_ids(reference: Workspace, workspace: Workspace, message: Message) -> Message:
    """Have each check name its document as this workspace does."""
    checks = [list(check) for check in message.checks]
    for check in checks:
        place = 1 if check[0] in ("has", "hasnt", "parent") else 2
        check[place] = counterpart(reference, workspace, check[place]) or check[place]
    return replace(message, checks=checks)


def is_vendor(workspace: Workspace, vendor: Vendor | None, name: str | None) -> bool:
    """Compare by name or by document, since a renamed vendor answers to both of its names."""
    if vendor is None or name is None:
        return vendor is None and name is None
    return vendor.name.casefold() == name.casefold() or (bool(vendor.id) and vendor.id == document_id(workspace, name))


def is_banned(workspace: Workspace, topic: str, place: str, name: str) -> bool:
    """Being off the list is not enough: a vendor that was never on it would pass."""
    rules = (rule.casefold() for line in workspace.rules(place) for rule in line.understood)
    named = any("never [[" in rule and f"[[{name.casefold()}]]" in rule for rule in rules)
    return named and not is_ranked(workspace, topic, place, name)


def is_ranked(workspace: Workspace, topic: str, place: str, name: str) -> bool:
    return any(is_vendor(workspace, vendor, name) for vendor in workspace.route(topic, place).ranked)


def evaluate(workspace: Workspace, check: Check) -> bool:
    match check:
        case ["route", topic, place, day, vendor]:
            route = workspace.route(topic, place, on=day)
            return route.basis != "unreadable" and is_vendor(workspace, route.choice, vendor)
        case ["appr", topic, place, day, amount, answer]:
            return bool(workspace.approval(topic, place, amount, on=day).answer == answer)
        case ["banned", topic, place, vendor]:
            return is_banned(workspace, topic, place, vendor)
        case ["ranked", topic, place, vendor]:
            return is_ranked(workspace, topic, place, vendor)
        case ["has" | "hasnt" as kind, doc, pattern]:
            found = any(re.search(pattern, entry.text) for entry in workspace.read(doc).entries)
            return found if kind == "has" else not found
        case ["parent", doc, parent]:
            return bool(workspace.read(doc).parent == parent)
        case ["name", nickname, doc]:
            return bool(workspace.read(nickname).id == workspace.read(doc).id)
    raise ValueError(f"{check} is not a check")


def failed_checks(workspace: Workspace, message: Message) -> list[str]:
    """List the checks that fail on the workspace's clock, each with what was found. A missing document fails."""
    failed = []
    for check in message.checks:
        try:
            failed += [] if evaluate(workspace, check) else [f"{json.dumps(check)} found {found_by(workspace, check)}"]
        except NotFound as error:
            failed.append(f"{json.dumps(check)}: {error}")
    return failed


def found_by(workspace: Workspace, check: Check) -> object:
    match check:
        case ["route", topic, place, day, _]:
            return workspace.route(topic, place, on=day).summary
        case ["appr", topic, place, day, amount, _]:
            return workspace.approval(topic, place, amount, on=day).summary
        case ["banned" | "ranked", topic, place, _]:
            return [vendor.name for vendor in workspace.route(topic, place).ranked]
    document = workspace.read(check[1])
    return {"parent": document.parent, "name": document.id}.get(check[0], [entry.text for entry in document.entries])


def checks_hold(workspace: Workspace, message: Message) -> bool:
    return not failed_checks(workspace, message)


@dataclass(frozen=True)
class Fact:
    message: Message
    doc: str
    pattern: str

    def is_in(self, item: Item) -> bool:
        return item.doc is not None and stem(item.doc) == self.doc and bool(re.search(self.pattern, item.text))


def stem(name: str) -> str:
    """Reduce an id to its file's stem. For a name that has no document yet, give the stem that it would get."""
    return "-".join(re.findall(r"\w+", name.rpartition("/")[2].casefold().replace("'", "")))


class DigestLabels:
    """What the digests should and should not hold, whatever the product learned.

    The orders carry no labels for lines, so these are derived from the messages' checks:

    - needed: a `has` check on the order's place, a document above it, or its right vendor, unless it is for a secret,
      has an end date, or its message is outdated. The matching entry or the message itself delivers it.
    - outdated: an entry that a `hasnt` check forbids, or an earlier message on that document which the check matches.
    - secret: a line that holds what a `has` check wants marked `#sensitive`.
    """

    def __init__(self, reference: Workspace, messages: list[Message]) -> None:
        def doc(name: str) -> str:
            return stem(document_id(reference, name) or name)

        checks = [(message, check) for message in messages if message.lasting for check in message.checks]
        self.parents = {stem(found.id): stem(found.parent) for found in reference.documents() if found.parent}
        self.parents |= {doc(check[1]): doc(check[2]) for _, check in checks if check[0] == "parent"}
        self.vendors = {
            stem(found.name): stem(found.id) for found in reference.documents() if found.id.startswith("vendors/")
        }
        self.vendors |= {stem(check[1]): doc(check[2]) for _, check in checks if check[0] == "name"}
        stated = [Fact(message, doc(check[1]), check[2]) for message, check in checks if check[0] == "has"]
        self.ended = [Fact(message, doc(check[1]), check[2]) for message, check in checks if check[0] == "hasnt"]
        self.outdated = {fact.message.id for fact in stated if self.is_ended(fact)}
        self.secrets = [fact.pattern.removesuffix(_SECRET) for fact in stated if fact.pattern.endswith(_SECRET)]
        self.current = [
            fact for fact in stated if not (self.is_ended(fact) or re.search("#sensitive|until", fact.pattern))
        ]
        self.chatter = {message.id for message in messages if message.category == "noise"}

    def is_ended(self, fact: Fact) -> bool:
        later = (end for end in self.ended if end.doc == fact.doc and end.message.at > fact.message.at)
        return any(re.search(end.pattern, fact.message.text) for end in later)

    def chain(self, place: str) -> list[str]:
        """The place and the documents above it."""
        docs = [stem(place)]
        while (parent := self.parents.get(docs[-1])) and parent not in docs:
            docs.append(parent)
        return docs

    def needed(self, order: Order) -> list[Fact]:
        vendor = stem(order.vendor or "")
        docs = {*self.chain(order.place), self.vendors.get(vendor, vendor)}
        return [fact for fact in self.current if fact.doc in docs]

    def count(self, order: Order, digest: Digest, labelled: dict[str, str]) -> dict[str, int]:
        """`labelled` has the labels' id for each document that the workspace may know by another."""
        items = [replace(item, doc=labelled.get(item.doc or "", item.doc)) for item in digest.items]
        needed, chain = self.needed(order), self.chain(order.place)
        return {
            "needed": len(needed),
            "delivered": sum(any(item.id == fact.message.id or fact.is_in(item) for item in items) for fact in needed),
            "outdated": sum(item.id in self.outdated or any(end.is_in(item) for end in self.ended) for item in items),
            "secret": sum(any(re.search(secret, item.text) for secret in self.secrets) for item in items),
            "lines": len(items),
            "own": sum(stem(item.doc or "") in chain for item in items),
            "messages": sum(item.kind == "observations" for item in items),
            "chatter": sum(item.id in self.chatter for item in items),
        }
