"""Find the lines that an edit would leave standing though they say something else of the same thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from brain.editing.labels import same_key, same_lock, same_section
from brain.editing.plan import Effect, Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.editing.rules import rules_of, tagged_like
from brain.index.view import View
from brain.maintenance.rule_lint import exclusive_slots
from brain.markdown.draft import Slot
from brain.markdown.model import Entry
from brain.markdown.operations import Add, Operation, Remove, Replace
from brain.markdown.sections import RULE_KINDS
from brain.rules.grammar.model import Rule
from brain.text.normalize import gist, is_labelled, label, with_tag
from brain.text.wordlists import NOT_KEYS


@dataclass
class Rivalry:
    """The `rivals` of an edit's lines, and the edit that puts those `instead`. Of a rival, the rules in `kept` stay.

    `beside` is the edit that keeps them all, which only notes allow.
    """

    rivals: list[Entry] = field(default_factory=list)
    kept: list[Rule] = field(default_factory=list)
    instead: list[Operation] = field(default_factory=list)
    beside: list[Operation] | None = None


def rivalry(view: View, operations: Sequence[Operation]) -> Rivalry:
    plan, written = Plan(view), list[Effect | None]()
    for operation in operations:
        start = len(plan.effects)
        apply_all(plan, [operation], Provenance("hand", view.now))
        written.append(next(filter(_is_new_wording, plan.effects[start:]), None))
    found, settled = Rivalry(beside=[]), {effect.slot for effect in plan.effects}
    for operation, effect in zip(operations, written, strict=True):
        instead, beside = operation, operation
        if effect and effect.after and isinstance(operation, Add | Replace):
            is_rule = view.config.kind(effect.after._headings) in RULE_KINDS
            slots = [slot for slot in (_rules if is_rule else _notes)(plan, effect) if slot not in settled]
            settled.update(slots)
            rivals = [slot.before for slot in slots if slot.before]
            instead = _giving_way(plan, operation, effect.after, rivals, found)
            if any(rival.sensitivity == "sensitive" for rival in rivals):
                beside = replace(operation, text=with_tag(operation.text, "sensitive"))
            found.beside = None if is_rule and rivals else found.beside
        found.instead.append(instead)
        if found.beside is not None:
            found.beside.append(beside)
    return found


def _is_new_wording(effect: Effect) -> bool:
    is_written = effect.action in ("add", "replace")
    return is_written and not (effect.before and effect.after and gist(effect.before.text) == gist(effect.after.text))


def _rules(plan: Plan, effect: Effect) -> Iterator[Slot]:
    taken = exclusive_slots(rules_of(plan.book, effect.after))
    return (slot for slot in effect.open.draft.slots if taken & exclusive_slots(rules_of(plan.book, slot.after)))


def _notes(plan: Plan, effect: Effect) -> Iterator[Slot]:
    """List the notes with the same label or for the same lock. Other dates keep two apart, unless one is a secret."""
    new, old = effect.after, effect.before
    assert new and effect.slot
    open, section, key = effect.open, effect.slot.section, _key(new)
    # A person who rewords one of two lines with one label has seen both.
    if old and ((key and key == _key(old)) or old._form == "row"):
        return
    stated = (s for s in open.draft.slots if s.after and (theirs := _key(s.after)) and is_labelled(new.text, theirs))
    locks = (
        () if old and same_lock(open, section, old.text).keys() - {effect.slot} else same_lock(open, section, new.text)
    )
    for slot in dict.fromkeys((*(same_key(plan, open, section, key) if key else ()), *locks, *stated)):
        if (rival := slot.after) and rival.sensitivity == "sensitive":
            yield slot
        elif rival and rival._form != "row" and same_section(slot, section):
            yield from [slot] if (rival.valid_from, rival.valid_until) == (new.valid_from, new.valid_until) else ()


def _key(entry: Entry) -> str | None:
    key = label(entry.text) if ": " in entry.text else None
    return None if key in NOT_KEYS else key


def _giving_way(plan: Plan, operation: Add | Replace, new: Entry, rivals: list[Entry], found: Rivalry) -> Operation:
    """Add the edits that take the rivals out. Return the operation, as closed and as pinned as those that go."""
    topics = exclusive_slots(rules_of(plan.book, new))
    for rival in rivals:
        kept = [rest for rule in rules_of(plan.book, rival) if (rest := _without(rule, topics)).topics]
        section = plan.view.config.section_for(kept[0].kind, rival._headings) if kept else None
        found.rivals.append(rival)
        found.kept += kept if rival.sensitivity != "sensitive" else ()
        found.instead += [Remove(rival.id), *(Add(rival.doc, section or "", _like(str(r), rival)) for r in kept)]
        operation = operation if kept else replace(operation, text=_like(operation.text, rival))
    return operation


def _without(rule: Rule, slots: set[tuple[object, ...]]) -> Rule:
    free = (topic for topic in rule.topics if not slots & exclusive_slots([replace(rule, topics=(topic,))]))
    return replace(rule, topics=tuple(free))


def _like(text: str, entry: Entry) -> str:
    text = tagged_like(text, entry.text)
    return with_tag(text, "sensitive") if entry.sensitivity == "sensitive" else text
