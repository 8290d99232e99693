"""Finds a newer word that may forbid what the limit in force allows: one that is shadowed, or waits in review."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace

from brain.errors import BrainError
from brain.index.listing import Listing
from brain.markdown.model import HEADER, Entry
from brain.markdown.sections import SectionKind
from brain.rules.ages import Ages
from brain.rules.grammar.model import Rule
from brain.rules.lookup import Lookup
from brain.rules.rulebook import Match, Overlay, Rulebook, RuleEntry
from brain.rules.shadows import Shadows, is_leftover
from brain.store.proposals import Proposal
from brain.text.topics import EMERGENCY


def shadowed_limits(
    lookup: Lookup, deciding: Match, is_emergency_rule: bool, forbids: Callable[[Rule], bool]
) -> Iterator[Match]:
    """List the rules further up that forbid the job, and for which the deciding line is a leftover."""
    book, ages, shadows = lookup.book, Ages(lookup.view), Shadows(lookup.book, lookup.chain, lookup.lines)
    topics = [EMERGENCY] if is_emergency_rule else book.lineage(lookup.topic)
    for far in book.matches(lookup.lines, topics, lookup.day):
        topic = topics[far.breadth]
        if forbids(far.rule) and shadows.holds_at_home(far, topic, lookup.day):
            shadow = shadows.of(far, topic, lookup.day)
            if is_leftover(book, ages, shadow) and any(near.rule is deciding.rule for near in shadow.nearer):
                yield far


def pending_limits(
    lookup: Lookup, left: Sequence[Match], forbids: Callable[[Rule], bool]
) -> Iterator[tuple[Proposal, Rulebook, list[RuleEntry]]]:
    """List the trusted proposals that may forbid the job and are no older than the deciding line.

    `left` holds the rules that nothing overrides, the deciding one first. With each come the lines that a yes leaves.
    """
    trusted = [proposal for proposal in lookup.book.view.proposals() if proposal.origin in ("stated", "record", "hand")]
    if not trusted:
        return
    ages, limits = Ages(lookup.view), _Limits(lookup, left, forbids)
    for proposal in trusted:
        if overlay := limits.overlay(proposal):
            book = lookup.book.under(overlay)
            try:
                chain = book.chain(overlay.listing(lookup.chain[0].id) or lookup.chain[0])
            except BrainError:
                chain = []  # Its new parent does not exist yet, so nothing is known to be allowed.
            if not ages.written_after(left[0].line.entry, proposal.at.timestamp()):
                yield proposal, book, book.lines(chain, SectionKind.APPROVAL)


class _Limits:
    """Lays proposals over the scope chain. One that cannot make the answer stricter is told by its own lines."""

    def __init__(self, lookup: Lookup, left: Sequence[Match], forbids: Callable[[Rule], bool]) -> None:
        self._lookup, self._forbids = lookup, forbids
        self._chain = {listing.id: listing for listing in lookup.chain}
        self._entries = {entry.id: entry for listing in lookup.chain for entry in lookup.book.entries(listing)}
        self._topics = {EMERGENCY, *lookup.book.lineage(lookup.topic)}
        # A line that is not understood may be the heading of others, and change how they read.
        self._has_flaws = any(line.reading.flaw for line in lookup.lines)
        # Overridden rules return only when the last line of one of these groups goes.
        self._groups: defaultdict[tuple[int, int], set[str]] = defaultdict(set)
        for match in left:
            self._groups[match.line.distance, match.breadth].add(match.line.entry.id)

    def overlay(self, proposal: Proposal) -> Overlay | None:
        """Return `None` if the proposal cannot make a limit stricter there, or changes a line that is gone."""
        gone: dict[str, Entry] = {}
        added: list[Entry] = []
        moved: dict[str, Listing] = {}
        for target in (target for target in proposal.targets if target.doc in self._chain):
            doc, after = target.doc, target.after
            if target.section == HEADER:
                if (after or target.before or "").startswith("parent: "):
                    moved[doc] = replace(self._chain[doc], parent=after and after.partition(": ")[2])
                continue
            old = self._entries.get(target.entry or "") if target.before else None
            if target.before and not old:
                return None
            new = old or Entry(target.slot, doc, target.section, "", 0, _headings=(target.section,))
            if self._lookup.view.config.kind(new._headings) == SectionKind.APPROVAL:
                gone |= {old.id: old} if old else {}
                added += [replace(new, text=after)] if after else []
        if not moved and not self._may_tighten(gone.keys(), added):
            return None
        changed = {entry.doc for entry in (*gone.values(), *added)}
        entries = [*(line.entry for line in self._lookup.lines if line.entry.id not in gone), *added]
        return Overlay({doc: [entry for entry in entries if entry.doc == doc] for doc in changed}.get, moved.get)

    def _may_tighten(self, gone: Set[str], added: Sequence[Entry]) -> bool:
        if (self._has_flaws and (gone or added)) or any(gone >= ids for ids in self._groups.values()):
            return True
        readings = list(map(self._lookup.book.read, added))
        rules = (rule for reading in readings for rule in reading.rules if self._topics.intersection(rule.topics))
        return any(reading.flaw for reading in readings) or any(map(self._forbids, rules))
