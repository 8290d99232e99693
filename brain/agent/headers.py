"""Show a model a document's names and its place among the others, and work out the edits that change them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from brain.errors import BrainError
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Document
from brain.markdown.operations import Operation, Rename, SetField
from brain.text.normalize import name_key, one_line

_MAX_CHILDREN = 60
_MAX_ALIASES = 20
_NAME_CHARS = 80


def describe(view: View, document: Document) -> list[str]:
    """List a document's aliases, the documents above it, and those directly below."""
    aliases = [one_line(alias)[:_NAME_CHARS] for alias in document.aliases[:_MAX_ALIASES]]
    below = [child for child in view.names.children(document.id, limit=-1) if _has_open_header(view, child)]
    shown = list(islice((child for child in below if _parent_id(view, child) == document.id), _MAX_CHILDREN))
    more = len(below) - below.index(shown[-1]) - 1 if len(shown) == _MAX_CHILDREN else 0
    lines = {
        "aliases": _listed(aliases, len(document.aliases) - len(aliases)),
        "parent": ", under ".join(_above(view, document)),
        "children": _listed([_named(view, child) for child in shown], more),
    }
    return [f"{label}: {text}" for label, text in lines.items() if text]


def _above(view: View, document: Document) -> Iterator[str]:
    listing = view.names.get(document.id)
    if not listing or not document.parent:
        return
    chain, fault = view.names.chain(listing)
    ancestors = [above for above in chain[1:] if above.id != WORKSPACE]
    if fault and not ancestors:
        yield f"{one_line(document.parent)[:_NAME_CHARS]} (not found)"
    for above in ancestors:
        yield _named(view, above)
        if not _has_open_header(view, above):
            return


def _has_open_header(view: View, listing: Listing) -> bool:
    """One open line makes a document known, but not whose child it is."""
    return view.allows(listing.sensitivity, listing.user)


def _parent_id(view: View, child: Listing) -> str | None:
    """The index lists a child under every document that answers to its `parent:`, of which at most one is meant."""
    with suppress(BrainError):
        if parent := view.names.parent(child):
            return parent.id
    return None


def _named(view: View, listing: Listing) -> str:
    return f"{one_line(listing.name)[:_NAME_CHARS]} ({listing.id}{'; archived' * bool(view.archived(listing.id))})"


def _listed(names: list[str], more: int) -> str:
    return ", ".join([*names, f"and {more:,} more"] if more else names)


def changes(view: View, document: Document, aliases: Sequence[str], parent: str, name: str, id: str) -> list[Operation]:
    """List the operations that add these aliases, and give the document whichever of the rest is not empty."""
    doc = document.id
    operations: list[Operation] = []
    if new := _new_aliases(view, document, aliases):
        operations.append(SetField(doc, "aliases", [*document.aliases, *new]))
    if doc == WORKSPACE:
        if parent or id not in ("", doc):
            raise BrainError("the workspace's own document cannot move", "give it only a name or aliases")
        return [*operations, SetField(doc, "name", name)] if name else operations
    if parent and (above := view.names.resolve(parent).id) != _parent_id(view, view.names.resolve(doc)):
        operations.append(SetField(doc, "parent", above))
    name = "" if name == document.name else name
    if id and "/" not in id:
        id = f"{doc.rpartition('/')[0] or '.'}/{id}"
    if name or id not in ("", doc):
        # `Rename` takes a slash for the sign of an id, and a name such as "A/C Pros" is none.
        operations.append(Rename(doc, id or name.replace("/", " "), name or None))
    return operations


def _new_aliases(view: View, document: Document, aliases: Sequence[str]) -> list[str]:
    known = {name_key(name): name for name in (document.name, *document.aliases)}
    new = []
    for alias in filter(None, map(one_line, aliases)):
        if name_key(alias) in known:
            continue
        if others := [other.id for other in view.names.matching(alias) if other.id != document.id]:
            hint = "a name that fits two documents finds neither, so choose a longer one"
            raise BrainError(f"{alias[:_NAME_CHARS]!r} already means {others[0]}", hint)
        known[name_key(alias)] = alias
        new.append(alias)
    return new
