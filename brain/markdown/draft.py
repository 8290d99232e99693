"""Hold a document's changes until they are spliced into its bytes."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

from brain.errors import BrainError
from brain.markdown.blocks import Block
from brain.markdown.entry_lookup import EntryLookup, Keys, Placed
from brain.markdown.markup import form_for, row_text
from brain.markdown.model import Document, Entry, Form, Section
from brain.markdown.parse import TOP, make_entry
from brain.text import normalize as texts
from brain.text.code import is_indented

_MAX_HEADING_CHARS = 200


@dataclass(eq=False)
class Slot:
    """The place of one entry: what stood there, and what will."""

    section: Section
    before: Entry | None
    after: Entry | None
    # A new entry that means what it says by itself must not join a list of things never to do.
    stands_alone: bool = False


_BY_ID = Keys(lambda placed: [placed.entry.id])
_BY_GIST = Keys(lambda placed: [texts.gist(placed.entry.text)])
_BY_LABEL_WORD = Keys(lambda placed: texts.label_words(placed.entry.text))


class Draft:
    """Collects changes, so that a thousand of them cost one splice and one parse.

    Drafts that are made `like` another of the same document share its tables, and cost only what they touch.
    """

    def __init__(self, document: Document, like: "Draft | None" = None) -> None:
        self.document = document
        self.fields: dict[str, tuple[str, ...] | None] = {}
        # New words for the document's first heading.
        self.title: str | None = None
        self._original: EntryLookup = like._original if like else EntryLookup(_placed(document))
        self._changed = EntryLookup()
        self._by_title: dict[str, list[Section]] = like._by_title if like else _by_title(document)
        self._new_sections: defaultdict[str, list[Section]] = defaultdict(list)
        # A slot is made when it is first asked for.
        self._slots: dict[int, Slot] = {}
        self._positions: dict[Slot, int] = {}
        self._size = len(document.entries)

    @property
    def slots(self) -> list[Slot]:
        return list(map(self._slot_at, range(self._size)))

    def _slot_at(self, position: int) -> Slot:
        if position not in self._slots:
            _, section, entry = self._original.entries[position]
            self._slots[position] = slot = Slot(section, entry, entry)
            self._positions[slot] = position
        return self._slots[position]

    def entries(self) -> Iterator[Entry]:
        return (slot.after for slot in self.slots if slot.after)

    def content(self, slot: Slot, entry: Entry) -> tuple[str, str]:
        """Return the keys of the heading and of the text that a slot's entry will have in the file."""
        heading = self.title if self.title and slot.section == self.document._sections[0] else entry.section
        return texts.heading_key(heading), texts.plain(entry.text)

    def find(self, by: Keys, keys: Iterable[Hashable]) -> list[Slot]:
        """List, in their order, the slots whose entry has one of the keys, or has had it."""
        found = (lookup.positions(by, key) for key in keys for lookup in (self._original, self._changed))
        return list(map(self._slot_at, sorted(set[int]().union(*found))))

    def rarest(self, by: Keys, keys: Iterable[Hashable]) -> list[Slot]:
        """List slots among which are all whose entry has, or has had, every one of the keys."""
        lookups = self._original, self._changed
        return self.find(by, sorted(keys, key=lambda key: sum(len(each.positions(by, key)) for each in lookups))[:1])

    def slot(self, entry_id: str, also: Container[Slot] = ()) -> Slot | None:
        """Find the slot of an entry that this draft has not changed yet, or that is among `also`."""
        positions = self._original.positions(_BY_ID, entry_id)
        slot = self._slot_at(positions[-1]) if positions else None
        return slot if slot and (slot.after is slot.before or slot in also) else None

    def saying(self, text: str) -> list[Slot]:
        gist = texts.gist(text)
        return [s for s in self.find(_BY_GIST, [gist]) if s.after and texts.gist(s.after.text) == gist]

    def labelled(self, key: str) -> list[Slot]:
        """Find the entries that state the value of `key`."""
        candidates = self.rarest(_BY_LABEL_WORD, texts.name_key(key).split())
        return [s for s in candidates if s.after and texts.is_labelled(s.after.text, key)]

    def values(self, name: str) -> tuple[str, ...]:
        return (self.fields[name] or ()) if name in self.fields else self.document._header.values(name)

    def section(self, title: str) -> Section:
        """Find the section with this heading, or make one that exists once something is added to it."""
        title = texts.one_line(title).lstrip("# ").strip("*_:# ")
        if not title:
            sections = self.document._sections
            return sections[0] if sections and sections[0].level == 1 else TOP
        if len(title) > _MAX_HEADING_CHARS:
            raise BrainError(f"a heading may hold {_MAX_HEADING_CHARS} characters", "put the text in an entry")
        found = self._matching((title,)) or self._matching(tuple(title.split(" > ")))
        if wanted := texts.value_tags(texts.tags(title)):
            found = [s for s in found if wanted <= s.tags] or [s for s in found if not texts.value_tags(s.tags)]
        if not found:
            return Section((texts.without_tags(title).strip("*_:# ") or title,), 2, -1, -1, texts.tags(title))
        deeper = [section for section in found if section.level > 1] or found
        nearest = [section for section in deeper if section.level == min(s.level for s in deeper)]
        if len({section.headings for section in nearest}) > 1:
            choices = ", ".join(repr(" > ".join(section.headings[-2:])) for section in nearest)
            message = f"several headings are called {title!r}"
            raise BrainError(message, f"name one of {choices}", self.document.path, nearest[0].start + 1)
        return nearest[0]

    def _matching(self, titles: tuple[str, ...]) -> list[Section]:
        keys = [texts.heading_key(title) for title in titles]
        sections = [*self._by_title.get(keys[-1], ()), *self._new_sections.get(keys[-1], ())]
        return [s for s in sections if [texts.heading_key(h) for h in s.headings[-len(keys) :]] == keys]

    def entry(self, section: Section, text: str, like: Entry | None = None) -> Entry:
        """Make the entry that `text` would be, in the form of the entry it replaces."""
        form: Form = form_for(text, like._form if like else "paragraph" if is_indented(text) else "item")
        if form == "row":
            text = row_text(text)
        self.document._encoding.encode(text, self.document.path)
        block = Block(form, 0, 0, text, columns=like._columns if like else ())
        entry = make_entry(self.document.id, self.document.sensitivity, section, block, [])
        return replace(entry, line=like.line if like else 0)

    def put(self, slot: Slot, entry: Entry | None) -> None:
        """Fill, change or empty a slot, which may be new to this draft."""
        if slot not in self._positions and entry is not None:
            self._slots[self._size], self._positions[slot] = slot, self._size
            self._size += 1
            namesakes = self._new_sections[texts.heading_key(slot.section.title)]
            if slot.section.start < 0 and slot.section not in namesakes:
                namesakes.append(slot.section)
        slot.after = entry
        if entry is not None:
            self._changed.entries.append(Placed(self._positions[slot], slot.section, entry))


def _placed(document: Document) -> Iterator[Placed]:
    sections = iter(document._sections)
    section, following = TOP, next(sections, None)
    for position, entry in enumerate(document.entries):
        while following and following.start < entry.line - 1:
            section, following = following, next(sections, None)
        yield Placed(position, section, entry)


def _by_title(document: Document) -> dict[str, list[Section]]:
    found = defaultdict(list)
    for section in document._sections:
        found[texts.heading_key(section.title)].append(section)
    return found
