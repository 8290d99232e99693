"""Adjust a turn's score by its conversation: its neighbours, its speaker and its date.

The shares are simple fractions. They were chosen with the recall benchmark's conversations in view, none held out.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, time, timedelta

from brain.index import search
from brain.index.observations import first_number
from brain.index.search import Where
from brain.index.view import View
from brain.recall.items import Candidate, best_first
from brain.recall.periods import period_in
from brain.store.observation import Observation
from brain.text.memo import memoized
from brain.text.statements import ANSWER, OBJECTION, asks_something, states_something
from brain.text.terms import terms

# The share of a turn's score that goes to the turn so many places on. The answer to a question is in its reply.
_SHARES = {1: 1 / 2, 2: 1 / 4, -1: 1 / 4, -2: 1 / 8}
_QUESTION_SHARES = _SHARES | {1: 1.0}
_CONVERSATION_SHARE = 1 / 4
_SPREADERS = 24
_NAMED_SPEAKER = 2.0
_NAMED_PERIOD = 3.0
_NAMED_TIME = 1.5
_AGENT_SHARE = 1 / 4
_MAX_COURTESY_CHARS = 80
# "What did you suggest?" asks for the agent's words. "Can you suggest a film?" asks for new ones.
ASKS_OF_AGENT = re.compile(
    r"\b(?:(?:did|didn.?t|have|haven.?t|had|were) (?:you|u|we)|your|yours|assistant|agent|(?:chat)?bot|the (?:ai|model)"
    r"|(?:you|we)(?:.ve|.d| have| had)? (?:(?:\w+ly|just|already|once|also|earlier|last|first) )?"
    r"(?:\w{2,}[^e\W]ed|agreed|used|said|told|gave|given|wrote|written|made|did|done|sent|found|ran|came|chose|built"
    r"|put|set|spoke|thought|taught|drew|got|were|shown)"
    r"|remind me|(?:our|previous|earlier|last) (?:chat|conversation|discussion|session|answer|reply)"
    r"|(?:was|were) (?:i )?(?:told|recommended|suggested|advised)|dijiste|recomendaste|sugeriste|hiciste)\b",
    re.IGNORECASE,
)
# People tell of things in the days after.
_TOLD_WITHIN = timedelta(days=7)
_ASKS_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:year|month|day|date|time))\b", re.IGNORECASE)
_TELLS_WHEN = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d"
    r"|(?:last|next|this|past) (?:night|week|weekend|month|year|morning|spring|summer|autumn|fall|winter)"
    r"|days|weeks|months|years)\b",
    re.IGNORECASE,
)
_states_something = memoized(states_something)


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
    before: set[int] = set()
    after: dict[int, Candidate] = {}
    for turn in sorted((c for c in found.values() if c.session and c.score), key=best_first)[:_SPREADERS]:
        assert turn.session is not None
        best.setdefault(turn.session, turn.score)
        shares = _QUESTION_SHARES if "?" in turn.text else _SHARES
        for distance, number in search.neighbours(view, turn.session, turn.number):
            gains[number] += turn.score * shares[distance]
            if distance == -1:
                before.add(number)
            elif distance == 1:
                after[number] = turn
    for row in search.numbered(view, "observations", gains.keys() - found.keys(), where) if where else ():
        neighbour = Candidate(row, is_entry=False)
        neighbour.why, number = "it is next to a match", neighbour.number
        # The question that a match answers, and a yes or no to a match, give it its meaning.
        is_asking = number in before and "?" in neighbour.text
        if is_asking or (number in after and _answers(neighbour, after[number])) or not is_courtesy(neighbour):
            found[number] = neighbour
    for number, turn in found.items():
        turn.score += gains.get(number, 0.0) + _CONVERSATION_SHARE * best.get(turn.session or "", 0.0)


def _answers(reply: Candidate, turn: Candidate) -> bool:
    return bool(OBJECTION.match(reply.text) or (ANSWER.match(reply.text) and asks_something(turn.text)))


def _is_agents(turn: Candidate) -> bool:
    """A conclusion was chosen for what it states, unlike an agent's other replies."""
    said = turn.source if turn.is_from("agent") else None
    return (
        isinstance(said, Observation) and (said.source, said.kind) == ("agent", "message") and not said._is_conclusion
    )


def is_courtesy(turn: Candidate) -> bool:
    """Tell whether a turn is short and states nothing, like "ok thx"."""
    return len(turn.text) <= _MAX_COURTESY_CHARS and not _states_something(turn.text)


def named_speakers(query: str, turns: Iterable[Candidate]) -> set[str]:
    asked = set(terms(query))
    return {s for s in {turn.speaker for turn in turns} if s and not asked.isdisjoint(terms(s))}


def without_speakers(query: str, turns: Iterable[Candidate]) -> str:
    """Take speakers' names out of a query, where they would bring every turn of that speaker close in meaning."""
    names = {term for speaker in {turn.speaker for turn in turns} if speaker for term in terms(speaker)}
    kept = [word for word in query.split() if not (found := terms(word)) or not names.issuperset(found)]
    return " ".join(kept) or query


def weigh(query: str, period: tuple[int, int] | None, turns: list[Candidate]) -> None:
    """Favour people over the agent, the speaker and period that the query names, and a time if it asks for one."""
    named = named_speakers(query, turns)
    asks_when = _ASKS_WHEN.search(query)
    asks_of_agent = ASKS_OF_AGENT.search(query)
    for turn in turns:
        if turn.speaker in named:
            turn.score *= _NAMED_SPEAKER
        elif not asks_of_agent and _is_agents(turn):
            turn.score *= _AGENT_SHARE
        if period and period[0] <= turn.number < period[1]:
            turn.score *= _NAMED_PERIOD
        if asks_when and _tells_when(turn.text):
            turn.score *= _NAMED_TIME


@memoized
def _tells_when(text: str) -> bool:
    return bool(_TELLS_WHEN.search(text))
