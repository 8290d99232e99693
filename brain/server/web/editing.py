"""Change a document's lines, header or whole text, and never overwrite what the person has not seen."""

from difflib import SequenceMatcher

from fastapi import Response

from brain.errors import BrainError, Conflict
from brain.history.successor import fate_of
from brain.maintenance.lint import lint
from brain.maintenance.rule_lint import fix_operations
from brain.markdown.model import ARCHIVED, Document, Entry
from brain.markdown.operations import Add, Operation, Overwrite, Remove, Replace, SetField
from brain.server.web.documents import LINES_A_PAGE
from brain.server.web.frame import Visit, url
from brain.server.web.organizing import moving, renaming, warn_before_moving
from brain.server.web.replacing import Agreed, ask_before_replacing, mark_of
from brain.server.web.requests import page
from brain.server.web.unclear import warn_if_unclear
from brain.server.web.wording import words_of
from brain.text.normalize import OWN_TAGS, count, short_hash, tags, with_tag, without_tag
from brain.workspace import read_view

_SWITCHES = {"pin": "pinned", "unpin": "pinned", "mask": "sensitive", "unmask": "sensitive"}
_DONE = {
    "add": "Added.",
    "remove": "Removed.",
    "pin": "Pinned.",
    "unpin": "Unpinned.",
    "mask": "Marked sensitive.",
    "fix": "Rewritten.",
    "rename": "Renamed.",
    "archive": "Archived, with all that is below it.",
    "unarchive": "It is no longer archived.",
}
_DONE_AHEAD = {
    "archive": "It will be archived on that day, with all that is below it.",
    "unarchive": "It will not be archived.",
}
_RACED = "Somebody wrote a line at the same moment, and yours replaced it. History shows both, and can undo this."


@page("POST", "/docs/{path:path}")
def change(visit: Visit) -> Response:
    doc, action = visit.workspace.read(visit.path), visit.text("action")
    try:
        operations, back = _operations(visit, doc, action), url(f"/docs/{doc.id}")
        if action in ("add", "edit", "raw", *_SWITCHES) and (warning := warn_if_unclear(visit, operations, back)):
            return warning
        if action == "parent" and (warning := warn_before_moving(visit, doc, operations)):
            return warning
        is_a_line = action in ("add", "edit", "fix", *_SWITCHES)
        agreed = ask_before_replacing(visit, operations, back) if is_a_line else Agreed(operations, [])
        if isinstance(agreed, Response):
            return agreed
        operations, displaced = agreed
        done = visit.workspace.edit(operations, "human", author=visit.visitor.name)
    except Conflict:
        doc = visit.workspace.read(doc.id)
        return _both_texts(visit, doc) if action == "raw" else _both_lines(visit, doc, action)
    replaced = f"Replaced {count(len(displaced), 'line')}."
    after = visit.workspace.read(doc.id)
    said = _DONE if doc.archived or after.archived else _DONE | _DONE_AHEAD
    visit.tell_of(done, replaced if displaced else said.get(action, "Saved."), back)
    if action == "add" and _took_others(done.diff, displaced):
        visit.tell(_RACED, "warn")
    return _back_to_the_line(visit, doc, after, is_whole=action in ("raw", "rename", "parent"))


def _took_others(diff: str, agreed: list[Entry]) -> bool:
    """Tell whether an edit took out more than was agreed to, because another came just before it."""
    gone, came = ({words_of(line[2:]) for line in diff.split("\n") if line.startswith(sign)} for sign in ("- ", "+ "))
    return bool(gone - came - {words_of(line) for entry in agreed for line in entry.text.split("\n")})


