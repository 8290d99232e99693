"""Memory for AI agents, kept as sectioned markdown in git."""

from brain.audit.changes import EntryChange
from brain.audit.doctor import Checkup
from brain.audit.erasing import Erased
from brain.audit.history import Revision
from brain.audit.stats import Stats
from brain.audit.why import Blame, Why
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
from brain.importers.jobs.report import Imported, Skipped
from brain.index.names import Listing
from brain.loader.digest import Digest, Explanation
from brain.loader.items import Item
from brain.loader.packing import Budget
from brain.store.observation import Observation
from brain.store.proposals import Proposal
from brain.workspace import Workspace

__all__ = [
    "Add",
    "Approval",
    "Blame",
    "BrainError",
    "Budget",
    "Busy",
    "Change",
    "Checkup",
    "Citation",
    "Conflict",
    "Consolidated",
    "Create",
    "Digest",
    "Document",
    "Entry",
    "EntryChange",
    "Erased",
    "Explanation",
    "Imported",
    "Item",
    "Job",
    "Listing",
    "Merge",
    "NotFound",
    "Observation",
    "Observed",
    "Problem",
    "Proposal",
    "Remove",
    "Rename",
    "Replace",
    "Revision",
    "Route",
    "RuleLine",
    "SetField",
    "Skipped",
    "Stats",
    "Vendor",
    "Why",
    "Workspace",
]
