"""Start a consolidation, with a model or without."""

from collections.abc import Callable
from typing import Literal

from brain.consolidation import run
from brain.consolidation.run import Consolidated
from brain.editing.handle import Handle, plain_errors
from brain.index.access import OWNER
from brain.model.choice import chosen


def consolidate(
    handle: Handle,
    dry_run: bool = False,
    model: str | Literal[False] | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    stop: Callable[[], bool] = lambda: False,
) -> Consolidated:
    with plain_errors():
        connect = chosen(handle.index.config, model, base_url, api_key)
    if not connect:
        return handle.read(OWNER, run.preview) if dry_run else handle.write(OWNER, run.consolidate)
    from brain.consolidation.extraction.run import Extraction

    return Extraction(handle, connect, dry_run, stop).run()
