"""Find the later messages that take a statement back, so that a digest never gives the statement alone.

A wrong guess costs only the room of one more true line, so doubt means yes. The cues are English.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from brain.index import search
from brain.index.search import Where
from brain.index.view import View
from brain.recall.items import Candidate
from brain.recall.ranking import IMAGINED_LINES
from brain.store.observation import Observation
from brain.text.memo import memoized
from brain.text.statements import ANSWER, OBJECTION
from brain.text.terms import terms
from brain.text.trust import trust

# What is taken back follows the first kind of cue, and stands anywhere in the clause of the second.
_LEADING = (
    r"(?<!\bam )(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bget )(?<!\bgot )(?<!['\u2019]m )used to|instead of|rather than"
    r"|remove|delete|cancel|drop|scrap|scratch|forget about|disregard|ignore|never ?mind|take (?:that|it) back"
    r"|stopped|quit|gave up|(?:switched|moved|changed|shifted)(?: away| on)? from|changed my mind|was wrong"
    r"|^\W*(?:please |just )?forget|decided (?:against|not to)|ditched|lied about"
    r"|(?:(?<=\bi )|(?<=\bwe ))(?:left|sold)(?! an? )|^not(?= \w+(?: \w+)?\W*$)"
)
_ANYWHERE = (
    r"no longer|any ?more|removed|deleted|cancell?ed|dropped|scrapped|called off|finished|completed|correction"
    r"|retract|withdr[ae]wn?|fell through|(?:is|are) off(?=\W*$)|off (?:the|my|our) (?:\w+ )?list"
    r"|take(?= (?:\w+ ){1,3}off\W*$)"
)
_CUE = re.compile(rf"\b(?:(?P<leading>{_LEADING})|{_ANYWHERE})\b", re.IGNORECASE)
_CUE_TERMS = frozenset(
    terms(
        """used instead rather remove delete cancel drop scrap scratch forget disregard ignore mind nevermind stopped
        quit switched moved changed shifted wrong longer anymore finished completed correction retract withdraw
        against ditched lied meant fell off gave left sold"""
    )
)
_FILLER = _CUE_TERMS | frozenset(
    terms("actually really please sorry yes no not dont oh ok wait like want need said list idea thing take")
)
_CLAUSE_END = re.compile(r"[.!?;,:]\s|\n|\s(?:but|because|since|[-\u2013\u2014])\s")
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


class Retractions:
    """Answers for one digest, and looks only at the statements that are about to be taken."""

    def __init__(self, view: View, where: Where | None, ranked: Iterable[Candidate]) -> None:
        self._view = view
        self._where = where
        self._said = {c.number: c for c in ranked if not c.doc}
        self._weights: dict[str, float] = {}

    def chain(self, statement: Candidate) -> list[Candidate]:
        """List all that must stand in a digest before the statement may, newest first."""
        found: set[Candidate] = set()
        waiting = [] if statement.doc else [statement]
        while waiting:
            fresh = set(self._of(waiting.pop())) - found
            found |= fresh
            waiting += fresh
        return sorted(found, key=lambda candidate: -candidate.number)

    def _of(self, old: Candidate) -> list[Candidate]:
        held, by_term = set(old.terms.split()), self._by_term
        later = {pair for term in by_term.keys() & {*held, ""} for pair in by_term[term] if old.number < pair[0]}
        self._weigh({term for _, topic in later for term in topic})
        shares: dict[int, float] = {}
        for number, topic in later:
            share = self._share(topic, held) if topic else float(self._is_just_before(old, self._line(number)))
            if share >= _HELD_SHARE:
                shares[number] = max(share, shares.get(number, 0))
        likely = filter(None, map(self._line, sorted(shares, key=lambda number: (-shares[number], -number))))
        sound = (new for new in likely if _may_overrule(new, old) and self._view.may_see(_message(new)))
        found = list(islice(sound, _MAX_EACH))
        for new in found:
            new.why = new.why or ("" if new.score else _REASON)
        return found

    @cached_property
    def _by_term(self) -> dict[str, list[tuple[int, tuple[str, ...]]]]:
        """File each retraction's number under the terms of what it takes back, and "scratch that" under no term."""
        view, said = self._view, self._said
        if not said or self._where is None:
            return {}
        counts = {term: count for term, (_, count) in search.frequencies(view, _CUE_TERMS).items() if term}
        later = self._where.between(min(said), None).and_("o.source IN ('human', 'record')")
        others = search.matching_numbers(view, "observations", counts, later, _MAX_READ) - said.keys()
        lines = [(c.number, c.text, c.terms) for c in said.values()] + search.said(view, others, _MAX_CHARS)
        found = defaultdict(list)
        for number, text, held in lines:
            if len(text) <= _MAX_CHARS and (not _CUE_TERMS.isdisjoint(held.split()) or OBJECTION.match(text)):
                for topic in _taken_back(text):
                    for term in topic or ("",):
                        found[term].append((number, topic))
        return found

    def _line(self, number: int) -> Candidate | None:
        """Read a retraction's whole row. Few are ever wanted, and another process may have pruned one."""
        if number not in self._said:
            for row in search.numbered(self._view, "observations", [number]):
                self._said[number] = Candidate(row, is_entry=False)
        return self._said.get(number)

    def _weigh(self, wanted: set[str]) -> None:
        """Squaring lets a name outweigh the common words around it."""
        if unknown := wanted - self._weights.keys():
            counts = search.frequencies(self._view, unknown)
            total = counts.pop("")[1] + IMAGINED_LINES
            self._weights |= {term: math.log(total / max(1, count)) ** 2 for term, (_, count) in counts.items()}

    def _share(self, topic: tuple[str, ...], held: set[str]) -> float:
        """Weigh how much of a topic a line holds."""
        weight = self._weights.__getitem__
        return sum(map(weight, filter(held.__contains__, topic))) / (sum(map(weight, topic)) or 1.0)

    def _is_just_before(self, old: Candidate, new: Candidate | None) -> bool:
        if not new or not new.session or new.session != old.session:
            return False
        before = [number for far, number in search.neighbours(self._view, new.session, new.number) if far < 0]
        if before[:1] == [old.number]:
            return new.speaker == old.speaker or bool(OBJECTION.match(new.text))
        # One's own words are taken back across another's reply, unless it is that reply which gets the "no".
        between = self._line(before[0]) if before[1:] == [old.number] else None
        return bool(between and between.speaker != new.speaker == old.speaker and not ANSWER.match(new.text))


