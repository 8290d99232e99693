"""Find why a rule that is understood may still not decide: a ban, an archived vendor, or a second rule beside it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from brain.editing.rules import rules_of
from brain.errors import BrainError
from brain.index.view import View
from brain.maintenance.rule_lint import exclusive_slots
from brain.markdown.model import Entry
from brain.markdown.sections import SectionKind
from brain.rules import route
from brain.rules.archived_vendors import archived_vendor
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import Rulebook, RuleEntry


class Unsent(NamedTuple):
    """A vendor whom a rule names in vain: for a `ban`, or else for being archived."""

    name: str
    ban: Entry | None


class Doubts(NamedTuple):
    has_rival: bool
    unsent: list[Unsent]
    is_void: bool


def unsent_by(view: View, doc: str, rule: Rule) -> list[Unsent]:
    book = Rulebook(view)
    return list(_unsent(book, _routing_at(book, doc), rule))


def doubts_in(view: View, doc: str) -> dict[str, Doubts]:
    """Check each rule of a document, by its entry's id. One `is_void` if it can send none of its vendors."""
    book, found = Rulebook(view), {}
    own = {entry.id: rules for entry in view.entries(view.names.resolve(doc)) if (rules := rules_of(book, entry))}
    taken = Counter(slot for rules in own.values() for slot in exclusive_slots(rules))
    lines = _routing_at(book, doc) if own else []
    for id, rules in own.items():
        unsent = list(dict.fromkeys(one for rule in rules for one in _unsent(book, lines, rule)))
        names = {book.vendor(name).name for rule in rules for name in rule.vendors}
        is_void = bool(unsent) and names == {one.name for one in unsent}
        found[id] = Doubts(any(taken[slot] > 1 for slot in exclusive_slots(rules)), unsent, is_void)
    return found


def _routing_at(book: Rulebook, doc: str) -> list[RuleEntry]:
    """List the lines that hold a ban. A broken chain is reported elsewhere."""
    with suppress(BrainError):
        lines = book.lines(book.chain(book.listing(doc)), SectionKind.ROUTING)
        return [line for line in lines if any(rule.verb == "ban" for rule in line.reading.rules)]
    return []


def _unsent(book: Rulebook, lines: list[RuleEntry], rule: Rule) -> Iterator[Unsent]:
    day, when = max(rule.start or book.view.today, book.view.today), [rule.condition] if rule.condition else []
    for name in rule.vendors if rule.verb != "ban" else ():
        rulings = (route.by_rules(book, lines, topic, day, when) for topic in rule.topics)
        bans = (ruling.bans.get(key) for ruling in rulings for key in sorted(book.vendors.keys(name)))
        if (ban := next(filter(None, bans), None)) or archived_vendor(book, name, day):
            yield Unsent(book.vendor(name).name, ban.line.entry if ban else None)
