"""Carry into an erasure's record, as ids and hashes, what would otherwise go with the index and the reflog.

The index knows which observations repeat a secret. The reflog knows what a person decided in commits since squashed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from brain.editing.squashed import Mark, unkept_decisions
from brain.erase.plan import ErasurePlan
from brain.index.closures import KnownSecret
from brain.index.view import View
from brain.store.commits import CLOSED, Message
from brain.text.normalize import count, gist
from brain.text.secret_values import SecretValue, Wording
from brain.text.terms import terms


@dataclass(frozen=True)
class Knowledge:
    secrets: Sequence[KnownSecret] = ()
    marks: Sequence[Mark] = ()
    typed: Sequence[str] = ()

    @classmethod
    def of(cls, view: View) -> "Knowledge":
        marks, typed, _ = unkept_decisions(view.index, view.now)
        return cls(_known_secrets(view), marks, typed)

    def added_to(self, record: Message, plan: ErasurePlan) -> Message:
        """Add all that does not derive from what is erased."""
        kept = (mark.id for mark in self.marks if not _derives_from_targets(mark, plan))
        marks = dict.fromkeys((*_closing_marks(plan, self.secrets), *kept))
        consumed = tuple(id for id in marks if not plan.scrubber.holds(id))
        return replace(
            record, consumed=consumed, dropped=tuple(id for id in self.typed if id not in plan.scrubber.traces)
        )

    def echoes(self, plan: ErasurePlan) -> Iterator[str]:
        """Say how many observations stay although they give the value of an erased sensitive line."""
        going = _going(plan)
        erased = [secret for secret in self.secrets if secret.mark in going]
        if number := len(list(_closing_marks(plan, erased))):
            yield f"{count(number, 'observation')} with an erased value, kept closed: erase by text to take it"


def _going(plan: ErasurePlan) -> set[str]:
    return {gist(entry.text) for entry in plan.survey.entries.values() if entry.id in plan.targets.entries}


def _derives_from_targets(mark: Mark, plan: ErasurePlan) -> bool:
    targets = plan.targets
    is_quoted = plan.scrubber.holds(f"{mark.doc} {mark.text}") or any(q.is_in(mark.text) for q in targets.quotes)
    return is_quoted or mark.id in targets.observations or mark.doc in plan.documents


def _known_secrets(view: View) -> list[KnownSecret]:
    """List the values that close a message. One that an open line holds too does so only beside its label."""
    snapshot = view.unfiltered
    return [
        secret._replace(value=secret.value._replace(stands_alone=False))
        if secret.value.stands_alone and snapshot.is_said_openly(terms(secret.value.text))
        else secret
        for secret in snapshot.closures.secrets()
    ]


def _closing_marks(plan: ErasurePlan, secrets: Sequence[KnownSecret]) -> Iterator[str]:
    """Mark each observation that stays, and that repeats the value of a sensitive line which is erased or deleted."""
    survey, targets = plan.survey, plan.targets
    going = _going(plan) if secrets else ()
    by_key: dict[str, list[SecretValue]] = {}
    for secret in secrets:
        if secret.mark in going or not secret.on_disk:
            by_key.setdefault(secret.value.key, []).append(secret.value)
    if not by_key:
        return
    done = {id.removeprefix(CLOSED) for c in survey.commits for id in c.message.consumed if id.startswith(CLOSED)}
    done |= targets.observations
    for id, said in sorted({o.id: o._statement() for o in survey.observations if o.id not in done}.items()):
        wording = Wording(said)
        values = (value for key in wording.keys() & by_key.keys() for value in by_key[key])
        if any(value.stands_alone or value.is_cued_in(said) for value in filter(wording.holds, values)):
            yield CLOSED + id
