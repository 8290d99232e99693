"""Telling other clones which text was erased, without saying it.

The record gives only places: the length of a line, entry or observation that held the text, and where in it the text
began and ended. Whoever still has the old history can read the text off. Anybody else learns its length.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from brain.erase.phrase import MIN_LETTERS, Phrase, folded, punctuated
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
    """List the first few places of the phrase. A clone that holds any of it holds the oldest.

    Each spelling's first place comes before the others, since release 21e726f looks only for the groupings it reads.
    """
    firsts: dict[str, str] = {}
    others: dict[str, None] = {}
    for piece in pieces:
        if span := next(phrase.spans(piece), None):
            text, (start, end) = folded(piece), span
            place = f"{len(text)}x{start}x{end}"
            firsts.setdefault(" ".join(text[start:end].split()), place)
            others[place] = None
    return list(dict.fromkeys((*firsts.values(), *others)))[:_MAX_PLACES]


def read_off(target: str, gone: Collection[str]) -> dict[str, bool]:
    """Read the texts at the places that a record's target names, in those pieces that the new history lacks.

    Each comes with whether it was taken out of a longer word or number, as release 21e726f does.
    """
    whole, inside = set(), set()
    wanted = [tuple(map(int, place)) for place in _PLACE.findall(target)]
    for piece in gone if wanted else ():
        text = punctuated(piece)
        for start, end in (place[1:] for place in wanted if place[0] == len(text)):
            # The sign says that a phone number begins with its country code.
            said = text[start - text[:start].endswith("+") : end]
            if (literal := Phrase(said, respells=False)).letters < MIN_LETTERS:
                continue
            if (start, end) in (*literal.spans(piece), *Phrase(said).spans(piece)):
                whole.add(said)
            elif (start, end) == literal.words_span(piece):
                inside.add(said)
    # Another piece of the same length gives a stretch that was never meant, and that mostly ends inside a word.
    inside = {said for said in inside if not whole or any(Phrase(text).is_in(said) for text in whole)}
    return {said: said in inside for said in whole | inside}
