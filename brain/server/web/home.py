"""The first page: search, the tree, recent changes, and what needs attention."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from fastapi import Response

from brain.history.timeline import Query, timeline
from brain.index.listing import Listing
from brain.index.view import View
from brain.maintenance import overview
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import HEADER
from brain.recall.filters import Filters
from brain.recall.items import Item
from brain.recall.search import search
from brain.server.web.frame import Visit
from brain.server.web.headlines import card
from brain.server.web.organizing import type_name
from brain.server.web.place_box import place_names
from brain.server.web.requests import page
from brain.store.kill_switches import CRITERIA, WRITES
from brain.text.normalize import DEFAULT_SENSITIVITIES, SENSITIVITIES, name_key
from brain.text.ordering import natural_key
from brain.workspace import Workspace, is_view, read_view

_HITS = 30
_NAMED = 20
_RECENT = 8


@page("GET", "/")
def home(visit: Visit) -> Response:
    as_of, query, memory = visit.text("as_of"), visit.text("q").strip(), visit.memory()
    if query:
        return _search(visit, memory, query)
    under = memory.read(visit.text("under")) if visit.text("under") else None
    start = visit.number("start")
    branches, has_more = read_view(memory, overview.tree, under.id if under else None, start)
    top = read_view(memory, lambda view: view.names.get(WORKSPACE))
    groups = groupby(
        (b for b in branches if b.listing.id != WORKSPACE), lambda branch: branch.listing.id.rpartition("/")[0]
    )
    return visit.render(
        "home",
        top=top,
        under=under,
        groups=[(folder, list(members)) for folder, members in groups],
        following=start + overview.BRANCHES if has_more else 0,
        overview=read_view(memory, overview.overview, bool(visit.text("lint"))),
        without_hint=lambda problem: replace(problem, hint=""),  # That stands beside the line, on its document's page.
        recent=list(map(card, read_view(memory, timeline, Query(), 0, _RECENT, False)[0])),
        freezing=[name for name, stops in CRITERIA.items() if stops == WRITES],
        types=memory.config.types,
        places=[] if as_of else place_names(visit),
        as_of=as_of,
    )


def _search(visit: Visit, memory: Workspace, query: str) -> Response:
    """Somebody who looks for the gate code must learn that it is there, if masked."""
    hits = read_view(memory, _hits, query, SENSITIVITIES if visit.reveal else DEFAULT_SENSITIVITIES, is_view(memory))
    masked = 0 if visit.reveal else len(read_view(memory, _hits, query, ("sensitive",), is_view(memory)))
    # A hit in a document's name stands for the document, and is no line.
    by_name = [hit for hit in hits if hit.section == HEADER and hit.text.startswith(("name: ", "aliases: "))]
    hits, named = [hit for hit in hits if hit not in by_name], read_view(memory, _named, query, by_name)
    where = read_view(memory, _where, {*(hit.doc for hit in hits if hit.doc), *(doc.id for doc in named)})
    # Namesakes, such as every building's 2B, stand together in the order of their buildings.
    first = {doc.name: number for number, doc in reversed(list(enumerate(named)))}
    named.sort(key=lambda doc: (first[doc.name], natural_key(where[doc.id])))
    found = {"hits": hits, "masked": masked, "named": named, "where": where}
    return visit.render("search", 200, query=query, as_of=visit.text("as_of"), **found)


def _where(view: View, docs: Iterable[str]) -> dict[str, str]:
    """Name each document, after the building that it is part of, or after its owner if it has a namesake."""
    names = {}
    for listing in filter(None, map(view.names.get, docs)):
        above = view.names.chain(listing)[0][1:]
        buildings = [doc.name for doc in reversed(above) if _is_building(view, doc) and doc.name not in listing.name]
        if not buildings and listing.parent and view.names.called(name_key(listing.name), 2)[1:]:
            buildings = [doc.name for doc in above[:1]]
        names[listing.id] = ", ".join((*buildings, listing.name))
    return names


def _is_building(view: View, doc: Listing) -> bool:
    return type_name(view.config, doc.id, doc.type) == "property"


def _hits(view: View, query: str, sensitivities: Iterable[str], is_limited: bool) -> list[Item]:
    return search(view.narrowed(None, sensitivities), query, _HITS, Filters(), is_limited, with_lapsed=True)


def _named(view: View, query: str, by_name: list[Item]) -> list[Listing]:
    """The documents that the query is a name of, then those that it mentions, the sure ones first."""
    mentions = sorted(view.mentions(query), key=lambda mention: mention.doc is None)
    docs = [doc for mention in mentions for doc in mention.candidates] or view.names.near(query)
    docs = docs or [hit.doc for hit in by_name if hit.doc]
    found = [*view.names.matching(query), *filter(None, map(view.names.get, dict.fromkeys(docs)))]
    return list(dict.fromkeys(found))[:_NAMED]
