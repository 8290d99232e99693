"""Find which statements cannot both hold, and which of two is the one to doubt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from brain.history.why import blame
from brain.index.view import View
from brain.quality.sweep.statements import Statement
from brain.text.normalize import is_labelled, label, name_key
from brain.text.similarity import contradict, one_covers_other, stances
from brain.text.trust import trust
from brain.text.wordlists import NOT_KEYS

How = Literal["key", "figure", "model"]
# A statement is compared with this many of the latest that share a key or a word with it.
_MAX_RIVALS = 50


@dataclass(frozen=True)
class Contradiction:
    """`stale` is always an entry."""

    stale: Statement
    newer: Statement
    how: How


class Comparer:
    def __init__(self, view: View) -> None:
        self._view = view
        self._written: dict[str, dict[str, datetime | None]] = {}

    def within(self, group: Sequence[Statement]) -> Iterator[Contradiction]:
        """Each entry against the best founded statement on the same point, so that an outdated record accuses none."""
        buckets: defaultdict[object, list[Statement]] = defaultdict(list)
        for statement in sorted(group, key=lambda s: s.at or self._view.now, reverse=True):
            for point in _points(statement):
                buckets[point].append(statement)
        for statement in (statement for statement in group if statement.entry):
            rivals = dict.fromkeys(other for point in _points(statement) for other in buckets[point][:_MAX_RIVALS])
            verdicts = {o: verdict for o in rivals if _may_meet(statement, o) and (verdict := _compare(statement, o))}
            if any(verdict != "agree" for verdict in verdicts.values()):
                above = [other for other in verdicts if self._outranks(other, statement)]
                best = max(above, key=self._age, default=None)
                if best and (verdict := verdicts[best]) != "agree":
                    yield Contradiction(statement, best, verdict)

    def between(self, one: Statement, other: Statement) -> Iterator[Contradiction]:
        """A pair that a model found. Which of them to doubt is not the model's to say."""
        for stale, newer in ((one, other), (other, one)):
            if stale.entry and stale.still_stands(self._view) and self._outranks(newer, stale):
                yield Contradiction(stale, newer, "model")

    def _outranks(self, one: Statement, other: Statement) -> bool:
        """The newer wins; but an inference beats only an inference, and only a record questions a person's line."""
        origins = {one.origin, other.origin}
        if len(origins) == 2 and ("inferred" in origins or origins == {"hand", "stated"}):
            return trust(one.origin) > trust(other.origin)
        return self._age(one) > self._age(other)

    def _age(self, statement: Statement) -> tuple[bool, datetime, int, bool, int]:
        at, entry = statement.at, statement.entry
        if at is None and entry:
            if entry.doc not in self._written:
                self._written[entry.doc] = {line.id: line.at for line in blame(self._view, entry.doc)}
            at = self._written[entry.doc].get(entry.id)
        # Git keeps times to the second.
        at = (at or self._view.now).replace(microsecond=0)
        origin = statement.origin
        return origin != "inferred", at, trust(origin), origin == "record", entry.line if entry else 0


def disagree(one: Statement, other: Statement) -> bool:
    return _compare(one, other) not in (None, "agree")


def _points(statement: Statement) -> list[object]:
    keys = (name_key(statement.key or ""), label(statement.text))
    return [
        *(question for question, _ in stances(statement.text)),
        *(f"which {key}" for key in keys if key and key not in NOT_KEYS),
        *((figure.unit, term) for figure in statement.figures for term in sorted(figure.topic)),
    ]


def _may_meet(statement: Statement, other: Statement) -> bool:
    if other is statement or other.user not in (None, statement.user):
        return False
    mine, theirs = statement.entry, other.entry
    if not mine or not theirs:
        return True
    # Rows are of different things, `### Office` and `### Home` have a phone each, and an end marks an exception.
    is_apart = mine.doc == theirs.doc and mine._headings[2:] != theirs._headings[2:]
    return not is_apart and mine.valid_until == theirs.valid_until and not mine._form == theirs._form == "row"


def _compare(one: Statement, other: Statement) -> How | Literal["agree"] | None:
    """`None` if they are not about the same thing."""
    # A record words things its own way, so `terms` may be its `payment terms`. Between notes that would be guessing.
    is_loose = (one.origin == "record") != (other.origin == "record")
    pairs = [(a, b) for a in one.figures for b in other.figures if a.unit == b.unit]
    same = [(a, b) for a, b in pairs if a.topic == b.topic]
    same = same or [(a, b) for a, b in pairs if is_loose and (a.topic < b.topic or b.topic < a.topic)]
    if same:
        agreed = {a for a, b in same if a.values & b.values}
        return "agree" if agreed == {a for a, _ in same} else "figure"
    shares_key = any(s.key and is_labelled(o.text, s.key) for s, o in ((one, other), (other, one)))
    if shares_key or contradict(one.text, other.text):
        return "agree" if one_covers_other(one.text, other.text) else "key"
    return None
