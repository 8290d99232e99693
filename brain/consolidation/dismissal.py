"""Take messages out of the inbox, because a person found nothing to keep in them."""

from collections.abc import Iterable

from brain.consolidation.by_hand import find_message
from brain.editing.edit import Change, identity
from brain.editing.writer import WriteTransaction
from brain.index import queries
from brain.index.observations import READ
from brain.store.commits import Message
from brain.text.normalize import count


def dismiss(write: WriteTransaction, ids: Iterable[object], author: str | None) -> Change:
    """Mark all the messages as read in one commit, or none if one is unknown. They stay in the journal."""
    view, marks = write.view, []
    for id in dict.fromkeys(str(getattr(given, "id", given)) for given in ids):
        find_message(view, id)
        if not queries.was_consumed(view.index, READ + id):
            marks.append(READ + id)
    if not marks:
        return Change("unchanged", reasons=("none of them was unread",), warnings=tuple(write.warnings))
    subject = f"Dismiss {count(len(marks), 'message')}"
    dismissal = Message(subject, source="human", action="dismiss", consumed=tuple(marks))
    commit = write.commit({}, dismissal, identity(write, author, "human"), journal=True)
    return Change("applied", commit, warnings=tuple(write.warnings), summary=subject)
