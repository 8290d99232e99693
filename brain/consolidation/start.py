"""Start a consolidation, with a model or without."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Literal

from brain.consolidation import run
from brain.consolidation.run import Consolidated
from brain.editing.handle import Handle, plain_errors
from brain.errors import BrainError
from brain.index.access import OWNER
from brain.index.unread import unread
from brain.index.view import View
from brain.model import Model
from brain.model.choice import chosen
from brain.store.observation import Observation
from brain.text.normalize import count
from brain.times import parse_time


def consolidate(
    handle: Handle,
    dry_run: bool = False,
    model: str | Model | Literal[False] | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    stop: Callable[[], bool] = lambda: False,
    since: datetime | date | str | None = None,
) -> Consolidated:
    with plain_errors():
        connect = chosen(handle.index.config, model, base_url, api_key)
    backlog = [] if since is None else handle.read(OWNER, lambda view: _unread_since(view, since))
    if since is not None and not connect:
        hint = "name one with `brain config set model.name NAME`, or file them yourself with `brain inbox`"
        raise BrainError(f"no model is named to read {count(len(backlog), 'unread message')}", hint)
    if since is not None and dry_run:
        note = f"{count(len(backlog), 'unread message')} since {since} would go to the model."
        return Consolidated(len(backlog), 0, 0, 0, proposals=(), problems=(), warnings=(note,), diff="")
    if not connect:
        return handle.read(OWNER, run.preview) if dry_run else handle.write(OWNER, run.consolidate)
    from brain.consolidation.extraction.run import Extraction

    return Extraction(handle, connect, dry_run, stop, backlog).run()


def _unread_since(view: View, since: datetime | date | str) -> list[Observation]:
    """List the inbox's messages that a model may be given, oldest first."""
    from brain.consolidation.extraction.messages import is_for_model

    return [m for m in unread(view, parse_time(since, view.config.zone)) if is_for_model(view, m)][::-1]
