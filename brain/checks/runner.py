"""Asking a view the questions of `checks.yaml`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, get_args

from brain.errors import BrainError, Problem
from brain.index.view import View
from brain.recall.budget import Budget
from brain.recall.digest import Request, compose
from brain.rules.approval import Approval, approval
from brain.rules.route import Basis, Route, route
from brain.rules.vendors import Vendors
from brain.store import files
from brain.text.normalize import plain

if TYPE_CHECKING:
    from brain.checks.file import Check

FILE = "checks.yaml"


@dataclass(frozen=True)
class Checked:
    """One check, and the answer that it got. `line` is its place in `checks.yaml`."""

    name: str
    passed: bool
    detail: str
    line: int
    # The ids of the entries and observations that decided it.
    _provenance: tuple[str, ...] = field(default=(), repr=False)


def read_checks(view: View) -> tuple[list[Check], list[Problem]]:
    """Today's file, even for a view of the past."""
    data = files.read(view.index.git.root / FILE)
    if not data:
        return [], []
    # Importing YAML takes longer than an edit, and most workspaces have no checks.
    from brain.checks.file import parse_checks

    return parse_checks(data)


def sound_checks(view: View) -> list[Check]:
    """Every check, or an error: one that was passed over would look like one that passed."""
    checks, problems = read_checks(view)
    if problems:
        raise BrainError(problems[0].message, problems[0].hint, FILE, problems[0].line)
    return checks


def run_checks(view: View) -> list[Checked]:
    view.index.rescan()
    return [ask(view, check) for check in sound_checks(view)]


def ask(view: View, check: Check, written_only: bool = False) -> Checked:
    """With `written_only`, an observation may hold what a digest must lack, as long as no entry does."""
    reader = (view.as_owner().narrowed(check.user) if check.kind == "digest" else view.as_owner()).unrecorded()
    try:
        if check.kind == "digest":
            return _digest(reader, check, written_only)
        return _route(reader, check) if check.kind == "route" else _approval(reader, check)
    except BrainError as error:
        return Checked(check.name, False, str(error), check.line)


def _route(view: View, check: Check) -> Checked:
    answer = route(view, check.subject, check.at, check.when, check.on, ())
    if check.expect in get_args(Basis):
        passed = answer.basis == check.expect
    else:
        passed = answer.choice is not None and answer.choice._key == Vendors(view).called(check.expect)._key
    return _decided(check, passed, answer)


def _approval(view: View, check: Check) -> Checked:
    answer = approval(view, check.subject, check.at, check.amount, check.emergency, check.on)
    return _decided(check, answer.answer == check.expect, answer)


def _decided(check: Check, passed: bool, answer: Route | Approval) -> Checked:
    detail = answer.summary if passed else f"Expected {check.expect}. {answer.summary}"
    detail += "".join(f" ({citation.path}:{citation.line})" for citation in answer.because[:1])
    return Checked(check.name, passed, detail, check.line, tuple(citation.id for citation in answer.because))


def _digest(view: View, check: Check, written_only: bool) -> Checked:
    for name in check.about:
        view.names.resolve(name)  # A digest only warns of a misspelt name, and `lacks` would then pass for ever.
    items = compose(view, Request(check.subject, check.about, Budget(check.budget or view.config.budget))).items
    holders = {
        text: [item for item in items if plain(text).casefold() in plain(item.text).casefold()]
        for text in (*check.has, *check.lacks)
    }
    faults = [f"The digest lacks {text!r}." for text in check.has if not holders[text]]
    for text in check.lacks:
        for item in [item for item in holders[text] if item.doc or not written_only][:1]:
            place = f"{item.doc}.md:{item.line}" if item.doc else f"observation {item.id}"
            faults.append(f"The digest has {text!r} ({place}).")
    provenance = tuple(item.id for found in holders.values() for item in found)
    return Checked(check.name, not faults, " ".join(faults) or "The digest is as expected.", check.line, provenance)
