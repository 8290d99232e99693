"""Suggestions for a box that takes a place. Any other name may be typed there too."""

from brain.index.names import Listing
from brain.index.view import View
from brain.rules.places import holds_rules

_OFFERED = 200


def places(view: View) -> list[Listing]:
    """Documents of the types that hold rules."""
    config = view.config
    kinds = [kind for kind in config.types if holds_rules(config, kind)]
    return [listing for kind in kinds for listing in view.names.in_folder(kind.folder, _OFFERED // len(kinds))]
