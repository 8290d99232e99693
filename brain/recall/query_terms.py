"""Turn a query into the terms that are looked up."""

import re
from itertools import pairwise

from brain.index import search
from brain.index.database import Table
from brain.index.view import View
from brain.text.normalize import words
from brain.text.spellings import other_spellings
from brain.text.terms import terms
from brain.text.topics import Topics, phrase_key
from brain.text.wordlists import STOP_WORDS

_MAX_WORDS = 200
_MAX_PHRASE_WORDS = 4
_MAX_READ = 10
_COMPOUND = re.compile(r"[^\W\d]+|\d+[a-z]|[a-z]\d+")
# The stemmer does not relate "allergy" and "allergic".
_Y_OR_IC = re.compile(r"([a-z]{5,})(?:y|ies|ic)")


def query_terms(view: View, query: str) -> dict[str, tuple[int, int]]:
    """Give `search.frequencies` of the query's terms, and of its other spellings and synonyms that some line holds."""
    own, said = terms(query), words(query)[:_MAX_WORDS]
    compounds = (one + other for one, other in pairwise(said) if STOP_WORDS.isdisjoint((one, other)))
    further = [
        *other_spellings(query, search.languages(view), with_parts=False),
        *(term for word in compounds if _COMPOUND.fullmatch(word) for term in terms(word)),
        *(term for word in said if (noun := _Y_OR_IC.fullmatch(word)) for term in terms(f"{noun[1]}y {noun[1]}ic")),
        *_synonyms(view.config.topics, " ".join(said)),
    ]
    counts = search.frequencies(view, {*own, *further})
    absent = [word for word in dict.fromkeys(said) if not any(any(counts.get(term, (1,))) for term in terms(word))]
    held = (term for term in further if any(counts.get(term, ())))
    return {term: counts[term] for term in ("", *own, *held)} | _halves(view, absent[:_MAX_PHRASE_WORDS])


def _halves(view: View, absent: list[str]) -> dict[str, tuple[int, int]]:
    """Split words that no line holds, such as "lockbox", where a line has the halves side by side."""
    cuts = (terms(f"{word[:n]} {word[n:]}") for word in absent if len(word) <= 20 for n in range(3, len(word) - 2))
    pairs = [pair for pair in cuts if len(pair) == 2]
    counts = search.frequencies(view, {term for pair in pairs for term in pair}) if pairs else {}

    def is_written(pair: list[str], table: Table) -> bool:
        held = {term: counts[term][table == "observations"] for term in pair}
        rows = search.matching(view, table, held, search.ANY, _MAX_READ) if all(held.values()) else ()
        return any(f" {' '.join(pair)} " in f" {row[-3]} " for row in rows)

    written = (pair for pair in pairs if is_written(pair, "entries") or is_written(pair, "observations"))
    return {term: counts[term] for pair in written for term in pair}


def _synonyms(topics: Topics, query: str) -> list[str]:
    """List the terms of each named topic, and of its synonyms of one word: a word out of a phrase means less."""
    said = phrase_key(query) if topics.parents else ()
    phrases = (said[n : n + size] for n in range(len(said)) for size in range(1, _MAX_PHRASE_WORDS + 1))
    named = dict.fromkeys(filter(None, map(topics.phrases.get, phrases)))
    others = (name for topic in named for name in topics.synonyms.get(topic, ()) if len(words(name)) == 1)
    return [term for name in (*named, *others) for term in terms(name)]
