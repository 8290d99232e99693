"""Keeps job counts by place, topic and vendor in memory until a job or a document changes."""

import json
from collections import defaultdict
from functools import cached_property
from weakref import WeakKeyDictionary

from brain.index.access import OWNER
from brain.index.index import Index
from brain.index.names import Listing, Names
from brain.index.snapshot import Snapshot
from brain.markdown.ids import WORKSPACE
from brain.rules.vendor_scores import Tally
from brain.rules.vendors import Vendor

_MAX_TALLIES = 20_000
# Asking for each value in turn skips through the index, where DISTINCT would read all of it.
_DISTINCT = """
    WITH RECURSIVE found(value) AS (
        SELECT min({0}) FROM jobs WHERE {1}
        UNION ALL SELECT (SELECT min({0}) FROM jobs WHERE {1} AND {0} > value) FROM found WHERE value IS NOT NULL
    ) SELECT value FROM found WHERE value IS NOT NULL"""


def successor(snapshot: Snapshot, stored: str) -> Listing | None:
    """The document that a job's place or vendor means, after any renames and merges."""
    names, seen = Names(snapshot.index, OWNER), set()
    name: str | None = stored
    while name and name not in seen:
        seen.add(name)
        if len(found := names.matching(name)) == 1:
            return found[0]
        name = snapshot.db.value("SELECT max(new) FROM renames WHERE old = ?", name)
    # A file that was renamed by hand still has the name that its id was made from.
    folder, _, rest = stored.partition("/")
    found = [listing for listing in names.matching(rest) if listing.id.startswith(folder + "/")] if rest else []
    return found[0] if len(found) == 1 else None


class JobCache:
    """The job counts of one index. Methods take the snapshot: holding one would keep the index alive for ever."""

    def __init__(self, snapshot: Snapshot, stamp: object) -> None:
        self.stamp = stamp
        self.vendors: dict[str, Vendor] = {}
        self.listings: dict[str, Listing] = {}
        self._db = snapshot.db
        self._config = snapshot.config
        self._keys: dict[str, str] = {}
        self._children: dict[str, list[str]] | None = None
        self._tallies: dict[tuple[str, tuple[str, ...]], Tally] = {}

    @cached_property
    def topics(self) -> dict[str, list[str]]:
        """Each topic with its stored spellings; one of them may have become a synonym since."""
        found = defaultdict(list)
        for stored in filter(None, self._db.column(_DISTINCT.format("topic", "live"))):
            found[self._config.topics.name(stored)].append(stored)
        return dict(found)

    def vendor_key(self, snapshot: Snapshot, stored: str) -> str:
        """The key into `vendors` for a stored id or name."""
        if stored not in self._keys:
            if listing := successor(snapshot, stored):
                vendor = Vendor(listing.id, listing.name, listing.ref)
                self.listings[listing.id] = listing
            else:
                was_id = self._config.type_of(stored) or stored.startswith("vendors/")
                vendor = Vendor(None, stored.rpartition("/")[2].replace("-", " ").title() if was_id else stored)
            self._keys[stored] = vendor._key
            self.vendors[vendor._key] = min(vendor, self.vendors.get(vendor._key, vendor), key=lambda v: v.name)
        return self._keys[stored]

    def tally(self, snapshot: Snapshot, scope: str, topics: tuple[str, ...]) -> Tally:
        """The jobs of these topics at the document and all below it."""
        if (scope, topics) not in self._tallies:
            if len(self._tallies) >= _MAX_TALLIES:
                self._tallies.clear()
            tally = Tally()
            if stored := [spelling for topic in topics for spelling in self.topics.get(topic, ())]:
                query, values = "topic IN (SELECT value FROM json_each(?))", [json.dumps(stored)]
                if scope != WORKSPACE:
                    query += " AND place IN (SELECT value FROM json_each(?))"
                    values.append(json.dumps(self._within(snapshot, scope)))
                query = f"SELECT day, vendor, count(*) FROM jobs INDEXED BY jobs_topic WHERE live AND {query}"
                for day, vendor, jobs in self._db.run(query + " GROUP BY 1, 2 ORDER BY 1, 2", *values).fetchall():
                    tally.add(self.vendor_key(snapshot, vendor), day, jobs)
            self._tallies[scope, topics] = tally
        return self._tallies[scope, topics]

    def _within(self, snapshot: Snapshot, scope: str) -> list[str]:
        if self._children is None:
            self._children = self._tree(snapshot)
        found, seen = [scope], {scope}
        for place in found:
            below = [child for child in self._children.get(place, ()) if child not in seen]
            seen.update(below)
            found += below
        return found

    def _tree(self, snapshot: Snapshot) -> dict[str, list[str]]:
        """The documents below each, and with them the former ids and the names by which jobs call it."""
        parents = dict(self._db.run("SELECT id, parent FROM documents"))
        links = [(parent, doc) for doc, parent in parents.items() if parent]
        links += [(place, place) for place in self._db.column(_DISTINCT.format("place", "1")) if place not in parents]
        meant = {name: successor(snapshot, name) for name in {name for name, _ in links} - parents.keys()}
        children = defaultdict(list)
        for name, child in links:
            children[listing.id if (listing := meant.get(name)) else name].append(child)
        return children


_caches: WeakKeyDictionary[Index, JobCache] = WeakKeyDictionary()


def job_cache(snapshot: Snapshot) -> JobCache:
    db = snapshot.db
    stamp = (db.meta("jobs stamp"), db.meta("names stamp"), snapshot.config)
    cache = _caches.get(snapshot.index)
    if cache is None or cache.stamp != stamp:
        cache = _caches[snapshot.index] = JobCache(snapshot, stamp)
    return cache
