"""Find the later messages that take a statement back, so that a digest never gives the statement alone.

A wrong guess costs only the room of one more true line, so doubt means yes. The cues are English.
"""

import math
import re
from collections import defaultdict
from functools import lru_cache

from brain.index import search
from brain.index.search import Where
from brain.index.view import View
from brain.recall.items import Candidate
from brain.recall.ranking import IMAGINED_LINES
from brain.store.observation import Observation
from brain.text.terms import terms
from brain.text.trust import trust

# What is taken back follows the first kind of cue, and stands anywhere in the clause of the second.
_LEADING = (
    r"(?<!\bam )(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bget )(?<!\bgot )(?<!['\u2019]m )used to|instead of|rather than"
    r"|remove|delete|cancel|drop|scrap|scratch|forget about|disregard|ignore|never ?mind|take (?:that|it) back"
    r"|stopped|quit|gave up|(?:switched|moved|changed|shifted)(?: away| on)? from|changed my mind|was wrong"
)
_ANYWHERE = (
    r"no longer|any ?more|removed|deleted|cancell?ed|dropped|scrapped|called off|finished|completed|correction"
    r"|retract|withdr[ae]wn?"
)
_CUE = re.compile(rf"\b(?:(?P<leading>{_LEADING})|{_ANYWHERE})\b", re.IGNORECASE)
_CUE_TERMS = frozenset(
    terms(
        """used instead rather remove delete cancel drop scrap scratch forget disregard ignore mind nevermind stopped
        quit switched moved changed shifted wrong longer anymore finished completed correction retract withdraw"""
    )
)
_FILLER = _CUE_TERMS | frozenset(terms("actually really please sorry yes no not dont oh ok wait like want need said"))
_CLAUSE_END = re.compile(r"[.!?;,:]\s|\n|\sbut\s")
_POINTS_BACK = re.compile(r"\b(?:that|it|never ?mind)\b", re.IGNORECASE)
# "Don't cancel it" and "I will never quit" take nothing back.
_DENIED = re.compile(r"(?:\bnot|\bnever|n['\u2019]?t) (?:\w+ )?$", re.IGNORECASE)
# To have finished something ends a plan to do it, and nothing else that was said of it.
_DONE = re.compile(r"\b(?:finished|completed)\b", re.IGNORECASE)
_PLAN = re.compile(
    r"\b(?:(?:needs?|ha(?:ve|s)|got|going|wants?) to|plan\w*|must|should|will|remind|to-?do|tasks?|add|schedul\w+)\b",
    re.IGNORECASE,
)
_SPEAKS_OF_SELF = re.compile(r"\b(?:i|my)\b", re.IGNORECASE)
_MAX_CHARS, _MAX_READ, _MAX_EACH = 1000, 200, 3
# The share of the weight of what is taken back that an earlier line must hold.
_HELD_SHARE = 1 / 2
_REASON = "it takes back a match"

Retractions = dict[Candidate, list[Candidate]]


def find_retractions(view: View, where: Where | None, ranked: list[Candidate]) -> Retractions:
    """Map each message among `ranked` to those that take it back, and each of those to its own."""
    said = {c.number: c for c in ranked if not c.doc}
    if not said or where is None:
        return {}
    counts = {term: count for term, (_, count) in search.frequencies(view, sorted(_CUE_TERMS)).items() if term}
    later = where.between(min(said), None).and_("o.source IN ('human', 'record')")
    rows = search.matching(view, "observations", counts, later, _MAX_READ)
    others = (Candidate(row, is_entry=False) for row in rows if row[-1] not in said)
    retracting = [c for c in (*said.values(), *others) if _may_retract(c) and view.may_see(_message(c))]
    if not retracting:
        return {}
    holding: defaultdict[str, list[Candidate]] = defaultdict(list)
    wanted = {term for c in retracting for topic in _taken_back(c.text) for term in topic}
    for candidate in dict.fromkeys((*said.values(), *retracting)):
        for term in wanted.intersection(candidate.terms.split()):
            holding[term].append(candidate)
    frequencies = search.frequencies(view, wanted)
    total = frequencies.pop("")[1]
    weights = {term: math.log((total + IMAGINED_LINES) / max(1, count)) for term, (_, count) in frequencies.items()}
    found: defaultdict[Candidate, dict[Candidate, float]] = defaultdict(dict)
    for new in retracting:
        for topic in _taken_back(new.text):
            shares = _shares(topic, holding, weights) if topic else _just_before(view, new, said)
            for old, share in shares.items():
                if share >= _HELD_SHARE and old.number < new.number and _may_overrule(new, old):
                    found[old][new] = max(share, found[old].get(new, 0))
                    new.why = new.why or ("" if new.score else _REASON)
    return {old: sorted(by, key=lambda c: (-by[c], -c.number))[:_MAX_EACH] for old, by in found.items()}