def _operations(visit: Visit, doc: Document, action: str) -> list[Operation]:
    id, text = visit.text("id"), visit.text("text")
    entry = next((entry for entry in doc.entries if entry.id == id), None)
    match action:
        case "add":
            # From the page of two versions, a line comes with the tags that it had when its box was opened.
            return [Add(doc.id, visit.text("section"), _with_tags(text, visit.text("tags").split()))]
        case "remove":
            return [Remove(id)]
        case "edit" | "pin" | "unpin" | "mask" | "unmask" if entry:
            return [Replace(id, _retyped(entry, text, action, visit.text("tags").split()))]
        case "fix" if entry:
            problems = [
                p for p in read_view(visit.workspace, lint, [doc.id], is_quick=True) if p.line == entry.line and p.fix
            ]
            return read_view(visit.workspace, fix_operations, problems)
        case "edit" | "pin" | "unpin" | "mask" | "unmask" | "fix":
            # A write records what was edited by hand, so that the log can tell what became of the line.
            visit.workspace.edit([], "human")
            raise Conflict("the line has changed")
        case "parent":
            return moving(visit, doc, text)
        case "archive" | "unarchive":
            return [SetField(doc.id, ARCHIVED, (text.strip() or "true") if action == "archive" else None)]
        case "rename" if text.strip():
            return renaming(visit, doc, text)
        case "raw":
            return [Overwrite(doc.id, text.replace("\n", "\r\n") if "\r\n" in doc.text else text, visit.text("seen"))]
    raise BrainError("that form is incomplete", "go back and fill it in")


def _with_tags(text: str, wanted: list[str]) -> str:
    for tag in sorted(OWN_TAGS.intersection(wanted)) if text.strip() else ():
        text = with_tag(text, tag)
    return text


def _retyped(entry: Entry, typed: str, action: str, had: list[str]) -> str:
    """Give what was typed the line's tags, which only their buttons change. Those save the typed text too."""
    is_same = typed == words_of(entry.text) or (action != "edit" and not typed.strip())
    text = _with_tags(entry.text if is_same else typed, [*tags(entry.text), *had])
    if not (tag := _SWITCHES.get(action)):
        return text
    if not action.startswith("un"):
        return with_tag(text, tag)
    if tag not in tags(entry.text):
        raise BrainError(f"its whole section or document is {tag}", "change that with “Edit as text”")
    return without_tag(text, tag)


def _back_to_the_line(visit: Visit, before: Document, after: Document, is_whole: bool) -> Response:
    """Go to the line that was written, or to the one above the line that was removed."""
    old = [entry.id for entry in before.entries]
    known = set(old)
    written = (n for n, entry in enumerate(after.entries) if entry.id not in known)
    place = next(written, old.index(visit.text("id")) - 1 if visit.text("id") in known else -1)
    if is_whole or not 0 <= place < len(after.entries):
        return visit.go(f"/docs/{after.id}")
    return visit.go(f"/docs/{after.id}", f"line-{after.entries[place].line}", start=place - place % LINES_A_PAGE)


def _both_texts(visit: Visit, doc: Document) -> Response:
    typed = visit.text("text")
    now, mine = doc.text.splitlines(), typed.splitlines()
    steps = (step for step in SequenceMatcher(None, now, mine).get_opcodes() if step[0] != "equal")
    differences = [("\n".join(now[a:b]), "\n".join(mine[c:d])) for _, a, b, c, d in steps]
    seen = short_hash(doc.text)
    return visit.render("raw", 409, doc=doc, text=typed, seen=seen, theirs=doc.text, differences=differences)


def _both_lines(visit: Visit, doc: Document, action: str) -> Response:
    """Keep what was typed in its box, beside what the log says has become of the line."""
    typed, fate = visit.text("text"), read_view(visit.workspace, fate_of, doc.id, visit.text("id"))
    if action != "edit" and (action not in _SWITCHES or typed in ("", visit.text("was"))):
        what = "changed" if fate.entry or not fate.revision else "removed"
        visit.tell(f"Somebody {what} that line a moment ago, so nothing was done. This is how it reads now.", "warn")
        return visit.go(f"/docs/{doc.id}")
    had = {*visit.text("tags").split(), *([_SWITCHES[action]] if action in ("pin", "mask") else [])}
    is_masked = bool(fate.entry and fate.entry.sensitivity == "sensitive") and not (visit.reveal or "sensitive" in had)
    values = {"typed": typed, "theirs": fate.entry, "revision": fate.revision, "is_masked": is_masked}
    beside = mark_of(fate.entry) if fate.entry else ""
    return visit.render(
        "conflict", 409, doc=doc, section=visit.text("section"), tags=" ".join(sorted(had)), beside=beside, **values
    )
