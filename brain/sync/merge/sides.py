"""Work out what each side of a merge changed since the merge base, and whose work each change was."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from brain.markdown.diff import compare, pair_up
from brain.markdown.ids import has_id, id_of, path_of
from brain.markdown.model import HEADER, Document, Entry, content_key, entry_id, statements
from brain.markdown.parse import parse
from brain.progress import batches
from brain.store.authorship import Authorship, authorships, rehomed
from brain.store.commits import REMOVED, Claim, Commit
from brain.store.git import Git
from brain.store.log import oldest_first
from brain.store.objects import Stored, differences
from brain.text.normalize import gist, tags, text_print, with_tag
from brain.text.trust import trust

ChangedFiles = Mapping[str, tuple[Stored | None, Stored | None]]


@dataclass(frozen=True, eq=False)
class SideChange:
    """An entry or header field at the merge base, and at one side's tip. One of the two may be missing."""

    before: Entry | None
    after: Entry | None
    origin: str
    claim: Claim | None = None
    # A person wrote it, or said yes to it.
    is_final: bool = True

    @property
    def entry(self) -> Entry:
        entry = self.after or self.before
        assert entry is not None
        return entry


class Side:
    """The commits of one side of a merge. Without any, every change counts as a person's."""

    def __init__(self) -> None:
        self.commits: dict[str, Commit] = {}
        # Documents by their id at the merge base; filled in by `MergeBase`.
        self.renames: dict[str, str] = {}
        # The old and new id of each document that a commit renamed or merged, in order.
        self.moved: list[tuple[str, str]] = []
        self.claims: dict[str, Claim] = {}
        self._by_text: dict[tuple[str, str], tuple[Claim, bool]] = {}
        self._dropped: dict[str, str] = {}
        self._removed: set[str] = set()
        # The ids that entries had before a person moved them or renamed their document.
        self._first_ids: dict[str, str] = {}
        # The entries that a person wrote last, though a machine may have written the same before.
        self.typed: set[str] = set()
        self._has_marks = False
        # The entries that consolidation wrote, and the observations that it extracted them from.
        self.consolidated: set[str] = set()
        self.cited: set[str] = set()

    @classmethod
    def of(cls, git: Git, tip: str, other: str) -> "Side":
        side = cls()
        for batch in batches(oldest_first(git, tip, after=other), 200, "merging"):
            for commit, found in zip(batch, authorships(git, batch), strict=True):
                side._follow(commit, found)
        return side

    def _follow(self, commit: Commit, found: Authorship) -> None:
        self.commits[commit.id], message = commit, found.message
        is_persons = message.source == "human"
        for old, new in found.by_person.moved:
            (self.typed.add if old.id in self.typed else self.typed.discard)(new.id)
            self._first_ids[new.id] = self._first_ids.get(old.id, old.id)
        self.typed.update(found.typed)
        self._removed.update(self._first_ids.get(entry.id, entry.id) for entry in found.by_person.removed)
        self._has_marks |= any(id.startswith(REMOVED) for id in message.consumed)
        if not is_persons:
            ids = (known for id in message.dropped for known in (id, self._first_ids.get(id, id)))
            self._dropped |= dict.fromkeys(ids, message.origin or "inferred")
        carried = self._follow_renames(commit, found)
        # Squashing a machine's commit with a person's is no yes to its lines.
        is_yes = is_persons and (message.is_persons_word or not commit.is_rewritten)
        for claim in message.wrote:
            # More evidence for a line does not take back a person's yes to it.
            was_final = self._by_text.get((claim.doc, claim.print), (claim, False))[1]
            self.claims[claim.id] = claim
            self._by_text[claim.doc, claim.print] = claim, was_final or (is_yes and claim.id not in carried)
            self.typed.discard(claim.id)
        if message.action == "consolidate":
            self.consolidated.update(claim.id for claim in message.wrote)
            self.cited |= {id for claim in message.wrote for id in claim.evidence}.intersection(message.consumed)

    def _follow_renames(self, commit: Commit, found: Authorship) -> set[str]:
        """Return the new ids of this side's machine lines that a person only took along, which is no yes to them."""
        pairs, carried = rehomed(commit, found.by_person), set()
        for old, new in pairs:
            if claimed := self._by_text.get((old.doc, text_print(old.text))):
                self._by_text[new.doc, text_print(new.text)] = claimed
                carried.add(new.id)
        made = {id_of(change.path) for change in commit.files if change.before is None}
        sizes = Counter(entry.doc for entry in (*found.by_person.removed, *(old for old, _ in pairs)))
        heirs = Counter((old.doc, new.doc) for old, new in pairs if new.doc in made)
        self.moved += [*(pair for pair, n in heirs.items() if 2 * n > sizes[pair[0]]), *commit.message.moved]
        return carried

    def changes(self, base: Document, own: Document) -> list[SideChange]:
        """The changes between two versions that were parsed under one id. An entry that only moved is not one."""
        difference = compare(statements(base), statements(own))
        removed = {entry.id: entry for entry in difference.removed}
        pairs: list[tuple[Entry | None, Entry | None]] = []
        loose = []
        for entry in difference.added:
            if (known := self._predecessor(entry, removed)) or entry.section == HEADER or self._is_addition(entry):
                pairs.append((removed.pop(known.id) if known else None, entry))
            else:
                loose.append(entry)
        # A line that a machine merely took out was not reworded by whoever wrote in its place afterwards.
        replaced = {self._first_ids.get(c.replaces, c.replaces) for c in self.claims.values() if c.replaces}
        taken_out = (self._dropped.keys() & removed.keys()) - replaced
        alone = [e for e in removed.values() if e.section == HEADER or e.id in taken_out]
        alike = list(pair_up([e for e in removed.values() if e.section != HEADER and e.id not in taken_out], loose))
        pairs += _paired_by_place(alike, base, own)
        pairs += [(entry, None) for entry in alone]
        return [self._change(before, after) for before, after in pairs]

    def may_overrule(self, other: "Side") -> bool:
        """Whether a person here made a decision that no file shows, and that may bear on the other's machine edits."""
        return self._has_marks or not self.typed.isdisjoint((*other._dropped, *other.claims, *other._removed))

    def typed_ids(self, own: Document, doc: str) -> set[str]:
        """List the lines of this side's version that a person wrote last, by the ids that they have in `doc`."""
        return {_id_in(doc, entry) for entry in own.entries if self._is_typed(entry)}

    def claim_to(self, entry: Entry, docs: Iterable[str]) -> Claim | None:
        """The last claim to an entry's text in one of these documents, whichever section it stood in then."""
        found = (self._by_text.get((doc, text_print(entry.text))) for doc in docs)
        return next((claimed[0] for claimed in found if claimed), None)

    def affirmation(self, entry: Entry) -> SideChange | None:
        """Return the change by which this side wrote an entry of the merge base again, in the same words."""
        return self._change(entry, entry) if self._is_typed(entry) or self._claimed(entry) else None

    def _is_typed(self, entry: Entry) -> bool:
        if (doc := self.renames.get(entry.doc)) is None:
            return entry.id in self.typed
        return _id_in(doc, entry) in self.typed

    def _claimed(self, entry: Entry) -> tuple[Claim, bool] | None:
        if self._is_typed(entry):
            return None
        doc, print = self.renames.get(entry.doc, entry.doc), text_print(entry.text)
        return self._by_text.get((doc, print)) or self._by_text.get((entry.doc, print))

    def _is_addition(self, entry: Entry) -> bool:
        """Whether a machine added the entry. It says what it replaced, so no other line of its is a rewording."""
        claimed = self._claimed(entry)
        return claimed is not None and claimed[0].replaces is None

    def _predecessor(self, entry: Entry, removed: Mapping[str, Entry]) -> Entry | None:
        if entry.section == HEADER:
            return next((e for e in removed.values() if e.section == HEADER and field_of(e) == field_of(entry)), None)
        claim = (self._claimed(entry) or (None,))[0]
        for _ in range(len(self.claims)):
            if claim is None or claim.replaces is None or claim.replaces in removed:
                break
            claim = self.claims.get(claim.replaces)
        return removed.get(claim.replaces or "") if claim else None

    def _change(self, before: Entry | None, after: Entry | None) -> SideChange:
        if after and (claimed := self._claimed(after)):
            return SideChange(before, after, claimed[0].origin, *claimed)
        if before and not after and before.id in self._dropped:
            return SideChange(before, None, self._dropped[before.id], is_final=False)
        return SideChange(before, after, "hand")


