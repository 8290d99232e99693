"""The person's turns, which somebody other than the model has put in the journal."""

from collections.abc import Iterator, Sequence

from brain.agent.prompting import RESULT_CHARS
from brain.index.view import View
from brain.recall.eligibility import Eligibility
from brain.store.observation import Observation

# The more turns there are to quote, the likelier it is that any three words were said at some time.
QUOTABLE = 200
_REVIEWED = 2000
SHOWN_CHARS = 2000


def unwritten(view: View) -> list[list[Observation]]:
    """The turns behind no entry or proposal, newest first, in pages.

    Whether one is pending says nothing here: a consolidation without a model consumes what it cannot read.
    """
    standing = Eligibility(view)
    proposed = {id for proposal in view.proposals() for id in proposal.evidence}
    turns = [
        turn
        for turn in view.observations.human_messages(view.user, _REVIEWED)
        if turn.id not in proposed and not view.entries_from(turn.id) and not standing.objection(turn)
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
