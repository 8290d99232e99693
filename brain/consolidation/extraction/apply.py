"""Put a checked reply through the gate. All that one message needs a person for becomes one proposal."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from brain.consolidation.extraction.briefing import Briefing
from brain.consolidation.extraction.messages import read_mark, unread
from brain.consolidation.extraction.protocol import BadReply
from brain.consolidation.extraction.validate import Checker, Step
from brain.consolidation.filing import home_of
from brain.consolidation.run import Run
from brain.editing import entries
from brain.editing.mass_removal import lives_on, mass_removals
from brain.editing.plan import Effect, Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import effects_of
from brain.errors import BrainError, Busy, Conflict
from brain.markdown.operations import Add, Create, Operation, Remove, Replace
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.store.observation import Observation
from brain.text.injection import looks_like_order
from brain.text.requests import is_standing_order
from brain.text.trust import trust

_PRIVATE = "it was said in one user's own conversation"
_MAX_EVIDENCE = 20


class MessageFaults(Exception):
    """Some messages have a bad operation. The plan is discarded, to be made again without them."""

    def __init__(self, faults: dict[str, BrainError]) -> None:
        self.faults = faults


def apply_reply(
    briefing: Briefing, operations: Sequence[object], backlog: Container[str], failed: Mapping[str, object], run: Run
) -> None:
    """Apply the operations of each message that has not `failed`, and mark those messages read."""
    view = run.plan.view
    if any(not (held := unread(view, m, m.id in backlog)) or held.text != m.text for m in briefing.messages):
        raise Conflict("its messages were consolidated or erased during the call")
    checker = Checker(run.plan, briefing, failed)
    steps = checker.steps(operations)
    if faults := checker.faults or _Applier(run).apply(steps):
        raise MessageFaults(faults)
    for message in briefing.messages:
        if message.id not in failed:
            run.changes.consumed.append(read_mark(message.id))
            (run.consumed if view.observations.get_pending(message.id) else run.read_late).append(message.id)
    run.tend(())


class _Applier:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._plan = run.plan
        self._faults: dict[str, BrainError] = {}
        self._waiting: defaultdict[Observation, list[Step]] = defaultdict(list)

    def apply(self, steps: list[Step]) -> dict[str, BrainError]:
        """Return the fault of each message that has one."""
        for operation in (operation for step in steps for operation in (*step.operations, *step.merged)):
            if isinstance(operation, Replace | Remove):
                entries.find_entry(self._plan, operation.id)  # A line changed meanwhile: the model is asked again.
        by_id = [step for step in steps if isinstance(step.operations[0], Replace | Remove)]
        creations = [step for step in steps if isinstance(step.operations[0], Create)]
        # The share that is removed counts over the whole reply, or a clean-up could pass a line at a time.
        losses: defaultdict[str, list[Effect]] = defaultdict(list)
        for step in by_id:
            with self._blaming(step.message):
                for effect in self._own_effects(step):
                    losses[effect.open.doc].append(effect)
        gutted = {doc for doc, effects in losses.items() if any(mass_removals(effects))}
        # An addition may take the place of a line that another step names, so it comes last.
        for step in dict.fromkeys([*creations, *by_id, *steps]):
            with self._blaming(step.message):
                self._take(self._placed(step), gutted if step in by_id else ())
        for message, waiting in self._waiting.items():
            with self._blaming(message):
                self._propose(waiting)
        return self._faults

    @contextmanager
    def _blaming(self, message: Observation) -> Iterator[None]:
        try:
            yield
        except Busy:
            raise
        except BrainError as error:
            self._faults.setdefault(message.id, error)

    def _placed(self, step: Step) -> Step:
        """Send a user's note to their own document. A rule cannot go there, since no lookup reads it."""
        add, message = step.operations[0], step.message
        if not (message.user and isinstance(add, Add)):
            return step
        if self._plan.view.config.section_kind(add.section) in RULE_KINDS:
            return step
        home = home_of(self._plan, replace(message, about=add.doc))
        if isinstance(home, Create):
            self._run.changes.submit(list(effects_of(self._plan, home, step.provenance)), step.provenance)
        return replace(step, operations=(replace(add, doc=home.id or add.doc),))

    def _own_effects(self, step: Step) -> list[Effect]:
        """Work out a step. A line that a rewrite names as the source of another is no loss if it lives on there."""
        effects = self._effects(step.operations, step.provenance)[1]
        return [
            replace(e, is_accounted_for=lives_on(e.before.text, e.after.text))
            if step.section and e.before and e.after
            else e
            for e in effects
        ]

    def _take(self, step: Step, gutted: Container[str]) -> None:
        changes, provenance = self._run.changes, step.provenance
        effects = self._own_effects(step)
        merged = [replace(effect, is_accounted_for=True) for effect in self._effects(step.merged, provenance)[1]]
        if step.message.source == "agent" and not _is_only_a_note(self._plan, step, effects + merged):
            self._run.outcomes["dropped"] += 1
            return
        if not effects + merged or any(_is_outdated(effect, provenance) for effect in effects + merged):
            self._run.outcomes["unchanged"] += 1
            return
        if any(effect.open.draft.document.user != step.message.user for effect in effects + merged):
            step = replace(step, doubts=(*step.doubts, _PRIVATE))
        # A section changes as a whole, so that a new line does not stand beside the old one while that waits.
        waits = step.section and any(other.section == step.section for other in self._waiting.get(step.message, ()))
        waits = waits or any(effect.open.doc in gutted for effect in effects)
        waits = waits or any(changes.gate.judge([effect], provenance).reasons for effect in merged)
        sources = [effect for effect in effects + merged if effect.before] if step.is_merge else []
        effects = [_inheriting(effect, sources) for effect in effects]
        outcome = "withheld" if waits else changes.submit(effects, provenance, (), step.doubts).outcome
        if outcome == "withheld" or (merged and step.doubts):
            self._waiting[step.message].append(step)
            return
        self._run.outcomes[outcome] += 1
        for effect in merged if outcome != "dropped" else ():
            changes.submit([effect], provenance)  # One at a time, since a line whose words live on is no loss.

    def _propose(self, steps: list[Step]) -> None:
        provenance = steps[0].provenance
        wanted = [operation for step in steps for operation in (*step.operations, *step.merged)]
        operations, effects = self._effects(wanted, provenance)
        doubts = tuple(dict.fromkeys(doubt for step in steps for doubt in step.doubts))
        if not doubts and not self._run.changes.gate.judge(effects, provenance).reasons:
            doubts = ("it is part of a reply that removes many lines",)
        self._run.outcomes[self._run.changes.submit(effects, provenance, operations, doubts).outcome] += 1

    def _effects(self, wanted: Sequence[Operation], provenance: Provenance) -> tuple[list[Operation], list[Effect]]:
        """Work out operations side by side, and list those that do anything. A new rule removes its rival itself."""
        operations: list[Operation] = []
        effects: list[Effect] = []
        for operation in sorted(wanted, key=lambda operation: isinstance(operation, Remove)):
            try:
                own = [] if operation in operations else list(effects_of(self._plan, operation, provenance))
            except entries.Superseded:
                continue
            if any(effect.slot and effect.slot is other.slot for effect in own for other in effects):
                if isinstance(operation, Remove):
                    continue
                raise BadReply("two operations change the same line")
            operations += [operation] if own else []
            effects += own
        return operations, effects


