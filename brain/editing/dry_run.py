"""Work out what a person's edit, or their yes to a proposal, would do. Nothing is written."""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.editing import describe
from brain.editing.answers import Comparison, compare
from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.editing.replanning import replanned
from brain.editing.resolve import apply_all
from brain.index.view import View
from brain.markdown.model import Entry
from brain.markdown.operations import Operation, Remove, Replace
from brain.markdown.sections import RULE_KINDS
from brain.store.proposals import Proposal, Target
from brain.text.normalize import gist, without_own_tags


@dataclass(frozen=True)
class Flaw:
    """A new line of a rule section that is not understood, with the canonical line that it probably means."""

    entry: Entry
    why: str
    rewrite: str | None


@dataclass(frozen=True)
class DryRun:
    """The lines that would change, and the answers. `answers` is `None` if no rule is touched."""

    targets: tuple[Target, ...]
    answers: Comparison | None
    flaws: tuple[Flaw, ...]


def dry_run(view: View, operations: Sequence[Operation]) -> DryRun:
    plan = _planned(view, operations)
    targets = describe.visible(describe.targets(plan.effects), view)
    return DryRun(tuple(targets), compare(view, plan), _flaws(plan))


def flaws(view: View, operations: Sequence[Operation]) -> tuple[Flaw, ...]:
    """List the lines that a person's edit would put among the rules, and that are not understood."""
    return _flaws(_planned(view, operations))


def displaced_by(view: View, operations: Sequence[Operation]) -> list[Entry]:
    """List the entries that would go or say less without being named, such as a topic's former rule."""
    named = {operation.id for operation in operations if isinstance(operation, Replace | Remove)}
    return [
        old
        for effect in _planned(view, operations).effects
        if effect.action in ("replace", "remove")
        and (old := effect.slot and effect.slot.before)
        and old.id not in named
        if not effect.after or without_own_tags(effect.after.text) != without_own_tags(old.text)
    ]


def answers_after_yes(view: View, proposal: Proposal) -> Comparison | None:
    plan = replanned(view, proposal)
    return compare(view, plan) if plan else None


def _planned(view: View, operations: Sequence[Operation]) -> Plan:
    plan = Plan(view)
    apply_all(plan, operations, Provenance("hand", view.now))
    return plan


def _flaws(plan: Plan) -> tuple[Flaw, ...]:
    """A line that only gains or loses a tag is no worse understood than before, and is left out."""
    written = (e for e in plan.effects if e.action in ("add", "replace"))
    reworded = (e.after for e in written if e.after and not (e.before and gist(e.before.text) == gist(e.after.text)))
    return tuple(
        Flaw(entry, why, plan.book.rewrite(entry))
        for entry in reworded
        if plan.view.config.kind(entry._headings) in RULE_KINDS and (why := plan.book.read(entry).flaw)
    )
