"""Turn a query into the terms that are looked up."""

from itertools import pairwise

from brain.index import search
from brain.index.view import View
from brain.text.normalize import words
from brain.text.spellings import other_spellings
from brain.text.terms import terms
from brain.text.topics import Topics, phrase_key
from brain.text.wordlists import STOP_WORDS

_MAX_WORDS = 200
_MAX_PHRASE_WORDS = 4


def query_terms(view: View, query: str) -> list[str]:
    """List the query's own terms, then those of its other spellings and its topics' names that some line holds."""
    own, said = terms(query), words(query)[:_MAX_WORDS]
    compounds = (one + other for one, other in pairwise(said) if STOP_WORDS.isdisjoint((one, other)))
    further = [
        *other_spellings(query, search.languages(view), with_parts=False),
        *(term for word in compounds if word.isalpha() for term in terms(word)),
        *_synonyms(view.config.topics, " ".join(said)),
    ]
    counts = search.frequencies(view, set(further).difference(own))
    return list(dict.fromkeys([*own, *(term for term in further if any(counts.get(term, ())))]))


def _synonyms(topics: Topics, query: str) -> list[str]:
    """List the terms of each named topic, and of its synonyms of one word: a word out of a phrase means less."""
    said = phrase_key(query) if topics.parents else ()
    phrases = (said[n : n + size] for n in range(len(said)) for size in range(1, _MAX_PHRASE_WORDS + 1))
    named = dict.fromkeys(filter(None, map(topics.phrases.get, phrases)))
    others = (name for topic in named for name in topics.synonyms.get(topic, ()) if len(words(name)) == 1)
    return [term for name in (*named, *others) for term in terms(name)]
