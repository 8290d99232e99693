"""Commit again what a person decided in commits that a squash, an amend or a reset took out of the history.

A line that is added and removed within one squash leaves no diff, and neither does one that a person made theirs. Only
the reflog of the clone where that happened still leads to those commits. The new commit holds no text, since the point
of the squash may have been to get rid of it.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from brain.errors import BrainError
from brain.index import queries
from brain.index.documents import read_bytes
from brain.index.index import Index
from brain.index.snapshot import Snapshot
from brain.markdown.ids import has_id
from brain.markdown.model import statements
from brain.markdown.parse import parse
from brain.progress import batches
from brain.store import transaction
from brain.store.authorship import Authorship, authorships, entry_differences, rehomed
from brain.store.commits import REMOVED, Commit, FileChange, Message, removal_mark
from brain.store.git import Git
from brain.store.jumps import Jump, jumps_since
from brain.store.log import oldest_first
from brain.store.objects import differences
from brain.store.proposals import is_proposal, read_proposal
from brain.text.normalize import gist, text_print

_SUBJECT = "Keep what a person decided in rewritten commits"


class Mark(NamedTuple):
    """An id to list as consumed, with the removed line that it stands for, if that is known."""

    id: str
    doc: str = ""
    text: str = ""


class Unkept(NamedTuple):
    """The decisions that only the reflog has. `typed` are the ids of the lines that a person made theirs."""

    marks: tuple[Mark, ...]
    typed: tuple[str, ...]
    position: str


def unkept_decisions(index: Index, now: datetime) -> Unkept:
    jumps, position = jumps_since(index.git, index.meta("reflog") or "")
    if not jumps:
        return Unkept((), (), position)
    decisions = _Decisions(Snapshot(index, now))
    decisions.read(index.git, jumps)
    return Unkept(tuple(decisions.marks()), decisions.claimed_again(), position)


def keep_decisions(index: Index, now: datetime) -> Commit | None:
    """Make that commit, if history has been rewritten since the last write and has lost any decision."""
    marks, typed, position = unkept_decisions(index, now)
    commit = None
    if marks or typed:
        ids = tuple(dict.fromkeys(mark.id for mark in marks))
        message = Message(_SUBJECT, action="hand", dropped=typed, consumed=ids)
        commit = transaction.commit(index.git, {}, {}, message, index.git.person(), now).commit
    if position != (index.meta("reflog") or ""):
        index.set_meta("reflog", position)
    return commit


class _Decisions:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._evidence: dict[str, tuple[str, ...]] = {}
        self._typed: set[str] = set()
        self._imports: set[str] = set()
        # What an earlier commit of this kind kept, which the next squash may have dropped in turn.
        self._kept: list[str] = []
        # By document and gist: the line, whether it was sensitive, and what it rested on.
        self._removed: dict[str, dict[str, tuple[str, bool, tuple[str, ...]]]] = {}

    def read(self, git: Git, jumps: list[Jump]) -> None:
        for batch in batches(oldest_first(git, *{jump.old for jump in jumps}, after="HEAD"), 200, "reading history"):
            for commit, found in zip(batch, authorships(git, batch), strict=True):
                self._follow(found)
                for old, new in {(old.doc, new.doc) for old, new in rehomed(commit, found.by_person)}:
                    self._removed.setdefault(new, {}).update(self._removed.get(old, {}))
                self._imports.update([commit.id] if commit.message.is_import else ())
                self._follow_rejection(git, commit)
                is_ours = commit.message.subject == _SUBJECT
                self._kept += [id for id in found.message.consumed if is_ours or id.startswith(REMOVED)]
        for jump in (jump for jump in jumps if jump.is_amend):
            changed = differences(git, jump.old, jump.new).items()
            files = [FileChange(path, old and old.id, new and new.id) for path, (old, new) in changed if has_id(path)]
            self._follow(Authorship(Message(""), *entry_differences(git, [files])))

    def _follow(self, found: Authorship) -> None:
        message, by_person = found.message, found.by_person
        for entry in () if message.undoes_import(self._is_import) else by_person.removed:
            self._remove(entry.doc, entry.text, entry.sensitivity, self._evidence.get(entry.id, ()))
        for entry in by_person.added:
            self._removed.get(entry.doc, {}).pop(gist(entry.text), None)
        self._typed.update(found.typed, [new.id for old, new in by_person.moved if old.id in self._typed])
        self._typed -= {entry.id for entry in by_person.removed} | {claim.id for claim in message.wrote}
        self._evidence |= {claim.id: claim.evidence for claim in message.wrote}

    def _is_import(self, commit: str) -> bool:
        return commit in self._imports or queries.is_import(self._snapshot.index, commit)

    def _follow_rejection(self, git: Git, commit: Commit) -> None:
        for change in commit.files if commit.message.action == "reject" else ():
            if is_proposal(change.path) and change.before:
                with suppress(BrainError):
                    proposal = read_proposal(change.path, git.blobs([change.before])[0] or b"")
                    for target in (target for target in proposal.targets if target.after):
                        self._remove(target.doc, target.after or "", target.sensitivity, proposal.evidence)

    def _remove(self, doc: str, text: str, sensitivity: str, evidence: tuple[str, ...]) -> None:
        self._removed.setdefault(doc, {})[gist(text)] = text, sensitivity == "sensitive", evidence

    def marks(self) -> Iterator[Mark]:
        """Mark each removed line that the log has lost, and its evidence as consumed."""
        snapshot, index = self._snapshot, self._snapshot.index
        yield from (Mark(mark) for mark in self._kept if not queries.was_consumed(index, mark))
        for doc, removed in self._removed.items():
            known: set[str] = set()
            for id in snapshot.names.later_ids(doc):
                known.update(gist(entry.text) for entry in statements(parse(id, read_bytes(index.root, id) or b"")))
                known.update(gist(removal.text) for removal in snapshot.removals(id))
            for said, (text, is_sensitive, evidence) in removed.items():
                # The hash of a short secret gives it away to anybody who tries all its values.
                marks = (*evidence, *(() if is_sensitive else [removal_mark(doc, text_print(said))]))
                unknown = (mark for mark in marks if said not in known and not queries.was_consumed(index, mark))
                yield from (Mark(mark, doc, text) for mark in unknown)

    def claimed_again(self) -> tuple[str, ...]:
        """List the lines that a person wrote last, and that the log gives to a machine."""
        return tuple(sorted(id for id in self._typed if queries.has_live_claim(self._snapshot.index, id)))
