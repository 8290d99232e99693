"""Find candidates in the full-text tables, at a cost that does not grow with how common a word is.

Every query leaves out the rows that are closed by their own marks. An observation still has to pass `View.may_see`.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from brain.index import observations
from brain.index.database import Table
from brain.index.documents import SEPARATOR, entry_range
from brain.index.listing import Listing
from brain.index.observations import first_number
from brain.index.snapshot import ENTRY_COLUMNS, entry_from_row
from brain.index.view import View
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS
from brain.store.observation import Observation
from brain.text.normalize import name_key

# FTS5 scores every row that matches, so only as many terms as stay within this many rows are ranked by it.
_RANKED_ROWS = 1500
_MAX_RELAXATIONS = 4
_SELECT = {
    "entries": f"SELECT {ENTRY_COLUMNS}, e.lead, e.lead_sensitivity, e.step, e.terms, e.context, e.num FROM entries e",
    "observations": f"SELECT {observations.COLUMNS}, o.terms, o.context, o.num FROM observations o",
}


@dataclass(frozen=True)
class Where:
    """An SQL condition on the entries `e` or the observations `o`. Header fields pass only `with_fields`."""

    sql: str
    values: tuple[object, ...] = ()
    first: int = 0
    last: int = 2**63 - 1
    with_fields: bool = False

    def and_(self, sql: str, *values: object) -> "Where":
        return Where(f"{self.sql} AND {sql}", (*self.values, *values), self.first, self.last, self.with_fields)

    def between(self, first: int | None, last: int | None) -> "Where":
        """Limit the row numbers. The range is kept apart, so that the full-text search can seek to it."""
        return replace(self, first=max(self.first, first or 0), last=min(self.last, last or self.last))


ANY = Where("1")


def in_document(listing: Listing) -> Where:
    return ANY.between(*entry_range(listing._number))


def entries_where(pinned: bool, tags: Iterable[str], since: datetime | None, until: datetime | None) -> Where:
    """Narrow a search of entries. A tag is only hinted at in the index, so the caller checks it on the text."""
    where = Where("e.pinned" if pinned else "1", with_fields=True)
    for tag in tags:
        where = where.and_("instr(e.text, '#') AND instr(' ' || e.terms, ?)", " " + name_key(tag)[:2])
    # A person's line has no time of its own in the index.
    for sign, time in ((">=", since), ("<=", until)):
        if time:
            written = "(SELECT at FROM claims WHERE id = e.id AND live)"
            where = where.and_(f"{written} {sign} ?", time.astimezone(UTC).isoformat())
    return where


def without_names(where: Where) -> Where:
    """Leave out the rows that stand for a document with nothing but a name."""
    return where.and_("NOT (e.form = 'field' AND e.text GLOB 'name: *')")


def observations_where(
    kinds: Collection[str], speaker: str | None, tags: Iterable[str], since: datetime | None, until: datetime | None
) -> Where:
    """Narrow a search of observations. A fact that consolidation has consumed lives on as its entry, or not at all."""
    where = Where(f"o.kind IN ({', '.join('?' * len(kinds))})", tuple(sorted(kinds)))
    where = where.and_("(o.kind IN ('message', 'event') OR o.source = 'untrusted' OR o.num IN pending)")
    if speaker:
        where = where.and_("o.speaker = ? COLLATE NOCASE", speaker.strip())
    for tag in tags:
        where = where.and_("instr(char(31) || o.tags || char(31), ?)", f"\x1f{tag}\x1f")
    return where.between(first_number(since) if since else None, first_number(until, after=True) - 1 if until else None)


def _open_to(view: View, table: Table, where: Where) -> Where:
    sql, values = view.sql_condition(table[0])
    if table == "entries" and not where.with_fields:
        sql += " AND e.form != 'field'"
    return where.and_(sql, *values)


def languages(view: View) -> list[str]:
    return view.index.db.languages()


def frequencies(view: View, terms: Iterable[str]) -> dict[str, tuple[int, int]]:
    """Count the entries and observations that hold each term; the empty term gives the totals."""
    found = dict.fromkeys(("", *terms), (0, 0))
    query = "SELECT term, entries, observations FROM frequencies WHERE term IN (SELECT value FROM json_each(?))"
    rows = view.index.db.run(query, json.dumps(list(found)))
    return found | {term: (entries, observations) for term, entries, observations in rows}


def rows(view: View, table: Table, where: Where, order: str = "num", limit: int = -1) -> list[Sequence[Any]]:
    """List whole rows, each ending with its terms, the terms of its context, and its number."""
    where = _open_to(view, table, where)
    query = f"{_SELECT[table]} WHERE num BETWEEN ? AND ? AND {where.sql} ORDER BY {order} LIMIT ?"
    return view.index.db.run(query, where.first, where.last, *where.values, limit).fetchall()


def count_entries(view: View, where: Where) -> int:
    where = _open_to(view, "entries", where)
    query = f"SELECT count(*) FROM entries e WHERE num BETWEEN ? AND ? AND {where.sql}"
    return int(view.index.db.value(query, where.first, where.last, *where.values))


def numbered(view: View, table: Table, numbers: Iterable[int], where: Where = ANY) -> list[Sequence[Any]]:
    where = _open_to(view, table, where)
    wanted = sorted(number for number in numbers if where.first <= number <= where.last)
    query = f"{_SELECT[table]} WHERE num IN (SELECT value FROM json_each(?)) AND {where.sql}"
    return view.index.db.run(query, json.dumps(wanted), *where.values).fetchall() if wanted else []


def outline(view: View, where: Where, limit: int) -> list[Sequence[Any]]:
    """Read a long document's pinned entries, its rules, and its last `limit` entries."""
    query = "SELECT DISTINCT headings FROM entries WHERE num BETWEEN ? AND ?"
    paths = view.index.db.column(query, where.first, where.last)
    ruled = [path for path in paths if view.config.kind(tuple(path.split(SEPARATOR))) in RULE_KINDS]
    firm = where.and_("(e.pinned OR e.headings IN (SELECT value FROM json_each(?)))", json.dumps(ruled))
    return rows(view, "entries", firm) + rows(view, "entries", where, "num DESC", limit)


