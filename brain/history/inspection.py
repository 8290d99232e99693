"""Inspect a document's lines: their support, their rivals, and when they were last of use."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from brain.history.log import Time
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.contradictions import contradictions
from brain.markdown.ids import WORKSPACE, user_document
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS
from brain.store.observation import Observation
from brain.store.receipts import read_receipts
from brain.text.normalize import gist
from brain.text.similarity import contradict, stances
from brain.times import parse_time


@dataclass(frozen=True)
class Inspected:
    """A line's support: `support` and `against` count conversations. `strength` is a habit's score now."""

    id: str
    section: str
    text: str
    origin: str
    support: int
    against: int
    contradicts: tuple[str, ...]
    last_stated: datetime | None
    last_used: datetime | None
    strength: float | None


def inspect(view: View, name: str) -> list[Inspected]:
    document = view.read(name)
    notes = (e for e in document.entries if view.config.kind(e._headings) not in RULE_KINDS and e.in_force(view.today))
    rivals, used, claims = contradictions(notes), last_uses(view), _claims_about(view, document.id)
    by_gist: defaultdict[str, list[Observation]] = defaultdict(list)
    by_question: defaultdict[str, list[Observation]] = defaultdict(list)
    for said in claims:
        by_gist[gist(said._statement())].append(said)
        for question, _ in stances(said._statement()):
            by_question[question].append(said)
    found = []
    for entry in document.entries:
        claim = view.claim(entry)
        backing = list(view.observations.cited_by(claim.id)) if claim else []
        # An agent's word counts only where consolidation has told it from an echo, and so cited it.
        backing += [o for o in by_gist[gist(entry.text)] if o.source != "agent"]
        related = (o for question, _ in stances(entry.text) for o in by_question[question])
        since = claim.at if claim else None
        strength = claim.strength.after((view.now - claim.at) / timedelta(1)) if claim and claim.strength else None
        found.append(
            Inspected(
                *(entry.id, entry.section, entry.text, entry.origin),
                support=_conversations(view, backing),
                against=_conversations(view, [o for o in related if _opposes(o, entry, since)]),
                contradicts=tuple(rivals.get(entry.id, ())),
                last_stated=max(filter(None, [since, *(o.at for o in backing)]), default=None),
                last_used=used.get(entry.id),
                strength=None if strength is None else round(strength, 3),
            )
        )
    return found


def _opposes(claim: Observation, entry: Entry, since: datetime | None) -> bool:
    """Whether it counts against the line. A key's earlier values are its history, and do not."""
    return contradict(entry.text, claim._statement()) and not (claim.key and since and claim.at <= since)


def _conversations(view: View, found: list[Observation]) -> int:
    return len({observation._conversation(view.config.zone) for observation in found})


def _claims_about(view: View, doc: str) -> list[Observation]:
    homes: dict[tuple[str | None, str | None], bool] = {}
    found = []
    for claim in view.observations.consumed_facts():
        if (claim.about, claim.user) not in homes:
            subjects = [listing.id for listing in view.names.matching(claim.about or WORKSPACE)]
            own = [user_document(claim.user, id) for id in subjects] if claim.user else []
            homes[claim.about, claim.user] = doc in subjects + own
        if homes[claim.about, claim.user] and claim._is_claim:
            found.append(claim)
    return found


def last_uses(view: View) -> dict[str, datetime]:
    """When each document and line, by id, was last in a digest or an answer on this machine."""
    used: dict[str, datetime] = {}
    for receipt in sorted(read_receipts(view.index.root), key=lambda receipt: receipt.at):
        if view.sees_user(receipt.user):
            used |= {id: receipt.at for doc, ids in receipt.lines.items() for id in (doc, *ids)}
    return used


def documents(
    view: View, type: str | None, used_since: Time | None, unused_since: Time | None, by_use: bool
) -> list[Listing]:
    found = view.listings(type)
    if not (used_since or unused_since or by_use):
        return found
    used, zone = last_uses(view), view.config.zone
    found = [replace(listing, last_used=used.get(listing.id)) for listing in found]
    for when, is_wanted in ((used_since, True), (unused_since, False)):
        if when:
            time = parse_time(when, zone)
            found = [d for d in found if (d.last_used is not None and d.last_used >= time) == is_wanted]
    return sorted(found, key=lambda d: -d.last_used.timestamp() if d.last_used else 0) if by_use else found
