"""Putting a merged document's origins right. One pass over the log would give each line the side that came last."""

from collections.abc import Sequence
from dataclasses import replace

from brain.documents import text as texts
from brain.documents.model import statements
from brain.editing.grounds import trust
from brain.editing.merging.sides import Alteration, Side, Thread
from brain.editing.plan import Effect, Open, Plan
from brain.store.commits import Claim


def settle_origins(
    plan: Plan, open: Open, thread: Thread, sides: Sequence[Side], altered: Sequence[Sequence[Alteration]]
) -> list[str]:
    """Apply what changes, and return the ids of the claims that no longer have a machine's line."""
    snapshot = plan.snapshot
    written = [{texts.plain(a.after.text): a for a in own if a.after} for own in altered]
    typed = {text for text in written[0].keys() & written[1].keys() if "hand" in (own[text].origin for own in written)}
    standing = {entry.id for entry in statements(open.draft.document) if texts.plain(entry.text) not in typed}
    for slot in open.draft.slots:
        entry = slot.before
        if entry is None:
            continue
        if (held := plan.claim(slot)) is None:
            # The side that was read last may have dropped a twin of it, which must not make the line a person's.
            claims = [a.claim for own in written if (a := own.get(texts.plain(entry.text))) and a.claim]
            if claims and entry.id in standing:
                plan.apply([Effect("confirm", open, entry, entry, slot, None, _united(claims))])
            continue
        claim = _united([own for side in sides if (own := side.claims.get(held.id))] or [held])
        if entry.id not in standing:
            plan.apply([Effect("confirm", open, entry, entry, slot, held, None)])
        elif claim != held or held.id != entry.id:
            plan.apply([Effect("confirm", open, entry, entry, slot, held, claim)])
    docs = {thread.doc, thread.ours, thread.theirs}
    claimed = {id for side in sides for id, claim in side.claims.items() if claim.doc in docs}
    return sorted(id for id in claimed - standing if snapshot.db.value("SELECT live FROM claims WHERE id = ?", id))


def _united(claims: Sequence[Claim]) -> Claim:
    """The best founded claim to a line, with the evidence of its equals. An observation counts once."""
    best = max(claims, key=lambda claim: (trust(claim.origin), claim.at, claim.evidence))
    evidence = (id for claim in (best, *claims) if claim.origin == best.origin for id in claim.evidence)
    return replace(best, evidence=tuple(dict.fromkeys(evidence)))
