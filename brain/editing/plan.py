"""Hold the drafts of the documents that one commit will change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

from brain.editing.provenance import Provenance
from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.draft import Draft, Slot
from brain.markdown.ids import collision_key, path_of
from brain.markdown.model import Document, Entry, Origin, content_key, field_entry
from brain.markdown.parse import parse
from brain.markdown.splice import Spliced, splice
from brain.rules.rulebook import Rulebook
from brain.store.commits import Claim
from brain.store.transaction import Rewrite
from brain.text import normalize as texts


@dataclass(eq=False)
class OpenDocument:
    """A document in a plan. `id` is where it ends up, and `None` once it is merged away."""

    draft: Draft
    data: bytes | None
    id: str | None
    field_claims: dict[str, Claim | None] = field(default_factory=dict)
    # The whole new file, where the writer gave that instead of changes to splice in.
    written: bytes | None = None

    @property
    def doc(self) -> str:
        return self.draft.document.id

    def names(self) -> set[str]:
        """List the keys that find it once the plan is done."""
        typed = (name for field in ("name", "aliases", "ref") for name in self.draft.values(field))
        return {"id:" + collision_key(self.id), *map(texts.name_key, typed)} if self.id else set()


@dataclass(frozen=True)
class Effect:
    """One thing that an operation does, worked out but not yet done.

    The actions are add, replace, remove, confirm (same text, better evidence), set (a header field), create,
    move (an entry, unchanged), follow (a link or a parent, to a document's new name), and rename, merge, write and
    delete (a document).
    """

    action: str
    open: OpenDocument
    before: Entry | None = None
    after: Entry | None = None
    slot: Slot | None = None
    # The claim of `before`, and the one that `after` gets; `None` is a person's.
    held: Claim | None = None
    claim: Claim | None = None
    key: str | None = None
    # Entries with the same key that stay, and that `after` lies over or under.
    rivals: tuple[tuple[Entry, Claim | None], ...] = ()
    fields: tuple[tuple[str, tuple[str, ...]], ...] = ()
    to: str | None = None
    data: bytes | None = None
    # What it takes out is no loss: it lives on in a merged line, or is the old value of a store's item.
    is_accounted_for: bool = False


@dataclass(frozen=True)
class Built:
    rewrites: dict[str, Rewrite]
    documents: dict[str, Document]
    wrote: tuple[Claim, ...]
    dropped: tuple[str, ...]
    moved: tuple[tuple[str, str], ...]


def claim_for(
    entry: Entry, provenance: Provenance, key: str | None = None, replaces: Entry | None = None
) -> Claim | None:
    if provenance.origin == "hand":
        return None
    origin = cast(Origin, "stated" if provenance.approved else provenance.origin)
    print = texts.text_print(entry.text)
    replaced = replaces.id if replaces else None
    return Claim(entry.id, entry.doc, print, origin, provenance.at, key, provenance.evidence_ids, replaced)


class Plan:
    def __init__(self, view: View) -> None:
        self.view = view
        self.opened: dict[str, OpenDocument] = {}
        # Documents that this plan creates or renames, by the collision key of their id and by their names.
        self.new_names: defaultdict[str, list[OpenDocument]] = defaultdict(list)
        self.effects: list[Effect] = []
        # Entries in which only a link has followed a new name. Later operations still know them by their old ids.
        self.relinked: set[Slot] = set()
        self._claims: dict[Slot, Claim | None] = {}
        self._moved: list[tuple[str, str]] = []
        self._loaded: dict[str, tuple[bytes, Draft]] = {}
        self._closures: dict[str, dict[str, str]] = {}

    def another(self) -> "Plan":
        """Start an empty plan that shares what this one has read, so that many plans cost one parse of a file."""
        plan = Plan(self.view)
        plan.book, plan._loaded, plan._closures = self.book, self._loaded, self._closures
        return plan

    @cached_property
    def book(self) -> Rulebook:
        return Rulebook(self.view)

    def open(self, doc: str) -> OpenDocument:
        if doc not in self.opened:
            if doc not in self._loaded:
                data, document = self.view.unfiltered.load(doc)
                self._loaded[doc] = data, Draft(document)
            data, untouched = self._loaded[doc]
            document = untouched.document
            if not document._whole:
                fault = next(p for p in document.problems if p not in document._header.problems)
                raise BrainError(f"I can't edit this file: {fault.message}", fault.hint, fault.path, fault.line)
            self.opened[doc] = OpenDocument(Draft(document, untouched), data, doc)
        return self.opened[doc]

    def closed_as(self, doc: str, mark: str | None) -> str:
        """Tell how closed a document's section, line or label is, or was when it went."""
        if doc not in self._closures:
            levels = self._closures[doc] = {}
            for *marks, closure in self.view.unfiltered.closures.lines_in(doc):
                for known in filter(None, marks):
                    levels[known] = texts.strictest(closure.sensitivity, levels.get(known, "public"))
        return self._closures[doc].get(mark or "", "public")

    def claim(self, slot: Slot) -> Claim | None:
        if slot in self._claims:
            return self._claims[slot]
        return self.view.claim(slot.before) if slot.before and slot.before.origin != "hand" else None

    def apply(self, effects: Iterable[Effect]) -> None:
        for effect in effects:
            self.effects.append(effect)
            open = effect.open
            if effect.slot:
                if effect.action != "follow":
                    self.relinked.discard(effect.slot)
                elif effect.slot.after is effect.slot.before:
                    self.relinked.add(effect.slot)
                open.draft.put(effect.slot, effect.after)
                self._claims[effect.slot] = effect.claim
            if effect.action == "create":
                self.opened[open.doc] = open
            if effect.action in ("write", "delete"):
                open.written, open.id = effect.data, None if effect.data is None else open.id
            if effect.to:
                self._moved.append((open.id or open.doc, effect.to or ""))
                open.id = effect.to if effect.action == "rename" else None
            for name, values in effect.fields:
                open.draft.fields[name] = values or None
                open.field_claims[name] = effect.claim
            if effect.action in ("create", "rename", "set") and open.id:
                for key in open.names():
                    self.new_names[key].append(open)

    def build(self) -> Built:
        """Splice every draft, and work out the claims by the ids that the entries really get."""
        before: dict[str, bytes | None] = {}
        after: dict[str, bytes] = {}
        documents = {}
        wrote: list[Claim] = []
        dropped: list[str] = []
        for open in dict.fromkeys(effect.open for effect in self.effects):
            before[open.doc] = open.data
            new = None
            if open.id:
                given, open.draft.title = open.written, self._new_title(open.draft)
                spliced = splice(open.draft, open.id) if given is None else Spliced(given, parse(open.id, given))
                after[open.id], new = spliced.data, spliced.document
                documents[open.id] = new
            for held, claim in self._claim_changes(open, new):
                dropped += [held.id] if held and (not claim or claim.id != held.id) else []
                wrote += [claim] if claim else []
        changed = (doc for doc in {**before, **after} if before.get(doc) != after.get(doc))
        rewrites = {path_of(doc): Rewrite(before.get(doc), after.get(doc)) for doc in changed}
        return Built(rewrites, documents, tuple(wrote), tuple(dropped), tuple(self._moved))

    def _new_title(self, draft: Draft) -> str | None:
        """Let a title that is the document's name follow a new one, unless that would change how its lines are read."""
        document, (name, *_) = draft.document, draft.fields.get("name") or ("",)
        old = document._sections[0] if name and document._sections else None
        if not old or old.level != 1 or texts.name_key(old.title) != texts.name_key(document.name):
            return None
        alone = parse(document.id, f"# {name}".encode())._sections
        is_plain = [new.title for new in alone if not new.tags] == [name]
        is_free = all(texts.heading_key(other.title) != texts.heading_key(name) for other in document._sections[1:])
        is_alike = self.view.config.kind((name,)) == self.view.config.kind(old.headings)
        is_written = old.title in texts.split_lines(document.text)[old.start]
        return name if is_plain and is_free and is_alike and is_written else None

    def _claim_changes(self, open: OpenDocument, new: Document | None) -> Iterator[tuple[Claim | None, Claim | None]]:
        """List the new claims, and those whose entry has a new id because it moved or an earlier duplicate went."""
        ids: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for entry in reversed(new.entries if new else ()):
            ids[content_key(entry)].append(entry.id)
        for slot in open.draft.slots:
            duplicates = ids[open.draft.content(slot, slot.after)] if slot.after else []
            id = duplicates.pop() if duplicates else None
            if slot in self._claims or (slot.before and slot.before.id != id):
                claim = self.claim(slot)
                held = self.view.claim(slot.before) if slot.before else None
                yield held, replace(claim, id=id, doc=new.id) if claim and id and new else None
        old_header = open.draft.document._header
        for name in dict.fromkeys((*(old_header.fields if open.id != open.doc else ()), *open.field_claims)):
            held = self.view.claim(field_entry(open.doc, name, old_header.values(name)))
            claim = open.field_claims.get(name, held)
            if claim and new and (values := new._header.values(name)):
                entry = field_entry(new.id, name, values)
                yield held, replace(claim, id=entry.id, doc=new.id, print=texts.text_print(entry.text))
            else:
                yield held, None
