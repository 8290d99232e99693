"""Convert the SDK's exceptions to errors that say what to do next."""

import re

from brain.errors import BrainError

KEY_HINT = "set ANTHROPIC_API_KEY; if the key is for another endpoint, set ANTHROPIC_BASE_URL to that endpoint too"
ENDPOINT_HINT = "check that the server is running, and that model.base_url is its address without /v1"
_SIZE_HINT = "send less at once, or use a model with a larger context"
_LATER_HINT = "try again in a while"
_STATUS_HINTS = {
    400: "check that the server speaks the Messages API, with tools",
    401: KEY_HINT,
    402: "check the account's billing",
    403: "check that the key may use this model",
    404: "check model.name, and that model.base_url has no /v1 at its end",
}
# No status code says this. The words are those of the hosted API, llama.cpp and vLLM.
_TOO_LONG = re.compile(r"prompt is too long|context (?:size|length|window|limit)", re.IGNORECASE)


class ModelError(BrainError):
    """The model could not be reached, or did not answer with a message."""


class TooLong(ModelError):
    """The request does not fit in the model's context."""


def explain(error: Exception, endpoint: str) -> ModelError:
    """Describe a failed call to `endpoint`."""
    import anthropic

    if isinstance(error, anthropic.APIStatusError):
        message = f"{endpoint} answered {error.status_code}: {_complaint(error.body)}"
        if error.status_code == 413 or (error.status_code == 400 and _TOO_LONG.search(message)):
            return TooLong(message, _SIZE_HINT)
        return ModelError(message, _STATUS_HINTS.get(error.status_code, _LATER_HINT))
    if isinstance(error, anthropic.APITimeoutError):
        return ModelError(f"{endpoint} did not answer in time", _LATER_HINT)
    if isinstance(error, anthropic.APIConnectionError):
        return ModelError(f"I can't reach {endpoint}", ENDPOINT_HINT)
    hint = KEY_HINT if isinstance(error, anthropic.CredentialsError) else ""
    return ModelError(f"the call to {endpoint} failed: {error}", hint)


def broken_off(endpoint: str, body: object) -> ModelError:
    """Describe a stream that ended before its message did."""
    return ModelError(f"{endpoint} broke off its reply: {_complaint(body)}", _LATER_HINT)


def _complaint(body: object) -> str:
    error = body.get("error") if isinstance(body, dict) else None
    message = error.get("message") if isinstance(error, dict) else body
    # A proxy may answer with a whole web page.
    return " ".join(str(message or "no reason given").split())[:300]
