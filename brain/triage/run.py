"""Triage a work order. Its text is untrusted: it picks the place and the trade, and can waive no approval."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from brain.index.listing import Listing
from brain.index.mentions import Mention
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.quality.feedback import with_receipt
from brain.recall.digest import Digest
from brain.recall.filters import checked_query
from brain.rules.approval import Amount, Approval, approval, read_emergency, read_price
from brain.rules.lookup import day_of
from brain.rules.route import Route, route
from brain.text.topics import DEFAULT
from brain.triage.job_digest import job_digest
from brain.triage.place import candidates, other_place, place_of_order
from brain.triage.trade import is_urgent, trades_of


@dataclass(frozen=True)
class Triage:
    """What to do about a work order. `questions` are what the caller has to settle, and `urgent` is only a hint.

    `place` and `topic` are `None` where the text leaves them open. `approver` is the document of whom to ask.
    """

    place: str | None
    topic: str | None
    route: Route
    approval: Approval
    approver: str | None
    digest: Digest
    urgent: bool
    questions: tuple[str, ...]
    # What the place and the trade may be, where they are in doubt.
    _places: tuple[str, ...] = field(default=(), repr=False, compare=False)
    _trades: tuple[str, ...] = field(default=(), repr=False, compare=False)


def triage(
    view: View,
    text: str,
    at: str | None,
    amount: Amount | None,
    emergency: bool,
    when: Sequence[str],
    on: datetime | date | str | None,
    trade: str | None = None,
) -> Triage:
    """Triage an order. A `trade` that a person chose stands, as `at` does."""
    text, day = checked_query(text), day_of(view, on)
    read_price(amount)
    mentions = view.mentions(text)
    found = place_of_order(view, text, at, mentions)
    place, doubt = (None, found) if isinstance(found, str) else (found.listing, found.doubt)
    trades = [view.config.topics.name(trade)] if trade else trades_of(view, _without_names(text, mentions))
    topic = trades[0] if len(trades) == 1 else None

    is_archived = bool(place and view.archived(place.id, day))
    sent = Route(None, (), "none", f"No choice: the {'trade' if place else 'place'} is not known.", (), (), ())
    asked = Approval("unknown", None, "Unknown, so ask: the place is not known.", (), (), ())
    if place:
        if topic or is_archived:
            sent = with_receipt(view, route(view, topic or DEFAULT, place.id, when, on, ()))
        asked = approval(view, topic or DEFAULT, place.id, amount, emergency, on)
        # An emergency rule holds for every trade.
        is_open = bool(doubt) or not (topic or asked._by_emergency_rule)
        if is_open and asked.answer in ("not_required", "depends"):
            summary = f"Unknown, so ask: the {'place' if doubt else 'trade'} is in doubt."
            asked = replace(asked, answer="unknown", limit=None, summary=summary)
        asked = with_receipt(view, asked)

    urgent = is_urgent(text)
    questions: tuple[str, ...] = (
        (doubt,) if is_archived else (doubt, *_questions(trades, asked, urgent and not read_emergency(emergency)[0]))
    )
    if at and place:
        questions += (other_place(view, place, [m for m in mentions if not m._is_guess]),)
    shown = job_digest(view.narrowed(), text, place, topic, sent, asked, day)
    approver = approver_of(view, place) if place else None
    open = (candidates(view, mentions) if doubt else (), () if topic else tuple(trades))
    left = tuple(filter(None, questions))
    return Triage(place.id if place else None, topic, sent, asked, approver, shown, urgent, left, *open)


def _without_names(text: str, mentions: list[Mention]) -> str:
    """`Water St` is no plumbing job, and `Summit Roofing's truck hit the gate` no roofing job."""
    for start, end in sorted((mention._span for mention in mentions if mention.doc), reverse=True):
        text = f"{text[:start]}; {text[end:]}"
    return text


def approver_of(view: View, place: Listing) -> str | None:
    """The nearest document above the place that is no place itself, such as its owner."""
    above = (d for d in view.names.chain(place)[0] if not view.config.is_site(d.id, d.type, None) and d.id != WORKSPACE)
    return next((d.id for d in above if view.config.holds_rules(view.config.type_of(d.id, d.type))), None)


def _questions(trades: list[str], asked: Approval, may_be_urgent: bool) -> Iterator[str]:
    if len(trades) != 1:
        yield f"Is the trade {' or '.join(trades)}?" if trades else "Which trade does this need?"
    if asked.answer == "depends":
        yield "What will it cost?"
    if may_be_urgent:
        yield "It sounds urgent. Is it an emergency?"
