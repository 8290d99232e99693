"""What the loop must know of a view beyond its public methods."""

from collections.abc import Sequence
from datetime import date

from brain.consolidation import start
from brain.consolidation.run import Consolidated
from brain.index.view import View
from brain.quality.kill_criteria import enforce_daily
from brain.recall.items import Item
from brain.workspace import Workspace, current_time, owners_handle, read_view


def consolidate_facts(workspace: Workspace) -> tuple[Consolidated, bool]:
    """Consolidate up to the first call to a model, and say whether messages wait for one."""
    enforce_daily(owners_handle(workspace))
    report = start.consolidate(owners_handle(workspace), stop=lambda: True)
    return report, read_view(workspace, lambda view: any(o.kind == "message" for o in view.observations.pending()))


def today(workspace: Workspace) -> date:
    return current_time(workspace).astimezone(workspace.config.zone).date()


def sensitive_among(view: Workspace, items: Sequence[Item]) -> set[str]:
    """The ids of those that a view without sensitive lines would not have been given, for whatever reason."""
    return read_view(view, _hidden, items)


def _hidden(view: View, items: Sequence[Item]) -> set[str]:
    narrow = view.narrowed()
    shown = {item.id for item in items if (narrow.entry if item.doc else narrow.observations.get)(item.id)}
    return {item.id for item in items} - shown if view.allows("sensitive", None) else set()
