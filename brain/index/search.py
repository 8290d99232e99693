"""Candidates from the full-text tables, at a cost that does not grow with how common a word is."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from brain.documents.access import Access
from brain.documents.model import Entry
from brain.index import observations
from brain.index.database import Database, Table
from brain.index.snapshot import ENTRY_COLUMNS, entry_from_row

# FTS5 scores every row that matches, so only as many terms as stay within this many rows are ranked by it.
_RANKED_ROWS = 2500
_MAX_RELAXATIONS = 4
_SELECT = {
    "entries": f"SELECT {ENTRY_COLUMNS}, e.terms, e.context, e.num FROM entries e",
    "observations": f"SELECT {observations.COLUMNS}, o.terms, '', o.num FROM observations o",
}


@dataclass(frozen=True)
class Where:
    """An SQL condition on the entries `e` or the observations `o`."""

    sql: str
    values: tuple[object, ...] = ()

    def and_(self, sql: str, *values: object) -> "Where":
        return Where(f"{self.sql} AND {sql}", (*self.values, *values))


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
    return db.run(f"{_SELECT[table]} WHERE {where.sql} ORDER BY {order} LIMIT ?", *where.values, limit).fetchall()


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
    numbers = ", ".join(map(str, set(found)))
    return rows(db, table, Where(f"num IN ({numbers})")) if found else []


def entries_with(db: Database, terms: Sequence[str]) -> Iterator[Entry]:
    """Every entry that holds all the terms."""
    if terms:
        where = Where("num IN (SELECT rowid FROM entries_text WHERE entries_text MATCH ?)", (_all(terms),))
        yield from map(entry_from_row, rows(db, "entries", where))


def _all(terms: Sequence[str]) -> str:
    return " AND ".join(f'"{term}"' for term in terms)


def _either(terms: list[str]) -> str:
    return " OR ".join(f'"{term}"' for term in terms)


def _numbers(db: Database, table: Table, match: str, where: Where, limit: int, ranked: bool = False) -> list[int]:
    text = f"{table}_text"
    order = f"bm25({text}), {text}.rowid DESC" if ranked else f"{text}.rowid DESC"
    # Ordering first lets SQLite look up only as many rows as it takes to fill the limit.
    found = f"SELECT rowid AS found FROM {text} WHERE {text} MATCH ? ORDER BY {order} LIMIT -1"
    query = f"SELECT found FROM ({found}) CROSS JOIN {table} {table[0]} ON num = found WHERE {where.sql} LIMIT ?"
    return db.column(query, match, *where.values, limit)
