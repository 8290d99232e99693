"""Recall and journal around each turn. None of it may stop a turn, so a failure becomes a warning."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from brain.agent.exposure import Exposure
from brain.agent.prompting import prompt
from brain.markdown.model import Document
from brain.recall.budget import Budget
from brain.recall.digest import Digest, Request
from brain.recall.items import Candidate
from brain.recall.session import SessionRecall, session_digest
from brain.store import events
from brain.text.normalize import DEFAULT_SENSITIVITIES, SENSITIVITIES
from brain.workspace import Workspace, current_time, is_view, read_view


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
        # Names what the model has in its context, which a summary replaces.
        self._context = self._session
        self._turns = 0
        self._message = ""
        self._given: SessionRecall | None = None

    def open_turn(self, message: str, source: str) -> str:
        """Journal a message, and return the block of memory that goes ahead of it."""
        self.warnings, self.receipt = [], ""
        self._turns += 1
        # The digest comes first, or its best match would be the message itself.
        self._message = message
        digest = self._recall(self._next_digest)
        self.exposure.saw(message, trusted=source == "human")
        if source == "human":
            self._hear(message)
        else:
            self.note([{"text": message, "source": source}])
        return self._block(digest)

    def start_afresh(self) -> str:
        """Forget what a summary has taken out of the conversation, and return a new block for the turn in hand."""
        return self._block(self._recall(self._whole_digest))

    def take_back(self) -> None:
        """Count this turn's digest as not given, since the model will not see it again."""
        with self._attempt("a dropped turn's lines still count as given"):
            if self._given:
                self._given.take_back()

    def close(self) -> None:
        with suppress(OSError):
            if self._given:
                self._given.forget()

    def _block(self, digest: str) -> str:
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

    def _next_digest(self) -> Digest:
        self._given = None  # If the next line fails, there is nothing of this turn to take back.
        self._given = read_view(self.view, SessionRecall.named, self._context)
        return self.view.digest(self._message, sensitivities=SENSITIVITIES, turn=self._turn, session=self._context)

    def _whole_digest(self) -> Digest:
        def without_the_message(ranked: list[Candidate]) -> list[Candidate]:
            return [line for line in ranked if line.doc or line.text != self._message.strip()]

        # Under a new name, so that nothing counts as given even if the old record cannot be reached.
        self.close()
        self._given, self._context = None, uuid.uuid4().hex
        self._given = read_view(self.view, SessionRecall.named, self._context)
        request = Request(self._message, (), Budget(self.view.config.budget), turn=self._turn)
        return read_view(self.view, session_digest, replace(request, choose=without_the_message), self._context)

    @property
    def _turn(self) -> str:
        return f"{self._session}:{self._turns}"

    def _recall(self, load: Callable[[], Digest]) -> str:
        with self._attempt("memory was not loaded"):
            digest = load()
            self.receipt = digest.receipt
            self.exposure.saw_items(self.view, digest.items)
            if not digest.degraded:
                return digest.text
            self.warnings += digest.warnings
        self.take_back()
        return prompt("no_digest")

    @contextmanager
    def _attempt(self, otherwise: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.warnings.append(f"{otherwise}: {error}")
