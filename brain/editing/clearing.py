"""Offer to clear the older, nearer lines that leave a newer rule without effect."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from brain.editing import describe, entries
from brain.editing.plan import Effect, OpenDocument, Plan
from brain.editing.provenance import Provenance
from brain.editing.review_queue import CLEARS, ReviewQueue
from brain.editing.rule_changes import RuleChanges, parent_in
from brain.editing.rules import tagged_like
from brain.editing.suggestions import AUTHOR, NEW_PARENT, former_limits, move_mark, move_question
from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.draft import Draft
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Document, Entry
from brain.markdown.operations import Add, Operation, Remove, Replace
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import Rulebook
from brain.rules.shadows import Shadow, is_leftover, kept_mark, shadows_at
from brain.store.proposals import Proposal
from brain.text.normalize import SENSITIVITIES, count, with_tag


@dataclass
class _Leftovers:
    """The lines to clear for the rules of one document, or after one move."""

    shadows: list[Shadow] = field(default_factory=list)
    # A moved document's limits, which go whether or not its new parent has any.
    limits: list[Entry] = field(default_factory=list)
    question: str = ""


def _find(changes: RuleChanges, also: Sequence[Entry] = ()) -> list[_Leftovers]:
    book = changes.after
    groups: defaultdict[tuple[str, str], _Leftovers] = defaultdict(_Leftovers)
    moved = {effect.open.doc for effect in changes.moves}
    for effect in (effect for effect in changes.moves if effect.before):
        doc = effect.open.doc
        if limits := former_limits(book, book.listing(doc), changes.written):
            question = move_question(doc, parent_in(effect.after) or WORKSPACE, limits)
            groups["move", doc] = _Leftovers([], limits, question)
    for shadow in changes.shadows(also):
        if is_leftover(book, changes.ages, shadow) and not book.view.archived(shadow.chain[0].id):
            move = next((d.id for d in shadow.chain[: shadow.far.line.distance] if d.id in moved), None)
            # The firm's own rules are no news to a moved document.
            if not move or shadow.far.line.entry.doc != WORKSPACE or not shadow.has_broader:
                groups[("move", move) if move else ("rule", shadow.far.line.entry.doc)].shadows.append(shadow)
    return list(groups.values())


def _operations(book: Rulebook, found: Sequence[_Leftovers]) -> Iterator[tuple[str, Operation]]:
    """Make each rule hold and change nothing else: a nearer line keeps its other topics, and its other days."""
    gone = {entry.id: entry for leftovers in found for entry in leftovers.limits}
    left: dict[str, tuple[Entry, list[Rule]]] = {id: (entry, []) for id, entry in gone.items()}
    copies: dict[Add, None] = {}
    for shadow in (shadow for leftovers in found for shadow in leftovers.shadows):
        far, own = shadow.far.rule, [near for near in shadow.own if near.line.entry.id not in gone]
        if own and (shadow.has_broader or far.end):
            copies[_copy(book, shadow)] = None
        is_future = far.start and far.start > book.view.today
        for near in (near for near in own if not near.breadth and not far.end):
            rules = left.setdefault(near.line.entry.id, (near.line.entry, list(near.line.reading.rules)))[1]
            for n, rule in enumerate(list(rules)):
                if shadow.topic in rule.topics and replace(rule, topics=near.rule.topics) == near.rule:
                    rules[n] = replace(rule, topics=tuple(topic for topic in rule.topics if topic != shadow.topic))
                    if far.start and is_future:
                        rules.append(replace(rule, topics=(shadow.topic,), end=far.start - timedelta(1)))
    for entry, rules in left.values():
        texts = [tagged_like(str(rule), entry.text) for rule in rules if rule.topics]
        yield entry.doc, Replace(entry.id, texts.pop(0)) if texts and entry._form == "item" else Remove(entry.id)
        yield from ((entry.doc, _add(book, entry, text, entry)) for text in texts)
    yield from ((copy.doc, copy) for copy in copies)


def _copy(book: Rulebook, shadow: Shadow) -> Add:
    rule, source = replace(shadow.far.rule, topics=(shadow.topic,)), shadow.far.line.entry
    return _add(book, shadow.own[0].line.entry, str(rule), source)


def _add(book: Rulebook, beside: Entry, text: str, source: Entry) -> Add:
    """Add a line to the rule section of `beside`, no more open than the line that it comes from."""
    title = next(
        title
        for title in reversed(beside._headings)
        if book.config.kind((title,)) == book.config.kind(beside._headings)
    )
    is_more_closed = SENSITIVITIES.index(source.sensitivity) > SENSITIVITIES.index(beside.sensitivity)
    if is_more_closed or source.sensitivity == "sensitive":
        text = with_tag(text, source.sensitivity)
    return Add(beside.doc, title, text)


def _planned(
    book: Rulebook, found: Sequence[_Leftovers], provenance: Provenance, documents: Mapping[str, Document]
) -> tuple[list[Operation], list[Effect]]:
    """Work out what a yes would do, once `documents` are committed. A line that cannot be edited is left to lint."""
    plan, done = Plan(book.view), list[Operation]()
    plan.opened = {doc: OpenDocument(Draft(document), b"", doc) for doc, document in documents.items()}
    provenance = replace(provenance, origin="stated", approved=True)
    for doc, operation in _operations(book, found):
        try:
            open = plan.open(doc)
            if isinstance(operation, Add):
                plan.apply(list(entries.add(plan, open, operation.section, operation.text, None, provenance)))
            elif isinstance(operation, Replace) and (slot := open.draft.slot(operation.id)):
                plan.apply(list(entries.rewrite(plan, open, slot, operation.text, provenance)))
            elif isinstance(operation, Remove) and (slot := open.draft.slot(operation.id)):
                plan.apply([entries.remove(plan, open, slot)])
            else:
                continue
        except BrainError:
            continue
        done.append(operation)
    return done, plan.effects


def clearing_for(plan: Plan, effects: Sequence[Effect], provenance: Provenance) -> tuple[list[Operation], list[Effect]]:
    """Work out what a proposal has to clear, so that one yes settles both. A yes makes its rules stated ones."""
    stated = [replace(e, claim=replace(e.claim, origin="stated")) if e.claim else e for e in effects]
    changes = RuleChanges(plan, stated)
    return _planned(changes.after, _find(changes), provenance, {}) if changes.effects else ([], [])


def offer_clearing(plan: Plan, documents: Mapping[str, Document], queue: ReviewQueue, is_asked: bool) -> list[str]:
    """Propose to clear what shadows the plan's rules, and return the marks of the moves that need no more asking.

    With `is_asked`, a person has just answered for the moves.
    """
    changes, view = RuleChanges(plan, plan.effects), plan.view
    if not changes.effects:
        return []
    provenance = Provenance("inferred", view.now)
    for leftovers in _find(changes, _reopened(changes, queue)):
        if is_asked and not leftovers.shadows:
            continue
        operations, effects = _planned(changes.after, [leftovers], provenance, documents)
        if describe.targets(effects):
            rules = tuple(dict.fromkeys(shadow.far.line.entry.id for shadow in leftovers.shadows))
            reason, question = (NEW_PARENT, leftovers.question) if leftovers.limits else (CLEARS, _question(leftovers))
            queue.offer(
                operations, effects, (reason,), provenance, AUTHOR, "", question, () if leftovers.limits else rules
            )
    moves = (effect for effect in changes.moves if effect.before)
    return [move_mark(e.open.doc, parent_in(e.before) or "", parent_in(e.after) or WORKSPACE) for e in moves]


def _reopened(changes: RuleChanges, queue: ReviewQueue) -> list[Entry]:
    """Close the clearings that this edit outdates, and return their rules, which may still be shadowed."""
    changed = {effect.before.id for effect in changes.effects if effect.before and effect.action != "confirm"}
    rules: list[str] = []
    for proposal in [proposal for proposal in queue.open.values() if proposal._serves]:
        if changed & {*proposal._serves, *(target.entry for target in proposal.targets)}:
            queue.close(proposal.id)
            rules += proposal._serves
    return list(filter(None, map(changes.after.view.entry, rules)))


def _question(leftovers: _Leftovers) -> str:
    far = leftovers.shadows[0].far.line
    places = list(dict.fromkeys(shadow.chain[0].id for shadow in leftovers.shadows))
    # Whoever may see the nearer lines may see the question.
    closed = max(SENSITIVITIES.index(near.line.entry.sensitivity) for s in leftovers.shadows for near in s.own)
    is_open = SENSITIVITIES.index(far.entry.sensitivity) <= closed and not leftovers.shadows[0].chain[far.distance].user
    rule = f"{describe.quote(far.entry.text)} in {far.entry.doc}" if is_open else "A newer rule"
    where = places[0] if len(places) == 1 else count(len(places), "place")
    return f"{rule} has no effect at {where}, where older lines decide. Make it hold there too?"


def kept_marks(view: View, proposal: Proposal) -> list[str]:
    """List the marks that record a no to a clearing, after which its lines stand as exceptions."""
    if proposal.reasons not in ((CLEARS,), (NEW_PARENT,)):
        return []
    book = Rulebook(view)
    places = filter(None, map(book.view.names.get, dict.fromkeys(target.doc for target in proposal.targets)))
    lines = {target.entry for target in proposal.targets}
    return [
        kept_mark(shadow.far.line.entry, near.line.entry)
        for place in places
        for shadow in shadows_at(book, place)
        for near in shadow.own
        if shadow.far.line.entry.id in proposal._serves or (not proposal._serves and near.line.entry.id in lines)
    ]
