"""Find the best lines and jobs for a query, with no budget and no layout."""

import logging
import math
from dataclasses import replace
from itertools import islice

from brain.index.view import View
from brain.markdown.lead_ins import is_prohibition
from brain.markdown.model import Entry
from brain.recall.eligibility import Eligibility
from brain.recall.filters import Filters, SqlFilter, checked_query
from brain.recall.items import Candidate, Item
from brain.recall.ranking import POOL, Ranker
from brain.store import kill_switches
from brain.validation import number

_log = logging.getLogger("brain")


def search(view: View, query: str, k: int, filters: Filters, is_view: bool, with_lapsed: bool = False) -> list[Item]:
    """`with_lapsed` is for people, who also look for entries that are not in force. Those come as `outdated`."""
    from brain.recall.jobs import with_jobs  # A digest has no use for it.

    number("a whole number, 1 or more", most=math.inf).check("k", k)
    if is_view:  # The owner's search stays, for the audit.
        kill_switches.refuse_if_stopped(view.index.root, kill_switches.RECALL)
    query, sql_filter = checked_query(query), SqlFilter(view, filters, with_jobs=True)
    if not query.strip() and filters == Filters():
        return []
    while True:
        with view.reading():
            ranker, eligibility = Ranker(view, query, sql_filter, max(POOL, 2 * k)), Eligibility(view)
            judged = ((c, not eligibility.objection(c.source)) for c in ranker.rank(with_neighbours=False) if c.score)
            shown = (_hit(view, c, in_force) for c, in_force in judged if in_force or (with_lapsed and c.doc))
            hits = list(islice(shown, k))
        if not view.index.check({hit.doc for hit in hits if hit.doc}):
            for warning in ranker.warnings:
                _log.warning("%s", warning)
            hits = [replace(hit, archived=True) if hit.doc and view.archived(hit.doc) else hit for hit in hits]
            return with_jobs(view, query, sql_filter, hits, k)
        view.index.rescan()


def _hit(view: View, candidate: Candidate, in_force: bool) -> Item:
    item = candidate.item(view)
    return replace(item, outdated=item.outdated or not in_force, _in_force=in_force, _lead_in=_above(candidate, item))


def _above(candidate: Candidate, item: Item) -> str:
    """Put in one line what a digest gives as headings, since a hit is shown by itself."""
    entry = candidate.source
    if not isinstance(entry, Entry) or entry._form == "field":
        return ""
    heading = next(filter(is_prohibition, reversed(candidate.headings)), "")
    columns = f"({' | '.join(entry._columns)})" if entry._columns else ""
    parts = heading and f"{heading}:", item._lead_in, columns, f"{candidate.step}." if candidate.step else ""
    return " ".join(filter(None, parts))
