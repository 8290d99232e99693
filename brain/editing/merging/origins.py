"""Putting a merged document's origins right. One pass over the log would give each line the side that came last."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from brain.documents import text as texts
from brain.documents.model import Entry, statements
from brain.editing.grounds import trust
from brain.editing.merging.sides import Alteration, Side, Thread
from brain.editing.plan import Effect, Open, Plan
from brain.store.commits import Claim

_TAG = re.compile(r" #(?:sensitive|private)$", re.MULTILINE)


def settle_origins(
    plan: Plan, open: Open, thread: Thread, sides: Sequence[Side], altered: Sequence[Sequence[Alteration]]
) -> list[str]:
    """Apply what changes, and return the ids of the claims that no longer have a machine's line."""
    snapshot, docs = plan.snapshot, (thread.doc, thread.ours, thread.theirs)
    written = [{texts.plain(a.after.text): a for a in own if a.after} for own in altered]
    typed = {text for text in written[0].keys() & written[1].keys() if "hand" in (own[text].origin for own in written)}
    typed |= {text for own in written for text, a in own.items() if a.before == a.after and a.origin == "hand"}
    standing = {entry.id for entry in statements(open.draft.document) if texts.plain(entry.text) not in typed}
    for slot in open.draft.slots:
        if (entry := slot.before) is None:
            continue
        held, claim = plan.claim(slot), None
        if entry.id in standing and held:
            # A person may have moved the line on one side, while it gained evidence on the other.
            moved = (c for side in sides if (c := side.claim_to(entry, docs)) and c.id not in standing)
            claim = _united([*([c for side in sides if (c := side.claims.get(held.id))] or [held]), *moved], entry)
        elif entry.id in standing and (claims := _lost_claims(plan, entry, written)):
            claim = _united(claims, entry)
        if claim != held:
            plan.apply([Effect("confirm", open, entry, entry, slot, held, claim)])
    claimed = {id for side in sides for id, claim in side.claims.items() if claim.doc in docs}
    return sorted(id for id in claimed - standing if snapshot.db.value("SELECT live FROM claims WHERE id = ?", id))


def _lost_claims(plan: Plan, entry: Entry, written: Sequence[Mapping[str, Alteration]]) -> list[Claim]:
    """A machine's line stays one though the side read last dropped a twin of it, or the merge gave it a tag."""
    bare = replace(entry, text=_TAG.sub("", entry.text, count=1))
    for text in (texts.plain(entry.text), texts.plain(bare.text)):
        if found := [own[text] for own in written if text in own]:
            return [alteration.claim for alteration in found if alteration.claim]
    return [claim] if bare != entry and (claim := plan.snapshot.claim(bare)) else []


def _united(claims: Sequence[Claim], entry: Entry) -> Claim:
    """The best founded claim to a line, with the evidence of its equals. An observation counts once."""
    best = max(claims, key=lambda claim: (trust(claim.origin), claim.at, claim.evidence))
    evidence = (id for claim in (best, *claims) if claim.origin == best.origin for id in claim.evidence)
    print = texts.text_print(entry.text)
    return replace(best, id=entry.id, doc=entry.doc, print=print, evidence=tuple(dict.fromkeys(evidence)))
