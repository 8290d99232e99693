"""Work out the effects of adding, replacing or removing an entry."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from brain.editing import rules
from brain.editing.exposure import as_last_tagged, follows_a_deleted_secret, passes_on_closed_text
from brain.editing.labels import same_key, same_lock, same_section
from brain.editing.plan import Effect, OpenDocument, Plan, claim_for
from brain.editing.provenance import Provenance
from brain.errors import BrainError, Conflict
from brain.markdown.draft import Slot
from brain.markdown.markup import entry_text, refuse_placeholder
from brain.markdown.model import Entry, Section
from brain.rules.grammar.model import Rule
from brain.store.commits import Claim
from brain.text import normalize as texts
from brain.text.dates import date_span
from brain.text.secrets import looks_secret
from brain.text.trust import trust

# Besides the first, an entry cites only its latest observations, or its trailer would grow without end.
_MAX_EVIDENCE = 20


class Superseded(Exception):
    """The memory already holds a newer value."""


def find_entry(plan: Plan, id: str) -> tuple[OpenDocument, Slot]:
    """Return the place of an entry that is still as its id says."""
    view = plan.view
    for _ in range(2):
        entry = view.entry(id) if id.isascii() else None
        if entry and view.names.find(entry.doc):
            open = plan.open(entry.doc)
            slot = open.draft.slot(id, plan.relinked)
            if slot and slot.after and view.allows(slot.after.sensitivity, open.draft.document.user):
                return open, slot
        if not view.index.rescan():
            break
    raise Conflict(f"no entry has the id {id[:40]!r}: it was changed or removed", "read the document again")


def remove(plan: Plan, open: OpenDocument, slot: Slot) -> Effect:
    return Effect("remove", open, slot.after, None, slot, plan.claim(slot))


def rewrite(plan: Plan, open: OpenDocument, slot: Slot, text: str, provenance: Provenance) -> Iterator[Effect]:
    assert slot.after is not None
    text = _checked(text, provenance, slot.after.text)
    if provenance.origin != "hand" and (slot.after.sensitivity == "sensitive" or looks_secret(text)):
        text = _as_closed(open, slot.section, text)
    if provenance.origin != "hand" and slot.after._form != "row":
        text = rules.canonical(rules.rules_of(plan.book, open.draft.entry(slot.section, text)), text)
    if texts.plain(text) != texts.plain(slot.after.text):
        yield _replacing(plan, open, slot, text, provenance, _held_key(plan, [slot], text))


def add(
    plan: Plan, open: OpenDocument, title: str | None, text: str, key: str | None, provenance: Provenance
) -> Iterator[Effect]:
    """Add an entry. Without a `title`, it goes to the document's notes unless it stands anywhere in it already."""
    draft, config = open.draft, plan.view.config
    text = _checked(text, provenance)
    key = texts.one_line(key or "").rstrip(": ") or None
    if key and not texts.is_labelled(text, key):
        text = entry_text(f"{key}: {text}")
    section = rules.rule_section(plan.book, draft, text) if title is None else draft.section(title)
    section = section or draft.section(config.notes_section(open.doc, draft.document.type))
    if title and provenance.origin != "hand":
        section = as_last_tagged(plan, open, section)
    if provenance.is_sensitive or (provenance.origin != "hand" and passes_on_closed_text(plan, text, provenance)):
        text = _as_closed(open, section, text)
    # A line that stands already is not changed for the sake of a tag that its writer did not give.
    given = text
    if provenance.origin != "hand" and (looks_secret(text) or follows_a_deleted_secret(plan, open, text, provenance)):
        text = _as_closed(open, section, text)
    new = draft.entry(section, text)
    if len(understood := rules.rules_of(plan.book, new)) == 1:
        yield from _add_rule(plan, open, section, understood[0], text, provenance)
        return
    key = key or _held_key(plan, (slot for slot in draft.saying(text) if same_section(slot, section)), text)
    locks = {} if provenance.origin == "hand" else same_lock(open, section, text)
    rivals = list(dict.fromkeys([*(same_key(plan, open, section, key) if key else []), *locks]))
    _refuse_hidden(plan, open, rivals, provenance)
    alike = [slot for slot in draft.saying(text) if title is None or slot in rivals or same_section(slot, section)]
    duplicates = [slot for slot in alike if slot not in locks and not (key and _has_another_value(slot, text, key))]
    duplicates += [
        slot for slot, is_same in locks.items() if is_same and slot.after and _span(slot.after) == _span(new)
    ]
    # A right guess at a hidden value fares as a wrong one does, or the answer would give the value away.
    duplicates = [slot for slot in duplicates if slot not in rivals or not _is_hidden(plan, open, slot)]
    displaced = [slot for slot in rivals if slot not in duplicates and slot.after and _span(slot.after) == _span(new)]
    if not provenance.is_final and any(_outlasts(plan, slot, provenance) for slot in displaced):
        raise Superseded(f"a newer value of {repr(key) if key else 'this'} is already in {open.doc}")
    if duplicates:
        yield from _again(plan, open, duplicates[0], given, key, provenance)
    elif displaced:
        slot = displaced.pop()
        key = key or _held_key(plan, [slot], text)
        yield _replacing(plan, open, slot, _inheriting(open, slot, text), provenance, key)
    else:
        others = tuple((slot.after, plan.claim(slot)) for slot in rivals if slot.after and _overlap(slot.after, new))
        if any(entry.sensitivity == "sensitive" for entry, _ in others):
            new = draft.entry(section, _as_closed(open, section, text))
        claim = claim_for(new, provenance, key)
        slot = Slot(section, None, None, stands_alone=provenance.origin != "hand")
        yield Effect("add", open, None, new, slot, None, claim, key, others)
    yield from (remove(plan, open, slot) for slot in displaced if plan.claim(slot) or not duplicates)


