"""What a model can do to memory. The code, never the model, says where an edit came from."""

import re
from collections.abc import Callable, Sequence
from datetime import tzinfo

from brain.agent.prompting import checked_arguments
from brain.agent.quotes import Quotes
from brain.decisions.approvals import Approval
from brain.decisions.routing import Route
from brain.documents.draft import Draft
from brain.documents.model import Document, Entry
from brain.documents.operations import Add, Create, Operation, Remove, Replace
from brain.documents.rewrite import compile_section
from brain.editing.edit import Change
from brain.errors import BrainError, Conflict, NotFound
from brain.loader.items import Item
from brain.loader.render import bullet, fence
from brain.model import Json, ToolCall
from brain.workspace import Workspace

# A result stays in the conversation for good, so one long document must not fill it.
_RESULT_CHARS = 12_000
_HITS = 8
_UNCHANGED = "Nothing changed."
# Models copy a line as it was shown to them, with the note that follows it.
_PROVENANCE = re.compile(r" ?\[[a-z2-7]{10} (?:hand|stated|record|inferred)\b[^\]\n]*\]")


class Tools:
    """The tools of prompts/tools.toml, over one view of a workspace."""

    def __init__(self, view: Workspace, author: str, quotes: Quotes, on_change: Callable[[Change], None]) -> None:
        self._view = view
        self._author = author
        self._quotes = quotes
        self._on_change = on_change
        self._read: set[str] = set()

    def run(self, call: ToolCall) -> Json:
        """Carry out a call. A mistake in it becomes an error result, for the model to mend."""
        try:
            arguments = checked_arguments(call)
            arguments |= {key: _PROVENANCE.sub("", arguments[key]) for key in ("text", "markdown") if key in arguments}
            return tool_result(call, getattr(self, f"_{call.name}_tool")(**arguments))
        except BrainError as error:
            return tool_result(call, f"{error}\nhint: {error.hint}" if error.hint else str(error), failed=True)

    def _search_tool(self, query: str) -> str:
        hits = self._view.search(query, k=_HITS)
        lines = [_hit_line(hit, self._view.config.zone) for hit in hits if hit.origin != "untrusted"]
        if untrusted := [_clip(hit.text) for hit in hits if hit.origin == "untrusted"]:
            lines += fence(untrusted)
        return "\n".join(lines) or "Nothing in memory matches."

    def _read_tool(self, document: str, section: str | None = None) -> str:
        doc = self._view.read(document)
        entries = _entries_under(doc, section) if section else doc.entries
        lines = [f"# {doc.name} ({doc.id})"]
        room, heading = _RESULT_CHARS, ""
        for number, entry in enumerate(entries):
            line = f"{bullet(entry.text)} [{entry.id} {entry.origin}]"
            room -= len(line)
            if room < 0:
                lines.append(f"({len(entries) - number} more entries are not shown: read one section, or search.)")
                break
            if entry.section != heading:
                heading = entry.section
                lines.append(f"## {heading}")
            lines.append(line)
            self._read.add(entry.id)
        return "\n".join(lines)

    def _add_tool(self, document: str, section: str, text: str, quote: str = "") -> str:
        return self._edit([Add(document, section, text)], quote)

    def _replace_tool(self, id: str, text: str, quote: str = "") -> str:
        return self._edit([Replace(id, text)], quote)

    def _remove_tool(self, id: str, quote: str = "") -> str:
        return self._edit([Remove(id)], quote)

    def _rewrite_tool(self, document: str, section: str, markdown: str, quote: str = "") -> str:
        doc = self._view.read(document)
        # A near miss of the heading would start a second section beside the one that was meant.
        _entries_under(doc, section)
        operations = compile_section(doc, section, markdown)
        # Leaving out a line that the model never saw, such as one a person has just added, is no decision to remove it.
        if any(isinstance(op, Replace | Remove) and op.id not in self._read for op in operations):
            raise Conflict(f"{section} has entries that you have not read", "read the section, then rewrite it")
        return self._edit(operations, quote) if operations else _UNCHANGED

    def _create_tool(self, document: str, name: str, parent: str | None = None, quote: str = "") -> str:
        return self._edit([Create(document, name=name, parent=self._view.read(parent).id if parent else None)], quote)

    def _route_tool(self, topic: str, at: str, when: str = "", exclude: str = "") -> str:
        found = self._view.route(topic, at, when=[when] if when else (), exclude=[exclude] if exclude else ())
        return _answer(f"basis: {found.basis}", found)

    def _approval_tool(self, topic: str, at: str, amount: str | None = None, emergency: str = "no") -> str:
        if emergency.lower() not in ("yes", "no", "true", "false"):
            raise BrainError("emergency must be yes or no")
        found = self._view.approval(topic, at, amount, emergency=emergency.lower() in ("yes", "true"))
        return _answer(f"answer: {found.answer}", found)

    def _edit(self, operations: Sequence[Operation], quote: str) -> str:
        evidence = self._quotes.evidence(quote)
        # The model gives no reason of its own: history must not repeat a claim that the diff may not bear out.
        change = self._view.edit(operations, source="agent", evidence=evidence, author=self._author)
        if change.status == "unchanged":
            return "\n".join([_UNCHANGED, *change.reasons])
        self._on_change(change)
        if change.status == "proposed":
            lines = [f"Not applied. It waits for a person's review: {change.question}", *change.reasons]
        else:
            lines = [f"Applied: {change.summary}", *change.warnings]
        if quote and not evidence:
            lines.append("The quote is not three or more of the person's own words, so this counts as your inference.")
        return "\n".join(lines)


def tool_result(call: ToolCall, text: str, failed: bool = False) -> Json:
    """The block that answers a call."""
    return {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": failed}


def _answer(headline: str, found: Route | Approval) -> str:
    details = (("because", found.because), ("warning", found.warnings), ("note", found.notes))
    return "\n".join([headline, found.summary, *(f"{name}: {line}" for name, lines in details for line in lines)])


def _entries_under(doc: Document, section: str) -> Sequence[Entry]:
    draft = Draft(doc)
    wanted = draft.section(section)
    if entries := [slot.before for slot in draft.slots if slot.section == wanted and slot.before]:
        return entries
    sections = ", ".join(dict.fromkeys(entry.section for entry in doc.entries if entry.section))
    raise NotFound(f"{doc.id} has no entries under {section!r}", f"sections with entries: {sections or 'none'}")


def _hit_line(hit: Item, zone: tzinfo) -> str:
    if hit.doc or not hit.at:
        return f"- {hit.doc}: {_clip(hit.text)} [{hit.id} {hit.origin}]"
    return f"- {hit.at.astimezone(zone):%Y-%m-%d}, {hit.speaker or 'someone'} ({hit.origin}): {_clip(hit.text)}"


def _clip(text: str) -> str:
    # One line a hit, so that no text can pose as a further hit.
    line = " ".join(text.split())
    longest = _RESULT_CHARS // _HITS
    return line if len(line) <= longest else f"{line[:longest]} (cut short)"
