"""Memory for AI agents, kept as sectioned markdown in git."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brain.checks.runner import Checked
    from brain.consolidation.pruning import Pruned
    from brain.consolidation.run import Consolidated
    from brain.editing.edit import Change
    from brain.editing.observing import Observed
    from brain.erase.report import Erased
    from brain.errors import BrainError, Busy, Conflict, NotFound, Problem
    from brain.history.changes import EntryChange
    from brain.history.inspection import Inspected
    from brain.history.revisions import Revision
    from brain.history.why import Blame, Why
    from brain.importers.report import Imported, Skipped
    from brain.index.names import Listing
    from brain.maintenance.doctor import Checkup
    from brain.maintenance.stats import Stats
    from brain.markdown.model import Document, Entry
    from brain.markdown.operations import Add, Create, Merge, Remove, Rename, Replace, SetField
    from brain.quality.bisect import Culprit
    from brain.quality.drift import Week
    from brain.quality.feedback import GivenLine, Receipt
    from brain.quality.health import Health
    from brain.quality.kill_criteria import Criterion
    from brain.quality.margin import Margin
    from brain.quality.sweep.run import Finding, Swept
    from brain.recall.budget import Budget
    from brain.recall.digest import Digest, Explanation
    from brain.recall.items import Item
    from brain.rules.approval import Approval
    from brain.rules.job_history import Job
    from brain.rules.listing import RuleLine
    from brain.rules.lookup import Citation
    from brain.rules.route import Route
    from brain.rules.vendors import Vendor
    from brain.store.observation import Observation
    from brain.store.proposals import Proposal
    from brain.sync.run import Synced
    from brain.workspace import Workspace

__all__ = [
    "Add",
    "Approval",
    "Blame",
    "BrainError",
    "Budget",
    "Busy",
    "Change",
    "Checked",
    "Checkup",
    "Citation",
    "Conflict",
    "Consolidated",
    "Create",
    "Criterion",
    "Culprit",
    "Digest",
    "Document",
    "Entry",
    "EntryChange",
    "Erased",
    "Explanation",
    "Finding",
    "GivenLine",
    "Health",
    "Imported",
    "Inspected",
    "Item",
    "Job",
    "Listing",
    "Margin",
    "Merge",
    "NotFound",
    "Observation",
    "Observed",
    "Problem",
    "Proposal",
    "Pruned",
    "Receipt",
    "Remove",
    "Rename",
    "Replace",
    "Revision",
    "Route",
    "RuleLine",
    "SetField",
    "Skipped",
    "Stats",
    "Swept",
    "Synced",
    "Vendor",
    "Week",
    "Why",
    "Workspace",
]

# Each name is imported when it is first used, so that a process loads only the layers that it needs.
_MODULES = {
    "history.changes": ("EntryChange",),
    "maintenance.doctor": ("Checkup",),
    "erase.report": ("Erased",),
    "history.revisions": ("Revision",),
    "history.inspection": ("Inspected",),
    "maintenance.stats": ("Stats",),
    "history.why": ("Blame", "Why"),
    "consolidation.pruning": ("Pruned",),
    "consolidation.run": ("Consolidated",),
    "rules.lookup": ("Citation",),
    "rules.approval": ("Approval",),
    "rules.job_history": ("Job",),
    "rules.listing": ("RuleLine",),
    "rules.route": ("Route",),
    "rules.vendors": ("Vendor",),
    "markdown.model": ("Document", "Entry"),
    "markdown.operations": ("Add", "Create", "Merge", "Remove", "Rename", "Replace", "SetField"),
    "editing.edit": ("Change",),
    "editing.observing": ("Observed",),
    "errors": ("BrainError", "Busy", "Conflict", "NotFound", "Problem"),
    "importers.report": ("Imported", "Skipped"),
    "index.names": ("Listing",),
    "checks.runner": ("Checked",),
    "recall.digest": ("Digest", "Explanation"),
    "recall.items": ("Item",),
    "recall.budget": ("Budget",),
    "quality.kill_criteria": ("Criterion",),
    "quality.drift": ("Week",),
    "quality.feedback": ("GivenLine", "Receipt"),
    "quality.health": ("Health",),
    "quality.margin": ("Margin",),
    "quality.bisect": ("Culprit",),
    "quality.sweep.run": ("Finding", "Swept"),
    "store.observation": ("Observation",),
    "store.proposals": ("Proposal",),
    "sync.run": ("Synced",),
    "workspace": ("Workspace",),
}

# Hidden from type checkers, which would take any misspelt name for valid.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"brain.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'brain' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
