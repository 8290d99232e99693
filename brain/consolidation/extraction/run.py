"""Consolidate with a model: the facts first, then a call and a commit at a time, with no lock in a call."""

from collections import deque
from collections.abc import Callable, Container, Sequence
from functools import partial

from brain.consolidation.extraction.apply import MessageFaults, apply_reply
from brain.consolidation.extraction.briefing import brief
from brain.consolidation.extraction.messages import MAX_CHARS, in_batches, is_for_model, is_worth_a_call, unread
from brain.consolidation.extraction.protocol import ModelRequest, operations_in, tool, wanted_documents
from brain.consolidation.run import Consolidated, Run, Work, consolidate, preview
from brain.editing.handle import Handle
from brain.errors import BrainError, Busy, Conflict, explained
from brain.index.access import OWNER
from brain.index.view import View
from brain.model import Model, ModelError
from brain.store.observation import Observation
from brain.text.normalize import count

MAX_CALLS = 20
_MAX_REPLY_TOKENS = 8192
# Enough to halve a full batch down to the one message that a model cannot deal with, and to go on past it.
_MAX_BAD_REPLIES_IN_A_ROW = 7


class Extraction:
    """Consolidates with a model. It connects only to ask something, so an idle run does not load the SDK."""

    def __init__(
        self,
        handle: Handle,
        connect: Callable[[], Model],
        dry_run: bool,
        stop: Callable[[], bool],
        backlog: Sequence[Observation] = (),
    ) -> None:
        """`backlog` holds consumed messages that no model has read, to be read with the pending ones."""
        self._backlog = {message.id: message for message in backlog}
        self._handle = handle
        self._connect = connect
        self._dry_run = dry_run
        self._stop = stop
        self._model: Model | None = None
        self._reports: list[Consolidated] = []
        self._problems: list[str] = []
        self._warnings: list[str] = []
        self._waiting: list[Observation] = []
        self._batches: list[list[Observation]] = []
        self._calls = self._tokens = self._bad_replies = 0

    def run(self) -> Consolidated:
        self._commit(self._take_the_rest)
        try:
            self._extract()
        except (ModelError, Busy) as error:
            self._problems.append(f"{count(len(self._waiting), 'message')} not consolidated: {explained(error)}")
        finally:
            if self._model:
                self._model.close()
        return self._report()

    def _take_the_rest(self, run: Run) -> None:
        """All that needs no model is committed first, so that a failing one cannot hold it up."""
        view = run.plan.view
        self._waiting, self._warnings = [], []
        pending = {observation.id: observation for observation in view.observations.pending()}
        for observation in sorted((self._backlog | pending).values(), key=lambda observation: observation.at):
            if not is_for_model(view, observation) or not unread(view, observation, observation.id in self._backlog):
                continue
            if len(observation.text) > MAX_CHARS:
                self._warnings.append(f"message {observation.id} is too long for the model; it is recalled as it is")
            else:
                self._waiting.append(observation)
        self._batches = list(filter(is_worth_a_call, in_batches(self._waiting)))
        self._waiting = [message for batch in self._batches for message in batch]
        sent = {message.id for message in self._waiting}
        run.take_all([observation for id, observation in pending.items() if id not in sent])

    def _extract(self) -> None:
        batches = deque((batch, False) for batch in self._batches)
        while batches and self._may_call() and self._bad_replies < _MAX_BAD_REPLIES_IN_A_ROW:
            batch, is_repeat = batches.popleft()
            try:
                failed = self._extract_from(batch)
            except (ModelError, Busy):
                raise
            except BrainError as error:
                self._bad_replies += 1
                if isinstance(error, Conflict) and not is_repeat:
                    batches.appendleft((batch, True))
                elif len(batch) > 1:
                    batches.extendleft((half, False) for half in (batch[len(batch) // 2 :], batch[: len(batch) // 2]))
                else:
                    self._problems.append(f"observation {batch[0].id}: {error}")
                    continue
                self._warnings.append(f"a reply about {count(len(batch), 'message')} was discarded: {error}")
            else:
                self._problems += [f"observation {id}: {fault}" for id, fault in failed.items()]
                self._bad_replies = self._bad_replies + 1 if len(failed) == len(batch) else 0
                self._waiting = [message for message in self._waiting if message not in batch]
        if left := count(sum(len(batch) for batch, _ in batches), "message") if batches else "":
            if self._bad_replies:
                self._problems.append(f"{left} not consolidated: the model's replies could not be used")
            else:
                self._warnings.append(f"{left} left for a later run")

    def _extract_from(self, batch: list[Observation]) -> dict[str, BrainError]:
        """Ask about a batch and commit the reply. Return the fault of each message that it leaves unread."""
        failed: dict[str, BrainError] = {}
        if not (batch := self._handle.read(OWNER, partial(_still_waiting, batch, self._backlog))):
            return failed
        briefing = self._handle.read(OWNER, partial(brief, batch=batch))
        operations = self._ask(briefing.request)
        if wanted := wanted_documents(operations):
            briefing = self._handle.read(OWNER, partial(brief, batch=batch, wanted=wanted))
            operations = self._ask(briefing.request)
        while len(failed) < len(batch):
            try:
                self._commit(partial(apply_reply, briefing, operations, self._backlog, failed))
                break
            except MessageFaults as error:
                failed |= error.faults
        return failed

    def _may_call(self) -> bool:
        return self._calls < MAX_CALLS and not self._stop()

    def _ask(self, request: ModelRequest) -> list[object]:
        self._model = self._model or self._connect()
        self._calls += 1
        messages = [{"role": "user", "content": request.text}]
        reply = self._model.reply(request.system, [tool()], messages, _MAX_REPLY_TOKENS)
        self._tokens += reply.tokens
        return operations_in(reply)

    def _commit(self, work: Work) -> None:
        if self._dry_run:
            self._reports.append(self._handle.read(OWNER, partial(preview, work=work)))
        else:
            self._reports.append(self._handle.write(OWNER, partial(consolidate, work=work)))

    def _report(self) -> Consolidated:
        reports = self._reports
        return Consolidated(
            consumed=sum(report.consumed for report in reports),
            applied=sum(report.applied for report in reports),
            unchanged=sum(report.unchanged for report in reports),
            dropped=sum(report.dropped for report in reports),
            proposals=tuple(id for report in reports for id in report.proposals),
            problems=(*(problem for report in reports for problem in report.problems), *self._problems),
            warnings=(*dict.fromkeys(warning for report in reports for warning in report.warnings), *self._warnings),
            diff="".join(report.diff for report in reports),
            commit=next((report.commit for report in reversed(reports) if report.commit), None),
            documents=tuple(sorted({doc for report in reports for doc in report.documents})),
            calls=self._calls,
            tokens=self._tokens,
        )


def _still_waiting(batch: list[Observation], backlog: Container[str], view: View) -> list[Observation]:
    """During an earlier call, a message may have been consumed, erased or made sensitive."""
    found = (unread(view, message, message.id in backlog) for message in batch)
    return [message for message in found if message and is_for_model(view, message)]
