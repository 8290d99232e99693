"""Show the rules as they stand before and after an edit, and find where its new rules are shadowed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from brain.editing.plan import Effect, OpenDocument, Plan
from brain.index.line_history import MOVE, PARENT, is_same_parent, line_key
from brain.index.listing import Listing
from brain.markdown.draft import Slot
from brain.markdown.entry_lookup import Keys, Placed
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.ages import Ages
from brain.rules.rulebook import Overlay, Rulebook
from brain.rules.shadows import Shadow, shadows_at
from brain.store.commits import Claim


def parent_in(field: Entry | None) -> str | None:
    return field.text.partition(": ")[2] if field else None


def _kind(placed: Placed, book: Rulebook) -> list[SectionKind]:
    return [book.config.kind(placed.entry._headings)]


class RuleChanges:
    """What some effects do to the rules, whether or not they are in the plan's drafts yet."""

    def __init__(self, plan: Plan, effects: Sequence[Effect]) -> None:
        self.plan = plan
        self.effects = [effect for effect in effects if self.kinds(effect)]
        self._all = effects
        self._opens = {open.doc: open for open in {effect.open for effect in effects}}

    def kinds(self, effect: Effect) -> set[SectionKind]:
        if effect.action == "follow":
            return set()
        if effect.action == "merge" or (effect.action == "set" and effect.key == "parent"):
            return set(RULE_KINDS)
        kinds = {self.plan.view.config.kind(entry._headings) for entry in (effect.before, effect.after) if entry}
        return kinds & set(RULE_KINDS)

    @cached_property
    def before(self) -> Rulebook:
        return self._book(is_after=False)

    @cached_property
    def after(self) -> Rulebook:
        return self._book(is_after=True)

    @cached_property
    def moves(self) -> list[Effect]:
        """The changes of parent, without those that only follow a renamed one."""
        names, followed = self.plan.view.as_owner().names, {effect.to for effect in self._all if effect.to}
        sets = (effect for effect in self.effects if effect.action == "set" and effect.open.data is not None)
        return [
            effect
            for effect in sets
            if parent_in(effect.after) not in followed
            and not is_same_parent(names, parent_in(effect.before), parent_in(effect.after))
        ]

    @cached_property
    def written(self) -> dict[tuple[str, str], Claim | None]:
        """The claims of the rule lines that are said anew, by document and `line_key`."""
        return {
            (effect.open.doc, line_key(effect.after)): effect.claim
            for effect in self.effects
            if effect.after and effect.action in ("add", "replace", "confirm")
            if effect.claim or not effect.before or line_key(effect.before) != line_key(effect.after)
        }

    @cached_property
    def ages(self) -> Ages:
        keys = ((e.open.doc, key) for e in self.moves for key in ((PARENT, MOVE) if e.before else (PARENT,)))
        return Ages(self.plan.view, {**self.written, **dict.fromkeys(keys)})

    def places(self, docs: Sequence[str]) -> Iterator[Listing]:
        """List these documents, the others that the edit touches, and all below them, as the edit leaves them."""
        names, seen = self.after.view.names, set()
        below = (d for doc in docs if names.get(doc) for d in (names.all() if doc == WORKSPACE else names.below(doc)))
        for doc in (*docs, *(effect.open.doc for effect in self.effects)):
            if doc not in seen and (open := self._open(doc)) and open.id:
                seen.add(doc)
                yield self.after.listing(doc)
        for listing in below:
            if listing.id not in seen:
                seen.add(listing.id)
                yield self.after.listing(listing.id) if self._open(listing.id) else listing

    def shadows(self, also: Sequence[Entry] = ()) -> list[Shadow]:
        """Find where the new rules, those in `also` and those above a moved document are without effect."""
        wanted = {*self.written, *((entry.doc, line_key(entry)) for entry in also)}
        moved = {effect.open.doc for effect in self.moves}
        if not wanted and not moved:
            return []

        def is_wanted(entry: Entry, between: Sequence[Listing]) -> bool:
            return (entry.doc, line_key(entry)) in wanted or any(listing.id in moved for listing in between)

        places = self.places(sorted({doc for doc, _ in wanted} | moved))
        ruled = (place for place in places if place.entries or self._open(place.id))
        return [shadow for place in ruled for shadow in shadows_at(self.after, place, is_wanted)]

    def _book(self, is_after: bool) -> Rulebook:
        slots: dict[Slot, tuple[Entry | None, Claim | None]] = {}
        parents: dict[str, str | None] = {}
        touched: defaultdict[OpenDocument, list[Slot]] = defaultdict(list)
        for effect in self._all:
            touched[effect.open] += [effect.slot] if effect.slot else []
        for effect in self._all if is_after else reversed(self._all):
            if effect.slot:
                slots[effect.slot] = (effect.after, effect.claim) if is_after else (effect.before, effect.held)
            elif effect.action == "set" and effect.key == "parent":
                parents[effect.open.doc] = parent_in(effect.after if is_after else effect.before)
            elif effect.action == "merge" and is_after:
                parents[effect.open.doc] = effect.to

        def entries(doc: str) -> list[Entry] | None:
            open = self._open(doc)
            if open is None:
                return None
            own = dict.fromkeys([*open.draft.find(Keys(_kind, self.plan.book), RULE_KINDS), *touched[open]])
            states = (slots.get(slot) or (slot.after, self.plan.claim(slot)) for slot in own)
            return [replace(entry, origin=claim.origin if claim else "hand") for entry, claim in states if entry]

        def listing(doc: str) -> Listing | None:
            open = self._open(doc)
            parent = parents.get(doc, next(iter(open.draft.values("parent")), None)) if open else None
            return Listing(doc, doc, None, parent, None, open.draft.document.user, "private", 0) if open else None

        return self.plan.book.under(Overlay(entries, listing))

    def _open(self, doc: str) -> OpenDocument | None:
        return self._opens.get(doc) or self.plan.opened.get(doc)
