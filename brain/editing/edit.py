"""One edit, from its operations to a commit or a proposal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from brain.editing import describe
from brain.editing.gate import Gate
from brain.editing.plan import Built, Plan
from brain.editing.provenance import Provenance, find_provenance
from brain.editing.resolve import apply_all
from brain.editing.review_queue import ReviewQueue
from brain.editing.suggestions import ask_about_approvals
from brain.editing.writer import AGENT, WriteTransaction
from brain.errors import BrainError
from brain.markdown import operations as ops
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Document
from brain.markdown.operations import Operation
from brain.markdown.sections import RULE_KINDS
from brain.recall.tokens import estimate_tokens
from brain.store import kill_switches
from brain.store.commits import MAX_REASON_CHARS, Message
from brain.store.git import Identity
from brain.store.observation import Observation
from brain.store.proposals import diff_of
from brain.store.transaction import Rewrite

MAX_OPERATIONS = 100_000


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
    return Identity.of(author) if author else write.snapshot.index.git.person() if source == "human" else AGENT


def edit(
    write: WriteTransaction,
    operations: Sequence[Operation],
    source: str,
    evidence: Iterable[str | Observation],
    author: str | None,
    reason: str,
) -> Change:
    snapshot = write.snapshot
    provenance = find_provenance(snapshot, source, evidence)
    if operations and source != "human":
        kill_switches.refuse_if_stopped(snapshot.index.root, kill_switches.WRITES)
    plan = Plan(snapshot)
    notes = apply_all(plan, operations, provenance)
    if all(effect.action == "confirm" for effect in plan.effects):
        return Change(
            "unchanged", reasons=tuple(notes or ["the memory says that already"]), warnings=tuple(write.warnings)
        )
    verdict = Gate(plan).judge(plan.effects, provenance)
    if verdict.replay:
        return Change("unchanged", reasons=verdict.reasons, warnings=tuple(write.warnings))
    built = plan.build()
    message = Message("", reason, source, "edit", origin=provenance.origin)
    if verdict.reasons:
        return _propose(write, operations, plan, verdict.reasons, provenance, message, identity(write, author, source))
    write.warnings += notes
    return commit_plan(write, plan, built, message, identity(write, author, source), journal=bool(provenance.evidence))


def commit_plan(
    write: WriteTransaction,
    plan: Plan,
    built: Built,
    message: Message,
    author: Identity,
    journal: bool,
    also: dict[str, Rewrite] | None = None,
) -> Change:
    """`message` may bring the start of a subject; the rest is made from the plan."""
    summary = describe.subject(plan.effects)
    subject = (
        f"{message.subject}: {summary[:1].lower()}{summary[1:]}"
        if message.subject and summary
        else message.subject or summary
    )
    message = replace(message, subject=subject, wrote=built.wrote, dropped=built.dropped, moved=built.moved)
    marks, asked = _follow_up(plan)
    message = replace(message, consumed=(*message.consumed, *marks))
    commit = write.commit(built.rewrites | (also or {}) | asked, message, author, journal)
    budget = write.snapshot.config.budget
    sizes = [warning for document in built.documents.values() for warning in _size_warnings(document, budget)]
    sizes += _unread_rules(plan)
    shown = describe.visible(describe.targets(plan.effects), write.snapshot.access)
    return Change("applied", commit, warnings=(*write.warnings, *sizes), summary=subject, diff=diff_of(shown))


def _follow_up(plan: Plan) -> tuple[list[str], dict[str, Rewrite]]:
    """The proposals that a change of parent raises, and the marks that they were raised."""
    moved = [
        (e.open.doc, e.before.text.partition(": ")[2], e.fields[0][1])
        for e in plan.effects
        if e.action == "set" and e.key == "parent" and e.before
    ]
    if not moved:
        return [], {}
    queue = ReviewQueue(plan.snapshot)
    marks = [
        m for doc, old, new in moved for m in ask_about_approvals(plan, queue, doc, old, new[0] if new else WORKSPACE)
    ]
    return marks, queue.rewrites()


def _unread_rules(plan: Plan) -> Iterator[str]:
    for entry in (effect.after for effect in plan.effects if effect.action in ("add", "replace") and effect.after):
        if plan.snapshot.config.kind(entry._headings) in RULE_KINDS and (flaw := plan.book.read(entry).flaw):
            yield f"a new line under {entry.section} in {entry.doc} is not understood as a rule: {flaw}"


def _size_warnings(document: Document, budget: int) -> list[str]:
    if len(document.text) > budget and (tokens := estimate_tokens(document.text)) > budget:
        return [f"{document.id} takes about {tokens:,} tokens; a digest of {budget:,} holds only its best lines"]
    return []


def _propose(
    write: WriteTransaction,
    operations: Sequence[Operation],
    plan: Plan,
    reasons: tuple[str, ...],
    provenance: Provenance,
    message: Message,
    author: Identity,
) -> Change:
    queue, access = ReviewQueue(write.snapshot), write.snapshot.access
    proposal = queue.offer(operations, plan.effects, reasons, provenance, author.name, message.reason)
    if proposal is None:
        return Change(
            "unchanged",
            reasons=(*reasons, "a better founded proposal for it is pending"),
            warnings=tuple(write.warnings),
        )
    summary = describe.subject(plan.effects)
    if rewrites := queue.rewrites():
        subject = f"Propose to {summary[:1].lower()}{summary[1:]}"
        write.commit(
            rewrites,
            replace(message, subject=subject, action="propose", target=proposal.id),
            author,
            bool(provenance.evidence),
        )
    question, diff = describe.question(proposal.targets, access), diff_of(describe.visible(proposal.targets, access))
    return Change("proposed", None, proposal.id, question, reasons, tuple(write.warnings), summary, diff)
