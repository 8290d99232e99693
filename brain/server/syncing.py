"""Syncing the served workspaces in the background, each as its `sync.seconds` says."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from brain.errors import BrainError
from brain.server.tenants import Tenants
from brain.sync.schedule import Schedule
from brain.workspace import Workspace

_LOOK_SECONDS = 1.0
_log = logging.getLogger("brain")


@contextmanager
def syncing(tenants: Tenants) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_keep_syncing, args=(tenants, stop), name="brain-sync")
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _keep_syncing(tenants: Tenants, stop: threading.Event) -> None:
    schedules: defaultdict[Path, Schedule] = defaultdict(Schedule)
    roots: list[Path] = []
    # The more workspaces, the longer the rest: reading their settings must not keep the server busy.
    while not stop.wait(_LOOK_SECONDS * len(roots) / 100 + _LOOK_SECONDS):
        for root in (roots := tenants.roots()):
            # Opened apart from those in use, which it would push out of the cache. Requests report broken settings.
            with suppress(BrainError), Workspace.open(root, tenants.clock) as workspace:
                for news in schedules[root].look(0 if stop.is_set() else workspace.config.sync_seconds, workspace.sync):
                    for warning in [str(news)] if isinstance(news, BrainError) else news.warnings:
                        _log.warning("%s: %s", root.name, warning)
