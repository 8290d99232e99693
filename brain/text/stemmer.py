"""Stem a word with Snowball: compiled where PyStemmer is installed, and otherwise in plain Python."""

import threading
from functools import cache, partial
from typing import Any

try:
    import Stemmer

    _make = partial(Stemmer.Stemmer, maxCacheSize=0)
    _languages, _version = Stemmer.algorithms(), Stemmer.version()
except ImportError:
    import snowballstemmer

    _make, _languages = snowballstemmer.stemmer, snowballstemmer.algorithms()
    # The first line names the release. Asking the package's metadata would slow down every start.
    with open(snowballstemmer.english_stemmer.__file__, encoding="utf-8") as _source:
        _version = _source.readline()

LANGUAGES: tuple[str, ...] = tuple(_languages)
# It is part of the index's name, so that stems from two releases never meet.
STEMMER_VERSION: str = _version
_lock = threading.Lock()


def stem(word: str, language: str = "english") -> str:
    with _lock:
        return str(_stemmer(language).stemWord(word))


@cache
def _stemmer(language: str) -> Any:
    return _make(language)
