"""Seeing what an agent would be given. Nothing here counts as an answer in the drift measures."""

from collections import Counter

from fastapi import Response

from brain.decisions import approvals, routing
from brain.documents.names import WORKSPACE
from brain.index.snapshot import Snapshot
from brain.loader.digest import Digest, Request, compose
from brain.loader.packing import Budget
from brain.loader.tokens import estimate_tokens
from brain.server.page.frame import Visit, page


@page("GET", "/try")
def try_it(visit: Visit) -> Response:
    view, config = visit.workspace.view(), visit.workspace.config
    budget, query = visit.number("budget", config.budget), visit.text("q")
    digest = view._read(compose, Request(query, (), Budget(budget), explain=True)) if query else None
    topic, at = visit.text("topic").strip(), visit.text("at").strip() or WORKSPACE
    decision = None
    if topic:
        when, emergency = [visit.text("when")] if visit.text("when") else [], bool(visit.text("emergency"))
        route = view._read(routing.route, topic, at, when, None, ())
        approval = view._read(approvals.approval, topic, at, visit.text("amount").strip() or None, emergency, None)
        chain = view._read(lambda snapshot: snapshot.names.chain(snapshot.names.resolve(at))[0])
        deciding = {citation.id for citation in (*route.because, *approval.because)}
        decision = {"route": route, "approval": approval, "chain": chain, "rules": view.rules(at), "deciding": deciding}
    return visit.render(
        "try",
        query=query,
        budget=budget,
        digest=digest,
        shares=_shares(digest, budget) if digest else [],
        decision=decision,
        config=config,
        places=view._read(_places),
    )


def _shares(digest: Digest, budget: int) -> list[tuple[str, int, float, float]]:
    """Each kind's tokens, and where its part of the bar starts and how wide it is, in percent."""
    tokens: Counter[str] = Counter()
    for item in digest.items:
        tokens[item.kind] += estimate_tokens(item.text)
    tokens["headings"] = max(digest.tokens - tokens.total(), 0)
    shares, start = [], 0.0
    for kind, number in (+tokens).items():
        shares.append((kind, number, start, width := 100 * number / max(budget, 1)))
        start += width
    return shares


def _places(snapshot: Snapshot) -> list[str]:
    """Some suggestions for the box; any name may be typed."""
    docs = snapshot.db.column("SELECT id FROM documents WHERE parent_key > '' LIMIT 300")
    return sorted(doc for doc in docs if snapshot.names.get(doc))
