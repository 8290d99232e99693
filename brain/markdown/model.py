"""A parsed document and its parts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from brain.errors import Problem
from brain.markdown.ids import path_of
from brain.text import normalize as texts
from brain.text.encoding import Encoding

Origin = Literal["hand", "stated", "record", "inferred"]
# A label is a bold line or `Name:` that would be a heading if anything stood under it.
Form = Literal["item", "row", "paragraph", "block", "label", "field"]
HEADER = "(header)"
ARCHIVED = "archived"
# The user of a document that no view may read, such as one whose own `user` cannot be told.
NOBODY = "(nobody)"


@dataclass(frozen=True, slots=True)
class LeadIn:
    """The words that open a list, like `Never do any of these:`. They may be closed to a reader of its items."""

    text: str
    sensitivity: str


@dataclass(frozen=True, slots=True)
class Entry:
    """A list item with its children, a table row, or a paragraph."""

    id: str
    doc: str
    section: str
    text: str
    line: int = 0
    origin: Origin = "hand"
    sensitivity: str = "private"
    pinned: bool = False
    valid_from: date | None = None
    valid_until: date | None = None
    _headings: tuple[str, ...] = field(default=(), repr=False)
    _end: int = field(default=0, repr=False)
    _form: Form = field(default="item", repr=False)
    _marker: str = field(default="", repr=False)
    _columns: tuple[str, ...] = field(default=(), repr=False)

    def _closed_to(self, sensitivity: str) -> "Entry":
        """Return the entry with this sensitivity, unless its own is as strict."""
        return replace(self, sensitivity=sensitivity) if is_stricter(sensitivity, self.sensitivity) else self

    def in_force(self, day: date) -> bool:
        return (self.valid_from or day) <= day <= (self.valid_until or day)


@dataclass(frozen=True, slots=True)
class Section:
    """A heading. `start` and `end` are the lines it takes itself, from zero, the end excluded."""

    headings: tuple[str, ...]
    level: int
    start: int
    end: int
    tags: frozenset[str] = frozenset()

    @property
    def title(self) -> str:
        return self.headings[-1] if self.headings else ""


@dataclass(frozen=True, slots=True)
class Field:
    """A header field, with its values as typed and its lines from zero, the end excluded."""

    name: str
    values: tuple[str, ...]
    start: int
    end: int
    # Its lines hold the tag `#sensitive`, which to YAML is a comment.
    is_tagged: bool = False


@dataclass(frozen=True, slots=True)
class Header:
    fields: Mapping[str, Field] = field(default_factory=dict)
    end: int = 0
    problems: tuple[Problem, ...] = ()
    # Of `user` and `sensitivity`, those that were meant to be here and cannot be read.
    lost: frozenset[str] = frozenset()

    def values(self, name: str) -> tuple[str, ...]:
        return self.fields[name].values if name in self.fields else ()

    def value(self, name: str) -> str | None:
        return next(iter(self.values(name)), None) or None


@dataclass(frozen=True)
class Document:
    """One markdown file."""

    id: str
    name: str
    text: str
    entries: tuple[Entry, ...] = ()
    type: str | None = None
    aliases: tuple[str, ...] = ()
    parent: str | None = None
    ref: str | None = None
    user: str | None = None
    sensitivity: str = "private"
    problems: tuple[Problem, ...] = ()
    # Whether it, or a document above it, is archived on the day on which it is read.
    archived: bool = False
    _archived_from: date | None = field(default=None, repr=False)
    _header: Header = field(default=Header(), repr=False)
    _sections: tuple[Section, ...] = field(default=(), repr=False)
    _encoding: Encoding = field(default=Encoding(), repr=False)
    # False when part of the body could not be read, so that a missing entry proves nothing.
    _whole: bool = field(default=True, repr=False)

    @property
    def path(self) -> str:
        return path_of(self.id)


def is_stricter(sensitivity: str, than: str) -> bool:
    return texts.strictest(than, sensitivity) != than


def entry_id(doc: str, section_key: str, plain_text: str, occurrence: int = 0) -> str:
    return texts.short_hash(doc, section_key, plain_text, str(occurrence))


def content_key(entry: Entry) -> tuple[str, str]:
    """Return the keys of an entry's heading and text, which its duplicates share and a reformatting keeps."""
    return texts.heading_key(entry.section), texts.plain(entry.text)


def field_entry(doc: str, name: str, values: tuple[str, ...], line: int = 0) -> Entry:
    """Give a header field the shape of an entry, so that it has an id and an origin too."""
    text = f"{name}: {', '.join(values)}"
    return Entry(entry_id(doc, HEADER, texts.plain(text)), doc, HEADER, text, line, _form="field")


def sensitivity_of(document: Document, entry: Entry) -> str:
    """Tell how closed one of a document's `statements` is, be it a header field or an entry."""
    if entry._form != "field":
        return entry.sensitivity
    field = document._header.fields.get(entry.text.partition(": ")[0])
    return "sensitive" if field and field.is_tagged else document.sensitivity


def statements(document: Document) -> list[Entry]:
    """List everything in a document that somebody wrote: its header fields, then its entries."""
    fields = document._header.fields.values()
    return [*(field_entry(document.id, f.name, f.values, f.start + 1) for f in fields), *document.entries]
