"""Carry out each form once, and keep what was typed into one that is refused."""

import asyncio
import hashlib
import json
import secrets
from dataclasses import dataclass, field

from fastapi import Response
from starlette.datastructures import FormData

_KEPT = 100
# `fixed` names the form's hidden fields. The others are the page's own, whatever the form.
_UNTYPED = ("token", "once", "fixed", "reveal", "action")


@dataclass(frozen=True)
class Note:
    """What the next page says of a form. It offers to undo `commit` and go `back`, or without one just to go back.

    A warning's `back` is the page of the rules that it is about.
    """

    text: str
    tone: str = "good"
    commit: str | None = None
    back: str = ""


@dataclass
class Submission:
    """A form that was sent, with its answer and the notes that go with it."""

    answer: "asyncio.Future[Response]" = field(init=False)
    notes: list[Note] = field(default_factory=list)
    # A preview or a refusal changes nothing, and is worked out afresh when it is sent again.
    is_final: bool = False
    is_answered: bool = False


class Submissions:
    """One visitor's latest forms, by `fingerprint`. A double tap or a reload finds the first one here."""

    def __init__(self) -> None:
        self._sent: dict[str, Submission] = {}

    def get(self, id: str, or_preview: bool = False) -> Submission | None:
        found = self._sent.get(id)
        return found if found and (or_preview or found.is_final or not found.answer.done()) else None

    def add(self, id: str, submission: Submission) -> None:
        kept = [
            (other, sent)
            for other, sent in self._sent.items()
            if other != id and (sent.is_final or not sent.is_answered)
        ]
        self._sent = dict(kept[1 - _KEPT :]) | {id: submission}

    def is_latest(self, id: str) -> bool:
        return id == next(filter(self.get, reversed(self._sent)), None)

    def forget_finished(self) -> None:
        """Drop the answers that are ready, which may quote text that has been erased."""
        self._sent = {id: sent for id, sent in self._sent.items() if not sent.answer.done()}


def new_nonce() -> str:
    """Tell one showing of a form from the next, so that the same thing can be done twice on purpose."""
    return secrets.token_urlsafe(9)


def fingerprint(path: str, form: FormData) -> str:
    """Identify a submission. Another button, other text or another file makes it another one."""
    fields = [
        (name, value if isinstance(value, str) else (value.filename, value.size))
        for name, value in form.multi_items()
        if name != "token"
    ]
    return hashlib.sha256(json.dumps([path, form.get("once") or new_nonce(), fields]).encode()).hexdigest()[:32]


def typed_texts(form: FormData) -> list[str]:
    """List what a person wrote into a form's boxes."""
    untyped = {*_UNTYPED, *(name for name in form.getlist("fixed") if isinstance(name, str))}
    values = (value for name, value in form.multi_items() if name not in untyped)
    return [value for value in values if isinstance(value, str) and value.strip() not in ("", "on")]


def resendable(form: FormData, but: tuple[str, ...] = ()) -> list[tuple[str, str]]:
    """List the fields that send a form again, without its token and those in `but`. One with a file gives none."""
    fields = [(name, value) for name, value in form.multi_items() if isinstance(value, str)]
    return [pair for pair in fields if pair[0] not in ("token", *but)] if len(fields) == len(form.multi_items()) else []
