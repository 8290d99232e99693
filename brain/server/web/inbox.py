"""Telling the memory something, and filing the messages that nobody has read."""

import logging
import re
from datetime import datetime
from itertools import islice

from fastapi import Response

from brain.consolidation import by_hand
from brain.consolidation.outcome import awaits_model, outcome_of
from brain.editing.describe import quote
from brain.errors import BrainError, Conflict
from brain.index.unread import unread
from brain.index.view import View
from brain.markdown.blocks import split_cells
from brain.markdown.model import Entry
from brain.markdown.operations import Operation, Remove
from brain.markdown.sections import RULE_KINDS
from brain.server.web.faults import explain
from brain.server.web.frame import Visit, status_of, url
from brain.server.web.offers import card_for
from brain.server.web.place_box import place_in, place_names
from brain.server.web.replacing import ask_before_replacing
from brain.server.web.requests import page
from brain.server.web.unclear import warn_if_unclear
from brain.server.web.wording import words_of
from brain.store.observation import Observation
from brain.text.normalize import count
from brain.workspace import read_view

_A_PAGE = 20
_MODEL_FAILED = (
    "The model failed: it could not be reached, or its answer could not be used. Nothing is lost. "
    "Try again later, or file what is left yourself. Whoever runs this server finds the cause in its log."
)
_ONLY_A_NOTE = "A note changes no rule. The same vendors are sent and the same limits hold, until you change the rule."
_BARE_BAR = re.compile(r"(?<!\\)\|")
_log = logging.getLogger("brain")


def reopened(id: str) -> str:
    """Return the address at which a message that has left the inbox can be filed again."""
    return url("/inbox/message", message=id, again=1)


def shown_message(visit: Visit, id: str) -> Observation | None:
    return read_view(visit.shown, lambda view: view.observations.get(id)) if id else None


@page("GET", "/inbox")
def inbox(visit: Visit) -> Response:
    start = visit.number("start")
    found = read_view(visit.workspace, lambda view: list(islice(unread(view), start, start + _A_PAGE + 1)))
    cards = read_view(visit.workspace, lambda view: [card_for(view, message) for message in found[:_A_PAGE]])
    return _render(visit, "inbox", cards=cards, start=start, following=start + _A_PAGE if found[_A_PAGE:] else 0)


@page("GET", "/inbox/message")
def message(visit: Visit) -> Response:
    return _message(visit, None)


def _message(visit: Visit, error: BrainError | None) -> Response:
    """Show what became of one message, and its form for as long as it has made no line."""
    said = read_view(visit.workspace, by_hand.find_message, visit.text("message"))
    card = read_view(visit.workspace, card_for, said)
    is_open = visit.reveal or bool(visit.text("show"))
    outcome = read_view(visit.workspace, outcome_of, said)
    shown = outcome.changes if is_open else read_view(visit.shown, outcome_of, said).changes
    may_ask = read_view(visit.workspace, awaits_model, said)
    return _render(visit, "message", error, card=card, outcome=outcome, shown=shown, is_open=is_open, may_ask=may_ask)


def _render(visit: Visit, template: str, error: BrainError | None = None, **values: object) -> Response:
    config = visit.workspace.config
    kinds = [kind.value for kind in RULE_KINDS if config.section_for(kind, ())]
    common = {"has_model": bool(config.model), "rule_kinds": kinds, "names": place_names(visit), "error": error}
    return visit.render(template, status_of(error), **common, **values)


@page("POST", "/inbox")
def tell(visit: Visit) -> Response:
    if not (text := visit.text("text").strip()):
        raise BrainError("the box is empty", "write what the memory should know")
    said = visit.workspace.observe(text, "human", speaker=visit.visitor.name)
    _consolidate(visit, [said], None)
    return visit.go("/inbox/message", message=said.id, show=1)


