"""Proposals, the riskiest first."""

from dataclasses import replace

from fastapi import Response

from brain.errors import BrainError, Conflict, NotFound
from brain.markdown.operations import Add, Replace
from brain.server.web.frame import Visit
from brain.server.web.requests import page
from brain.server.web.wording import sentence
from brain.store.proposals import Proposal
from brain.text.normalize import count
from brain.workspace import read_view

# By a word of the gate's reasons.
_RISKS = {
    "high": ("money", "ban", "untrusted", "removes", "who may see", "check"),
    "medium": ("person", "pinned", "answer"),
}
_SHOWN = 100
_DONE = {"approve": "Approved", "reject": "Rejected", "amend": "Saved your wording of"}


def _risk(proposal: Proposal) -> str:
    reasons = " ".join(proposal.reasons)
    return next((risk for risk, words in _RISKS.items() if any(word in reasons for word in words)), "low")


def _can_amend(proposal: Proposal) -> bool:
    return len(proposal.targets) == len(proposal.operations) == 1 and isinstance(proposal.operations[0], Add | Replace)


@page("GET", "/review")
def review(visit: Visit) -> Response:
    proposals = sorted(visit.workspace.proposals(), key=lambda p: (p.stale, [*_RISKS, "low"].index(_risk(p))))
    cards = [
        {
            "proposal": proposal,
            "risk": _risk(proposal),
            "masked": not visit.reveal and any(target.sensitivity == "sensitive" for target in proposal.targets),
            "can_amend": _can_amend(proposal),
            "evidence": read_view(
                visit.shown, lambda view, ids: list(filter(None, map(view.observations.get, ids))), proposal.evidence
            ),
        }
        for proposal in proposals[:_SHOWN]
    ]
    return visit.render("review", cards=cards, more=len(proposals[_SHOWN:]))


@page("POST", "/review")
def answer(visit: Visit) -> Response:
    action, _, one = visit.text("action").partition(" ")
    ids = [one] if one else [id for id in visit.form.getlist("chosen") if isinstance(id, str)]
    if action not in _DONE:
        raise BrainError("that form is incomplete", "go back and choose an answer")
    done = 0
    for id in ids:
        try:
            _settle(visit, action, id)
            done += 1
        except (Conflict, NotFound) as error:
            if action == "amend":
                raise
            visit.tell(sentence(error.message), "warn")
    if done:
        visit.tell(f"{_DONE[action]} {count(done, 'proposal')}.")
    elif not ids:
        visit.tell("Select some proposals first.", "warn")
    return visit.go("/review")


def _settle(visit: Visit, action: str, id: str) -> None:
    workspace, author = visit.workspace, visit.visitor.name
    proposal = (
        next((proposal for proposal in workspace.proposals() if proposal.id == id), None) if action == "amend" else None
    )
    if proposal and _can_amend(proposal) and not proposal.stale and visit.text("text") != proposal.targets[0].after:
        operation = proposal.operations[0]
        assert isinstance(operation, Add | Replace)
        workspace.edit([replace(operation, text=visit.text("text"))], "human", author=author, reason=f"Amends {id}.")
        workspace.reject(id, author, "It was amended.")
    elif action == "reject":
        workspace.reject(id, author)
    else:
        workspace.approve(id, author)