def _add_rule(
    plan: Plan, open: OpenDocument, section: Section, rule: Rule, text: str, provenance: Provenance
) -> Iterator[Effect]:
    text = text if provenance.origin == "hand" else rules.canonical((rule,), text)
    found = rules.rivals_of(plan.book, open.draft, rule)
    _refuse_hidden(plan, open, found.overruled, provenance)
    if not provenance.is_final and any(_outlasts(plan, slot, provenance) for slot in found.overruled):
        raise Superseded(f"a newer rule for {', '.join(rule.topics)} is already in {open.doc}")
    if found.duplicates:
        yield from _again(plan, open, found.duplicates[-1], text, None, provenance)
    elif found.displaced and found.displaced[-1].section == section and _is_item(found.displaced[-1]):
        slot = found.displaced.pop()
        yield _replacing(plan, open, slot, _inheriting(open, slot, text), provenance, None)
    else:
        new = open.draft.entry(section, text)
        staying = (*found.tangled, *rules.lain_over(plan.book, open.draft, rule))
        tangled = tuple((slot.after, plan.claim(slot)) for slot in dict.fromkeys(staying) if slot.after)
        yield Effect("add", open, None, new, Slot(section, None, None), None, claim_for(new, provenance), None, tangled)
    yield from (remove(plan, open, slot) for slot in found.displaced)
    for slot, rest in found.trimmed:
        # The topics that stay keep their origin and their time.
        effect, held = _replacing(plan, open, slot, rest, provenance, None), plan.claim(slot)
        yield replace(effect, claim=held and replace(held, print=texts.text_print(rest), replaces=held.id))


def _refuse_hidden(plan: Plan, open: OpenDocument, slots: Iterable[Slot], provenance: Provenance) -> None:
    """Refuse a person's change to a line that they cannot see, since the gate asks nothing of a person."""
    if provenance.is_final and any(_is_hidden(plan, open, slot) for slot in slots):
        hint = "ask somebody who may see that line"
        raise BrainError(f"this would change a line of {open.doc} that is hidden from you", hint)


def _is_hidden(plan: Plan, open: OpenDocument, slot: Slot) -> bool:
    return slot.after is not None and not plan.view.allows(slot.after.sensitivity, open.draft.document.user)


def _held_key(plan: Plan, slots: Iterable[Slot], text: str) -> str | None:
    """Find a key that was declared for one of the entries, and that labels the text too."""
    held = filter(None, map(plan.claim, slots))
    return next((claim.key for claim in held if claim.key and texts.is_labelled(text, claim.key)), None)


