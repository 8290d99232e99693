"""Tell who wrote each entry, and on what evidence."""

from dataclasses import dataclass, field
from datetime import datetime

from brain.errors import NotFound
from brain.history.changes import EntryChange
from brain.history.log import uncommitted_documents
from brain.history.revisions import History, Revision
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.store.observation import Observation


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


def entry_histories(history: History, doc: str, head: str | None = None) -> dict[str, EntryHistory]:
    """Map every id that the document has had to its history, up to the commit `head`."""
    docs = history.view.names.former_ids(doc)
    found: dict[str, EntryHistory] = {}
    for revision in history.revisions(history.commits(docs=docs, head=head)[::-1], docs):
        earlier = {change.id: found.get(change.previous_id or change.id) for change in revision.changes}
        for change in revision.changes:
            past = earlier[change.id]
            if past and change.action in ("change", "remove"):
                past.ended = revision
            if change.action != "remove":
                if change.action != "move" or past is None:
                    past = EntryHistory(revision, change, past if change.action == "change" else None)
                past.ids.append(change.id)
                found[change.id] = past
    return found


def _history_of(view: View, entry: Entry, found: dict[str, EntryHistory]) -> EntryHistory | None:
    """Find an entry's history. One that a person has just moved is known to the log by the id in its claim."""
    claim = view.claim(entry)
    past = found.get(claim.id if claim else entry.id)
    return past if past and not past.ended else None


def _blame(view: View, entry: Entry, past: EntryHistory | None, person: str) -> Blame:
    written = (past.added.author, past.added.at, past.added.commit) if past else (person, None, None)
    return Blame(entry.id, entry.doc, entry.section, entry.line, entry.text, view.with_origin(entry).origin, *written)


def blame(view: View, name: str) -> list[Blame]:
    document = view.read(name)
    found, person = entry_histories(History(view), document.id), view.index.git.person().name
    return [_blame(view, entry, _history_of(view, entry, found), person) for entry in document.entries]


def why(view: View, id: str) -> Why:
    history, id = History(view), str(id)
    view.index.rescan()
    if entry := view.entry(id) if id.isascii() else None:
        past = _history_of(view, entry, entry_histories(history, entry.doc))
        facts = _blame(view, entry, past, view.index.git.person().name)
    elif past := _history_of_removed(history, id) if id.isascii() else None:
        change, written = past.change, (past.added.author, past.added.at, past.added.commit)
        facts = Blame(id, change.doc, change.section, None, change.after or "", change.origin, *written)
    else:
        raise NotFound(f"no entry has or had the id {id[:40]!r}", "`brain show DOC --ids` and `brain log` give ids")
    ids = [id, *reversed(past.ids if past else ())]
    claims = filter(None, map(view.last_claim, ids))
    claim = next(claims, None) if facts.origin != "hand" else None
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
        reason=past.added.reason if past else "",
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
