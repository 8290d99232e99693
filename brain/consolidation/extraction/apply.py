"""Put a checked reply through the gate. Any fault raises, and then the whole plan is discarded."""

from collections.abc import Container, Sequence
from dataclasses import replace

from brain.consolidation.extraction.briefing import Briefing
from brain.consolidation.extraction.messages import read_mark, unread
from brain.consolidation.extraction.validate import CheckedOperation, Checker
from brain.consolidation.run import Run
from brain.editing.entries import Superseded
from brain.editing.plan import Effect
from brain.editing.provenance import Provenance
from brain.editing.resolve import effects_of
from brain.errors import Conflict
from brain.markdown.operations import Add, Create, Remove, Replace
from brain.markdown.sections import RULE_KINDS
from brain.model import Json
from brain.text.trust import trust

_PRIVATE = ("it was said in one user's own conversation",)


def apply_reply(briefing: Briefing, operations: Sequence[Json], backlog: Container[str], run: Run) -> None:
    view = run.plan.view
    if any(not (held := unread(view, m, m.id in backlog)) or held.text != m.text for m in briefing.messages):
        raise Conflict("its messages were consolidated or erased during the call")
    steps = [step for step in Checker(run.plan, briefing).steps(operations) if step.operations]
    by_id = [step for step in steps if isinstance(step.operations[0], Replace | Remove)]
    for step in (step for step in steps if isinstance(step.operations[0], Create)):
        _settle(run, [step], _effects(run, step))
    # Before any addition, which may take the place of a line that one of these names.
    _change_lines(run, by_id)
    for message in briefing.messages:
        own = [step for step in steps if step.message is message]
        for step in own:
            if isinstance(step.operations[0], Add):
                _add(run, step.operations[0], step)
            elif not isinstance(step.operations[0], Create | Replace | Remove):
                _settle(run, [step], _effects(run, step))
        run.changes.consumed.append(read_mark(message.id))
        if view.observations.get_pending(message.id):
            run.consumed.append(message.id)
    run.tend(())


def _add(run: Run, add: Add, step: CheckedOperation) -> None:
    fact = replace(step.message, text=add.text, about=add.doc, section=add.section, key=add.key)
    doubts = step.doubts
    is_rule = run.plan.view.config.kind(tuple(add.section.split(" > "))) in RULE_KINDS
    if is_rule and fact.user and not run.plan.open(add.doc).draft.document.user:
        # No lookup reads a user's own documents, and in a shared one the rule would hold for everybody.
        fact, doubts = replace(fact, user=None), doubts + _PRIVATE
    try:
        run.outcomes[run.file(fact, doubts)] += 1
    except Superseded:
        run.outcomes["unchanged"] += 1


def _change_lines(run: Run, steps: list[CheckedOperation]) -> None:
    """The share that is removed counts over the whole reply, or a clean-up could pass a line at a time."""
    by_document: dict[str, list[tuple[CheckedOperation, list[Effect]]]] = {}
    for step in steps:
        effects = _effects(run, step)
        if effects and not _is_outdated(effects[0], step.provenance):
            by_document.setdefault(effects[0].open.doc, []).append((step, effects))
        else:
            run.outcomes["unchanged"] += 1
    for changes in by_document.values():
        together = [effect for _, effects in changes for effect in effects]
        if run.changes.gate.is_mass_removal(together):
            _settle(run, [step for step, _ in changes], together)
        else:
            for step, effects in changes:
                _settle(run, [step], effects)


def _effects(run: Run, step: CheckedOperation) -> list[Effect]:
    return [effect for operation in step.operations for effect in effects_of(run.plan, operation, step.provenance)]


def _is_outdated(effect: Effect, provenance: Provenance) -> bool:
    """A message that arrives late does not undo what was said after it."""
    held = effect.held
    return held is not None and held.at > provenance.at and trust(held.origin) >= trust(provenance.origin)


def _settle(run: Run, steps: list[CheckedOperation], effects: list[Effect]) -> None:
    evidence = tuple(dict.fromkeys(step.message for step in steps))
    provenance = Provenance(evidence[0].origin, max(message.at for message in evidence), evidence)
    doubts = tuple(dict.fromkeys(doubt for step in steps for doubt in step.doubts))
    if any(effect.open.draft.document.user != evidence[0].user for effect in effects):
        doubts += _PRIVATE
    operations = [operation for step in steps for operation in step.operations]
    run.outcomes[run.changes.submit(effects, provenance, operations, doubts).outcome] += 1