@page("POST", "/inbox/read")
def read(visit: Visit) -> Response:
    """Give the model the unread messages: all of them, or those from one message on."""
    if id := visit.text("message"):
        said = read_view(visit.workspace, by_hand.find_message, id)
        _consolidate(visit, [said], said.at)
        return visit.go("/inbox/message", message=id, show=visit.text("show"))
    waiting = read_view(visit.workspace, lambda view: [said for said in unread(view) if awaits_model(view, said)])
    if not waiting:
        visit.tell("No model is given a message that is sensitive or very long. File those yourself.", "warn")
    elif done := _consolidate(visit, waiting, waiting[-1].at):
        visit.tell(f"The model read {count(done, 'message')}. History and Review show what it made of them.")
    return visit.go("/inbox")


def _consolidate(visit: Visit, messages: list[Observation], since: datetime | None) -> int:
    """Count the messages that no model has to read any more. All are in the journal, so a fault is only a warning."""
    try:
        report = visit.workspace.consolidate(since=since)
    except BrainError as error:
        visit.tell(f"Nothing is lost, but no message could be read. {explain(error)}", "warn")
        return 0
    for problem in report.problems:
        _log.warning("%s", problem)
    left = read_view(visit.workspace, lambda view: sum(awaits_model(view, message) for message in messages))
    if left:
        visit.tell(_MODEL_FAILED if report.problems else "The model has more to read than one go allows.", "warn")
    return len(messages) - left


@page("POST", "/inbox/message")
def file(visit: Visit) -> Response:
    id, (action, _, target) = visit.text("message"), visit.text("action").partition(" ")
    try:
        if action == "dismiss":
            visit.workspace.dismiss(id, visit.visitor.name)
            visit.tell("Dismissed.", back=reopened(id))
        elif question := _file(visit, id, action, target):
            return question
    except BrainError as error:
        return _message(visit, error)
    return visit.go("/inbox", start=visit.number("start"))


def _file(visit: Visit, id: str, action: str, target: str) -> Response | None:
    """Make the edit, unless there is something to ask first."""
    workspace, back = visit.workspace, url("/inbox/message", message=id)
    card = read_view(workspace, card_for, read_view(workspace, by_hand.find_message, id))
    old = read_view(workspace, View.entry, target) if action in ("replace", "remove") and target.isascii() else None
    if old and action == "replace" and read_view(workspace, by_hand.drops_parts, id, old, _typed(visit)):
        cells = split_cells("|" + words_of(old.text)) if old._columns else ()
        return visit.render("in_parts", 422, message=card.message, old=old, cells=cells)
    operations, done = _filing(visit, id, action, target, old)
    if warning := warn_if_unclear(visit, operations, back, message=id):
        return warning
    if isinstance(agreed := ask_before_replacing(visit, operations, back), Response):
        return agreed
    visit.tell_of(workspace.edit(agreed.operations, "human", [id], visit.visitor.name), done, reopened(id))
    if card.meant and action != "remove" and not (old and workspace.config.kind(old._headings) in RULE_KINDS):
        visit.tell(_ONLY_A_NOTE, "warn", url("/rules", at=card.rule_place))
    return None


def _typed(visit: Visit) -> str:
    """Return the words in the box, or the row that the boxes of its cells make."""
    cells = (_BARE_BAR.sub(r"\\|", cell) for cell in visit.form.getlist("cell") if isinstance(cell, str))
    return " | ".join(cells) or visit.text("text")


def _filing(visit: Visit, id: str, action: str, target: str, old: Entry | None) -> tuple[list[Operation], str]:
    workspace, text = visit.workspace, _typed(visit)
    if action != "remove" and not text.strip("| \n"):
        raise BrainError("the line has no text", "word it, or dismiss the message")
    if action == "add":
        if not (target or visit.text("at").strip()):
            raise BrainError("say where to add it")
        doc = place_in(visit, target or visit.text("at"))
        section = read_view(workspace, by_hand.notes_section, doc)
        done = f"Added to {visit.name_of(doc)} as a note."
        return read_view(workspace, by_hand.addition, id, doc, section, text), done
    if old is None:
        raise Conflict("that line was changed or removed")
    gone = "a sensitive line" if old.sensitivity == "sensitive" else visit.without_ids(quote(words_of(old.text)))
    done = f"{gone} in {visit.name_of(old.doc)}."
    if action == "remove":
        return [Remove(old.id)], f"Removed {done}"
    return read_view(workspace, by_hand.replacement, id, old.id, text), f"Replaced {done}"
