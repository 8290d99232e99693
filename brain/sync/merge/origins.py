"""Putting a merged document's origins right. One pass over the log would give each line the side that came last."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from brain.editing.plan import Effect, OpenDocument, Plan
from brain.index import queries
from brain.markdown.model import Entry, statements
from brain.store.commits import Claim
from brain.sync.merge.sides import DocumentIds, Side, SideChange
from brain.text.normalize import heading_key, plain, text_print
from brain.text.trust import trust

_ByText = Mapping[str, list[SideChange]]
_TAG = re.compile(r" #(?:sensitive|private)$", re.MULTILINE)


def settle_origins(
    plan: Plan,
    open: OpenDocument,
    ids: DocumentIds,
    sides: Sequence[Side],
    changes: Sequence[Sequence[SideChange]],
    persons: set[str],
) -> list[str]:
    """Apply what changes, and return the ids of the claims that no longer have a machine's line.

    `persons` has the lines that a person has made theirs since the merge, or under another id before it.
    """
    view, docs = plan.view, (ids.doc, ids.ours, ids.theirs)
    written: defaultdict[str, list[SideChange]] = defaultdict(list)
    for change in (*changes[0], *changes[1]):
        if change.after:
            written[plain(change.after.text)].append(change)
    standing = {entry.id for entry in statements(open.draft.document) if not _is_typed(_writings(entry, written))}
    standing -= persons
    for slot in open.draft.slots:
        if (entry := slot.before) is None:
            continue
        if held := plan.claim(slot):
            claims = [claim for side in sides if (claim := side.claims.get(held.id))] or [held]
            # A person may have moved the line on one side, while it gained evidence on the other.
            claims += [claim for side in sides if (claim := side.claim_to(entry, docs)) and claim.id not in standing]
        else:
            claims = _lost_claims(plan, entry, written)
        if (best := _united(claims, entry) if claims and entry.id in standing else None) != held:
            plan.apply([Effect("confirm", open, entry, entry, slot, held, best)])
    claimed = {id for side in sides for id, claim in side.claims.items() if claim.doc in docs}
    # A person's line is named even if its claim is not live, since a later merge can change the order of the log.
    typed = {entry.id for entry in statements(open.draft.document)} - standing
    return sorted(id for id in claimed - standing if id in typed or queries.has_live_claim(view.index, id))


def _writings(entry: Entry, written: _ByText) -> list[SideChange]:
    """The changes that gave an entry. The same words in another section count only if none stand in its own."""
    found = written.get(plain(entry.text), [])
    section = heading_key(entry.section)
    return [c for c in found if c.after and heading_key(c.after.section) == section] or found


def _is_typed(writings: Sequence[SideChange]) -> bool:
    """Whether a person wrote a line that a machine may have written too: on the other side, or earlier."""
    return any(c.origin == "hand" and (len(writings) > 1 or c.before == c.after) for c in writings)


def _lost_claims(plan: Plan, entry: Entry, written: _ByText) -> list[Claim]:
    """Recover a machine's claims where the side read last dropped a duplicate, or the merge added a tag."""
    bare = replace(entry, text=_TAG.sub("", entry.text, count=1))
    if found := _writings(entry, written) or _writings(bare, written):
        return [change.claim for change in found if change.claim]
    return [claim] if bare != entry and (claim := plan.view.claim(bare)) else []


def _united(claims: Sequence[Claim], entry: Entry) -> Claim:
    """The best founded claim to a line, with the evidence of its equals. An observation counts once."""
    best = max(claims, key=lambda claim: (trust(claim.origin), claim.at, claim.evidence))
    evidence = (id for claim in (best, *claims) if claim.origin == best.origin for id in claim.evidence)
    print = text_print(entry.text)
    return replace(best, id=entry.id, doc=entry.doc, print=print, evidence=tuple(dict.fromkeys(evidence)))
