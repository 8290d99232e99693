"""Find the past jobs that a search asks for, by place, vendor, topic, period or id."""

import re
from dataclasses import replace
from datetime import date, datetime, time
from typing import Literal

from brain.index import job_queries
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.recall.filters import SqlFilter
from brain.recall.items import JOBS, Item
from brain.recall.periods import period_in
from brain.rules.grammar.words import TRADE_NAME
from brain.rules.job_cache import job_cache
from brain.rules.job_history import Job, has_jobs, latest_jobs
from brain.rules.topic_guesses import likely_topics
from brain.rules.vendors import Vendors
from brain.text.dates import ENGLISH_MONTH, ORDINAL
from brain.text.normalize import words
from brain.text.terms import terms
from brain.text.topics import singular
from brain.text.wordlists import STOP_WORDS

_MAX_QUERY_CHARS = 300
_ASKS_FOR_JOBS = re.compile(
    r"\b(?:jobs?|(?:work )?orders?|tickets?|sen[dt]|dispatch\w*|history|visit\w*|came|went|did|done|fixed|repair\w*"
    r"|serviced|handled|worked|work|hired|used|called|been)\b"
)
_FILLER = re.compile(
    rf"\b(?:\d{{4}}(?:-\d\d){{0,2}}|(?:{ORDINAL} )?(?:{ENGLISH_MONTH})(?: {ORDINAL})?|last|latest|recent|recently|past"
    r"|today|yesterday|week|month|year|time|vendors?|logged|show|list|find|use|go|come|fix|many|ever|out)\b"
)


