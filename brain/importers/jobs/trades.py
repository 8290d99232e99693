"""Tell the topic of a job, from its category or from the words of its description."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from brain.text.topics import Topics, phrase_key
from brain.text.wordlists import VAGUE_CATEGORIES

_MAX_CHARS = 1000
# For these, the description is asked first.
_VAGUE = frozenset(map(phrase_key, VAGUE_CATEGORIES))


class Trades:
    def __init__(self, topics: Topics) -> None:
        self._topics = topics
        listed = {topics.name(topic): keywords for topic, keywords in topics.keywords.items()}
        self._order = {topic: n for n, topic in enumerate(dict.fromkeys((*listed, *topics.parents)))}
        meanings: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        for topic, keywords in listed.items():
            for keyword in keywords:
                meanings[phrase_key(keyword)].add(topic)
        # A word in passing shows the trade, not the speciality: "clog" counts for plumbing unless drains has keywords.
        for phrase, topic in topics.phrases.items():
            meanings.setdefault(phrase, {next((t for t in topics.lineage(topic) if t in listed), topic)})
        self._meanings = dict(meanings)
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(filter(None, meanings), key=len)}
        self._of_text = lru_cache(maxsize=10_000)(self._score)
        self._of_category = lru_cache(maxsize=10_000)(self._category)

    def topic(self, category: str, texts: Iterable[str], is_stock: bool = False) -> str:
        """Empty if nothing shows it. A stock category is a stage or an urgency, unless it is a known trade."""
        topic, is_sure = self._of_category(category, is_stock)
        return topic if is_sure else next(filter(None, (self._of_text(text[:_MAX_CHARS]) for text in texts)), topic)

    def _category(self, category: str, is_stock: bool) -> tuple[str, bool]:
        known, key = self._topics.find(category), phrase_key(category)
        if is_stock:
            return known or "", bool(known) and "general" not in key
        return (self._topics.name(category), bool(known) or key not in _VAGUE) if key else ("", False)

    def _score(self, text: str) -> str:
        """The longest phrases vote. One that several trades list splits its vote; a tie goes to the first mention."""
        found = phrase_key(text)
        if whole := self._topics.phrases.get(found):
            return whole
        votes: defaultdict[str, float] = defaultdict(float)
        end = 0
        for start, word in enumerate(found):
            for size in range(self._longest.get(word, 0) if start >= end else 0, 0, -1):
                if topics := self._meanings.get(phrase := found[start : start + size]):
                    for topic in sorted(topics, key=self._order.__getitem__):
                        votes[topic] += len(phrase) / len(topics)
                    end = start + size
                    break
        return max(votes, key=votes.__getitem__, default="")
