"""Suggests a vendor from job history where no rule speaks."""

import heapq
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from brain.index.job_queries import counted_since, is_empty, latest
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.rules.job_cache import JobCache, job_cache, successor
from brain.rules.vendor_scores import VendorScore, topic_steps
from brain.rules.vendors import Vendor
from brain.store.jobs import Row
from brain.text.normalize import count

_MAX_RANKED = 5


@dataclass(frozen=True)
class Suggestion:
    """Vendors ranked by past jobs. The first did `jobs` of the `total` in `scope`. A guess comes from other places."""

    ranked: tuple[Vendor, ...]
    jobs: int
    total: int
    scope: str
    topic: str
    is_guess: bool
    sentence: str


@dataclass(frozen=True)
class Job:
    """One past job. `place` and `vendor` are document ids, or names where there is no document."""

    id: str
    topic: str
    place: str
    vendor: str
    on: date


def suggest(
    view: View, topic: str, chain: list[Listing], is_allowed: Callable[[Vendor], bool], on: date
) -> Suggestion | None:
    """Rank vendors by their jobs in the nearest scope that has any: for the topic, else its subtopics or parents."""
    if not _may_see_jobs(view):
        return None
    cache, scopes = job_cache(view), _scopes(view, chain)
    topic = view.config.topics.name(topic)
    for name, topics in topic_steps(view.config.topics, topic):
        for scope in scopes if any(t in cache.topics for t in topics) else ():
            scores = cache.tally(view, scope, topics).scores(on.toordinal())
            scores = [s for s in scores if _may_see(view, cache.listings.get(s.vendor))]
            scores = [
                s for s in scores if s.vendor in cache.listings or not _was_closed(view, cache.vendors[s.vendor].name)
            ]
            if scores := [s for s in scores if is_allowed(cache.vendors[s.vendor])]:
                where = next((f"at {d.name}" for d in chain if d.id == scope != WORKSPACE), "in the workspace")
                return _suggestion(cache, scores, scope, name, where, is_guess=scope != scopes[0])
    return None


def known_topic(view: View, topic: str) -> bool:
    """Whether some job has this topic."""
    return _may_see_jobs(view) and view.config.topics.name(topic) in job_cache(view).topics


def recent_jobs(view: View, since: date, logged_only: bool = True) -> list[Job]:
    """The jobs from that day on that are not cancelled, oldest first."""
    return _shown(view, list(counted_since(view.index, since, logged_only)) if _may_see_jobs(view) else [])


def has_jobs(view: View) -> bool:
    return _may_see_jobs(view) and not is_empty(view.index)


def latest_jobs(view: View, among: Mapping[str, Collection[str]], first: date, last: date, most: int) -> list[Job]:
    """The newest jobs between two days that the reader may see. `among` gives the stored values to look for."""
    limit = most
    while _may_see_jobs(view):
        rows = latest(view.index, among, first, last, limit)
        if len(jobs := _shown(view, rows)) >= most or len(rows) < limit:
            return jobs[:most]
        limit *= 16
    return []


def _shown(view: View, rows: list[Row]) -> list[Job]:
    cache = job_cache(view)
    places = {place: successor(view, place) for place in {row.place for row in rows}}
    topics = {topic: topic and view.config.topics.name(topic) for topic in {row.topic for row in rows}}
    jobs = []
    for row in rows:
        place, key = places[row.place], cache.vendor_key(view, row.vendor)
        is_hidden = any(_was_closed(view, name, row.on) for name in (row.place, row.vendor))
        if _may_see(view, place) and _may_see(view, cache.listings.get(key)) and not is_hidden:
            vendor = cache.vendors[key]
            at = place.id if place else row.place
            jobs.append(Job(row.id, topics[row.topic], at, vendor.id or vendor.name, row.on))
    return jobs


def _may_see_jobs(view: View) -> bool:
    return view.allows("private", None)


def _may_see(view: View, listing: Listing | None) -> bool:
    return listing is None or view.allows(listing.sensitivity, listing.user)


def _was_closed(view: View, name: str, on: date = date(1970, 1, 2)) -> bool:
    """Tell whether a job's place or vendor was a closed document, which is gone."""
    return view.was_closed_subject(name, datetime.combine(on, time(), UTC) - timedelta(days=1), is_taken=True)


def _scopes(view: View, chain: list[Listing]) -> list[str]:
    """List the scopes to try, nearest first. A unit is skipped: alone it has too few jobs to tell anything."""
    below = [listing for listing in chain if listing.id != WORKSPACE]
    if len(below) > 1:
        kind = view.config.type_of(below[0].id, below[0].type)
        below = below[1:] if (kind.name if kind else below[0].type) == "unit" else below
    return [*(listing.id for listing in below), WORKSPACE]


def _suggestion(
    cache: JobCache, scores: list[VendorScore], scope: str, topic: str, where: str, is_guess: bool
) -> Suggestion:
    best = heapq.nsmallest(_MAX_RANKED, scores)
    ranked = tuple(cache.vendors[score.vendor] for score in best)
    jobs, total = best[0].jobs, sum(score.jobs for score in scores)
    last = date.fromordinal(-best[0].minus_day)
    percent = f"{jobs / total:.0%}" if jobs * 100 >= total else "under 1%"
    sentence = (
        f"{'A guess from other places' if is_guess else 'From job history'}: {ranked[0].name} did {jobs:,} of "
        f"{count(total, topic + ' job')} {where} ({percent}), the last on {last}."
    )
    return Suggestion(ranked, jobs, total, scope, topic, is_guess, sentence)
