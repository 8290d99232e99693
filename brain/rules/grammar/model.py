"""A rule, its one canonical spelling, and the result of reading a line."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from brain.markdown.sections import SectionKind
from brain.text.topics import DEFAULT

Verb = Literal["send", "only", "nobody", "ban", "over", "from", "always", "never"]


@dataclass(frozen=True, slots=True)
class Rule:
    """One routing or approval rule. The verb `over` asks above its limit, and `from` at the limit too."""

    verb: Verb
    topics: tuple[str, ...] = ()
    vendors: tuple[str, ...] = ()
    limit: Decimal | None = None
    condition: str | None = None
    start: date | None = None
    end: date | None = None
    reason: str = ""
    # One of a list of vendors under a topic's heading: it ranks after those above it instead of overriding them.
    is_listed: bool = False
    # It names no first choice: its vendors rank after the one that another line gives.
    is_backup: bool = False

    @property
    def kind(self) -> SectionKind:
        return SectionKind.ROUTING if self.verb in ("send", "only", "nobody", "ban") else SectionKind.APPROVAL

    def in_force(self, day: date) -> bool:
        return (self.start or day) <= day <= (self.end or day)

    @property
    def slots(self) -> set[tuple[object, ...]]:
        """Its keys, one for each topic. A new rule replaces one that has the same key."""
        rest = self.condition, self.start, self.end, self.verb == "ban", self.is_backup
        return {(self.kind, topic, *rest) for topic in self.topics}

    def __str__(self) -> str:
        head = ", ".join(self.topics) + (f" ({self.condition})" if self.condition else "")
        line = self._body() if self.verb == "ban" and head == DEFAULT else f"{head}: {self._body()}"
        line += "".join(f" ({word} {day})" for word, day in (("from", self.start), ("until", self.end)) if day)
        return f"{line} -- {self.reason}" if self.reason else line

    def _body(self) -> str:
        names = [f"[[{name}]]" for name in self.vendors]
        amount = money(self.limit or Decimal(0))
        return {
            "send": ("backup " if self.is_backup else "") + ", then ".join(names),
            "only": "only " + ", then ".join(names),
            "nobody": "nobody",
            "ban": "never " + ", ".join(names),
            "over": f"over {amount}",
            "from": f"{amount} or more",
            "always": "always ask",
            "never": "never ask",
        }[self.verb]


def money(amount: Decimal) -> str:
    return f"${amount:,.0f}" if amount == amount.to_integral_value() else f"${amount:,.2f}"


@dataclass(frozen=True, slots=True)
class Reading:
    """What an entry of a rule section says: rules, a note, nothing (it is switched off), or, with a `flaw`, who knows.

    For a flawed line, `topics` are those it seems to name, and `is_general` says that it may reach beyond them.
    """

    rules: tuple[Rule, ...] = ()
    is_note: bool = False
    flaw: str | None = None
    rewrite: str | None = None
    topics: frozenset[str] = frozenset()
    vendors: frozenset[str] = frozenset()
    is_general: bool = True
