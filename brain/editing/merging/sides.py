"""What one side of a merge did since the two parted, and whose work each change was."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from brain.documents import text as texts
from brain.documents.compare import compare, pair_up
from brain.documents.model import HEADER, Document, Entry, statements
from brain.documents.names import id_of, is_document, path_of
from brain.documents.parse import parse
from brain.editing.grounds import trust
from brain.store.commits import Claim, Commit, read_log
from brain.store.git import Git
from brain.store.objects import Stored, differences

Changed = Mapping[str, tuple[Stored | None, Stored | None]]
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, eq=False)
class Alteration:
    """An entry or header field at the parting, and at the end of one side. One of the two may be missing."""

    before: Entry | None
    after: Entry | None
    origin: str
    claim: Claim | None = None
    # A person wrote it, or said yes to it.
    is_final: bool = True

    @property
    def rank(self) -> tuple[int, datetime]:
        return trust(self.origin), self.claim.at if self.claim else _NEVER


class Side:
    """Without commits, every change counts as a person's."""

    def __init__(self, commits: Iterable[Commit] = ()) -> None:
        self.commits = {commit.id: commit for commit in commits}
        # Documents by their id at the parting; filled in by `Parting`.
        self.renames: dict[str, str] = {}
        self.claims: dict[str, Claim] = {}
        self._by_text: dict[tuple[str, str], tuple[Claim, bool]] = {}
        self._dropped: dict[str, str] = {}
        # The entries that consolidation wrote, and the observations that it drew them from.
        self.consolidated: set[str] = set()
        self.cited: set[str] = set()
        for message in (commit.message for commit in self.commits.values()):
            is_persons = message.source == "human"
            for claim in message.wrote:
                # More evidence for a line does not take back a person's yes to it.
                was_final = self._by_text.get((claim.doc, claim.print), (claim, False))[1]
                self.claims[claim.id] = claim
                self._by_text[claim.doc, claim.print] = claim, is_persons or was_final
            if message.action == "consolidate":
                self.consolidated.update(claim.id for claim in message.wrote)
                self.cited |= {id for claim in message.wrote for id in claim.evidence}.intersection(message.consumed)
            if not is_persons:
                self._dropped |= dict.fromkeys(message.dropped, message.origin or "inferred")

    @classmethod
    def of(cls, git: Git, tip: str, other: str) -> "Side":
        return cls(read_log(git, "--reverse", "--topo-order", tip, f"^{other}", "--"))

    def alterations(self, base: Document, own: Document) -> list[Alteration]:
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
        alike = list(pair_up([entry for entry in removed.values() if entry.section != HEADER], loose))
        pairs += _paired_by_place(alike, base, own)
        pairs += [(entry, None) for entry in removed.values() if entry.section == HEADER]
        return [self._alteration(before, after) for before, after in pairs]

    def _claimed(self, entry: Entry) -> tuple[Claim, bool] | None:
        print = texts.text_print(entry.text)
        return self._by_text.get((self.renames.get(entry.doc, entry.doc), print)) or self._by_text.get(
            (entry.doc, print)
        )

    def _is_addition(self, entry: Entry) -> bool:
        """A machine says what it replaced, so none of its other lines is taken for a rewording."""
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

    def _alteration(self, before: Entry | None, after: Entry | None) -> Alteration:
        if after and (claimed := self._claimed(after)):
            return Alteration(before, after, claimed[0].origin, *claimed)
        if before and not after and before.id in self._dropped:
            return Alteration(before, None, self._dropped[before.id], is_final=False)
        return Alteration(before, after, "hand")


def field_of(entry: Entry) -> str:
    return entry.text.partition(":")[0]


def _paired_by_place(
    pairs: Sequence[tuple[Entry | None, Entry | None]], base: Document, own: Document
) -> Iterator[tuple[Entry | None, Entry | None]]:
    """One line in the very place of another replaced it, however unlike the two are."""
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
class Thread:
    """One document: its id at the parting, and on each side."""

    doc: str
    ours: str
    theirs: str

    @property
    def merged(self) -> str:
        return self.theirs if self.theirs != self.doc else self.ours


class Parting:
    """Two commits, and the one from which they parted."""

    def __init__(self, git: Git, base: str | None, ours: str, theirs: str, sides: tuple[Side, Side]) -> None:
        self.git = git
        self.base, self.ours, self.theirs = base, ours, theirs
        self.our_side, self.their_side = sides
        self.our_files, self.their_files = differences(git, base, ours), differences(git, base, theirs)
        self.our_side.renames = self._renames(self.our_side, self.our_files)
        self.their_side.renames = self._renames(self.their_side, self.their_files)

    @classmethod
    def of(cls, git: Git, ours: str, theirs: str) -> "Parting":
        sides = Side.of(git, ours, theirs), Side.of(git, theirs, ours)
        return cls(git, git.merge_base(ours, theirs), ours, theirs, sides)

    def thread(self, doc: str) -> Thread:
        return Thread(doc, self.our_side.renames.get(doc, doc), self.their_side.renames.get(doc, doc))

    def versions(self, threads: Sequence[Thread]) -> Iterator[tuple[bytes | None, bytes | None, bytes | None]]:
        """Each document's bytes at the parting, on our side and on theirs."""
        commits = (self.base or "none", self.ours, self.theirs)
        names = [
            f"{commit}:{path_of(doc)}"
            for thread in threads
            for commit, doc in zip(commits, (thread.doc, thread.ours, thread.theirs), strict=True)
        ]
        blobs = iter(self.git.blobs(names))
        return ((next(blobs), next(blobs), next(blobs)) for _ in threads)

    def _renames(self, side: Side, changed: Changed) -> dict[str, str]:
        """A deleted document became the one that a commit names, or else the one that got half of its entries."""
        docs = {id_of(path): pair for path, pair in changed.items() if is_document(path) and path.isprintable()}
        deleted = {doc: doc for doc, (_, new) in docs.items() if new is None}
        for old, new in (pair for commit in side.commits.values() for pair in commit.message.moved):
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
