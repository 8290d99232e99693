"""Reads the rule lines along a scope chain, as they are or with a pending edit laid over them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import lru_cache, partial

from brain.config import Config
from brain.errors import BrainError
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import path_of
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.grammar import productions, rewrites
from brain.rules.grammar.model import Reading, Rule
from brain.rules.grammar.reader import MAX_LINE_CHARS, Reader
from brain.rules.grammar.tokens import Vocabulary, has, significant, vocabulary_of
from brain.rules.grammar.words import WARY, Symbol
from brain.rules.job_history import known_topic
from brain.rules.vendors import Vendor, Vendors
from brain.text.code import is_all_inline
from brain.text.normalize import tags, with_tag, words
from brain.text.topics import DEFAULT, Topics

_MAX_CAPTION_WORDS = 5


@dataclass(frozen=True, slots=True)
class RuleEntry:
    """An entry of a rule section. `distance` counts the steps up the scope chain, and `place` those down the file."""

    entry: Entry
    reading: Reading
    distance: int
    place: int


@dataclass(frozen=True, slots=True)
class Match:
    """A rule that bears on a topic. `breadth` is 0 for the topic itself, and grows towards `default`."""

    rule: Rule
    line: RuleEntry
    breadth: int

    @property
    def recency(self) -> tuple[bool, int]:
        """Sorts a rule with an end first, then the latest start, then the undated."""
        return self.rule.end is None, -(self.rule.start or date.min).toordinal()


def freedom(rule: Rule) -> tuple[Decimal, bool]:
    """How much an approval rule lets be spent without asking, in a form that sorts the strictest first."""
    return Decimal("Infinity") if rule.verb == "never" else rule.limit or Decimal(0), rule.verb == "over"


@dataclass(frozen=True)
class Overlay:
    """What a pending edit makes of a document's entries, with their origins, and of its header; `None` if nothing."""

    entries: Callable[[str], Sequence[Entry] | None] = lambda _: None
    listing: Callable[[str], Listing | None] = lambda _: None


@lru_cache(maxsize=20_000)
def _read_without_names(reader: Reader, text: str, headings: tuple[str, ...], columns: tuple[str, ...]) -> Reading:
    return reader.read(text, headings, columns)