@memoized
def _taken_back(text: str) -> tuple[tuple[str, ...], ...]:
    """List the terms of each thing that a text takes back. For "scratch that" there are none."""
    topics: list[tuple[str, ...]] = [()] if OBJECTION.match(text) else []
    clauses = _CLAUSE_END.split(text)
    for place, clause in enumerate(clauses):
        cue = _CUE.search(clause)
        if cue and ("more" in cue[0].lower() or not _DENIED.search(clause[: cue.start()][-30:])):
            topic = _topic(clause[cue.end() :].partition(" from ")[0] if cue["leading"] else clause)
            if topic or _POINTS_BACK.search(clause):
                topics.append(topic)
            # In "Kyoto? Cancelled." the clause beside the cue names it.
            if not topic and clauses[1:] and (beside := _topic(clauses[place - 1 if place else 1])):
                topics.append(beside)
    return tuple(dict.fromkeys(topics))


def _topic(part: str) -> tuple[str, ...]:
    # `terms` keeps the stop words of a text that has nothing else.
    return tuple(sorted(set(terms(f"{part} actually")) - _FILLER))


def _may_overrule(new: Candidate, old: Candidate) -> bool:
    """No weaker source overrules a stronger, and what people say of themselves leaves others' words standing."""
    newer, older = _message(new), _message(old)
    if trust(newer.origin) < trust(older.origin) or (new.about and old.about and new.about != old.about):
        return False
    if not _PLAN.search(old.text) and _only_finishes(new.text):
        return False
    return new.speaker == old.speaker or older.source == "agent" or not _SPEAKS_OF_SELF.search(new.text)


@memoized
def _only_finishes(text: str) -> bool:
    return bool(_DONE.search(text)) and not _CUE.search(_DONE.sub("", text))


def _message(candidate: Candidate) -> Observation:
    assert isinstance(candidate.source, Observation)
    return candidate.source
