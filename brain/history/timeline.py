"""Tell the owner what happened, commit by commit: the lines, the proposals, and what was undone since."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from itertools import islice

from brain.editing.amending import amended_by
from brain.errors import BrainError
from brain.history import log, pages
from brain.history.changes import Versions
from brain.history.revisions import History, Revision
from brain.history.undo import FINAL, kind_of
from brain.index.view import View
from brain.markdown.ids import path_of
from brain.markdown.parse import parse
from brain.store import jobs, proposals
from brain.store.commits import Commit
from brain.store.outlines import Outline, outlines, with_first_paths, with_paths
from brain.store.proposals import Proposal, Target

_ANSWERS = ("approve", "reject", "lapse")
_FEW_DOCUMENTS, _MANY_DOCUMENTS = 20, 100
_BOOKKEEPING = ("journal", "notes")


@dataclass(frozen=True)
class Query:
    """Which commits to list. With one `commit`, more of its documents are read, from `start` on."""

    doc: str | None = None
    author: str | None = None
    origin: str | None = None
    since: str | None = None
    until: str | None = None
    commit: str | None = None
    start: int = 0


@dataclass(frozen=True)
class Asked:
    """A proposal that a commit opened or answered."""

    proposal: Proposal
    is_answered: bool
    is_masked: bool


@dataclass(frozen=True)
class Event:
    """One commit. Its `revision` lacks the `masked` changes, and names documents by today's ids."""

    commit: Commit
    revision: Revision
    # The trailer's action; `first`, `join`, `amend` and `undo` also where a commit has no such trailer.
    action: str
    # Its documents that were read, by today's id, each with the name that it had then; and how many it has in all.
    names: dict[str, str]
    moved_to: list[str]
    documents: int
    masked: int
    asked: list[Asked]
    can_undo: bool
    undone: tuple[str, datetime] | None


def timeline(view: View, query: Query, skip: int, limit: int, reveal: bool) -> tuple[list[Event], int]:
    """List `limit` events after the newest `skip` commits, and the `skip` that goes on from there, or 0."""
    log.check_origin(query.origin)
    found = list(islice(_Timeline(view, query, reveal).events(skip, limit + 1), limit + 1))
    return [event for _, event in found[:limit]], found[limit][0] if found[limit:] else 0


def _action(commit: Commit) -> str:
    return "undo" if commit.message.undone else "amend" if amended_by(commit.message) else kind_of(commit)


