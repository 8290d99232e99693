"""Query the machine lines that people have removed, and the messages that came before."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from brain.index import search
from brain.index.observations import from_row
from brain.index.view import View
from brain.store.observation import Observation
from brain.text.normalize import text_print


class RemovedLine(NamedTuple):
    """`written` is when the line was last written or confirmed, and `evidence` what it rested on."""

    doc: str
    text: str
    written: datetime
    evidence: list[str]
    at: datetime


def removed_lines(view: View, since: datetime) -> Iterator[RemovedLine]:
    """List the machine lines that people have removed or reworded since then, and not put back."""
    db = view.index.db
    claims = "SELECT doc, at, evidence FROM claims WHERE print = ? AND NOT live ORDER BY at DESC"
    query = "SELECT doc, text, at FROM removals WHERE at IN (SELECT at FROM deletions)"
    for doc, text, when in db.run(query).fetchall():
        if (at := datetime.fromisoformat(when)) >= since:
            ids = view.names.former_ids(doc)
            if claim := next((row for row in db.run(claims, text_print(text)).fetchall() if row[0] in ids), None):
                yield RemovedLine(doc, text, datetime.fromisoformat(claim[1]), json.loads(claim[2]), at)


def said_between(view: View, terms: list[str], since: datetime, until: datetime, limit: int) -> list[Observation]:
    """List about `limit` messages of people or records from that time, those likeliest to hold the terms."""
    where = search.observations_where(["message"], None, (), since, until).and_("o.source IN ('human', 'record')")
    counts = {term: count for term, (_, count) in search.frequencies(view, terms).items() if term}
    return list(filter(view.may_see, map(from_row, search.matching(view, "observations", counts, where, limit))))
