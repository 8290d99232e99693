"""Statements that cannot both hold: one key or sentence with two values, or a sentence and its negation."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from brain.markdown.model import Entry
from brain.text.normalize import gist, label, words
from brain.text.terms import NEGATIONS, terms

# Labels that people repeat on purpose.
NOT_KEYS = frozenset(words("note notes nb ps tip todo warning caution example update q a see fyi important http https"))
_DATES = re.compile(r" ?\((?:from|until) [^()]*\)")
# A number before the verb says which thing is meant, as in "Unit 101 has a dog"; one after it is a value.
_VALUE = re.compile(
    r"(.+?\b(?:is|are|has|have|costs?|takes?|opens?|closes?|starts?|ends?|expires?)\b)(.*\d.*)", re.IGNORECASE
)
_NUMBER = re.compile(r"\d[\d,.:/-]*")
_MAX_CHARS = 500


@lru_cache(maxsize=10_000)
def stances(text: str) -> tuple[tuple[str, object], ...]:
    """Each question that the text answers, with its answer."""
    if len(text) > _MAX_CHARS:
        return ()
    text = _DATES.sub("", text)
    said = words(gist(text))
    question = " ".join(
        term for word in said if word not in NEGATIONS and word not in ("do", "does") for term in terms(word)
    )
    found: list[tuple[str, object]] = [("whether " + question, NEGATIONS.isdisjoint(said))] if question else []
    if ":" in text and (key := label(text)) and key not in NOT_KEYS:
        found.append(("which " + key, gist(text)))
    elif value := _VALUE.fullmatch(text):
        found.append(
            (
                "how much " + gist(value[1] + _NUMBER.sub("0", value[2])),
                tuple(n.rstrip(",.") for n in _NUMBER.findall(value[2])),
            )
        )
    return tuple(found)


def contradict(one: str, other: str) -> bool:
    answers = dict(stances(one))
    return any(answers.get(question, answer) != answer for question, answer in stances(other))


def contradictions(entries: Iterable[Entry]) -> dict[str, list[str]]:
    """For each entry of a document that others contradict, their ids. Dated lines that differ in their dates do not."""
    groups: defaultdict[tuple[object, ...], list[tuple[object, str]]] = defaultdict(list)
    for entry in entries:
        # `### Office` and `### Home` each have a phone of their own.
        place: tuple[tuple[str, ...], date | None, date | None] = (
            entry._headings[2:],
            entry.valid_from,
            entry.valid_until,
        )
        for question, answer in stances(entry.text):
            groups[entry.doc, place, question].append((answer, entry.id))
    found: dict[str, list[str]] = {}
    for group in (group[:20] for group in groups.values() if len(group) > 1):
        for answer, id in group:
            if rivals := [other for theirs, other in group if theirs != answer]:
                found[id] = list(dict.fromkeys([*found.get(id, ()), *rivals]))
    return found
