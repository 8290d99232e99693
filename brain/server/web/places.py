"""Suggestions for a box that takes a place. Any other name may be typed there too."""

from brain.index.names import Listing
from brain.index.snapshot import Snapshot
from brain.rules.places import holds_rules

_OFFERED = 200


def places(snapshot: Snapshot) -> list[Listing]:
    """Documents of the types that hold rules."""
    config = snapshot.config
    kinds = [kind for kind in config.types if holds_rules(config, kind)]
    query = "SELECT id FROM documents WHERE id > ?1 || '/' AND id < ?1 || '0' ORDER BY id LIMIT ?2"
    docs = (doc for kind in kinds for doc in snapshot.db.column(query, kind.folder, _OFFERED // len(kinds)))
    return list(filter(None, map(snapshot.names.get, docs)))
