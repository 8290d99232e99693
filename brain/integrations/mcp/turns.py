"""The person's turns, which somebody other than the model has put in the journal."""

from collections.abc import Iterator, Sequence

from brain.agent.prompting import RESULT_CHARS
from brain.index import observations
from brain.index.snapshot import Snapshot
from brain.recall.eligibility import Eligibility
from brain.store.observation import Observation

# The more turns there are to quote, the likelier it is that any three words were said at some time.
_QUOTABLE = 200
_REVIEWED = 2000
SHOWN_CHARS = 2000


def latest(snapshot: Snapshot, most: int = _QUOTABLE) -> list[Observation]:
    """Newest first."""
    query = f"""
        SELECT {observations.COLUMNS} FROM observations o
        WHERE kind = 'message' AND source = 'human' AND (user IS NULL OR user = ?) ORDER BY num DESC LIMIT ?"""
    rows = snapshot.db.run(query, snapshot.access.user, most).fetchall()
    return list(filter(snapshot.may_see, map(observations.from_row, rows)))


def unwritten(snapshot: Snapshot) -> list[list[Observation]]:
    """The turns behind no entry or proposal, newest first, in pages.

    Whether one is pending says nothing here: a consolidation without a model consumes what it cannot read.
    """
    standing = Eligibility(snapshot)
    proposed = {id for proposal in snapshot.proposals() for id in proposal.evidence}
    turns = [
        turn
        for turn in latest(snapshot, _REVIEWED)
        if turn.id not in proposed and not snapshot.entries_from(turn.id) and not standing.objection(turn)
    ]
    return list(_paged(turns))


def _paged(turns: Sequence[Observation]) -> Iterator[list[Observation]]:
    page: list[Observation] = []
    size = 0
    for turn in turns:
        cost = min(len(turn.text), SHOWN_CHARS) + 40
        if size + cost > RESULT_CHARS:
            yield page
            page, size = [], 0
        page.append(turn)
        size += cost
    if page:
        yield page
