"""Repeat another clone's erasure. Its record does not say what went, so the two histories are compared."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import starmap

from brain.erase import offsets
from brain.erase import targets as select
from brain.erase.lineage import Lineage
from brain.erase.phrase import MARK, Phrase, folded
from brain.erase.survey import Survey, Version
from brain.erase.targets import Chooser, Targets
from brain.markdown.ids import id_of, is_document
from brain.markdown.model import Document, Entry, statements
from brain.markdown.parse import parse
from brain.progress import batches
from brain.store import repository
from brain.store.commits import Commit
from brain.store.git import Git
from brain.store.journal import observations_in
from brain.store.log import with_merge_diffs
from brain.store.observation import Observation
from brain.text.normalize import plain, without_own_tags, words

# A word that could be a code, and so carries a secret into a rewording of its line.
_CODE = re.compile(r"(?=\w*\d)\w{4,}")


class ErasureDiff:
    """Finds what some commits hold and their rewritten versions do not."""

    def __init__(self, git: Git, pairs: Sequence[tuple[Commit, Commit]], records: Sequence[Commit]) -> None:
        self._git = git
        # When each kind of erasure (by text, entry, doc, user or speaker) was last made.
        self._erased_by = {record.message.target.partition(" ")[0]: record.at for record in records}
        self._kept_pieces: set[str] = set()
        self._kept_ids: set[str] = set()
        self._kept_people: set[tuple[str, str]] = set()
        self._read_what_stays([new.id for _, new in pairs])
        self._kept_words = " 0x0 ".join(self._kept_pieces)
        self._entries: dict[str, Entry] = {}
        self._observations: set[Observation] = set()
        self._versions: set[Version] = set()
        self._documents: dict[str, Document] = {}
        self._pieces = {piece for old, _ in pairs for piece in offsets.pieces_of_commit(old)}
        for batch in batches(pairs, 50, "comparing the histories"):
            self._compare(batch)
        gone = self._pieces - self._kept_pieces
        read = {found for record in records for found in offsets.read_off(record.message.target, gone).items()}
        self._phrases = list(filter(None, starmap(self._erased_phrase, sorted(read))))

    def _erased_phrase(self, text: str, was_inside: bool) -> Phrase | None:
        """Choose the widest reading of which nothing was kept. Release 21e726f leaves a text's other spellings."""
        readings = (
            Phrase(text, respells, in_words) for in_words in (was_inside or None, False) for respells in (True, False)
        )
        return next((phrase for phrase in readings if not phrase.is_in(self._kept_words)), None)

    def _read_what_stays(self, rewritten: list[str]) -> None:
        commits = with_merge_diffs(self._git, rewritten)
        self._kept_pieces.update(piece for commit in commits for piece in offsets.pieces_of_commit(commit))
        versions = list({(change.path, change.after) for commit in commits for change in commit.files if change.after})
        stored = repository.read_objects(self._git, [blob for _, blob in versions], "reading the new history")
        for (path, _), found in zip(versions, stored, strict=True):
            self._kept_pieces.update(offsets.pieces_of_file(path, found.data))
            if is_document(path):
                document = parse(id_of(path), found.data)
                self._kept_ids.update(entry.id for entry in statements(document))
                self._kept_people.add(("user", document.user or ""))
            for o in observations_in(path, found.data):
                self._kept_ids.add(o.id)
                self._kept_people |= {("user", o.user or ""), ("speaker", (o.speaker or "").casefold())}

    def _compare(self, pairs: Sequence[tuple[Commit, Commit]]) -> None:
        changes = [(c, new) for old, new in pairs for c in old.files if c.after and c.path.isprintable()]
        blobs = self._git.blobs([name for c, new in changes for name in (c.after or "", f"{new.id}:{c.path}")])
        for (change, _), old, new in zip(changes, blobs[::2], blobs[1::2], strict=True):
            path, doc = change.path, id_of(change.path)
            self._documents.pop(doc, None)
            # A name with the mark in it comes from another erasure, which the rewritten commit has not been through.
            if old is None or old == new or (new is None and MARK in words(path)):
                continue
            self._pieces.update(offsets.pieces_of_file(path, old))
            self._observations.update(o for o in observations_in(path, old) if o.id not in self._kept_ids)
            if is_document(path):
                before = parse(doc, old)
                # Under a heading that was struck out, an entry has a new id and is still there.
                fewer = _said(before) - _said(parse(doc, new or b""))
                gone = (e for e in statements(before) if e.id not in self._kept_ids and plain(e.text) in fewer)
                self._entries |= {e.id: e for e in gone if e._form != "field" or MARK not in words(e.text)}
                if new is None:
                    self._versions.add((path, change.after or ""))
                    self._documents[doc] = before

    def choosers(self) -> Iterator[Chooser]:
        """Yield a chooser for each erasure. Those by text come last, since they rename what the others look for."""
        observations = [o for o in self._observations if not self._is_by_text(select.free_text(o))]
        if observations or self._versions or self._entries:
            yield partial(self._difference, {o.id for o in observations})
        users = {o.user for o in observations} | {d.user for d in self._documents.values()}
        speakers = {(o.speaker or "").casefold() for o in observations}
        for by, names in (("user", users), ("speaker", speakers)):
            for name in sorted(filter(None, names)) if by in self._erased_by else ():
                if (by, name) not in self._kept_people:
                    yield partial(_person, by, name, self._erased_by[by])
        yield from (partial(_text, phrase) for phrase in self._phrases)

    def _is_by_text(self, text: str) -> bool:
        return any(phrase.is_in(text) for phrase in self._phrases)

    def _difference(self, observations: set[str], survey: Survey, lineage: Lineage) -> Targets:
        """Select what the other clone erased, and what this clone has made of it since."""
        targets = Targets(observations=set(observations))
        targets.versions = {version for version in self._versions if not self._is_by_text(version[0])}
        gone = {id for id, e in self._entries.items() if not self._is_by_text(e.text) and not self._is_by_text(e.doc)}
        derived = {
            id
            for id, claims in lineage.claims.items()
            if id not in self._kept_ids and all(c.evidence and observations.issuperset(c.evidence) for c in claims)
        }
        lines = {id for id in (gone | derived) & survey.entries.keys() if not select.is_frame(survey.entries[id])}
        if "entry" in self._erased_by:
            lines |= {id for id in gone if self._entries[id].doc not in self._documents}
            lines |= self._rewordings(survey, lines)
        ids = {same for id in lines for same in lineage.same(id)} - self._kept_ids
        parts = [select.of_entries(survey, lineage, ids) if "entry" in self._erased_by else Targets(entries=ids)]
        if "doc" in self._erased_by:
            docs = [doc for doc in self._documents if not self._is_by_text(doc)]
            docs += {lineage.last_id(doc, merges=False) for doc in docs} - set(docs)
            parts += [select.of_document(survey, lineage, doc) for doc in docs]
        for part in parts:
            targets.quotes += part.quotes
            targets.versions |= part.versions
            targets.entries |= part.entries
            targets.observations |= part.observations - self._kept_ids
            targets.names |= part.names
        return select.completed(survey, targets)

    def _rewordings(self, survey: Survey, ids: set[str]) -> set[str]:
        """Find unpushed lines that hold an erased line of their document, or a code that went with it."""
        gone = [survey.entries[id] for id in ids if id in survey.entries]
        kept = set(folded(self._kept_words).split())
        codes = [(e.doc, Phrase(code)) for e in gone for code in _CODE.findall(folded(e.text)) if code not in kept]
        quotes = [(e.doc, Phrase(without_own_tags(e.text))) for e in gone]
        unsent = (e for e in survey.entries.values() if e.id not in self._kept_ids and e._form != "field")
        return {e.id for e in unsent if any(doc == e.doc and phrase.is_in(e.text) for doc, phrase in (*codes, *quotes))}


def _said(document: Document) -> Counter[str]:
    return Counter(plain(entry.text) for entry in statements(document))


def _person(by: str, name: str, until: datetime, survey: Survey, lineage: Lineage) -> Targets:
    person = Targets(user=name) if by == "user" else Targets(speaker=name)
    return select.completed(survey, select.of_person(survey, lineage, person, until))


def _text(phrase: Phrase, survey: Survey, _: Lineage) -> Targets:
    return select.of_text(survey, phrase)
