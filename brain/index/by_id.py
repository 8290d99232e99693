"""Read many entries by their ids in one query."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from brain.index import search
from brain.index.view import View


def entry_rows(view: View, ids: Iterable[str]) -> list[Sequence[Any]]:
    """List the rows that the reader may see, header fields among them."""
    where = search.Where("e.id IN (SELECT value FROM json_each(?))", (json.dumps(list(ids)),), with_fields=True)
    return search.rows(view, "entries", where)
