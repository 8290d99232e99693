"""Which model a job uses: the caller's, else that of `brain.toml`, else none."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from brain.config import Config
from brain.errors import BrainError
from brain.model import consent
from brain.model.backend import CLAUDE_CODE, split_name
from brain.model.client import Model
from brain.model.reply import Reply


def chosen(
    config: Config, model: str | Model | Literal[False] | None, base_url: str | None, api_key: str | None
) -> Callable[[], Model] | None:
    """A function that connects, so that a job with nothing to ask does not load the SDK. `False` means no model."""
    if model is False:
        return None
    if isinstance(model, Model):
        return partial(_Borrowed, model)
    if not isinstance(model, str | None):
        hint = "pass a model's name, or Model(name, client=client)"
        raise BrainError(f"I can't use {type(model).__name__} as a model", hint)
    if not (name := model or config.model):
        if base_url or api_key:
            raise BrainError("no model is named", "pass one, or run `brain config set model.name NAME`")
        return None
    if split_name(name)[0] == CLAUDE_CODE:
        # The address in brain.toml is left out: Claude Code would take its sign-in there.
        return partial(Model if model else _with_consent, name, base_url, api_key)
    return partial(Model, name, base_url or config.base_url, api_key)


def _with_consent(name: str, base_url: str | None, api_key: str | None) -> Model:
    consent.require()
    return Model(name, base_url, api_key)


class _Borrowed(Model):
    """The caller's model, which outlives the job."""

    def __init__(self, model: Model) -> None:
        self.name, self._model = model.name, model

    def reply(self, *arguments: Any, **options: Any) -> Reply:
        return self._model.reply(*arguments, **options)

    def close(self) -> None:
        """It is the caller's to close."""
