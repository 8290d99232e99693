"""List the unread messages, for a person to file or dismiss."""

import math
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from brain.inbox.matching import Reading
from brain.index.unread import unread
from brain.index.view import View
from brain.markdown.model import Entry
from brain.validation import number


@dataclass(frozen=True)
class Unread:
    """A trusted message that no model or person has read.

    `docs` are the ids of the documents that it mentions, and `similar` the entries that it may outdate, best first.
    """

    id: str
    text: str
    speaker: str | None
    at: datetime
    docs: tuple[str, ...]
    similar: tuple[Entry, ...]
    user: str | None = None


def inbox(view: View, limit: int | None) -> list[Unread]:
    if limit is not None:
        number("a whole number, 1 or more", most=math.inf).check("limit", limit)
    view.index.rescan()
    found = []
    for message in islice(unread(view), limit):
        reading = Reading(view, message)
        similar = tuple(view.with_origin(match.entry) for match in reading.similar(view))
        found.append(Unread(message.id, message.text, message.speaker, message.at, reading.docs, similar, message.user))
    return found
