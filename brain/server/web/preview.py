"""Seeing what an agent would be given. Nothing here counts as an answer in the drift measures."""

from collections import Counter

from fastapi import Response

from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.recall.budget import Budget
from brain.recall.digest import NO_MATCH, Digest, Request, compose
from brain.recall.tokens import estimate_tokens
from brain.rules import approval as approvals
from brain.rules import route as routing
from brain.rules.lookup import HIDDEN
from brain.rules.places import find_place
from brain.server.web.faults import is_technical
from brain.server.web.frame import Visit, status_of, url
from brain.server.web.place_box import box_text, place_names
from brain.server.web.requests import page
from brain.server.web.submissions import new_nonce
from brain.store import kill_switches
from brain.text.normalize import SENSITIVITIES, short_hash
from brain.triage.run import Triage, approver_of, triage
from brain.workspace import read_view

_ORDER_FIELDS = ("tried", "at", "amount", "when", "emergency")
_KEPT_ORDERS = 20


@page("POST", "/try")
def paste(visit: Visit) -> Response:
    """Keep the order here, so that its words reach neither the browser's history nor a proxy's log."""
    key, kept = new_nonce(), list(visit.visitor.orders.items())[1 - _KEPT_ORDERS :]
    visit.visitor.orders = dict(kept) | {key: visit.text("order").strip()}
    given = {name: visit.text(name) for name in (*_ORDER_FIELDS, "place", "trade", "of")}
    return visit.go("/try", "result", **given | {"tried": key})


@page("GET", "/try")
def try_it(visit: Visit) -> Response:
    config = visit.workspace.config
    budget, query = visit.number("budget", config.budget), visit.text("q").strip()
    order = visit.visitor.orders.get(visit.text("tried"), "")
    if visit.text("tried") and not order:
        visit.tell("That work order is not kept any more. Paste it again.", "warn")
    at = box_text(visit, visit.text("at").strip())
    tapped = _tapped(visit, order, at)
    job, decision, asked, error = None, None, None, None
    try:
        if order:
            job = _triage(visit, order, tapped["place"] or at or None, tapped["trade"] or None)
        elif visit.text("topic").strip():
            decision = _decide(visit)
        elif query:
            asked = _ask(visit, query, budget)
    except BrainError as fault:
        error = fault
    given = {name: visit.text(name) for name in (*_ORDER_FIELDS, "reveal")} | tapped
    return visit.render(
        "try",
        status_of(error),
        query=query,
        budget=budget,
        asked=asked,
        trips=kill_switches.trips(visit.workspace.path, kill_switches.RECALL),
        order=order,
        job=job,
        withheld=read_view(visit.workspace, _sensitive_for, job) if job else {},
        settled=lambda **answer: url("/try", **given | answer) + "#result",
        tapped=tapped,
        decision=decision,
        error=error,
        config=config,
        trades=sorted(config.topics.parents),
        box=box_text(visit, visit.text("at")),
        names=place_names(visit),
        is_technical=is_technical,
        HIDDEN=HIDDEN,
    )


def _circumstances(visit: Visit) -> tuple[str | None, bool, list[str]]:
    """The amount, whether it is an emergency, and the conditions that hold."""
    when = [visit.text("when")] if visit.text("when") else []
    return visit.text("amount").strip() or None, bool(visit.text("emergency")), when


def _tapped(visit: Visit, order: str, at: str) -> dict[str, str]:
    """Return the place and the trade that were tapped. They hold only for the text and the box that they were for."""
    mark = short_hash(visit.visitor.form_token, order, at)
    return {name: visit.text(name) if visit.text("of") == mark else "" for name in ("place", "trade")} | {"of": mark}


def _triage(visit: Visit, order: str, place: str | None, trade: str | None) -> Triage:
    return read_view(visit.shown, lambda v: triage(v.unrecorded(), order, place, *_circumstances(visit), None, trade))


def _sensitive_for(view: View, job: Triage) -> Counter[str]:
    """Count, by document, the sensitive lines of a job's place and vendor, which its digest leaves out."""
    chain = view.names.chain(view.names.resolve(job.place))[0] if job.place else []
    vendor = view.names.get(job.route.choice.id or "") if job.route.choice else None
    listings = (listing for listing in (*chain, vendor) if listing and listing.id != WORKSPACE)
    return Counter(e.doc for listing in listings for e in view.entries(listing) if e.sensitivity == "sensitive")


def _ask(visit: Visit, query: str, budget: int) -> dict[str, object]:
    request = Request(query, (), Budget(budget), explain=True)
    digest = read_view(visit.workspace.view(), compose, request)
    return {
        "digest": digest,
        "shares": _shares(digest, budget),
        "is_unmatched": NO_MATCH in digest.text,
        "withheld": read_view(visit.workspace, _sensitive_matches, request),
    }


def _sensitive_matches(view: View, request: Request) -> Counter[str]:
    """Count, by document, the sensitive lines that the digest would hold for this question. Messages count under ""."""
    usual = view.narrowed()
    items = (item for item in compose(view.narrowed(None, SENSITIVITIES), request).items if item.score)
    return Counter(i.doc or "" for i in items if not (usual.entry(i.id) if i.doc else usual.observations.get(i.id)))


def _decide(visit: Visit) -> dict[str, object]:
    shown, topic, at = visit.shown, visit.text("topic").strip(), visit.text("at").strip() or WORKSPACE
    amount, emergency, when = _circumstances(visit)
    route = read_view(shown, routing.route, topic, at, when, None, ())
    approval = read_view(shown, approvals.approval, topic, at, amount, emergency, None)
    place = read_view(shown, find_place, at).listing
    return {
        "approver": read_view(shown, approver_of, place),
        "route": route,
        "approval": approval,
        "chain": read_view(shown, lambda view: view.names.chain(place)[0]),
        "rules": shown.rules(at),
        "deciding": {citation.id for citation in (*route.because, *approval.because)},
    }


def _shares(digest: Digest, budget: int) -> list[tuple[str, int, float, float]]:
    """Each kind's tokens, and where its part of the bar starts and how wide it is, in percent."""
    tokens: Counter[str] = Counter()
    for item in digest.items:
        tokens[item.kind] += estimate_tokens(item.text)
    tokens["layout"] = max(digest.tokens - tokens.total(), 0)
    shares, start = [], 0.0
    for kind, number in (+tokens).items():
        shares.append((kind, number, start, width := 100 * number / max(budget, 1)))
        start += width
    return shares
