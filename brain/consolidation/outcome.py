"""Find what a consolidation made of one message."""

from dataclasses import dataclass

from brain.consolidation.extraction.messages import MAX_CHARS, is_for_model
from brain.history.changes import EntryChange
from brain.history.revisions import History
from brain.index import queries
from brain.index.observations import READ
from brain.index.unread import unread
from brain.index.view import View
from brain.store.commits import Commit
from brain.store.observation import Observation
from brain.store.proposals import Proposal

_RECENT_COMMITS = 60


@dataclass(frozen=True)
class Outcome:
    """`is_read` says that a model or a person has dealt with it, and `is_waiting` that it is in the inbox.

    `changes` is `None` unless a recent consolidation took it. A removal cites no message, so if `is_shared`,
    the removals may rest on others that were read with it.
    """

    is_read: bool
    is_waiting: bool
    proposals: tuple[Proposal, ...]
    changes: tuple[EntryChange, ...] | None = None
    is_shared: bool = False


def outcome_of(view: View, message: Observation) -> Outcome:
    is_read = queries.was_consumed(view.index, READ + message.id)
    is_waiting = not is_read and any(other.id == message.id for other in unread(view, message.at))
    proposals = tuple(proposal for proposal in view.proposals() if message.id in proposal.evidence)
    history, mark = History(view), READ + message.id if is_read else message.id
    commit = next((c for c in history.commits(limit=_RECENT_COMMITS) if mark in c.message.consumed), None)
    if commit is None or commit.message.action != "consolidate":
        return Outcome(is_read, is_waiting, proposals)
    others = {id for id in commit.message.consumed if id.startswith(READ)} - {mark}
    changes = (change for revision in history.revisions([commit]) for change in revision.changes)
    own = tuple(change for change in changes if _rests_on(commit, change, message) or (is_read and not change.after))
    if not own and view.entries_from(message.id):
        return Outcome(is_read, is_waiting, proposals)  # Its lines came later, with a yes to its proposal.
    return Outcome(is_read, is_waiting, proposals, own, bool(others) and not all(change.after for change in own))


def awaits_model(view: View, message: Observation) -> bool:
    """Tell whether a model is named that may be given the message, and nobody has read it yet."""
    may_go = view.config.model and len(message.text) <= MAX_CHARS and is_for_model(view, message)
    return bool(may_go) and not queries.was_consumed(view.index, READ + message.id)


def _rests_on(commit: Commit, change: EntryChange, message: Observation) -> bool:
    return any(claim.id == change.id and message.id in claim.evidence for claim in commit.message.wrote)
