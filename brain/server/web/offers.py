"""Work out what the inbox offers to do with a message."""

from dataclasses import dataclass

from brain.consolidation import by_hand
from brain.editing.rules import rules_of
from brain.inbox.concepts import LIMIT
from brain.inbox.matching import Reading
from brain.index.listing import Listing
from brain.index.view import View
from brain.maintenance.rule_lint import possible_kind
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import Rulebook
from brain.store.observation import Observation
from brain.text.secrets import may_hold_a_code
from brain.text.topics import DEFAULT

_OFFERED = 3


@dataclass(frozen=True)
class Card:
    """A message with all that its form offers: lines to replace, rules to change, and documents to add it to.

    The `likely` lines stand beside it, and the `doubtful` behind a fold. `rules` are those of either that are rules.
    `meant` holds the kinds of rule that the message may be about, at `rule_place`.
    """

    message: Observation
    is_closed: bool
    wording: str
    likely: list[Entry]
    doubtful: list[Entry]
    rules: list[Entry]
    docs: list[str]
    rule_place: str
    meant: list[str]


def card_for(view: View, message: Observation) -> Card:
    found = Reading(view, message)
    similar = [match.entry for match in found.similar(view)]
    place = next((listing for listing in found.places if listing.id in found.docs), None)
    meant = _kinds_meant(view, found)
    own = _own_rules(view, found, place, meant) if place else []
    rules = [*own, *(entry for entry in similar if view.config.kind(entry._headings) in RULE_KINDS)]
    likely = [entry for entry in found.likely(view) if entry in rules or _may_replace(found, entry)]
    likely = list({entry.id: entry for entry in (*own, *likely)}.values())
    return Card(
        message,
        not view.narrowed().may_see(message),
        by_hand.wording(view, message.id),
        likely,
        [entry for entry in similar if all(entry.id != other.id for other in likely)][:_OFFERED],
        rules,
        list(found.docs[:_OFFERED]) or [WORKSPACE],
        place.id if place else WORKSPACE,
        [kind.value for kind in meant],
    )


def _kinds_meant(view: View, found: Reading) -> list[SectionKind]:
    """List the kinds of rule that a message may be about. What it would have them say is left to the person."""
    book = Rulebook(view)
    kinds = {view.config.kind(entry._headings) for entry in found.likely(view)}
    kinds.update(filter(None, [possible_kind(book, Entry("", WORKSPACE, "", found.text))]))
    kinds.update([SectionKind.APPROVAL] if LIMIT in found.concepts else ())
    kinds.update([SectionKind.ROUTING] if found.parties and (found.places or found.topics) else ())
    return [kind for kind in RULE_KINDS if kind in kinds and view.config.section_for(kind, ())]


def _own_rules(view: View, found: Reading, place: Listing, kinds: list[SectionKind]) -> list[Entry]:
    """List the place's rules for a vendor or a trade that the message names. They decide before any from above."""
    book, parties = Rulebook(view), {party.id for party in found.parties}

    def is_meant(rule: Rule) -> bool:
        topics = {*found.topics, *([DEFAULT] if rule.kind == SectionKind.APPROVAL else ())}
        is_named = any(book.vendor(name).id in parties for name in rule.vendors)
        return rule.kind in kinds and (is_named or not topics.isdisjoint(rule.topics))

    return [entry for entry in view.entries(place) if any(map(is_meant, rules_of(book, entry)))][:_OFFERED]


def _may_replace(found: Reading, entry: Entry) -> bool:
    """Tell whether one tap may replace a line: the message names its document, and only a code replaces a code."""
    is_named = not found.named or any(listing.id == entry.doc for listing in found.named)
    return is_named and (may_hold_a_code(found.text) or not may_hold_a_code(entry.text))