def _id_in(doc: str, entry: Entry) -> str:
    return entry_id(doc, *content_key(entry))


def changes_by_side(sides: Sequence[Side], base: Document, versions: Sequence[Document]) -> list[list[SideChange]]:
    """List each side's changes, adjusted for what the other side did."""
    found = [side.changes(base, own) for side, own in zip(sides, versions, strict=True)]
    return [
        [*_as_closed(found[n], found[1 - n]), *_affirmed(sides[n], base, versions[n], sides[1 - n], found[1 - n])]
        for n in (0, 1)
    ]


def _as_closed(own: Sequence[SideChange], others: Sequence[SideChange]) -> Iterator[SideChange]:
    """Mark a person's new wording of a line as sensitive where another person marked the line so."""
    marked = {c.before.id for c in others if c.before and c.origin == "hand" and _is_marked(c)}
    for c in own:
        if c.origin == "hand" and c.before and c.before.id in marked and c.after and not _is_marked(c):
            text = with_tag(c.after.text, "sensitive")
            yield replace(c, after=replace(c.after, text=text, sensitivity="sensitive"))
        else:
            yield c


def _is_marked(change: SideChange) -> bool:
    was, now = (e is not None and "sensitive" in tags(e.text) for e in (change.before, change.after))
    return now and not was


