"""Summarise a workspace, at a cost that does not grow with its size."""

from dataclasses import dataclass

from brain.errors import Problem
from brain.index.listing import Listing
from brain.index.view import View
from brain.maintenance.lint import lint
from brain.store.kill_switches import Trip, trips

BRANCHES = 40
_CHILDREN = 12
_NODES = 160
# In a larger workspace only the faults met while indexing are listed, until a person asks for the rest.
_LINTED_DOCUMENTS = 300


@dataclass(frozen=True)
class Branch:
    """A document with its children. `has_more` says that it has children beyond those given."""

    listing: Listing
    children: "tuple[Branch, ...]"
    has_more: bool


@dataclass(frozen=True)
class Overview:
    documents: int
    problems: tuple[Problem, ...]
    is_linted: bool
    trips: tuple[Trip, ...]


def tree(view: View, under: str | None, start: int) -> tuple[list[Branch], bool]:
    """One page of the documents under one, or of those under none, as deep as fits; and whether more follow."""
    found = view.names.children_by_name(under, BRANCHES + 1, start)
    branches = [_branch(view, listing, 0) for listing in found[:BRANCHES]]
    for depth in (1, 2):
        deeper, room = [], _NODES
        for listing in found[:BRANCHES]:
            deeper.append(_branch(view, listing, depth))
            if (room := room - _size(deeper[-1])) < 0:
                return branches, len(found) > BRANCHES
        branches = deeper
    return branches, len(found) > BRANCHES


def _size(branch: Branch) -> int:
    return 1 + sum(map(_size, branch.children))


def _branch(view: View, listing: Listing, depth: int) -> Branch:
    children = view.names.children_by_name(listing.id, _CHILDREN + 1) if depth else view.names.children(listing.id, 1)
    shown = tuple(_branch(view, child, depth - 1) for child in children[:_CHILDREN]) if depth else ()
    return Branch(listing, shown, len(children) > len(shown))


def overview(view: View, lint_all: bool) -> Overview:
    documents = view.names.count()
    is_linted = lint_all or documents <= _LINTED_DOCUMENTS
    problems = tuple(lint(view) if is_linted else view.problems())
    return Overview(documents, problems, is_linted, tuple(trips(view.index.root)))
