"""A box that takes a place by the name that people call it."""

from collections.abc import Iterable
from contextlib import suppress

from brain.errors import BrainError
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.rules.places import find_place
from brain.server.web.frame import Visit
from brain.text.ordering import natural_key
from brain.workspace import read_view

_OFFERED = 200


def place_names(visit: Visit) -> list[str]:
    """Suggest documents of the types that hold rules."""
    return names_of(visit, read_view(visit.workspace, _places))


def names_of(visit: Visit, listings: Iterable[Listing]) -> list[str]:
    return sorted((visit.name_of(listing.id) or listing.id for listing in listings), key=natural_key)


def _places(view: View) -> list[Listing]:
    config = view.config
    kinds = [kind for kind in config.types if config.holds_rules(kind)]
    return [listing for kind in kinds for listing in view.names.in_folder(kind.folder, _OFFERED // len(kinds))]


def place_in(visit: Visit, typed: str) -> str:
    """Find the document that was typed. An empty box means everywhere."""
    return read_view(visit.workspace, find_place, typed.strip()).listing.id


def box_text(visit: Visit, at: str) -> str:
    """Show a document's id as its name, if that leads back to it. What a person typed stays as it is."""
    if at == WORKSPACE:
        return ""
    with suppress(BrainError):
        if (name := visit.name_of(at)) and place_in(visit, name) == at:
            return name
    return at
