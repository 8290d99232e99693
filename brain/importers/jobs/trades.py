"""Tell the topic of a job, from its category or from the words of its description."""

from collections.abc import Iterable
from functools import lru_cache

from brain.rules.trades import reader_of
from brain.text.topics import Topics, phrase_key
from brain.text.wordlists import VAGUE_CATEGORIES

_MAX_CHARS = 1000
# For these, the description is asked first.
_VAGUE = frozenset(map(phrase_key, VAGUE_CATEGORIES))


class Trades:
    def __init__(self, topics: Topics) -> None:
        self._topics = topics
        self._reader = reader_of(topics)
        self._of_text = lru_cache(maxsize=10_000)(self._likeliest)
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

    def _likeliest(self, text: str) -> str:
        """Nobody can be asked about a past job, and its topic decides no approval, so the best guess is taken."""
        return next(iter(self._reader.trades(text) or self._reader.mentioned(text)), "")
