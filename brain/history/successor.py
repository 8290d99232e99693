"""Find in the log what became of an entry that is gone."""

from dataclasses import dataclass

from brain.history.changes import EntryChange
from brain.history.revisions import History, Revision
from brain.index.view import View
from brain.markdown.model import Entry
from brain.text.locks import stated_secret
from brain.text.normalize import label


@dataclass(frozen=True)
class Fate:
    """`entry` is what the line has become, if it still stands. `revision` last changed or removed it."""

    entry: Entry | None
    revision: Revision | None


def fate_of(view: View, doc: str, id: str) -> Fate:
    """Follow an entry through the commits that changed or moved it. A line that merely looks alike is never taken."""
    history, docs = History(view), view.names.former_ids(doc)
    since: list[Revision] = []
    for revision in history.revisions(history.commits(docs=docs, whole=False), docs):
        since.append(revision)
        if _ending(revision, id):
            break
    last = None
    for revision in reversed(since):
        if ending := _ending(revision, id):
            # An id that leads nowhere is kept, since an undo may bring its line back.
            last, id = revision, _next_id(revision, ending) or id
    return Fate(view.entry(id) if last else None, last)


def _ending(revision: Revision, id: str) -> EntryChange | None:
    return next((c for c in revision.changes if id == (c.id if c.action == "remove" else c.previous_id)), None)


def _next_id(revision: Revision, ending: EntryChange) -> str | None:
    new = ending
    if ending.action == "remove":
        # A person's line has no claim to say what it replaced. The subject is all that tells.
        added = [change for change in revision.changes if change.action == "add"]
        if len(added) != 1 or not revision.subject.startswith("Change 1 line in "):
            return None
        new = added[0]
    return None if _are_about_different_things(ending.before or "", new.after or "") else new.id


def _are_about_different_things(old: str, new: str) -> bool:
    """Tell `Front door code` from `Back door code`, which one save of a whole file may have swapped."""
    if (one := stated_secret(old)) and (other := stated_secret(new)):
        return not one.is_same_lock(other)
    return bool(label(old) and label(new)) and label(old) != label(new)
