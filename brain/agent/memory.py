"""Recall and journal around each turn. None of it may stop a turn, so a failure becomes a warning."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from brain.agent.exposure import Exposure
from brain.agent.prompting import prompt
from brain.markdown.model import Document
from brain.store import events
from brain.text.normalize import DEFAULT_SENSITIVITIES, SENSITIVITIES
from brain.workspace import Workspace, current_time, is_view


class Memory:
    """One conversation's side of a workspace."""

    def __init__(self, workspace: Workspace, user: str | None) -> None:
        # The workspace itself sees everything, so only a view can say that sensitive lines are meant for the model.
        self.view = workspace.view(user, SENSITIVITIES if is_view(workspace) else DEFAULT_SENSITIVITIES)
        self.user = user
        self.exposure = Exposure()
        # The person's messages that a model may quote, by observation id.
        self.quotable: dict[str, str] = {}
        self.warnings: list[str] = []
        self.receipt = ""
        self._session = uuid.uuid4().hex
        self._turns = 0

    def open_turn(self, message: str, source: str) -> str:
        """Journal a message, and return the block of memory that goes ahead of it."""
        self.warnings, self.receipt = [], ""
        self._turns += 1
        # The digest comes first, or its best match would be the message itself.
        digest = self._recall(message)
        self.exposure.saw(message, trusted=source == "human")
        if source == "human":
            self._hear(message)
        else:
            self.note([{"text": message, "source": source}])
        date = "unknown"
        with self._attempt("the date is not known"):
            date = f"{current_time(self.view).astimezone(self.view.config.zone):%A %Y-%m-%d}"
        return prompt("turn", date=date, digest=digest.strip())

    def close_turn(self, reply: str) -> None:
        """Journal the reply. It may repeat anything that the model saw, so it is trusted and shared no further."""
        source = "untrusted" if self.exposure.tainted else "agent"
        sensitivity = "sensitive" if self.exposure.secrets else None
        if reply:
            self.note([{"text": reply, "source": source, "speaker": "assistant", "sensitivity": sensitivity}])

    def note_opened(self, doc: Document) -> None:
        self.note([events.opened(doc.id) | {"sensitivity": "sensitive" if doc.sensitivity == "sensitive" else None}])

    def note(self, observations: Iterable[Mapping[str, Any]]) -> None:
        with self._attempt("the turn was not journalled"):
            if stamped := [{**fields, "session": self._session} for fields in observations]:
                self.view.observe_many(stamped)

    def _hear(self, message: str) -> None:
        with self._attempt("the turn was not journalled"):
            said = self.view.observe(message, source="human", speaker=self.user, session=self._session)
            self.quotable[said.id] = message
            self.note(events.asked_about(message, self.view.config.topics))

    def _recall(self, message: str) -> str:
        with self._attempt("memory was not loaded"):
            digest = self.view.digest(message, sensitivities=SENSITIVITIES, turn=f"{self._session}:{self._turns}")
            self.receipt = digest.receipt
            self.exposure.saw_items(self.view, digest.items)
            if not digest.degraded:
                return digest.text
            self.warnings += digest.warnings
        return prompt("no_digest")

    @contextmanager
    def _attempt(self, otherwise: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.warnings.append(f"{otherwise}: {error}")
