"""Collect all that one commit changes in the documents and in the review queue.

Every writer of documents takes the same three steps here: submit changes to the gate, build the new files, and commit.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from brain.editing import describe
from brain.editing.check_guard import BatchGuard, CheckGuard
from brain.editing.clearing import clearing_for, offer_clearing
from brain.editing.gate import Gate
from brain.editing.plan import Built, Effect, Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.editing.review_queue import CLEARS, ReviewQueue
from brain.editing.writer import WriteTransaction
from brain.index import queries
from brain.index.snapshot import Removal
from brain.index.view import View
from brain.markdown.operations import Operation
from brain.store import kill_switches
from brain.store.commits import Message
from brain.store.git import Identity
from brain.store.observation import Observation
from brain.store.proposals import Proposal
from brain.store.transaction import Rewrite

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Decision:
    """What became of one change.

    It is `dropped` if it repeats what a person removed, and `withheld` if it needs a person and nobody was asked.
    """

    outcome: Literal["applied", "unchanged", "proposed", "withheld", "dropped"]
    reasons: tuple[str, ...] = ()
    proposal: Proposal | None = None
    effects: Sequence[Effect] = field(default=(), repr=False)


class Changeset:
    """Collects the changes that the gate lets through in `plan`, and those that wait for a person in `queue`."""

    def __init__(
        self, view: View, author: Identity, guard: CheckGuard | None = None, uncommitted: Sequence[Removal] = ()
    ) -> None:
        self.plan = Plan(view)
        self.gate = Gate(self.plan, uncommitted, guard)
        self.queue = ReviewQueue(view)
        self.author = author
        # The ids of the observations that the commit consumes, and the marks of questions that are asked only once.
        self.consumed: list[str] = []
        self._read: list[str] = []

    def submit(
        self,
        effects: Sequence[Effect],
        provenance: Provenance,
        propose: Sequence[Operation] = (),
        doubts: tuple[str, ...] = (),
    ) -> Decision:
        """Judge one change of many, and add it to the plan if it passes.

        If the gate objects, or the caller has `doubts`, the operations in `propose` go to a person.
        """
        decision = self._decide(effects, provenance, propose, doubts, "")
        if decision.outcome in ("applied", "unchanged"):
            self.plan.apply(effects)
        return decision

    def submit_together(self, operations: Sequence[Operation], provenance: Provenance, reason: str) -> Decision:
        """Judge the operations of one edit, each of which may build on the last. All pass, or none."""
        notes = apply_all(self.plan, operations, provenance)
        decision = self._decide(self.plan.effects, provenance, operations, (), reason)
        if decision.outcome == "proposed":
            self.plan.build()  # What cannot be written is not worth asking about.
        if decision.outcome != "applied":
            self.plan = Plan(self.plan.view)
        return replace(decision, reasons=decision.reasons or tuple(notes))

    def _decide(
        self,
        effects: Sequence[Effect],
        provenance: Provenance,
        propose: Sequence[Operation],
        doubts: tuple[str, ...],
        reason: str,
    ) -> Decision:
        # A confirmation without a claim makes the line a person's, which is a change.
        if all(effect.action == "confirm" and effect.claim for effect in effects):
            return Decision("unchanged")
        verdict = self.gate.judge(effects, provenance)
        if verdict.replay:
            return Decision("dropped", verdict.reasons)
        if not (reasons := verdict.reasons + doubts):
            return Decision("applied", effects=effects)
        if not propose:
            return Decision("withheld", reasons)
        operations, cleared = clearing_for(self.plan, effects, provenance)
        offered = [*propose, *operations], [*effects, *cleared], (*reasons, CLEARS) if cleared else reasons
        if proposal := self.queue.offer(*offered, provenance, self.author.name, reason):
            self.mark_read(provenance.evidence)
            return Decision("proposed", reasons, proposal, effects)
        return Decision("withheld", (*reasons, "a better founded proposal for it is pending"))

    def mark_read(self, evidence: Iterable[Observation]) -> None:
        """Record that these messages have been filed, or put to a person, so that they leave the inbox."""
        marks = (f"read:{observation.id}" for observation in evidence if observation.kind == "message")
        self._read += [mark for mark in marks if not queries.was_consumed(self.plan.view.index, mark)]

    def build(self, is_approved: bool = False) -> Built:
        """Work out the new files, and offer to clear the older lines that leave a new rule without effect."""
        built = self.plan.build()
        self.consumed += offer_clearing(self.plan, built.documents, self.queue, is_approved)
        return built

    def commit(
        self,
        write: WriteTransaction,
        built: Built,
        message: Message,
        journal: bool = False,
        also: Mapping[str, Rewrite] | None = None,
    ) -> str | None:
        """Commit it, with the files in `also`. Return `None` if there is nothing to commit.

        While machine writes are frozen, only a person's changeset gets past this, even an empty one.
        """
        if message.source != "human":
            kill_switches.refuse_if_stopped(write.view.index.root, kill_switches.WRITES)
        rewrites = {**built.rewrites, **self.queue.rewrites(), **(also or {})}
        consumed = tuple(dict.fromkeys((*self.consumed, *self._read)))
        if not (rewrites or consumed or built.wrote or built.dropped):
            return None
        claims = replace(message, wrote=built.wrote, dropped=built.dropped, moved=built.moved)
        return write.commit(rewrites, replace(claims, consumed=consumed), self.author, journal)

    def subject(self, title: str) -> str:
        """Make a commit's subject: the title, and then what the plan does."""
        summary = describe.subject(self.plan.effects)
        return f"{title}: {summary[:1].lower()}{summary[1:]}" if title and summary else title or summary


def plan_batch(
    view: View, author: Identity, fill: Callable[[Changeset], _Result], uncommitted: Sequence[Removal] = ()
) -> tuple[Changeset, Built, _Result]:
    """Fill a changeset with many changes, and again without any that is found to break one of `checks.yaml`."""
    guard = BatchGuard(view)
    while True:
        changes = Changeset(view, author, guard, uncommitted)
        result = fill(changes)
        built = changes.build()
        if not guard.finds_fault(changes.plan):
            return changes, built, result
