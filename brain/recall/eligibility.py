"""Keep out of recall what has expired, been replaced or been removed, and the messages behind it."""

from datetime import datetime, timedelta
from functools import cached_property
from weakref import WeakKeyDictionary

from brain.index import search
from brain.index.access import OWNER
from brain.index.index import Index
from brain.index.names import Listing
from brain.index.snapshot import Snapshot
from brain.markdown.decay import EXPIRED
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.recall.render import bears_our_marks
from brain.recall.replaced import Replaced
from brain.rules.rulebook import Rulebook
from brain.store.observation import Observation
from brain.text.normalize import is_labelled
from brain.text.secrets import looks_secret
from brain.text.similarity import TermSets, says_again
from brain.text.terms import terms

HIDDEN = "hidden"
# Each removed statement, with its document and the time of its removal.
_Removed = TermSets[tuple[str, datetime]]
_REMOVED: "WeakKeyDictionary[Index, tuple[str | None, _Removed]]" = WeakKeyDictionary()


class Eligibility:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._overlays: dict[str, list[str]] = {}

    @cached_property
    def book(self) -> Rulebook:
        return Rulebook(self._snapshot)

    def objection(self, source: Entry | Observation) -> str | None:
        """Say why the line may not be recalled, if it may not. One that is `HIDDEN` may not even be mentioned."""
        return self._against_entry(source) if isinstance(source, Entry) else self._against_observation(source)

    def _against_entry(self, entry: Entry) -> str | None:
        today, kind = self._snapshot.today, self._snapshot.config.kind(entry._headings)
        if kind in RULE_KINDS:
            reading = self.book.read(entry)
            if not reading.flaw and not reading.is_note:
                return None if any(rule.in_force(today) for rule in reading.rules) else "the rule is not in force"
        claim = self._snapshot.claim(entry) if kind == SectionKind.HABITS else None
        if claim and claim.strength and claim.strength.after((self._snapshot.now - claim.at) / timedelta(1)) < EXPIRED:
            return "the habit has faded"
        if not entry.in_force(today):
            return "it has expired" if entry.valid_until and entry.valid_until < today else "it is not yet in force"
        if not (entry.valid_from or entry.valid_until) and any(
            is_labelled(entry.text, key) for key in self._keys_over(entry.doc)
        ):
            return "a dated entry lies over it"
        return None

    @cached_property
    def _has_dated_entries(self) -> bool:
        query = (
            "SELECT 1 FROM entries INDEXED BY entries_dated WHERE coalesce(valid_from, valid_until) IS NOT NULL LIMIT 1"
        )
        return bool(self._snapshot.db.value(query))

    def _keys_over(self, doc: str) -> list[str]:
        if not self._has_dated_entries:
            return []
        if doc not in self._overlays:
            self._overlays[doc] = search.dated_keys(self._snapshot.db, doc, self._snapshot.today)
        return self._overlays[doc]

    def _against_observation(self, observation: Observation) -> str | None:
        snapshot = self._snapshot
        if not snapshot.may_see(observation) or self._gives_a_secret_away(observation):
            return HIDDEN
        if bears_our_marks(observation.text):
            return "it is an echo of a digest"
        for id in snapshot.entries_from(observation.id):
            entry = snapshot.entry(id)
            if entry is None:
                return HIDDEN  # It is gone, or closed to this reader, and may have been a secret either way.
            if self._against_entry(entry):
                return "the entry made from it is not in force"
        if observation._is_claim:
            return self._against_claim(observation)
        if self._replaced.is_repeated_in(observation):
            return "what it says has been replaced"
        return "a person has removed what it says" if self._was_removed(observation) else None

    @cached_property
    def _replaced(self) -> Replaced:
        return Replaced(self._snapshot)

    def _subjects(self, observation: Observation) -> list[Listing]:
        return self._snapshot.seen_by(OWNER).names.matching(observation.about or WORKSPACE)

    def _against_claim(self, claim: Observation) -> str | None:
        """Judge a fact that awaits consolidation by what consolidation will make of it."""
        snapshot, subjects = self._snapshot, self._subjects(claim)
        text = claim._statement()
        if any(says_again(removal.text, text) for listing in subjects for removal in snapshot.removals(listing.id)):
            return "a person has removed what it says"
        if not claim.key:
            return None
        rivals = [
            (e, d) for d in subjects for e in snapshot.seen_by(OWNER).entries(d) if is_labelled(e.text, claim.key)
        ]
        if not all(snapshot.access.allows(entry.sensitivity, listing.user) for entry, listing in rivals):
            return HIDDEN
        if any(held and held.at > claim.at for held in (snapshot.claim(entry) for entry, _ in rivals)):
            return "its key has a newer value"
        later = (o for o in search.later_values(snapshot.db, claim) if o._is_claim and o.user == claim.user)
        is_replaced = any(o.about == claim.about or (subjects and self._subjects(o) == subjects) for o in later)
        return "its key has a newer value" if is_replaced else None

    def _gives_a_secret_away(self, observation: Observation) -> bool:
        """Tell whether the observation holds a code that an entry marks as sensitive."""
        if "sensitive" in self._snapshot.access.sensitivities or not any(map(str.isdigit, observation.text)):
            return False
        codes = [term for term in terms(observation.text) if len(term) > 2 and not term.isalpha()][:5]
        return bool(codes) and looks_secret(observation.text) and search.is_in_a_secret(self._snapshot.db, codes)

    def _was_removed(self, message: Observation) -> bool:
        removed = self._removed
        said = set(terms(message.text)) if removed else set()
        for statement, (doc, at) in removed.within(said):
            if max(message.at, message.received) < at + timedelta(seconds=1):
                listing = self._snapshot.names.get(doc)
                names_it = doc == WORKSPACE or (listing is not None and not said.isdisjoint(terms(listing.name)))
                if listing in self._subjects(message) if message.about else names_it or len(said - statement) <= 1:
                    return True
        return False

    @cached_property
    def _removed(self) -> _Removed:
        index, head = self._snapshot.index, self._snapshot.db.meta("head")
        if index not in _REMOVED or _REMOVED[index][0] != head:
            found: _Removed = TermSets()
            for doc, text, at in self._snapshot.db.run("SELECT doc, gist, at FROM removals"):
                if len(statement := frozenset(terms(text))) > 1:
                    found.add(statement, (doc, datetime.fromisoformat(at)))
            _REMOVED[index] = head, found
        return _REMOVED[index][1]
