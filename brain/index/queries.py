"""Query what the log has recorded, and the index as a whole. Nothing here filters by reader."""

import json
from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from brain.index.documents import ENTRY_BITS
from brain.index.index import Index
from brain.index.observations import first_number
from brain.index.successors import Successors

_MAX_MERGES = 10


def has_live_claim(index: Index, entry: str) -> bool:
    return bool(index.db.value("SELECT live FROM claims WHERE id = ?", entry))


def later_entry_ids(index: Index, entries: Iterable[str]) -> set[str]:
    """List these ids, and those that renames have given their entries."""
    return set(Successors(index.db).of_all(entries))


def has_observation(index: Index, id: str) -> bool:
    return bool(index.db.value("SELECT 1 FROM observations WHERE id = ?", id))


def was_consumed(index: Index, id: str) -> bool:
    return bool(index.db.value("SELECT 1 FROM consumed WHERE id = ?", id))


def is_import(index: Index, commit: str) -> bool:
    return bool(index.db.value("SELECT 1 FROM imports WHERE commit_id = ?", commit))


def record_was_overruled(index: Index, doc: str, text_print: str) -> bool:
    """Tell whether a line from a record has been replaced by one that is not from a record."""
    query = """
        SELECT 1 FROM claims old JOIN claims new ON new.replaces = old.id
        WHERE old.doc = ? AND old.print = ? AND old.origin = 'record' AND NOT old.live AND new.origin != 'record'"""
    return bool(index.db.value(query, doc, text_print))


def replaced_evidence(index: Index) -> list[tuple[str, str | None, str | None, str | None, str, str, str]]:
    """List each observation behind a replaced entry: text, key, session, user, document, and when it went."""
    return index.db.run("""
        SELECT o.text, o.key, o.session, o.user, d.id, d.name, new.at FROM claims new
        JOIN claims old ON old.id = new.replaces AND NOT old.live
        JOIN citations ON entry = old.id JOIN observations o ON o.id = observation
        JOIN documents d ON d.id = new.doc WHERE o.kind != 'event'""").fetchall()


def removed_gists(index: Index) -> list[tuple[str, str, str, str]]:
    """List the document, gist, text and time of each line that a person has removed."""
    return index.db.run("SELECT doc, gist, text, at FROM removals").fetchall()


def former_parents(index: Index) -> list[tuple[str, str]]:
    """List each document whose parent a person has changed, with the parent that it had."""
    rows = index.db.run("SELECT doc, text FROM removals WHERE gist GLOB 'parent: *'")
    return [(doc, text.partition(": ")[2]) for doc, text in rows]


def machine_lines(index: Index, longer_than: int, users_only: bool) -> list[tuple[str, str | None, str | None, int]]:
    """List each long document's id, type and user, and how many of its lines machines wrote."""
    query = f"""
        SELECT id, type, user, (SELECT count(*) FROM entries e JOIN claims c ON c.id = e.id AND c.live
        WHERE e.form != 'field' AND e.num BETWEEN d.num << {ENTRY_BITS} AND ((d.num + 1) << {ENTRY_BITS}) - 1)
        FROM documents d WHERE {"user IS NOT NULL" if users_only else "1"} AND size > ?"""
    return index.db.run(query, longer_than).fetchall()


def with_expired_lines(index: Index, today: date) -> list[str]:
    """List the documents with a machine's line whose last day has passed."""
    query = """
        SELECT DISTINCT e.doc FROM entries e INDEXED BY entries_dated JOIN claims c ON c.id = e.id AND c.live
        WHERE coalesce(valid_from, valid_until) IS NOT NULL AND valid_until < ?"""
    return index.db.column(query, today.isoformat())


def deletion_times(index: Index) -> list[datetime]:
    return list(map(datetime.fromisoformat, index.db.column("SELECT at FROM deletions")))


def stale_saves(index: Index) -> list[tuple[str, str, str]]:
    """List the commit, path and time of each save that may have come from an editor's outdated buffer."""
    return index.db.run("SELECT commit_id, path, at FROM stale_saves").fetchall()


def reverted_segments(index: Index) -> list[tuple[str, str]]:
    """List the path and blob of each journal segment that a revert has deleted."""
    return index.db.run("SELECT path, blob FROM reverted_segments").fetchall()


def unjudged_merges(index: Index) -> list[str]:
    """List the merges whose machine edits have not met the gate again, after the last commit of such a rebase."""
    rebased = index.db.column("SELECT commit_id FROM replayed ORDER BY rowid DESC LIMIT 1")
    merges = rebased + index.db.column("SELECT commit_id FROM merges ORDER BY rowid")[-_MAX_MERGES:]
    return merges if " ".join(merges) != index.meta("judged") else []


class Replayed(NamedTuple):
    """A line that a machine's commit added or removed after a rebase or a cherry-pick."""

    commit: str
    doc: str
    section: str
    text: str
    is_removal: bool


def replayed(index: Index) -> list[Replayed]:
    rows = index.db.run("SELECT commit_id, doc, section, text, is_removal FROM replayed WHERE doc != '' ORDER BY rowid")
    return [Replayed(*row) for row in rows]


def unjudged_marks(index: Index) -> dict[str, str]:
    """Map the mark of each removal that no write has followed to its commit."""
    return dict(index.db.run("SELECT text, commit_id FROM replayed WHERE doc = ''"))


def claimed_lines(index: Index) -> list[tuple[str, str, str]]:
    """List the document and text of every machine's line, with the commit that wrote it."""
    query = "SELECT e.doc, text, commit_id FROM entries e JOIN claims USING (id) WHERE live AND form != 'field'"
    return index.db.run(query).fetchall()


def sizes(index: Index) -> dict[str, int]:
    tables = ("documents", "entries", "observations", "pending")
    rows = {"entries": "entries WHERE form != 'field'"}
    return {table: index.db.value(f"SELECT count(*) FROM {rows.get(table, table)}") for table in tables}


def count_observations(index: Index, since: datetime) -> int:
    return int(index.db.value("SELECT count(*) FROM observations WHERE num >= ?", first_number(since)))


def count_unread(index: Index, ids: list[str]) -> int:
    query = "SELECT count(*) FROM observations JOIN unread USING (num) WHERE id IN (SELECT value FROM json_each(?))"
    return int(index.db.value(query, json.dumps(ids)))


def count_origins(index: Index) -> dict[str, int]:
    query = "SELECT origin, count(*) FROM claims JOIN entries USING (id) WHERE live AND form != 'field' GROUP BY origin"
    return dict(index.db.run(query))


def is_sound(index: Index) -> bool:
    for table in ("entries_text", "observations_text"):
        index.db.run(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")
    return bool(index.db.value("PRAGMA integrity_check") == "ok")


def dated_documents(index: Index) -> set[str]:
    """Find the documents that have an entry with a date."""
    query = "SELECT doc FROM entries INDEXED BY entries_dated WHERE coalesce(valid_from, valid_until) IS NOT NULL"
    return set(index.db.column(query))
