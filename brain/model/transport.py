"""What the two SDKs' connections share: which address gets this machine's credentials, and what is retried."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from brain.model.failures import Api, ModelError, broken_off, is_spend_limit

if TYPE_CHECKING:
    import httpx2

_LONGEST_WAIT_SECONDS = 60
_ACCOUNT_HEADERS = ("anthropic-workspace-id", "openai-organization", "openai-project")


def is_foreign(api: Api, base_url: str | None) -> bool:
    """Whether the address is another than the environment's.

    brain.toml arrives with a clone, so the address in it must not be able to collect this machine's key.
    """
    own = os.environ.get(f"{api.prefix}_BASE_URL", "")
    return bool(base_url and base_url.rstrip("/") != own.rstrip("/"))


def event_hooks(api: Api, foreign: bool) -> dict[str, list[Callable[..., Any]]]:
    return {"request": [partial(_drop_own_headers, api)] if foreign else [], "response": [_refuse_futile_retries]}


def origin(url: "httpx2.URL") -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


@contextmanager
def checking_address(base_url: str | None) -> Iterator[None]:
    import httpx2

    try:
        if base_url and urlsplit(base_url).scheme not in ("http", "https"):
            raise ValueError("it must start with http:// or https://")
        yield
    except (ValueError, httpx2.InvalidURL) as error:
        raise ModelError(f"I can't use the model's address: {error}", "write it like http://127.0.0.1:8080") from error


@contextmanager
def reading(api: Api, endpoint: str, sdk_error: type[Exception]) -> Iterator[None]:
    """Turn whatever goes wrong with a response's body into a `ModelError`."""
    import httpx2

    try:
        yield
    except (sdk_error, httpx2.HTTPError) as error:
        raise broken_off(endpoint, str(error)) from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"{endpoint} did not answer with a message", api.endpoint_hint) from error


def is_stream(response: "httpx2.Response") -> bool:
    return "text/event-stream" in response.headers.get("content-type", "")


def _drop_own_headers(api: Api, request: "httpx2.Request") -> None:
    # The SDKs add these even beside an explicit key, and a gateway's key is often among them.
    for line in os.environ.get(f"{api.prefix}_CUSTOM_HEADERS", "").split("\n"):
        name, _, value = (part.strip() for part in line.partition(":"))
        if name and value in request.headers.get(name, ""):
            request.headers.pop(name, None)
    for name in _ACCOUNT_HEADERS:
        request.headers.pop(name, None)


def _refuse_futile_retries(response: "httpx2.Response") -> None:
    # The SDK would sleep for as long as Retry-After says, in silence, while a person waits for the reply.
    wait = response.headers.get("retry-after", "")
    is_long = wait.isdecimal() and int(wait) > _LONGEST_WAIT_SECONDS
    if is_long or (response.status_code == 429 and is_spend_limit(response.read().decode(errors="replace"))):
        response.headers["x-should-retry"] = "false"
