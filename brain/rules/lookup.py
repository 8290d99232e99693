"""What both lookups share: the lines in scope, the citations, the warnings and the notes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice

from brain.errors import BrainError
from brain.inbox.relevant import about_limits, about_vendors
from brain.index.view import View
from brain.markdown.ids import path_of
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.job_history import known_topic
from brain.rules.places import find_place
from brain.rules.rulebook import Match, Rulebook, RuleEntry
from brain.rules.topic_guesses import likely_topics
from brain.store.proposals import Target
from brain.text.normalize import one_line
from brain.text.topics import DEFAULT, phrase_key
from brain.times import parse_time

HIDDEN = "a line that this view may not see decides it"
_MAX_NOTES = 10
_MAX_UNREAD, _MAX_QUOTE = 3, 200


@dataclass(frozen=True)
class Citation:
    """A line that decided an answer."""

    id: str
    path: str
    line: int
    origin: str
    text: str
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.path}:{self.line} [{self.origin}] {one_line(self.text)}"


def place_of(entry: Entry) -> str:
    return f"{path_of(entry.doc)}:{entry.line}"


def day_of(view: View, on: datetime | date | str | None) -> date:
    return view.today if on is None else parse_time(on, view.config.zone).astimezone(view.config.zone).date()


class Lookup:
    """Gathers the rule lines for one topic at one place on one day."""

    def __init__(
        self, view: View, kind: SectionKind, topic: str, at: str | None, on: datetime | date | str | None
    ) -> None:
        if not isinstance(topic, str) or not topic.strip():
            raise BrainError("the topic must be text, like plumbing")
        self.view = view
        self.kind = kind
        self.topic = view.config.topics.name(topic[:200])
        self.day = day_of(view, on)
        self.book = Rulebook(view, topic=self.topic)
        self.place = find_place(view, at)
        self.chain = self.book.chain(self.place.listing)
        self.archived = view.archived(self.place.listing.id, self.day)
        self.lines = self.book.lines(self.chain, kind)
        self._users = {listing.id: listing.user for listing in self.chain}

    def may_see(self, entry: Entry) -> bool:
        return self.view.allows(entry.sensitivity, self._users[entry.doc])

    def likely_topics(self) -> list[str]:
        """What a topic that is not in the tree may stand for."""
        topics = self.view.config.topics
        return [] if self.topic in (DEFAULT, *topics.parents) else likely_topics(topics, self.topic)

    def cite(self, deciding: Iterable[Match | RuleEntry]) -> tuple[Citation, ...]:
        found = {}
        for part in deciding:
            entry, reason = (part.line.entry, part.rule.reason) if isinstance(part, Match) else (part.entry, "")
            if self.may_see(entry):
                origin = self.view.with_origin(entry).origin
                found[entry.id] = Citation(entry.id, path_of(entry.doc), entry.line, origin, entry.text, reason)
        return tuple(found.values())

    def caveats(self) -> Iterator[str]:
        """Say how the question was taken, which holds whatever the answer is."""
        yield from filter(None, [self.place.note])
        if self.day < self.view.today and not self.view.index.pinned:
            yield (
                f"this used today's rules, as they apply to {self.day}; for the rules as they stood then,"
                f' use as_of("{self.day}"), or --as-of on the command line'
            )

    def warnings(self, deciding: Sequence[Match]) -> Iterator[str]:
        topics = self.view.config.topics
        yield from self.caveats()
        if self.topic not in (DEFAULT, *topics.parents) and not known_topic(self.book.view, self.topic):
            near = " or ".join(self.likely_topics())
            yield f"{self.topic!r} is not a known topic" + (f"; did you mean {near}?" if near else "")
        said = {(match.rule.verb, match.rule.vendors, match.rule.limit) for match in deciding[:1]}
        for match in self.book.matches(self.lines, topics.below(self.topic), self.day):
            rule, entry = match.rule, match.line.entry
            differs = (rule.verb, rule.vendors, rule.limit) not in said
            if differs and self.topic not in rule.topics and self.may_see(entry):
                yield f"{topics.below(self.topic)[match.breadth]} has a rule of its own, at {place_of(entry)}"
        for line in unreadable(self.lines, self.day):
            if self.may_see(line.entry):
                yield f"{place_of(line.entry)} was not understood: {line.reading.flaw}"
        yield from self._pending()
        yield from self._unread(deciding)

    def _unread(self, deciding: Sequence[Match]) -> Iterator[str]:
        """Quote the unread messages that concern the vendors or the limit. They never change the answer."""
        if self.kind == SectionKind.ROUTING:
            bans = (m for m in self.book.matches(self.lines, [self.topic], self.day) if m.rule.verb == "ban")
            shown = (match for match in (*deciding, *bans) if self.may_see(match.line.entry))
            vendors = [name for match in shown for name in match.rule.vendors]
            found = about_vendors(self.view, self.chain, self.topic, vendors)
        else:
            found = about_limits(self.view, self.chain, self.topic)
        for message in found[:_MAX_UNREAD]:
            day, text = message.at.astimezone(self.view.config.zone).date(), one_line(message.text)
            quote = text if len(text) <= _MAX_QUOTE else text[:_MAX_QUOTE] + "..."
            yield f'unread message {message.id} of {day} may change this: "{quote}"'
        if len(found) > _MAX_UNREAD:
            yield "more unread messages may change this; `brain inbox` lists them"

    def _pending(self) -> Iterator[str]:
        related = {*self.book.lineage(self.topic), *self.view.config.topics.below(self.topic), "emergency"}
        reader, kind = self.book.reader(self.kind), self.view.config.kind
        rule_ids = {line.entry.id for line in self.lines}

        def changes_a_rule(target: Target) -> bool:
            is_rule = target.entry in rule_ids or (not target.entry and kind((target.section,)) == self.kind)
            if target.doc not in self._users or not is_rule:
                return False
            readings = (reader.read(text) for text in (target.before, target.after) if text)
            return any(r.flaw or any(related.intersection(rule.topics) for rule in r.rules) for r in readings)

        changed = {
            p.id: t.doc for p in self.book.view.proposals() for t in islice(filter(changes_a_rule, p.targets), 1)
        }
        for proposal in self.view.proposals(lambda proposal: proposal.id in changed):
            yield f"proposal {proposal.id} is pending, and would change a rule of {changed[proposal.id]}"

    def notes(self, names: Iterable[str] = (), pattern: re.Pattern[str] | None = None) -> tuple[str, ...]:
        """Return the notes along the chain that speak of the topic, of `names`, or match `pattern`."""
        config = self.view.config
        is_routing = self.kind == SectionKind.ROUTING
        related = {*config.topics.lineage(self.topic), *config.topics.below(self.topic)} if is_routing else set()
        wanted = {key for key, topic in config.topics.phrases.items() if topic in related}
        phrases = [f" {' '.join(key)} " for key in (*wanted, *map(phrase_key, names)) if key]
        found = [line.entry for line in self.lines if line.reading.is_note]
        for entry in (entry for listing in self.chain for entry in self.book.entries(listing)):
            if config.kind(entry._headings) not in RULE_KINDS:
                spoken = f" {' '.join(phrase_key(entry.text))} " if phrases else ""
                if (pattern and pattern.search(entry.text)) or any(phrase in spoken for phrase in phrases):
                    found.append(entry)
        shown = (e for e in found if e.in_force(self.day) and e.sensitivity != "sensitive" and self.may_see(e))
        notes = [f"{one_line(entry.text)} ({place_of(entry)})" for entry in shown]
        more = len(notes) - _MAX_NOTES
        return (*notes[:_MAX_NOTES], f"and {more} more notes") if more > 0 else tuple(notes)


def unreadable(lines: Iterable[RuleEntry], day: date) -> list[RuleEntry]:
    return [line for line in lines if line.reading.flaw and line.entry.in_force(day)]