def chain(retractions: Retractions, statement: Candidate) -> list[Candidate]:
    """List all that must stand in a digest before the statement may, newest first."""
    found: set[Candidate] = set()
    waiting = [statement]
    while waiting:
        fresh = set(retractions.get(waiting.pop(), ())) - found
        found |= fresh
        waiting += fresh
    return sorted(found, key=lambda candidate: -candidate.number)


def _may_retract(candidate: Candidate) -> bool:
    is_likely = len(candidate.text) <= _MAX_CHARS and not _CUE_TERMS.isdisjoint(candidate.terms.split())
    return is_likely and bool(_taken_back(candidate.text))


@lru_cache(maxsize=4000)
def _taken_back(text: str) -> tuple[tuple[str, ...], ...]:
    """List the terms of each thing that a text takes back. For "scratch that" there are none."""
    topics = []
    for clause in _CLAUSE_END.split(text):
        cue = _CUE.search(clause)
        if cue and ("more" in cue[0].lower() or not _DENIED.search(clause[: cue.start()][-30:])):
            part = clause[cue.end() :].partition(" from ")[0] if cue["leading"] else clause
            # `terms` keeps the stop words of a text that has nothing else.
            topic = tuple(sorted(set(terms(f"{part} actually")) - _FILLER))
            if topic or _POINTS_BACK.search(clause):
                topics.append(topic)
    return tuple(topics)


def _shares(
    topic: tuple[str, ...], holding: dict[str, list[Candidate]], weights: dict[str, float]
) -> dict[Candidate, float]:
    """Weigh how much of a topic each line holds. Squaring lets a name outweigh the common words around it."""
    whole = sum(weights[term] ** 2 for term in topic) or 1.0
    shares: defaultdict[Candidate, float] = defaultdict(float)
    for term in topic:
        for candidate in holding.get(term, ()):
            shares[candidate] += weights[term] ** 2 / whole
    return shares


def _just_before(view: View, new: Candidate, said: dict[int, Candidate]) -> dict[Candidate, float]:
    around = search.neighbours(view, new.session, new.number) if new.session else ()
    before = (said[number] for distance, number in around if distance < 0 and number in said)
    return {old: 1.0 for old in before if old.speaker == new.speaker}


def _may_overrule(new: Candidate, old: Candidate) -> bool:
    """No weaker source overrules a stronger, and what people say of themselves leaves others' words standing."""
    newer, older = _message(new), _message(old)
    if trust(newer.origin) < trust(older.origin) or (new.about and old.about and new.about != old.about):
        return False
    if not _PLAN.search(old.text) and _only_finishes(new.text):
        return False
    return new.speaker == old.speaker or older.source == "agent" or not _SPEAKS_OF_SELF.search(new.text)


@lru_cache(maxsize=4000)
def _only_finishes(text: str) -> bool:
    return not _CUE.search(_DONE.sub("", text))


def _message(candidate: Candidate) -> Observation:
    assert isinstance(candidate.source, Observation)
    return candidate.source
