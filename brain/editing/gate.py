"""Decide whether a machine's edit applies at once, waits for a person, or is dropped."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

from brain.editing import consequences, rules
from brain.editing.check_guard import CheckGuard
from brain.editing.exposure import opens_lines
from brain.editing.mass_removal import mass_removals
from brain.editing.plan import Effect, Plan
from brain.editing.provenance import Provenance
from brain.editing.removed_lines import RemovedLines
from brain.editing.rewording import rewords
from brain.index import gaps, queries
from brain.index.snapshot import Removal
from brain.markdown.model import Entry
from brain.markdown.sections import SectionKind
from brain.rules.grammar.model import Rule
from brain.store.commits import Claim, removal_marks
from brain.text.normalize import SENSITIVITIES, gist, is_labelled

BRINGS_BACK = "it brings back what a person removed or rejected"
_LONG_AGO = datetime.min.replace(tzinfo=UTC)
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
        self._uncommitted: dict[str, list[Removal]] = {}
        for removal in uncommitted:
            self._uncommitted.setdefault(removal.doc, []).append(removal)
        self._removals: dict[str, RemovedLines] = {}
        self._former_ids: dict[str, list[str]] = {}

    def judge(self, effects: Sequence[Effect], provenance: Provenance) -> Verdict:
        effects = [effect for effect in effects if effect.action != "confirm"]
        if provenance.is_final or not effects:
            return Verdict()
        reasons = []
        for effect in effects:
            if self.undoes_a_removal(effect, provenance, only_replays=True):
                return Verdict(("a person removed this after its evidence was given",), replay=True)
            if self.undoes_a_removal(effect, provenance):
                reasons.append(BRINGS_BACK)
            elif self._is_unknowable(effect, provenance):
                reasons.append("the history that would tell whether a person removed this is missing")
            reasons += _overrides(effect, provenance)
            if self._contradicts_a_hand_rule(effect):
                reasons.append("it changes a line that a person wrote")
        if provenance.origin == "untrusted":
            reasons.append("it rests on untrusted text")
        # What follows a new name means what it meant.
        meant = [effect for effect in effects if effect.action != "follow"]
        # The edits that a merge judges were measured when they were made.
        reasons += mass_removals(meant) if self._commits is None else ()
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

    def _contradicts_a_hand_rule(self, effect: Effect) -> bool:
        """Check a line of several rules, or a rewritten one, against a person's. One added rule finds its rivals."""
        book = self._plan.book
        understood = rules.rules_of(book, effect.after)
        if effect.action != "replace" and (effect.action != "add" or len(understood) < 2):
            return False
        slots = (slot for rule in understood for slot in rules.rivals_of(book, effect.open.draft, rule).overruled)
        return any(slot is not effect.slot and self._plan.claim(slot) is None for slot in slots)

    def undoes_a_removal(self, effect: Effect, provenance: Provenance, only_replays: bool = False) -> bool:
        """Tell whether it brings back a removed line; with `only_replays`, one that was removed after its evidence."""
        new = effect.after
        if new is None or effect.action in ("move", "follow") or (only_replays and not provenance.evidence):
            return False

        def counts(removal: Removal) -> bool:
            return not only_replays or _is_replay(provenance, removal)

        if counts(Removal(effect.open.doc, new.text, _LONG_AGO, ())) and self._is_marked_removed(new):
            return True
        removed, understood = self._removed_from(effect.open.doc), rules.rules_of(self._plan.book, new)
        if effect.action == "create":
            return any(map(counts, removed.all))
        return any(
            self._brings_back(effect, new, understood, removal, provenance)
            for removal in filter(counts, removed.near(new.text, effect.key, understood))
        )

    def _is_unknowable(self, effect: Effect, provenance: Provenance) -> bool:
        """Tell whether only the history that is missing could show that a person removed the new line."""
        index, new = self._view.index, effect.after
        # A merge judges lines that are committed already, perhaps by a clone that has all the history.
        if new is None or effect.action in ("move", "follow") or self._commits is not None:
            return False
        is_unsaid = provenance.origin != "stated" and gaps.is_shallow(index)
        return is_unsaid or gaps.is_doubtful(index, provenance.evidence_ids, new.text)

    def _is_marked_removed(self, new: Entry) -> bool:
        """Tell whether a person removed this text in a squash or an amend, which left only its hash."""
        if new.doc not in self._former_ids:
            self._former_ids[new.doc] = self._view.names.former_ids(new.doc)
        marks = removal_marks(self._former_ids[new.doc], new.text)
        return any(queries.was_consumed(self._view.index, mark) for mark in marks)

    def _removed_from(self, doc: str) -> RemovedLines:
        if doc not in self._removals:
            recorded = self._view.unfiltered.removals(doc)
            committed = [r for r in recorded if self._commits is None or r.commit in self._commits]
            self._removals[doc] = RemovedLines(self._plan.book, committed + self._uncommitted.get(doc, []))
        return self._removals[doc]

    def _brings_back(
        self, effect: Effect, new: Entry, understood: Sequence[Rule], removal: Removal, provenance: Provenance
    ) -> bool:
        if gist(removal.text) == gist(new.text):
            return True
        if understood and (old := self._removed_from(effect.open.doc).rules_in(removal)):
            return any(rules.brings_back(self._plan.book, old, rule) for rule in understood)
        # Habits are worded by us and differ only in a name, so one that was removed says nothing of the others.
        if effect.action == "set" or self._view.config.kind(new._headings) == SectionKind.HABITS:
            return False
        is_old_value = effect.key and is_labelled(removal.text, effect.key) and _is_replay(provenance, removal)
        return bool(is_old_value) or self._is_reworded(removal, effect, new, provenance)

    def _is_reworded(self, removal: Removal, effect: Effect, new: Entry, provenance: Provenance) -> bool:
        """Tell whether an entry rewords a removed one. A machine may go on editing its own line, however alike."""
        is_stated = provenance.origin == "stated" and not _is_replay(provenance, removal)
        is_alike = partial(rewords, self._plan, effect.open, removal.text, is_stated=is_stated)
        return is_alike(new) and not (effect.before and is_alike(effect.before))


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
    elif opens_lines(effect):
        yield "it changes who may see a line"


def _exposes(effect: Effect) -> bool:
    name, values = effect.fields[0]
    if name == "sensitivity":
        before = effect.open.draft.document.sensitivity
        return SENSITIVITIES.index(values[0] if values else "private") < SENSITIVITIES.index(before)
    return name == "user" and effect.open.data is not None
