"""Trace how entries and documents descend from one another, over the whole history."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from brain.erase.survey import CommitFiles, Survey, Version
from brain.markdown.diff import Difference, compare, pair_up
from brain.markdown.ids import id_of, path_of
from brain.markdown.model import HEADER, Entry
from brain.store.commits import Claim
from brain.text import normalize


class Lineage:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.claims: defaultdict[str, list[Claim]] = defaultdict(list)
        self.moved_to: defaultdict[str, list[str]] = defaultdict(list)
        self.by_hand: set[str] = set()
        # By commit, the claims of the machines' lines that it moved, each under the id that the line had before.
        self.moved_claims: defaultdict[str, list[Claim]] = defaultdict(list)
        self._live: dict[str, Claim] = {}
        self._same: defaultdict[str, set[str]] = defaultdict(set)
        self._replaced: defaultdict[str, set[str]] = defaultdict(set)
        # For each document, the ones that became it, with the number of the step at which they did.
        self._renamed_from: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
        for number, step in enumerate(survey.steps):
            self._follow(number, step)
        duplicates: dict[tuple[str, str, str], str] = {}
        for entry in survey.entries.values():
            place = (entry.doc, normalize.heading_key(entry.section), normalize.plain(entry.text))
            self._join(duplicates.setdefault(place, entry.id), entry.id)

    def _join(self, one: str, other: str) -> None:
        if one != other:
            self._same[one].add(other)
            self._same[other].add(one)

    def _follow(self, number: int, step: CommitFiles) -> None:
        survey, message = self._survey, step.message
        before = [entry for change in step.files for entry in survey.entries_of(change.path, change.before)]
        after = [entry for change in step.files for entry in survey.entries_of(change.path, change.after)]
        difference = compare(before, after)
        self._follow_live_claims(step, difference)
        for claim in message.wrote:
            self.claims[claim.id].append(claim)
            self._replaced[claim.id].update(filter(None, [claim.replaces]))
        for old, new in difference.moved:
            self._join(old.id, new.id)
            self.moved_to[old.id].append(new.id)
        if message.source == "human":
            unclaimed = [entry for entry in difference.added if entry.id not in self.claims]
            self.by_hand.update(entry.id for entry in unclaimed)
            for old, new in _rewordings(difference.removed, unclaimed, message.action == "edit"):
                self._replaced[new.id].add(old.id)
        for old_doc, new_doc in (*message.moved, *_renames(step, difference.moved, before)):
            self._renamed_from[new_doc].append((old_doc, number))

    def _follow_live_claims(self, step: CommitFiles, difference: Difference) -> None:
        for id in (*(entry.id for entry in (*difference.removed, *difference.added)), *step.message.dropped):
            self._live.pop(id, None)
        for old, new in difference.moved:
            if claim := self._live.pop(old.id, None):
                self.moved_claims[step.id].append(claim)
                self._live[new.id] = replace(claim, id=new.id, doc=new.doc)
        self._live |= {claim.id: claim for claim in step.message.wrote}

    def same(self, id: str) -> set[str]:
        """The entry under every id that it had as it moved, and its duplicates."""
        found, waiting = {id}, [id]
        while waiting:
            waiting += (new := self._same.get(waiting.pop(), set()) - found)
            found |= new
        return found

    def values(self, id: str) -> set[str]:
        """The entry and what it replaced, back to the first value. An earlier value that stands again is left."""
        found = self.same(id)
        waiting = list(found)
        while waiting:
            later = waiting.pop()
            for earlier in (*self._replaced.get(later, ()), *self._labelled_before(later)):
                if earlier not in found and not (group := self.same(earlier)) & self._survey.current:
                    waiting += group - found
                    found |= group
        return found

    def keys(self, ids: Iterable[str]) -> set[str]:
        return {normalize.name_key(claim.key) for id in ids for claim in self.claims.get(id, ()) if claim.key}

    def _labelled_before(self, id: str) -> Iterator[str]:
        """Older entries with its key or label. One that ever stood beside it is another fact, like a second `Note:`."""
        survey, entry = self._survey, self._survey.entries.get(id)
        if entry is None:
            return
        keys, label = self.keys([id]), normalize.label(entry.text)
        own_path = path_of(entry.doc)
        beside = {other for (path, _), ids in survey.said.items() if path == own_path and id in ids for other in ids}
        for other in survey.entries.values():
            if other is entry:
                return
            if other.doc == entry.doc and other.id not in beside:
                has_key = keys & self.keys([other.id]) or any(normalize.is_labelled(other.text, key) for key in keys)
                if has_key or (label and other.section == entry.section and normalize.label(other.text) == label):
                    yield other.id

    def versions(self, docs: Iterable[str]) -> set[Version]:
        """Every version of the documents, under their earlier ids too, but not of a new one that took such an id."""
        steps = self._survey.steps
        held: defaultdict[str, list[tuple[int, str | None, bool]]] = defaultdict(list)
        for number, step in enumerate(steps):
            for change in step.files:
                held[change.path].append((number, change.after, change.before is None))
        for path, (_, blob) in self._survey.staged.items():
            held[path].append((len(steps), blob, False))
        found: set[Version] = set()
        waiting = [(doc, len(steps)) for doc in docs]
        while waiting:
            doc, left = waiting.pop()
            path = path_of(doc)
            reused = next((n for n, _, is_new in held[path] if is_new and n > left), len(steps) + 1)
            found |= {(path, blob) for n, blob, _ in held[path] if blob and n < reused}
            waiting += [(old, n) for old, n in self._renamed_from.get(doc, ()) if n < left]
        return found

    def last_id(self, doc: str, merges: bool = True) -> str:
        """What a document that is gone was renamed to in the end or, with `merges`, merged into."""
        renames = sorted((n, old, new) for new, olds in self._renamed_from.items() for old, n in olds)
        for number, old, new in renames:
            made = (change.path for change in self._survey.steps[number].files if change.before is None)
            doc = new if old == doc and (merges or path_of(new) in made) else doc
        return doc


def _rewordings(removed: list[Entry], added: list[Entry], is_edit: bool) -> Iterator[tuple[Entry, Entry]]:
    """Pair old lines with their rewordings. `Replace` leaves no claim, so an edit's lone change always counts."""
    if is_edit and len(removed) == len(added) == 1 and removed[0].doc == added[0].doc:
        yield removed[0], added[0]
    else:
        yield from ((old, new) for old, new in pair_up(removed, added) if old and new)


def _renames(step: CommitFiles, moved: list[tuple[Entry, Entry]], before: list[Entry]) -> Iterator[tuple[str, str]]:
    """Find renames: a deleted file became the one that got at least half of its entries, or all of its bytes."""
    deleted = {id_of(c.path): c.before for c in step.files if c.after is None and c.path.endswith(".md")}
    created = {c.after: id_of(c.path) for c in step.files if c.before is None and c.path.endswith(".md")}
    sizes = Counter(entry.doc for entry in before if entry.section != HEADER)
    heirs = Counter((old.doc, new.doc) for old, new in moved if old.doc in deleted and old.section != HEADER)
    yield from ((old, new) for (old, new), number in heirs.items() if 2 * number >= sizes[old])
    yield from ((doc, created[blob]) for doc, blob in deleted.items() if blob in created and not sizes[doc])
