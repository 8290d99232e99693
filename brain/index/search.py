"""Candidates from the full-text tables, at a cost that does not grow with how common a word is."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from brain.config import Config
from brain.index import observations
from brain.index.access import Access
from brain.index.database import Database, Table
from brain.index.documents import SEPARATOR
from brain.index.snapshot import ENTRY_COLUMNS, entry_from_row
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS
from brain.store.observation import Observation

# FTS5 scores every row that matches, so only as many terms as stay within this many rows are ranked by it.
_RANKED_ROWS = 1500
_MAX_RELAXATIONS = 4
_SELECT = {
    "entries": f"SELECT {ENTRY_COLUMNS}, e.terms, e.context, e.num FROM entries e",
    "observations": f"SELECT {observations.COLUMNS}, o.terms, o.context, o.num FROM observations o",
}


@dataclass(frozen=True)
class Where:
    """An SQL condition on the entries `e` or the observations `o`."""

    sql: str
    values: tuple[object, ...] = ()
    first: int = 0
    last: int = 2**63 - 1

    def and_(self, sql: str, *values: object) -> "Where":
        return Where(f"{self.sql} AND {sql}", (*self.values, *values), self.first, self.last)

    def between(self, first: int | None, last: int | None) -> "Where":
        """A range of row numbers is kept apart, so that the full-text search can seek to it."""
        return Where(self.sql, self.values, max(self.first, first or 0), min(self.last, last or self.last))


_ANY = Where("1")


def visible(access: Access, alias: str) -> Where:
    marks = ", ".join("?" * len(access.sensitivities))
    where = Where(f"coalesce({alias}.sensitivity, 'private') IN ({marks})", tuple(sorted(access.sensitivities)))
    return where if access.every_user else where.and_(f"({alias}.user IS NULL OR {alias}.user = ?)", access.user)


def frequencies(db: Database, terms: Iterable[str]) -> dict[str, tuple[int, int]]:
    """In how many entries and observations each term stands; the empty term gives the totals."""
    query = "SELECT entries, observations FROM frequencies WHERE term = ?"
    return {term: db.run(query, term).fetchone() or (0, 0) for term in ("", *terms)}


def rows(db: Database, table: Table, where: Where, order: str = "num", limit: int = -1) -> list[Sequence[Any]]:
    """Whole rows, each ending with its terms, the terms of its context, and its number."""
    query = f"{_SELECT[table]} WHERE num BETWEEN ? AND ? AND {where.sql} ORDER BY {order} LIMIT ?"
    return db.run(query, where.first, where.last, *where.values, limit).fetchall()


def count_entries(db: Database, where: Where) -> int:
    query = f"SELECT count(*) FROM entries e WHERE num BETWEEN ? AND ? AND {where.sql}"
    return int(db.value(query, where.first, where.last, *where.values))


def numbered(db: Database, table: Table, numbers: Iterable[int], where: Where = _ANY) -> list[Sequence[Any]]:
    wanted = sorted(number for number in numbers if where.first <= number <= where.last)
    query = f"{_SELECT[table]} WHERE num IN (SELECT value FROM json_each(?)) AND {where.sql}"
    return db.run(query, json.dumps(wanted), *where.values).fetchall() if wanted else []


def outline(db: Database, where: Where, config: Config, limit: int) -> list[Sequence[Any]]:
    """Of a long document: its pinned entries, its rules, and its last `limit` entries."""
    paths = db.column("SELECT DISTINCT headings FROM entries WHERE num BETWEEN ? AND ?", where.first, where.last)
    ruled = [path for path in paths if config.kind(tuple(path.split(SEPARATOR))) in RULE_KINDS]
    firm = where.and_("(e.pinned OR e.headings IN (SELECT value FROM json_each(?)))", json.dumps(ruled))
    return rows(db, "entries", firm) + rows(db, "entries", where, "num DESC", limit)


def latest_entries(db: Database, where: Where, limit: int) -> list[Sequence[Any]]:
    """The entries that machines wrote last, newest first."""
    select = _SELECT["entries"].replace("FROM entries e", "FROM claims c CROSS JOIN entries e ON e.id = c.id")
    return db.run(
        f"{select} WHERE c.live AND {where.sql} ORDER BY c.at DESC, c.id DESC LIMIT ?", *where.values, limit
    ).fetchall()


def neighbours(db: Database, session: str, number: int) -> Iterator[tuple[int, int]]:
    """The two messages before and after one in its conversation, each with its distance."""
    for sign, order, step in ((">", "num", 1), ("<", "num DESC", -1)):
        query = (
            f"SELECT num FROM observations WHERE session = ? AND kind = 'message'"
            f" AND num {sign} ? ORDER BY {order} LIMIT 2"
        )
        yield from zip((step, 2 * step), db.column(query, session, number), strict=False)


def dated_keys(db: Database, doc: str, day: date) -> list[str]:
    """The keys of a document's dated entries that are in force."""
    query = """
        SELECT c.key FROM entries e INDEXED BY entries_dated JOIN claims c ON c.id = e.id
        WHERE e.doc = ?1 AND coalesce(valid_from, valid_until) IS NOT NULL AND c.key IS NOT NULL
        AND ?2 BETWEEN coalesce(valid_from, ?2) AND coalesce(valid_until, ?2)"""
    return db.column(query, doc, day.isoformat())


