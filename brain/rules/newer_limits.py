"""Finds a newer word that may forbid what the limit in force allows: one that is shadowed, or waits in review."""

from collections.abc import Iterator
from dataclasses import replace

from brain.errors import BrainError
from brain.index.listing import Listing
from brain.markdown.model import HEADER, Entry
from brain.markdown.sections import SectionKind
from brain.rules.ages import Ages
from brain.rules.lookup import Lookup
from brain.rules.rulebook import Match, Overlay, Rulebook, RuleEntry, freedom
from brain.rules.shadows import holds_at_home, is_leftover, shadow_of
from brain.store.proposals import Proposal
from brain.text.topics import EMERGENCY


def shadowed_limits(lookup: Lookup, deciding: Match, is_emergency_rule: bool) -> Iterator[Match]:
    """List the stricter rules further up, for which the deciding line is a leftover."""
    book, lines, ages = lookup.book, lookup.lines, Ages(lookup.view)
    topics = [EMERGENCY] if is_emergency_rule else book.lineage(lookup.topic)
    for far in book.matches(lines, topics, lookup.day):
        topic = topics[far.breadth]
        if freedom(far.rule) < freedom(deciding.rule) and holds_at_home(book, lines, far, topic, lookup.day):
            shadow = shadow_of(book, lookup.chain, lines, far, topic, lookup.day)
            if any(near.rule is deciding.rule for near in shadow.nearer) and is_leftover(book, ages, shadow):
                yield far


def pending_limits(lookup: Lookup, deciding: Match) -> Iterator[tuple[Proposal, Rulebook, list[RuleEntry]]]:
    """List the trusted proposals that are no older than the deciding line, each with the lines that a yes leaves."""
    ages = Ages(lookup.view)
    for proposal in lookup.book.view.proposals():
        if proposal.origin in ("stated", "record", "hand") and (overlay := _overlay(lookup, proposal)):
            book = Rulebook(lookup.view, overlay, lookup.topic)
            try:
                chain = book.chain(overlay.listing(lookup.chain[0].id) or lookup.chain[0])
            except BrainError:
                chain = []  # Its new parent does not exist yet, so nothing is known to be allowed.
            if not ages.written_after(deciding.line.entry, proposal.at.timestamp()):
                yield proposal, book, book.lines(chain, SectionKind.APPROVAL)


def _overlay(lookup: Lookup, proposal: Proposal) -> Overlay | None:
    """Lay a proposal over the scope chain; `None` if it changes no limit there, or a line that is gone."""
    chain = {listing.id: listing for listing in lookup.chain}
    entries: dict[str, list[Entry]] = {}
    moved: dict[str, Listing] = {}
    for target in (target for target in proposal.targets if target.doc in chain):
        doc, after = target.doc, target.after
        if target.section == HEADER:
            if (after or target.before or "").startswith("parent: "):
                moved[doc] = replace(chain[doc], parent=after and after.partition(": ")[2])
            continue
        lines = entries.get(doc, list(lookup.book.entries(chain[doc])))
        old = next((entry for entry in lines if target.before and entry.id == target.entry), None)
        if target.before and not old:
            return None
        new = old or Entry(target.slot, doc, target.section, "", 0, _headings=(target.section,))
        if lookup.view.config.kind(new._headings) == SectionKind.APPROVAL:
            entries[doc] = [entry for entry in lines if entry is not old] + (
                [replace(new, text=after)] if after else []
            )
    return Overlay(entries.get, moved.get) if entries or moved else None
