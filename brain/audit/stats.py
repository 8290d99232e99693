"""How much the memory holds, and how much work is waiting."""

from dataclasses import dataclass

from brain.index.snapshot import Snapshot


@dataclass(frozen=True)
class Stats:
    """`pending` counts the observations that await consolidation, `proposals` the edits that await a person."""

    documents: int
    entries: int
    observations: int
    pending: int
    proposals: int


def stats(snapshot: Snapshot) -> Stats:
    snapshot.index.rescan()
    counts = {
        table: snapshot.db.value(f"SELECT count(*) FROM {table}")
        for table in ("documents", "entries", "observations", "pending")
    }
    return Stats(**counts, proposals=len(snapshot.proposals()))
