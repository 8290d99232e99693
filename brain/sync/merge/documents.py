"""Merging one document by entry.

Lines are merged first, which keeps comments, headings and layout. Then the result is held against the entries that
it must have, and put right where it differs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from brain.errors import BrainError
from brain.markdown.diff import compare
from brain.markdown.draft import Draft, Slot
from brain.markdown.model import HEADER, Document, Entry, Section, content_key
from brain.markdown.parse import parse
from brain.markdown.splice import splice
from brain.sync.merge.conflicts import find_conflicts
from brain.sync.merge.lines import united
from brain.sync.merge.sides import Side, changes_by_side, field_of
from brain.text.normalize import SENSITIVITIES, heading_key, with_tag

_Place = tuple[str, str]


def merge_document(doc: str, versions: Sequence[bytes], sides: tuple[Side, Side]) -> bytes | None:
    """Merge the bytes of the merge base, ours and theirs; `None` if one of them is not text."""
    if versions[1] in (versions[0], versions[2]) or versions[2] == versions[0]:
        return versions[1] if versions[2] == versions[0] else versions[2]
    base, ours, theirs = documents = [parse(doc, data) for data in versions]
    if any(data and not d.text and not d._whole for data, d in zip(versions, documents, strict=True)):
        return None
    by_line = united(documents)
    if not (ours._whole and theirs._whole):
        return by_line
    merging = _Merging(base, ours, theirs, sides)
    starts = [by_line]
    if merging.lacks(by_line):
        # An entry that has to be put back loses its place and becomes a list item, so start where fewest have to.
        starts = sorted([by_line, united(documents, by_entry=True)], key=merging.lacks)
    for start in (*starts, versions[2], versions[1]):
        with suppress(BrainError):
            return merging.put_right(start)
    return by_line


class _Merging:
    def __init__(self, base: Document, ours: Document, theirs: Document, sides: tuple[Side, Side]) -> None:
        self._base = base
        self._versions = ours, theirs
        self._changes = changes_by_side(sides, base, self._versions)
        self._conflicts = list(find_conflicts(*self._changes))
        # Where each side moved the entries that it did not change.
        self._moved = [{old.id: new for old, new in compare(base.entries, own.entries).moved} for own in self._versions]
        self._entries = [entry for entry in self._wanted() if entry._form != "label"]

    def lacks(self, data: bytes) -> int:
        """How many entries are not in these bytes, in the form that their writer gave them."""
        wanted = Counter((content_key(entry), entry._form) for entry in self._entries)
        found = Counter((content_key(entry), entry._form) for entry in parse(self._base.id, data).entries)
        return (wanted - found).total()

    def put_right(self, data: bytes) -> bytes:
        # The header comes first, since it says how closed the entries are.
        draft = Draft(parse(self._base.id, data))
        draft.fields = {name: values or None for name, values in self._fields() if draft.values(name) != values}
        if draft.fields:
            spliced = splice(draft)
            data, draft = spliced.data, Draft(spliced.document)
        missing: defaultdict[_Place, list[Entry]] = defaultdict(list)
        for entry in self._entries:
            missing[content_key(entry)].append(entry)
        for slot in list(draft.slots):
            if (found := slot.before) and found._form != "label":
                wanted = missing[content_key(found)]
                draft.put(slot, _as_closed(draft, slot, found, wanted.pop(0)) if wanted else None)
        for entry in (entry for entries in missing.values() for entry in entries):
            slot = Slot(section_for(draft, entry), None, None)
            draft.put(slot, _as_closed(draft, slot, draft.entry(slot.section, entry.text), entry))
        is_right = all(slot.after is slot.before for slot in draft.slots)
        return data if is_right and draft.document._whole else splice(draft).data

    def _wanted(self) -> Iterator[Entry]:
        changed = {c.before.id for changes in self._changes for c in changes if c.before}
        own = [{entry.id: entry for entry in version.entries} for version in self._versions]
        for entry in self._base.entries:
            if entry.id not in changed:
                ours, theirs = (self._moved[n].get(entry.id) or own[n].get(entry.id, entry) for n in (0, 1))
                # Whichever side changed how closed it is, by a heading or the header, has its way.
                closed = ours if theirs.sensitivity == entry.sensitivity else theirs
                yield replace(ours if theirs.id == entry.id else theirs, sensitivity=closed.sensitivity)
        ours_new, theirs_new = list(self._written(0)), list(self._written(1))
        twice = Counter(map(content_key, theirs_new))
        yield from theirs_new
        for entry in ours_new:
            twice[content_key(entry)] -= 1
            if twice[content_key(entry)] < 0:
                yield entry

    def _written(self, side: int) -> Iterator[Entry]:
        """One side's new lines that stay, each in the section that the other side's moves give it."""
        lost = {conflict.loser for conflict in self._conflicts if not conflict.keeps_both}
        combined = {conflict.winner: conflict.combined for conflict in self._conflicts if conflict.combined}
        moved = self._moved[1 - side]
        sections = {section.title for section in self._versions[1 - side]._sections}
        renamed = {e.section: moved[e.id] for e in self._base.entries if e.id in moved and e.section not in sections}
        for change in self._changes[side]:
            entry, before = change.after, change.before
            if entry is None or entry.section == HEADER or change in lost:
                continue
            has_stayed = before is not None and before.section == entry.section
            home = (moved.get(before.id) if before and has_stayed else None) or renamed.get(entry.section, entry)
            text = combined.get(change, entry.text)
            yield replace(entry, text=text, section=home.section, _headings=home._headings)

    def _fields(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Every header field with its merged values."""
        base, (ours, theirs) = self._base._header, (version._header for version in self._versions)
        winners = {field_of(c.winner.entry): c.winner for c in self._conflicts if c.winner.entry.section == HEADER}
        for name in dict.fromkeys((*theirs.fields, *ours.fields, *base.fields)):
            old, own, other = (header.values(name) for header in (base, ours, theirs))
            if old in (own, other):
                yield name, other if own == old else own
            elif name in LISTS:
                yield name, tuple(v for v in dict.fromkeys(other + own) if v not in old or (v in own and v in other))
            else:
                yield name, own if winners.get(name) in self._changes[0] else other


# Header fields whose values add up.
LISTS = ("aliases", "tags")


def section_for(draft: Draft, entry: Entry) -> Section:
    """The entry's section in another version of its document."""
    named = [s for s in draft.document._sections if heading_key(s.title) == heading_key(entry.section)]
    same = [section for section in named if section.headings == entry._headings]
    return (same or named)[0] if named else draft.section(entry.section)


def _as_closed(draft: Draft, slot: Slot, entry: Entry, written: Entry) -> Entry:
    """Tag a line where the other side's header or heading would open it to more readers than its writer did."""
    if SENSITIVITIES.index(entry.sensitivity) >= SENSITIVITIES.index(written.sensitivity):
        return entry
    return draft.entry(slot.section, with_tag(entry.text, written.sensitivity), slot.before)
