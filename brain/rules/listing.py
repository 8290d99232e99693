"""Lists every rule line in force at a place, and how it was understood."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from brain.index.view import View
from brain.markdown.sections import RULE_KINDS
from brain.rules.lookup import Citation, Lookup
from brain.rules.rulebook import Rulebook
from brain.text.topics import DEFAULT


@dataclass(frozen=True)
class RuleLine:
    """One line of a rule section. `understood` holds it in canonical form; `flaw` says why it was not understood."""

    kind: str
    source: Citation
    status: Literal["rule", "note", "flagged"]
    understood: tuple[str, ...]
    flaw: str | None


def has_rules(view: View) -> bool:
    """Tell whether any document has a line in a rule section that is, or was meant as, a rule."""
    if not set(RULE_KINDS) & set(view.config.sections.values()):
        return False
    book = Rulebook(view)
    lines = (line for doc in book.view.listings() for kind in RULE_KINDS for line in book.lines([doc], kind))
    return any(line.reading.rules or line.reading.flaw for line in lines)


def rules_at(view: View, at: str | None, on: datetime | date | str | None) -> list[RuleLine]:
    found = []
    for kind in RULE_KINDS:
        lookup = Lookup(view, kind, DEFAULT, at, on)
        for line in lookup.lines:
            reading = line.reading
            rules = tuple(str(rule) for rule in reading.rules if rule.in_force(lookup.day))
            if rules or ((reading.flaw or reading.is_note) and line.entry.in_force(lookup.day)):
                status: Literal["rule", "note", "flagged"] = "rule" if rules else "flagged" if reading.flaw else "note"
                found += [RuleLine(kind.value, source, status, rules, reading.flaw) for source in lookup.cite([line])]
    return found
