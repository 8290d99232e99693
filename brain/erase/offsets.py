"""Telling other clones which text was erased, without saying it.

The record gives only places: the length of a line, entry or observation that held the text, and where in it the text
began and ended. Whoever still has the old history can read the text off. Anybody else learns its length.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from brain.erase.phrase import MIN_LETTERS, Phrase, folded
from brain.erase.targets import free_text
from brain.errors import BrainError
from brain.markdown.ids import id_of, is_document
from brain.markdown.parse import parse
from brain.store.commits import Commit
from brain.store.journal import is_segment, observations_in
from brain.text.encoding import decode

_MAX_PLACES = 30
_PLACE = re.compile(r"\b(\d{1,9})x(\d{1,9})x(\d{1,9})\b")


def pieces_of_file(path: str, data: bytes) -> Iterator[str]:
    """The texts in a file that an erasure takes whole or strikes words out of."""
    yield path
    if is_segment(path):
        yield from map(free_text, observations_in(path, data))
        return
    if is_document(path):
        yield from (entry.text for entry in parse(id_of(path), data).entries)
    with suppress(BrainError):
        yield from decode(data, path)[0].splitlines()


def pieces_of_commit(commit: Commit) -> list[str]:
    return [commit.author, commit.message.subject, *commit.message.reason.splitlines()]


def places(phrase: Phrase, pieces: Iterable[str]) -> list[str]:
    """The first few places of the phrase. A clone that holds any of it holds the oldest."""
    found: dict[str, None] = {}
    for text in map(folded, pieces):
        if span := phrase.span(text):
            found[f"{len(text)}x{span[0]}x{span[1]}"] = None
        if len(found) == _MAX_PLACES:
            break
    return list(found)


def read_off(target: str, gone: Collection[str]) -> set[str]:
    """Read the text at the places that a record's target names, in those pieces that the new history lacks."""
    found = set()
    wanted = [tuple(map(int, place)) for place in _PLACE.findall(target)]
    for text in map(folded, gone if wanted else ()):
        for length, start, end in wanted:
            if length == len(text) and (phrase := Phrase(text[start:end])).letters >= MIN_LETTERS:
                found |= {text[start:end]} if phrase.span(text) == (start, end) else set()
    return found
