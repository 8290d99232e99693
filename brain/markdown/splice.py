"""Splice a draft's changes into the original bytes. Every other byte stays."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from brain.errors import BrainError
from brain.markdown.blocks import LABEL_LEVEL
from brain.markdown.draft import Draft, Slot
from brain.markdown.header import write_field
from brain.markdown.lead_ins import forbids_below
from brain.markdown.markup import write_entry
from brain.markdown.model import Document, Entry, Section, content_key
from brain.markdown.parse import TOP, parse
from brain.text import normalize as texts
from brain.text.code import is_indented

_NUMBER = re.compile(r"\d+")
# Markdown's own way to end a list, so that indented lines below do not join its last item.
_LIST_END = ["", "<!-- -->", ""]


class _Gap(IntEnum):
    """What parts a change from its neighbours. Each is tried only if those before it change how the neighbours read."""

    NONE = 0
    BLANK_LINES = 1
    LIST_END = 2


@dataclass(frozen=True)
class Spliced:
    data: bytes
    document: Document


def splice(draft: Draft, doc: str | None = None) -> Spliced:
    """Return the new bytes, after parsing them to prove that they hold the draft's entries and no others."""
    old = draft.document
    expected = Counter(draft.content(s, s.after) for s in draft.slots if s.after and s.after._form != "label")
    for gap in _Gap:
        data = old._encoding.encode(_Splicer(draft, gap).text(), old.path)
        new = parse(doc or old.id, data)
        fields_hold = all(new._header.values(name) == (values or ()) for name, values in draft.fields.items())
        if new._whole and fields_hold and _contents(new.entries) == expected:
            return Spliced(data, new)
    if not new._whole:
        raise BrainError(f"after this edit {new.problems[-1].message}", new.problems[-1].hint, old.path)
    line = next((slot.before.line for slot in draft.slots if slot.before and slot.before != slot.after), 1)
    hint = "put a blank line around each list, table and heading there, and indent them alike"
    raise BrainError("this edit would change how the lines beside it read", hint, old.path, line)


def _contents(entries: Iterable[Entry]) -> Counter[tuple[str, str]]:
    return Counter(content_key(e) for e in entries if e._form != "label")


