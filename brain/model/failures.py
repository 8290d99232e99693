"""Convert a back end's failures to errors that say what to do next."""

import re
from types import ModuleType
from typing import NamedTuple

from brain.errors import BrainError

SIZE_HINT = "send less at once, or use a model with a larger context"
LATER_HINT = "try again in a while"
_CAP_HINT = "trying again will not help: raise the limit in the account's billing, or wait for the next month"
# No status code says this. The words are those of the hosted APIs, llama.cpp and vLLM.
_TOO_LONG = re.compile(r"prompt is too long|context[ _](?:size|length|window|limit)", re.IGNORECASE)
_SPEND_LIMIT = re.compile(r"enforced_spend_limit_reached|insufficient_quota")
_PASSING = ("overloaded_error", "api_error", "rate_limit_error", "server_error", "unavailable_error")


class ModelError(BrainError):
    """The model could not be reached, or did not answer with a message."""

    kind = "model"


class TooLong(ModelError):
    """The request does not fit in the model's context."""


class Overloaded(ModelError):
    """A stream broke off for a reason that passes, so the request may be sent again."""


class Api(NamedTuple):
    """An HTTP API, as hints speak of it. `prefix` begins its SDK's environment variables."""

    title: str
    prefix: str
    address: str

    @property
    def key_hint(self) -> str:
        key, url = f"{self.prefix}_API_KEY", f"{self.prefix}_BASE_URL"
        return f"set {key}; if the key is for another endpoint, set {url} to that endpoint too"

    @property
    def endpoint_hint(self) -> str:
        return f"check that the server is running, and that model.base_url is {self.address}"


def is_spend_limit(body: object) -> bool:
    """Whether an error is about a cap on spending, which comes with the same status as a rate limit."""
    return bool(_SPEND_LIMIT.search(str(body)))


def is_too_long(body: object) -> bool:
    return bool(_TOO_LONG.search(str(body)))


def explain(error: Exception, sdk: ModuleType, api: Api, endpoint: str) -> ModelError:
    """Describe a failed call to `endpoint`. The two SDKs give their exceptions the same names."""
    if isinstance(error, sdk.APIStatusError):
        return _for_status(error.status_code, error.body, api, endpoint)
    if isinstance(error, sdk.APITimeoutError):
        return ModelError(f"{endpoint} did not answer in time", LATER_HINT)
    if isinstance(error, sdk.APIConnectionError):
        return ModelError(f"I can't reach {endpoint}", api.endpoint_hint)
    hint = api.key_hint if isinstance(error, getattr(sdk, "CredentialsError", ())) else ""
    return ModelError(f"the call to {endpoint} failed: {error}", hint)


def broken_off(endpoint: str, body: object) -> ModelError:
    """Describe a stream that ended before its message did."""
    message = f"{endpoint} broke off its reply: {complaint(body)}"
    if is_spend_limit(body):
        return _spend_limit(message)
    error = body.get("error") if isinstance(body, dict) else None
    if error and is_too_long(error):
        return TooLong(message, SIZE_HINT)
    is_passing = isinstance(error, dict) and error.get("type") in _PASSING
    return (Overloaded if is_passing else ModelError)(message, LATER_HINT)


def _spend_limit(message: str) -> ModelError:
    return ModelError(f"the account has reached its monthly spending limit; {message}", _CAP_HINT)


def complaint(body: object) -> str:
    """The reason in an error's body, on one short line."""
    for key in ("error", "message"):
        body = body.get(key, body) if isinstance(body, dict) else body
    # A proxy may answer with a whole web page.
    return " ".join(str(body or "no reason given").split())[:300]


def _for_status(status: int, body: object, api: Api, endpoint: str) -> ModelError:
    message = f"{endpoint} answered {status}: {complaint(body)}"
    if is_spend_limit(body):
        return _spend_limit(message)
    if status == 413 or (status == 400 and is_too_long(body)):
        return TooLong(message, SIZE_HINT)
    hints = {
        400: f"check that the server speaks {api.title}, with tools",
        401: api.key_hint,
        402: "check the account's billing",
        403: "check that the key may use this model",
        404: f"check model.name, and that model.base_url is {api.address}",
        429: f"this is a rate limit: {LATER_HINT}",
    }
    return ModelError(message, hints.get(status, LATER_HINT))
