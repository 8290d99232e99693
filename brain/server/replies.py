"""Results and errors as JSON."""

import logging
import os
import re
import sqlite3
from collections.abc import Mapping

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from brain import config
from brain.errors import BrainError, Busy, Conflict, NotFound
from brain.json_values import as_json
from brain.store.git import GitFailed

_log = logging.getLogger("brain")
_SEE_LOG = "the server's log has the details"
_STATUS = {NotFound: 404, Conflict: 409}
_MAX_FAULTS = 3
_THE_TOKENS = ("source", "author", "user", "sensitivities")
_CLAIM_HINT = "the token fixes the source, author, user and sensitivities; `brain token create` makes another"
_SCHEMA_HINT = "send `Content-Type: application/json`, and a body as /openapi.json describes"


class Error(BaseModel):
    """What went wrong, and what to do next."""

    message: str
    hint: str


class Refusal(Exception):
    """An error reply that the server itself decides on, with its HTTP status."""

    def __init__(self, status: int, message: str, hint: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.message, self.hint, self.headers = status, message, hint, headers


def reply(result: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return json_reply(as_json(result), status, headers)


def json_reply(body: bytes, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    fixed = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(body, status, {**fixed, **(headers or {})}, "application/json")


def refusal_for(request: Request, error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case RequestValidationError():
            faults = [f"{'.'.join(map(str, f['loc']))[:100]}: {f['msg'][:200]}" for f in error.errors()[:_MAX_FAULTS]]
            is_claim = any(f["type"] == "extra_forbidden" and f["loc"][-1] in _THE_TOKENS for f in error.errors())
            return Refusal(422, "; ".join(faults), _CLAIM_HINT if is_claim else _SCHEMA_HINT)
        case HTTPException():
            return Refusal(error.status_code, error.detail.lower(), "/openapi.json describes the API", error.headers)
        case Busy():
            # Its own words may name a lock file.
            _log.warning("%s", error)
            return Refusal(503, "the workspace is busy", "try again in a moment", {"Retry-After": "1"})
        case BrainError() if not _is_the_servers(error, str(request.app.state.tenants.path)):
            return Refusal(_STATUS.get(type(error), 400), str(error), error.hint)
        case BrainError():
            _log.error("%s (%s)", error, error.hint)
            return Refusal(500, "the workspace cannot be read or written", _SEE_LOG)
    return Refusal(500, "the server failed", _SEE_LOG)


def _is_the_servers(error: BrainError, served: str) -> bool:
    """A fault of the disk, git or the settings. The caller can do nothing about it, and its words hold paths."""
    return (
        isinstance(error, GitFailed)
        or isinstance(error.__cause__, OSError | sqlite3.Error)
        or error.path == config.FILE
        or os.path.isabs(error.path or "")
        or bool(re.search(rf"(?<!\w){re.escape(served)}(?![\w-])", f"{error} {error.hint}"))
    )
