"""Find messages that repeat what has since been replaced, such as an assistant's "Noted, 30 days"."""

from datetime import datetime
from typing import NamedTuple
from weakref import WeakKeyDictionary

from brain.index.index import Index
from brain.index.snapshot import Snapshot
from brain.markdown.ids import WORKSPACE
from brain.store.observation import Observation
from brain.text.similarity import TermSets
from brain.text.terms import terms

# The index does not keep a replaced entry's text, so the evidence behind it stands in for that.
_QUERY = """
    SELECT o.text, o.key, o.session, o.user, d.id, d.name, new.at FROM claims new
    JOIN claims old ON old.id = new.replaces AND NOT old.live
    JOIN citations ON entry = old.id JOIN observations o ON o.id = observation
    JOIN documents d ON d.id = new.doc WHERE o.kind != 'event'"""


class _Old(NamedTuple):
    subject: frozenset[str]
    key: frozenset[str]
    session: str | None
    user: str | None
    until: datetime

    def is_said(self, value: frozenset[str], message: Observation, said: set[str]) -> bool:
        if message.at >= self.until or self.user not in (None, message.user):
            return False
        # A bare value such as "30 days" may be said of anything, so the message must share its key and its subject.
        same_talk = self.session is not None and self.session == message.session
        names_it = not self.subject or bool(self.subject & said)
        on_topic = bool(self.key & said) if self.key else len(value) > 1
        return on_topic and (names_it or same_talk)


_KNOWN: "WeakKeyDictionary[Index, tuple[str | None, TermSets[_Old]]]" = WeakKeyDictionary()


class Replaced:
    def __init__(self, snapshot: Snapshot) -> None:
        index, head = snapshot.index, snapshot.db.meta("head")
        if index not in _KNOWN or _KNOWN[index][0] != head:
            _KNOWN[index] = head, _by_term(snapshot)
        self._by_term = _KNOWN[index][1]

    def is_repeated_in(self, message: Observation) -> bool:
        said = set(terms(message.text)) if self._by_term else set()
        return any(old.is_said(value, message, said) for value, old in self._by_term.within(said))


def _by_term(snapshot: Snapshot) -> TermSets[_Old]:
    found: TermSets[_Old] = TermSets()
    for text, key, session, user, doc, name, at in snapshot.db.run(_QUERY):
        subject = frozenset(() if doc == WORKSPACE else terms(name))
        if value := frozenset(terms(text)) - subject:
            old = _Old(subject, frozenset(terms(key or "")), session, user, datetime.fromisoformat(at))
            found.add(value, old)
    return found
