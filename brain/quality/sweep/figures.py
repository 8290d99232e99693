"""Read the numbers and dates of a sentence, each with its unit and what it is said of. The grammar is English."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from brain.text.dates import ENGLISH_MONTH, ORDINAL, split_day
from brain.text.normalize import plain, without_tags, words
from brain.text.terms import is_past, terms
from brain.text.wordlists import FIGURE_FILLER, MONTHS, NEGATIONS, STOP_WORDS

_MONTH = "|".join([ENGLISH_MONTH, *" ".join(MONTHS).split()])
# Each unit in terms of the one that it can be compared in.
_UNITS = {
    "minute": ("minute", 1),
    "hour": ("minute", 60),
    "day": ("day", 1),
    "week": ("day", 7),
    "month": ("month", 1),
    "year": ("month", 12),
    "percent": ("%", 1),
    "%": ("%", 1),
    "dollar": ("$", 1),
}
_NUMBER = r"\d{1,15}(?:,\d{3})*(?:\.\d+)?"
_FIGURE = re.compile(
    rf"""(?<![\w./:-])(?:
        (?P<date>\d{{4}}-\d\d-\d\d|(?:{ORDINAL}\ (?:{_MONTH})|(?:{_MONTH})\ {ORDINAL}),?\ \d{{4}})
      | net[ -]?(?P<net>\d{{1,3}})(?:\ days)?
      | (?P<sign>[$€£])\ ?(?P<money>{_NUMBER})(?P<thousands>k)?
      | (?P<amount>{_NUMBER})[ -]?(?:(?:business|calendar|working)\ )?(?P<unit>{"|".join(_UNITS)})s?
      | (?:(?<=\bis\ )|(?<=\bare\ )|(?<=\bnow\ )|(?<=:\ ))(?P<bare>\d(?:[\d,.:/-]*\d)?)
    )(?!\w)""",
    re.VERBOSE,
)
_CLAUSE_END = re.compile(r"[.;!?](?:\s+|$)|,? (?:and|but) | - ")
_NOT_SAID = re.compile(
    r"\((?:from|until) [^()]*\)|^.{0,60}?\b(?:says|said|states|confirmed)\b|\bfrom \S+(?: \S+)? (?=to \$?\d)"
)
# A sentence in the past tells of an event, which a later one does not undo; unless the event set the value.
_SETTING = frozenset(words("changed raised increased extended reduced lowered agreed amended updated revised"))
_FILLER = frozenset(terms(" ".join(FIGURE_FILLER | _SETTING)))
_SYNONYMS = {"pay": "payment"}


@dataclass(frozen=True)
class Figure:
    unit: str
    values: frozenset[object]
    topic: frozenset[str]


def figures(text: str, subject: frozenset[str]) -> list[Figure]:
    """`subject` has the terms of the name of what the text is about, which tell nothing of the topic."""
    clauses = _CLAUSE_END.split(without_tags(plain(text)).lower()) if any(map(str.isdigit, text)) else []
    return [figure for clause in clauses for figure in _in_clause(_NOT_SAID.sub("", clause), subject)]


def _in_clause(clause: str, subject: frozenset[str]) -> Iterator[Figure]:
    found = list(_FIGURE.finditer(clause))
    said = words(_FIGURE.sub(" ", clause))
    if not found or not NEGATIONS.isdisjoint(said) or _tells_of_an_event(words(clause[: found[0].start()])):
        return
    telling = " ".join(word for word in said if word not in STOP_WORDS)
    topic = {_SYNONYMS.get(term, term) for term in terms(telling)} - subject - _FILLER
    topic |= {"term"} if any(match["net"] for match in found) else set()
    read = list(map(_value, found))
    for unit in dict(read) if topic else ():
        yield Figure(unit, frozenset(value for its, value in read if its == unit), frozenset(topic))


def _tells_of_an_event(opening: list[str]) -> bool:
    is_present = not {"is", "are", "be"}.isdisjoint(opening)
    return not is_present and _SETTING.isdisjoint(opening) and any(map(is_past, opening))


def _value(match: re.Match[str]) -> tuple[str, object]:
    if match["date"]:
        return "date", split_day(match["date"])[0]
    if match["net"]:
        return "day", Decimal(match["net"])
    if match["money"]:
        return match["sign"], Decimal(match["money"].replace(",", "")) * (1000 if match["thousands"] else 1)
    if match["amount"]:
        unit, factor = _UNITS[match["unit"]]
        return unit, Decimal(match["amount"].replace(",", "")) * factor
    return "", match["bare"].replace(",", "")
