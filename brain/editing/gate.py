"""Decide whether a machine's edit applies at once, waits for a person, or is dropped."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from brain.editing import consequences, rules
from brain.editing.check_guard import CheckGuard
from brain.editing.plan import Effect, Plan
from brain.editing.provenance import Provenance
from brain.editing.rewording import rewords
from brain.index.snapshot import Removal
from brain.markdown.model import Entry
from brain.markdown.sections import SectionKind
from brain.store.commits import Claim
from brain.text.normalize import SENSITIVITIES, gist, is_labelled
from brain.text.similarity import is_rewording

MAX_REMOVED_SHARE = 0.25
MAX_REMOVED_ENTRIES = 3
# Git keeps times to the second.
_TICK = timedelta(seconds=1)


@dataclass(frozen=True)
class Verdict:
    """With `reasons`, the edit is a proposal; or, if it is a `replay`, dropped."""

    reasons: tuple[str, ...] = ()
    replay: bool = False


class Gate:
    """With `commits`, only what people removed in those commits counts as removed."""

    def __init__(
        self,
        plan: Plan,
        uncommitted: Sequence[Removal] = (),
        guard: CheckGuard | None = None,
        commits: Container[str] | None = None,
    ) -> None:
        self._commits = commits
        self._guard = guard
        self._plan = plan
        self._view = plan.view
        self._uncommitted = uncommitted
        self._removals: dict[str, list[Removal]] = {}

    def judge(self, effects: Sequence[Effect], provenance: Provenance) -> Verdict:
        effects = [effect for effect in effects if effect.action != "confirm"]
        if provenance.is_final or not effects:
            return Verdict()
        reasons = []
        for effect in effects:
            removals = list(self._brought_back(effect, provenance))
            if any(_is_replay(provenance, removal) for removal in removals):
                return Verdict(("a person removed this after its evidence was given",), replay=True)
            if removals:
                reasons.append("it brings back what a person removed or rejected")
            reasons += _overrides(effect, provenance)
            if self._contradicts_a_hand_rule(effect):
                reasons.append("it changes a line that a person wrote")
        if provenance.origin == "untrusted":
            reasons.append("it rests on untrusted text")
        # What follows a new name means what it meant.
        meant = [effect for effect in effects if effect.action != "follow"]
        reasons += _removes_too_much(meant)
        reasons += consequences.objections(self._plan, meant, provenance)
        self._guard = self._guard or CheckGuard(self._view)
        reasons += self._guard.objections(self._plan, effects)
        reasons += self._unreadable_rules(effects, provenance, is_held=bool(reasons))
        return Verdict(tuple(dict.fromkeys(reasons)))

    def _unreadable_rules(self, effects: Sequence[Effect], provenance: Provenance, is_held: bool) -> list[str]:
        """Refuse an edit that would commit such a rule. One change of a batch has nobody to tell, and is held."""
        # A merge judges lines that are committed already.
        judged = effects if self._commits is None else ()
        errors = [error for effect in judged if (error := rules.unreadable(self._plan, effect, provenance))]
        if errors and not is_held and any(effect is effects[0] for effect in self._plan.effects):
            raise errors[0]
        return [f"a rule in it is not understood; {error.hint}" for error in errors[:1]]

    def is_mass_removal(self, effects: Sequence[Effect]) -> bool:
        return any(_removes_too_much(effects))

    def _contradicts_a_hand_rule(self, effect: Effect) -> bool:
        """Check a line of several rules, or a rewritten one, against a person's. One added rule finds its rivals."""
        book = self._plan.book
        understood = rules.rules_of(book, effect.after)
        if effect.action != "replace" and (effect.action != "add" or len(understood) < 2):
            return False
        slots = (slot for rule in understood for slot in rules.rivals_of(book, effect.open.draft, rule).overruled)
        return any(slot is not effect.slot and self._plan.claim(slot) is None for slot in slots)

    def _brought_back(self, effect: Effect, provenance: Provenance) -> Iterator[Removal]:
        new, doc = effect.after, effect.open.doc
        if new is None or effect.action in ("move", "follow"):
            return
        if doc not in self._removals:
            recorded = self._view.unfiltered.removals(doc)
            committed = [r for r in recorded if self._commits is None or r.commit in self._commits]
            self._removals[doc] = committed + [r for r in self._uncommitted if r.doc == doc]
        book = self._plan.book
        understood = rules.rules_of(book, new)
        for removal in self._removals[doc]:
            verdicts = [rules.brings_back(book, removal.text, rule) for rule in understood]
            if effect.action == "create" or gist(removal.text) == gist(new.text):
                yield removal
            elif verdicts and None not in verdicts:
                if any(verdicts):
                    yield removal
            # Habits are worded by us and differ only in a name, so one that was removed says nothing of the others.
            elif effect.action != "set" and self._view.config.kind(new._headings) != SectionKind.HABITS:
                is_old_value = effect.key and is_labelled(removal.text, effect.key) and _is_replay(provenance, removal)
                if is_old_value or self._is_reworded(removal, effect, new):
                    yield removal

    def _is_reworded(self, removal: Removal, effect: Effect, new: Entry) -> bool:
        """Tell whether an entry rewords a removed one. A machine may go on editing its own line, however alike."""
        plan, open, before = self._plan, effect.open, effect.before
        return rewords(plan, open, removal.text, new) and not (before and rewords(plan, open, removal.text, before))


def _is_replay(provenance: Provenance, removal: Removal) -> bool:
    """Tell whether all the evidence was behind the removed entry, or arrived late from before the removal."""
    return bool(provenance.evidence) and all(
        o.id in removal.evidence or o.at < min(removal.at + _TICK, o.received - _TICK) for o in provenance.evidence
    )


def _overrides(effect: Effect, provenance: Provenance) -> Iterator[str]:
    touched: list[tuple[Entry, Claim | None]] = [*effect.rivals]
    if effect.before:
        touched.append((effect.before, effect.held))
    for entry, claim in touched:
        what = "header field" if entry._form == "field" else "line"
        if claim is None:
            yield f"it changes a {what} that a person wrote"
        elif entry.pinned:
            yield "it changes a pinned line"
        elif provenance.origin == "inferred" and claim.origin != "inferred" and effect.action != "follow":
            yield f"an inference would override a {claim.origin} {what}"
    is_nameless_file = effect.open.data is not None and not effect.open.draft.values("name")
    if effect.action in ("rename", "merge") and is_nameless_file and not effect.rivals:
        yield "it moves a file that a person made"
    if effect.action == "set" and _exposes(effect):
        yield "it changes who may see the document"


def _exposes(effect: Effect) -> bool:
    name, values = effect.fields[0]
    if name == "sensitivity":
        before = effect.open.draft.document.sensitivity
        return SENSITIVITIES.index(values[0] if values else "private") < SENSITIVITIES.index(before)
    return name == "user" and effect.open.data is not None


def _removes_too_much(effects: Sequence[Effect]) -> Iterator[str]:
    """Object to the loss of many entries. One replaced by unrelated text is as gone as a removed one."""
    changed = ((effect.open, effect.before, effect.after) for effect in effects if effect.slot)
    lost = Counter(open for open, old, new in changed if old and not (new and is_rewording(old.text, new.text)))
    for open, number in lost.items():
        total = len(open.draft.document.entries)
        if number > MAX_REMOVED_ENTRIES and number > total * MAX_REMOVED_SHARE:
            yield f"it removes {number} of the {total} entries of {open.doc}"
