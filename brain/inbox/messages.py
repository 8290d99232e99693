"""List the unread messages, for a person to file or dismiss."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from brain.inbox.matching import Reading
from brain.index.unread import unread
from brain.index.view import View
from brain.markdown.model import Entry
from brain.store.observation import Observation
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
    # How many of `similar` fit well.
    _likely: int = field(default=0, repr=False, compare=False)


def inbox(view: View, limit: int | None) -> list[Unread]:
    if limit is not None:
        number("a whole number, 1 or more", most=math.inf).check("limit", limit)
    view.index.rescan()
    return [as_unread(view, message) for message in islice(unread(view), limit)]


def as_unread(view: View, message: Observation) -> Unread:
    """Find the documents that a message names, and the lines that it may outdate."""
    reading = Reading(view, message)
    similar = tuple(view.with_origin(match.entry) for match in reading.similar(view))
    likely = len(reading.likely(view))
    return Unread(message.id, message.text, message.speaker, message.at, reading.docs, similar, message.user, likely)