def _is_only_a_note(plan: Plan, step: Step, effects: list[Effect]) -> bool:
    """Tell whether a step does no more than an agent's conclusion may: add notes, and change those inferred before."""
    if isinstance(first := step.operations[0], Create):
        return not first.aliases
    for effect in effects:
        touched = [*effect.rivals, *([(effect.before, effect.held)] if effect.before else [])]
        if effect.action not in ("add", "replace", "remove", "confirm"):
            return False
        if any(not claim or claim.origin != "inferred" for _, claim in touched):
            return False
        for entry in filter(None, (effect.before, effect.after)):
            if entry.pinned or plan.view.config.kind(entry._headings) != SectionKind.NOTES:
                return False
        if effect.after and (is_standing_order(effect.after.text) or looks_like_order(effect.after.text)):
            return False
    return True


def _is_outdated(effect: Effect, provenance: Provenance) -> bool:
    """A message that arrives late does not undo what was said after it."""
    held = effect.held if effect.action != "confirm" else None
    return held is not None and held.at > provenance.at and trust(held.origin) >= trust(provenance.origin)


def _inheriting(effect: Effect, sources: list[Effect]) -> Effect:
    """Give a merged line the evidence of all its lines, and the weakest of their origins."""
    held = [source.held for source in sources if source.held]
    if not (effect.claim and held):
        return effect
    claims = [*held, effect.claim]
    evidence = tuple(dict.fromkeys(id for claim in claims for id in claim.evidence))[-_MAX_EVIDENCE:]
    origin = min((claim.origin for claim in claims), key=trust)
    return replace(effect, claim=replace(effect.claim, evidence=evidence, origin=origin))
