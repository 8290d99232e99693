"""Say which answers an edit changes, and where its rules have no effect, as far as the reader may know."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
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
from brain.text.topics import DEFAULT, EMERGENCY

_MAX_LINES = 20
_MAX_NAMED_PLACES = 8
_MAX_PLACES = 300
_MAX_QUESTIONS = 50
Report = tuple[tuple[str, ...], tuple[str, ...]]
# A topic, a day and a condition.
_Question = tuple[str, date, str | None]


def report(view: View, plan: Plan) -> Report:
    """Return the answers that differ after the plan, and the places where a nearer rule decides instead."""
    changes = RuleChanges(plan, plan.effects)
    if not changes.effects:
        return (), ()
    return _few(list(_answers(view, changes))), _few(list(dict.fromkeys(_shadowed(view, changes))))


def _few(lines: list[str]) -> tuple[str, ...]:
    return (*lines[:_MAX_LINES], f"and {len(lines) - _MAX_LINES:,} more") if lines[_MAX_LINES:] else tuple(lines)


def _sees_place(view: View, changes: RuleChanges, doc: str) -> bool:
    open = changes.plan.opened.get(doc)
    found = open.draft.document if open else view.names.get(doc)
    return found is not None and view.allows(found.sensitivity, found.user)


def _sees(view: View, chain: Sequence[Listing], entries: Iterable[Entry]) -> bool:
    users = {listing.id: listing.user for listing in chain}
    return all(view.allows(entry.sensitivity, users.get(entry.doc)) for entry in entries)


def _shadowed(view: View, changes: RuleChanges) -> Iterator[str]:
    for shadow in changes.shadows():
        far, near = shadow.far.line.entry, shadow.own[0].line.entry
        if _sees_place(view, changes, near.doc) and _sees(view, shadow.chain, (far, near)):
            yield f"{describe.quote(far.text)} has no effect at {near.doc}, which says {describe.quote(near.text)}"


def _answers(view: View, changes: RuleChanges) -> Iterator[str]:
    docs = list(dict.fromkeys(effect.open.doc for effect in changes.effects))
    shown = (place.id for place in changes.places(docs) if _sees_place(view, changes, place.id))
    places = list(islice(shown, _MAX_PLACES + 1))
    found: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for kind in RULE_KINDS:
        effects = [effect for effect in changes.effects if kind in changes.kinds(effect)]
        lines = (entry for effect in effects if effect.slot for entry in (effect.before, effect.after))
        rules = [rule for entry in lines for rule in rules_of(changes.after, entry)]
        is_move = any(not effect.slot for effect in effects)
        # Places that inherit the same lines have the same answers.
        known: dict[object, list[tuple[str, str]]] = {}
        for place in places[:_MAX_PLACES] if effects else ():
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
    for (question, change), where in found.items():
        more = f" and {len(where) - _MAX_NAMED_PLACES:,} more" if where[_MAX_NAMED_PLACES:] else ""
        yield f"{question} at {', '.join(where[:_MAX_NAMED_PLACES])}{more}: {change}"
    if places[_MAX_PLACES:]:
        yield f"only the first {_MAX_PLACES} places were compared"


def _differences(
    view: View,
    changes: RuleChanges,
    kind: SectionKind,
    chain: Sequence[Listing],
    old: list[RuleEntry],
    new: list[RuleEntry],
    rules: Sequence[Rule],
) -> Iterator[tuple[str, str]]:
    questions = [(t, max(r.start or view.today, view.today), r.condition) for r in rules for t in r.topics]
    if any(rule.verb == "ban" and DEFAULT in rule.topics for rule in rules):
        questions += [(t, view.today, r.condition) for line in new for r in line.reading.rules for t in r.topics]
    for question in islice(dict.fromkeys(questions), _MAX_QUESTIONS):
        was, had = _answer(changes.before, kind, old, question)
        now, has = _answer(changes.after, kind, new, question)
        if was != now and _sees(view, chain, (line.entry for line in (*had, *has))):
            topic, day, condition = question
            words = ["route" if kind == SectionKind.ROUTING else "approval", "for", topic]
            words += [f"({condition})"] * bool(condition) + [f"from {day}"] * (day != view.today)
            yield " ".join(words), f"{was} -> {now}"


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
        said = "not understood" if routed.blockers else names or ("no rule" if routed.basis == "none" else "nobody")
        return said, [*(match.line for match in (*routed.deciding, *routed.applied_bans)), *routed.blockers]
    ruling = approval.by_rules(book, lines, topic, day, topic == EMERGENCY)
    said = "not understood" if ruling.blockers else ruling.left[0].rule._body() if ruling.left else "no rule"
    return said, [*(match.line for match in ruling.left), *ruling.blockers]
