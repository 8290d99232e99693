"""Taking spent observations out of the journal. They stay in git's history; only `erase` destroys."""

import logging
from dataclasses import dataclass, replace
from datetime import timedelta

from brain.consolidation.habits import WINDOW
from brain.editing.writer import AGENT, WriteTransaction
from brain.index import gaps, queries
from brain.index.view import View
from brain.store import files
from brain.store.commits import Message
from brain.store.events import APPROVAL_ASKED
from brain.store.journal import observation_in
from brain.store.objects import tree
from brain.store.transaction import Rewrite
from brain.text.normalize import count

_log = logging.getLogger("brain")


@dataclass(frozen=True)
class Pruned:
    """How many events and messages were taken out, or would be."""

    events: int
    messages: int
    commit: str | None = None


def _spent(view: View) -> tuple[list[str], list[str]]:
    """List the consumed events and messages to prune. One that a live entry rests on stays, for `why` to quote."""
    if gaps.is_shallow(view.index):
        return [], []  # The missing history may cite them, or may never have consumed them.
    journal, days = view.observations, view.config.keep_messages_days
    # A pending event may yet start a habit, together with those of the week before it.
    oldest = min([view.now, *(event.at for event in journal.pending_events())])
    events = [o.id for o in journal.consumed_before("event", oldest - WINDOW, cited=True) if o.key != APPROVAL_ASKED]
    messages = journal.consumed_before("message", view.now - timedelta(days), cited=False) if days else ()
    waiting = {id for proposal in view.proposals() for id in proposal.evidence}
    return events, [message.id for message in messages if message.id not in waiting]


def _unread_note(view: View, messages: list[str], verb: str) -> list[str]:
    """The retention is the owner's promise and holds for unread messages too, so their loss is said aloud."""
    number = queries.count_unread(view.index, messages)
    return [f"pruning {verb} {count(number, 'message')} that nobody has read (`brain inbox`)"] if number else []


def preview(view: View) -> Pruned:
    events, messages = _spent(view)
    for note in _unread_note(view, messages, "would take out"):
        _log.warning("%s", note)
    return Pruned(len(events), len(messages))


def prune(write: WriteTransaction) -> Pruned:
    result, notes = _prune(write)
    for note in notes:
        _log.warning("%s", note)
    return result


def _prune(write: WriteTransaction) -> tuple[Pruned, list[str]]:
    index = write.view.index
    events, messages = _spent(write.view)
    spent, result = {*events, *messages}, Pruned(len(events), len(messages))
    if not spent:
        return result, []
    notes = _unread_note(write.view, messages, "took out")
    # Only a committed segment is rewritten, since nobody appends to those.
    write.commit_journal()
    rewrites = {}
    for path in tree(index.git, "HEAD", "_journal"):
        data = files.read(files.inside(index.root, path))
        lines = (data or b"").splitlines(keepends=True)
        kept = b"".join(line for line in lines if not ((found := observation_in(line)) and found.id in spent))
        if data is not None and kept != data:
            rewrites[path] = Rewrite(data, kept or None)
    subject = f"Prune {count(len(events), 'event')} and {count(len(messages), 'message')}"
    message = Message(subject, "".join(notes), source="agent", action="prune")
    return replace(result, commit=write.commit(rewrites, message, AGENT)), notes


def prune_as_set(write: WriteTransaction) -> list[str]:
    """Prune as `memory.prune` asks after a consolidation. Return notes on a dry run, and on unread messages."""
    mode = write.view.config.prune
    if mode != "dry-run":
        return _prune(write)[1] if mode == "on" else []
    events, messages = _spent(write.view)
    would = f"pruning would take out {count(len(events), 'event')} and {count(len(messages), 'message')}"
    return [would, *_unread_note(write.view, messages, "would take out")] if events or messages else []
