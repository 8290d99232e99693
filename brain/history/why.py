"""Tell who wrote each entry, and on what evidence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from brain.errors import NotFound
from brain.history.changes import EntryChange
from brain.history.log import uncommitted_documents
from brain.history.revisions import History, Revision
from brain.index.line_history import claimed_in
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.store.authorship import before_tagging
from brain.store.commits import Claim, Commit
from brain.store.log import read_commits
from brain.store.observation import Observation
from brain.text.normalize import plain, without_own_tags


@dataclass(frozen=True)
class Blame:
    """An entry, and the commit that wrote its text. A hand edit that is not committed yet has none."""

    id: str
    doc: str
    section: str
    line: int | None
    text: str
    origin: str
    author: str
    at: datetime | None
    commit: str | None


@dataclass(frozen=True)
class Why(Blame):
    """An entry's sources: `replaced` has its earlier texts, newest first; `outdated` its key's older values."""

    reason: str
    evidence: tuple[Observation, ...]
    replaced: tuple[str, ...]
    outdated: tuple[Observation, ...]
    removed: Revision | None


@dataclass
class EntryHistory:
    """The history of one text: the commit that added it, the ids it had as it moved, and the one that ended it."""

    added: Revision
    change: EntryChange
    ancestor: "EntryHistory | None"
    ids: list[str] = field(default_factory=list)
    ended: Revision | None = None
    # Of a text that only a commit's trailers still know, which the index does not.
    claim: Claim | None = None

    @property
    def wording(self) -> "EntryHistory":
        """The history of the text that first had these words. To pin or mask a line is not to write it."""
        past = self
        while past.ancestor and _untagged(past.ancestor.change.after) == _untagged(self.change.after):
            past = past.ancestor
        return past


def _untagged(text: str | None) -> str:
    return without_own_tags(plain(text or ""))


def entry_histories(
    history: History, doc: str, head: str | None = None, only: str | None = None
) -> dict[str, EntryHistory]:
    """Map every id that the document has had to its history, up to the commit `head`.

    With `only`, the log is read no further back than that entry's history goes.
    """
    docs = history.view.names.former_ids(doc)
    commits = history.commits(docs=docs, head=head, whole=False)
    revisions = list(_back_to_first_text(history.revisions(commits, docs), only))
    # What a person amended into a machine's commit is not by that commit's author.
    amended = {c.id: c for c in commits if c.is_rewritten and c.message.source != "human"}
    found: dict[str, EntryHistory] = {}
    for revision in reversed(revisions):
        earlier = {change.id: found.get(change.previous_id or change.id) for change in revision.changes}
        for change in revision.changes:
            past, made = earlier[change.id], revision
            draft = None
            if change.origin == "hand" and (commit := amended.get(revision.commit)):
                made = replace(revision, author=commit.committer or "", source="human", reason="")
                draft = _untagged_draft(commit, revision, change, past)
            if past and change.action in ("change", "remove"):
                past.ended = made
            if change.action != "remove":
                if change.action != "move" or past is None:
                    past = EntryHistory(made, change, draft or (past if change.action == "change" else None))
                past.ids.append(change.id)
                found[change.id] = past
    return found


def _untagged_draft(
    commit: Commit, revision: Revision, change: EntryChange, past: EntryHistory | None
) -> EntryHistory | None:
    """Make the history of the machine's text, if all that a person amended in it was a tag."""
    standing = {other.id for other in revision.changes}
    claims = [claim for claim in commit.message.wrote if claim.id not in standing]
    if not (found := claims and change.after and before_tagging(claims, change.doc, change.after)):
        return None
    claim, text = found
    written = replace(change, id=claim.id, after=text, origin=claim.origin)
    return EntryHistory(revision, written, past if change.action == "change" else None, claim=claim)


def _back_to_first_text(revisions: Iterable[Revision], id: str | None) -> Iterator[Revision]:
    """Take revisions, newest first, up to the one that added the entry or what it replaced; without an id, all."""
    for revision in revisions:
        yield revision
        if change := next((c for c in revision.changes if c.id == id and c.action != "remove"), None):
            if change.action == "add":
                return
            id = change.previous_id


def _logged_id(view: View, entry: Entry) -> str:
    """An entry that a person has just moved is known to the log by the id in its claim."""
    claim = view.claim(entry)
    return claim.id if claim else entry.id


def _history_of(view: View, entry: Entry, found: dict[str, EntryHistory]) -> EntryHistory | None:
    past = found.get(_logged_id(view, entry))
    return past if past and not past.ended else None


