"""Telling when a person has finished saving. An event is only a hint: git finds what really changed."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brain.markdown.ids import is_hidden
from brain.store.journal import FOLDER as JOURNAL

QUIET_SECONDS = 1.0
# Events get lost, so there is a look this often in any case; saves that never pause get theirs as well.
LOOK_SECONDS = 10.0
_log = logging.getLogger("brain")


def looks(root: Path, stop: threading.Event) -> Iterator[None]:
    """Yield at the start, whenever saves have come to rest, now and then regardless, and once more at the end."""
    saves = _Saves(root)
    with saves.watching():
        while not stop.is_set():
            looked = time.monotonic()
            yield
            while not stop.wait(QUIET_SECONDS / 10) and time.monotonic() - looked < LOOK_SECONDS:
                if saves.last >= looked and time.monotonic() - saves.last >= QUIET_SECONDS:
                    break
    yield


class _Saves:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.last = 0.0

    def note(self, *paths: str | bytes) -> None:
        for path in filter(None, paths):
            top = os.path.relpath(os.fsdecode(path), self._root).split(os.sep)[0]
            if top in (".", ".gitignore") or not (is_hidden(top) or top == JOURNAL):
                self.last = time.monotonic()

    @contextmanager
    def watching(self) -> Iterator[None]:
        from watchdog import events
        from watchdog.observers import Observer

        note, root = self.note, str(self._root)

        class Handler(events.FileSystemEventHandler):
            def on_any_event(self, event: events.FileSystemEvent) -> None:
                note(root if isinstance(event, events.EventsLostEvent) else event.src_path, event.dest_path)

        # Reading a file makes events too; without this filter our own look would ask for the next.
        changes: list[type[events.FileSystemEvent]] = [
            *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileMovedEvent),
            *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent, events.EventsLostEvent),
        ]
        observer = Observer()
        try:
            observer.schedule(Handler(), root, recursive=True, event_filter=changes)
            observer.start()
        except OSError as error:
            _log.warning("the folder cannot be watched (%s); looking every %d seconds instead", error, LOOK_SECONDS)
        try:
            yield
        finally:
            if observer.is_alive():
                observer.stop()
                observer.join()
