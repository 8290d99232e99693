"""Rules without syntax: those of a place in words, and a form that shows what a new one changes before it is saved."""

from dataclasses import dataclass, replace

from fastapi import Response

from brain.editing.dry_run import dry_run
from brain.editing.rule_edits import change_rule, set_rule
from brain.errors import BrainError, Conflict
from brain.index.view import View
from brain.markdown.model import Entry
from brain.markdown.operations import Operation
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import Rulebook, RuleEntry
from brain.server.web.frame import Visit, status_of, url
from brain.server.web.inbox import reopened, shown_message
from brain.server.web.place_box import box_text, place_in, place_names
from brain.server.web.requests import page
from brain.server.web.review import open_proposal, save_amended
from brain.server.web.rivals import rivalry
from brain.server.web.rule_doubts import doubts_in, unsent_by
from brain.server.web.rule_fields import CHOICES, Fields, rule_of, strangers, vendor_names
from brain.text.normalize import short_hash
from brain.text.topics import DEFAULT, EMERGENCY
from brain.workspace import read_view

_SUGGESTED = 500


@dataclass(frozen=True)
class Subject:
    """What the form is about: a kind of rule, and the entry to change, if any, with its rule."""

    kind: SectionKind
    entry: Entry | None = None
    rule: Rule | None = None


@page("GET", "/rules")
def rules(visit: Visit) -> Response:
    doc, error = None, None
    found: dict[SectionKind, list[RuleEntry]] = {}
    try:
        doc = place_in(visit, visit.text("at"))
        found = read_view(visit.workspace, _lines, doc)
    except BrainError as fault:
        error = fault
    box, today = box_text(visit, visit.text("at")), read_view(visit.workspace, lambda view: view.today)
    docs = {line.entry.doc for lines in found.values() for line in lines}
    doubts = {id: one for holder in docs for id, one in read_view(visit.workspace, doubts_in, holder).items()}
    values = {"doubts": doubts, "doc": doc, "found": found, "error": error, "box": box, "today": today}
    return visit.render("rules", status_of(error), names=place_names(visit), **values)


def _lines(view: View, doc: str) -> dict[SectionKind, list[RuleEntry]]:
    book = Rulebook(view)
    chain = book.chain(book.listing(doc))
    return {kind: book.lines(chain, kind) for kind in RULE_KINDS if view.config.section_for(kind, ())}


@page("GET", "/rules/form")
def blank_form(visit: Visit) -> Response:
    subject = _subject(visit)
    if subject.entry and subject.entry.sensitivity == "sensitive" and not visit.reveal:
        return visit.go("/rules", at=subject.entry.doc)
    rule = subject.rule
    if id := visit.text("proposal"):
        text = open_proposal(visit, id).targets[0].after or ""
        rule = next(iter(read_view(visit.workspace, lambda v: Rulebook(v).reader(subject.kind).read(text)).rules), rule)
    fields = Fields.of(rule) if rule else Fields(visit.text("trade") or DEFAULT, next(iter(CHOICES[subject.kind])))
    return _form(visit, subject, replace(fields, vendors=tuple(box_text(visit, name) for name in fields.vendors)))


@page("POST", "/rules/form")
def sent_form(visit: Visit) -> Response:
    """Show what the rule would change, and save it only if that is what the person has just been shown."""
    subject, fields = Subject(_kind(visit)), Fields.sent(visit)
    try:
        subject = _subject(visit)
        doc = subject.entry.doc if subject.entry else place_in(visit, visit.text("at"))
        is_removal = subject.entry and fields.verb == "remove"
        rule = None if is_removal else read_view(visit.workspace, rule_of, subject.kind, fields)
        operations = read_view(visit.workspace, rivalry, _operations(visit, subject, doc, rule)).instead
        outcome = read_view(visit.workspace, dry_run, operations)
    except BrainError as error:
        return _form(visit, subject, fields, error)
    unsent = read_view(visit.workspace, unsent_by, doc, rule) if rule else []
    seen = short_hash(repr((outcome.targets, outcome.answers and outcome.answers.differences, unsent)))
    if visit.text("action") == "save" and visit.text("seen") == seen:
        return _save(visit, doc, operations, "The rule is saved." if rule else "The rule is removed.")
    unknown = read_view(visit.workspace, strangers, rule) if rule else []
    return _form(
        visit, subject, fields, outcome=outcome, rule=rule, doc=doc, seen=seen, strangers=unknown, unsent=unsent
    )


def _kind(visit: Visit) -> SectionKind:
    return SectionKind.APPROVAL if visit.text("kind") == SectionKind.APPROVAL else SectionKind.ROUTING


def _subject(visit: Visit) -> Subject:
    def find(view: View, id: str, part: int) -> Subject:
        entry = view.entry(id) if id.isascii() else None
        if entry is None or (kind := view.config.kind(entry._headings)) not in RULE_KINDS:
            raise Conflict("that rule was changed or removed")
        return Subject(kind, entry, next(iter(Rulebook(view).read(entry).rules[part:]), None))

    id = visit.text("id")
    return read_view(visit.workspace, find, id, visit.number("part")) if id else Subject(_kind(visit))


def _operations(visit: Visit, subject: Subject, doc: str, rule: Rule | None) -> list[Operation]:
    if subject.entry:
        return read_view(visit.workspace, change_rule, subject.entry.id, visit.number("part"), rule)
    assert rule is not None
    return read_view(visit.workspace, set_rule, doc, rule)


def _save(visit: Visit, doc: str, operations: list[Operation], done: str) -> Response:
    if proposal := visit.text("proposal"):
        visit.tell_of(save_amended(visit, open_proposal(visit, proposal), operations), done)
        return visit.go("/review")
    message = visit.text("message")
    change = visit.workspace.edit(operations, "human", [message] if message else [], visit.visitor.name)
    visit.tell_of(change, done, reopened(message) if message else url("/rules", at=doc))
    return visit.go("/inbox") if message else visit.go("/rules", at=doc)


def _form(visit: Visit, subject: Subject, fields: Fields, error: BrainError | None = None, **shown: object) -> Response:
    config, is_routing = visit.workspace.config, subject.kind == SectionKind.ROUTING
    trades = (DEFAULT, *(() if is_routing else (EMERGENCY,)), *sorted(config.topics.parents), fields.trade)
    return visit.render(
        "rule_form",
        status_of(error),
        subject=subject,
        fields=fields,
        error=error,
        choices=CHOICES[subject.kind] | ({"remove": "Remove this rule"} if subject.entry else {}),
        trades=dict.fromkeys(trades),
        conditions=config.conditions,
        box=box_text(visit, visit.text("at")),
        names=place_names(visit),
        vendors=read_view(visit.shown, vendor_names, _SUGGESTED) if is_routing else [],
        message=shown_message(visit, visit.text("message")),
        **{"outcome": None} | shown,
    )
