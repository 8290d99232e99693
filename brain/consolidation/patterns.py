"""Propose a rule, with the numbers, where people keep acting against the present one."""

from collections import Counter, defaultdict
from datetime import timedelta

from brain.editing.plan import Plan
from brain.editing.review_queue import ReviewQueue
from brain.editing.suggestions import ask_about_approvals, suggest
from brain.editing.writer import AGENT, WriteTransaction
from brain.errors import BrainError
from brain.index import queries
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.markdown.operations import Add
from brain.markdown.sections import SectionKind
from brain.rules import approval, route
from brain.rules.grammar.model import Rule
from brain.rules.job_history import Job, recent_jobs
from brain.rules.rulebook import Rulebook
from brain.store.commits import Message
from brain.store.events import APPROVAL_ASKED
from brain.text.topics import DEFAULT

_WINDOW_DAYS = 90
_REPEATS = 3


def notice_patterns(view: View, queue: ReviewQueue, topic: str | None = None) -> None:
    book = Rulebook(view)
    _choices_against_rules(book, queue, topic)
    _approvals_asked(book, queue)


def notice_after(write: WriteTransaction, job: Job) -> None:
    """Raise the proposal that this job completes, if any."""
    queue = ReviewQueue(write.view)
    notice_patterns(write.view.as_owner(), queue, job.topic)
    if rewrites := queue.rewrites():
        write.commit(rewrites, Message("Propose a rule from repeated choices", source="agent", action="propose"), AGENT)


def notice_new_parents(plan: Plan, queue: ReviewQueue) -> list[str]:
    """For parents that a person changed in the file."""
    view, marks = plan.view, []
    for doc, former in queries.former_parents(view.index):
        listing = view.names.get(doc)
        now = view.names.matching(listing.parent or WORKSPACE) if listing else []
        if now and now != view.names.matching(former) and now[0].id not in view.names.later_ids(former):
            marks += ask_about_approvals(plan, queue, doc, former, now[0].id)
    return marks


def _chain(book: Rulebook, place: str) -> list[Listing]:
    found = book.view.names.matching(place)
    try:
        return book.chain(found[0]) if len(found) == 1 else []
    except BrainError:
        return []


def _holder(book: Rulebook, chain: list[Listing], kind: SectionKind) -> Listing:
    """The nearest document whose type has a section for such rules."""
    types = ((listing, book.config.type_of(listing.id, listing.type)) for listing in chain)
    return next((d for d, t in types if not t or any(book.config.kind((s,)) == kind for s in t.sections)), chain[-1])


def _choices_against_rules(book: Rulebook, queue: ReviewQueue, only: str | None) -> None:
    """Only a job of the rule's own topic counts against it: a specialist for drains says nothing of the plumber."""
    view = book.view
    groups: defaultdict[tuple[str, str], list[Job]] = defaultdict(list)
    chains: dict[str, list[Listing]] = {}
    for job in recent_jobs(view, view.today - timedelta(_WINDOW_DAYS)):
        if only not in (None, job.topic):
            continue
        if job.place not in chains:
            chains[job.place] = _chain(book, job.place)
        if chain := chains[job.place]:
            for doc in {_holder(book, chain, SectionKind.ROUTING).id, WORKSPACE}:
                groups[doc, job.topic].append(job)
    settled = set()
    for (doc, topic), jobs in sorted(groups.items(), key=lambda group: (group[0][0] != WORKSPACE, group[0])):
        latest = jobs[-_REPEATS:]
        is_run = len(latest) == _REPEATS and len({job.vendor for job in latest}) == 1
        holders = (_holder(book, chains[job.place], SectionKind.ROUTING).id for job in latest)
        is_widespread = doc != WORKSPACE or len(set(holders)) > 1 or latest[0].place == WORKSPACE
        choice = topic, latest[0].vendor
        if is_run and is_widespread and choice not in settled and _propose_vendor(book, queue, doc, topic, jobs):
            settled |= {choice} if doc == WORKSPACE else set()


def _propose_vendor(book: Rulebook, queue: ReviewQueue, doc: str, topic: str, jobs: list[Job]) -> bool:
    view, chain = book.view, _chain(book, doc)
    ruling = route.by_rules(book, book.lines(chain, SectionKind.ROUTING), topic, view.today)
    chosen = book.vendor(jobs[-1].vendor)
    times = sum(job.vendor == jobs[-1].vendor for job in jobs)
    sections = (entry.section for listing in chain[:1] for entry in book.entries(listing))
    title = book.config.section_for(SectionKind.ROUTING, sections)
    is_against_rule = ruling.basis == "rule" and chosen != ruling.ranked[0] and chosen._key not in ruling.bans
    if not is_against_rule or times * 2 <= len(jobs) or not title or (chosen.id and view.archived(chosen.id)):
        return False
    names = tuple(vendor.name for vendor in dict.fromkeys([chosen, *ruling.ranked]))
    question = (
        f"{times} of the last {len(jobs)} {topic} jobs in {doc} went to {chosen.name}, though the rule says "
        f"{ruling.ranked[0].name}. Put {chosen.name} first?"
    )
    rule = Rule("send", (topic,), names)
    suggest(view, queue, [Add(doc, title, str(rule))], "choices keep going against a rule", question)
    return True


def _approvals_asked(book: Rulebook, queue: ReviewQueue) -> None:
    view = book.view
    asked = view.observations.with_key(APPROVAL_ASKED, view.now - timedelta(_WINDOW_DAYS))
    events = (event for event in asked if event.kind == "event" and event.source != "untrusted")
    places = Counter(event.about or WORKSPACE for event in events)
    owners: Counter[str] = Counter()
    for place, times in places.items():
        below = [listing for listing in _chain(book, place) if listing.id != WORKSPACE]
        if below and _allows_spending(book, place):
            owners[below[-1].id] += times
    for owner, times in sorted(owners.items()):
        listing = _chain(book, owner)[0]
        title = book.config.section_for(SectionKind.APPROVAL, (entry.section for entry in book.entries(listing)))
        if times >= _REPEATS and title:
            question = f"Approval was asked {times} times in {_WINDOW_DAYS} days for {listing.name}. Always ask there?"
            rule = Rule("always", (DEFAULT,))
            suggest(view, queue, [Add(owner, title, str(rule))], "approval keeps being asked", question)


def _allows_spending(book: Rulebook, place: str) -> bool:
    """Whether the rules there would ever let work go ahead unasked, or say nothing."""
    lines = book.lines(_chain(book, place), SectionKind.APPROVAL)
    ruling = approval.by_rules(book, lines, DEFAULT, book.view.today, False)
    return not ruling.left or ruling.left[0].rule.verb != "always"
