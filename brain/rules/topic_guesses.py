"""Guesses the topics meant by words that are not a topic. A guess gives warnings, and never an answer."""

import difflib

from brain.rules.trades import reader_of
from brain.text.topics import Topics


def likely_topics(topics: Topics, text: str) -> list[str]:
    """Guess topics by the names, synonyms and keywords in the text, the likeliest first; or else by its spelling."""
    reader = reader_of(topics)
    found = list(dict.fromkeys((*reader.trades(text), *reader.mentioned(text))))
    return found or difflib.get_close_matches(text, list(topics.parents), 1, 0.75)
