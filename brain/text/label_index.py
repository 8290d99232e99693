"""Find, among many texts, those that state the value of a key."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from brain.text.normalize import is_labelled, label_words, name_key

T = TypeVar("T")


class LabelIndex(Generic[T]):
    """Holds texts, each with a value. Only the texts that have a key's rarest word are tested against it."""

    def __init__(self, texts: Iterable[tuple[str, T]]) -> None:
        self._by_word: defaultdict[str, list[tuple[str, T]]] = defaultdict(list)
        for text, value in texts:
            for word in set(label_words(text)):
                self._by_word[word].append((text, value))

    def labelled(self, key: str) -> list[T]:
        with_words = sorted((self._by_word.get(word, []) for word in name_key(key).split()), key=len)
        return [value for found in with_words[:1] for text, value in found if is_labelled(text, key)]
