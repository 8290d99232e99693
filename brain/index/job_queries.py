"""Query the job history."""

import json
from collections.abc import Collection, Iterator, Mapping
from datetime import date
from typing import Literal

from brain.index.index import Index
from brain.index.jobs import COLUMNS, NEWEST_FIRST
from brain.store.jobs import Row

# Asking for each value in turn skips through the index, where DISTINCT would read all of it.
_DISTINCT = """
    WITH RECURSIVE found(value) AS (
        SELECT min({0}) FROM jobs WHERE {1}
        UNION ALL SELECT (SELECT min({0}) FROM jobs WHERE {1} AND {0} > value) FROM found WHERE value IS NOT NULL
    ) SELECT value FROM found WHERE value IS NOT NULL"""


def topics(index: Index) -> list[str]:
    return list(filter(None, index.db.column(_DISTINCT.format("topic", "live"))))


def places(index: Index) -> list[str]:
    return index.db.column(_DISTINCT.format("place", "1"))


def undocumented(index: Index, column: Literal["place", "vendor"]) -> list[str]:
    """List the places or vendors of jobs that are not a document's id: plain names, and former ids."""
    distinct = _DISTINCT.format(column, "live" if column == "vendor" else "1")
    return index.db.column(f"{distinct} AND value != '' AND value NOT IN (SELECT id FROM documents)")


def latest(index: Index, among: Mapping[str, Collection[str]], first: date, last: date, limit: int) -> list[Row]:
    """List the jobs between two days, newest first. `among` gives a column the values that it may have."""
    tests = "".join(f" AND {column} IN (SELECT value FROM json_each(?))" for column in among)
    values = (json.dumps(sorted(listed)) for listed in among.values())
    condition = f"live{tests} AND day BETWEEN ? AND ? ORDER BY day DESC, path DESC, line DESC LIMIT ?"
    return list(_select(index, condition, *values, first.toordinal(), last.toordinal(), limit))


def is_empty(index: Index) -> bool:
    return not index.db.value("SELECT 1 FROM jobs LIMIT 1")


def parents(index: Index) -> dict[str, str | None]:
    """Return each document's parent as its header has it, by which a job counts for the places above its own."""
    return dict(index.db.run("SELECT id, parent FROM documents"))


def by_day_and_vendor(index: Index, topics: list[str], places: list[str] | None) -> list[tuple[int, str, int]]:
    """Count the jobs of these topics at these places, or anywhere."""
    query = f"""
        SELECT day, vendor, count(*) FROM jobs INDEXED BY jobs_topic
        WHERE live AND topic IN (SELECT value FROM json_each(?))
        {"" if places is None else "AND place IN (SELECT value FROM json_each(?))"} GROUP BY 1, 2 ORDER BY 1, 2"""
    return index.db.run(query, *(json.dumps(values) for values in (topics, places) if values is not None)).fetchall()


def versions(index: Index, id: str) -> list[Row]:
    """List the rows of one job, the one that counts first."""
    return list(_select(index, f"id = ? ORDER BY {NEWEST_FIRST}", id))


def counted_since(index: Index, since: date, logged_only: bool) -> Iterator[Row]:
    """List the jobs that count, oldest first."""
    logged = "AND logged" if logged_only else ""
    return _select(index, f"live {logged} AND day >= ? ORDER BY day, path, line", since.toordinal())


def _select(index: Index, condition: str, *values: object) -> Iterator[Row]:
    rows = index.db.run(f"SELECT {COLUMNS} FROM jobs WHERE {condition}", *values).fetchall()
    for id, day, topic, place, vendor, cancelled, logged, revision, check in rows:
        yield Row(id, date.fromordinal(day), topic, place, vendor, bool(cancelled), bool(logged), revision, check)