def _affirmed(
    side: Side, base: Document, own: Document, other: Side, changes: Sequence[SideChange]
) -> Iterator[SideChange]:
    """Find lines written again unchanged, which beats what a weaker writer did to them on the other side.

    A person's also stands against another person's removal or rewording, which may be a machine's that was squashed.
    """
    rivals: dict[str, str] = {id: claim.origin for id, claim in other.claims.items()}
    rivals |= {c.before.id: c.origin for c in changes if c.before}
    ended = {c.before.id for c in changes if c.before and (not c.after or gist(c.after.text) != gist(c.before.text))}
    old = {entry.id for entry in base.entries}
    for entry in (entry for entry in own.entries if entry.id in old and entry.id in rivals):
        again = side.affirmation(entry)
        if again and (trust(again.origin) > trust(rivals[entry.id]) or (again.origin == "hand" and entry.id in ended)):
            yield again


def field_of(entry: Entry) -> str:
    return entry.text.partition(":")[0]


def _paired_by_place(
    pairs: Sequence[tuple[Entry | None, Entry | None]], base: Document, own: Document
) -> Iterator[tuple[Entry | None, Entry | None]]:
    """Pair a lone removed line with a lone new one in the same place, however unlike the two are."""
    shared = {entry.id for entry in base.entries} & {entry.id for entry in own.entries}
    places: dict[str, tuple[str, str]] = {}
    for document in (base, own):
        above = ""
        for entry in document.entries:
            above = entry.id if entry.id in shared else above
            places[entry.id] = entry.section, above
    lone: dict[tuple[str, str], list[tuple[Entry | None, Entry | None]]] = {}
    for old, new in pairs:
        if old and new:
            yield old, new
        elif found := old or new:
            lone.setdefault(places[found.id], []).append((old, new))
    for group in lone.values():
        olds, news = [old for old, _ in group if old], [new for _, new in group if new]
        yield from [(olds[0], news[0])] if len(olds) == len(news) == 1 else group


@dataclass(frozen=True)
class DocumentIds:
    """One document: its id at the merge base, and on each side."""

    doc: str
    ours: str
    theirs: str

    @property
    def merged(self) -> str:
        return self.theirs if self.theirs != self.doc else self.ours


class MergeBase:
    """Two commits, their common ancestor, and the files that each has changed since."""

    def __init__(self, git: Git, base: str | None, ours: str, theirs: str, sides: tuple[Side, Side]) -> None:
        self.git = git
        self.base, self.ours, self.theirs = base, ours, theirs
        self.our_side, self.their_side = sides
        self.our_files, self.their_files = differences(git, base, ours), differences(git, base, theirs)
        self.our_side.renames = self._renames(self.our_side, self.our_files)
        self.their_side.renames = self._renames(self.their_side, self.their_files)

    def ids_of(self, doc: str) -> DocumentIds:
        return DocumentIds(doc, self.our_side.renames.get(doc, doc), self.their_side.renames.get(doc, doc))

    def versions(self, documents: Sequence[DocumentIds]) -> Iterator[tuple[bytes | None, bytes | None, bytes | None]]:
        """Each document's bytes at the merge base, on our side and on theirs."""
        commits = (self.base or "none", self.ours, self.theirs)
        docs = [doc for ids in documents for doc in (ids.doc, ids.ours, ids.theirs)]
        names = [f"{commit}:{path_of(doc)}" for commit, doc in zip(cycle(commits), docs)]
        blobs = iter(self.git.blobs(names))
        return ((next(blobs), next(blobs), next(blobs)) for _ in documents)

    def _renames(self, side: Side, changed: ChangedFiles) -> dict[str, str]:
        """Map each deleted document to the one that a commit names, or else the one that got half of its entries."""
        docs = {id_of(path): pair for path, pair in changed.items() if has_id(path)}
        deleted = {doc: doc for doc, (_, new) in docs.items() if new is None}
        for old, new in side.moved:
            deleted |= {doc: new for doc, latest in deleted.items() if latest == old}
        standing = {doc for doc, (_, new) in docs.items() if new}
        renames = {old: new for old, new in deleted.items() if new in standing}
        lost = [doc for doc in deleted if doc not in renames]
        made = [doc for doc in standing if docs[doc][0] is None] if lost else []
        blobs = self.git.blobs([stored.id for doc in (*lost, *made) for stored in docs[doc] if stored])
        said = {doc: statements(parse(doc, data or b"")) for doc, data in zip((*lost, *made), blobs, strict=True)}
        moved = compare((e for doc in lost for e in said[doc]), (e for doc in made for e in said[doc])).moved
        heirs = Counter((old.doc, new.doc) for old, new in moved)
        return {old: new for (old, new), n in heirs.most_common()[::-1] if 2 * n > len(said[old])} | renames