def later_values(db: Database, claim: Observation) -> Iterator[Observation]:
    """The observations after this one that have its key."""
    query = f"""
        SELECT {observations.COLUMNS} FROM observations o WHERE key = ? COLLATE NOCASE
        AND num > (SELECT num FROM observations WHERE id = ?) AND num IN pending"""
    return map(observations.from_row, db.run(query, claim.key, claim.id))


def is_in_a_secret(db: Database, terms: list[str]) -> bool:
    return bool(_numbers(db, "entries", _either(terms), Where("e.sensitivity = 'sensitive'"), 1))


def matching(db: Database, table: Table, counts: dict[str, int], where: Where, limit: int) -> list[Sequence[Any]]:
    """About `limit` rows that are likely to score best. `counts` has each term's frequency in the table."""
    terms = sorted((term for term in counts if counts[term] > 0), key=lambda term: (counts[term], term))
    rare: list[str] = []
    while terms and sum(counts[term] for term in (*rare, terms[0])) <= _RANKED_ROWS:
        rare.append(terms.pop(0))
    found = _numbers(db, table, _either(rare), where, limit, ranked=True) if rare else []
    if terms and len(found) == limit:
        found += _numbers(db, table, f'({_either(rare)}) AND "{terms[0]}"', where, limit // 2)
    # The common terms are not ranked: take the newest rows that hold them all, then fewer and fewer of them.
    terms = terms[: _MAX_RELAXATIONS + 1]
    while terms and len(found) < limit:
        found += _numbers(db, table, _all(terms), where, limit - len(found) + limit // 4)
        terms.pop()
    return numbered(db, table, set(found))


def entries_with(db: Database, terms: Sequence[str], limit: int = -1) -> Iterator[Entry]:
    """The entries that hold all the terms."""
    return map(entry_from_row, _holding(db, "entries", terms, limit))


def observations_with(db: Database, terms: Sequence[str], limit: int) -> Iterator[Observation]:
    """The oldest observations that hold all the terms."""
    return map(observations.from_row, _holding(db, "observations", terms, limit))


def _holding(db: Database, table: Table, terms: Sequence[str], limit: int) -> list[Sequence[Any]]:
    query = f"SELECT rowid FROM {table}_text WHERE {table}_text MATCH ? LIMIT ?"
    return numbered(db, table, db.column(query, _all(terms), limit)) if terms else []


def pending_events(db: Database) -> Iterator[Observation]:
    query = f"SELECT {observations.COLUMNS} FROM pending CROSS JOIN observations o USING (num) WHERE kind = 'event'"
    return map(observations.from_row, db.run(query).fetchall())


def consumed_events(db: Database, since: datetime) -> Iterator[Observation]:
    query = f"""
        SELECT {observations.COLUMNS} FROM observations o INDEXED BY observations_events
        WHERE kind = 'event' AND num >= ? AND num NOT IN pending"""
    return map(observations.from_row, db.run(query, observations.first_number(since)).fetchall())


def backing(db: Database, ids: list[str]) -> dict[str, tuple[bool, int, str]]:
    """For the machine-written among these entries: whether it is more than an inference, its support, and its time."""
    query = """
        SELECT id, origin != 'inferred', json_array_length(evidence), at FROM claims
        WHERE live AND id IN (SELECT value FROM json_each(?))"""
    return {id: (bool(is_firm), support, at) for id, is_firm, support, at in db.run(query, json.dumps(ids))}


def _all(terms: Sequence[str]) -> str:
    return " AND ".join(f'"{term}"' for term in terms)


def _either(terms: list[str]) -> str:
    return " OR ".join(f'"{term}"' for term in terms)


def _numbers(db: Database, table: Table, match: str, where: Where, limit: int, ranked: bool = False) -> list[int]:
    text = f"{table}_text"
    order = f"bm25({text}), {text}.rowid DESC" if ranked else f"{text}.rowid DESC"
    # Ordering first lets SQLite look up only as many rows as it takes to fill the limit.
    found = (
        f"SELECT rowid AS found FROM {text} WHERE {text} MATCH ? AND rowid BETWEEN ? AND ? ORDER BY {order} LIMIT -1"
    )
    query = f"SELECT found FROM ({found}) CROSS JOIN {table} {table[0]} ON num = found WHERE {where.sql} LIMIT ?"
    return db.column(query, match, where.first, where.last, *where.values, limit)
