"""Proposals, the riskiest first."""

from collections.abc import Sequence
from contextlib import suppress

from fastapi import Response

from brain.config import Config
from brain.editing.amending import AMENDS, amendment, can_amend
from brain.editing.dry_run import answers_after_yes
from brain.editing.edit import Change
from brain.errors import BrainError, Conflict, NotFound
from brain.index.view import View
from brain.markdown.operations import Operation
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.server.web.faults import explain, is_technical
from brain.server.web.frame import Visit, url
from brain.server.web.replacing import ask_before_replacing
from brain.server.web.requests import page
from brain.server.web.unclear import warn_if_unclear
from brain.server.web.wording import words_of
from brain.store.proposals import Proposal, Target
from brain.text.normalize import count, plain
from brain.workspace import read_view

# By a word of the gate's reasons.
_RISKS = {
    "high": ("money", "ban", "untrusted", "removes", "who may see", "check"),
    "medium": ("person", "pinned", "answer"),
}
_SHOWN = 100
_DONE = {"approve": "Approved", "reject": "Rejected"}


def _risk(config: Config, proposal: Proposal) -> str:
    """Rate a proposal by why it was held, and by the answers that it changes."""
    if proposal.answers and any(_kind(config, target) == SectionKind.APPROVAL for target in proposal.targets):
        return "high"
    reasons, least = " ".join(proposal.reasons), "medium" if proposal.answers else "low"
    return next((risk for risk, words in _RISKS.items() if any(word in reasons for word in words)), least)


def _kind(config: Config, target: Target) -> SectionKind:
    return config.section_kind(target.section)


@page("GET", "/review")
def review(visit: Visit) -> Response:
    config, order = visit.workspace.config, [*_RISKS, "low"]
    proposals = sorted(visit.workspace.proposals(), key=lambda p: (p.stale, order.index(_risk(config, p))))
    cards = [_card(visit, proposal) for proposal in proposals[:_SHOWN]]
    return visit.render("review", cards=cards, more=len(proposals[_SHOWN:]))


def _card(visit: Visit, proposal: Proposal) -> dict[str, object]:
    first = proposal.targets[0]
    kind = _kind(visit.workspace.config, first)
    rule_form = url("/rules/form", kind=kind.value, at=first.doc, proposal=proposal.id, reveal=visit.reveal and 1)
    # After a semicolon, a reason tells the machine how to do better.
    reasons = (reason.partition("; ")[0] for reason in proposal.reasons)
    return {
        "proposal": proposal,
        "risk": _risk(visit.workspace.config, proposal),
        "reasons": [reason for reason in reasons if not is_technical(reason)] or ["it could not be checked"],
        "masked": not visit.reveal and any(target.sensitivity == "sensitive" for target in proposal.targets),
        "wording": words_of(first.after or "") if can_amend(proposal) and not proposal.stale else None,
        "rule_form": rule_form if kind in RULE_KINDS else None,
        "answers": read_view(visit.workspace, answers_after_yes, proposal),
        "evidence": read_view(
            visit.shown, lambda view, ids: list(filter(None, map(view.observations.get, ids))), proposal.evidence
        ),
    }


@page("POST", "/review")
def answer(visit: Visit) -> Response:
    action, _, one = visit.text("action").partition(" ")
    ids = [one] if one else [id for id in visit.form.getlist("chosen") if isinstance(id, str)]
    if action == "amend":
        return _amend(visit, open_proposal(visit, one))
    if action not in _DONE:
        raise BrainError("that form is incomplete", "go back and choose an answer")
    done = 0
    for id in ids:
        try:
            (visit.workspace.approve if action == "approve" else visit.workspace.reject)(id, visit.visitor.name)
            done += 1
        except (Conflict, NotFound) as error:
            visit.tell(explain(error), "warn")
    if done:
        visit.tell(f"{_DONE[action]} {count(done, 'proposal')}.")
    elif not ids:
        visit.tell("Select some proposals first.", "warn")
    return visit.go("/review")


def _amend(visit: Visit, proposal: Proposal) -> Response:
    if not (text := visit.text("text")).strip():
        raise BrainError("the box is empty", "to keep nothing of a proposal, reject it")
    operations = read_view(visit.workspace, amendment, proposal, text)
    if warning := warn_if_unclear(visit, operations, "/review", proposal=proposal.id):
        return warning
    if plain(text) == plain(words_of(proposal.targets[0].after or "")):
        visit.tell_of(visit.workspace.approve(proposal.id, visit.visitor.name), "Approved as it was proposed.")
        return visit.go("/review")
    if isinstance(agreed := ask_before_replacing(visit, operations, "/review"), Response):
        return agreed
    visit.tell_of(save_amended(visit, proposal, agreed.operations), "Saved your wording.")
    return visit.go("/review")


def open_proposal(visit: Visit, id: str) -> Proposal:
    found = next((proposal for proposal in read_view(visit.workspace, View.proposals) if proposal.id == id), None)
    if found is None:
        raise NotFound("that proposal is not open", kind="no_proposal")
    return found


def save_amended(visit: Visit, proposal: Proposal, operations: Sequence[Operation]) -> Change:
    """Make a person's edit in place of a proposal, and close that."""
    workspace, author = visit.workspace, visit.visitor.name
    change = workspace.edit(operations, "human", author=author, reason=AMENDS.format(proposal.id))
    # A question that the edit raised may have taken its place.
    with suppress(NotFound):
        workspace.reject(proposal.id, author, "It was amended.")
    return change
