"""Which model a job uses: the caller's, else that of `brain.toml`, else none."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from brain.config import Config
from brain.errors import BrainError
from brain.model.client import Model


def chosen(
    config: Config, model: str | Literal[False] | None, base_url: str | None, api_key: str | None
) -> Callable[[], Model] | None:
    """A function that connects, so that a job with nothing to ask does not load the SDK. `False` means no model."""
    if model is False:
        return None
    if name := model or config.model:
        return partial(Model, name, base_url or config.base_url, api_key)
    if base_url or api_key:
        raise BrainError("no model is named", "pass one, or run `brain config set model.name NAME`")
    return None
