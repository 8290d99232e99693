"""Finds the nearer lines that leave a rule without effect, and tells a leftover from an exception."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import groupby, product
from typing import NamedTuple

from brain.errors import BrainError
from brain.index import queries
from brain.index.line_history import line_key
from brain.index.listing import Listing
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.ages import Ages
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import Match, Rulebook, RuleEntry, freedom
from brain.text.normalize import short_hash
from brain.text.topics import DEFAULT, EMERGENCY


@dataclass(frozen=True)
class Shadow:
    """The rule `far` has no effect on `topic` at the start of `chain`, because of the `nearer` ones."""

    far: Match
    topic: str
    chain: Sequence[Listing]
    nearer: Sequence[Match]
    # Whether a broader rule of the place would still decide if its rules for this very topic were gone.
    has_broader: bool

    @property
    def own(self) -> list[Match]:
        return [match for match in self.nearer if match.line.distance == 0]


def _says(book: Rulebook, rule: Rule) -> tuple[bool, list[str]]:
    return (rule.verb == "nobody", [book.vendor(name)._key for name in rule.vendors[:1]])


def _beats(book: Rulebook, near: Match, far: Rule) -> bool:
    """A nearer rule for the same work decides. Against a narrower limit, a broader one only does if it is stricter."""
    if far.kind == SectionKind.ROUTING:
        return _says(book, near.rule) != _says(book, far)
    return freedom(near.rule) < freedom(far) if near.breadth else freedom(near.rule) != freedom(far)


def _is_dated(rule: Rule, today: date) -> bool:
    """A rule that has begun and has no end is a standing one."""
    return bool(rule.end or (rule.start and rule.start > today))


class _Level(NamedTuple):
    """The rules of one document for a topic. If any of those that decide there beats a rule, one of `extremes` does."""

    first: Match
    narrowest: list[Match]
    extremes: list[Match]
    broader: list[Match]


class Shadows:
    """Sets the rules of one scope chain against each other. It reads the lines once for a topic, not for each rule."""

    def __init__(self, book: Rulebook, chain: Sequence[Listing], lines: Sequence[RuleEntry]) -> None:
        self._book, self._chain, self._lines = book, chain, lines
        self._levels, self._leading = cache(self._find_levels), cache(self._find_leading)

    def holds_at_home(self, far: Match, topic: str, day: date) -> bool:
        """Tell whether a rule is in force, and is neither replaced nor outranked in its own document."""
        first_listed, newest = self._leading(far.line.distance, topic, day, far.rule.condition)
        if far.rule.is_listed and first_listed and first_listed.line.place < far.line.place:
            return False
        return far.rule.in_force(day) and not (newest and newest.recency < far.recency)

    def of(self, far: Match, topic: str, day: date) -> Shadow:
        """Gather the nearer rules that beat `far`. A dated one does not hide the standing one, which returns."""
        book, nearer, has_broader = self._book, list[Match](), False
        for first, narrowest, extremes, broader in self._levels(far.line.distance, topic, day, far.rule.condition):
            if first.breadth == 0 and first.rule.slots & far.rule.slots and not _beats(book, first, far.rule):
                continue
            if any(_beats(book, match, far.rule) for match in extremes):
                nearer += narrowest
                has_broader |= first.line.distance == 0 and any(_beats(book, match, far.rule) for match in broader)
        return Shadow(far, topic, self._chain, nearer, has_broader)

    def _find_leading(
        self, distance: int, topic: str, day: date, condition: str | None
    ) -> tuple[Match | None, Match | None]:
        """Find a document's first listed rule for the topic, and its most recent one without an end."""
        matches = self._book.matches([line for line in self._lines if line.distance == distance], [topic], day)
        peers = [match for match in matches if match.rule.verb != "ban" and match.rule.condition == condition]
        newest = min((match for match in peers if not match.rule.end), key=lambda match: match.recency, default=None)
        return next((match for match in peers if match.rule.is_listed), None), newest

    def _find_levels(self, distance: int, topic: str, day: date, condition: str | None) -> list[_Level]:
        topics = [EMERGENCY] if topic == EMERGENCY else self._book.lineage(topic)
        matches = self._book.matches([line for line in self._lines if line.distance < distance], topics, day)
        rivals = (match for match in matches if match.rule.verb != "ban" and match.rule.condition in (None, condition))
        return [self._level(group) for _, group in groupby(rivals, lambda match: match.line.distance)]

    def _level(self, matches: Iterable[Match]) -> _Level:
        found = sorted(matches, key=lambda match: (match.breadth, match.rule.condition is None, match.recency))
        standing = [match for match in found if not _is_dated(match.rule, self._book.view.today)] or found
        head, *rest = narrowest = [match for match in standing if match.breadth == standing[0].breadth]
        tied = [head, *(match for match in rest if match.recency == head.recency and not match.rule.is_listed)]
        tied.sort(key=lambda match: (_says(self._book, match.rule), freedom(match.rule)))
        return _Level(found[0], narrowest, [tied[0], tied[-1]], [match for match in standing if match.breadth][:1])


