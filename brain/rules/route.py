"""Decides which vendor to send."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.sections import SectionKind
from brain.rules import insurance
from brain.rules.archived_vendors import archived_vendor
from brain.rules.grammar.tokens import vocabulary_of
from brain.rules.grammar.words import TRADE_NAME
from brain.rules.job_history import suggest
from brain.rules.lookup import HIDDEN, Citation, Lookup, place_of, unreadable
from brain.rules.rulebook import Match, Rulebook, RuleEntry
from brain.rules.vendors import Vendor
from brain.text.normalize import name_key

Basis = Literal["rule", "nobody", "banned", "history", "none", "unreadable"]


@dataclass(frozen=True)
class Route:
    """The vendor to send, and why. Only the basis `rule` is somebody's decision; `history` is a suggestion."""

    choice: Vendor | None
    ranked: tuple[Vendor, ...]
    basis: Basis
    summary: str
    because: tuple[Citation, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    receipt: str = ""


@dataclass
class RouteRuling:
    """What the lines alone say. `deciding` holds each rule that gave a vendor or ended the list."""

    basis: Basis = "none"
    ranked: list[Vendor] = field(default_factory=list)
    deciding: list[Match] = field(default_factory=list)
    bans: dict[str, Match] = field(default_factory=dict)
    applied_bans: list[Match] = field(default_factory=list)
    conflicts: list[tuple[Match, Match]] = field(default_factory=list)
    blockers: list[RuleEntry] = field(default_factory=list)
    # The ids of the vendors that were passed over because they are archived.
    archived: list[str] = field(default_factory=list)


def _precedence(match: Match) -> tuple[object, ...]:
    return match.line.distance, match.breadth, match.rule.condition is None, match.recency


def _order(match: Match) -> tuple[object, ...]:
    rule, place = match.rule, match.line.place
    return _precedence(match), rule.is_backup, rule.is_listed, place if rule.is_listed else -place


def _backups_after_first(deciding: list[Match]) -> tuple[list[Match], list[str]]:
    """Rank the rules and their vendors. Backups that would come before the first choice go right after it."""
    start = next((n for n, match in enumerate(deciding) if not match.rule.is_backup), 0)
    backups, rest = deciding[:start], deciding[start:]
    if rest and rest[0].rule.verb == "nobody":
        return rest, []
    spare, names = ([name for match in part for name in match.rule.vendors] for part in (backups, rest))
    return [*rest[:1], *backups, *rest[1:]], [*names[:1], *spare, *names[1:]]


def by_rules(
    book: Rulebook,
    lines: Sequence[RuleEntry],
    topic: str,
    day: date,
    when: Collection[str] = (),
    exclude: Collection[str] = (),
) -> RouteRuling:
    ruling = RouteRuling()
    in_force = book.matches(lines, book.lineage(topic), day, with_backups=True)
    matches = [match for match in in_force if match.rule.condition in (None, *when)]
    for match in (match for match in matches if match.rule.verb == "ban"):
        ruling.bans |= {key: match for name in match.rule.vendors for key in book.vendors.keys(name)}
    others = [match for match in matches if match.rule.verb != "ban"]
    others.sort(key=_order)
    firsts: dict[object, Match] = {}
    for match in others:
        first = firsts.setdefault(_precedence(match), match)
        if not match.rule.is_listed and (first.rule.verb, first.rule.vendors) != (match.rule.verb, match.rule.vendors):
            ruling.conflicts.append((first, match))
        ruling.deciding.append(match)
        if match.rule.verb in ("only", "nobody"):
            break
    ruling.deciding, names = _backups_after_first(ruling.deciding)
    taken = set(exclude)
    for name in names:
        vendor = book.vendor(name)
        if ban := next(filter(None, map(ruling.bans.get, sorted(book.vendors.keys(name)))), None):
            ruling.applied_bans.append(ban)
        elif doc := archived_vendor(book, name, day):
            ruling.archived.append(doc)
        elif vendor._key not in taken:
            taken.add(vendor._key)
            ruling.ranked.append(vendor)
    if others:
        is_banned = ruling.applied_bans and not ruling.archived and ruling.deciding[-1].rule.verb != "nobody"
        ruling.basis = "rule" if ruling.ranked else "banned" if is_banned else "nobody"
    _find_blockers(book, ruling, lines, topic, day)
    return ruling


def _find_blockers(book: Rulebook, ruling: RouteRuling, lines: Sequence[RuleEntry], topic: str, day: date) -> None:
    """Record the lines that were not understood and may ban the choice, or name a better one."""
    choice = next(iter(ruling.ranked), None)
    winners = (m for m in ruling.deciding if not choice or choice in map(book.vendor, m.rule.vendors))
    reach = next((match.line.distance for match in winners if not match.rule.is_backup), len(lines) + 1000)
    lineage = book.lineage(topic)
    ruling.blockers = [
        line
        for line in unreadable(lines, day)
        if (choice and _mentions(book, line, choice))
        or (line.distance <= reach and line.reading.topics.intersection(lineage))
    ]
    if ruling.blockers:
        ruling.basis = "unreadable"


def _mentions(book: Rulebook, line: RuleEntry, vendor: Vendor) -> bool:
    """Whether the line names the vendor, if only by the first word of its name, misspelt."""
    if any(book.vendor(name)._key == vendor._key for name in line.reading.vendors):
        return True
    key, said = name_key(vendor.name), name_key(line.entry.text[:2000])
    own_words = [word for word in key.split() if word not in TRADE_NAME and not book.config.topics.find(word)]
    is_close = own_words and len(own_words[0]) > 3 and difflib.get_close_matches(own_words[0], said.split(), 1, 0.85)
    return f" {key} " in f" {said} " or bool(is_close and not line.reading.vendors)


def route(
    view: View,
    topic: str,
    at: str | None,
    when: Sequence[str],
    on: datetime | date | str | None,
    exclude: Sequence[str | Vendor],
) -> Route:
    if not all(isinstance(text, str) for text in when):
        raise BrainError("`when` takes the names of conditions", 'try when=["after hours"]')
    lookup = Lookup(view, SectionKind.ROUTING, topic, at, on)
    book, vocabulary = lookup.book, vocabulary_of(view.config)
    known = ", ".join(vocabulary.conditions) or "none"
    unknown = [text for text in when if not vocabulary.condition(text)]
    warnings = [f"{text!r} is not a condition in brain.toml, which has {known}" for text in unknown]
    conditions = set(filter(None, map(vocabulary.condition, when)))
    if not all(isinstance(v, str | Vendor) for v in exclude):
        raise BrainError("`exclude` takes vendors or their names")
    excluded = {key for v in exclude for key in ([v._key] if isinstance(v, Vendor) else book.vendors.keys(v))}
    if lookup.archived:
        warned = (str(lookup.archived), *lookup.caveats())
        return Route(None, (), "nobody", f"Send nobody: {lookup.archived}.", (), warned, ())
    ruling = by_rules(book, lookup.lines, lookup.topic, lookup.day, conditions, excluded)
    summary = _from_history(lookup, ruling, excluded) if ruling.basis == "none" else ""
    deciding = _leading(book, ruling)
    telling = (*deciding, *(match for match in ruling.deciding if match.rule.vendors))
    if not all(lookup.may_see(match.line.entry) for match in telling):
        return Route(None, (), "unreadable", f"No choice: {HIDDEN}.", (), (HIDDEN, *lookup.caveats()), ())
    ruling.ranked = [_as_seen(lookup, ruling, vendor) for vendor in ruling.ranked]
    ranked = () if ruling.blockers else tuple(ruling.ranked)
    warnings += _misspelt([v for v in exclude if isinstance(v, str)], ranked)
    conflicts = (
        f"{place_of(winner.line.entry)} and {place_of(loser.line.entry)} conflict; the lower line comes first"
        for winner, loser in ruling.conflicts
    )
    warnings += (*_about_vendors(lookup, ruling.archived, ranked[:1]), *conflicts, *lookup.warnings(ruling.deciding))
    because = lookup.cite(ruling.blockers or [*deciding, *ruling.applied_bans, *ruling.deciding[len(deciding) :]])
    names = [name for vendor in ranked[:1] for name in (vendor.name, vendor.name.split()[0]) if len(name) > 3]
    return Route(
        choice=ranked[0] if ranked else None,
        ranked=ranked,
        basis=ruling.basis,
        summary=summary if ruling.basis == "history" else _summary(lookup.topic, ruling),
        because=because,
        warnings=tuple(dict.fromkeys(warnings)),
        notes=lookup.notes(names),
    )


def _misspelt(exclude: list[str], ranked: Sequence[Vendor]) -> Iterator[str]:
    """Warn of a vendor who is still offered, though a name that is very like theirs was excluded."""
    for vendor in ranked if exclude else ():
        key = name_key(vendor.name)
        for name in exclude:
            if difflib.get_close_matches(name_key(name), [key, *key.split()[:1]], 1, 0.8):
                yield f"{name!r} excludes nobody here; did you mean {vendor.name}?"


def _about_vendors(lookup: Lookup, archived: list[str], chosen: Sequence[Vendor]) -> Iterator[str]:
    """Warn of those who were passed over, and of the chosen one's insurance, as far as the reader may know."""
    view = lookup.view
    for listing in filter(None, map(view.names.get, archived)):
        if view.allows(listing.sensitivity, listing.user):
            yield f"{listing.name} was passed over: {view.archived(listing.id, lookup.day)}"
    for listing in filter(None, (view.names.get(vendor.id) for vendor in chosen if vendor.id)):
        yield from insurance.warnings(view, listing, lookup.day)


def _as_seen(lookup: Lookup, ruling: RouteRuling, vendor: Vendor) -> Vendor:
    """Return the vendor as the reader may know it: by the name in the rule, if its document is closed."""
    if vendor.id is None or lookup.view.names.get(vendor.id):
        return vendor
    named = (name for match in ruling.deciding for name in match.rule.vendors)
    return Vendor(None, next(name for name in named if lookup.book.vendor(name) == vendor))


def _leading(book: Rulebook, ruling: RouteRuling) -> list[Match]:
    """The rules up to the one that gave the choice."""
    for number, match in enumerate(ruling.deciding, 1):
        if ruling.ranked[:1] and ruling.ranked[0] in map(book.vendor, match.rule.vendors):
            return ruling.deciding[:number]
    return ruling.deciding


def _from_history(lookup: Lookup, ruling: RouteRuling, excluded: set[str]) -> str:
    archived: list[str] = []

    def is_allowed(vendor: Vendor) -> bool:
        if vendor.id and lookup.view.archived(vendor.id, lookup.day):
            archived.append(vendor.id)
            return False
        if not ruling.bans and not excluded:
            return True
        keys = {vendor._key, name_key(vendor.name)}
        ruling.applied_bans += [ban for key in sorted(keys) if (ban := ruling.bans.get(key))]
        return keys.isdisjoint(ruling.bans) and keys.isdisjoint(excluded)

    suggestion = suggest(lookup.view, lookup.topic, lookup.chain, is_allowed, lookup.day)
    if suggestion is None:
        ruling.archived = archived
        return ""
    ruling.basis, ruling.ranked = "history", list(suggestion.ranked)
    _find_blockers(lookup.book, ruling, lookup.lines, lookup.topic, lookup.day)
    return suggestion.sentence


def _summary(topic: str, ruling: RouteRuling) -> str:
    return {
        "rule": f"By rule: {', then '.join(vendor.name for vendor in ruling.ranked).removesuffix('.')}.",
        "nobody": f"Send nobody: the rules leave no vendor for {topic} here.",
        "banned": f"No choice: every vendor that the rules give for {topic} here is banned.",
        "unreadable": "No choice: a line that may decide it was not understood.",
        "none": f"No rule and no job history for {topic} here: ask a person.",
    }[ruling.basis]
