"""Point a document's children and links at its new name, so that whoever takes the old one does not get them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from brain.editing.plan import Effect, OpenDocument, Plan
from brain.errors import BrainError
from brain.index.search import entries_with
from brain.markdown.ids import collision_key
from brain.markdown.model import field_entry
from brain.text import normalize as texts
from brain.text.terms import terms
from brain.text.wordlists import STOP_WORDS


@dataclass(frozen=True)
class Address:
    """What a document is called."""

    id: str
    name: str

    @classmethod
    def of(cls, open: OpenDocument) -> "Address":
        draft, id = open.draft, open.id or open.doc
        return cls(id, next(iter((*draft.values("name"), *draft.values("title"))), draft.document.name))


def follow(
    plan: Plan, open: OpenDocument, old: Address, new: Address, into: OpenDocument | None = None
) -> Iterator[Effect]:
    """Yield a `follow` effect for each parent field and line that means `open` by a name that it gives up.

    Those that the writer cannot see follow too. Each keeps its origin, since it says what it said.
    """
    move = _Move(plan, open, old, new, into or open)
    for doc in sorted(move.referrers()) if move.lost else ():
        other = _opened(plan, doc)
        if other.id and other.written is None and not (into and other is open):
            yield from move.parent_of(other)
            yield from move.links_of(other)


def _opened(plan: Plan, doc: str) -> OpenDocument:
    try:
        return plan.open(doc)
    except BrainError:
        if plan.view.names.get(doc):
            raise
        raise BrainError(
            "a file that refers to this document cannot be read", "ask the owner to run `brain lint`"
        ) from None


class _Move:
    def __init__(self, plan: Plan, open: OpenDocument, old: Address, new: Address, heir: OpenDocument) -> None:
        self._plan, self._open, self._old, self._new, self._heir = plan, open, old, new, heir
        self._names = plan.view.unfiltered.names
        parts = old.id.split("/") if old.id != new.id else []
        self.lost = ["/".join(parts[n:]) for n in range(len(parts))]
        self.lost += [old.name] if texts.name_key(old.name) != texts.name_key(new.name) else []
        self._keys = set(map(texts.name_key, self.lost)) - {texts.name_key(new.name)}

    def referrers(self) -> set[str]:
        """List the documents that may refer to it: those of the plan, its children, and those with such a link."""
        view = self._plan.view.as_owner()
        found = {*self._plan.opened, *(child.id for child in self._names.children(self._open.doc, -1))}
        for name in self.lost:
            # The search index leaves out a name like "Will".
            if set(texts.words(name)) <= STOP_WORDS:
                entries = (entry for listing in self._names.all() for entry in view.entries(listing))
            else:
                entries = (entry for entry in entries_with(view, terms(name)))
            found.update(entry.doc for entry in entries if any(map(self._is_lost, texts.links(entry.text))))
        return found

    def parent_of(self, other: OpenDocument) -> Iterator[Effect]:
        was = other.draft.values("parent")
        if not was or not self._is_lost(was[0]):
            return
        now = self._open.draft.values("parent") if self._is_above_heir(other) else (self._new.id,)
        sensitivity = other.draft.document.sensitivity
        before, after = (replace(field_entry(other.doc, "parent", v), sensitivity=sensitivity) for v in (was, now))
        held = other.field_claims.get("parent", self._plan.view.claim(before))
        yield Effect("follow", other, before, after if now else None, held=held, claim=held, fields=(("parent", now),))

    def links_of(self, other: OpenDocument) -> Iterator[Effect]:
        for slot in list(other.draft.slots):
            entry = slot.after
            if entry and entry._form != "block" and (text := texts.relinked(entry.text, self._target)) != entry.text:
                held = self._plan.claim(slot)
                claim = held and replace(held, print=texts.text_print(text), replaces=held.id)
                yield Effect("follow", other, entry, other.draft.entry(slot.section, text, entry), slot, held, claim)

    def _is_above_heir(self, child: OpenDocument) -> bool:
        """Tell whether a merge would put the child inside itself."""
        listing = self._names.get(self._heir.doc) if self._heir is not self._open else None
        return child is self._heir or bool(listing and child.doc in (d.id for d in self._names.chain(listing)[0]))

    def _is_lost(self, written: str) -> bool:
        name = next(iter(texts.links(written)), written).removesuffix(".md")
        is_old_id = self._old.id != self._new.id and collision_key(name) == collision_key(self._old.id)
        if name == self._new.id or not (is_old_id or texts.name_key(name) in self._keys):
            return False
        return all(listing.id == self._open.doc for listing in self._names.matching(name))

    def _target(self, written: str) -> str:
        """Choose what a link says: the new name, or the id if the link gave one or the name would not lead back."""
        if not self._is_lost(written):
            return written
        name, key = self._new.name, texts.name_key(self._new.name)
        namesakes = {listing.id for listing in self._names.matching(name)}
        namesakes.update(other.doc for other in self._plan.new_names.get(key, ()))
        is_usable = not set("[]|#") & set(name) and namesakes <= {self._open.doc, self._heir.doc}
        return name if is_usable and "/" not in written and key != texts.name_key(written) else self._new.id
