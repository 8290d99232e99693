"""A document: reading it, and changing a line or the whole text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from fastapi import Response

from brain.audit.lint import lint
from brain.audit.why import Blame
from brain.decisions.listing import RuleLine
from brain.documents.compare import likeness
from brain.documents.model import Document, Entry
from brain.documents.names import WORKSPACE
from brain.documents.operations import Add, Operation, Overwrite, Remove, Rename, Replace, SetField
from brain.documents.text import short_hash, with_tag, without_tag
from brain.editing.edit import Change
from brain.errors import BrainError, Conflict, NotFound, Problem
from brain.server.page.frame import Visit, page
from brain.workspace import Workspace

_LINES_A_PAGE = 300


@dataclass(frozen=True)
class Line:
    entry: Entry
    blame: Blame | None
    rule: RuleLine | None
    problems: list[Problem]


@page("GET", "/docs/{path:path}")
def document(visit: Visit) -> Response:
    as_of = visit.text("as_of")
    memory = visit.workspace.as_of(as_of) if as_of else visit.workspace
    try:
        doc = memory.read(visit.path)
    except NotFound as error:
        return visit.render("missing", 404, name=visit.path, error=error, types=memory.config.types)
    if visit.text("raw") and not as_of and doc.text:
        return visit.render("raw", doc=doc, text=doc.text, seen=short_hash(doc.text), theirs=None)
    problems = memory._read(lint, [doc.id])
    try:
        rules = memory.rules(doc.id)
    except BrainError:  # A broken chain, which is among the problems.
        rules = []
    start, blames = visit.number("start"), {line.id: line for line in memory.blame(doc.id)}
    own = {rule.source.id: rule for rule in rules}
    lines = [
        Line(entry, blames.get(entry.id), own.get(entry.id), [p for p in problems if p.line == entry.line])
        for entry in doc.entries[start : start + _LINES_A_PAGE]
    ]
    chain = memory._read(lambda snapshot: snapshot.names.chain(snapshot.names.resolve(doc.id))[0])
    hidden = {rule.source.id for rule in rules} - {
        rule.source.id for rule in (rules if visit.reveal else _open_rules(memory, doc))
    }
    return visit.render(
        "document",
        doc=doc,
        as_of=as_of,
        above=chain[:0:-1],
        below=memory._read(lambda snapshot: snapshot.names.children(doc.id, 60)),
        sections=_sections(memory, doc, lines),
        inherited=[rule for rule in rules if rule.source.path != doc.path and rule.source.id not in hidden],
        names={f"{listing.id}.md": listing for listing in chain},
        problems=[p for p in problems if p.line not in {entry.line for entry in doc.entries}],
        following=start + _LINES_A_PAGE if start + _LINES_A_PAGE < len(doc.entries) else 0,
    )


def _open_rules(memory: Workspace, doc: Document) -> list[RuleLine]:
    try:
        return memory.view(doc.user).rules(doc.id)
    except BrainError:
        return []


def _sections(memory: Workspace, doc: Document, lines: list[Line]) -> list[tuple[str, str, list[Line]]]:
    """Each with its title and kind; the empty ones too, since a line can be added there."""
    found: dict[tuple[str, ...], list[Line]] = {(): []} if lines and not lines[0].entry.section else {}
    found |= {section.headings: [] for section in doc._sections if section.level > 1}
    for headings, members in groupby(lines, lambda line: line.entry._headings):
        found.setdefault(headings, []).extend(members)
    ordered = sorted(found.items(), key=lambda item: len(item[0]) > 1 or item[0] not in ((), (doc.name,)))
    return [(headings[-1] if headings else "", memory.config.kind(headings), members) for headings, members in ordered]


@page("POST", "/docs/{path:path}")
def change(visit: Visit) -> Response:
    doc, action = visit.workspace.read(visit.path), visit.text("action")
    try:
        done = _apply(visit, doc, action)
    except Conflict:
        if action not in ("edit", "raw"):
            visit.tell(
                "Somebody changed that line a moment ago, so nothing was done. This is how it reads now.", "warn"
            )
            return visit.go(f"/docs/{doc.id}")
        return _both_versions(visit, visit.workspace.read(doc.id), action)
    visit.tell_of(done, "Removed. History can undo it." if action == "remove" else "Saved.")
    return visit.go(f"/docs/{visit.workspace.read(doc.id).id}")


def _apply(visit: Visit, doc: Document, action: str) -> Change:
    workspace, id, text, author = visit.workspace, visit.text("id"), visit.text("text"), visit.visitor.name
    if action in ("pin", "unpin"):
        return (workspace.pin if action == "pin" else workspace.unpin)(id, author)
    entry = next((entry for entry in doc.entries if entry.id == id), None)
    if action in ("fix", "mask", "unmask") and entry is None:
        raise Conflict("the line has changed")
    if action == "fix" and entry:
        return workspace.fix([p for p in workspace._read(lint, [doc.id]) if p.line == entry.line and p.fix], author)
    operations: dict[str, Sequence[Operation]] = {
        "add": [Add(doc.id, visit.text("section"), text)],
        "edit": [Replace(id, text)],
        "remove": [Remove(id)],
        "mask": [Replace(id, with_tag(entry.text, "sensitive"))] if entry else [],
        "unmask": [Replace(id, without_tag(entry.text, "sensitive"))] if entry else [],
        "rename": [SetField(doc.id, "name", text)]
        if doc.id == WORKSPACE
        else [Rename(doc.id, text.replace("/", " "), text)],
        "raw": [Overwrite(doc.id, text.replace("\n", "\r\n") if "\r\n" in doc.text else text, visit.text("seen"))],
    }
    if action not in operations or (action == "rename" and not text.strip()):
        raise BrainError("that form is incomplete", "go back and fill it in")
    return workspace.edit(operations[action], "human", author=author)


def _both_versions(visit: Visit, doc: Document, action: str) -> Response:
    """Nothing has been written: what was typed stays in its box, beside what the memory says now."""
    typed = visit.text("text")
    if action == "raw":
        return visit.render("raw", 409, doc=doc, text=typed, seen=short_hash(doc.text), theirs=doc.text)
    near = (
        e for e in doc.entries if e.section == visit.text("section") and (visit.reveal or e.sensitivity != "sensitive")
    )
    theirs = max(near, key=lambda entry: likeness(entry.text, visit.text("was")), default=None)
    theirs = theirs if theirs and likeness(theirs.text, visit.text("was")) >= 0.3 else None
    return visit.render("conflict", 409, doc=doc, typed=typed, theirs=theirs, section=visit.text("section"))


@page("GET", "/why/{path}")
def why(visit: Visit) -> Response:
    found = visit.workspace.why(visit.path)
    try:
        found = visit.shown.why(visit.path)
    except NotFound:
        if not visit.reveal:
            return visit.render("why", why=found, masked=True)
    return visit.render("why", why=found, masked=False)
