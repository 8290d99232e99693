"""Find messages that repeat what has since been replaced, such as an assistant's "Noted, 30 days"."""

from datetime import datetime
from typing import NamedTuple

from brain.index import queries
from brain.index.index import Index
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.store.observation import Observation
from brain.text.similarity import TermSets
from brain.text.terms import terms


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


class Replaced:
    def __init__(self, view: View) -> None:
        self._by_term = view.index.derived(_by_term, view.index.meta("head"))

    def is_repeated_in(self, message: Observation) -> bool:
        said = set(terms(message.text)) if self._by_term else set()
        return any(old.is_said(value, message, said) for value, old in self._by_term.within(said))


def _by_term(index: Index) -> TermSets[_Old]:
    """The index does not keep a replaced entry's text, so the evidence behind it stands in for that."""
    found: TermSets[_Old] = TermSets()
    for text, key, session, user, doc, name, at in queries.replaced_evidence(index):
        subject = frozenset(() if doc == WORKSPACE else terms(name))
        if value := frozenset(terms(text)) - subject:
            old = _Old(subject, frozenset(terms(key or "")), session, user, datetime.fromisoformat(at))
            found.add(value, old)
    return found
