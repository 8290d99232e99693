"""The first page: search, the tree, recent changes, and what needs attention."""

from collections.abc import Iterable
from itertools import groupby

from fastapi import Response

from brain.errors import BrainError
from brain.index.listing import Listing
from brain.index.view import View
from brain.maintenance import overview
from brain.markdown.ids import WORKSPACE
from brain.markdown.operations import Create
from brain.recall.filters import Filters
from brain.recall.items import Item
from brain.recall.search import search
from brain.server.web.frame import Visit, places
from brain.server.web.requests import page
from brain.text.normalize import DEFAULT_SENSITIVITIES, SENSITIVITIES, slug
from brain.workspace import Workspace, is_view, read_view

_HITS = 30
_NAMED = 20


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
        types=memory.config.types,
        places=read_view(memory, places),
        as_of=as_of,
    )


def _search(visit: Visit, memory: Workspace, query: str) -> Response:
    """Somebody who looks for the gate code must learn that it is there, if masked."""
    hits = read_view(memory, _hits, query, SENSITIVITIES if visit.reveal else DEFAULT_SENSITIVITIES, is_view(memory))
    masked = 0 if visit.reveal else len(read_view(memory, _hits, query, ("sensitive",), is_view(memory)))
    named = read_view(memory, _named, query)
    return visit.render("search", query=query, as_of=visit.text("as_of"), hits=hits, masked=masked, named=named)


def _hits(view: View, query: str, sensitivities: Iterable[str], is_limited: bool) -> list[Item]:
    return search(view.narrowed(None, sensitivities), query, _HITS, Filters(), is_limited, with_lapsed=True)


def _named(view: View, query: str) -> list[Listing]:
    """The documents that the query is a name of, then those that it mentions, the sure ones first."""
    mentions = sorted(view.mentions(query), key=lambda mention: mention.doc is None)
    docs = [doc for mention in mentions for doc in mention.candidates] or view.names.near(query)
    found = [*view.names.matching(query), *filter(None, map(view.names.get, dict.fromkeys(docs)))]
    return list(dict.fromkeys(found))[:_NAMED]


@page("POST", "/new")
def new(visit: Visit) -> Response:
    name, parent = visit.text("name").strip(), visit.text("parent").strip()
    if not name:
        raise BrainError("a document needs a name", "go back and give it one")
    above, folder = visit.workspace.read(parent).id if parent else None, visit.text("folder")
    is_unit = any(kind.folder == folder and kind.name == "unit" for kind in visit.workspace.config.types)
    # Many properties have a 2B, so a unit's file is named after its parent too.
    within = above.rpartition("/")[2] if above and is_unit else ""
    doc = "/".join(filter(None, (folder, within, slug(name))))
    change = visit.workspace.edit([Create(doc, name, parent=above)], "human", author=visit.visitor.name)
    visit.tell_of(change, "Created.")
    return visit.go(f"/docs/{doc}")
