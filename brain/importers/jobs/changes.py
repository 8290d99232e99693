"""An import's edits to documents, each through the gate as a record."""

from brain.editing.check_guard import CheckGuard
from brain.editing.entries import Superseded
from brain.editing.gate import Gate
from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import effects_of
from brain.editing.review_queue import ReviewQueue
from brain.errors import BrainError
from brain.index.snapshot import Snapshot
from brain.markdown.operations import Create, Operation
from brain.store.git import Identity

AUTHOR = Identity("import", "import@brain.invalid")


class Changes:
    def __init__(self, snapshot: Snapshot, guard: CheckGuard | None = None) -> None:
        self.plan = Plan(snapshot)
        self.queue = ReviewQueue(snapshot)
        self.warnings: list[str] = []
        self._gate = Gate(self.plan, guard=guard)
        self._provenance = Provenance("record", snapshot.now)

    def make(self, operation: Operation, may_ask: bool = True) -> bool:
        """Say whether it changed anything. What the gate holds back becomes a proposal, with `may_ask`."""
        try:
            effects = list(effects_of(self.plan, operation, self._provenance))
        except Superseded:
            return False
        except BrainError as error:
            if isinstance(operation, Create):
                raise
            self.warnings.append(str(error))
            return False
        verdict = self._gate.judge(effects, self._provenance)
        if not verdict.reasons:
            self.plan.apply(effects)
            return any(effect.action != "confirm" for effect in effects)
        if may_ask and not verdict.replay:
            self.queue.offer([operation], effects, verdict.reasons, self._provenance, AUTHOR.name, "")
        return False
