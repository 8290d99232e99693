"""Keep out of recall what has expired, been replaced or been removed, and the messages behind it.

It judges by all that the memory holds, since a closed line outdates an open one too, and it gives only reasons.
"""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, cached_property, partial

from brain.index import queries
from brain.index.index import Index
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.decay import EXPIRED
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.recall.render import bears_our_marks
from brain.recall.replaced import Replaced
from brain.rules.rulebook import Rulebook
from brain.store.observation import Observation
from brain.text.dates import date_span
from brain.text.label_index import LabelIndex
from brain.text.memo import memoized
from brain.text.normalize import is_labelled
from brain.text.overlaps import OverlapIndex
from brain.text.requests import is_one_off_request
from brain.text.similarity import TermSets, is_stated_in, repeats, terms_to_say_again
from brain.text.terms import terms

HIDDEN = "hidden"
PAST_REQUEST = "it is a past request"
# Each removed statement, with its document, its text and the time of its removal.
_Removed = TermSets[tuple[str, str, datetime]]
_is_one_off_request = memoized(is_one_off_request)


def is_past_request(said: Entry | Observation) -> bool:
    """Tell whether a person asked for something to be done once. A model that meets it later may do it again."""
    is_persons = isinstance(said, Observation) and said.kind == "message" and said.source == "human"
    return is_persons and _is_one_off_request(said.text)


class Eligibility:
    def __init__(self, view: View, is_briefing: bool = False) -> None:
        self._view = view
        self._is_briefing = is_briefing
        self._dated_keys = cache(view.unfiltered.dated_keys)
        self._removals, self._labels = cache(partial(_removals, view)), cache(partial(_labels, view))

    @cached_property
    def book(self) -> Rulebook:
        return Rulebook(self._view)

    def objection(self, source: Entry | Observation) -> str | None:
        """Say why the line may not be recalled, if it may not. One that is `HIDDEN` may not even be mentioned."""
        return self._against_entry(source) if isinstance(source, Entry) else self._against_observation(source)

    def _against_entry(self, entry: Entry) -> str | None:
        today, kind = self._view.today, self._view.config.kind(entry._headings)
        if kind in RULE_KINDS:
            reading = self.book.read(entry)
            if not reading.flaw and not reading.is_note:
                return None if any(rule.in_force(today) for rule in reading.rules) else "the rule is not in force"
        claim = self._view.claim(entry) if kind == SectionKind.HABITS else None
        if claim and claim.strength and claim.strength.after((self._view.now - claim.at) / timedelta(1)) < EXPIRED:
            return "the habit has faded"
        if not entry.in_force(today):
            return "it has expired" if entry.valid_until and entry.valid_until < today else "it is not yet in force"
        is_dated = entry.valid_from or entry.valid_until
        keys = self._dated_keys(entry.doc) if not is_dated and entry.doc in self._dated_documents else ()
        return "a dated entry lies over it" if any(is_labelled(entry.text, key) for key in keys) else None

    @cached_property
    def _dated_documents(self) -> set[str]:
        return self._view.index.derived(queries.dated_documents, self._view.index.meta("names stamp"))

    def _against_observation(self, observation: Observation) -> str | None:
        made = self._view.made_from(observation)
        if made is None:
            return HIDDEN
        if bears_our_marks(observation.text):
            return "it is an echo of a digest"
        if self._is_briefing and is_past_request(observation):
            return PAST_REQUEST
        if any(entry is None or self._against_entry(entry) for entry in made):
            return "the entry made from it is not in force"
        if observation._is_claim:
            return self._against_claim(observation)
        if self._replaced.is_repeated_in(observation):
            return "what it says has been replaced"
        return "a person has removed what it says" if self._was_removed(observation) else None

    @cached_property
    def _replaced(self) -> Replaced:
        return Replaced(self._view)

    def _subjects(self, observation: Observation) -> list[Listing]:
        return self._view.unfiltered.names.matching(observation.about or WORKSPACE)

    def _against_claim(self, claim: Observation) -> str | None:
        """Judge a fact that awaits consolidation by what consolidation will make of it."""
        snapshot, subjects = self._view.unfiltered, self._subjects(claim)
        text = claim._statement()
        with suppress(ValueError):
            if (end := date_span(text)[1]) and end < self._view.today:
                return "it has expired"
        if any(repeats(removed, text) for listing in subjects for removed in self._removals(listing.id).near(text)):
            return "a person has removed what it says"
        if not claim.key:
            return None
        rivals = [entry for listing in subjects for entry in self._labels(listing).labelled(claim.key)]
        if any(held and held.at > claim.at for held in map(snapshot.claim, rivals)):
            return "its key has a newer value"
        later = (o for o in snapshot.observations.later_values(claim) if o._is_claim and o.user == claim.user)
        is_replaced = any(o.about == claim.about or (subjects and self._subjects(o) == subjects) for o in later)
        return "its key has a newer value" if is_replaced else None

    def _was_removed(self, message: Observation) -> bool:
        removed = self._removed
        said = set(terms(message.text)) if removed else set()
        for statement, (doc, text, at) in removed.within(said):
            if max(message.at, message.received) < at + timedelta(seconds=1):
                listing = self._view.names.get(doc)
                names_it = doc == WORKSPACE or (listing is not None and not said.isdisjoint(terms(listing.name)))
                is_there = (
                    listing in self._subjects(message) if message.about else names_it or len(said - statement) <= 1
                )
                if is_there and is_stated_in(text, message.text, listing.name if listing else ""):
                    return True
        return False

    @cached_property
    def _removed(self) -> _Removed:
        return self._view.index.derived(_removed_statements, self._view.index.meta("head"))


def _removals(view: View, doc: str) -> OverlapIndex[str]:
    found = OverlapIndex[str](terms_to_say_again)
    for removal in view.unfiltered.removals(doc):
        found.add(removal.text, removal.text)
    return found


def _labels(view: View, listing: Listing) -> LabelIndex[Entry]:
    return LabelIndex((entry.text, entry) for entry in view.unfiltered.entries(listing))


def _removed_statements(index: Index) -> _Removed:
    found: _Removed = TermSets()
    for doc, said, text, at in queries.removed_gists(index):
        if len(statement := frozenset(terms(said))) > 1:
            found.add(statement, (doc, text, datetime.fromisoformat(at)))
    return found
