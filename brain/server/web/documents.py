"""A document: reading it, and changing a line or the whole text."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher
from itertools import groupby

from fastapi import Response

from brain.editing.edit import Change
from brain.errors import BrainError, Conflict, NotFound, Problem
from brain.history.why import Blame
from brain.index.listing import Listing
from brain.index.view import View
from brain.maintenance.lint import lint
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import ARCHIVED, Document, Entry
from brain.markdown.operations import Add, Operation, Overwrite, Remove, Rename, Replace, SetField
from brain.rules.listing import RuleLine
from brain.server.web.frame import Visit, places
from brain.server.web.requests import page
from brain.text.normalize import short_hash, tags, with_tag, without_tag
from brain.text.similarity import likeness
from brain.workspace import Workspace, read_view

_LINES_A_PAGE = 300
_CHILDREN = 40
_DONE = {
    "add": "Added.",
    "remove": "Removed. History can undo it.",
    "pin": "Pinned.",
    "unpin": "Unpinned.",
    "mask": "Marked sensitive.",
    "fix": "Rewritten.",
    "rename": "Renamed.",
    "archive": "Archived, with all that is below it.",
    "unarchive": "It is no longer archived.",
}


@dataclass(frozen=True)
class PageLine:
    entry: Entry
    blame: Blame | None
    rule: RuleLine | None
    problems: list[Problem]


@page("GET", "/docs/{path:path}")
def document(visit: Visit) -> Response:
    as_of, memory = visit.text("as_of"), visit.memory()
    try:
        doc = memory.read(visit.path)
    except NotFound:
        near = read_view(memory, lambda view: view.names.near(visit.path))
        return visit.render("missing", 404, name=visit.path, near=near, as_of=as_of, types=memory.config.types)
    if visit.text("raw") and not as_of and doc.text:
        return visit.render("raw", doc=doc, text=doc.text, seen=short_hash(doc.text), theirs=None, differences=())
    problems = read_view(memory, lint, [doc.id])
    try:
        rules = memory.rules(doc.id)
    except BrainError:  # A broken chain, which is among the problems.
        rules = []
    start, blames = visit.number("start"), {line.id: line for line in memory.blame(doc.id)}
    own = {rule.source.id: rule for rule in rules}
    lines = [
        PageLine(entry, blames.get(entry.id), own.get(entry.id), [p for p in problems if p.line == entry.line])
        for entry in doc.entries[start : start + _LINES_A_PAGE]
    ]
    chain = read_view(memory, lambda view: view.names.chain(view.names.resolve(doc.id))[0])
    hidden = set() if visit.reveal else read_view(memory, _sensitive, chain[1:])
    below = read_view(memory, lambda view: view.names.children(doc.id, _CHILDREN + 1))
    return visit.render(
        "document",
        doc=doc,
        as_of=as_of,
        above=chain[:0:-1],
        archived=read_view(memory, View.archived, doc.id, date.max),
        below=below[:_CHILDREN],
        has_more_below=len(below) > _CHILDREN,
        has_hidden=any(rule.source.id in hidden for rule in rules),
        overridden=_overridden(rules),
        proposed={target.entry for proposal in read_view(memory, View.proposals) for target in proposal.targets},
        places=read_view(memory, places),
        sections=_sections(memory, doc, lines),
        inherited=[rule for rule in rules if rule.source.path != doc.path and rule.source.id not in hidden],
        names={f"{listing.id}.md": listing for listing in chain},
        problems=[p for p in problems if p.line not in {entry.line for entry in doc.entries}],
        following=start + _LINES_A_PAGE if start + _LINES_A_PAGE < len(doc.entries) else 0,
    )


def _sensitive(view: View, listings: list[Listing]) -> set[str]:
    return {entry.id for listing in listings for entry in view.entries(listing) if entry.sensitivity == "sensitive"}


def _overridden(rules: list[RuleLine]) -> set[str]:
    """The approval lines for whose every topic a nearer document has a line. Vendors from above stay as backups."""
    nearest: dict[str, str] = {}
    found = set()
    for rule in (rule for rule in rules if rule.kind == "approval" and rule.understood):
        paths = {nearest.setdefault(line.partition(":")[0], rule.source.path) for line in rule.understood}
        found |= set() if rule.source.path in paths else {rule.source.id}
    return found


def _sections(memory: Workspace, doc: Document, lines: list[PageLine]) -> list[tuple[str, str, list[PageLine]]]:
    """Each with its title and kind; the empty ones too, since a line can be added there."""
    found: dict[tuple[str, ...], list[PageLine]] = {(): []} if lines and not lines[0].entry.section else {}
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
        is_retyped = action != "remove" and visit.text("text") != visit.text("was") and visit.text("id")
        if action not in ("edit", "raw") and not is_retyped:
            visit.tell(
                "Somebody changed that line a moment ago, so nothing was done. This is how it reads now.", "warn"
            )
            return visit.go(f"/docs/{doc.id}")
        return _both_versions(visit, visit.workspace.read(doc.id), action)
    visit.tell_of(done, _DONE.get(action, "Saved."))
    return _back_to_the_line(visit, doc, visit.workspace.read(doc.id), is_whole=action in ("raw", "rename", "parent"))


def _back_to_the_line(visit: Visit, before: Document, after: Document, is_whole: bool) -> Response:
    """To the line that was written, or to the one above the line that was removed."""
    old = [entry.id for entry in before.entries]
    known = set(old)
    written = (n for n, entry in enumerate(after.entries) if entry.id not in known)
    place = next(written, old.index(visit.text("id")) - 1 if visit.text("id") in known else -1)
    if is_whole or not 0 <= place < len(after.entries):
        return visit.go(f"/docs/{after.id}")
    return visit.go(f"/docs/{after.id}", f"line-{after.entries[place].line}", start=place - place % _LINES_A_PAGE)


def _apply(visit: Visit, doc: Document, action: str) -> Change:
    workspace, id, text, author = visit.workspace, visit.text("id"), visit.text("text"), visit.visitor.name
    entry = next((entry for entry in doc.entries if entry.id == id), None)
    if action in ("fix", "pin", "unpin", "mask", "unmask") and entry is None:
        raise Conflict("the line has changed")
    if action in ("pin", "unpin", "mask", "unmask") and entry:
        return workspace.edit([_tagged(entry, text or entry.text, action)], "human", author=author)
    if action == "fix" and entry:
        return workspace.fix(
            [p for p in read_view(workspace, lint, [doc.id]) if p.line == entry.line and p.fix], author
        )
    operations: dict[str, Sequence[Operation]] = {
        "add": [Add(doc.id, visit.text("section"), text)],
        "edit": [Replace(id, text)],
        "remove": [Remove(id)],
        "parent": [SetField(doc.id, "parent", text.strip() or None)],
        "archive": [SetField(doc.id, ARCHIVED, text.strip() or "true")],
        "unarchive": [SetField(doc.id, ARCHIVED, None)],
        "rename": [SetField(doc.id, "name", text)]
        if doc.id == WORKSPACE
        else [Rename(doc.id, text.replace("/", " "), text)],
        "raw": [Overwrite(doc.id, text.replace("\n", "\r\n") if "\r\n" in doc.text else text, visit.text("seen"))],
    }
    if action not in operations or (action == "rename" and not text.strip()):
        raise BrainError("that form is incomplete", "go back and fill it in")
    return workspace.edit(operations[action], "human", author=author)


def _tagged(entry: Entry, typed: str, action: str) -> Replace:
    """The buttons stand under the line's box, so what was typed there is saved with the tag."""
    tag = "pinned" if action.endswith("pin") else "sensitive"
    if action.startswith("un") and tag not in tags(entry.text):
        raise BrainError(f"its whole section or document is {tag}", "change that with “Edit as text”")
    return Replace(entry.id, (without_tag if action.startswith("un") else with_tag)(typed, tag))


