"""Query the journal's observations."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta

from brain.index.database import Database
from brain.index.observations import COLUMNS, first_number, from_row
from brain.store.observation import Observation

_PENDING = "pending CROSS JOIN observations o USING (num)"


class Observations:
    """Each query gives only the observations that pass `keep`, oldest first unless it says otherwise."""

    def __init__(self, db: Database, keep: Callable[[Observation], bool] = lambda _: True) -> None:
        self._db = db
        self._keep = keep

    def _select(self, condition: str, *values: object, source: str = "observations o") -> Iterator[Observation]:
        rows = self._db.run(f"SELECT {COLUMNS} FROM {source} WHERE {condition}", *values).fetchall()
        return filter(self._keep, map(from_row, rows))

    def get(self, id: str) -> Observation | None:
        return next(self._select("id = ?", id), None)

    def with_ids(self, ids: Iterable[str]) -> Iterator[Observation]:
        return self._select("id IN (SELECT value FROM json_each(?)) ORDER BY num", json.dumps(list(ids)))

    def all(self) -> Iterator[Observation]:
        return self._select("1 ORDER BY num")

    def pending(self, limit: int = -1) -> Iterator[Observation]:
        """List those that no consolidation has consumed. Rows are read as needed, since a caller may stop at one."""
        rows = self._db.run(f"SELECT {COLUMNS} FROM {_PENDING} ORDER BY num LIMIT ?", limit)
        return filter(self._keep, map(from_row, rows))

    def get_pending(self, id: str) -> Observation | None:
        return next(self._select("id = ? AND num IN pending", id), None)

    def pending_events(self) -> Iterator[Observation]:
        return self._select("kind = 'event'", source=_PENDING)

    def consumed_events(self, since: datetime) -> Iterator[Observation]:
        source = "observations o INDEXED BY observations_events"
        return self._select("kind = 'event' AND num >= ? AND num NOT IN pending", first_number(since), source=source)

    def consumed_facts(self) -> Iterator[Observation]:
        return self._select("kind IN ('fact', 'record') AND num NOT IN pending")

    def with_key(self, key: str, since: datetime | None = None) -> Iterator[Observation]:
        """List those with this key, newest first."""
        first = first_number(since) if since else 0
        return self._select("key = ? COLLATE NOCASE AND num >= ? ORDER BY num DESC", key, first)

    def later_values(self, fact: Observation) -> Iterator[Observation]:
        """List the pending ones that come after this fact and have its key."""
        later = "num > (SELECT num FROM observations WHERE id = ?)"
        return self._select(f"key = ? COLLATE NOCASE AND {later} AND num IN pending", fact.key, fact.id)

    def cited_by(self, entry: str) -> Iterator[Observation]:
        return self._select("id IN (SELECT observation FROM citations WHERE entry = ?)", entry)

    def unwritten_records(self) -> Iterator[Observation]:
        """List the trusted records that no entry cites. One that consolidation has dealt with is left out."""
        return self._select("""source != 'untrusted' AND 'record' IN (kind, source)
            AND (kind = 'message' OR (kind != 'event' AND num IN pending))
            AND id NOT IN (SELECT observation FROM citations) ORDER BY num""")

    def human_messages(self, user: str | None, limit: int) -> Iterator[Observation]:
        """List the latest that people wrote, to everybody or as this user, newest first."""
        mine = "(user IS NULL OR user = ?)"
        return self._select(f"kind = 'message' AND source = 'human' AND {mine} ORDER BY num DESC LIMIT ?", user, limit)

    def just_before(self, message: Observation, limit: int) -> Iterator[Observation]:
        """List the messages of the same conversation and source in the day before this one, newest first."""
        since = first_number(message.at - timedelta(days=1) if message.at.year > 1 else message.at)
        condition = """num >= ? AND num < (SELECT num FROM observations WHERE id = ?)
            AND kind = 'message' AND source = ? AND session IS ? AND user IS ? ORDER BY num DESC LIMIT ?"""
        return self._select(condition, since, message.id, message.source, message.session, message.user, limit)

    def consumed_before(self, kind: str, end: datetime, cited: bool) -> Iterator[Observation]:
        """List the consumed ones before `end`. Without `cited`, one that a live entry rests on is left out."""
        is_cited = "EXISTS (SELECT 1 FROM citations JOIN claims c ON c.id = entry AND live WHERE observation = o.id)"
        condition = f"kind = ? AND num < ? AND num NOT IN pending AND (? OR NOT {is_cited})"
        return self._select(condition, kind, first_number(end), cited)
