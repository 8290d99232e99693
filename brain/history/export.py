"""Export the memory for other tools: as JSON Lines, or as one markdown file."""

import json
import re
import sys
from bisect import bisect_left
from collections.abc import Iterator, Mapping

from brain.errors import BrainError
from brain.index import search
from brain.index.documents import entry_range
from brain.index.fields import searched_fields
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.blocks import LABEL_LEVEL
from brain.markdown.ids import ARCHIVE, WORKSPACE
from brain.markdown.lead_ins import with_lead_ins
from brain.markdown.markup import write_entry
from brain.markdown.model import Document, Entry
from brain.recall.budget import Budget, Room
from brain.recall.eligibility import Eligibility
from brain.recall.filters import Filters, SqlFilter
from brain.recall.items import KINDS, Candidate, Item
from brain.recall.tokens import estimate_tokens
from brain.text.code import sub_outside
from brain.text.normalize import one_line

_PINNED = re.compile(r" (?<=\S )#pinned\b")
_MAX_DOCUMENTS = 500
_MORE = "(More was left out.)"


def export(view: View, format: str, budget: int | None) -> str:
    if format == "jsonl":
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in _records(view))
    if format != "agents":
        raise BrainError(f"{format!r} is not a format", "use jsonl or agents")
    limit = sys.maxsize if budget is None else int(Room.of(Budget(budget)).tokens)
    view.index.rescan()
    docs = sorted((d for d in view.listings() if d.type != ARCHIVE), key=lambda d: (d.id != WORKSPACE, d.id.count("/")))
    items = list(_items(view, docs[:_MAX_DOCUMENTS]))
    fitting = [item for item in items if estimate_tokens(item.text) < limit]
    fitting.sort(key=lambda item: (KINDS.index(item.kind), item.origin != "hand"))
    documents = {doc: view.document(doc)[0] for doc in dict.fromkeys(item.doc for item in items) if doc}

    def written(number: int) -> str:
        chosen = {item.id: item for item in fitting[:number]}
        docs_of = {item.doc for item in chosen.values()}
        parts = [_markdown(document, chosen) for doc, document in documents.items() if document and doc in docs_of]
        is_all = number == len(items) and len(docs) <= _MAX_DOCUMENTS
        return "\n\n".join([*parts, *([] if is_all else [_MORE])]) + "\n" if parts else ""

    def is_over(number: int) -> bool:
        return estimate_tokens(written(number)) > limit

    # A line takes a token at the least.
    most = min(len(fitting), limit)
    return written(bisect_left(range(1, most + 1), True, key=is_over) if is_over(most) else most)


def _items(view: View, docs: list[Listing]) -> Iterator[Item]:
    """Yield the lines of these documents that a digest could hold."""
    sql_filter, eligibility = SqlFilter(view, Filters(kinds=("pinned", "rules", "notes"))), Eligibility(view)
    for listing in docs:
        if sql_filter.entries and not view.archived(listing.id):
            rows = search.rows(view, "entries", sql_filter.entries.between(*entry_range(listing._number)))
            lines = filter(sql_filter.passes, (Candidate(row, True) for row in rows))
            yield from (line.item(view) for line in lines if not eligibility.objection(line.source))


def _markdown(document: Document, chosen: Mapping[str, Item]) -> str:
    """Write a document's chosen entries in the form that they have, under their headings and lead-ins."""
    blocks = [f"- {chosen[entry.id].text}" for entry in searched_fields(document) if entry.id in chosen]
    title = [section.headings for section in document._sections[:1] if section.level == 1]
    labels = {section.headings for section in document._sections if section.level == LABEL_LEVEL}
    lone = {section.start: section.headings for section in document._sections}
    before: Entry | None = None
    path: tuple[str, ...] = ()
    lead_in, top = "", 1 if document.id == WORKSPACE else 2
    for entry, _, step in with_lead_ins(document):
        if not (item := chosen.get(entry.id)):
            continue
        above, size = path, len(blocks)
        # A heading with nothing under it may be an entry.
        path = lone.get(entry.line - 1, entry._headings) if entry._form == "label" else entry._headings
        is_titled = path[:1] in title
        for depth in range(1 + is_titled, len(path) + 1):
            if path[:depth] != above[:depth] or (depth == len(path) and path != above):
                marks, words = "#" * min(6, top + depth - is_titled), path[depth - 1]
                blocks.append(f"**{words}:**" if path[:depth] in labels else f"{marks} {words}")
        if entry._form == "label":
            continue
        lead_in = lead_in if above == path else ""
        is_introduced = before and above == path and one_line(before.text).endswith(item._lead_in[-40:])
        if item._lead_in != lead_in and entry._form != "paragraph":
            blocks += ["---"] if not item._lead_in else [] if is_introduced else [_unmarked(item._lead_in)]
        text = "\n".join(write_entry(_unmarked(item.text), entry._form, f"{step}. " if step else "- "))
        is_list = entry._form in ("item", "row")
        if before and is_list and size == len(blocks) and _shape(before) == _shape(entry):
            blocks[-1] += "\n" + text
        else:
            header = f"| {' | '.join(entry._columns)} |\n|{'---|' * len(entry._columns)}\n"
            blocks.append(header + text if entry._columns else text)
        before, lead_in = entry, item._lead_in
    name = one_line(document.name)
    heading = f"# {name}" if top == 1 else f"## {name}" + f" ({document.id})" * (name != document.id)
    return "\n\n".join([heading, *blocks]) if blocks else ""


def _shape(entry: Entry) -> object:
    return entry._form, entry._columns, entry._marker.strip()[:1].isdigit()


def _unmarked(text: str) -> str:
    return sub_outside(_PINNED, "", text)


def _records(view: View) -> Iterator[dict[str, object]]:
    for listing in view.listings():
        header = ("id", "name", "type", "parent", "ref", "user", "sensitivity")
        yield {"record": "document", **{name: getattr(listing, name) for name in header}}
        for entry in view.entries(listing):
            claim = view.claim(entry)
            fields = {name: getattr(entry, name) for name in ("id", "doc", "section", "text", "sensitivity", "pinned")}
            origin, at = (claim.origin, claim.at.isoformat()) if claim else ("hand", None)
            yield {"record": "entry", **fields, "origin": origin, "at": at}
    for observation in view.observations.all():
        yield {"record": "observation", **json.loads(observation._to_line())}
