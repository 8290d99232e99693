"""Hold a document's changes until they are spliced into its bytes."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from brain.errors import BrainError
from brain.markdown.blocks import Block
from brain.markdown.markup import form_for, row_text
from brain.markdown.model import Document, Entry, Form, Section
from brain.markdown.parse import TOP, make_entry
from brain.text import normalize as texts

_MAX_HEADING_CHARS = 200


@dataclass(eq=False)
class Slot:
    """The place of one entry: what stood there, and what will."""

    section: Section
    before: Entry | None
    after: Entry | None


class Draft:
    """Collects changes, so that a thousand of them cost one splice and one parse."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.fields: dict[str, tuple[str, ...] | None] = {}
        self.slots: list[Slot] = []
        self._by_gist: defaultdict[str, list[Slot]] = defaultdict(list)
        self._by_word: defaultdict[str, list[Slot]] = defaultdict(list)
        self._by_title: defaultdict[str, list[Section]] = defaultdict(list)
        for section in document._sections:
            self._by_title[texts.heading_key(section.title)].append(section)
        sections = iter(document._sections)
        section, following = TOP, next(sections, None)
        for entry in document.entries:
            while following and following.start < entry.line - 1:
                section, following = following, next(sections, None)
            self.slots.append(self._listed(Slot(section, entry, entry)))
        self._by_id = {slot.before.id: slot for slot in self.slots if slot.before}

    def entries(self) -> Iterator[Entry]:
        return (slot.after for slot in self.slots if slot.after)

    def slot(self, entry_id: str, also: Container[Slot] = ()) -> Slot | None:
        """Find the slot of an entry that this draft has not changed yet, or that is among `also`."""
        slot = self._by_id.get(entry_id)
        return slot if slot and (slot.after is slot.before or slot in also) else None

    def saying(self, text: str) -> list[Slot]:
        gist = texts.gist(text)
        return [s for s in self._by_gist.get(gist, ()) if s.after and texts.gist(s.after.text) == gist]

    def labelled(self, key: str) -> list[Slot]:
        """Find the entries that state the value of `key`."""
        candidates = min((self._by_word.get(word, []) for word in texts.name_key(key).split()), key=len, default=[])
        return [s for s in dict.fromkeys(candidates) if s.after and texts.is_labelled(s.after.text, key)]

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
        sections = self._by_title.get(keys[-1], ())
        return [s for s in sections if [texts.heading_key(h) for h in s.headings[-len(keys) :]] == keys]

    def entry(self, section: Section, text: str, like: Entry | None = None) -> Entry:
        """Make the entry that `text` would be, in the form of the entry it replaces."""
        form: Form = form_for(text, like._form) if like else "item"
        if form == "row":
            text = row_text(text)
        self.document._encoding.encode(text, self.document.path)
        block = Block(form, 0, 0, text, columns=like._columns if like else ())
        entry = make_entry(self.document.id, self.document.sensitivity, section, block, [])
        return replace(entry, line=like.line if like else 0)

    def put(self, slot: Slot, entry: Entry | None) -> None:
        """Fill, change or empty a slot, which may be new to this draft."""
        if slot.before is None and slot.after is None and entry is not None:
            self.slots.append(slot)
            namesakes = self._by_title[texts.heading_key(slot.section.title)]
            if slot.section.start < 0 and slot.section not in namesakes:
                namesakes.append(slot.section)
        slot.after = entry
        self._listed(slot)

    def _listed(self, slot: Slot) -> Slot:
        if slot.after:
            self._by_gist[texts.gist(slot.after.text)].append(slot)
            for word in texts.name_key(slot.after.text[:100]).split():
                self._by_word[word].append(slot)
        return slot
