"""Find what an edit rests on. The caller's code states it; text and models never do."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from brain.errors import BrainError, NotFound
from brain.index.view import View
from brain.store.observation import SOURCES, Observation
from brain.text.trust import ORIGINS


@dataclass(frozen=True)
class Provenance:
    origin: str
    at: datetime
    evidence: tuple[Observation, ...] = ()
    # A person has said yes, so the gate has nothing to ask.
    approved: bool = False

    @property
    def is_final(self) -> bool:
        return self.approved or self.origin == "hand"

    def is_copy(self, text: str) -> bool:
        """Tell whether a text is a record's or a person's own, passed on by an import or as a declared fact."""
        if not self.evidence:
            return self.origin == "record"
        return self.origin in ("stated", "record") and any(o._is_claim and o.text in text for o in self.evidence)

    @property
    def evidence_ids(self) -> tuple[str, ...]:
        return tuple(observation.id for observation in self.evidence)

    @property
    def is_sensitive(self) -> bool:
        return any(o.sensitivity == "sensitive" or "sensitive" in o.tags for o in self.evidence)


def find_provenance(view: View, source: str, evidence: Iterable[str | Observation]) -> Provenance:
    """Look up an edit's evidence. The edit has the trust of the weakest."""
    if source not in SOURCES:
        raise BrainError(f"{source!r} is not a source", f"use one of {', '.join(SOURCES)}")
    cited = {}
    for given in [evidence] if isinstance(evidence, str | Observation) else evidence:
        id = given.id if isinstance(given, Observation) else str(given)
        observation = view.unfiltered.observations.get(id)
        if observation is None or not view.sees_user(observation.user):
            raise NotFound(f"there is no observation {id[:80]!r}", "evidence is a list of ids that `observe` returned")
        cited[id] = observation
    origins = [observation.origin for observation in cited.values()]
    if source == "human":
        origins = ["hand"]
    elif source != "agent" or not origins:
        origins.append("inferred" if source == "agent" else source)
    at = max((observation.at for observation in cited.values()), default=view.now)
    return Provenance(min(origins, key=ORIGINS.index), at, tuple(cited.values()))