class Rulebook:
    """Reads and caches rule lines, as the owner: a ban holds even for a caller who may not see it."""

    def __init__(self, view: View, overlay: Overlay | None = None, topic: str | None = None) -> None:
        self.view = view.as_owner()
        self.config = view.config
        self.vendors = Vendors(self.view)
        self._overlay = overlay or Overlay()
        self._asked = topic
        self._entries: dict[str, Sequence[Entry]] = {}
        self._readings: dict[tuple[str, str, tuple[str, ...], tuple[str, ...]], Reading] = {}

    def under(self, overlay: Overlay) -> "Rulebook":
        """Make the book that a pending edit leaves. Names mean what they meant, so none is looked up again."""
        book = Rulebook(self.view, overlay, self._asked)
        book.vendors = self.vendors
        return book

    def vendor(self, name: str) -> Vendor:
        return self.vendors.called(name)

    def listing(self, doc: str) -> Listing:
        return self._overlay.listing(doc) or self.view.names.resolve(doc)

    def origin(self, entry: Entry) -> str:
        return entry.origin if self._overlay.listing(entry.doc) else self.view.with_origin(entry).origin

    def chain(self, start: Listing) -> list[Listing]:
        """Return the scope chain. A break or an unreadable file is an error: the missing part might hold a ban."""
        chain, fault = self.view.names.chain(start, self._overlay.listing)
        if fault:
            raise fault
        for listing in chain:
            if self.view.problems([listing.id]) and not (document := self.view.unfiltered.load(listing.id)[1])._whole:
                problem = document.problems[-1]
                message = f"its rules cannot be read: {problem.message}"
                raise BrainError(message, problem.hint, path_of(listing.id), problem.line)
        return chain

    def entries(self, listing: Listing) -> Sequence[Entry]:
        if listing.id not in self._entries:
            edited = self._overlay.entries(listing.id)
            self._entries[listing.id] = self.view.entries(listing) if edited is None else edited
        return self._entries[listing.id]

    def lines(self, chain: Sequence[Listing], kind: SectionKind) -> list[RuleEntry]:
        return [
            RuleEntry(entry, reading, distance, place)
            for distance, listing in enumerate(chain)
            for place, (entry, reading) in enumerate(self._section_lines(listing, kind))
        ]

    def _section_lines(self, listing: Listing, kind: SectionKind) -> Iterator[tuple[Entry, Reading]]:
        """Read a document's rule lines, and flag those below words that may be a heading, like `Do not use these`."""
        reader, lead = self.reader(kind), None
        for entry in (entry for entry in self.entries(listing) if self.config.kind(entry._headings) == kind):
            reading = self.read(entry)
            if reading.flaw and not reading.vendors and (reader.is_empty(entry.text) or _is_caption(entry)):
                lead = entry
            elif lead and lead._headings == entry._headings and reading.rules:
                names_work = has(reader.tokens(entry.text), Symbol.TOPIC, Symbol.EMERGENCY, Symbol.EVERYTHING)
                if _is_caption(lead) or not names_work:
                    flawed = Reading(flaw=f"line {lead.line} may be meant as its heading")
                    reading = rewrites.described(flawed, reader, entry.text, ())
            yield entry, reading

    def reader(self, kind: SectionKind) -> Reader:
        return Reader(kind, vocabulary_of(self.config), self.vendors.lookup)

    def read(self, entry: Entry) -> Reading:
        """How an entry of a rule section is understood."""
        key = (entry.doc, entry.text, entry._headings, entry._columns)
        if key not in self._readings:
            self._readings[key] = self._read(entry)
        return self._readings[key]

    def _read(self, entry: Entry) -> Reading:
        kind, headings = self.config.kind(entry._headings), subheadings(self.config, entry)
        if is_all_inline(entry.text):
            return Reading(is_note=True)
        if entry._form == "block":
            reading = Reading(flaw="a quotation or a code block is not read as a rule")
        else:
            # A line that needs no document's name reads the same until the settings change.
            nameless = Reader(kind, vocabulary_of(self.config))
            reading = _read_without_names(nameless, entry.text, headings, entry._columns)
            if reading.flaw:
                reading = self._reader_for(entry, kind).read(entry.text, headings, entry._columns)
        if entry._form == "label" and self.reader(kind).is_empty(entry.text):
            return Reading()
        if reading.flaw and any(self._reader_for(e, kind).read(e.text, headings).rules for e in _unbulleted(entry)):
            reading = replace(reading, flaw=f"{reading.flaw}, and lines without a dash in front stand or fall together")
        if reading.flaw:
            return rewrites.described(reading, self._reader_for(entry, kind), entry.text, headings)
        return reading

    def _reader_for(self, entry: Entry, kind: SectionKind) -> Reader:
        """Make the entry's reader. An unknown label counts as a topic if jobs have it or the caller asks about it."""
        topics, reader = self.config.topics, replace(self.reader(kind), names=partial(self._name_at, entry.doc))
        label = topics.name(entry.text.partition(":")[0].partition("(")[0][:80]) if ":" in entry.text else DEFAULT
        if label in (DEFAULT, *topics.parents) or not (label == self._asked or known_topic(self.view, label)):
            return reader
        wider = Topics({**topics.parents, label: None}, topics.synonyms)
        return replace(reader, vocabulary=Vocabulary(wider, self.config.conditions))

    def _name_at(self, doc: str, key: str) -> tuple[tuple[Symbol, str] | None, bool]:
        """Look up a name, ignoring places off the chain: `ask Okafor` is a rule only in or below Okafor's document."""
        found, goes_on = self.vendors.lookup(key)
        if found and found[0] is Symbol.PLACE:
            here = self._overlay.listing(doc) or self.view.names.get(doc)
            if not here or found[1] not in (up.id for up in self.view.names.chain(here, self._overlay.listing)[0]):
                return None, goes_on
        return found, goes_on

    def rewrite(self, entry: Entry) -> str | None:
        """The canonical lines that a flagged entry probably means."""
        if entry._form in ("row", "block"):
            return None
        reader = replace(self._reader_for(entry, self.config.kind(entry._headings)), today=self.view.today)
        lines = [self.rewrite(line) or _if_labelled(reader, line.text) for line in _unbulleted(entry)]
        if lines and all(lines):
            return "\n".join(lines)
        return rewrites.rewrite(reader, entry.text, subheadings(self.config, entry), self.vendors.near)

    def matches(
        self, lines: Sequence[RuleEntry], topics: Sequence[str], day: date, with_backups: bool = False
    ) -> Iterator[Match]:
        """The rules in force on the day for any of `topics`, which go from narrow to broad.

        A backup overrides nothing, so it is left out unless the caller ranks it.
        """
        for line in lines:
            for rule in line.reading.rules:
                breadth = next((n for n, topic in enumerate(topics) if topic in rule.topics), None)
                if breadth is not None and rule.in_force(day) and (with_backups or not rule.is_backup):
                    yield Match(rule, line, breadth)

    def lineage(self, topic: str) -> list[str]:
        return list(dict.fromkeys([*self.config.topics.lineage(topic), DEFAULT]))


def _unbulleted(entry: Entry) -> list[Entry]:
    """The lines of a paragraph, each as if it stood alone. They are often rules that were typed without bullets."""
    lines = entry.text.split("\n") if entry._form == "paragraph" and len(entry.text) <= MAX_LINE_CHARS else []
    for tag in sorted(tags(entry.text) & {"pinned", "sensitive"}):
        lines = [with_tag(line, tag) for line in lines]
    return [replace(entry, text=line.strip()) for line in lines] if lines[1:] else []


def _if_labelled(reader: Reader, text: str) -> str:
    """Return the text if it opens with its own topic, and so does not continue the line above; else nothing."""
    return text if productions.matches("TOPIC COLON ANY*", significant(reader.tokens(text))) else ""


def _is_caption(entry: Entry) -> bool:
    said = words(entry.text[:200])
    return entry._form == "paragraph" and len(said) <= _MAX_CAPTION_WORDS and not WARY.isdisjoint(said)


def subheadings(config: Config, entry: Entry) -> tuple[str, ...]:
    """The headings between a rule section's own and the entry."""
    kinds = [n for n, title in enumerate(entry._headings) if config.kind((title,)) in RULE_KINDS]
    return entry._headings[kinds[-1] + 1 :] if kinds else ()
