"""Keep closed lines closed when an edit takes them from under what closed them, and notice an edit that opens one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from brain.editing.plan import Effect, OpenDocument, Plan
from brain.editing.provenance import Provenance
from brain.index.closures import SECTION, label_mark
from brain.markdown.closing import closed_by, closes_below
from brain.markdown.draft import Slot
from brain.markdown.model import Document, Entry, Section, is_stricter
from brain.markdown.parse import parse
from brain.store.observation import Observation
from brain.text import normalize as texts


def as_closed_in(entry: Entry, home: Document) -> str:
    """Return the text that leaves an entry as closed in another document as it is where it stands."""
    needs_tag = entry.sensitivity == "sensitive" or is_stricter(entry.sensitivity, home.sensitivity)
    return texts.with_tag(entry.text, entry.sensitivity) if needs_tag else entry.text


def hand_down(plan: Plan, open: OpenDocument, lead: Slot) -> Iterator[Effect]:
    """Give the tag of a lead-in that is about to go to each line that it closes."""
    document = open.draft.document
    if lead.before is None or not closes_below(lead.before):
        return
    covered = {entry.id for entry, by in closed_by(document.entries) if by and by.id == lead.before.id}
    for slot in list(open.draft.slots):
        if slot.before and slot.before.id in covered:
            yield from _tagging(plan, open, slot, slot.before.sensitivity)


def _tagging(plan: Plan, open: OpenDocument, slot: Slot, sensitivity: str) -> Iterator[Effect]:
    if entry := slot.after:
        text = as_closed_in(replace(entry, sensitivity=sensitivity), open.draft.document)
        if text != entry.text:
            held = plan.claim(slot)
            claim = held and replace(held, print=texts.text_print(text), replaces=held.id)
            yield Effect("follow", open, entry, open.draft.entry(slot.section, text, entry), slot, held, claim)


def tag_as_asked(plan: Plan, levels: Mapping[tuple[str, str | None], str]) -> None:
    """Close the new lines that `levels` names, by document and text, as far as it says."""
    for effect in list(plan.effects):
        if effect.slot and effect.after and (level := levels.get((effect.open.doc, effect.after.text))):
            plan.apply(list(_tagging(plan, effect.open, effect.slot, level)))


def as_last_tagged(plan: Plan, open: OpenDocument, section: Section) -> Section:
    """Give a new section the tag that its heading had when it went. Without it, all that waits for it would open."""
    if section.start >= 0:
        return section
    level = plan.closed_as(open.doc, SECTION + texts.heading_key(section.title))
    is_lower = is_stricter(level, open.draft.document.sensitivity)
    return replace(section, tags=section.tags | {level}) if is_lower else section


def follows_a_deleted_secret(plan: Plan, open: OpenDocument, text: str, provenance: Provenance) -> bool:
    """Tell whether a fact has the words or the label of a sensitive line that is gone, which closed it as it waited."""
    if not any(said._is_claim for said in provenance.evidence):
        return False
    if plan.closed_as(open.doc, texts.gist(text)) == "sensitive":
        return not open.draft.saying(text)
    return plan.closed_as(open.doc, label_mark(text)) == "sensitive" and not open.draft.labelled(
        texts.label(text) or ""
    )


def lost_its_closed_subject(plan: Plan, said: Observation) -> bool:
    """Tell whether an observation is about a closed document that has been deleted or merged away since."""
    usual = plan.view.as_owner().narrowed(said.user)
    return bool(said.about) and usual.was_closed_subject(said.about or "", said.received, is_taken=True)


def passes_on_closed_text(plan: Plan, text: str, provenance: Provenance) -> bool:
    """Tell whether a machine's line would say openly what its evidence is closed for."""
    if any(lost_its_closed_subject(plan, said) for said in provenance.evidence):
        return True
    usual = plan.view.as_owner().narrowed()
    if any(map(usual.was_closed_before_a_merge, provenance.evidence)):
        return True
    if any(plan.view.unfiltered.closures.repeats_an_erased_secret(said.id) for said in provenance.evidence):
        return True
    return any(usual.repeats_a_secret(said._statement()) for said in provenance.evidence) and usual.repeats_a_secret(
        text
    )


def opens_lines(effect: Effect) -> bool:
    """Tell whether an effect would show a line, or what replaces it, to readers who may not see it."""
    old, new, document = effect.before, effect.after, effect.open.draft.document
    if effect.action == "write" and effect.open.data is not None:
        written = parse(document.id, effect.data or b"")
        was = {texts.gist(entry.text): entry.sensitivity for entry in document.entries}
        levels = ((was.get(texts.gist(entry.text), "public"), entry.sensitivity) for entry in written.entries)
        return written.user != document.user or any(is_stricter(*pair) for pair in levels)
    if effect.action != "replace" or old is None or new is None:
        return False
    # A drafted entry does not know its lead-in, so a lower sensitivity counts only with a change of tags.
    is_retagged = (texts.tags(old.text) ^ texts.tags(new.text)) & set(texts.SENSITIVITIES)
    is_lower = bool(is_retagged) and is_stricter(old.sensitivity, new.sensitivity)
    return is_lower or (closes_below(old) and not closes_below(new))
