"""Whether a line still stands: what expired, was replaced or was removed stays out, with the words behind it."""

from brain.documents.model import Entry
from brain.documents.names import WORKSPACE
from brain.documents.terms import says_again
from brain.documents.text import is_labelled
from brain.index.snapshot import Snapshot
from brain.store.observation import Observation


class Standing:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._overlays: dict[str, list[str]] = {}

    def objection(self, source: Entry | Observation) -> str | None:
        """Why the line may not be recalled, if it may not."""
        return self._against_entry(source) if isinstance(source, Entry) else self._against_observation(source)

    def _against_entry(self, entry: Entry) -> str | None:
        today = self._snapshot.today
        if entry.valid_until and entry.valid_until < today:
            return "expired"
        if entry.valid_from and entry.valid_from > today:
            return "not yet in force"
        if not (entry.valid_from or entry.valid_until) and any(
            is_labelled(entry.text, k) for k in self._keys_over(entry.doc)
        ):
            return "a dated entry lies over it"
        return None

    def _keys_over(self, doc: str) -> list[str]:
        """The keys of the document's dated entries that are in force."""
        if doc not in self._overlays:
            query = """
                SELECT c.key FROM documents d JOIN entries e ON e.num BETWEEN d.num << 21 AND ((d.num + 1) << 21) - 1
                JOIN claims c ON c.id = e.id WHERE d.id = ?1 AND coalesce(e.valid_from, e.valid_until) IS NOT NULL
                AND ?2 BETWEEN coalesce(e.valid_from, ?2) AND coalesce(e.valid_until, ?2) AND c.key IS NOT NULL"""
            self._overlays[doc] = self._snapshot.db.column(query, doc, self._snapshot.today.isoformat())
        return self._overlays[doc]

    def _against_observation(self, observation: Observation) -> str | None:
        snapshot = self._snapshot
        if not snapshot.may_see(observation):
            return "hidden"
        query = "SELECT entry FROM citations JOIN claims ON id = entry WHERE observation = ?"
        for id in snapshot.db.column(query, observation.id):
            entry = snapshot.entry(id)
            if entry is None or self._against_entry(entry):
                return "the entry made from it is gone"
        if observation.is_claim:
            subjects = snapshot.names.matching(observation.about or WORKSPACE)
            if any(says_again(r.text, observation.text) for d in subjects for r in snapshot.removals(d.id)):
                return "a person removed this"
        return None
