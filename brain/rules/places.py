"""Finds the place that a lookup is about."""

import re

from brain.config import Config, DocumentType
from brain.index.names import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.markdown.sections import RULE_KINDS
from brain.text.normalize import name_key

_MAX_WORDS = 20
_MAX_CHILDREN = 5000


def holds_rules(config: Config, kind: DocumentType | None) -> bool:
    return kind is not None and any(config.kind((section,)) in RULE_KINDS for section in kind.sections)


def find_place(view: View, at: str | None) -> Listing:
    """Find a place by any of its names, or by its parent's and then its own (`Alder Court 2B`), spelt exactly."""
    names = view.names
    if found := names.find(at or WORKSPACE):
        return found
    said = re.split(r"[\s,#]+", (at or "").strip())
    within = {
        child.id: child
        for cut in range(1, len(said) if len(said) <= _MAX_WORDS else 0)
        for parent in names.matching(" ".join(said[:cut]))
        for child in names.children(parent.id, _MAX_CHILDREN)
        if name_key(" ".join(said[cut:])) in _keys(child, view.config)
    }
    return names.resolve(next(iter(within)) if len(within) == 1 else at or WORKSPACE)


def _keys(listing: Listing, config: Config) -> tuple[str, str]:
    kind = config.type_of(listing.id, listing.type)
    return name_key(listing.name), name_key(f"{kind.name if kind else ''} {listing.name}")
