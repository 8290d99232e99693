"""Merge duplicates and tighten lines. The evidence is the lines themselves, so the result may say nothing else."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from brain.consolidation.extraction.briefing import Briefing
from brain.consolidation.extraction.protocol import BadReply, ModelRequest, json_lines, prompt
from brain.consolidation.run import Run
from brain.editing import entries
from brain.editing.plan import Effect, OpenDocument, Plan
from brain.editing.provenance import Provenance
from brain.index.view import View
from brain.markdown.draft import Slot
from brain.markdown.ids import ARCHIVE
from brain.markdown.model import Entry
from brain.markdown.sections import SectionKind
from brain.model import Json
from brain.text.normalize import one_line
from brain.text.similarity import same_details, says_again
from brain.text.terms import terms
from brain.text.trust import trust
from brain.text.wordlists import STOP_WORDS

_LONG_SECTION_CHARS = 1500
_MAX_LINES = 60
_MAX_LINE_CHARS = 400
_MAX_EVIDENCE = 20
_WORD = re.compile(r"[^\W\d_]+")


def untidy(view: View, doc: str) -> Briefing | None:
    """Prepare a call about a document's newest machine notes, if they hold likely duplicates or fill a section."""
    listing = view.names.get(doc)
    if listing is None or listing.type == ARCHIVE:
        return None
    notes = [
        view.with_origin(entry)
        for entry in view.narrowed(listing.user).entries(listing)[-_MAX_LINES * 4 :]
        if view.config.kind(entry._headings) == SectionKind.NOTES and entry._form == "item" and not entry.pinned
    ]
    lines = [e for e in notes if e.origin != "hand" and len(e.text) <= _MAX_LINE_CHARS][-_MAX_LINES:]
    sizes: Counter[tuple[str, ...]] = Counter()
    for line in lines:
        sizes[line._headings] += len(line.text)
    pairs = ((a.text, b.text) for a, b in combinations(lines, 2) if a._headings == b._headings)
    has_duplicates = any(same_details(*pair) and says_again(*pair) for pair in pairs)
    if not has_duplicates and max(sizes.values(), default=0) <= _LONG_SECTION_CHARS:
        return None
    text = json_lines([line.id, line.section, line.origin, line.text] for line in lines)
    return Briefing((), {line.id: line for line in lines}, ModelRequest("tidy", prompt("tidy"), text))


def apply_merges(shown: Briefing, operations: Sequence[Json], run: Run) -> None:
    """What the gate would ask about is left as it is: tidiness is not worth a person's time."""
    ids = [id for operation in operations for id in operation["ids"]]
    if len(set(ids)) < len(ids) or not shown.entries.keys() >= set(ids):
        raise BadReply("an id is used twice, or is not of a line that the model was shown")
    done: list[Effect] = []
    for operation in operations:
        lines, text = [shown.entries[id] for id in operation["ids"]], one_line(operation["text"])
        _check(lines, text)
        effects = _merged(run.plan, [entries.find_entry(run.plan, line.id) for line in lines], text)
        # Judged as an inference, a merge that keeps the origin would count as overriding it.
        provenance = Provenance("stated", run.plan.view.now)
        may_apply = effects and not run.changes.gate.is_mass_removal([*done, *effects])
        if may_apply and run.changes.submit(effects, provenance).outcome == "applied":
            done += effects
            run.outcomes["applied"] += 1


def _names(words: Sequence[str]) -> set[str]:
    return {term for word in words if word[0].isupper() and word.lower() not in STOP_WORDS for term in terms(word)}


def _check(lines: list[Entry], text: str) -> None:
    old = [line.text for line in lines]
    if len({line._headings for line in lines}) > 1:
        raise BadReply("a merge joins lines of different sections")
    if len(text) > sum(map(len, old)) or not set(terms(text)) <= {term for line in old for term in terms(line)}:
        raise BadReply("a merge adds words that its lines do not have")
    for line in old:
        words = _WORD.findall(line)
        # A first word may be a name or just the start of a sentence, so it need only be kept.
        has_names = _names(words) <= set(terms(text)) and all(_names(words[1:]) <= set(terms(o)) for o in old)
        if not same_details(line, text) or not has_names:
            raise BadReply("a merge loses or mixes a number, a name, a tag or a negation")
        if not all(says_again(line, other) for other in (text, *old)):
            raise BadReply("a merge joins lines that make different points")
    if len({line.origin for line in lines}) > 1 and not any(e.text == text and e.origin != "inferred" for e in lines):
        raise BadReply("a merge would give words an origin that they do not have")


def _merged(plan: Plan, found: list[tuple[OpenDocument, Slot]], text: str) -> list[Effect]:
    """One line stays, with its own origin and the evidence of all that share it."""
    claims = [(open, slot, claim) for open, slot in found if (claim := plan.claim(slot))]
    if len(claims) < len(found):
        return []
    open, kept, held = max(claims, key=lambda c: (trust(c[2].origin), bool(c[1].after and c[1].after.text == text)))
    peers = [claim for _, _, claim in claims if claim.origin == held.origin]
    cited = tuple(dict.fromkeys(id for claim in peers for id in claim.evidence))
    evidence = tuple(dict.fromkeys((*cited[:1], *cited[-_MAX_EVIDENCE:])))
    provenance = Provenance(held.origin, max(claim.at for claim in peers))
    change = next(entries.rewrite(plan, open, kept, text, provenance), None)
    change = change or Effect("confirm", open, kept.after, kept.after, kept, held, held, held.key)
    assert change.claim is not None
    removals = [entries.remove(plan, open, slot) for _, slot in found if slot is not kept]
    if change.action == "confirm" and not removals:
        return []
    return [replace(change, claim=replace(change.claim, at=provenance.at, evidence=evidence)), *removals]
