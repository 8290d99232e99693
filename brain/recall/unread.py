"""Choose the unread messages that a digest shows beside the lines that they may outdate."""

from brain.inbox.relevant import Outdating
from brain.index.view import View
from brain.recall.eligibility import Eligibility, is_past_request
from brain.recall.items import Candidate
from brain.recall.scope import Scope
from brain.text.requests import may_change_a_fact

_MAX_LINES, _MAX_BESIDE, _MAX_CHARS = 60, 2, 600


def unread_beside(
    view: View, scope: Scope, ranked: list[Candidate], eligibility: Eligibility
) -> dict[str, list[Candidate]]:
    """Map an entry's id to the newest messages that may outdate it, oldest first."""
    entries = [line for line in ranked if line.doc]
    if not entries or not (outdating := Outdating(view, scope.documents.values())):
        return {}
    # The pinned lines and rules are asked about by themselves, so that the query does not change what they get.
    stable = {c.id: c.terms for c in entries if c.doc in scope.documents and c.kind(view) in ("pinned", "rules")}
    others = [c for c in entries if c.id not in stable]
    rest = {c.id: c.terms for n, c in enumerate(others) if n < _MAX_LINES or c.doc in scope.subjects}
    known = {line.id: line for line in ranked if not line.doc}
    found = {}
    for id, rows in (outdating.of(stable) | outdating.of(rest)).items():
        messages = (known.setdefault(row[0], Candidate(row, is_entry=False)) for row in rows)
        if shown := [m for m in messages if _may_outdate(m) and not eligibility.objection(m.source)]:
            found[id] = shown[:_MAX_BESIDE][::-1]
    return found


def _may_outdate(message: Candidate) -> bool:
    """Nearly every prompt to an agent is a request that shares a word with some line, and few of them outdate it."""
    if len(message.text) > _MAX_CHARS:
        return False
    return not (message.session and is_past_request(message.source)) or may_change_a_fact(message.text)
