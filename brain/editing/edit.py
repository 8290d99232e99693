"""Take one edit from its operations to a commit or a proposal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from brain.editing import describe
from brain.editing.changeset import Changeset
from brain.editing.plan import Built, Plan
from brain.editing.provenance import find_provenance
from brain.editing.writer import AGENT, WriteTransaction
from brain.errors import BrainError
from brain.markdown import operations as ops
from brain.markdown.operations import Operation
from brain.markdown.sections import RULE_KINDS
from brain.recall.tokens import estimate_tokens
from brain.store.commits import MAX_REASON_CHARS, Message
from brain.store.git import Identity
from brain.store.observation import Observation
from brain.store.proposals import diff_of

MAX_OPERATIONS = 100_000
_NOTHING_NEW = "the memory says that already"


@dataclass(frozen=True)
class Change:
    """What became of an edit. `reasons` says why it was not applied; `proposal` is the id to approve."""

    status: Literal["applied", "proposed", "unchanged"]
    commit: str | None = None
    proposal: str | None = None
    question: str | None = None
    reasons: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    summary: str = ""
    diff: str = ""


def checked(operations: Operation | Iterable[Operation], reason: str) -> list[Operation]:
    if not isinstance(reason, str) or len(reason) > MAX_REASON_CHARS:
        raise BrainError(f"the reason must be text of at most {MAX_REASON_CHARS:,} characters")
    listed = list(operations) if isinstance(operations, Iterable) else [operations]
    if len(listed) > MAX_OPERATIONS:
        raise BrainError(f"an edit may hold {MAX_OPERATIONS:,} operations", "split it up")
    return [ops.check(operation) for operation in listed]


def identity(write: WriteTransaction, author: str | None, source: str) -> Identity:
    return Identity.of(author) if author else write.view.index.git.person() if source == "human" else AGENT


def edit(
    write: WriteTransaction,
    operations: Sequence[Operation],
    source: str,
    evidence: Iterable[str | Observation],
    author: str | None,
    reason: str,
) -> Change:
    """Apply all the operations in one commit, or propose them all."""
    provenance = find_provenance(write.view, source, evidence)
    if not operations:
        return Change("unchanged", reasons=(_NOTHING_NEW,), warnings=tuple(write.warnings))
    changes = Changeset(write.view, identity(write, author, source))
    decision = changes.submit_together(operations, provenance, reason)
    summary, built = describe.subject(decision.effects), changes.build()
    message = Message(summary, reason, source, "edit", origin=provenance.origin)
    if proposal := decision.proposal:
        subject = f"Propose to {summary[:1].lower()}{summary[1:]}"
        message = replace(message, subject=subject, action="propose", target=proposal.id)
    commit = changes.commit(write, built, message, journal=bool(provenance.evidence))
    if proposal:
        question = describe.question(proposal.targets, write.view)
        diff = diff_of(describe.visible(proposal.targets, write.view))
        return Change("proposed", None, proposal.id, question, decision.reasons, tuple(write.warnings), summary, diff)
    if decision.outcome != "applied" or commit is None:
        return Change("unchanged", reasons=decision.reasons or (_NOTHING_NEW,), warnings=tuple(write.warnings))
    write.warnings += decision.reasons
    return applied(write, changes.plan, built, commit, summary)


def applied(write: WriteTransaction, plan: Plan, built: Built, commit: str | None, summary: str) -> Change:
    """Report a plan that was committed."""
    shown = describe.visible(describe.targets(plan.effects), write.view)
    warnings = (*write.warnings, *plan_warnings(plan, built))
    return Change("applied", commit, warnings=warnings, summary=summary, diff=diff_of(shown))


def plan_warnings(plan: Plan, built: Built) -> Iterator[str]:
    """Warn of documents that outgrow a digest, and of new rule lines that are not understood."""
    budget = plan.view.config.budget
    for document in built.documents.values():
        if len(document.text) > budget and (tokens := estimate_tokens(document.text)) > budget:
            yield f"{document.id} takes about {tokens:,} tokens; a digest of {budget:,} holds only its best lines"
    for entry in (effect.after for effect in plan.effects if effect.action in ("add", "replace") and effect.after):
        if plan.view.config.kind(entry._headings) in RULE_KINDS and (flaw := plan.book.read(entry).flaw):
            yield f"a new line under {entry.section} in {entry.doc} is not understood as a rule: {flaw}"
