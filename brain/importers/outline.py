"""Cut a file of notes into single statements, each with the headings and lead-ins above it."""

import re
from collections.abc import Callable, Iterator
from textwrap import dedent
from typing import NamedTuple

from brain.markdown.model import Document, Entry
from brain.text.normalize import with_tag

_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) +")
# A line of a paragraph that is as long as this was probably wrapped by an editor.
_WRAPPED_CHARS = 68
_RUNS_ON = re.compile(r"(?:it|its|which|and|but|or|except|unless)\b", re.IGNORECASE)
_MAX_DEPTH = 6


class Note(NamedTuple):
    """`above` holds the headings and lead-ins, the outermost first. `columns` are those of a table's row.

    A note that `is_apart` comes after the list or paragraph that its lead-in opened, and may not belong to it.
    """

    line: int
    text: str
    above: tuple[str, ...]
    columns: tuple[str, ...] = ()
    is_apart: bool = False


def notes_of(document: Document, is_lead_in: Callable[[str], bool]) -> Iterator[Note]:
    lead: Note | None = None
    is_followed, headings = True, tuple[str, ...]()
    opened_a_block = is_apart = False
    for entry in document.entries:
        is_apart = is_apart or (opened_a_block and entry._form == "paragraph")
        for note in _pieces(entry):
            is_lead = entry._form in ("paragraph", "label") and is_lead_in(note.text)
            if lead and (is_lead or entry._headings != headings):
                yield from () if is_followed else [lead]
                lead = None
            if lead and not is_followed:
                opened_a_block = entry._form != "paragraph" or lead.line >= entry.line
            headings, is_followed = entry._headings, not is_lead
            if is_lead:
                lead, opened_a_block, is_apart = note, False, False
                continue
            text = with_tag(note.text, "sensitive") if entry.sensitivity == "sensitive" else note.text
            above = (*headings, *([lead.text] if lead else []), *note.above)
            yield note._replace(text=text, above=above, is_apart=is_apart and lead is not None and not note.above)
    yield from [lead] if lead and not is_followed else ()


def _pieces(entry: Entry) -> Iterator[Note]:
    if entry._form == "item":
        yield from _items(entry.line, entry.text, ())
    elif entry._form == "paragraph":
        lines, start = entry.text.split("\n"), 0
        for end, line in enumerate(lines, 1):
            if end < len(lines) and _RUNS_ON.match(lines[end]):
                continue
            if end == len(lines) or len(line) < _WRAPPED_CHARS or line.endswith((".", "!")) or ":" in lines[end][:30]:
                yield Note(entry.line + start, "\n".join(lines[start:end]).strip().removeprefix("• "), ())
                start = end
    else:
        yield Note(entry.line, entry.text, (), entry._columns)


def _items(line: int, text: str, above: tuple[str, ...]) -> Iterator[Note]:
    """An item with a list under it is the lead-in of that list."""
    head, _, rest = text.partition("\n")
    lines = dedent(rest).split("\n")
    starts = [n for n, child in enumerate(lines) if _BULLET.match(child)]
    if starts[:1] != [0] or len(above) >= _MAX_DEPTH or not (head.endswith(":") or len(head.split()) <= 4):
        yield Note(line, text, above)
    elif ": " in head or re.search(r"[$]\d| - ", head):
        yield Note(line, text, above)  # It says something itself, which its children add to.
    else:
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
            child = _BULLET.sub("", "\n".join(lines[start:end]), count=1)
            yield from _items(line + 1 + start, child, (*above, head))