def _both_versions(visit: Visit, doc: Document, action: str) -> Response:
    """Nothing has been written: what was typed stays in its box, beside what the memory says now."""
    typed = visit.text("text")
    if action == "raw":
        now, mine = doc.text.splitlines(), typed.splitlines()
        steps = (step for step in SequenceMatcher(None, now, mine).get_opcodes() if step[0] != "equal")
        differences = [("\n".join(now[a:b]), "\n".join(mine[c:d])) for _, a, b, c, d in steps]
        seen = short_hash(doc.text)
        return visit.render("raw", 409, doc=doc, text=typed, seen=seen, theirs=doc.text, differences=differences)
    near = (
        e for e in doc.entries if e.section == visit.text("section") and (visit.reveal or e.sensitivity != "sensitive")
    )
    theirs = max(near, key=lambda entry: likeness(entry.text, visit.text("was")), default=None)
    theirs = theirs if theirs and likeness(theirs.text, visit.text("was")) >= 0.3 else None
    return visit.render("conflict", 409, doc=doc, typed=typed, theirs=theirs, section=visit.text("section"))


@page("GET", "/why/{path}")
def why(visit: Visit) -> Response:
    try:
        found = visit.workspace.why(visit.path)
    except NotFound:
        raise NotFound("there is no such line, in the memory or its history", "it may have been erased") from None
    try:
        found = visit.shown.why(visit.path)
    except NotFound:
        if not visit.reveal:
            return visit.render("why", why=found, masked=True)
    return visit.render("why", why=found, masked=False)