class _Splicer:
    """Writes a draft's changes."""

    def __init__(self, draft: Draft, gap: _Gap) -> None:
        self.draft = draft
        self.gap = gap
        self.spaced = gap >= _Gap.BLANK_LINES
        self.lines = texts.split_lines(draft.document.text)
        self.dropped: set[int] = set()
        self.inserted: defaultdict[int, list[str]] = defaultdict(list)
        # From the first line of a removed entry to the nearest line above it that stayed.
        self._above: dict[int, int] = {}

    def text(self) -> str:
        self._change_header()
        if self.draft.title:
            heading = self.draft.document._sections[0]
            before, _, after = self.lines[heading.start].rpartition(heading.title)
            self.lines[heading.start] = before + self.draft.title + after
        added: defaultdict[Section, list[Entry]] = defaultdict(list)
        above: defaultdict[int, list[str]] = defaultdict(list)
        for slot in self.draft.slots:
            if slot.before and slot.after is not slot.before:
                self._change(slot.before, slot.after)
            elif slot.after and slot.stands_alone and slot.section in self._prohibitions:
                above[self._prohibitions[slot.section].line - 1] += write_entry(slot.after.text, slot.after._form, "- ")
            elif slot.after and not slot.before:
                added[slot.section].append(slot.after)
        for at, new in above.items():
            self.inserted[at][:0] = [*([""] if self.spaced else []), *new, ""]
        for section in sorted(added, key=lambda section: section.start < 0):
            self._add(section, added[section])
        return self._joined()

    def _joined(self) -> str:
        ends = Counter(line[len(line.rstrip("\r\n")) :] for line in self.lines)
        end = next((end for end, _ in ends.most_common() if end), "\n")
        result: list[str] = []
        for number, line in enumerate([*self.lines, ""]):
            result += [new + end for new in self.inserted.get(number, ())]
            if line and number not in self.dropped:
                result.append(line if line.endswith(("\n", "\r")) else line + end)
        if result and "" in ends:  # The file had no final newline.
            result[-1] = result[-1].rstrip("\r\n")
        return "".join(result)

    def _change_header(self) -> None:
        header = self.draft.document._header
        new: list[str] = []
        for name, values in self.draft.fields.items():
            if old := header.fields.get(name):
                self.dropped.update(range(old.start, old.end))
                if values:
                    self.inserted[old.start].append(write_field(name, values, self.lines[old.start]))
            elif values:
                new.append(write_field(name, values))
        if new:
            self.inserted[max(header.end - 1, 0)] += new if header.end else ["---", *new, "---"]

    def _change(self, before: Entry, after: Entry | None) -> None:
        start = before.line - 1
        self.dropped.update(range(start, before._end))
        padding = [""] if self.spaced and before._form != "row" else []
        if after:
            self.inserted[start] += [*padding, *self._rewritten(before, after), *self._closing(before._end, padding)]
            return
        self.inserted[start] += self._closing(before._end, padding)
        above = start - 1
        while above in self.dropped and not self.inserted.get(above):
            above = self._above.get(above, above - 1)
        self._above[start] = above
        if above >= 0 and above not in self.dropped and self._is_blank(above) and self._is_blank(before._end):
            self.dropped.add(above)

    def _rewritten(self, before: Entry, after: Entry) -> list[str]:
        """Write an entry in its old place. The lines of it that stay keep their bytes, such as the tabs in code."""
        marker = _usable(before._marker)
        was = write_entry(before.text, before._form, marker)
        typed = [line.rstrip("\r\n") for line in self.lines[before.line - 1 : before._end]]
        is_aligned = before._form == after._form == "item" and marker == before._marker and len(was) == len(typed)
        kept = dict(zip(was[1:], typed[1:], strict=True)) if is_aligned else {}
        return [kept.get(line, line) for line in write_entry(after.text, after._form, marker)]

    def _closing(self, at: int, padding: list[str]) -> list[str]:
        """Choose what stands between a change and line `at`, which is the first below it."""
        if self.gap < _Gap.LIST_END:
            return padding
        below = next((n for n in range(at, len(self.lines)) if not self._is_blank(n)), None)
        if below is None or not self.lines[below][0].isspace():
            return padding
        return _LIST_END if below == at else _LIST_END[:-1]

    def _is_blank(self, number: int) -> bool:
        return number >= len(self.lines) or not self.lines[number].strip()

    def _add(self, section: Section, entries: list[Entry]) -> None:
        last = self._last.get(section)
        marker = _usable(last.before._marker) if last and last.before else "- "
        # A bullet that stands as far in as code does is code to every other program.
        marker = marker.lstrip() if is_indented(marker) else marker
        new: list[str] = []
        for entry in entries:
            if entry._form != "item":
                new += [*_LIST_END, *write_entry(entry.text, entry._form), ""]
                continue
            marker = _NUMBER.sub(lambda number: str(min(int(number[0]) + 1, 999_999_999)), marker)
            new += write_entry(entry.text, "item", marker)
        if section.start < 0:
            at = len(self.lines)
            gap = [""] if self.inserted.get(at) or (at and not self._is_blank(at - 1)) else []
            heading = " ".join(["#" * self._level, section.title, *(f"#{tag}" for tag in sorted(section.tags))])
            self.inserted[at] += [*gap, heading, *new]
            return
        at = last.before._end if last and last.before else self._after_comments(section)
        follows_list = bool(last and last.before and last.before._form == "item")
        if self.spaced or (not follows_list and at > max(section.end, self.draft.document._header.end)):
            new.insert(0, "")
        self.inserted[at] += [*new, *self._closing(at, [""] if self.spaced else [])]

    @cached_property
    def _last(self) -> dict[Section, Slot]:
        """Find the last list item of each section, so that new ones join the list; or else its last entry."""
        slots = [s for s in self.draft.slots if s.before and s.before._form != "label"]
        items = [s for s in slots if s.before and s.before._form == "item"]
        return {slot.section: slot for slot in (*slots, *items)}

    @cached_property
    def _prohibitions(self) -> dict[Section, Entry]:
        """Find the sections whose last list is of things never to do, each with the first of those lead-ins."""
        found: dict[Section, Entry] = {}
        for slot in self.draft.slots:
            entry, last = slot.before, self._last.get(slot.section)
            if entry and slot.after and last and last.before and entry.line <= last.before.line:
                if forbids_below(entry):
                    found.setdefault(slot.section, entry)
                elif entry._form == "paragraph":
                    found.pop(slot.section, None)
        return found

    def _after_comments(self, section: Section) -> int:
        """Find the end of a section without entries, which may still hold a comment or an empty table."""
        document = self.draft.document
        first = document._header.end if section is TOP else section.end
        following = bisect_left(document._sections, first, key=lambda section: section.start)
        end = document._sections[following].start if following < len(document._sections) else len(self.lines)
        while end > first and (self._is_blank(end - 1) or self.lines[end - 1].strip() in ("---", "***")):
            end -= 1
        return end

    @cached_property
    def _level(self) -> int:
        """Choose a new section's heading level: that of the document's other sections."""
        levels = [s.level for s in self.draft.document._sections if s.level < LABEL_LEVEL]
        return min(levels[1:] if levels[:1] == [1] else levels, default=2)


def _usable(marker: str) -> str:
    """Copy a neighbour's bullet. Over four columns of space after it, or none, would change how the text reads."""
    bullet = marker.rstrip()
    space = marker[len(bullet) :]
    return "- " if not bullet else marker if space in ("\t", "  ", "   ", "    ") else bullet + " "
