"""Compare the answers that the rules give before and after an edit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import product

from brain.editing.plan import Effect, Plan
from brain.editing.provenance import Provenance
from brain.editing.rule_changes import RuleChanges
from brain.editing.rules import rules_of
from brain.errors import BrainError
from brain.index.archived import find_archived
from brain.index.search import entries_with
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import ARCHIVED
from brain.markdown.sections import SectionKind
from brain.rules import approval, route
from brain.rules.rulebook import Match, Rulebook, RuleEntry
from brain.text.normalize import name_key
from brain.text.terms import terms
from brain.text.topics import DEFAULT

CHANGES_ANSWER = "an inference would change an answer that somebody's rule gave"
SPENDS = "an inference would let money be spent without asking"


def objections(plan: Plan, effects: Sequence[Effect], provenance: Provenance) -> Iterator[str]:
    if any(_lifts_anothers_ban(plan, effect, provenance) for effect in effects):
        yield "it lifts a ban that somebody else set"
    if any(_changes_what_is_archived(plan, effect) for effect in effects):
        yield "it changes what is archived"
    if provenance.origin == "inferred":
        if any(_redirects_a_name(plan, effect) for effect in effects):
            yield CHANGES_ANSWER
        yield from _Comparison(plan, effects).objections()


def _changes_what_is_archived(plan: Plan, effect: Effect) -> bool:
    """Besides the field, a move or a merge can; so can the loss of a name that rules or children use."""

    def since(*docs: str) -> date | None:
        return min((found.since for doc in docs if (found := find_archived(plan.view.index, doc))), default=None)

    doc, field = effect.open.doc, effect.key if effect.action == "set" else None
    if field == "parent":
        parents = (d.id for name in effect.fields[0][1] for d in plan.view.unfiltered.names.matching(name))
        own = effect.open.draft.document._archived_from
        return effect.open.data is not None and since(doc) != min(filter(None, (own, since(*parents))), default=None)
    if effect.action == "merge":
        return since(doc) != since(effect.to or doc)
    if field in ("name", "title", "aliases", "ref"):
        had = effect.open.draft.document._header.values(field) or (
            [effect.open.draft.document.name] * (field == "name")
        )
        return since(doc) is not None and not set(had) <= set(effect.fields[0][1])
    return field == ARCHIVED or (effect.action in ("rename", "delete") and since(doc) is not None)


def _lifts_anothers_ban(plan: Plan, effect: Effect, provenance: Provenance) -> bool:
    held = effect.held
    bans = {replace(rule, reason="") for rule in rules_of(plan.book, effect.before) if rule.verb == "ban"}
    kept = {replace(rule, reason="") for rule in rules_of(plan.book, effect.after)}
    if not held or held.origin == "inferred" or bans <= kept:
        return False
    setters = {o.speaker or o.user for o in map(plan.view.unfiltered.observations.get, held.evidence) if o}
    lifters = {observation.speaker or observation.user for observation in provenance.evidence}
    return held.origin != provenance.origin or (held.origin == "stated" and not setters <= lifters)


def _redirects_a_name(plan: Plan, effect: Effect) -> bool:
    """Tell whether a document gains or loses a name that a rule uses, which changes whom the rule means."""
    document = effect.open.draft.document
    names = {document.name, *document.aliases} if effect.action == "merge" else set()
    if effect.action == "create":
        # A name that meant nobody yet is free to take.
        names = {name for name in (document.name, *document.aliases) if plan.book.vendor(name).id}
    if effect.action == "set" and effect.key in ("name", "aliases", "ref") and effect.open.id == effect.open.doc:
        names = set(effect.fields[0][1]) ^ set(document._header.values(effect.key))
    return any(
        _meaning(plan, name, effect)
        in (_meaning(plan, used, effect) for rule in rules_of(plan.book, entry) for used in rule.vendors)
        and plan.view.with_origin(entry).origin != "inferred"
        for name in names
        for entry in entries_with(plan.view.as_owner(), terms(name))
    )


def _meaning(plan: Plan, name: str, effect: Effect) -> str:
    """Find whom a name means. A new document can take `Rivas` from the firm that rules spell out in full."""
    return plan.book.vendor(name)._key if effect.action == "create" else name_key(name)


class _Comparison:
    def __init__(self, plan: Plan, effects: Sequence[Effect]) -> None:
        self._plan = plan
        self._changes = RuleChanges(plan, effects)

    def objections(self) -> Iterator[str]:
        changes = self._changes
        touched = {(effect.open.doc, kind) for effect in changes.effects for kind in changes.kinds(effect)}
        if not touched:
            return
        before, after = changes.before, changes.after
        for doc, kind in sorted(touched):
            for place in self._places(before, doc, kind):
                try:
                    old, new = (book.lines(book.chain(book.listing(place)), kind) for book in (before, after))
                except BrainError:
                    continue  # No lookup answers there, before or after.
                if found := next(self._differences(kind, before, old, after, new), None):
                    yield found
                    return

    def _places(self, book: Rulebook, doc: str, kind: SectionKind) -> Iterator[str]:
        """List the document, and those below it that have rules of their own; the others answer as their parents do."""
        yield doc
        names = book.view.names
        for listing in names.all() if doc == WORKSPACE else names.below(doc):
            if listing.id != doc and listing.entries and book.lines([listing], kind):
                yield listing.id

    def _differences(
        self, kind: SectionKind, before: Rulebook, old: list[RuleEntry], after: Rulebook, new: list[RuleEntry]
    ) -> Iterator[str]:
        rules = [rule for line in (*old, *new) for rule in line.reading.rules]
        flagged = {topic for line in (*old, *new) for topic in line.reading.topics}
        topics = sorted({DEFAULT, *flagged, *(topic for rule in rules for topic in rule.topics)})
        today = self._plan.view.today
        starts = {rule.start for rule in rules if rule.start}
        lapses = {min(rule.end, date.max - timedelta(1)) + timedelta(1) for rule in rules if rule.end}
        days = sorted(day for day in {today, *starts, *lapses} if day >= today)
        if kind == SectionKind.ROUTING:
            for topic, day, when in product(topics, days, {(), *((r.condition,) for r in rules if r.condition)}):
                was = route.by_rules(before, old, topic, day, when)
                now = route.by_rules(after, new, topic, day, when)
                same_choice = (was.basis, was.ranked[:1]) == (now.basis, now.ranked[:1])
                is_same = same_choice and set(was.ranked) <= set(now.ranked)
                if not is_same and _is_somebodys(before, [*was.deciding, *was.applied_bans], was.blockers):
                    yield CHANGES_ANSWER
            return
        for topic, day, emergency in product(topics, days, (False, True)):
            had = approval.by_rules(before, old, topic, day, emergency)
            has = approval.by_rules(after, new, topic, day, emergency)
            # A line that is not understood hides a change only until somebody mends it.
            for earlier, later in ((had, has), (replace(had, blockers=[]), replace(has, blockers=[]))):
                if later.freedom > earlier.freedom:
                    yield SPENDS
                elif later.freedom != earlier.freedom and _is_somebodys(before, earlier.left[:1], earlier.blockers):
                    yield CHANGES_ANSWER


def _is_somebodys(book: Rulebook, matches: Sequence[Match], blockers: Sequence[RuleEntry]) -> bool:
    return any(book.origin(line.entry) != "inferred" for line in (*(match.line for match in matches), *blockers))
