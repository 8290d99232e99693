"""Count what the memory holds, how fast it changes, and how much work is waiting."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from brain.index.observations import first_number
from brain.index.snapshot import Snapshot
from brain.store.log import count_commits
from brain.store.receipts import read_receipts

_DAYS = 7


@dataclass(frozen=True)
class Stats:
    """A workspace's counts: `pending` observations await consolidation, and `proposals` await a person.

    `per_day` is over the last seven days.
    """

    documents: int
    entries: int
    observations: int
    pending: int
    proposals: int
    origins: Mapping[str, int]
    per_day: Mapping[str, float]
    oldest_pending: datetime | None


def stats(snapshot: Snapshot) -> Stats:
    db, index, start = snapshot.db, snapshot.index, snapshot.now - timedelta(_DAYS)
    index.rescan()
    counts = {
        table: db.value(f"SELECT count(*) FROM {table}")
        for table in ("documents", "entries", "observations", "pending")
    }
    written = dict(db.run("SELECT origin, count(*) FROM claims JOIN entries USING (id) WHERE live GROUP BY origin"))
    head = index.head()
    recent = {
        "observations": db.value("SELECT count(*) FROM observations WHERE num >= ?", first_number(start)),
        "commits": count_commits(index.git, head, since=start) if head else 0,
        "digests": sum(receipt.kind == "digest" for receipt in read_receipts(index.root, since=start)),
    }
    return Stats(
        **counts,
        proposals=len(snapshot.proposals()),
        origins={"hand": counts["entries"] - sum(written.values()), **written},
        per_day={name: round(number / _DAYS, 2) for name, number in recent.items()},
        oldest_pending=next((observation.at for observation in snapshot.pending()), None),
    )
