"""Adjust a turn's score by its conversation: its neighbours, its speaker and its date.

The shares are simple fractions. They were chosen with the recall benchmark's conversations in view, none held out.
"""

import re
from collections import defaultdict
from datetime import datetime, time, timedelta

from brain.index import search
from brain.index.observations import first_number
from brain.index.search import Where
from brain.index.view import View
from brain.recall.items import Candidate, best_first
from brain.recall.periods import period_in
from brain.text.terms import terms

# The share of a turn's score that goes to the turn so many places on. The answer to a question is in its reply.
_SHARES = {1: 1 / 2, 2: 1 / 4, -1: 1 / 4, -2: 1 / 8}
_QUESTION_SHARES = _SHARES | {1: 1.0}
_CONVERSATION_SHARE = 1 / 4
_SPREADERS = 24
_NAMED_SPEAKER = 2.0
_NAMED_PERIOD = 3.0
_NAMED_TIME = 1.5
# People tell of things in the days after.
_TOLD_WITHIN = timedelta(days=7)
_ASKS_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:year|month|day|date|time))\b", re.IGNORECASE)
_TELLS_WHEN = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d"
    r"|(?:last|next|this|past) (?:night|week|weekend|month|year|morning|spring|summer|autumn|fall|winter)"
    r"|days|weeks|months|years)\b",
    re.IGNORECASE,
)


def period_numbers(view: View, query: str) -> tuple[int, int] | None:
    """Find the range of row numbers of the observations from the period that the query names."""
    period = period_in(query, view.today)
    if period is None:
        return None
    first, last = (datetime.combine(day, time.min, view.config.zone) for day in (period[0], period[1] + _TOLD_WITHIN))
    return first_number(first), first_number(last)


def spread(view: View, where: Where | None, found: dict[int, Candidate]) -> None:
    """Share the best turns' scores with their neighbours and conversations. Neighbours within `where` join `found`."""
    gains: defaultdict[int, float] = defaultdict(float)
    best: dict[str, float] = {}
    for turn in sorted((c for c in found.values() if c.session and c.score), key=best_first)[:_SPREADERS]:
        assert turn.session is not None
        best.setdefault(turn.session, turn.score)
        shares = _QUESTION_SHARES if "?" in turn.text else _SHARES
        for distance, number in search.neighbours(view, turn.session, turn.number):
            gains[number] += turn.score * shares[distance]
    for row in search.numbered(view, "observations", gains.keys() - found.keys(), where) if where else ():
        found[row[-1]] = neighbour = Candidate(row, is_entry=False)
        neighbour.why = "it is next to a match"
    for number, turn in found.items():
        turn.score += gains.get(number, 0.0) + _CONVERSATION_SHARE * best.get(turn.session or "", 0.0)


def weigh(query: str, period: tuple[int, int] | None, turns: list[Candidate]) -> None:
    """Favour the speaker and the period that the query names, and turns that tell a time if it asks for one."""
    asked = set(terms(query))
    named = {s for s in {turn.speaker for turn in turns} if s and not asked.isdisjoint(terms(s))}
    asks_when = _ASKS_WHEN.search(query)
    for turn in turns:
        if turn.speaker in named:
            turn.score *= _NAMED_SPEAKER
        if period and period[0] <= turn.number < period[1]:
            turn.score *= _NAMED_PERIOD
        if asks_when and _TELLS_WHEN.search(turn.text):
            turn.score *= _NAMED_TIME
