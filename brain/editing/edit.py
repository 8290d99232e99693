"""Take one edit from its operations to a commit or a proposal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from brain.editing import answers, describe
from brain.editing.changeset import Changeset
from brain.editing.plan import Built, Plan
from brain.editing.provenance import find_provenance
from brain.editing.replanning import replanned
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
_MAX_QUESTIONS = 10
_NOTHING_NEW = "the memory says that already"


@dataclass(frozen=True)
class Change:
    """What became of an edit. `reasons` says why it was not applied; `proposal` is the id to approve.

    `answers` lists the vendors and limits that differ afterwards, and `shadowed` the places where a nearer rule leaves
    a new one without effect. An applied edit has a `proposal` if such lines are older, and a yes clears them.
    """

    status: Literal["applied", "proposed", "unchanged"]
    commit: str | None = None
    proposal: str | None = None
    question: str | None = None
    reasons: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    summary: str = ""
    diff: str = ""
    answers: tuple[str, ...] = ()
    shadowed: tuple[str, ...] = ()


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
    # A person's lines and a removal carry no claim that would cite the evidence.
    if source == "human" or (decision.outcome == "applied" and not built.wrote):
        changes.mark_read(provenance.evidence)
    outcome = replanned(write.view, decision.proposal) if decision.proposal else changes.plan
    report = answers.report(write.view, outcome) if outcome else ((), ())
    message = Message(
        summary or "File messages that the memory holds already", reason, source, "edit", origin=provenance.origin
    )
    if proposal := decision.proposal:
        subject = f"Propose to {summary[:1].lower()}{summary[1:]}"
        message = replace(message, subject=subject, action="propose", target=proposal.id)
    commit = changes.commit(write, built, message, journal=bool(provenance.evidence))
    if proposal:
        question = describe.question(proposal.targets, write.view)
        diff = diff_of(describe.visible(proposal.targets, write.view))
        warnings = tuple(write.warnings)
        return Change("proposed", None, proposal.id, question, decision.reasons, warnings, summary, diff, *report)
    if decision.outcome != "applied" or commit is None:
        return Change("unchanged", reasons=decision.reasons or (_NOTHING_NEW,), warnings=tuple(write.warnings))
    write.warnings += decision.reasons
    return applied(write, changes, built, commit, summary, report)


def applied(
    write: WriteTransaction, changes: Changeset, built: Built, commit: str | None, summary: str, report: answers.Report
) -> Change:
    """Report a changeset that was committed, with the question that it raises if the writer may see that."""
    view, plan = write.view, changes.plan
    diff = diff_of(describe.visible(describe.targets(plan.effects), view))
    raised = [p for p in changes.queue.added() if len(describe.visible(p.targets, view)) == len(p.targets)]
    asks = (f"proposal {proposal.id} waits in review: {proposal.question}" for proposal in raised[:_MAX_QUESTIONS])
    warnings = (*write.warnings, *plan_warnings(plan, built), *asks)
    id, question = (raised[0].id, raised[0].question) if raised else (None, None)
    return Change("applied", commit, id, question, (), warnings, summary, diff, *report)


def plan_warnings(plan: Plan, built: Built) -> Iterator[str]:
    """Warn of documents that outgrow a digest, and of new rule lines that are not understood."""
    budget = plan.view.config.budget
    for document in built.documents.values():
        if len(document.text) > budget and (tokens := estimate_tokens(document.text)) > budget:
            yield f"{document.id} takes about {tokens:,} tokens; a digest of {budget:,} holds only its best lines"
    for entry in (effect.after for effect in plan.effects if effect.action in ("add", "replace") and effect.after):
        if plan.view.config.kind(entry._headings) in RULE_KINDS and (flaw := plan.book.read(entry).flaw):
            yield f"a new line under {entry.section} in {entry.doc} is not understood as a rule: {flaw}"
