"""Find the place of a work order, or the question that would settle it."""

from brain.index.listing import Listing
from brain.index.mentions import Mention
from brain.index.view import View
from brain.rules.places import Place, find_place, innermost
from brain.text.normalize import one_line

_WHERE = "Which building or unit is this about?"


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
    named = [mention for mention in mentions if mention.doc in chain and _is_site(view, mention.doc or "")]
    guess = next((mention for mention in named if mention._is_guess), None)
    return Place(site, doubt=f'Does "{one_line(guess.text)}" mean {name_of(view, site.id)}?' if guess else "")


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
