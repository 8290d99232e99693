"""Find the lines that a message may outdate. It ranks them, and never decides that one is outdated.

1. Gather the lines of the documents that the message names, of those above and below them, and its search hits.
2. Score what each shares with the message: words, concepts, a trade, a vendor or a limit.
3. Weigh that by where the line stands. One of another building counts for little.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import islice

from brain.inbox.concepts import LIMIT, change_terms, concepts_of, empty_terms, terms_for
from brain.index import search
from brain.index.listing import Listing
from brain.index.snapshot import entry_from_row
from brain.index.view import View
from brain.markdown.ids import ARCHIVE, WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.store.observation import Observation
from brain.text.normalize import without_tags
from brain.text.terms import terms
from brain.text.topics import DEFAULT, Topics, phrase_key

MAX_CHARS = 1000
_MAX_DOCS, _MAX_CHILDREN, _MAX_HITS, _MAX_SIMILAR, _WHOLE_DOCUMENT = 6, 12, 30, 5, 60
_PLACE = re.compile(r"\b(?:in|behind|under|beside|next to|by|near|from|inside) the\b", re.IGNORECASE)
_SAME_TALK = timedelta(minutes=10)
# What a shared thing adds to a line's score. A shared word adds up to 1, by its rarity.
_CONCEPT, _TRADE, _BROADER_TRADE, _VENDOR, _LIMIT, _NAMED = 0.8, 1.2, 0.7, 1.1, 1.4, 0.3
# What the score is multiplied by, for where the line stands.
_OWN, _DOUBTFUL, _BELOW, _ABOVE, _ANYWHERE, _ELSEWHERE = 1.6, 1.3, 1.1, 1.0, 0.9, 0.35
# The least score to be listed, and to be shown in a digest with and without a word that tells of a change.
_LISTED, _LIKELY_CHANGE, _LIKELY = 0.25, 0.7, 1.3


@dataclass(frozen=True)
class Match:
    entry: Entry
    score: float


class Reading:
    """What code can find in one message, as one reader sees the memory."""

    def __init__(self, view: View, message: Observation) -> None:
        self.message = message
        self.text = message.text[:MAX_CHARS]
        names = view.names
        mentions = names.mentions(self.text)
        about = [listing.id for listing in names.matching(message.about)] if message.about else []
        self.docs = tuple(dict.fromkeys([*about[: len(about) == 1], *(m.doc for m in mentions if m.doc)]))
        doubtful = [doc for m in mentions if not m.doc and len(m.candidates) <= 3 for doc in m.candidates]
        self._said = frozenset(terms(self.text))
        self.tells_of_change = not self._said.isdisjoint(change_terms())
        doubtful = doubtful or ([] if self.docs or not self.tells_of_change else _named_just_before(view, message))
        self.named = list(filter(None, map(names.get, list(dict.fromkeys([*self.docs, *doubtful]))[:_MAX_DOCS])))
        # "Summit Roofing" names no trade, and "Harbor Park" says nothing of parking.
        rest = self.text
        for mention in (mention for mention in mentions if mention.doc):
            rest = rest.replace(mention.text, " , ")
        self.terms = frozenset(terms(rest)) - empty_terms()
        self.concepts = concepts_of(rest, self.terms)
        self.topics = topics_in(view.config.topics, rest)
        config = view.config
        others = [d for d in self.named if d.id != WORKSPACE]
        # Places, with their owners, have rules. Parties, such as vendors, are named in them.
        self.places = [d for d in others if config.is_place(d.id, d.type, d.parent)]
        self.parties = [d for d in others if d not in self.places]
        # "Kim's Appliance for Elm St" has its trade in a name, and "leaks" may be of several trades.
        self.hinted_topics = topics_in(config.topics, self.text, most=3) if self.parties else set()
        self._topics = config.topics
        self._similar: list[Match] | None = None

    @cached_property
    def _party_terms(self) -> list[frozenset[str]]:
        return [frozenset(name_terms(self._topics, party.name)) for party in self.parties]

    def names_a_party_in(self, said: frozenset[str]) -> bool:
        """Tell whether a line with these terms names a vendor or a person whom the message names."""
        return any(name and len(name & said) * 2 >= len(name) for name in self._party_terms)

    def only_repeats(self, entry: Entry) -> bool:
        """Tell whether the message says what the line says, with at most a document's name besides."""
        names = {term for listing in self.named for term in terms(listing.name)}
        return self._said - names == set(terms(without_tags(entry.text))) - names

    def similar(self, view: View) -> list[Match]:
        """List the lines that it may outdate, best first."""
        if self._similar is None:
            self._similar = list(islice(_Ranking(view, self).matches(), _MAX_SIMILAR))
        return self._similar

    def likely(self, view: View) -> list[Entry]:
        """List the best of those lines, if they fit well enough to trouble a reader with."""
        found = self.similar(view)
        least = _LIKELY_CHANGE if self.tells_of_change else _LIKELY
        best = (match.entry for match in found[:2] if match.score >= max(least, 0.8 * found[0].score))
        return [entry for entry in best if self.tells_of_change or self._is_on_subject(view, entry)]

    def _is_on_subject(self, view: View, entry: Entry) -> bool:
        """A broken dryer says nothing against `The shutoff is behind the dryer`, where it only marks a place."""
        subject, *place = _PLACE.split(entry.text[:MAX_CHARS], maxsplit=1)
        names_party = entry.doc not in self.docs and self.names_a_party_in(frozenset(terms(entry.text[:MAX_CHARS])))
        if not place or names_party or view.config.kind(entry._headings) in RULE_KINDS:
            return True
        said = frozenset(terms(subject))
        return bool(self.terms & said or self.concepts & concepts_of(subject, said))


