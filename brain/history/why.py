"""Tell who wrote each entry, and on what evidence."""

from dataclasses import dataclass, field
from datetime import datetime

from brain.errors import NotFound
from brain.history.changes import EntryChange
from brain.history.log import uncommitted_documents
from brain.history.revisions import History, Revision
from brain.index import observations
from brain.index.snapshot import Snapshot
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
    docs = history.former_ids(doc)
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


def _history_of(snapshot: Snapshot, entry: Entry, found: dict[str, EntryHistory]) -> EntryHistory | None:
    """Find an entry's history. One that a person has just moved is known to the log by the id in its claim."""
    claim = snapshot.claim(entry)
    past = found.get(claim.id if claim else entry.id)
    return past if past and not past.ended else None


def _blame(snapshot: Snapshot, entry: Entry, past: EntryHistory | None, person: str) -> Blame:
    written = (past.added.author, past.added.at, past.added.commit) if past else (person, None, None)
    return Blame(
        entry.id, entry.doc, entry.section, entry.line, entry.text, snapshot.with_origin(entry).origin, *written
    )


def blame(snapshot: Snapshot, name: str) -> list[Blame]:
    document = snapshot.read(name)
    found, person = entry_histories(History(snapshot), document.id), snapshot.index.git.person().name
    return [_blame(snapshot, entry, _history_of(snapshot, entry, found), person) for entry in document.entries]


def why(snapshot: Snapshot, id: str) -> Why:
    history, id = History(snapshot), str(id)
    snapshot.index.rescan()
    if entry := snapshot.entry(id) if id.isascii() else None:
        past = _history_of(snapshot, entry, entry_histories(history, entry.doc))
        facts = _blame(snapshot, entry, past, snapshot.index.git.person().name)
    elif past := _history_of_removed(history, id) if id.isascii() else None:
        change, added = past.change, past.added
        facts = Blame(
            id,
            change.doc,
            change.section,
            None,
            change.after or "",
            change.origin,
            added.author,
            added.at,
            added.commit,
        )
    else:
        raise NotFound(f"no entry has or had the id {id[:40]!r}", "`brain show DOC --ids` and `brain log` give ids")
    ids = [id, *reversed(past.ids if past else ())]
    claims = filter(None, map(snapshot.last_claim, ids))
    claim = next(claims, None) if facts.origin != "hand" else None
    evidence = tuple(
        o for o in map(snapshot.observation, claim.evidence if claim else ()) if o and _may_quote(snapshot, o, ids)
    )
    replaced = []
    ancestor = past.ancestor if past else None
    while ancestor:
        replaced.append(ancestor.change.after or "")
        ancestor = ancestor.ancestor
    return Why(
        **vars(facts),
        reason=past.added.reason if past else "",
        evidence=evidence,
        replaced=tuple(replaced),
        outdated=_outdated(snapshot, facts.doc, claim.key, claim.at, evidence) if claim and claim.key else (),
        removed=past.ended if past else None,
    )


def _may_quote(snapshot: Snapshot, evidence: Observation, own_ids: list[str]) -> bool:
    """Whether the reader may see a message, which may be behind both an open line and a secret one."""
    others = (id for id in snapshot.entries_from(evidence.id) if id not in own_ids)
    return snapshot.access.every_user or (snapshot.may_see(evidence) and all(map(snapshot.entry, others)))


def _history_of_removed(history: History, id: str) -> EntryHistory | None:
    snapshot = history.snapshot
    if claim := snapshot.last_claim(id):
        doc = claim.doc
    else:
        # A person's line leaves no trailer, so look where lines went: in changed files, or in uncommitted ones.
        commits = [commit for commit in history.commits() if any(change.before for change in commit.files)]
        changes = (change for revision in history.revisions(commits) for change in revision.changes)
        doc = next((change.doc for change in changes if id in (change.id, change.previous_id)), "")
    docs = history.later_ids(doc) if doc else uncommitted_documents(snapshot)
    return next((past for doc in reversed(docs) if (past := entry_histories(history, doc).get(id))), None)


def _outdated(
    snapshot: Snapshot, doc: str, key: str, at: datetime, evidence: tuple[Observation, ...]
) -> tuple[Observation, ...]:
    """Values that lost to this one, even those that came too late ever to stand in the document."""
    query = f"SELECT {observations.COLUMNS} FROM observations o WHERE key = ? COLLATE NOCASE ORDER BY num DESC"
    return tuple(
        o
        for o in map(observations.from_row, snapshot.db.run(query, key).fetchall())
        if o._is_claim and o.at <= at and o not in evidence and snapshot.may_see(o)
        if doc in (listing.id for listing in snapshot.names.matching(o.about or WORKSPACE))
    )
