"""What the loop must know of a view beyond its public methods."""

from collections.abc import Sequence
from datetime import date

from brain.consolidation import start
from brain.consolidation.run import Consolidated
from brain.index.snapshot import Snapshot
from brain.quality.kill_criteria import enforce_daily
from brain.recall.eligibility import HIDDEN, Eligibility
from brain.recall.items import Item
from brain.text.normalize import DEFAULT_SENSITIVITIES
from brain.workspace import Workspace


def is_view(workspace: Workspace) -> bool:
    return not workspace._access.every_user


def consolidate_facts(workspace: Workspace) -> tuple[Consolidated, bool]:
    """Consolidate up to the first call to a model, and say whether messages wait for one."""
    enforce_daily(workspace._handle)
    report = start.consolidate(workspace._handle, stop=lambda: True)
    return report, workspace._read(lambda snapshot: any(o.kind == "message" for o in snapshot.pending()))


def today(workspace: Workspace) -> date:
    return workspace._handle.now().astimezone(workspace.config.zone).date()


def sensitive_among(view: Workspace, items: Sequence[Item]) -> set[str]:
    """The ids of those that a view without sensitive lines would not have been given, for whatever reason."""
    return view._read(_hidden, items) if "sensitive" in view._access.sensitivities else set()


def _hidden(snapshot: Snapshot, items: Sequence[Item]) -> set[str]:
    narrow = snapshot.seen_by(snapshot.access.narrowed(None, DEFAULT_SENSITIVITIES))
    standing = Eligibility(narrow)
    found = {item.id: narrow.entry(item.id) if item.doc else narrow.observation(item.id) for item in items}
    return {id for id, source in found.items() if source is None or standing.objection(source) == HIDDEN}