def name_terms(topics: Topics, name: str) -> list[str]:
    """List the terms that tell a name from others: "rivas" of "Rivas Plumbing"."""
    own = [word for word in name.split() if len(word) > 2 and not topics.find(word)]
    return terms(" ".join(own) or name)


def topics_in(topics: Topics, text: str, most: int = 1) -> set[str]:
    """Name the trades that some word or phrase of the text stands for, if it stands for at most so many."""
    said, meanings = phrase_key(text), topics.meanings
    phrases = (said[start : start + size] for start in range(len(said)) for size in (1, 2, 3))
    return {topic for phrase in phrases if len(meant := meanings.get(phrase, ())) <= most for topic in meant}


def _named_just_before(view: View, message: Observation) -> list[str]:
    """List what the same speaker has just named, which is what "sorry, I meant 750" is about."""
    before = (m for m in view.observations.just_before(message, 1) if message.at - m.at <= _SAME_TALK)
    texts = (m.text[:MAX_CHARS] for m in before if m.speaker == message.speaker)
    return [mention.doc for text in texts for mention in view.names.mentions(text) if mention.doc]


class _Ranking:
    def __init__(self, view: View, reading: Reading) -> None:
        self._view = view
        self._reading = reading
        self._weights: dict[str, float] = {}
        self._listings: list[Listing] = []
        names = view.names
        for listing in reading.named:
            self._place(listing, _OWN if listing.id in reading.docs else _DOUBTFUL)
        for listing in reading.places:
            for steps, above in enumerate(names.chain(listing)[0][1:]):
                self._place(above, _ABOVE - steps / 20)
            for child in names.children(listing.id, _MAX_CHILDREN):
                self._place(child, _BELOW)
        if top := names.get(WORKSPACE):
            self._place(top, _ABOVE)
        counts = search.frequencies(view, reading.terms)
        total = max(counts.pop("")[0], 20)
        self._rarity = {term: 1 - math.log(n) / math.log(total) for term, (n, _) in counts.items() if n > 0}

    def _place(self, listing: Listing, weight: float) -> None:
        if listing.id not in self._weights:
            self._weights[listing.id] = weight
            self._listings.append(listing)

    def matches(self) -> Iterator[Match]:
        scored = (Match(entry, self._score(entry, said)) for entry, said in self._lines().items())
        listed = (match for match in scored if match.score >= _LISTED)
        ranked = sorted(listed, key=lambda match: (-match.score, match.entry.doc, match.entry.line))
        return (match for match in ranked if self._may_be_outdated(match.entry))

    def _lines(self) -> dict[Entry, frozenset[str]]:
        view, reading = self._view, self._reading
        wanted = {*reading.terms, *(t for party in reading.parties for t in name_terms(view.config.topics, party.name))}
        if not reading.named:
            wanted.update(term for concept in reading.concepts for term in terms_for(concept))
        counts = {term: n for term, (n, _) in search.frequencies(view, wanted).items() if term}
        rows = search.matching(view, "entries", counts, search.ANY, _MAX_HITS)
        for listing in self._listings:
            where = search.in_document(listing)
            if listing.entries > _WHOLE_DOCUMENT:
                rows += search.matching(view, "entries", counts, where, _MAX_HITS)
                rows += search.outline(view, where, 0)
            elif listing.entries:
                rows += search.rows(view, "entries", where)
        return {entry_from_row(row): frozenset(row[-3].split()) for row in rows}

    def _score(self, entry: Entry, said: frozenset[str]) -> float:
        reading, kind = self._reading, self._view.config.kind(entry._headings)
        shared = reading.terms & said
        score = sum(self._rarity.get(term, 0) * (0.5 if term.isdigit() else 1) for term in shared)
        names_party = entry.doc not in reading.docs and reading.names_a_party_in(said)
        score += _VENDOR * names_party
        if kind in RULE_KINDS:
            fit = self._as_a_rule(entry, kind)
            # With nothing else in common, the shared word is most often one of the rule's reason.
            score = score + fit if fit or names_party else score / 2
        elif reading.concepts:
            common = (reading.concepts & concepts_of(entry.text[:MAX_CHARS], said)) - concepts_of("", shared)
            score += _CONCEPT * len(common)
        weight = self._weights.get(entry.doc)
        if weight is None:
            # A rule that names no place is the workspace's, and says little of each building's own.
            is_open = (names_party and not reading.places) or (not reading.docs and kind not in RULE_KINDS)
            weight = _ANYWHERE if is_open else _ELSEWHERE
        return score * weight + _NAMED * (weight >= _DOUBTFUL)

    def _as_a_rule(self, entry: Entry, kind: SectionKind) -> float:
        reading, topics = self._reading, self._view.config.topics
        ruled = topics_in(topics, " ".join([*entry._headings[1:], entry.text.partition("[[")[0].partition(" -- ")[0]]))
        broader = {above for topic in reading.topics or reading.hinted_topics for above in topics.lineage(topic)} - {
            DEFAULT
        }
        trade = _TRADE if ruled & reading.topics else _BROADER_TRADE if ruled & broader else 0
        is_limit = LIMIT in reading.concepts
        if kind == SectionKind.ROUTING:
            return trade * (1 if reading.parties or (reading.tells_of_change and not is_limit) else 0.5)
        if not is_limit:
            has_amount = "$" in reading.text and "$" in entry.text and bool(reading.places)
            return trade / 3 + _LIMIT / 2 * has_amount
        is_general = not (ruled or "emergenc" in entry.text.lower())
        return _LIMIT + trade if trade or is_general else _LIMIT / 3

    def _may_be_outdated(self, entry: Entry) -> bool:
        view, message = self._view, self._reading.message
        if (entry.valid_until and entry.valid_until < view.today) or entry.doc.startswith(ARCHIVE + "/"):
            return False
        claim, listing = view.claim(entry), view.names.get(entry.doc)
        if (claim and claim.at > message.at) or self._reading.only_repeats(entry):
            return False
        is_theirs = listing is not None and listing.user in (None, message.user)
        return is_theirs and (entry.doc in self._reading.docs or not view.archived(entry.doc))
