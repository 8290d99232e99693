"""The fields of the rule form: filling them from a rule, and making a rule of them."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self, cast

from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.sections import SectionKind
from brain.rules.approval import read_price
from brain.rules.grammar.model import Rule, Verb, money
from brain.rules.rulebook import Rulebook
from brain.rules.vendors import Vendors
from brain.server.web.frame import Visit
from brain.text.normalize import one_line
from brain.text.topics import DEFAULT

CHOICES = {
    SectionKind.ROUTING: {
        "send": "Send them, in this order",
        "only": "Send only them, and nobody else",
        "backup": "Keep them as a backup",
        "ban": "Never send them",
        "nobody": "Send nobody",
    },
    SectionKind.APPROVAL: {
        "over": "Ask if it costs more than the limit",
        "from": "Ask if it costs the limit or more",
        "always": "Always ask",
        "never": "Never ask",
    },
}
_MAX_VENDORS = 20


@dataclass(frozen=True)
class Fields:
    """What stands in the form's boxes. `trade` may hold several topics, between commas."""

    trade: str = DEFAULT
    verb: str = ""
    vendors: tuple[str, ...] = ()
    limit: str = ""
    when: str = ""
    start: str = ""
    end: str = ""
    reason: str = ""

    @classmethod
    def of(cls, rule: Rule) -> Self:
        verb, limit = "backup" if rule.is_backup else rule.verb, money(rule.limit) if rule.limit else ""
        start, end = (day.isoformat() if day else "" for day in (rule.start, rule.end))
        return cls(",".join(rule.topics), verb, rule.vendors, limit, rule.condition or "", start, end, rule.reason)

    @classmethod
    def sent(cls, visit: Visit) -> Self:
        vendors = (one_line(name) for name in visit.form.getlist("vendor")[:_MAX_VENDORS] if isinstance(name, str))
        boxes = (one_line(visit.text(name)) for name in ("limit", "when", "start", "end", "reason"))
        return cls(visit.text("trade") or DEFAULT, visit.text("verb"), tuple(filter(None, vendors)), *boxes)


def rule_of(view: View, kind: SectionKind, fields: Fields) -> Rule:
    """Make the rule, and refuse one whose line would be read back as anything else."""
    if fields.verb not in CHOICES[kind]:
        raise BrainError("choose what the rule says")
    verb, book = cast(Verb, "send" if fields.verb == "backup" else fields.verb), Rulebook(view)
    start, end = _day(fields.start), _day(fields.end)
    if end and end < max(start or view.today, view.today):
        raise BrainError("the last day is before the first" if start and end < start else "the last day has passed")
    topics = tuple(map(view.config.topics.name, fields.trade.split(",")))
    is_backup = fields.verb == "backup"
    rule = Rule(verb, topics, (), None, fields.when or None, start, end, is_listed=is_backup, is_backup=is_backup)
    if verb in ("send", "only", "ban"):
        if not fields.vendors:
            raise BrainError("choose a vendor")
        rule = replace(rule, vendors=tuple(dict.fromkeys(_link(view, book.vendors, name) for name in fields.vendors)))
    elif verb in ("over", "from"):
        if not (limit := read_price(fields.limit)):
            raise BrainError("give a limit of more than $0, or choose “Always ask”")
        rule = replace(rule, limit=limit)
    if book.reader(kind).read(str(rule)).rules != (rule,):
        raise BrainError("those choices cannot be saved as one rule", "check the trade, the names and the dates")
    rule = replace(rule, reason=fields.reason)
    if [replace(read, reason=rule.reason) for read in book.reader(kind).read(str(rule)).rules] != [rule]:
        raise BrainError("that reason would change what the rule means", "word it differently, or leave it out")
    return rule


def strangers(view: View, rule: Rule) -> list[tuple[str, str | None]]:
    """List the rule's names that are no known vendor's, each with the one that it may be a slip for."""
    vendors = Vendors(view)
    return [(name, vendors.near(name)) for name in rule.vendors if not vendors.called(name).id]


def vendor_names(view: View, limit: int) -> list[str]:
    """Suggest the documents of the types that hold no rules and stand under nothing."""
    folders = (kind.folder for kind in view.config.types if not view.config.holds_rules(kind))
    found = (listing for folder in folders for listing in view.names.in_folder(folder, limit))
    return sorted(d.name for d in found if not (d.parent or d.user or view.archived(d.id)))


def _link(view: View, vendors: Vendors, name: str) -> str:
    doc = vendors.called(name).id
    if doc and vendors.is_place(doc):
        raise BrainError(f"“{name}” is a place or an owner, not a vendor")
    return vendors.link_name(view.names.resolve(doc)) if doc else name


def _day(typed: str) -> date | None:
    try:
        return date.fromisoformat(typed) if typed else None
    except ValueError:
        raise BrainError(f"“{typed[:40]}” is not a date", "write it like 2027-08-31") from None