class _Timeline:
    def __init__(self, view: View, query: Query, reveal: bool) -> None:
        self._view, self._query, self._git = view, query, view.index.git
        self._history = History(view)
        self._shown = self._history if reveal else History(view.narrowed())
        self._docs = view.names.former_ids(self._history.find(query.doc)) if query.doc else []
        self._paths = [*map(path_of, self._docs), proposals.FOLDER] if self._docs else []
        self._commit = query.commit and self._history.resolve(query.commit)
        self._size = _MANY_DOCUMENTS if query.commit else _FEW_DOCUMENTS
        self._is_in_time = log.period(view, query.since, query.until)
        self._today = cache(lambda doc: next(filter(view.names.get, view.names.later_ids(doc)), doc))
        self._undone: dict[str, Commit] = {}

    def events(self, skip: int, batch: int) -> Iterator[tuple[int, Event]]:
        """Yield each event that matches, with its place in the log."""
        candidates = self._candidates(skip, batch)
        while numbered := dict(islice(candidates, batch)):
            found = list(numbered.values())
            is_narrow = self._paths or self._commit
            listed = with_paths(self._git, found, self._paths) if is_narrow else with_first_paths(self._git, found)
            cut = [pages.page_of(self._history, o, self._docs, self._query.start, self._size) for o in listed]
            read = self._history.versions([page.commit for page in cut])
            for number, outline, page, (_, versions), asked in zip(
                numbered, listed, cut, read, self._asked(listed), strict=True
            ):
                if event := self._event(outline, page, versions, asked):
                    yield number, event

    def _candidates(self, skip: int, batch: int) -> Iterator[tuple[int, Outline]]:
        """Go back through the log, in ever longer steps. An undo is met before what it undid."""
        head, seen, limit = self._view.index.head(), 0, skip + 2 * batch
        while head:
            found = outlines(self._git, head, self._paths, limit + 1)
            for number, outline in islice(enumerate(found), seen, limit):
                commit = outline.commit
                if commit.id not in self._undone and (target := commit.message.undone):
                    self._undone[target] = commit
                if number >= skip and self._may_match(commit, found[number + 1 : number + 2]):
                    yield number, outline
                if commit.id == self._commit:
                    return
            if not found[limit:]:
                return
            seen, limit = limit, limit * 8

    def _may_match(self, commit: Commit, before: Sequence[Outline]) -> bool:
        message = commit.message
        # An amendment is an edit and then a rejection, which is told with the edit.
        is_told = message.action == "reject" and any(amended_by(o.commit.message) == message.target for o in before)
        if is_told or message.action in _BOOKKEEPING or self._commit not in (None, "", commit.id):
            return False
        return self._is_in_time(commit.at) and (
            self._is_author(commit.author) or _action(commit) in (*_ANSWERS, "amend")
        )

    def _is_author(self, name: str) -> bool:
        return (self._query.author or "").casefold() in name.casefold()

    def _asked(self, listed: Sequence[Outline]) -> list[list[Asked]]:
        """Read the proposals that each commit answered or opened, or those of them about the document."""
        wanted = []
        for number, outline in enumerate(listed):
            commit, message = outline.commit, outline.commit.message
            if id := message.target if message.action in _ANSWERS else amended_by(message):
                path = f"{proposals.FOLDER}/{id}.json"
                wanted += [(number, path, f"{commit.id}^:{path}", True)] if path.isprintable() else []
            opened = outline.part(path for path in outline.paths if proposals.is_proposal(path)).files
            wanted += [(number, change.path, change.after, False) for change in opened if change.after]
        found: list[list[Asked]] = [[] for _ in listed]
        for (number, path, _, is_answered), data in zip(wanted, self._git.blobs([w[2] for w in wanted]), strict=True):
            with suppress(BrainError):  # An erasure may have taken it.
                proposal = proposals.read_proposal(path, data or b"")
                if not self._docs or any(target.doc in self._docs for target in proposal.targets):
                    is_masked = not all(map(self._is_open, proposal.targets))
                    targets = tuple(replace(target, doc=self._today(target.doc)) for target in proposal.targets)
                    found[number].append(Asked(replace(proposal, targets=targets), is_answered, is_masked))
        return found

    def _is_open(self, target: Target) -> bool:
        """Judge a proposal's lines as those of an old version: open then, and not closed since."""
        texts = (text.replace("\n", "\n  ") for text in (target.before, target.after) if text)
        document = parse(target.doc, "".join((f"## {target.section}\n", *(f"- {t}\n" for t in texts))).encode())
        was_open = self._shown.view.allows(target.sensitivity, target.user)
        return was_open and all(self._shown.past.may_see(entry, document) for entry in document.entries)

    def _event(self, outline: Outline, page: pages.Page, versions: Versions, asked: list[Asked]) -> Event | None:
        commit, origin = page.commit, self._query.origin
        whole = self._history.revision(commit, versions, True)
        if whole is None:  # A limited view, which may see nothing of this commit.
            return None
        whole = replace(whole, next_start=page.next_start)
        authors = (commit.author, *(one.proposal.author for one in asked if one.is_answered))
        has_origin = log.has_origin(whole, outline, origin) or any(one.proposal.origin == origin for one in asked)
        if not (has_origin and any(map(self._is_author, authors))) or (self._docs and not (commit.files or asked)):
            return None
        shown = whole if self._shown is self._history else self._shown.revision(commit, versions, True)
        changes = tuple(replace(change, doc=self._today(change.doc)) for change in (shown.changes if shown else ()))
        masked = len(whole.changes) - len(changes)
        # A reason may quote a masked line.
        is_secret = masked or any(one.is_masked for one in asked) or self._shown.view.repeats_a_secret(whole.reason)
        undo = self._undone.get(commit.id)
        has_effect = commit.files or commit.message.action == "reject"
        has_effect = has_effect or any(path.startswith(jobs.FOLDER + "/") for path in outline.paths)
        if commit.message.action == "consolidate" and not (has_effect or asked):
            return None
        return Event(
            commit=commit,
            revision=replace(whole, changes=changes, reason="" if is_secret else whole.reason),
            action=_action(commit),
            names={self._today(new.id): (new if new.text else old).name for old, new in versions},
            moved_to=[self._today(new) for _, new in commit.message.moved],
            documents=outline.documents,
            masked=masked,
            asked=asked,
            can_undo=bool(has_effect and not undo and kind_of(commit) not in FINAL),
            undone=(undo.author, undo.at.astimezone(self._view.config.zone)) if undo else None,
        )
