"""Recognise text that came from our own digest, which adds no fact and no support."""

import re
from datetime import timedelta
from functools import cached_property

from brain.index import search
from brain.index.view import View
from brain.recall.render import bears_our_marks
from brain.store.observation import Observation
from brain.store.receipts import read_receipts
from brain.text.normalize import gist
from brain.text.terms import terms

_HEADING = re.compile(r"#{2,3} [^\n]+")
_ATTRIBUTED = re.compile(r"- (?:\d{4}-\d\d-\d\d )?(?:[^:\n]{1,300}: )?(.+)", re.DOTALL)
_REMEMBERED = timedelta(days=7)


class Echoes:
    def __init__(self, view: View) -> None:
        self._view = view

    def is_echo(self, observation: Observation) -> bool:
        """A digest, whole or line by line; or an agent repeating, word for word, a line that it was given."""
        text = observation.text
        if bears_our_marks(text) or _HEADING.fullmatch(text):
            return True
        if line := _ATTRIBUTED.fullmatch(text):
            return self._was_given(observation, line[1]) or self._was_given(observation, text[2:])
        is_agents = observation.source == "agent" and observation.kind != "record"
        return is_agents and self._was_given(observation, observation._statement())

    def _was_given(self, observation: Observation, text: str) -> bool:
        if not self._given:
            return False
        view, statement, found_by = self._view, gist(text), terms(text)[:12]
        found = search.entries_with(view, found_by, limit=50)
        entries = [entry for entry in found if entry.id in self._given and gist(entry.text) == statement]
        # The same words about another document are a new fact.
        subjects = [listing.id for listing in view.names.matching(observation.about)] if observation.about else None
        if any(subjects is None or entry.doc in subjects for entry in entries):
            return True
        said = search.observations_with(view, found_by, limit=50) if subjects is None else ()
        return any(o.id in self._given and o.id != observation.id and gist(o.text) == statement for o in said)

    @cached_property
    def _given(self) -> set[str]:
        receipts = read_receipts(self._view.index.root, since=self._view.now - _REMEMBERED)
        return {id for receipt in receipts for ids in receipt.lines.values() for id in ids}
