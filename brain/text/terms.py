"""Re-export the terms of a text, and the comparison that rests on them."""

from brain.text import similarity
from brain.text.stems import STEMMER_VERSION, is_past, terms

__all__ = ["STEMMER_VERSION", "is_past", "says_again", "terms"]


def says_again(old: str, new: str, strictly: bool = False) -> bool:
    return similarity.one_covers_other(old, new) if strictly else similarity.says_again(old, new)
