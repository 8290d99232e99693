"""Count what the memory holds, how fast it changes, and how much work is waiting."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from brain.index import queries
from brain.index.view import View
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


def stats(view: View) -> Stats:
    index, start = view.index, view.now - timedelta(_DAYS)
    index.rescan()
    counts, written = queries.sizes(index), queries.count_origins(index)
    head = index.head()
    recent = {
        "observations": queries.count_observations(index, start),
        "commits": count_commits(index.git, head, since=start) if head else 0,
        "digests": sum(receipt.kind == "digest" for receipt in read_receipts(index.root, since=start)),
    }
    return Stats(
        **counts,
        proposals=len(view.proposals()),
        origins={"hand": counts["entries"] - sum(written.values()), **written},
        per_day={name: round(number / _DAYS, 2) for name, number in recent.items()},
        oldest_pending=next((observation.at for observation in view.observations.pending(1)), None),
    )
