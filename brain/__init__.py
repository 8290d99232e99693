"""Memory for AI agents, kept as sectioned markdown in git."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brain.audit.changes import EntryChange
    from brain.audit.doctor import Checkup
    from brain.audit.erasing import Erased
    from brain.audit.history import Revision
    from brain.audit.inspection import Inspected
    from brain.audit.stats import Stats
    from brain.audit.why import Blame, Why
    from brain.consolidation.pruning import Pruned
    from brain.consolidation.run import Consolidated
    from brain.decisions.answers import Citation
    from brain.decisions.approvals import Approval
    from brain.decisions.history import Job
    from brain.decisions.listing import RuleLine
    from brain.decisions.routing import Route
    from brain.decisions.vendors import Vendor
    from brain.documents.model import Document, Entry
    from brain.documents.operations import Add, Create, Merge, Remove, Rename, Replace, SetField
    from brain.editing.edit import Change
    from brain.editing.observing import Observed
    from brain.errors import BrainError, Busy, Conflict, NotFound, Problem
    from brain.importers.report import Imported, Skipped
    from brain.index.names import Listing
    from brain.loader.checks import Checked
    from brain.loader.digest import Digest, Explanation
    from brain.loader.items import Item
    from brain.loader.packing import Budget
    from brain.monitor.bisect import Culprit
    from brain.monitor.criteria import Criterion
    from brain.monitor.drift import Week
    from brain.monitor.feedback import GivenLine, Receipt
    from brain.monitor.health import Health
    from brain.monitor.margin import Margin
    from brain.monitor.sweep import Finding, Swept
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
    "audit.changes": ("EntryChange",),
    "audit.doctor": ("Checkup",),
    "audit.erasing": ("Erased",),
    "audit.history": ("Revision",),
    "audit.inspection": ("Inspected",),
    "audit.stats": ("Stats",),
    "audit.why": ("Blame", "Why"),
    "consolidation.pruning": ("Pruned",),
    "consolidation.run": ("Consolidated",),
    "decisions.answers": ("Citation",),
    "decisions.approvals": ("Approval",),
    "decisions.history": ("Job",),
    "decisions.listing": ("RuleLine",),
    "decisions.routing": ("Route",),
    "decisions.vendors": ("Vendor",),
    "documents.model": ("Document", "Entry"),
    "documents.operations": ("Add", "Create", "Merge", "Remove", "Rename", "Replace", "SetField"),
    "editing.edit": ("Change",),
    "editing.observing": ("Observed",),
    "errors": ("BrainError", "Busy", "Conflict", "NotFound", "Problem"),
    "importers.report": ("Imported", "Skipped"),
    "index.names": ("Listing",),
    "loader.checks": ("Checked",),
    "loader.digest": ("Digest", "Explanation"),
    "loader.items": ("Item",),
    "loader.packing": ("Budget",),
    "monitor.criteria": ("Criterion",),
    "monitor.drift": ("Week",),
    "monitor.feedback": ("GivenLine", "Receipt"),
    "monitor.health": ("Health",),
    "monitor.margin": ("Margin",),
    "monitor.bisect": ("Culprit",),
    "monitor.sweep": ("Finding", "Swept"),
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
