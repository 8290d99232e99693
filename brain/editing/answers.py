"""Say which answers an edit changes, and where its rules have no effect, as far as the reader may know."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice

from brain.editing import describe
from brain.editing.plan import Plan
from brain.editing.rule_changes import RuleChanges
from brain.editing.rules import rules_of
from brain.errors import BrainError
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules import approval, route
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import Rulebook, RuleEntry
from brain.text.topics import EMERGENCY

_MAX_LINES = 20
_MAX_NAMED_PLACES = 8
_MAX_PLACES = 300
_MAX_QUESTIONS = 50
_MAX_DAYS = 12
_BLOCKED = "not understood"
Report = tuple[tuple[str, ...], tuple[str, ...]]
# A topic, a day and a condition.
_Question = tuple[str, date, str | None]


@dataclass(frozen=True)
class Difference:
    """An answer that an edit changes. It has no `start` if it differs today, and no `end` if it stays so.

    One that `is_blocked` takes effect only when a line that is not understood has been mended.
    """

    kind: SectionKind
    topic: str
    condition: str | None
    start: date | None
    end: date | None
    before: str
    after: str
    is_sensitive: bool
    is_blocked: bool
    places: tuple[str, ...] = ()

    def __str__(self) -> str:
        words = ["route" if self.kind == SectionKind.ROUTING else "approval", "for", self.topic]
        words += [f"({self.condition})"] * bool(self.condition) + [f"from {self.start}"] * bool(self.start)
        more = f" and {len(self.places) - _MAX_NAMED_PLACES:,} more" if self.places[_MAX_NAMED_PLACES:] else ""
        change = (
            f"{self.before} -> {self.after}" + ", once the lines that are not understood are mended" * self.is_blocked
        )
        return f"{' '.join(words)} at {', '.join(self.places[:_MAX_NAMED_PLACES])}{more}: {change}"


@dataclass(frozen=True)
class Comparison:
    """The answers that differ, and each new rule with a nearer one that decides instead.

    `compared` is the number of places that were looked at, if those were not all.
    """

    differences: tuple[Difference, ...] = ()
    shadowed: tuple[tuple[Entry, Entry], ...] = ()
    compared: int | None = None


def compare(view: View, plan: Plan) -> Comparison | None:
    """Compare the answers before and after a plan; `None` if it touches no rule."""
    changes = RuleChanges(plan, plan.effects)
    if not changes.effects:
        return None
    docs = list(dict.fromkeys(effect.open.doc for effect in changes.effects))
    shown = (place.id for place in changes.places(docs) if _sees_place(view, changes, place.id))
    places = list(islice(shown, _MAX_PLACES + 1))
    differences = tuple(_answers(view, changes, places[:_MAX_PLACES]))
    shadowed = tuple(dict.fromkeys(_shadowed(view, changes)))
    return Comparison(differences, shadowed, _MAX_PLACES if places[_MAX_PLACES:] else None)


def report(view: View, plan: Plan) -> Report:
    """Word the comparison as the lines of `Change.answers` and `Change.shadowed`."""
    found = compare(view, plan) or Comparison()
    cut = [f"only the first {found.compared} places were compared"] if found.compared else []
    shadowed = (
        f"{describe.quote(far.text)} has no effect at {near.doc}, which says {describe.quote(near.text)}"
        for far, near in found.shadowed
    )
    return _few([*map(str, found.differences), *cut]), _few(list(dict.fromkeys(shadowed)))


def _few(lines: list[str]) -> tuple[str, ...]:
    return (*lines[:_MAX_LINES], f"and {len(lines) - _MAX_LINES:,} more") if lines[_MAX_LINES:] else tuple(lines)


def _sees_place(view: View, changes: RuleChanges, doc: str) -> bool:
    open = changes.plan.opened.get(doc)
    found = open.draft.document if open else view.names.get(doc)
    return found is not None and view.allows(found.sensitivity, found.user)


def _sees(view: View, chain: Sequence[Listing], entries: Iterable[Entry]) -> bool:
    users = {listing.id: listing.user for listing in chain}
    return all(view.allows(entry.sensitivity, users.get(entry.doc)) for entry in entries)


def _shadowed(view: View, changes: RuleChanges) -> Iterator[tuple[Entry, Entry]]:
    for shadow in changes.shadows():
        far, near = shadow.far.line.entry, shadow.own[0].line.entry
        if _sees_place(view, changes, near.doc) and _sees(view, shadow.chain, (far, near)):
            yield far, near


def _answers(view: View, changes: RuleChanges, places: list[str]) -> Iterator[Difference]:
    found: defaultdict[Difference, list[str]] = defaultdict(list)
    for kind in RULE_KINDS:
        effects = [effect for effect in changes.effects if kind in changes.kinds(effect)]
        lines = (entry for effect in effects if effect.slot for entry in (effect.before, effect.after))
        rules = [rule for entry in lines for rule in rules_of(changes.after, entry)]
        is_move = any(not effect.slot for effect in effects)
        # Places that inherit the same lines have the same answers.
        known: dict[object, list[Difference]] = {}
        for place in places if effects else ():
            try:
                chains = [book.chain(book.listing(place)) for book in (changes.before, changes.after)]
            except BrainError:
                continue  # No lookup answers there.
            old, new = changes.before.lines(chains[0], kind), changes.after.lines(chains[1], kind)
            key = tuple(line.entry.id for line in old), tuple(line.entry.id for line in new)
            if key not in known:
                asked = [rule for line in (*old, *new) for rule in line.reading.rules] if is_move else rules
                known[key] = list(_differences(view, changes, kind, [*chains[0], *chains[1]], old, new, asked))
            for difference in known[key]:
                found[difference].append(place)
    return (replace(difference, places=tuple(where)) for difference, where in found.items())


def _differences(
    view: View,
    changes: RuleChanges,
    kind: SectionKind,
    chain: Sequence[Listing],
    old: list[RuleEntry],
    new: list[RuleEntry],
    rules: Sequence[Rule],
) -> Iterator[Difference]:
    """Follow each answer through the days on which a rule starts or lapses, with one difference for each stretch."""
    standing = [rule for line in (*old, *new) for rule in line.reading.rules]
    # A ban reaches every trade below its own.
    asked = [*rules, *standing] if any(rule.verb == "ban" for rule in rules) else rules
    questions = dict.fromkeys((topic, rule.condition) for rule in asked for topic in rule.topics)
    for topic, condition in islice(questions, _MAX_QUESTIONS):
        lineage = set(changes.after.lineage(topic))
        days = _turning_days(view.today, [rule for rule in standing if lineage.intersection(rule.topics)])
        stretches: list[Difference] = []
        for day, following in islice(zip(days, [*days[1:], None], strict=True), _MAX_DAYS):
            was, had = _answer(changes.before, kind, old, (topic, day, condition))
            now, has = _answer(changes.after, kind, new, (topic, day, condition))
            cited = [line.entry for line in (*had, *has)]
            if is_blocked := was == now == _BLOCKED:
                was, had = _answer(changes.before, kind, _understood(old), (topic, day, condition))
                now, has = _answer(changes.after, kind, _understood(new), (topic, day, condition))
                cited += [line.entry for line in (*had, *has)]
            if was == now or not _sees(view, chain, cited):
                continue
            start, end = day if day != view.today else None, following - timedelta(1) if following else None
            is_sensitive = any(entry.sensitivity == "sensitive" for entry in cited)
            found = Difference(kind, topic, condition, start, end, was, now, is_sensitive, is_blocked)
            if stretches and stretches[-1] == replace(found, start=stretches[-1].start, end=day - timedelta(1)):
                found = replace(stretches.pop(), end=end)
            stretches.append(found)
        yield from stretches


def _understood(lines: list[RuleEntry]) -> list[RuleEntry]:
    return [line for line in lines if not line.reading.flaw]


def _turning_days(today: date, rules: Sequence[Rule]) -> list[date]:
    starts = (rule.start for rule in rules if rule.start)
    lapses = (rule.end + timedelta(1) for rule in rules if rule.end and rule.end < date.max)
    return sorted(day for day in {today, *starts, *lapses} if day >= today)


def _answer(
    book: Rulebook, kind: SectionKind, lines: list[RuleEntry], question: _Question
) -> tuple[str, list[RuleEntry]]:
    """Word an answer, and list the lines that it gives away."""
    topic, day, condition = question
    if kind == SectionKind.ROUTING:
        routed = route.by_rules(book, lines, topic, day, [condition] if condition else [])
        # As the rules spell them, since a vendor's own document may be closed.
        spelt = {book.vendor(name)._key: name for match in routed.deciding for name in match.rule.vendors}
        names = ", then ".join(spelt[vendor._key] for vendor in routed.ranked)
        said = _BLOCKED if routed.blockers else names or ("no rule" if routed.basis == "none" else "nobody")
        return said, [*(match.line for match in (*routed.deciding, *routed.applied_bans)), *routed.blockers]
    ruling = approval.by_rules(book, lines, topic, day, topic == EMERGENCY)
    said = _BLOCKED if ruling.blockers else ruling.left[0].rule._body() if ruling.left else "no rule"
    return said, [*(match.line for match in ruling.left), *ruling.blockers]
