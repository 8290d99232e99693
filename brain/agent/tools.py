"""Run a model's calls to the memory tools."""

import re
from collections.abc import Sequence
from datetime import tzinfo

from brain.agent import headers
from brain.agent.editor import UNCHANGED, Editor
from brain.agent.memory import Memory
from brain.agent.prompting import RESULT_CHARS, checked_arguments, for_model, tool_result
from brain.errors import BrainError, Conflict, NotFound
from brain.markdown.draft import Draft
from brain.markdown.ids import id_of
from brain.markdown.model import Document, Entry
from brain.markdown.operations import Add, Create, Remove, Replace
from brain.markdown.rewrite import compile_section
from brain.model import Json, ToolCall
from brain.recall.items import Item
from brain.recall.render import PROVENANCE, bullet, fence
from brain.rules.approval import Approval
from brain.rules.route import Route
from brain.text.normalize import SENSITIVITIES, one_line
from brain.text.topics import DEFAULT
from brain.triage.run import Triage
from brain.workspace import read_view

_HITS = 8
# Models copy a line as it was shown to them, with the note that follows it.
_PROVENANCE = re.compile(f" ?{PROVENANCE}")


class Tools:
    """The tools of prompts/tools.toml, over one view of a workspace."""

    def __init__(self, memory: Memory, editor: Editor) -> None:
        self._memory = memory
        self._view = memory.view
        self._exposure = memory.exposure
        self._edit = editor.edit
        self._read: set[str] = set()

    def forget_reads(self) -> None:
        """A model that goes on from a summary no longer has the entries before it."""
        self._read.clear()

    def run(self, call: ToolCall) -> Json:
        """Carry out a call. A mistake in it becomes an error result, for the model to mend."""
        try:
            arguments = checked_arguments(call)
            arguments |= {key: _PROVENANCE.sub("", arguments[key]) for key in ("text", "markdown") if key in arguments}
            return tool_result(call, getattr(self, f"_{call.name}_tool")(**arguments))
        except BrainError as error:
            return tool_result(call, for_model(error), failed=True)

    def _search_tool(self, query: str) -> str:
        hits = self._view.search(query, k=_HITS, sensitivities=SENSITIVITIES)
        self._exposure.saw_items(self._view, hits)
        lines = [_hit_line(hit, self._view.config.zone) for hit in hits if hit.origin != "untrusted"]
        if untrusted := [clipped(hit.text) for hit in hits if hit.origin == "untrusted"]:
            lines += fence(untrusted)
        return "\n".join(lines) or "Nothing in memory matches."

    def _read_tool(self, doc: str, section: str | None = None) -> str:
        document = self._view.read(doc)
        entries = _entries_under(document, section) if section else document.entries
        lines = [f"# {document.name} ({document.id}){' (archived)' * bool(document.archived)}"]
        if not section:
            lines += read_view(self._view, headers.describe, document)
        self._exposure.saw("\n".join(lines))
        room, heading = RESULT_CHARS - sum(map(len, lines)), ""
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
            self._exposure.saw_entries([entry])
        self._memory.note_opened(document)
        return "\n".join(lines)

    def _add_tool(self, doc: str, section: str, text: str, quote: str = "") -> str:
        return self._edit([Add(doc, section, text)], quote)

    def _replace_tool(self, id: str, text: str, quote: str = "") -> str:
        return self._edit([Replace(id, text)], quote)

    def _remove_tool(self, id: str, quote: str = "") -> str:
        return self._edit([Remove(id)], quote)

    def _rewrite_tool(self, doc: str, section: str, markdown: str, quote: str = "") -> str:
        document = self._view.read(doc)
        # A near miss of the heading would start a second section beside the one that was meant.
        _entries_under(document, section)
        operations = compile_section(document, section, markdown)
        # Leaving out a line that the model never saw, such as one a person has just added, is no decision to remove it.
        if any(isinstance(op, Replace | Remove) and op.id not in self._read for op in operations):
            raise Conflict(f"{section} has entries that you have not read", "read the section, then rewrite it")
        return self._edit(operations, quote) if operations else UNCHANGED

    def _create_tool(self, id: str, name: str, parent: str | None = None, quote: str = "") -> str:
        self._refuse_secrets(id, name)
        return self._edit([Create(id, name=name, parent=self._view.read(parent).id if parent else None)], quote)

    def _update_document_tool(
        self, doc: str, aliases: Sequence[str] = (), parent: str = "", name: str = "", id: str = "", quote: str = ""
    ) -> str:
        if not (any(map(str.strip, aliases)) or parent or name or id):
            raise BrainError("there is nothing to change", "give aliases, parent, name or id")
        self._refuse_secrets(*aliases, name, id)
        document = self._view.read(doc)
        # Its present names are written again, and are not borrowed from untrusted text that has them too.
        self._exposure.saw(" ".join([document.id, document.name, *document.aliases]))
        operations = read_view(self._view, headers.changes, document, aliases, parent, name, id)
        return self._edit(operations, quote) if operations else UNCHANGED

    def _refuse_secrets(self, *names: str) -> None:
        if self._exposure.secrets.are_in(" ".join(names)):
            raise BrainError("a document's names cannot hold sensitive text", "add it as an entry, with #sensitive")

    def _route_tool(
        self,
        topic: str = "",
        at: str | None = None,
        when: Sequence[str] = (),
        on: str | None = None,
        exclude: Sequence[str] = (),
        text: str = "",
        amount: str | None = None,
    ) -> str:
        if not text and not at and len(topic.split()) > 1 and not self._view.config.topics.find(topic):
            # A plain slip: the work order stands where its topic would.
            text, topic = topic, ""
        if text and (topic or exclude):
            raise BrainError("text goes with neither topic nor exclude", "give text first, then topic and at")
        if text:
            # There is no `emergency` to pass on, so an order that talks a model round still waives nothing here.
            return self._job(self._view.triage(text, at, amount, when=when, on=on))
        if not topic or not at:
            missing = ", ".join(name for name, value in (("topic", topic), ("at", at)) if not value)
            raise BrainError(f"missing or empty: {missing}", "route takes topic and at, or a work order's text")
        if amount:
            raise BrainError("amount goes with text", "leave it out, and give it to approval")
        found = self._view.route(topic, at, when, on, exclude)
        return self._answer(f"basis: {found.basis}", topic, found)

    def _job(self, job: Triage) -> str:
        self._exposure.saw_items(self._view, job.digest.items)
        topic = job.topic or DEFAULT
        lines = [
            f"place: {job.place or 'not known'}",
            f"topic: {job.topic or 'not known'}",
            self._answer(f"basis: {job.route.basis}", topic, job.route),
            self._answer(f"approval: {job.approval.answer}", topic, job.approval),
            f"approver: {job.approver}" if job.approver and job.approval.answer != "not_required" else "",
            *(f"question: {clipped(question)}" for question in job.questions),
            *(f"note: {note}" for note in (() if job.topic else self._topics_for(""))),
            *(f"warning: {warning}" for warning in job.digest.warnings),
            job.digest.text.strip(),
        ]
        return "\n".join(filter(None, lines))

    def _approval_tool(
        self, topic: str, at: str, amount: str | None = None, emergency: bool = False, on: str | None = None
    ) -> str:
        found = self._view.approval(topic, at, amount, emergency, on)
        return self._answer(f"answer: {found.answer}", topic, found)

    def _answer(self, headline: str, topic: str, found: Route | Approval) -> str:
        cited = {citation.id for citation in found.because}
        for doc in {id_of(citation.path) for citation in found.because}:
            self._exposure.saw_entries(entry for entry in self._view.read(doc).entries if entry.id in cited)
        details = (
            ("because", found.because),
            ("warning", found.warnings),
            ("note", (*found.notes, *self._topics_for(topic))),
        )
        return "\n".join([headline, found.summary, *(f"{name}: {line}" for name, lines in details for line in lines)])

    def _topics_for(self, topic: str) -> list[str]:
        """A model cannot read brain.toml, and with a topic of its own making it would miss the rule."""
        topics = self._view.config.topics
        if not topics.parents or topics.find(topic) or topic == DEFAULT:
            return []
        return [clipped(f"if one of these topics fits, ask again with it: {', '.join(topics.parents)}")]


def _entries_under(doc: Document, section: str) -> Sequence[Entry]:
    draft = Draft(doc)
    wanted = draft.section(section)
    if entries := [slot.before for slot in draft.slots if slot.section == wanted and slot.before]:
        return entries
    sections = ", ".join(dict.fromkeys(entry.section for entry in doc.entries if entry.section))
    raise NotFound(f"{doc.id} has no entries under {section!r}", f"sections with entries: {sections or 'none'}")


def _hit_line(hit: Item, zone: tzinfo) -> str:
    if hit.doc or not hit.at:
        text = clipped(f"{hit._lead_in} {hit.text}".lstrip())
        return f"- {hit.doc}: {text} [{hit.id} {hit.origin}{'; archived' * hit.archived}]"
    return f"- {hit.at.astimezone(zone):%Y-%m-%d}, {hit.speaker or 'someone'} ({hit.origin}): {clipped(hit.text)}"


def clipped(text: str, longest: int = RESULT_CHARS // _HITS) -> str:
    """On one line, so that no text can pose as a further item of a list."""
    line = one_line(text)
    return line if len(line) <= longest else f"{line[:longest]} (cut short)"
