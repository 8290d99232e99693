"""An import's edits to documents, each through the gate as a record."""

from brain.editing.changeset import Changeset
from brain.editing.entries import Superseded
from brain.editing.provenance import Provenance
from brain.editing.resolve import effects_of
from brain.errors import BrainError
from brain.markdown.operations import Create, Operation
from brain.store.git import Identity

AUTHOR = Identity("import", "import@brain.invalid")


class Changes:
    """Submits an import's operations to a changeset, and keeps the warnings."""

    def __init__(self, changeset: Changeset) -> None:
        self.plan = changeset.plan
        self.warnings: list[str] = []
        self._changeset = changeset
        self._provenance = Provenance("record", self.plan.view.now)

    def make(self, operation: Operation, may_ask: bool = True, doubts: tuple[str, ...] = ()) -> bool:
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
        decision = self._changeset.submit(effects, self._provenance, [operation] if may_ask else [], doubts)
        return decision.outcome == "applied"