def shadows_at(
    book: Rulebook, place: Listing, is_wanted: Callable[[Entry, Sequence[Listing]], bool] = lambda *_: True
) -> Iterator[Shadow]:
    """List the rules further up that the place's own lines leave without effect, today or when they begin."""
    today = book.view.today
    for kind in (kind for kind in RULE_KINDS if book.lines([place], kind)):
        try:
            chain = book.chain(place)
        except BrainError:
            return  # No lookup answers there.
        lines = book.lines(chain, kind)
        shadows = Shadows(book, chain, lines)
        for line in (line for line in lines if line.distance and is_wanted(line.entry, chain[: line.distance])):
            for rule in (rule for rule in line.reading.rules if rule.verb != "ban" and not rule.is_backup):
                day, far = max(today, rule.start or today), Match(rule, line, 0)
                for topic in (topic for topic in rule.topics if shadows.holds_at_home(far, topic, day)):
                    shadow = shadows.of(far, topic, day)
                    if shadow.nearer and shadow.nearer[0].line.distance == 0:
                        yield shadow


def is_leftover(book: Rulebook, ages: Ages, shadow: Shadow) -> bool:
    """Tell whether the nearer lines are all from before a trusted rule, and nobody has meant them as exceptions."""
    far = shadow.far
    if not shadow.nearer or book.origin(far.line.entry) == "inferred":
        return False
    if far.line.entry.doc == WORKSPACE and shadow.topic == DEFAULT and book.origin(far.line.entry) == "hand":
        return False  # A person who types the workspace's default means it for those who have none of their own.
    if far.rule.kind == SectionKind.ROUTING and far.rule.end:
        return False  # A stand-in covers for the usual vendor, and not for a place's own.
    return all(
        not _is_dated(near.rule, book.view.today)
        and near.rule.verb not in ("only", "nobody")
        and near.rule.condition == far.rule.condition
        and _came_later(ages, shadow, near)
        and not _was_kept(book, far.line.entry, near.line.entry)
        for near in shadow.nearer
    )


def _came_later(ages: Ages, shadow: Shadow, near: Match) -> bool:
    """A rule also reaches a place anew when the place, or one above it, gets another parent."""
    far, line = shadow.far.line, ages.of(near.line.entry)
    if ages.is_after(ages.of(far.entry), line):
        return True
    between = (listing for listing in shadow.chain[near.line.distance : far.distance] if listing.parent)
    if far.entry.doc == WORKSPACE and near.rule.kind == SectionKind.ROUTING:
        return False
    parents = (ages.of_parent(listing, only_moves=far.entry.doc == WORKSPACE) for listing in between)
    return any(parent and ages.is_after(parent, line) for parent in parents)


def kept_mark(far: Entry, near: Entry, docs: tuple[str, str] | None = None) -> str:
    """Make the mark that a commit consumes when a person keeps a nearer line against a rule."""
    return "kept:" + short_hash(*(docs or (far.doc, near.doc)), line_key(far), line_key(near))


def _was_kept(book: Rulebook, far: Entry, near: Entry) -> bool:
    ids = product(book.view.names.former_ids(far.doc), book.view.names.former_ids(near.doc))
    return any(queries.was_consumed(book.view.index, kept_mark(far, near, docs)) for docs in ids)
