"""The routes that write. The source and the author are always the token's."""

from fastapi import Response

from brain import Change, Consolidated, Job, Observed
from brain.markdown.operations import from_json
from brain.server.api import bodies
from brain.server.api.schemas import shape
from brain.server.auth import Calling, Committing, token_router
from brain.server.replies import reply

router = token_router("/v1")


@router.post("/observations", response_model=shape(Observed))
def observe(caller: Calling, body: bodies.ObserveRequest) -> Response:
    """Put observations in the journal, all or none. They are on disk and recallable on return."""
    return reply(caller.memory.observe_many([caller.observation(given.model_dump()) for given in body.observations]))


@router.post("/edits", response_model=shape(Change))
def edit(caller: Committing, body: bodies.EditRequest) -> Response:
    """Apply all the operations in one commit, or propose them all."""
    operations, token = map(from_json, body.model_dump()["operations"]), caller.token
    return reply(caller.memory.edit(operations, token.source, caller.evidence(body.evidence), token.name, body.reason))


@router.post("/jobs", response_model=shape(Job))
def log_job(caller: Committing, body: bodies.JobRequest) -> Response:
    """Add a job to the history. Needs a record or human token."""
    caller.need("log a job", "record", "human")
    return reply(caller.memory.log_job(**body.model_dump()))


@router.post("/feedback", status_code=204)
def feedback(caller: Calling, body: bodies.FeedbackRequest) -> None:
    """Say what came of a digest or a lookup. Not for an untrusted token, as feedback can switch recall off."""
    caller.need("give feedback", "human", "record", "agent")
    if body.cross_user:
        caller.need("confirm a recall across users", "human")
    caller.memory.feedback(**body.model_dump())


@router.post("/proposals/{id}/approve", response_model=shape(Change))
def approve(caller: Committing, id: str) -> Response:
    """Apply a proposal. Needs a human token."""
    caller.need("approve", "human")
    return reply(caller.memory.approve(id, caller.token.name))


@router.post("/proposals/{id}/reject", response_model=shape(Change))
def reject(caller: Committing, id: str, body: bodies.RejectRequest | None = None) -> Response:
    """Close a proposal. Needs a human token."""
    caller.need("reject", "human")
    return reply(caller.memory.reject(id, caller.token.name, body.reason if body else ""))


@router.post("/dismiss", response_model=shape(Change))
def dismiss(caller: Committing, body: bodies.DismissRequest) -> Response:
    """Take messages out of the inbox. Needs a human token."""
    caller.need("dismiss", "human")
    return reply(caller.memory.dismiss(body.ids, caller.token.name))


@router.post("/undo", response_model=shape(Change))
def undo(caller: Committing, body: bodies.UndoRequest) -> Response:
    """Take a commit back with a new one. Needs an owner token, since a commit may touch anybody's lines."""
    caller.need_owner("undo")
    return reply(caller.memory.undo(body.commit, caller.token.name, body.reason))


@router.post("/consolidate", response_model=shape(Consolidated))
def consolidate(caller: Committing, body: bodies.ConsolidateRequest | None = None) -> Response:
    """Turn pending facts and records into lines; with `since`, give a model the inbox too. Needs an owner token."""
    caller.need_owner("consolidate")
    return reply(caller.memory.consolidate(**(body or bodies.ConsolidateRequest()).model_dump()))
