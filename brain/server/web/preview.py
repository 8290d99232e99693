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
from brain.workspace import read_view


@page("GET", "/try")
def try_it(visit: Visit) -> Response:
    view, config = visit.workspace.view(), visit.workspace.config
    budget, query = visit.number("budget", config.budget), visit.text("q")
    digest = read_view(view, compose, Request(query, (), Budget(budget), explain=True)) if query else None
    try:
        decision, error = _decide(visit) if visit.text("topic").strip() else None, None
    except BrainError as fault:
        decision, error = None, fault
    return visit.render(
        "try",
        status_of(error),
        query=query,
        budget=budget,
        digest=digest,
        shares=_shares(digest, budget) if digest else [],
        trips=kill_switches.trips(visit.workspace.path, kill_switches.RECALL),
        decision=decision,
        error=error,
        config=config,
        places=read_view(view, places),
    )


def _decide(visit: Visit) -> dict[str, object]:
    shown, topic, at = visit.shown, visit.text("topic").strip(), visit.text("at").strip() or WORKSPACE
    when, emergency = [visit.text("when")] if visit.text("when") else [], bool(visit.text("emergency"))
    route = read_view(shown, routing.route, topic, at, when, None, ())
    approval = read_view(shown, approvals.approval, topic, at, visit.text("amount").strip() or None, emergency, None)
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
