"""The digest: the lines that matter to a query, as prompt text under a budget."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from brain.documents.terms import terms
from brain.documents.text import count, gist
from brain.errors import BrainError
from brain.index.snapshot import Snapshot
from brain.loader.items import Candidate, Item, best_first
from brain.loader.layout import Layout, assemble, in_order
from brain.loader.packing import Packer, Room, cost_of
from brain.loader.ranking import Ranker
from brain.loader.scope import Scope, find_scope
from brain.loader.standing import Standing
from brain.loader.tokens import estimate_tokens

# The documents in play leave at least this much of the budget to the best lines from elsewhere.
_IN_PLAY_SHARE = 2 / 3
_SMALL_DOCUMENT = 20
_SHORT_NOTE = "(More was left out.)"


@dataclass(frozen=True)
class Digest:
    """`omitted` holds the ids of the lines that mattered and did not fit."""

    text: str
    tokens: int
    items: tuple[Item, ...]
    omitted: tuple[str, ...]
    overflow: bool
    warnings: tuple[str, ...]


def digest(snapshot: Snapshot, query: str, about: Sequence[str], budget: int, max_chars: int | None) -> Digest:
    for name, limit in (("budget", budget), ("max_chars", max_chars)):
        if limit is not None and (type(limit) is not int or limit < 0):
            raise BrainError(f"{name} must be a whole number, zero or more")
    while True:
        scope = find_scope(snapshot, query, about)
        result = _Selection(snapshot, scope, query).fit(Room(budget, math.inf if max_chars is None else max_chars))
        if not snapshot.index.check({*scope.documents, *(item.doc for item in result.items if item.doc)}):
            return result
        snapshot.index.rescan()


class _Selection:
    def __init__(self, snapshot: Snapshot, scope: Scope, query: str) -> None:
        self._snapshot = snapshot
        self._scope = scope
        self._layout = Layout(snapshot, scope)
        self._standing = Standing(snapshot)
        ranker = Ranker(snapshot, query)
        self._in_play = [c for listing in scope.documents.values() for c in ranker.entries_of(listing)]
        # A word that picked out one document says nothing for the others whose names share it.
        taken = {term for subject in scope.subjects.values() for term in terms(subject.name)}
        wanted = ranker.weights.keys() - taken
        found = (c for c in ranker.entries() if c.doc not in scope.documents)
        found = (c for c in found if ranker.score(c.terms, "") or not wanted.isdisjoint(c.context.split()))
        self._elsewhere = [*found, *ranker.observations()]

    def fit(self, room: Room) -> Digest:
        packer, omitted = self._pack(room.share(1))
        notes = self._notes(omitted)
        if notes:
            # The note on what was left out needs room too, but never more than a small part of it.
            wanted = next((note for note in notes if room.share(1 / 8).holds(cost_of(note))), notes[-1])
            if not packer.room.holds(cost_of(wanted)) and room.share(1 / 4).holds(cost_of(wanted)):
                smaller = room.share(1)
                smaller.spend(cost_of(wanted + " 00"))
                packer, omitted = self._pack(smaller)
                packer.room.spend(cost_of(wanted + " 00").share(-1))
            notes = [note for note in self._notes(omitted) if packer.room.holds(cost_of(note))]
        lines = in_order(packer.lines)
        text = "\n".join([*assemble(lines), *notes[:1]])
        problems = self._snapshot.problems({*self._scope.documents, *(line.item.doc or "" for line in lines)})
        return Digest(
            text=text,
            tokens=estimate_tokens(text),
            items=tuple(line.item for line in lines),
            omitted=tuple(c.source.id for c in omitted),
            overflow=any(c.kind(self._snapshot) == "pinned" and c.doc in self._scope.documents for c in omitted),
            warnings=(*self._scope.warnings, *sorted(map(str, problems))),
        )

    def _pack(self, room: Room) -> tuple[Packer, list[Candidate]]:
        packer = Packer(room)
        settled: set[Candidate] = set()
        said: set[tuple[str | None, str]] = set()

        def offer(candidates: Iterable[Candidate], *limits: Room) -> None:
            for candidate in candidates:
                if candidate in settled or not packer.could_take(candidate.source.text):
                    continue
                statement = (candidate.doc, gist(candidate.source.text))
                if statement in said or self._standing.objection(candidate.source):
                    settled.add(candidate)
                elif packer.take(self._layout.line(candidate), *limits):
                    settled.add(candidate)
                    said.update((statement, (None, statement[1])))

        in_play = sorted(self._in_play, key=lambda c: -c.score)
        offer(c for c in in_play if c.kind(self._snapshot) == "pinned")
        offer(c for c in in_play if c.kind(self._snapshot) == "rules")
        offer(filter(self._has_claim, in_play), packer.room.share(_IN_PLAY_SHARE))
        offer(sorted((c for c in (*in_play, *self._elsewhere) if c.score), key=best_first))
        offer(in_play)
        left = (c for c in (*in_play, *sorted(self._elsewhere, key=best_first)) if c not in settled)
        return packer, [c for c in left if not self._standing.objection(c.source)]

    def _has_claim(self, candidate: Candidate) -> bool:
        """A line claims room ahead of better matches if its document was named or is small."""
        doc = candidate.doc or ""
        return doc in self._scope.named or self._scope.documents[doc].entries <= _SMALL_DOCUMENT

    def _notes(self, omitted: list[Candidate]) -> list[str]:
        """Ways to say what was left out, the fullest first."""
        if not omitted:
            return []
        docs = Counter(c.doc for c in omitted if c.doc)
        parts = [f"{count(number, 'line')} of {doc}" for doc, number in docs.most_common(3)]
        if other := len(omitted) - sum(number for _, number in docs.most_common(3)):
            parts.append(f"{other} {'other ' if parts else ''}{'match' if other == 1 else 'matches'}")
        return [f"(Left out: {', '.join(parts)}. Search or read for more.)", _SHORT_NOTE]