def with_jobs(view: View, query: str, sql_filter: SqlFilter, lines: list[Item], k: int) -> list[Item]:
    """Add the matching jobs to the `k` best lines. They take up to half the places, and any that lines leave empty."""
    if not sql_filter.has_jobs or len(query) > _MAX_QUERY_CHARS or not has_jobs(view):
        return lines
    asked = _JobQuery(view, query, sql_filter.wants_jobs)
    is_first = asked.has_cue and not asked.other_words
    if not asked.is_about_jobs():
        return lines
    period = asked.period or (date.min, date.max)
    first, last = max(period[0], sql_filter.days[0]), min(period[1], sql_filter.days[1])
    room = max(k - len(lines), (k + 1) // 2 if is_first else k // 4)
    jobs = [_item(view, job) for job in (latest_jobs(view, asked.among, first, last, room) if room else ())]
    lines = lines[: k - len(jobs)]
    # Jobs have no score of their own, and take that of the line beside them so that scores keep falling.
    jobs = [replace(job, score=lines[0 if is_first else -1].score) for job in jobs] if lines else jobs
    return jobs + lines if is_first else lines + jobs


class _JobQuery:
    """`among` has the stored values that each column must have; `other_words` are those that no job accounts for."""

    def __init__(self, view: View, query: str, wants_jobs: bool) -> None:
        self._view = view
        self._cache = job_cache(view)
        self.among: dict[str, set[str]] = {}
        self.period: tuple[date, date] | None = None
        self.other_words: list[str] = []
        # A bare number is more often a unit, a year or an amount.
        ids = (word.strip("#?.,") for word in query.split() if not word.isdigit() or len(word) > 4)
        if known := {id for id in ids if any(map(str.isdigit, id)) and job_queries.versions(view.index, id)}:
            self.among["id"], self.has_cue = known, True
            return
        rest = self._take_documents(query).lower()
        self.period = period_in(rest, view.today)
        self.has_cue = wants_jobs or bool(_ASKS_FOR_JOBS.search(rest))
        self._names_jobs = wants_jobs or bool(re.search(r"\b(?:jobs|work orders)\b", rest))
        said = [word for word in words(_FILLER.sub(" ", _ASKS_FOR_JOBS.sub(" ", rest))) if word not in STOP_WORDS]
        self.other_words = self._take_topics(self._take_plain_names(said))

    def is_about_jobs(self) -> bool:
        """`gate code at Birchwood` names a place, and is no question about the jobs there."""
        if self.other_words:
            return self.has_cue and bool(self.among.keys() & {"place", "vendor"})
        return bool(self.among) or self._names_jobs or (self.has_cue and self.period is not None)

    def _take_documents(self, query: str) -> str:
        """Note the documents that the query names, and return it without their names."""
        names, vendors = self._view.names, Vendors(self._view)
        mentions = names.mentions(query)
        meant = {doc for mention in mentions for doc in ([mention.doc] if mention.doc else mention.candidates)}
        meant.discard(WORKSPACE)
        places = set(filter(vendors.is_place, meant))
        above = {up.id for place in filter(None, map(names.get, places)) for up in names.chain(place)[0][1:]}
        within = {doc for place in places - above for doc in (place, *(below.id for below in names.below(place)))}
        self._add("place", within)
        self._add("vendor", meant - places)
        for start, end in sorted((mention._span for mention in mentions), reverse=True):
            query = f"{query[:start]} {query[end:]}"
        return query

    def _add(self, column: Literal["place", "vendor"], docs: set[str]) -> None:
        if docs:
            stored = self._cache.undocumented(self._view, column)
            self.among[column] = docs | {name for name, listing in stored.items() if listing and listing.id in docs}

    def _take_plain_names(self, said: list[str]) -> list[str]:
        """Note the places and vendors without a document that share the most words with the query."""
        trades = self._view.config.topics.words
        columns: tuple[Literal["place", "vendor"], ...] = ("vendor", "place")
        for column in columns:
            telling = {word for word in said if word not in TRADE_NAME and word not in trades}
            if column in self.among or not telling:
                continue
            stored = self._cache.undocumented(self._view, column)
            spelt = {name: set(words(name.rpartition("/")[2])) for name, listing in stored.items() if not listing}
            numbers = {word for word in said if word.isdigit()} if column == "place" else set()
            shared = {
                name: own.intersection(said)
                for name, own in spelt.items()
                if own & telling - numbers and numbers <= own
            }
            most = max(map(len, shared.values()), default=0)
            if best := {name for name in shared if len(shared[name]) == most}:
                self.among[column] = best
                said = [word for word in said if not any(word in shared[name] for name in best)]
        return said

    def _take_topics(self, said: list[str]) -> list[str]:
        """A keyword such as `leak` stands for its trade only in a question about jobs."""
        topics, text = self._view.config.topics, " ".join(said)
        stems = set(terms(text))
        phrases = [(topic, topic) for topic in (*topics.parents, *self._cache.topics)]
        phrases += [(name, topic) for topic, names in topics.synonyms.items() for name in names]
        named = [(own, topic) for name, topic in phrases if (own := set(terms(name))) and own <= stems]
        named = [(own, topic) for own, topic in named if not any(own < longer for longer, _ in named)]
        meant, taken = {topic for _, topic in named}, {term for own, _ in named for term in own}
        if self.has_cue and (keywords := [word for word in said if singular(word) in topics.words]):
            meant = meant or {topics.lineage(topic)[-1] for topic in likely_topics(topics, text)}
            taken.update(terms(" ".join(keywords)) if meant else ())
        if meant:
            wanted = meant.union(*map(topics.below, meant))
            self.among["topic"] = {stored for topic in wanted for stored in self._cache.topics.get(topic, ())}
        return [word for word in said if not taken.issuperset(terms(word))]


def _item(view: View, job: Job) -> Item:
    place, vendor = (listing.name if (listing := view.names.get(name)) else name for name in (job.place, job.vendor))
    where = f" at {place}" + (f" ({job.place})" if place != job.place else "") if place else ""
    text = f"Job {job.id}: sent {vendor}{f' for {job.topic}' if job.topic else ''}{where} on {job.on}"
    at = datetime.combine(job.on, time(12), view.config.zone)
    return Item(job.id, text, JOBS, "record", 1.0, speaker="job history", at=at)
