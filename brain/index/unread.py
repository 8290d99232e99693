"""Query the trusted messages that state something, and that no model or person has read."""

import json
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from brain.index.observations import COLUMNS, first_number, from_row
from brain.index.view import View
from brain.store.observation import Observation

# An observation's columns, then its terms, the terms of its context, and its number.
Row = Sequence[Any]
_SELECT = f"SELECT {COLUMNS}, o.terms, o.context, o.num FROM"
_NOT_PROPOSED = "o.id NOT IN (SELECT value FROM json_each(?))"
_MAX_TERMS = 40


def _open(view: View) -> tuple[str, list[object]]:
    sql, values = view.sql_condition("o")
    return f"{sql} AND {_NOT_PROPOSED}", [
        *values,
        json.dumps([id for p in view.unfiltered.proposals() for id in p.evidence]),
    ]


def unread(view: View, since: datetime | None = None) -> Iterator[Observation]:
    """List those that the reader may see, newest first. Rows are read as needed."""
    condition, values = _open(view)
    query = f"{_SELECT} unread u CROSS JOIN observations o USING (num) WHERE u.num >= ? AND {condition}"
    rows = view.index.db.run(f"{query} ORDER BY u.num DESC", first_number(since) if since else 0, *values)
    return filter(view.may_see, map(from_row, rows))


def unread_rows(view: View, limit: int, terms: Collection[str] = ()) -> list[Row]:
    """List the newest, or the newest that hold one of the terms. Each still has to pass `View.may_see`."""
    db = view.index.db
    if (oldest := db.value("SELECT min(num) FROM unread")) is None:
        return []
    condition, values = _open(view)
    if not terms:
        query = (
            f"{_SELECT} unread u CROSS JOIN observations o USING (num) WHERE {condition} ORDER BY u.num DESC LIMIT ?"
        )
        return db.run(query, *values, limit).fetchall()
    hits = "SELECT rowid AS num FROM observations_text(?) WHERE rowid >= ? ORDER BY rowid DESC LIMIT -1"
    query = f"{_SELECT} ({hits}) CROSS JOIN unread USING (num) CROSS JOIN observations o USING (num) WHERE {condition}"
    match = " OR ".join(f'"{term}"' for term in sorted(terms)[:_MAX_TERMS])
    return db.run(f"{query} LIMIT ?", match, oldest, *values, limit).fetchall()
