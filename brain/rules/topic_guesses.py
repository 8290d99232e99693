"""Guesses the topics meant by words that are not a topic. A guess gives warnings, and never an answer."""

import difflib
from collections import defaultdict

from brain.text.topics import Topics, phrase_key


def likely_topics(topics: Topics, text: str) -> list[str]:
    """Guess topics by the names, synonyms and keywords in the text, the likeliest first; or else by its spelling."""
    spoken = f" {' '.join(phrase_key(text))} "
    meanings: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for topic, keywords in topics.keywords.items():
        for keyword in keywords:
            meanings[phrase_key(keyword)].append(topics.name(topic))
    meanings.update({phrase: [topic] for phrase, topic in topics.phrases.items()})
    votes: defaultdict[str, float] = defaultdict(float)
    for phrase, meant in meanings.items():
        for topic in meant if f" {' '.join(phrase)} " in spoken else ():
            votes[topic] += 1 / len(meant)
    # "Leak" belongs to four trades, and counts only where no other word tells them apart.
    enough = min(max(votes.values(), default=0), 1)
    found = sorted((topic for topic in votes if votes[topic] >= enough), key=lambda topic: -votes[topic])
    return found or difflib.get_close_matches(text, list(topics.parents), 1, 0.75)
