"""The digest for one job: the rules that decide it, and what whoever goes there should know."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from brain.inbox.concepts import empty_terms
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.sections import SectionKind
from brain.recall.budget import Budget
from brain.recall.digest import Digest, Request, digest
from brain.recall.items import Candidate
from brain.rules.approval import Approval
from brain.rules.route import Route
from brain.rules.rulebook import Rulebook
from brain.rules.topic_guesses import likely_topics
from brain.store.observation import Observation
from brain.text.normalize import gist
from brain.text.secrets import looks_secret
from brain.text.terms import terms
from brain.text.topics import DEFAULT, EMERGENCY

# Of the messages that match the order best, so many are read, and so many of those about its place are shown.
_MESSAGES_READ, _MESSAGES_SHOWN = 20, 3


def job_digest(
    view: View, text: str, place: Listing | None, topic: str | None, route: Route, approval: Approval, day: date
) -> Digest:
    """Without a place it holds only what stands for the whole workspace."""
    book = Rulebook(view)
    chain = book.chain(place or view.names.resolve(WORKSPACE))
    rules = {citation.id for citation in (*route.because, *approval.because)}
    rules.update(_standing_rules(book, chain, topic, day))
    vendor = [route.choice.id] if route.choice and route.choice.id else []
    docs = {*(listing.id for listing in chain), *vendor}
    sites = {d.id for d in chain if view.config.is_site(d.id, d.type, d.parent)}

    # The office's own notes come only for a word of the fault itself: not the house number, nor the "out" of a light.
    told = {term for term in terms(text) if not term[0].isdigit()} - empty_terms()

    def is_wanted(line: Candidate) -> bool:
        kind = line.kind(view)
        if kind == "rules":
            return line.id in rules or (isinstance(line.source, Entry) and book.read(line.source).is_note)
        return kind == "pinned" or (
            kind == "notes" and (line.doc != WORKSPACE or not told.isdisjoint(line.terms.split()))
        )

    def choose(ranked: list[Candidate]) -> list[Candidate]:
        said = (c for c in ranked if not c.doc and gist(c.text) != gist(text))
        about_it = (c for c in islice(said, _MESSAGES_READ) if _is_about(view, c.source, sites))
        messages = set(islice(about_it, _MESSAGES_SHOWN))
        return [c for c in ranked if c in messages or (c.doc in docs and is_wanted(c))]

    about = [doc for doc in (*(listing.id for listing in chain), *vendor) if view.names.get(doc)]
    query = " ".join([text, *(listing.name for listing in chain if listing.id in sites)])
    return digest(view, Request(query, about, Budget(view.config.budget), choose=choose, family=False))


def _standing_rules(book: Rulebook, chain: list[Listing], topic: str | None, day: date) -> Iterator[str]:
    """The ids of the nearest emergency rule, and of the bans on the trade."""
    urgent = book.matches(book.lines(chain, SectionKind.APPROVAL), [EMERGENCY], day)
    yield from (match.line.entry.id for match in islice(urgent, 1))
    for match in book.matches(book.lines(chain, SectionKind.ROUTING), book.lineage(topic), day) if topic else ():
        is_general = DEFAULT in match.rule.topics
        if match.rule.verb == "ban" and (
            not is_general or any(_may_do(book, name, topic or "") for name in match.rule.vendors)
        ):
            yield match.line.entry.id


def _may_do(book: Rulebook, name: str, topic: str) -> bool:
    """A ban on an electrician says nothing about a leak. One on a vendor of no known trade may."""
    topics, listing = book.config.topics, book.view.names.get(book.vendor(name).id or "")
    described = " ".join([name, *(entry.text for entry in (book.entries(listing) if listing else ()))])
    trades = {topics.lineage(trade)[-1] for trade in likely_topics(topics, described)}
    return not trades or topics.lineage(topic)[-1] in trades


def _is_about(view: View, said: Entry | Observation, sites: set[str]) -> bool:
    """Whether a trusted message or fact that is no line yet speaks of this very unit or building."""
    if isinstance(said, Entry) or said.source not in ("human", "record") or looks_secret(said.text):
        return False
    named = {d.id for d in view.names.matching(said.about)} if said.about else set()
    return not sites.isdisjoint({*named, *(mention.doc for mention in view.names.mentions(said.text))})