def _retagged(view: View, entries: Iterable[Entry], found: dict[str, EntryHistory]) -> dict[str, EntryHistory]:
    """Find the histories of the entries whose tags a person has changed in the file, by the ids they have there."""
    gone = {_untagged(p.change.after): p for p in found.values() if not p.ended and not view.entry(p.ids[-1])}
    return {entry.id: past for entry in entries if (past := gone.get(_untagged(entry.text)))}


def _adoption(view: View, entry: Entry, past: EntryHistory | None) -> Commit | None:
    """Find the commit by which a person made a machine's line theirs."""
    if past is None or past.change.origin == "hand" or view.claim(entry):
        return None
    ids = (entry.id, *reversed(past.ids))
    id = next(filter(None, (claimed_in(view.index, id) for id in ids)), None)
    commit = read_commits(view.index.git, id)[0] if id else None
    return commit if commit and commit.message.source == "human" and set(ids) & set(commit.message.dropped) else None


def _blame(view: View, entry: Entry, past: EntryHistory | None, person: str) -> Blame:
    written: tuple[str, datetime | None, str | None] = person, None, None
    if adoption := _adoption(view, entry, past):
        written = adoption.author, adoption.at.astimezone(view.config.zone), adoption.id
    elif past:
        added = past.wording.added
        written = added.author, added.at, added.commit
    return Blame(entry.id, entry.doc, entry.section, entry.line, entry.text, view.with_origin(entry).origin, *written)


def blame(view: View, name: str) -> list[Blame]:
    document = view.read(name)
    found, person = entry_histories(History(view), document.id), view.index.git.person().name
    tagged = _retagged(view, document.entries, found)
    return [_blame(view, e, _history_of(view, e, found) or tagged.get(e.id), person) for e in document.entries]


def why(view: View, id: str) -> Why:
    history, id = History(view), str(id)
    view.index.rescan()
    if entry := view.entry(id) if id.isascii() else None:
        found = entry_histories(history, entry.doc, only=_logged_id(view, entry))
        past = _history_of(view, entry, found) or _retagged(view, [entry], found).get(id)
        facts = _blame(view, entry, past, view.index.git.person().name)
    elif past := _history_of_removed(history, id) if id.isascii() else None:
        change, added = past.change, past.wording.added
        written = added.author, added.at, added.commit
        facts = Blame(id, change.doc, change.section, None, change.after or "", change.origin, *written)
    else:
        raise NotFound(f"no entry has or had the id {id[:40]!r}", "`brain show DOC --ids` and `brain log` give ids")
    wording = past.wording if past else None
    ids = [id, *reversed(past.ids if past else ()), *reversed(wording.ids if wording else ())]
    is_machines = facts.origin != "hand" or (wording is not None and wording.change.origin != "hand")
    claim = next(filter(None, map(view.last_claim, ids)), wording and wording.claim) if is_machines else None
    replaced = []
    ancestor = past.ancestor if past else None
    while ancestor:
        replaced.append(ancestor.change.after or "")
        ids += ancestor.ids
        ancestor = ancestor.ancestor
    observations = view.observations_behind(ids)
    evidence = tuple(filter(None, map(observations.get, claim.evidence if claim else ())))
    values = observations.with_key(claim.key) if claim and claim.key else ()
    outdated = (o for o in values if claim and o._is_claim and o.at <= claim.at and o not in evidence)
    return Why(
        **vars(facts),
        reason=wording.added.reason if wording else "",
        evidence=evidence,
        replaced=tuple(replaced),
        outdated=tuple(o for o in outdated if facts.doc in (d.id for d in view.names.matching(o.about or WORKSPACE))),
        removed=past.ended if past else None,
    )


def _history_of_removed(history: History, id: str) -> EntryHistory | None:
    view = history.view
    if claim := view.last_claim(id):
        doc = claim.doc
    else:
        # A person's line leaves no trailer, so look where lines went: in changed files, or in uncommitted ones.
        commits = [commit for commit in history.commits() if any(change.before for change in commit.files)]
        changes = (change for revision in history.revisions(commits) for change in revision.changes)
        doc = next((change.doc for change in changes if id in (change.id, change.previous_id)), "")
    docs = view.names.later_ids(doc) if doc else uncommitted_documents(view)
    return next((past for doc in reversed(docs) if (past := entry_histories(history, doc).get(id))), None)
