"""Seeing what an agent would be given. Nothing here counts as an answer in the drift measures."""

from collections import Counter

from fastapi import Response

from brain.errors import BrainError
from brain.markdown.ids import WORKSPACE
from brain.recall.budget import Budget
from brain.recall.digest import Digest, Request, compose
from brain.recall.tokens import estimate_tokens
from brain.rules import approval as approvals
from brain.rules import route as routing
from brain.rules.lookup import HIDDEN
from brain.rules.places import find_place
from brain.server.web.frame import Visit, places, status_of
from brain.server.web.requests import page
from brain.store import kill_switches
from brain.triage.run import Triage, triage
from brain.workspace import read_view


@page("GET", "/try")
def try_it(visit: Visit) -> Response:
    view, config = visit.workspace.view(), visit.workspace.config
    budget, query = visit.number("budget", config.budget), visit.text("q")
    digest = read_view(view, compose, Request(query, (), Budget(budget), explain=True)) if query else None
    order, job, decision, error = visit.text("order").strip(), None, None, None
    try:
        if order:
            job = _triage(visit, order)
        elif visit.text("topic").strip():
            decision = _decide(visit)
    except BrainError as fault:
        error = fault
    return visit.render(
        "try",
        status_of(error),
        query=query,
        budget=budget,
        digest=digest,
        shares=_shares(digest, budget) if digest else [],
        trips=kill_switches.trips(visit.workspace.path, kill_switches.RECALL),
        order=order,
        job=job,
        job_has_hidden=job and (visit.reveal or HIDDEN in (*job.route.warnings, *job.approval.warnings)),
        decision=decision,
        error=error,
        config=config,
        places=read_view(view, places),
    )


def _circumstances(visit: Visit) -> tuple[str | None, bool, list[str]]:
    """The amount, whether it is an emergency, and the conditions that hold."""
    when = [visit.text("when")] if visit.text("when") else []
    return visit.text("amount").strip() or None, bool(visit.text("emergency")), when


def _triage(visit: Visit, order: str) -> Triage:
    at, (amount, emergency, when) = visit.text("at").strip() or None, _circumstances(visit)
    return read_view(visit.shown, lambda view: triage(view.unrecorded(), order, at, amount, emergency, when, None))


def _decide(visit: Visit) -> dict[str, object]:
    shown, topic, at = visit.shown, visit.text("topic").strip(), visit.text("at").strip() or WORKSPACE
    amount, emergency, when = _circumstances(visit)
    route = read_view(shown, routing.route, topic, at, when, None, ())
    approval = read_view(shown, approvals.approval, topic, at, amount, emergency, None)
    return {
        "route": route,
        "approval": approval,
        "chain": read_view(shown, lambda view: view.names.chain(find_place(view, at).listing)[0]),
        "rules": shown.rules(at),
        "deciding": {citation.id for citation in (*route.because, *approval.because)},
        "has_hidden": visit.reveal or HIDDEN in (*route.warnings, *approval.warnings),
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
