"""The bodies of HTTP requests. None has a source, an author or a user: those are the token's."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from brain.server.api.schemas import AnyOperation
from brain.store.commits import MAX_REASON_CHARS

MAX_BATCH = 1000
Name = Annotated[str, Field(max_length=500)]
Names = Annotated[list[Name], Field(max_length=100)]
Text = Annotated[str, Field(max_length=20_000)]
Amount = Annotated[float, Field(ge=0, le=1e12)] | Annotated[str, Field(max_length=40)]
Reason = Annotated[str, Field(max_length=MAX_REASON_CHARS)]
Time = Annotated[str, Field(max_length=40, description="A date or a time, in ISO 8601.", examples=["2026-03-01"])]


class Body(BaseModel):
    # A misspelt `sensitivity` would expose the text, and a `source` that was ignored would mislead.
    model_config = ConfigDict(extra="forbid", strict=True)


class _Recall(Body):
    query: Text = ""
    speaker: Name | None = None
    tags: Names = []
    since: Time | None = None
    until: Time | None = None
    kinds: Names = []


class DigestRequest(_Recall):
    about: Names = []
    budget: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    max_chars: Annotated[int, Field(ge=0, le=10_000_000)] | None = None
    max_items: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    per_kind: Annotated[dict[Name, Annotated[int, Field(ge=0, le=1_000_000)]], Field(max_length=10)] | None = None
    turn: Name | None = None
    session: Name | None = None


class SearchRequest(_Recall):
    query: Text
    k: Annotated[int, Field(ge=1, le=MAX_BATCH)] = 10


class _Lookup(Body):
    topic: Name
    at: Name | None = None
    on: Time | None = None


class RouteRequest(_Lookup):
    when: Names = []
    exclude: Names = []


class ApprovalRequest(_Lookup):
    amount: Amount | None = None
    emergency: bool = False


class MentionsRequest(Body):
    text: Text


class TriageRequest(Body):
    text: Text
    at: Name | None = None
    amount: Amount | None = None
    emergency: bool = False
    when: Names = []
    on: Time | None = None


class EditRequest(Body):
    operations: Annotated[list[AnyOperation], Field(min_length=1, max_length=MAX_BATCH)]
    evidence: Names = []
    reason: Reason = ""


class NewObservation(Body):
    text: Annotated[str, Field(min_length=1)]
    kind: Literal["message", "fact", "record", "event"] = "message"
    about: Name | None = None
    section: Name | None = None
    key: Name | None = None
    speaker: Name | None = None
    session: Name | None = None
    at: Time | None = None
    id: Annotated[str, Field(max_length=150, description="The same id twice is once.")] | None = None
    tags: Names = []
    sensitivity: Literal["public", "private", "sensitive"] | None = None


class ObserveRequest(Body):
    observations: Annotated[list[NewObservation], Field(min_length=1, max_length=MAX_BATCH)]


class JobRequest(Body):
    topic: Name
    at: Name
    vendor: Name
    id: Name | None = None
    on: Time | None = None
    asked: bool = False


class FeedbackRequest(Body):
    receipt: Name
    helpful: bool | None = True
    used: bool | None = None
    wrong: bool = False
    cross_user: bool = False


class RejectRequest(Body):
    reason: Reason = ""


class ConsolidateRequest(Body):
    dry_run: bool = False
    since: Time | None = None


class DismissRequest(Body):
    ids: Annotated[list[Name], Field(min_length=1, max_length=MAX_BATCH)]


class UndoRequest(Body):
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{4,64}$")]
    reason: Reason = ""
