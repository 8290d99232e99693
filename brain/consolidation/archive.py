"""Keep documents short: drop expired machine lines, and move those beyond a cap to an archive, which is searched."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from brain.config import USER_LINES
from brain.editing import documents, entries
from brain.editing.exposure import as_closed_in
from brain.editing.plan import Effect, OpenDocument, Plan
from brain.editing.provenance import Provenance
from brain.errors import BrainError
from brain.index import queries
from brain.markdown.closing import closes_below
from brain.markdown.draft import Slot
from brain.markdown.ids import ARCHIVE
from brain.markdown.model import Entry
from brain.markdown.operations import Create
from brain.markdown.sections import RULE_KINDS
from brain.store.commits import Claim
from brain.text.normalize import text_print, with_tag
from brain.text.trust import trust


def drop_expired(plan: Plan) -> None:
    """Remove the machine lines whose last day has passed. They stay in the history."""
    for doc in queries.with_expired_lines(plan.view.index, plan.view.today):
        with suppress(BrainError):  # `lint` reports a file that cannot be edited.
            open = plan.open(doc)
            for slot in list(open.draft.slots):
                entry = slot.after
                is_over = entry and entry.valid_until and entry.valid_until < plan.view.today and not _stays(entry)
                if is_over and entry is slot.before and plan.claim(slot):
                    plan.apply([entries.remove(plan, open, slot)])


def keep_to_caps(plan: Plan) -> Iterator[str]:
    """Yield a warning for each document that could not be shortened. The cap is a person's setting, so no gate asks."""
    view = plan.view
    grown = {effect.open.doc for effect in plan.effects if effect.action in ("add", "replace")}
    caps = [kind.max_lines for kind in view.config.types if kind.max_lines]
    sizes = queries.machine_lines(view.index, min([USER_LINES, *caps]), users_only=not caps)
    long = {doc for doc, type, user, lines in sizes if lines > (view.config.cap(doc, type, user) or lines)}
    for doc in sorted(grown | long):
        try:
            open = plan.open(doc)
            document = open.draft.document
            if cap := view.config.cap(doc, document.type, document.user):
                _settle_with_archives(plan, open)
                _move_out(plan, open, cap)
        except BrainError as error:
            yield f"{doc} could not be shortened: {error}"


def _stays(entry: Entry) -> bool:
    """A lead-in with a tag keeps the lines below it closed."""
    return entry.pinned or closes_below(entry)


def _machine_lines(plan: Plan, open: OpenDocument) -> list[tuple[Slot, Entry, Claim]]:
    return [(slot, slot.after, claim) for slot in open.draft.slots if slot.after and (claim := plan.claim(slot))]


def _move_out(plan: Plan, open: OpenDocument, cap: int) -> None:
    """Each time the oldest of the kind with the most lines, so that notes and habits do not crowd each other out."""
    kinds = defaultdict(list)
    for line in sorted(_machine_lines(plan, open), key=lambda line: line[2].at):
        kind = plan.view.config.kind(line[1]._headings)
        if kind not in RULE_KINDS and not _stays(line[1]):
            kinds[kind].append(line)
    for _ in range(sum(map(len, kinds.values())) - cap):
        slot, entry, claim = max(kinds.values(), key=len).pop(0)
        archive = _archive(plan, open)
        is_closed = entry.section and "sensitive" in slot.section.tags
        section = archive.draft.section(with_tag(entry.section, "sensitive") if is_closed else entry.section)
        text = as_closed_in(entry, archive.draft.document)
        moved = archive.draft.entry(section, text)
        claim = replace(claim, print=text_print(text))
        arrival = Effect("move", archive, None, moved, Slot(section, None, None), claim=claim)
        plan.apply([arrival, entries.remove(plan, open, slot)])


def _archive(plan: Plan, open: OpenDocument) -> OpenDocument:
    """One for each year, so that no file grows without end."""
    document, year = open.draft.document, plan.view.today.year
    doc = f"{ARCHIVE}/{open.doc}/{year}"
    if not documents.find_by_id(plan, doc):
        sensitivity = None if document.sensitivity == "private" else document.sensitivity
        name = f"{document.name} (archive {year})"
        operation = Create(doc, name, ARCHIVE, user=document.user, sensitivity=sensitivity)
        plan.apply(documents.create(plan, operation, Provenance("inferred", plan.view.now)))
    archive = documents.open_document(plan, doc)
    if archive.draft.document.user != document.user:
        raise BrainError(f"its archive {doc} belongs to another user", "give the two the same `user`")
    return archive


def _settle_with_archives(plan: Plan, open: OpenDocument) -> None:
    """A fact that is said again comes back, and a key keeps only its newest value, wherever that stands."""
    folder = f"{ARCHIVE}/{open.doc}"
    stored = [d.id for d in plan.view.names.in_folder(folder) if f"{folder}/0000" <= d.id <= f"{folder}/9999"]
    for archive in map(plan.open, stored):
        for slot, entry, claim in _machine_lines(plan, open):
            is_keyed = claim.key and not claim.strength and not (entry.valid_from or entry.valid_until)
            for old in archive.draft.labelled(claim.key or "") if is_keyed else archive.draft.saying(entry.text):
                if slot.after and (held := plan.claim(old)):
                    is_outdone = (trust(held.origin), held.at) > (trust(claim.origin), claim.at)
                    plan.apply([entries.remove(plan, open, slot) if is_outdone else entries.remove(plan, archive, old)])
