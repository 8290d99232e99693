"""Decides whether to ask before spending."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from typing import Literal

from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.sections import SectionKind
from brain.rules.grammar.model import Rule, money
from brain.rules.grammar.tokens import read_amount
from brain.rules.lookup import HIDDEN, Citation, Lookup, place_of, unreadable
from brain.rules.newer_limits import pending_limits, shadowed_limits
from brain.rules.rulebook import Match, Rulebook, RuleEntry, freedom
from brain.text.topics import EMERGENCY
from brain.validation import CELL_FLAGS

Answer = Literal["required", "not_required", "depends", "unknown"]
Amount = Decimal | int | float | str
_BLANKS = ("", "-", "n/a", "na", "<na>", "nan", "none", "null")
_MONEY_WORDS = r"\$\d|\b(?:approv|bids?\b|quotes\b|estimates\b|budget|cap\b|nte\b|not to exceed|spending)"
_NOTES = {False: re.compile(_MONEY_WORDS, re.IGNORECASE), True: re.compile(_MONEY_WORDS + "|emergenc", re.IGNORECASE)}


@dataclass(frozen=True)
class Approval:
    """Whether a job needs approval, and why. Go ahead without asking only on `not_required`."""

    answer: Answer
    limit: Decimal | None
    summary: str
    because: tuple[Citation, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    receipt: str = ""
    _by_emergency_rule: bool = field(default=False, repr=False, compare=False)


@dataclass(frozen=True)
class ApprovalRuling:
    """What the lines alone say. `left` holds the rules that nothing overrides, the strictest first."""

    left: list[Match]
    blockers: list[RuleEntry]
    is_emergency_rule: bool

    @property
    def freedom(self) -> tuple[Decimal, bool]:
        """How much may be spent without asking. No rule, or a line not understood, allows nothing."""
        return freedom(self.left[0].rule) if self.left and not self.blockers else (Decimal(0), False)


def by_rules(book: Rulebook, lines: Sequence[RuleEntry], topic: str, day: date, emergency: bool) -> ApprovalRuling:
    lineage = book.lineage(topic)
    urgent = list(book.matches(lines, [EMERGENCY], day)) if emergency else []
    matches = urgent or list(book.matches(lines, lineage, day))
    # Whatever a rule overrides, so does the most recent of those that are as near and as narrow.
    newest_last = sorted(matches, key=lambda match: match.recency, reverse=True)
    leaders = {(match.line.distance, match.breadth): match for match in newest_last}.values()
    left = [match for match in matches if not any(_overrides(other, match) for other in leaders)]
    wanted = {EMERGENCY} if emergency else set(lineage)
    flagged = unreadable(lines, day)
    blockers = [line for line in flagged if line.reading.topics & wanted or (line.reading.is_general and not emergency)]
    return ApprovalRuling(sorted(left, key=lambda match: freedom(match.rule)), blockers, bool(urgent))


def _overrides(one: Match, other: Match) -> bool:
    mine, theirs = (one.line.distance, one.breadth), (other.line.distance, other.breadth)
    if mine == theirs:
        return one.recency < other.recency
    return mine[0] <= theirs[0] and mine[1] <= theirs[1]


def approval(
    view: View,
    topic: str,
    at: str | None,
    amount: Amount | None,
    emergency: bool,
    on: datetime | date | str | None,
) -> Approval:
    price, (emergency, doubts) = read_price(amount), read_emergency(emergency)
    lookup = Lookup(view, SectionKind.APPROVAL, topic, at, on)
    if lookup.archived:
        warned = (str(lookup.archived), *lookup.caveats())
        return Approval("unknown", None, f"Unknown, so ask: {lookup.archived}.", (), warned, ())
    ruling = by_rules(lookup.book, lookup.lines, lookup.topic, lookup.day, emergency)
    left, notes = ruling.left, lookup.notes(pattern=_NOTES[emergency])
    if not all(lookup.may_see(match.line.entry) for match in left):
        return Approval("unknown", None, f"Unknown, so ask: {HIDDEN}.", (), (HIDDEN, *lookup.caveats()), notes)
    warnings = [*doubts, *lookup.warnings(left)]
    if emergency and not (ruling.is_emergency_rule or ruling.blockers):
        warnings.insert(0, "no rule here speaks of emergencies, so the usual ones apply")
    if laxer := [match for match in left[1:] if freedom(match.rule) != freedom(left[0].rule)]:
        places = " and ".join(place_of(match.line.entry) for match in (left[0], laxer[0]))
        warnings.insert(0, f"{places} differ; the stricter holds")
    answer, summary = _answer(left[0].rule, price) if left else ("unknown", "Unknown, so ask: no rule covers it.")
    deciding: Sequence[Match | RuleEntry] = left[:1]
    if ruling.blockers and answer != "required":
        answer, summary = "unknown", "Unknown, so ask: a line that may decide it was not understood."
        deciding = [*ruling.blockers, *deciding]
    elif answer in ("not_required", "depends") and (stricter := _stricter_topic(lookup, ruling, price, emergency)):
        topic, other = stricter
        answer, summary = "unknown", f"Unknown, so ask: this may be {topic}, which may need approval."
        deciding = other.blockers or other.left[:1]
    elif answer in ("not_required", "depends") and (newer := _newer_word(lookup, ruling, price, emergency)):
        answer, summary, deciding = "unknown", f"Unknown, so ask: {newer[0]}.", [*newer[1], *deciding]
        warnings.insert(0, newer[0])
    limit = None if answer == "unknown" else left[0].rule.limit
    cited = lookup.cite(deciding)
    return Approval(answer, limit, summary, cited, tuple(warnings), notes, _by_emergency_rule=ruling.is_emergency_rule)


def _newer_word(
    lookup: Lookup, ruling: ApprovalRuling, price: Decimal | None, emergency: bool
) -> tuple[str, list[Match]] | None:
    """Say which newer, trusted rule would not let this go ahead unasked, and return it if it is in a document."""
    deciding = ruling.left[0]

    def forbids(rule: Rule) -> bool:
        return freedom(rule) < ruling.freedom and _answer(rule, price)[0] != "not_required"

    for far in shadowed_limits(lookup, deciding, ruling.is_emergency_rule, forbids):
        if not lookup.may_see(far.line.entry):
            return HIDDEN, []
        newer, older = place_of(far.line.entry), place_of(deciding.line.entry)
        return f"{newer} is newer and stricter than {older}, and nobody has said which holds here", [far]
    for proposal, book, lines in pending_limits(lookup, ruling.left, forbids):
        other = by_rules(book, lines, lookup.topic, lookup.day, emergency)
        if other.freedom < ruling.freedom and not _is_free(other, price):
            is_shown = proposal in lookup.view.proposals()
            return f"a stricter rule waits in review, as proposal {proposal.id}" if is_shown else HIDDEN, []
    return None


def _is_free(ruling: ApprovalRuling, price: Decimal | None) -> bool:
    return bool(ruling.left) and not ruling.blockers and _answer(ruling.left[0].rule, price)[0] == "not_required"


def _stricter_topic(
    lookup: Lookup, ruling: ApprovalRuling, price: Decimal | None, emergency: bool
) -> tuple[str, ApprovalRuling] | None:
    """Find a likely topic with a stricter rule: `roof leak` must not slip past `roofing: always ask`."""
    if ruling.is_emergency_rule or lookup.topic in ruling.left[0].rule.topics:
        return None
    for topic in lookup.likely_topics():
        other = by_rules(lookup.book, lookup.lines, topic, lookup.day, emergency)
        if other.freedom < ruling.freedom and not _is_free(other, price):
            return topic, other
    return None


def _answer(rule: Rule, price: Decimal | None) -> tuple[Answer, str]:
    if rule.limit is None:
        is_required = rule.verb == "always"
        return ("required", "Ask first, whatever it costs.") if is_required else ("not_required", "No need to ask.")
    needs = f"over {money(rule.limit)}" if rule.verb == "over" else f"{money(rule.limit)} or more"
    # Exports give unpriced work an amount of 0.
    if not price:
        return "depends", f"Ask first if it costs {needs}."
    if price > rule.limit or (price == rule.limit and rule.verb == "from"):
        return "required", f"Ask first: {money(price)} is {needs}."
    return "not_required", f"No need to ask: {money(price)} is not {needs}."


def read_emergency(given: object) -> tuple[bool, tuple[str, ...]]:
    """A caller may pass a form's or a table's cell as it is. A no or a blank must waive nothing."""
    word = str(given).strip().lower()
    flag = False if word in _BLANKS else CELL_FLAGS.get(word)
    if flag is None and isinstance(given, str):
        return True, (f"emergency={given[:40]!r} is neither yes nor no, and was taken for a yes",)
    return bool(given) if flag is None else flag, ()


def read_price(amount: Amount | None) -> Decimal | None:
    if amount is None or amount == "":
        return None
    try:
        price = read_amount(amount) if isinstance(amount, str) else Decimal(str(amount))
    except InvalidOperation:
        price = None
    if price is None or not price.is_finite() or price < 0:
        raise BrainError(f"I can't read {str(amount)[:40]!r} as an amount", "write it like 800 or $1,250.50")
    return price
