"""Consolidate at the start of a conversation. No reply waits for the part that calls a model."""

import logging
import threading
from collections.abc import Callable
from functools import partial

from brain.config import Config
from brain.consolidation import start
from brain.consolidation.run import Consolidated
from brain.model import Model
from brain.model.backend import split_name
from brain.quality.kill_criteria import enforce_daily
from brain.text.normalize import count
from brain.workspace import Workspace, is_view, owners_handle, read_view

_log = logging.getLogger("brain")


class Consolidation:
    """The arguments are the agent's own. A key goes to no address but the one that it came with."""

    def __init__(
        self, workspace: Workspace, model: str | Model | None, base_url: str | None, api_key: str | None
    ) -> None:
        self._workspace = workspace
        self._model, self._base_url, self._api_key = model, base_url, api_key
        self._has_begun = is_view(workspace)
        self._later: Callable[[], Consolidated] | None = None
        self._thread: threading.Thread | None = None
        self._warnings: list[str] = []

    def before_turn(self) -> None:
        """The first time, commit all that needs no model."""
        if not self._has_begun:
            self._has_begun = True
            self._attempt(self._facts)

    def after_turn(self) -> list[str]:
        """Start on the messages that were waiting for a model, and return the warnings that are new."""
        new = [self._warnings.pop(0) for _ in range(len(self._warnings))]
        if self._later:
            self._thread = threading.Thread(target=self._attempt, args=(self._later,), daemon=True)
            self._later = None
            self._thread.start()
        return new

    def close(self) -> None:
        """Wait for the model. There is no turn left to carry a warning, so it is logged."""
        if self._thread and self._thread.is_alive():
            _log.info("finishing the consolidation of earlier messages")
            self._thread.join()
        while self._warnings:
            _log.warning("%s", self._warnings.pop(0))

    def _facts(self) -> Consolidated:
        config = self._workspace.config
        if not config.model:
            return self._workspace.consolidate()
        enforce_daily(handle := owners_handle(self._workspace))
        # Stop before the first call to a model.
        report = start.consolidate(handle, stop=lambda: True)
        if read_view(self._workspace, lambda view: any(o.kind == "message" for o in view.observations.pending())):
            model = self._model if self._needs_own_model(config) else None
            self._later = partial(
                self._workspace.consolidate, model=model, base_url=self._base_url, api_key=self._api_key
            )
        return report

    def _needs_own_model(self, config: Config) -> bool:
        """Whether the agent's client, address or key may not suit the model that brain.toml names."""
        if not isinstance(self._model, str):
            # A subclass plays a script, which is for the conversation alone.
            return type(self._model) is Model
        is_other_backend = split_name(self._model)[0] != split_name(config.model or "")[0]
        return self._base_url not in (None, config.base_url) or (
            is_other_backend and bool(self._base_url or self._api_key)
        )

    def _attempt(self, work: Callable[[], Consolidated]) -> None:
        try:
            # The problems themselves may be about another user's documents.
            if problems := work().problems:
                self._warnings.append(f"consolidation met {count(len(problems), 'problem')}: run `brain consolidate`")
        except Exception as error:
            self._warnings.append(f"memory was not consolidated: {error}")