def latest_entries(view: View, where: Where, limit: int) -> list[Sequence[Any]]:
    """List the entries that machines wrote last, newest first."""
    where = _open_to(view, "entries", replace(where, with_fields=False))
    select = _SELECT["entries"].replace("FROM entries e", "FROM claims c CROSS JOIN entries e ON e.id = c.id")
    query = f"{select} WHERE c.live AND {where.sql} ORDER BY c.at DESC, c.id DESC LIMIT ?"
    return view.index.db.run(query, *where.values, limit).fetchall()


def neighbours(view: View, session: str, number: int) -> Iterator[tuple[int, int]]:
    """List the two messages before and after one in its conversation, each with its distance."""
    messages = "SELECT num FROM observations WHERE session = ? AND kind = 'message'"
    for sign, order, step in ((">", "num", 1), ("<", "num DESC", -1)):
        query = f"{messages} AND num {sign} ? ORDER BY {order} LIMIT 2"
        yield from zip((step, 2 * step), view.index.db.column(query, session, number), strict=False)


def matching(view: View, table: Table, counts: dict[str, int], where: Where, limit: int) -> list[Sequence[Any]]:
    """List about `limit` rows that are likely to score best. `counts` has each term's frequency in the table."""
    found = matching_numbers(view, table, counts, where, limit)
    return numbered(view, table, found, replace(ANY, with_fields=where.with_fields))


def matching_numbers(view: View, table: Table, counts: dict[str, int], where: Where, limit: int) -> set[int]:
    """Find the numbers of the rows that `matching` lists."""
    terms = sorted((term for term in counts if counts[term] > 0), key=lambda term: (counts[term], term))
    rare: list[str] = []
    while terms and sum(counts[term] for term in (*rare, terms[0])) <= _RANKED_ROWS:
        rare.append(terms.pop(0))
    are_many = sum(counts[term] for term in rare) > limit
    found = _numbers(view, table, _either(rare), where, limit, ranked=are_many) if rare else []
    if terms and len(found) == limit:
        found += _numbers(view, table, f'({_either(rare)}) AND "{terms[0]}"', where, limit // 2)
    # The common terms are not ranked: take the newest rows that hold them all, then fewer and fewer of them.
    terms = terms[: _MAX_RELAXATIONS + 1]
    while terms and len(found) < limit:
        found += _numbers(view, table, _all(terms), where, limit - len(found) + limit // 4)
        terms.pop()
    return set(found)


def said(view: View, numbers: Iterable[int], max_chars: int) -> list[tuple[int, str, str]]:
    """List only the number, the text and the terms of these observations, without the long ones."""
    where = _open_to(view, "observations", Where("length(o.text) <= ?", (max_chars,)))
    query = f"SELECT num, text, terms FROM observations o WHERE num IN (SELECT value FROM json_each(?)) AND {where.sql}"
    return view.index.db.run(query, json.dumps(sorted(numbers)), *where.values).fetchall()


def entries_with(view: View, terms: Sequence[str], limit: int = -1) -> Iterator[Entry]:
    """List the entries that hold all the terms."""
    return map(entry_from_row, _holding(view, "entries", terms, limit))


def observations_with(view: View, terms: Sequence[str], limit: int) -> Iterator[Observation]:
    """List the oldest observations that hold all the terms."""
    return filter(view.may_see, map(observations.from_row, _holding(view, "observations", terms, limit)))


def _holding(view: View, table: Table, terms: Sequence[str], limit: int) -> list[Sequence[Any]]:
    query = f"SELECT rowid FROM {table}_text WHERE {table}_text MATCH ? LIMIT ?"
    return numbered(view, table, view.index.db.column(query, _all(terms), limit)) if terms else []


def backing(view: View, ids: list[str]) -> dict[str, tuple[bool, int, str]]:
    """Map each machine-written entry to whether it is more than an inference, its support, and its time."""
    query = """
        SELECT id, origin != 'inferred', json_array_length(evidence), at FROM claims
        WHERE live AND id IN (SELECT value FROM json_each(?))"""
    return {id: (bool(is_firm), support, at) for id, is_firm, support, at in view.index.db.run(query, json.dumps(ids))}


def _all(terms: Sequence[str]) -> str:
    return " AND ".join(f'"{term}"' for term in terms)


def _either(terms: list[str]) -> str:
    return " OR ".join(f'"{term}"' for term in terms)


def _numbers(view: View, table: Table, match: str, where: Where, limit: int, ranked: bool = False) -> list[int]:
    where, text = _open_to(view, table, where), f"{table}_text"
    order = f"bm25({text}), {text}.rowid DESC" if ranked else f"{text}.rowid DESC"
    # Ordering first lets SQLite look up only as many rows as it takes to fill the limit.
    matches = f"SELECT rowid AS found FROM {text} WHERE {text} MATCH ? AND rowid BETWEEN ? AND ?"
    found = f"{matches} ORDER BY {order} LIMIT -1"
    query = f"SELECT found FROM ({found}) CROSS JOIN {table} {table[0]} ON num = found WHERE {where.sql} LIMIT ?"
    return view.index.db.column(query, match, where.first, where.last, *where.values, limit)
