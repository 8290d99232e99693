"""Choose the lines that get the budget, in their order of claim."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace

from brain.index.view import View
from brain.recall import excerpts
from brain.recall.archived import REASON, speaks_only_of_archived
from brain.recall.budget import Packer, Room
from brain.recall.eligibility import PAST_REQUEST, Eligibility
from brain.recall.items import Candidate
from brain.recall.layout import DigestLine, Layout
from brain.recall.retractions import Retractions
from brain.recall.scope import Scope
from brain.store.observation import Observation
from brain.text.similarity import adds_little

# The documents in play leave at least a third of what is left to the best lines from elsewhere.
_IN_PLAY_SHARE = 2 / 3
_SMALL_DOCUMENT = 20
# In a long document that the query only mentions, a line needs this share of the best score to go ahead of others.
_STRONG_MATCH = 1 / 2
# After so many lines in a row that did not fit, the budget counts as full.
_MAX_MISSES = 5
_LINE_OVERHEAD_CHARS = 3
_MAX_EXCERPTS = 3


class Selection:
    """Offers lines to the budget. `verdicts` says why each settled line is in or out; any other found no room."""

    def __init__(
        self,
        view: View,
        scope: Scope,
        ranked: list[Candidate],
        packer: Packer,
        eligibility: Eligibility,
        weights: Mapping[str, float],
        retractions: Retractions,
        unread: dict[str, list[Candidate]],
    ) -> None:
        self.packer = packer
        self.eligibility = eligibility
        self._weights = weights
        self._retractions = retractions
        self._whole = packer.room.times(1)
        self._excerpts = 0
        self.chosen: list[Candidate] = []
        self.verdicts: dict[Candidate, str] = {}
        self._view = view
        self._scope = scope
        self._ranked = ranked
        self._unread = unread
        self._layout = Layout(view, scope, self.eligibility, ranked, self._unread)
        self._doubted: list[DigestLine] = []
        self._in_play = [candidate for candidate in ranked if candidate.doc in scope.documents]
        self._entries = {candidate.id: candidate for candidate in ranked if candidate.doc}
        self._said: set[object] = set()
        self._by_terms: dict[str, Candidate] | None = None

    def take_pinned(self) -> list[Candidate]:
        """Take the pinned lines, and return those that did not fit."""
        pinned = [c for c in self._in_play if c.kind(self._view) == "pinned"]
        self._offer(pinned, "it is pinned", patient=True)
        return [candidate for candidate in pinned if self.is_wanting(candidate)]

    def take_rules(self) -> None:
        rules = (c for c in self._in_play if c.kind(self._view) == "rules")
        self._offer(rules, "it is a rule in force here")
        self._offer_unread()

    def take_the_rest(self) -> None:
        share = self.packer.room.times(_IN_PLAY_SHARE)
        self._offer(filter(self._has_claim, self._in_play), "its document is in play", share)
        self.fill()
        wanting = {c.kind(self._view) for c in self._ranked if self.is_wanting(c)} if self.packer.has_kinds else set()
        if self.packer.pool_leftovers(wanting):
            self.fill()

    def fill(self) -> None:
        self._offer((c for c in self._ranked if c.score), "it matches the query")
        self._offer(self._in_play, "its document is in play")

    def is_wanting(self, candidate: Candidate) -> bool:
        """Tell whether a line was left out for lack of room, and for no other reason."""
        return candidate not in self.verdicts and not self._is_refused(candidate)

    def may_want(self, candidate: Candidate) -> bool:
        """Answer `is_wanting` for a line that is only counted, skipping the checks that it cannot fail."""
        if candidate in self.verdicts:
            return False
        return not candidate.may_not_stand() or self.is_wanting(candidate)

    def fill_if_all_fit(self, left: list[Candidate]) -> None:
        lines = [self._layout.line(candidate) for candidate in left]
        text = "\n".join(part for line in lines for part in self.packer.parts(line))
        if self.packer.room.holds(self.packer.cost(text, len(lines))):
            self.fill()

    def _has_claim(self, candidate: Candidate) -> bool:
        doc = candidate.doc or ""
        if doc in self._scope.named or self._scope.documents[doc].entries <= _SMALL_DOCUMENT:
            return True
        return candidate.score >= self._ranked[0].score * _STRONG_MATCH > 0

    def _offer(self, candidates: Iterable[Candidate], why: str, *limits: Room, patient: bool = False) -> None:
        packer, misses = self.packer, 0
        for candidate in candidates:
            if packer.room.items < 1 or (misses > _MAX_MISSES and not patient and not packer.has_kinds):
                return
            is_too_long = len(candidate.text) + _LINE_OVERHEAD_CHARS > packer.room.chars
            if (is_too_long and not self._may_be_cut(candidate)) or not self.is_wanting(candidate):
                continue
            # An entry stands for the words that it was made from.
            candidate = self._written_as(candidate) or self._outdated_by(candidate) or candidate
            if candidate in self.verdicts:
                continue
            if self._take_retractions(candidate, limits) and self._take(candidate, limits):
                misses = 0
                is_in_play = candidate.doc in self._scope.documents
                self._record(candidate, why if is_in_play else candidate.why or why)
                if candidate.id in self._unread:
                    self._doubted.append(packer.lines[-1])
                    # No message takes the room of a pinned line or a rule.
                    if not is_in_play or candidate.kind(self._view) not in ("pinned", "rules"):
                        self._offer_unread()
            # A line that is too long by itself says nothing of how full the budget is.
            elif len(candidate.text) < excerpts.LONG_LINE:
                misses += 1

    def _record(self, candidate: Candidate, why: str) -> None:
        self.chosen.append(candidate)
        self.verdicts[candidate] = why
        self._said.add(candidate.statement)

    def _take_retractions(self, statement: Candidate, limits: tuple[Room, ...]) -> bool:
        """Take what takes a statement back, and say whether all of it found room."""
        for retraction in self._retractions.chain(statement):
            if self.is_wanting(retraction):
                if not self.packer.take(self._layout.line(retraction), *limits):
                    return False
                self._record(retraction, retraction.why or "it matches the query")
            elif self.verdicts.get(retraction) == PAST_REQUEST:
                self.verdicts[statement] = "a past request takes it back"
                return False
        return True

    def _take(self, candidate: Candidate, limits: tuple[Room, ...]) -> bool:
        """Take a line whole, or failing that the best passage of a long one."""
        if self.packer.take(self._layout.line(candidate), *limits):
            return True
        # Under a share of the budget, the line may yet fit whole in a later round.
        if limits or not self._may_be_cut(candidate):
            return False
        self._excerpts += 1
        size = min(excerpts.MAX_CHARS, len(candidate.text) // 2)
        while size >= excerpts.MIN_CHARS:
            part = copy(candidate)
            part._source = replace(candidate.source, text=excerpts.excerpt(candidate.text, self._weights, size))
            if self.packer.take(self._layout.line(part)):
                return True
            size //= 2
        return False

    def _may_be_cut(self, candidate: Candidate) -> bool:
        """Half of a rule or of a pinned line may say the opposite of the whole, so those are never cut."""
        size = len(candidate.text)
        if self._excerpts >= _MAX_EXCERPTS or not candidate.score or size < 2 * excerpts.MIN_CHARS:
            return False
        is_long = size >= excerpts.LONG_LINE or not self._whole.times(3 / 4).holds(self.packer.cost(candidate.text))
        is_match = is_long and not self._weights.keys().isdisjoint(candidate.terms.split())
        return is_match and candidate.kind(self._view) not in ("pinned", "rules")

    def _offer_unread(self) -> None:
        """Put its unread messages under each line that was just taken."""
        for line in self._doubted:
            for message in self._unread[line.item.id]:
                if message not in self.verdicts:
                    self._take_beside(line, message)
        self._doubted.clear()

    def _take_beside(self, line: DigestLine, message: Candidate) -> None:
        """Take an unread message and what corrects it, in the order said, or none of them."""
        chain = self._retractions.chain(message)
        said = [message, *filter(self.is_wanting, reversed(chain))]
        lines = [self._layout.beside(line, candidate) for candidate in said]
        has_room = self.packer.room.holds(self.packer.cost("\n".join(line.text for line in lines), len(lines)))
        if has_room and PAST_REQUEST not in map(self.verdicts.get, chain):
            for candidate, beside in zip(said, lines, strict=True):
                if self.packer.take(beside):
                    self._record(candidate, "it is unread, and may outdate a line")

    def _is_refused(self, candidate: Candidate) -> bool:
        objection = self.eligibility.objection(candidate.source)
        if objection is None and speaks_only_of_archived(self._view, candidate):
            objection = REASON
        if objection is None and candidate.statement in self._said:
            objection = "another line says the same"
        if objection:
            self.verdicts[candidate] = objection
        return objection is not None

    def _outdated_by(self, message: Candidate) -> Candidate | None:
        """Find a line that an unread message may outdate, which brings the message with it."""
        lines = (self._entries[id] for id, messages in self._unread.items() if message in messages)
        return next((line for line in lines if self.is_wanting(line) and self._both_fit(line, message)), None)

    def _both_fit(self, entry: Candidate, message: Candidate) -> bool:
        line = self._layout.line(entry)
        text = "\n".join([*self.packer.parts(line), self._layout.beside(line, message).text])
        return not self.packer.has_kinds and self.packer.room.holds(self.packer.cost(text, 2))

    def _written_as(self, candidate: Candidate) -> Candidate | None:
        source = candidate.source
        if not isinstance(source, Observation) or not self._entries:
            return None
        if self._by_terms is None:
            self._by_terms = {entry.terms: entry for entry in reversed(self._entries.values())}
        made = [self._entries[id] for id in self._view.entries_from(source.id) if id in self._entries]
        entry = next((e for e in made if adds_little(source.text, e.text)), None) or self._by_terms.get(candidate.terms)
        if entry is None or (entry not in self.chosen and not self.is_wanting(entry)):
            return None
        self.verdicts[candidate] = "an entry says the same"
        return entry
