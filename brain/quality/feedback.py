"""Show what an agent was given, and record what came of it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar

from brain.errors import BrainError, NotFound
from brain.history.revisions import History
from brain.history.why import why
from brain.index.view import View
from brain.markdown.ids import id_of, path_of
from brain.markdown.parse import parse
from brain.rules.approval import Approval
from brain.rules.route import Route
from brain.store import receipts

_Answer = TypeVar("_Answer", Route, Approval)
_ID = re.compile(r"r(\d{8})-[a-z2-7]{10}")


@dataclass(frozen=True)
class GivenLine:
    """`text` is `None` for a line that is no longer anywhere in the workspace, or is closed to the reader."""

    id: str
    doc: str | None
    text: str | None


@dataclass(frozen=True)
class Receipt:
    """`kind` is digest, route or approval; `answer` is a lookup's. `helpful` and `wrong` are from `feedback`."""

    id: str
    kind: str
    at: datetime
    commit: str | None
    user: str | None
    turn: str | None
    held_out: bool
    answer: str | None
    lines: tuple[GivenLine, ...]
    helpful: bool | None
    wrong: bool


def _stored(view: View, id: str) -> tuple[receipts.Record, list[receipts.Record]]:
    """The receipt, and the feedback on it."""
    with suppress(ValueError):
        if isinstance(id, str) and (found := _ID.fullmatch(id)):
            day = datetime.strptime(found[1], "%Y%m%d").replace(tzinfo=UTC)
            related = list(receipts.read_receipts(view.index.root, since=day, holding=id))
            record = next((record for record in related if record.id == id and record.kind != "feedback"), None)
            if record and (view.is_owner or record.user == view.user):
                return record, [other for other in related if other.facts.get("on") == id]
    raise NotFound(f"there is no receipt {str(id)[:40]!r}", "receipts stay on the machine that gave the answer")


def receipt(view: View, id: str) -> Receipt:
    record, feedback = _stored(view, id)
    last = feedback[-1].facts if feedback else {}
    return Receipt(
        *(record.id, record.kind, record.at, record.commit, record.user, record.turn),
        held_out=record.facts.get("held_out") is True,
        answer=record.facts.get("answer"),
        lines=tuple(_lines(view, record)),
        helpful=last.get("helpful"),
        wrong=bool(last.get("wrong")),
    )


def _lines(view: View, record: receipts.Record) -> Iterator[GivenLine]:
    history, docs = History(view), [doc for doc in record.lines if doc and record.commit]
    blobs = view.index.git.blobs([f"{record.commit}:{path_of(doc)}" for doc in docs])
    then = {doc: parse(doc, data or b"") for doc, data in zip(docs, blobs, strict=True)}
    for doc, ids in record.lines.items():
        for id in ids:
            text = None
            if not doc:
                observation = view.observations.get(id)
                text = observation.text if observation else None
            elif entry := next((e for e in then[doc].entries if e.id == id), None) if doc in then else None:
                text = entry.text if history.past.may_see(entry, then[doc]) else None
            else:  # It was a hand edit that had not been committed yet.
                with suppress(NotFound):
                    text = why(view, id).text
            if text is not None or view.is_owner:
                yield GivenLine(id, doc or None, text)


def record_feedback(
    view: View, id: str, helpful: bool | None, used: bool | None, wrong: bool, cross_user: bool
) -> None:
    if not all(flag is None or isinstance(flag, bool) for flag in (helpful, used, wrong, cross_user)):
        raise BrainError("helpful, used, wrong and cross_user are each true or false")
    _stored(view, id)
    # `helpful` is true by default, and would count a wrong answer in recall's favour.
    helpful = False if wrong else helpful
    if not view.leave_receipt("feedback", [], on=id, helpful=helpful, used=used, wrong=wrong, cross_user=cross_user):
        raise BrainError("the feedback could not be written", "check the disk and its permissions")


def with_receipt(view: View, result: _Answer) -> _Answer:
    """A lookup's result, with the receipt that it leaves."""
    kind, answer = ("route", result.basis) if isinstance(result, Route) else ("approval", result.answer)
    lines = [(id_of(citation.path), citation.id) for citation in result.because]
    return replace(result, receipt=view.leave_receipt(kind, lines, answer=answer))
