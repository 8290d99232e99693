"""Find the place that a lookup or a work order is about."""

from dataclasses import dataclass

from brain.index.listing import Listing
from brain.index.mentions import Mention
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.text import name_words
from brain.text.names import tokenize
from brain.text.normalize import one_line

_MAX_CHARS = 200
_FILLER = {"the", "at", "in", "of", "building", "house", "property", "apartment", *name_words.TITLES}


@dataclass(frozen=True)
class Place:
    """`note` says how words that are not its name were read. With a `doubt`, which is a question, it may be wrong."""

    listing: Listing
    note: str = ""
    doubt: str = ""


def find_place(view: View, at: str | None) -> Place:
    """Find a place by a name, or by a plain respelling that fits no other document, be that hidden or not."""
    if found := view.names.find(at or WORKSPACE):
        return Place(found)
    if at and len(at) <= _MAX_CHARS:
        mentions = view.names.mentions(at)
        places = innermost(view, mentions)
        if len(places) == 1 and _is_plain(at, mentions) and view.reads_as_owner(at, mentions):
            return Place(places[0], f"{one_line(at)!r} was read as {places[0].id}")
    return Place(view.names.resolve(at or WORKSPACE))


def innermost(view: View, mentions: list[Mention]) -> list[Listing]:
    """The places that are surely mentioned, but for those that contain another of them."""
    config, found = view.config, filter(None, (view.names.get(m.doc) for m in mentions if m.doc))
    places = [d for d in dict.fromkeys(found) if config.is_place(d.id, d.type, d.parent)]
    above = {up.id for place in places for up in view.names.chain(place)[0][1:]}
    return [place for place in places if place.id not in above]


def _is_plain(at: str, mentions: list[Mention]) -> bool:
    """Whether every word is accounted for, with no typo and no doubt."""
    rest = (t for t in tokenize(at) if not any(m._span[0] <= t.start < m._span[1] for m in mentions))
    return all(m.doc and not m._is_guess for m in mentions) and all(token.key in _FILLER for token in rest)