def _has_another_value(slot: Slot, text: str, key: str) -> bool:
    return slot.after is not None and texts.value_of(slot.after.text, key) != texts.value_of(text, key)


def _is_item(slot: Slot) -> bool:
    return slot.after is not None and slot.after._form != "row"


def _checked(text: str, provenance: Provenance, old: str = "") -> str:
    text = entry_text(text, old)
    if provenance.origin in ("inferred", "untrusted"):
        refuse_placeholder(text, old)
    try:
        date_span(text)
    except ValueError:
        raise BrainError("the entry has a date that does not exist", "write it like (until 2027-08-31)") from None
    return text


def _as_closed(open: OpenDocument, section: Section, text: str) -> str:
    is_closed = open.draft.document.sensitivity == "sensitive" or "sensitive" in section.tags
    return text if is_closed else texts.with_tag(text, "sensitive")


def _inheriting(open: OpenDocument, slot: Slot, text: str) -> str:
    """Make a key's new value as secret, and as pinned, as the old one."""
    assert slot.after is not None
    for tag in sorted(texts.tags(slot.after.text) & {"sensitive", "private", "pinned"}):
        text = texts.with_tag(text, tag)
    return text.replace(": ", " | ", 1) if slot.after._form == "row" else text


def _replacing(
    plan: Plan, open: OpenDocument, slot: Slot, text: str, provenance: Provenance, key: str | None
) -> Effect:
    new = open.draft.entry(slot.section, text, slot.after)
    claim, held = claim_for(new, provenance, key, slot.before), plan.claim(slot)
    if claim and claim.replaces == claim.id:
        claim = replace(claim, replaces=held.replaces if held else None)
    return Effect("replace", open, slot.after, new, slot, held, claim, key)


def _again(
    plan: Plan, open: OpenDocument, slot: Slot, text: str, key: str | None, provenance: Provenance
) -> Iterator[Effect]:
    """Give an entry that is there already a new tag, a later date or a better origin, which may be a person."""
    entry, held = slot.after, plan.claim(slot)
    assert entry is not None
    tagged = entry.text
    for tag in sorted((texts.tags(text) & texts.OWN_TAGS) - texts.tags(entry.text) - slot.section.tags):
        tagged = texts.with_tag(tagged, tag)
    if tagged != entry.text:
        _refuse_hidden(plan, open, [slot], provenance)
        yield _replacing(plan, open, slot, tagged, provenance, key)
        return
    claim = claim_for(entry, provenance, key or (held.key if held else None))
    if held and claim is None and not _is_hidden(plan, open, slot):
        yield Effect("confirm", open, entry, entry, slot, held, None, key)
    elif held and claim and set(claim.evidence) - set(held.evidence) and trust(claim.origin) >= trust(held.origin):
        fresh = claim.evidence if claim.origin != held.origin else _from_other_conversations(plan, held, provenance)
        evidence = tuple(dict.fromkeys((*held.evidence[:1], *(held.evidence + fresh)[-_MAX_EVIDENCE:])))
        at = max(claim.at, held.at)
        claim = replace(claim, at=at, evidence=evidence, replaces=held.replaces, strength=held.strength)
        yield Effect("confirm", open, entry, entry, slot, held, claim, key)


def _from_other_conversations(plan: Plan, held: Claim, provenance: Provenance) -> tuple[str, ...]:
    """List the evidence from new conversations. A fact gains support at most once a conversation."""
    zone = plan.view.config.zone
    earlier = map(plan.view.unfiltered.observations.get, held.evidence)
    heard = {observation._conversation(zone) for observation in earlier if observation}
    return tuple(observation.id for observation in provenance.evidence if observation._conversation(zone) not in heard)


def _outlasts(plan: Plan, slot: Slot, provenance: Provenance) -> bool:
    """Tell whether the entry has later evidence, by its time and not its arrival, and is trusted as much."""
    held = plan.claim(slot)
    return held is not None and held.at > provenance.at and trust(held.origin) >= trust(provenance.origin)


def _span(entry: Entry) -> tuple[object, object]:
    return entry.valid_from, entry.valid_until


def _overlap(one: Entry, other: Entry) -> bool:
    pairs = ((one, other), (other, one))
    return not any(a.valid_until and b.valid_from and a.valid_until < b.valid_from for a, b in pairs)
