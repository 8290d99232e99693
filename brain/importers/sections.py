"""Hold a markdown file as a tree of sections with their lines as typed, and write it out again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from brain.markdown.blocks import LABEL_LEVEL
from brain.markdown.lead_ins import with_lead_ins
from brain.markdown.model import Document, Entry
from brain.text.normalize import gist, split_lines

DEEPEST = 6
_HEADING_MARKS = re.compile(r"^\s*#+\s*|\s#+$")


@dataclass(eq=False)
class Passage:
    """An entry with its lines. `gap` holds the blank lines and comments above it, and `head` its table's header."""

    entry: Entry
    lines: list[str]
    gap: list[str]
    head: list[str]
    lead_in: str

    @property
    def key(self) -> tuple[str, tuple[str, ...], str]:
        return gist(self.entry.text) or self.entry.text, self.entry._columns, gist(self.lead_in)


@dataclass(eq=False)
class Node:
    """A section. `typed` holds its heading and its own lines as they stand in the file, until it is changed."""

    title: str
    level: int
    passages: list[Passage] = field(default_factory=list)
    tail: list[str] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)
    typed: list[str] | None = None
    # A heading with nothing under it may be an entry itself.
    entry: Entry | None = None

    @property
    def is_label(self) -> bool:
        return self.level == LABEL_LEVEL

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def tree_of(document: Document) -> Node:
    """Split a document's body. The root stands for what is above the first heading."""
    lines = [line.rstrip("\r\n") for line in split_lines(document.text)]
    entries = {entry.line - 1: (entry, lead.text if lead else "") for entry, lead, _ in with_lead_ins(document)}
    ends = [*(section.start for section in document._sections), len(lines)]
    stack = [root := Node("", 0, typed=lines[document._header.end : ends[0]])]
    _fill(root, lines, range(document._header.end, ends[0]), entries)
    for section, end in zip(document._sections, ends[1:], strict=True):
        title = _HEADING_MARKS.sub("", lines[section.start].rstrip()).strip()
        node = Node(title, section.level, typed=lines[section.start : end])
        node.entry = entries[section.start][0] if section.start in entries else None
        _fill(node, lines, range(section.end, end), entries)
        while stack[-1].level >= node.level:
            stack.pop()
        stack[-1].children.append(node)
        stack.append(node)
    return root


def _fill(node: Node, lines: list[str], span: range, entries: dict[int, tuple[Entry, str]]) -> None:
    position, head = span.start, list[str]()
    for start in filter(entries.__contains__, span):
        (entry, lead_in), gap = entries[start], lines[position:start]
        if entry._form == "row":
            rule = next((n for n, line in enumerate(gap) if n and "-" in line and "|" in gap[n - 1]), None)
            gap, head = (gap[: rule - 1], gap[rule - 1 : rule + 1]) if rule else ([], head)
        node.passages.append(Passage(entry, lines[start : entry._end], gap, head if entry._columns else [], lead_in))
        position = entry._end
    node.tail = lines[position : span.stop]


def written(root: Node) -> list[str]:
    """Write a tree as lines, without their ends."""
    lines: list[str] = []
    was_changed = False
    for node in root.walk():
        is_changed = node.typed is None
        if (is_changed or was_changed) and lines and lines[-1].strip():
            lines.append("")
        lines += _written(node) if node.typed is None else node.typed
        was_changed = is_changed
    return lines


def _written(node: Node) -> Iterator[str]:
    if node.level:
        yield node.title if node.is_label else f"{'#' * node.level} {node.title}"
    before = None
    for passage in node.passages:
        entry = passage.entry
        if not (before and entry._columns and before._columns == entry._columns and not passage.gap):
            # Only a bold label may have its text right under it.
            is_crowded = not _may_touch(before, passage) if before else node.is_label and entry._form == "paragraph"
            yield from [""] if is_crowded and not passage.gap and (before or node.title[0] not in "*_") else ()
            yield from (*passage.gap, *passage.head)
        yield from passage.lines
        before = entry
    yield from node.tail


def _may_touch(before: Entry, passage: Passage) -> bool:
    entry = passage.entry
    did_touch = before.doc == entry.doc and before._end + len(passage.head) == entry.line - 1
    return did_touch or before._form == entry._form == "item"
