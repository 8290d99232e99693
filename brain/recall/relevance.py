"""Leave out the matches that are not worth their tokens, however much of the budget is free."""

import re
from itertools import islice

from brain.index.view import View
from brain.recall.conversation import ASKS_OF_AGENT, named_speakers
from brain.recall.eligibility import Eligibility
from brain.recall.excerpts import LONG_LINE
from brain.recall.items import Candidate
from brain.recall.ranking import Ranker
from brain.recall.scope import Scope

REASON = "it is a weak match"
_SHARE_OF_BEST = 1 / 5
# Shares of the query. Below the first, a match is chance. Below the second, one shared word may be.
_FAIR_COVER, _GOOD_COVER = 0.15, 1 / 3
_DOUBTFUL_LINES = 2
_ASKS_OF_OWN_PAST = re.compile(r"\b(?:my|our|(?:did|have|had|am|was|were) (?:i|we|you))\b", re.IGNORECASE)
_MAX_READ_FOR_NAMES = 20


def weak_matches(
    view: View, scope: Scope, ranker: Ranker, ranked: list[Candidate], eligibility: Eligibility
) -> list[Candidate]:
    """List the matches to leave out. A line of a document in play needs no match, and is never among them."""
    matches = [candidate for candidate in ranked if candidate.score]

    def stands(candidate: Candidate) -> bool:
        # A line that cannot be given must not set the bar for those that can.
        return not eligibility.objection(candidate.source)

    if not ranker.query.strip():
        return []
    named = named_speakers(ranker.query, matches)
    # A query that names a speaker or a document is about this memory, in whatever words it asks.
    is_addressed = bool(scope.subjects) or any(c.speaker in named and stands(c) for c in matches)
    asks_of_past = _ASKS_OF_OWN_PAST.search(ranker.query) or ASKS_OF_AGENT.search(ranker.query)
    needed = 0 if is_addressed else _FAIR_COVER if asks_of_past else _GOOD_COVER
    if any(ranker.is_about_query(c, needed) and stands(c) for c in matches):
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
    if scope.named:
        said = islice((c for c in matches if not c.doc and c not in kept), _MAX_READ_FOR_NAMES)
        kept.update([c for c in said if not scope.named.isdisjoint(_subjects(view, c))])
    return [c for c in matches if c not in kept and c.doc not in scope.documents]


def _subjects(view: View, message: Candidate) -> set[str | None]:
    about = view.names.matching(message.about) if message.about else []
    return {*(listing.id for listing in about), *(mention.doc for mention in view.names.mentions(message.text))}
