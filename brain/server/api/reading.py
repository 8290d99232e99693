"""The routes that read."""

from typing import Annotated

from fastapi import Query, Response

from brain import (
    Approval,
    Blame,
    Digest,
    Document,
    EntryChange,
    Item,
    Listing,
    Mention,
    Proposal,
    Revision,
    Route,
    Triage,
    Unread,
    Why,
)
from brain.server.api import bodies
from brain.server.api.schemas import shape
from brain.server.auth import Calling, token_router
from brain.server.replies import reply

router = token_router("/v1")
_Text = Annotated[str | None, Query(max_length=500)]
_Moment = Annotated[str | None, Query(max_length=64, description="A commit's id, a date or a time.")]
_Limit = Annotated[int, Query(ge=1, le=bodies.MAX_BATCH)]


@router.post("/digest", response_model=shape(Digest))
async def digest(caller: Calling, body: bodies.DigestRequest) -> Response:
    """The lines that matter to a query, as prompt text within a budget of tokens."""
    return await caller.read("digest", **body.model_dump(), sensitivities=caller.token.sensitivities)


@router.post("/search", response_model=shape(list[Item]))
async def search(caller: Calling, body: bodies.SearchRequest) -> Response:
    """The best entries and observations, best first."""
    return await caller.read("search", **body.model_dump(), sensitivities=caller.token.sensitivities)


@router.post("/mentions", response_model=shape(list[Mention]))
async def mentions(caller: Calling, body: bodies.MentionsRequest) -> Response:
    """The documents that a text refers to, in its order."""
    return await caller.read("mentions", text=body.text)


@router.post("/triage", response_model=shape(Triage))
async def triage(caller: Calling, body: bodies.TriageRequest) -> Response:
    """A work order's place, trade, vendor, approval and digest."""
    return await caller.read("triage", **body.model_dump())


@router.post("/route", response_model=shape(Route))
async def route(caller: Calling, body: bodies.RouteRequest) -> Response:
    """Which vendor to send for a topic at a place."""
    return await caller.read("route", **body.model_dump())


@router.post("/approval", response_model=shape(Approval))
async def approval(caller: Calling, body: bodies.ApprovalRequest) -> Response:
    """Whether to ask before spending an amount."""
    return await caller.read("approval", **body.model_dump())


@router.get("/documents", response_model=shape(list[Listing]))
def documents(caller: Calling, type: _Text = None) -> Response:
    """The documents, by id."""
    return reply(caller.memory.documents(type))


@router.get("/documents/{doc:path}", response_model=shape(Document))
async def read(caller: Calling, doc: str) -> Response:
    """A document by id, name, alias or ref."""
    return await caller.read("read", doc=doc)


@router.get("/proposals", response_model=shape(list[Proposal]))
def proposals(caller: Calling) -> Response:
    """The machine edits that wait for a person, oldest first."""
    return reply(caller.memory.proposals())


@router.get("/inbox", response_model=shape(list[Unread]))
def inbox(caller: Calling, limit: _Limit = 200) -> Response:
    """The trusted messages that no model or person has read, newest first."""
    return reply(caller.memory.inbox(limit))


@router.get("/log", response_model=shape(list[Revision]))
def log(
    caller: Calling,
    doc: _Text = None,
    author: _Text = None,
    origin: _Text = None,
    since: _Text = None,
    until: _Text = None,
    limit: _Limit = 50,
    commit: Annotated[str | None, Query(max_length=64, description="Only this commit.")] = None,
    start: Annotated[int, Query(ge=0, description="That commit's `next_start`, for its next page of changes.")] = 0,
) -> Response:
    """The commits, newest first, each with its changes to entries. One with a `next_start` has more changes."""
    return reply(caller.memory.log(doc, author, origin, since, until, limit, commit, start))


@router.get("/diff", response_model=shape(list[EntryChange]))
def diff(caller: Calling, since: _Moment = None, until: _Moment = None, doc: _Text = None) -> Response:
    """The entries that differ between two commits or times; by default the last commit and the files now."""
    return reply(caller.memory.diff(since, until, doc))


@router.get("/blame/{doc:path}", response_model=shape(list[Blame]))
def blame(caller: Calling, doc: str) -> Response:
    """Each entry of a document, with who wrote it and when."""
    return reply(caller.memory.blame(doc))


@router.get("/why/{id}", response_model=shape(Why))
def why(caller: Calling, id: str) -> Response:
    """Who wrote an entry, why, on what evidence and in place of what."""
    return reply(caller.memory.why(id))
