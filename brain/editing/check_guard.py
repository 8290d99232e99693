"""Find out whether a machine's edit makes one of `checks.yaml` newly fail. The gate asks this last."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TYPE_CHECKING

from brain.checks.runner import ask, read_checks
from brain.editing.plan import Effect, OpenDocument, Plan
from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.draft import Draft, Slot
from brain.markdown.ids import id_of
from brain.store.commits import Message

if TYPE_CHECKING:
    from brain.checks.file import Check

_Mark = tuple[tuple[str | None, ...], ...]


class CheckGuard:
    """Asks the checks of each change as it is judged."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._checks, self._problems = read_checks(view)

    def watch_only_failing(self) -> bool:
        """Forget the checks that pass as the memory stands, and say whether any is left."""
        self._checks = [check for check in self._checks if not ask(self._view, check, written_only=True).passed]
        self._problems = []
        return bool(self._checks)

    def objections(self, plan: Plan, effects: Sequence[Effect]) -> list[str]:
        if self._problems:
            return [f"the checks cannot be read ({self._problems[0]})"]
        if not self._checks:
            return []
        own = set(map(id, effects))
        earlier = [effect for effect in plan.effects if id(effect) not in own and effect.action != "confirm"]
        return _reasons(self._broken(earlier, [*earlier, *effects]))

    def _broken(self, before: Sequence[Effect], after: Sequence[Effect]) -> list[Check]:
        failing = self._failing(after, self._checks)
        already = self._failing(before, failing) if failing else []
        return [check for check in failing if check not in already]

    def _failing(self, effects: Sequence[Effect], checks: Sequence[Check]) -> list[Check]:
        """List the checks that would fail if these effects were committed.

        A fact is recalled from the journal before it is a line, which must not excuse writing it down.
        """
        view, built = self._view, _replayed(self._view, effects).build()
        documents = {id_of(path): built.documents.get(id_of(path)) for path in built.rewrites}
        with view.index.rehearsal(documents, Message("", wrote=built.wrote, dropped=built.dropped, moved=built.moved)):
            return [check for check in checks if not ask(view, check, written_only=True).passed]


class BatchGuard(CheckGuard):
    """For a plan of many changes: asks the checks once of the whole, and looks for a culprit only if one fails.

    Make the plan with this guard in its gate, and make it again for as long as `finds_fault`.
    """

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._blamed: dict[_Mark, list[str]] = {}
        # Each change that was let through, by how many effects the plan had before it.
        self._passed: dict[int, _Mark] = {}

    def objections(self, plan: Plan, effects: Sequence[Effect]) -> list[str]:
        if not self._checks and not self._problems:
            return []
        mark = _mark(effects)
        if mark not in self._blamed:
            self._passed[len(plan.effects)] = mark
        return self._blamed.get(mark, [])

    def finds_fault(self, plan: Plan) -> bool:
        """Tell whether a change of the plan was found to break a check. The gate will hold it back next time."""
        passed, self._passed = self._passed, {}
        if passed and self._problems:
            # Sending every change to review would bury it. They can wait where they are.
            fault = self._problems[0]
            raise BrainError(f"{fault.message}, so no machine edit can be checked", fault.hint, fault.path, fault.line)
        if not passed:
            return False
        done = [effect for effect in plan.effects if effect.action != "confirm"]
        places = [0, *accumulate(effect.action != "confirm" for effect in plan.effects)]
        spans = [(places[n], places[n] + len(mark), mark) for n, mark in passed.items()]
        # What another rule held back is not in the plan.
        spans = [(start, end, mark) for start, end, mark in spans if _mark(done[start:end]) == mark]
        found = False
        for check in self._broken([], done) if spans else ():
            if mark := self._culprit(done, spans, check):
                self._blamed.setdefault(mark, []).extend(_reasons([check]))
                found = True
        return found

    def _culprit(self, done: list[Effect], spans: list[tuple[int, int, _Mark]], check: Check) -> _Mark | None:
        """Return the change before which the check passes and after which it fails. A cap or a fading habit is none."""

        def fails(length: int) -> bool:
            return bool(self._failing(done[:length], [check]))

        first = bisect_left(spans, True, key=lambda span: fails(span[1]))
        return spans[first][2] if first < len(spans) and not fails(spans[first][0]) else None


def _reasons(checks: Sequence[Check]) -> list[str]:
    return [f"it makes the check {check.name!r} fail" for check in checks]


def _mark(effects: Sequence[Effect]) -> _Mark:
    """Make a key for a change, which is the same each time that the plan is made."""
    return tuple((e.action, e.open.doc, e.to, *(x.text if x else None for x in (e.before, e.after))) for e in effects)


def _replayed(view: View, effects: Sequence[Effect]) -> Plan:
    """Plan these effects alone, on fresh drafts: their own hold later effects too, or not yet these."""
    plan = Plan(view)
    opens: dict[OpenDocument, OpenDocument] = {}
    slots: dict[Slot, Slot] = {}
    for effect in effects:
        open, slot = effect.open, effect.slot
        if open not in opens:
            opens[open] = OpenDocument(Draft(open.draft.document), open.data, open.doc)
            slots.update(zip(open.draft.slots, opens[open].draft.slots, strict=False))
        copy = slots.setdefault(slot, Slot(slot.section, None, None)) if slot else None
        plan.apply([replace(effect, open=opens[open], slot=copy)])
    return plan
