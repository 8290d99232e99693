"""Keeps job counts by place, topic and vendor in memory until a job or a document changes."""

from collections import defaultdict
from functools import cached_property
from typing import Literal

from brain.index import job_queries
from brain.index.index import Index
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.rules.vendor_scores import Tally
from brain.rules.vendors import Vendor

_MAX_TALLIES = 20_000


def successor(view: View, stored: str) -> Listing | None:
    """The document that a job's place or vendor means, after any renames and merges."""
    names, seen = view.unfiltered.names, set()
    name: str | None = stored
    while name and name not in seen:
        seen.add(name)
        if len(found := names.matching(name)) == 1:
            return found[0]
        name = names.renamed_to(name)
    # A file that was renamed by hand still has the name that its id was made from.
    folder, _, rest = stored.partition("/")
    found = [listing for listing in names.matching(rest) if listing.id.startswith(folder + "/")] if rest else []
    return found[0] if len(found) == 1 else None


class JobCache:
    """The job counts of one index. Methods take the view: holding one would keep the index alive for ever."""

    def __init__(self, index: Index) -> None:
        self.vendors: dict[str, Vendor] = {}
        self.listings: dict[str, Listing] = {}
        self._config = index.config
        self._stored_topics = job_queries.topics(index)
        self._keys: dict[str, str] = {}
        self._undocumented: dict[str, dict[str, Listing | None]] = {}
        self._children: dict[str, list[str]] | None = None
        self._tallies: dict[tuple[str, tuple[str, ...]], Tally] = {}

    @cached_property
    def topics(self) -> dict[str, list[str]]:
        """Each topic with its stored spellings; one of them may have become a synonym since."""
        found = defaultdict(list)
        for stored in self._stored_topics:
            found[self._config.topics.name(stored)].append(stored)
        return dict(found)

    def undocumented(self, view: View, column: Literal["place", "vendor"]) -> dict[str, Listing | None]:
        """Each stored place or vendor that is no document's id, with the document that it means, if any."""
        if column not in self._undocumented:
            stored = job_queries.undocumented(view.index, column)
            self._undocumented[column] = {name: successor(view, name) for name in stored}
        return self._undocumented[column]

    def vendor_key(self, view: View, stored: str) -> str:
        """The key into `vendors` for a stored id or name."""
        if stored not in self._keys:
            if listing := successor(view, stored):
                vendor = Vendor(listing.id, listing.name, listing.ref)
                self.listings[listing.id] = listing
            else:
                was_id = self._config.type_of(stored) or stored.startswith("vendors/")
                vendor = Vendor(None, stored.rpartition("/")[2].replace("-", " ").title() if was_id else stored)
            self._keys[stored] = vendor._key
            self.vendors[vendor._key] = min(vendor, self.vendors.get(vendor._key, vendor), key=lambda v: v.name)
        return self._keys[stored]

    def tally(self, view: View, scope: str, topics: tuple[str, ...]) -> Tally:
        """The jobs of these topics at the document and all below it."""
        if (scope, topics) not in self._tallies:
            if len(self._tallies) >= _MAX_TALLIES:
                self._tallies.clear()
            tally = Tally()
            if stored := [spelling for topic in topics for spelling in self.topics.get(topic, ())]:
                places = None if scope == WORKSPACE else self._within(view, scope)
                for day, vendor, number in job_queries.by_day_and_vendor(view.index, stored, places):
                    tally.add(self.vendor_key(view, vendor), day, number)
            self._tallies[scope, topics] = tally
        return self._tallies[scope, topics]

    def _within(self, view: View, scope: str) -> list[str]:
        if self._children is None:
            self._children = self._tree(view)
        found, seen = [scope], {scope}
        for place in found:
            below = [child for child in self._children.get(place, ()) if child not in seen]
            seen.update(below)
            found += below
        return found

    def _tree(self, view: View) -> dict[str, list[str]]:
        """The documents below each, and with them the former ids and the names by which jobs call it."""
        parents = job_queries.parents(view.index)
        links = [(parent, doc) for doc, parent in parents.items() if parent]
        links += [(place, place) for place in job_queries.places(view.index) if place not in parents]
        meant = {name: successor(view, name) for name in {name for name, _ in links} - parents.keys()}
        children = defaultdict(list)
        for name, child in links:
            children[listing.id if (listing := meant.get(name)) else name].append(child)
        return children


def job_cache(view: View) -> JobCache:
    return view.index.derived(JobCache, view.index.meta("jobs stamp"), view.index.meta("names stamp"), view.config)
