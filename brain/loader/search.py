"""Search: the best lines for a query, with no budget and no layout."""

from itertools import islice

from brain.errors import BrainError
from brain.index.snapshot import Snapshot
from brain.loader.items import Item, best_first
from brain.loader.ranking import Ranker
from brain.loader.standing import Standing


def search(snapshot: Snapshot, query: str, k: int) -> list[Item]:
    if type(k) is not int or k < 1:
        raise BrainError("k must be a whole number, 1 or more")
    while True:
        ranker, standing = Ranker(snapshot, query), Standing(snapshot)
        pool = max(100, 2 * k)
        ranked = sorted((*ranker.entries(pool), *ranker.observations(pool)), key=best_first)
        hits = [c.item(snapshot) for c in islice((c for c in ranked if not standing.objection(c.source)), k)]
        if not snapshot.index.check({hit.doc for hit in hits if hit.doc}):
            return hits
        snapshot.index.rescan()
