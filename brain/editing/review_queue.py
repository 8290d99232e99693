"""Hold the review queue as one commit will leave it: at most one proposal for each target."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from brain.editing import describe
from brain.editing.plan import Effect
from brain.editing.provenance import Provenance
from brain.index.view import View
from brain.markdown.operations import Operation
from brain.store import files
from brain.store.proposals import Proposal, Target
from brain.store.transaction import Rewrite
from brain.text.overlaps import OverlapIndex
from brain.text.similarity import one_covers_other
from brain.text.trust import trust

CLEARS = "older, nearer lines leave a newer rule without effect"


class ReviewQueue:
    def __init__(self, view: View) -> None:
        self._view = view
        self._added: dict[str, Proposal] = {}
        self._closed: list[Proposal] = []

    @cached_property
    def open(self) -> dict[str, Proposal]:
        """The proposals by id. Most edits never ask, and so never read them."""
        return {proposal.id: proposal for proposal in self._view.unfiltered.proposals()}

    @cached_property
    def _subjects(self) -> "_ByTarget":
        found = _ByTarget()
        for proposal in self.open.values():
            found.add(_subject(proposal), proposal)
        return found

    def offer(
        self,
        operations: Sequence[Operation],
        effects: Sequence[Effect],
        reasons: tuple[str, ...],
        provenance: Provenance,
        author: str,
        reason: str,
        question: str | None = None,
        serves: tuple[str, ...] = (),
    ) -> Proposal | None:
        """Return the proposal that now stands for this change; `None` if a better founded one holds its target."""
        # Until a person says yes, what one user said is that user's alone.
        said = (self._view.unfiltered.observations.get(o.id) or o for o in provenance.evidence)
        user = " and ".join(sorted({o.user for o in said if o.user})) or None
        targets = tuple(replace(target, user=target.user or user) for target in describe.targets(effects))
        near = (proposal for proposal in self._subjects.near(targets) if proposal.id in self.open)
        rivals = [proposal for proposal in near if _competes(_subject(proposal), targets)]
        for rival in rivals:
            if _outcome(rival.targets) == _outcome(targets) and trust(rival.origin) >= trust(provenance.origin):
                return rival
            if (trust(rival.origin), rival.at) > (trust(provenance.origin), provenance.at):
                return None
        for rival in rivals:
            self.close(rival.id)
        # A changed proposal gets a new id, so that a yes to the old question cannot approve it.
        proposal = Proposal(
            id="p" + os.urandom(4).hex()[:7],
            question=question or describe.question(targets, self._view.as_owner()),
            reasons=reasons,
            operations=tuple(operations),
            targets=targets,
            origin=provenance.origin,
            at=provenance.at,
            author=author,
            reason=reason,
            evidence=provenance.evidence_ids,
            _serves=serves,
        )
        self.open[proposal.id] = self._added[proposal.id] = proposal
        self._subjects.add(_subject(proposal), proposal)
        return proposal

    def close(self, id: str) -> None:
        proposal = self.open.pop(id)
        if not self._added.pop(id, None):
            self._closed.append(proposal)

    def thin_out(self, rejected: Sequence[Proposal]) -> None:
        """After a merge: keep the best founded proposal for each target, and none that was rejected elsewhere."""
        refused = {_outcome(proposal.targets) for proposal in rejected}
        kept = _ByTarget()
        for proposal in sorted(self.open.values(), key=lambda p: (trust(p.origin), p.at, p.id), reverse=True):
            rivals = kept.near(proposal.targets[:1])
            if _outcome(proposal.targets) in refused or any(_competes(proposal.targets, p.targets) for p in rivals):
                self.close(proposal.id)
            else:
                kept.add(proposal.targets, proposal)

    def added(self) -> list[Proposal]:
        return list(self._added.values())

    def rewrites(self) -> dict[str, Rewrite]:
        root = self._view.index.root
        removed = {proposal.path: Rewrite(files.read(root / proposal.path), None) for proposal in self._closed}
        return removed | {proposal.path: Rewrite(None, proposal._to_bytes()) for proposal in self.added()}


class _ByTarget:
    """Finds the proposals that may have a target in common with a change, without going through them all."""

    def __init__(self) -> None:
        self._proposals: list[Proposal] = []
        self._by_slot: defaultdict[str, list[int]] = defaultdict(list)
        self._additions: defaultdict[str, OverlapIndex[int]] = defaultdict(lambda: OverlapIndex(lambda every: every))

    def add(self, targets: Sequence[Target], proposal: Proposal) -> None:
        for target in targets:
            self._by_slot[target.slot].append(len(self._proposals))
            if target.after and not target.before:
                self._additions[target.doc].add(target.after, len(self._proposals))
        self._proposals.append(proposal)

    def near(self, targets: Sequence[Target]) -> list[Proposal]:
        found = {number for target in targets for number in self._by_slot.get(target.slot, ())}
        found.update(*(self._additions[t.doc].near(t.after) for t in targets if t.after and not t.before))
        return [self._proposals[number] for number in sorted(found)]


def _subject(proposal: Proposal) -> Sequence[Target]:
    """List what a proposal is about, without the lines that it clears on the way."""
    if CLEARS not in proposal.reasons[1:]:
        return proposal.targets
    return [
        target for target in proposal.targets if target.after and target.doc == proposal.targets[0].doc
    ] or proposal.targets


def _outcome(targets: Sequence[Target]) -> frozenset[tuple[str, str | None]]:
    return frozenset((target.slot, target.after) for target in targets)


def _competes(old: Sequence[Target], new: Sequence[Target]) -> bool:
    """Tell whether the new change covers all that the old one is about. An addition may come in other words."""
    slots = {other.slot for other in new}
    return all(one.slot in slots or any(_adds_the_same(one, other) for other in new) for one in old)


def _adds_the_same(one: Target, other: Target) -> bool:
    if one.doc != other.doc or one.before or other.before or not one.after or not other.after:
        return False
    return one_covers_other(one.after, other.after)
