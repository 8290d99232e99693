"""Find the place of a work order, or the question that would settle it."""

import re

from brain.index.cues import Cues
from brain.index.listing import Listing
from brain.index.mentions import Mention
from brain.index.view import View
from brain.rules.places import Place, find_place, innermost
from brain.text.name_words import PLACE_ENDINGS
from brain.text.normalize import one_line

_WHERE = "Which building or unit is this about?"
_IN_PASSING = re.compile(
    r"\b(?:same as|like|unlike|across from|opposite|next (?:door )?to|near|behind|moved from|used to|not)\b[^,.;]*$",
    re.IGNORECASE,
)


def place_of_order(view: View, text: str, at: str | None, mentions: list[Mention]) -> Place | str:
    """The caller's `at` stands, and the text can only add a unit of it."""
    if at:
        return _within(view, text, find_place(view, at))
    sites = _sites(view, mentions)
    unsettled = [m for m in mentions if not m.doc and any(_is_site(view, doc) for doc in m.candidates)]
    if not view.reads_as_owner(text, mentions):
        return _WHERE
    if not sites:
        return _which(view, [doc for m in unsettled for doc in m.candidates]) if unsettled else _WHERE
    if len(sites) > 1:
        parents = {view.names.parent(site) for site in sites}
        question, parent = _which(view, [site.id for site in sites]), parents.pop()
        return Place(parent, doubt=question) if parent and not parents and _is_site(view, parent.id) else question
    (site,) = sites
    chain = {listing.id for listing in view.names.chain(site)[0]}
    if rivals := [doc for m in unsettled if m._is_name and chain.isdisjoint(m.candidates) for doc in m.candidates]:
        return Place(site, doubt=_which(view, [site.id, *rivals]))
    if units := [doc for m in unsettled if m.text[:1].isdigit() for doc in m.candidates if _is_in(view, doc, site)]:
        return Place(site, doubt=_which(view, [site.id, *units]))
    if address := _other_address(text, mentions):
        return Place(site, doubt=f'Is this about {name_of(view, site.id)} or "{address}"?')
    named = [mention for mention in mentions if mention.doc in chain and _is_site(view, mention.doc or "")]
    guess = next((mention for mention in named if mention._is_guess), None)
    return Place(site, doubt=f'Does "{one_line(guess.text)}" mean {name_of(view, site.id)}?' if guess else "")


def _is_in(view: View, doc: str, site: Listing) -> bool:
    listing = view.names.get(doc)
    return listing is not None and view.names.parent(listing) == site


def _other_address(text: str, mentions: list[Mention]) -> str:
    """Find an address that no document has, where the known place is only named in passing."""
    spans = [mention._span for mention in mentions if mention.doc]
    if not any(_IN_PASSING.search(text[max(0, start - 40) : start]) for start, _ in spans):
        return ""
    cues = Cues(text)
    for first, token in enumerate(cues.tokens):
        last = next((n + 1 for n in range(first + 2, first + 5) if cues[n].key in PLACE_ENDINGS), None)
        is_known = any(start <= token.start < end for start, end in spans)
        if last and token.word.isdigit() and not is_known and not cues.is_figure(first):
            return one_line(cues.typed(first, last))
    return ""


def other_place(view: View, place: Listing, mentions: list[Mention]) -> str:
    """Ask about a caller's place where the text names only others. The caller's stands meanwhile."""
    sites = _sites(view, mentions)
    chain = view.names.chain
    if not sites or any(place in chain(site)[0] or site in chain(place)[0] for site in sites):
        return ""
    return f"The text names {name_of(view, sites[0].id)}. Is {name_of(view, place.id)} the right place?"


def candidates(view: View, mentions: list[Mention]) -> tuple[str, ...]:
    """List the buildings and units that a text may mean, for a person to choose from."""
    unsettled = (doc for m in mentions if not m.doc for doc in m.candidates if _is_site(view, doc))
    return tuple(dict.fromkeys((*(site.id for site in _sites(view, mentions)), *unsettled)))


def _within(view: View, text: str, given: Place) -> Place:
    mentions = view.names.mentions(text, given.listing)
    sites = _sites(view, mentions)
    below = [site for site in sites if given.listing in view.names.chain(site)[0]]
    is_sure = not any(m._is_guess for m in mentions) and view.reads_as_owner(text, mentions, given.listing)
    return Place(below[0], given.note) if len(sites) == len(below) == 1 and is_sure else given


def _sites(view: View, mentions: list[Mention]) -> list[Listing]:
    return [d for d in innermost(view, mentions) if view.config.is_site(d.id, d.type, d.parent)]


def _is_site(view: View, doc: str) -> bool:
    listing = view.names.get(doc)
    return listing is not None and view.config.is_site(listing.id, listing.type, listing.parent)


def name_of(view: View, doc: str) -> str:
    listing = view.names.get(doc)
    return f"{one_line(listing.name)} ({doc})" if listing else doc


def _which(view: View, docs: list[str]) -> str:
    names = [name_of(view, doc) for doc in dict.fromkeys(docs) if _is_site(view, doc)]
    return f"Is this about {' or '.join(names[:5])}{' or another' if names[5:] else ''}?"
