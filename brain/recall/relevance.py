"""Leave out the matches that are not worth their tokens, however much of the budget is free."""

from collections.abc import Container

from brain.recall.eligibility import Eligibility
from brain.recall.excerpts import LONG_LINE
from brain.recall.items import Candidate
from brain.recall.ranking import Ranker

REASON = "it is a weak match"
_SHARE_OF_BEST = 1 / 5
# Shares of the query. Below the first, a match is chance. Below the second, one shared word may be.
_FAIR_COVER, _GOOD_COVER = 0.15, 1 / 3
_DOUBTFUL_LINES = 2


def weak_matches(
    ranker: Ranker, ranked: list[Candidate], eligibility: Eligibility, in_play: Container[str]
) -> list[Candidate]:
    """List the matches to leave out. A line of a document in play needs no match, and is never among them."""
    matches = [candidate for candidate in ranked if candidate.score]

    def stands(candidate: Candidate) -> bool:
        # A line that cannot be given must not set the bar for those that can.
        return not eligibility.objection(candidate.source)

    if ranker.is_open_ended:
        return []
    if any(ranker.is_about_query(c, _GOOD_COVER) and stands(c) for c in matches):
        kept: set[Candidate] = set()
        # A conversation multiplies the scores of its turns, so entries have a bar of their own.
        for group in ([c for c in matches if c.doc], [c for c in matches if not c.doc]):
            if best := next(filter(stands, group), None):
                kept.update(c for c in group if c.score >= best.score * _SHARE_OF_BEST)
                # Length drags a score down, though one passage may be the best match of all.
                bar = max(_GOOD_COVER, ranker.cover(best))
                kept.update(c for c in group if len(c.text) >= LONG_LINE and ranker.cover(c) > bar)
    else:
        fair = [c for c in matches if ranker.cover(c) >= _FAIR_COVER and stands(c)]
        kept = {*[c for c in fair if c.doc][:_DOUBTFUL_LINES], *[c for c in fair if not c.doc][:_DOUBTFUL_LINES]}
    return [c for c in matches if c not in kept and (c.doc or "") not in in_play]
