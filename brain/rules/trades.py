"""Tell the trade of a job from the words of its description, for triage and for imports alike.

1. Each clause names a job by its thing, or by a symptom that fits the place where it shows.
2. With no such clause, the symptoms decide, and failing those a surface such as the carpet.
3. Each job is narrowed to a subtopic that another of the words shows.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from brain.rules.trade_clues import Clause, Clue, ClueFinder, Role
from brain.text import order_words as lists
from brain.text.topics import Topics, phrase_key

_AFTER_A_WHOLE = lists.AFTER_A_THING | lists.ON | lists.OF | lists.CIRCUMSTANCES | lists.VERBS
_COMPLAINTS = lists.DENIALS | lists.BEFORE_A_VERB | {"broken", "roto", "rota"}
_READERS: dict[int, "TradeReader"] = {}


class TradeReader:
    def __init__(self, topics: Topics) -> None:
        self._topics = topics
        self._finder = ClueFinder(topics)
        shown = {topic for meant in topics.meanings.values() for topic in meant}
        self._lineage = {topic: topics.lineage(topic) for topic in shown}
        self._replacements = {
            parent: topic
            for topic, parent in topics.parents.items()
            if parent and not lists.REPLACING.isdisjoint(phrase_key(topic))
        }
        self._of_clauses = lru_cache(maxsize=10_000)(self._decide)

    def trades(self, text: str) -> list[str]:
        """The topics that the job may have, the likeliest first. It is sure only if there is one."""
        return list(self._of_clauses(self._finder.clauses(text)))

    def has_keyword(self, text: str) -> bool:
        return any(map(self._finder.has_keyword, self._finder.clauses(text)))

    def mentioned(self, text: str) -> list[str]:
        """The topics that some word of the text shows by itself, whatever part it plays."""
        clues = (clue for clause in self._finder.clauses(text) for clue in self._finder.clues(clause))
        return _topics_of(clue for clue in clues if len(clue.topics) == 1)

    def _decide(self, clauses: tuple[Clause, ...]) -> list[str]:
        read = [(clause, clues) for clause in clauses if (clues := self._finder.clues(clause))]
        every = [clue for _, clues in read for clue in clues]
        named = [(clause, self._jobs(clause, clues)) for clause, clues in read]
        jobs = [topic for clause, topics in named if not _is_aside(clause) for topic in topics]
        jobs = jobs or [topic for _, topics in named for topic in topics]
        found = list(dict.fromkeys(jobs)) or self._by_symptoms(every)
        # A word like "llave" fits several trades, and another clause may tell which.
        if len(found) > 1 and len(things := _having(every, Role.THING)) == 1 and found == list(things[0].topics):
            found = self._agreeing(found, _having(every, Role.SYMPTOM)) or found
        has_thing = any(clue.role is Role.THING for clue in every)
        hints = [clue for clue in every if not has_thing or clue.role in (Role.SYMPTOM, Role.MODIFIER, Role.SOURCE)]
        details = _topics_of(hints)
        found = self._narrowest([below for topic in found for below in self._below(topic, details) or [topic]])
        if len(found) == 1 and (replacement := self._replacements.get(found[0])):
            return _mend_or_replace(found[0], replacement, clauses, read)
        return found

    def _jobs(self, clause: Clause, clues: list[Clue]) -> list[str]:
        symptoms = list({(clue.topics, clue.head): clue for clue in _having(clues, Role.SYMPTOM)}.values())
        if things := _having(clues, Role.THING):
            things += [] if lists.BLOWS.isdisjoint(clause) else _having(clues, Role.SITE, Role.SOURCE)
            # "The doorknob made a hole in the wall" may be either's job.
            surfaces = (clue for clue in _having(clues, Role.NEARBY) if clue.head in lists.SURFACES)
            faults = [clue for clue in symptoms if clue.head in lists.HOLES]
            damaged = [topic for clue in surfaces for topic in self._agreeing(clue.topics, faults)]
            return [*(topic for thing in things for topic in self._meaning_of(thing, clues)), *damaged]
        if sources := _having(clues, Role.SOURCE):
            # Water from a light is not the light's.
            passing = [] if self._agreeing(sources[0].topics, symptoms) or not _is_part(sources[0]) else symptoms
            return _topics_of([*passing, *sources])
        for place in _having(clues, Role.SITE, Role.NEARBY):
            if agreed := self._agreeing(place.topics, symptoms):
                return agreed
        # "No heat" is a job, but not in "the dryer spins but no heat".
        lacking = (clue for clue in symptoms if clue.head in lists.SUPPLIES or "hot" in clause[clue.start : clue.end])
        return [] if clause[0] in lists.CONTRASTS or _places(clues) else _topics_of(lacking)

    def _meaning_of(self, thing: Clue, clues: list[Clue]) -> Sequence[str]:
        if len(thing.topics) == 1:
            return thing.topics
        others = (
            clue for clue in clues if clue is not thing and (clue.role is not Role.MODIFIER or not _is_part(thing))
        )
        return self._agreeing(thing.topics, others) or thing.topics

    def _by_symptoms(self, clues: list[Clue]) -> list[str]:
        symptoms = _having(clues, Role.SYMPTOM)
        if not symptoms:
            # Of "a bird in the dryer vent" only the place is understood, and that is no answer.
            return _topics_of(clue for clue in _having(clues, Role.SITE) if clue.head in lists.SURFACES)
        # "Leak" belongs to four trades, and counts only where no other word tells them apart.
        telling = [clue for clue in symptoms if len(clue.topics) == 1]
        return _topics_of([*(telling or symptoms), *_places(clues)])

    def _agreeing(self, topics: Sequence[str], clues: Iterable[Clue]) -> list[str]:
        """Those of the topics whose trade one of the clues shows too."""
        trades = {self._lineage[topic][-1] for clue in clues for topic in clue.topics}
        return [topic for topic in topics if self._lineage[topic][-1] in trades]

    def _below(self, topic: str, others: Sequence[str]) -> list[str]:
        return [other for other in others if topic in self._lineage[other][1:]]

    def _narrowest(self, topics: list[str]) -> list[str]:
        distinct = list(dict.fromkeys(topics))
        return [topic for topic in distinct if not self._below(topic, distinct)]


def _having(clues: list[Clue], *roles: Role) -> list[Clue]:
    return [clue for clue in clues if clue.role in roles]


def _places(clues: list[Clue]) -> list[Clue]:
    """The places that may themselves be at fault, as in "water under the dishwasher"."""
    return [clue for clue in _having(clues, Role.SITE, Role.NEARBY) if clue.head not in lists.SURFACES]


def _is_aside(clause: Clause) -> bool:
    """Whether the clause only says how to get in, or what got wet. "The gate code doesn't work" says more."""
    return not lists.ASIDES.isdisjoint(clause) and all(word not in _COMPLAINTS for word in clause)


def _is_part(clue: Clue) -> bool:
    return clue.head in lists.PARTS


def _topics_of(clues: Iterable[Clue]) -> list[str]:
    return list(dict.fromkeys(topic for clue in clues for topic in clue.topics))


def _mend_or_replace(
    repair: str, replacement: str, clauses: tuple[Clause, ...], read: list[tuple[Clause, list[Clue]]]
) -> list[str]:
    """Choose a subtopic like `appliance-replacement` if the text asks for a whole new thing, and not for a part."""
    asked = [(clause, n) for clause in clauses for n in range(len(clause)) if _asks_for_new(clause, n)]
    if not asked or any(not lists.PARTS.isdisjoint(clause) for clause, _ in asked):
        return [repair]
    clause, n = asked[0]
    things = [(said, clue) for said, clues in read for clue in _having(clues, Role.THING)]
    # What is to be replaced ends with the thing that follows the verb, or else with the verb.
    end = next((clue.end for said, clue in things if said is clause and clue.start > n), n + 1)
    following = clause[end : end + 1]
    is_whole = all(word in _AFTER_A_WHOLE for word in following) and not any(_is_part(clue) for _, clue in things)
    return [replacement] if things and is_whole and lists.MENDING.isdisjoint(clause) else [repair, replacement]


def _asks_for_new(clause: Clause, n: int) -> bool:
    if clause[n] not in lists.REPLACING and clause[n] not in lists.NEW:
        return False
    before = clause[max(n - 3, 0) : n]
    is_wanted = clause[n] in lists.REPLACING or not lists.WANTING.isdisjoint(before)
    return (
        is_wanted and lists.DENIALS.isdisjoint(before[-2:]) and before[:2] not in (("no", "need"), ("doesnt", "need"))
    )


def reader_of(topics: Topics) -> TradeReader:
    """Share a reader between the calls that have the same settings. It keeps them alive, so their id stays theirs."""
    if not (reader := _READERS.get(id(topics))):
        if len(_READERS) >= 16:
            _READERS.clear()
        reader = _READERS[id(topics)] = TradeReader(topics)
    return reader
