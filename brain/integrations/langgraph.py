"""A LangGraph store. It needs the `langgraph` extra."""

import asyncio
import json
import logging
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

from brain.editing.edit import Change
from brain.errors import BrainError
from brain.integrations.files import File
from brain.markdown.ids import safe_part
from brain.markdown.markup import MAX_ENTRY_CHARS
from brain.markdown.model import Document
from brain.times import parse_time
from brain.workspace import Workspace, current_time, read_view

__all__ = ["BrainStore"]

_FOLDER = "store"
_MAX_HITS = 2000
_PLAIN_NAME = re.compile(r"[^\W\d][\w -]*(?<! )")
# Text that means nothing to markdown or to brain; anything else is written as JSON.
_PLAIN_TEXT = re.compile(r"[^\W_](?:[\w.,;:!?'/@%$&+=-]| (?=\S))*")
_MEANINGFUL = re.compile(r"[`#(]|(?<= ) |[^\w -~]")
_COMPARISONS = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}
_log = logging.getLogger("brain")


class BrainStore(BaseStore):
    """Each item is a document under `store/` that a person can read and correct.

    A put that the gate holds back is logged and passed to `on_change`; the graph goes on with the person's value.
    """

    def __init__(self, workspace: Workspace, on_change: Callable[[Change], object] | None = None) -> None:
        self._view = workspace.view()
        self._on_change = on_change

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _run(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._item(_doc(op.namespace, op.key))
        if isinstance(op, SearchOp):
            return list(islice(self._search(op), op.offset, op.offset + op.limit))
        if isinstance(op, ListNamespacesOp):
            found = {item.namespace for item in filter(None, map(self._item, self._docs(())))}
            matching = {n[: op.max_depth] for n in found if all(_is_match(n, c) for c in op.match_conditions or ())}
            return sorted(matching)[op.offset : op.offset + op.limit]
        self._put(op)
        return None

    def _put(self, op: PutOp) -> None:
        file = File(self._view, _doc(op.namespace, op.key))
        created = file.document and file.document._header.value("created")
        text = None if op.value is None else _markdown(op, created or current_time(self._view).isoformat())
        change = self._view.edit(file.write(text), source="agent", author="langgraph")
        if change.status == "proposed":
            _log.warning("%s was not changed: proposal %s waits for review", file.doc, change.proposal)
        if self._on_change and change.status != "unchanged":
            self._on_change(change)

    def _docs(self, prefix: tuple[str, ...]) -> list[str]:
        folder = "/".join([_FOLDER, *map(safe_part, prefix), ""])
        return [listing.id for listing in self._view.documents() if listing.id.startswith(folder)]

    def _item(self, doc: str, score: float | None = None) -> SearchItem | None:
        document = File(self._view, doc).document
        if document is None or not document.entries:
            return None
        try:
            *namespace, key = json.loads(document._header.value("item") or "")
            created = parse_time(document._header.value("created"))
        except (ValueError, TypeError, BrainError):
            raise BrainError(
                "the header of this item is damaged", "restore `item` and `created`", document.path, 1
            ) from None
        return SearchItem(
            tuple(namespace), key, dict(_fields(document)), created, self._updated(document) or created, score
        )

    def _updated(self, document: Document) -> datetime | None:
        claims = read_view(self._view, lambda view: [view.claim(entry) for entry in document.entries])
        return max((claim.at for claim in claims if claim), default=None)

    def _search(self, op: SearchOp) -> Iterator[SearchItem]:
        scores: dict[str, float | None] = dict.fromkeys(self._docs(op.namespace_prefix))
        if op.query:
            hits = reversed(self._view.search(op.query, _MAX_HITS, kinds=("notes", "pinned")))
            best = {hit.doc: hit.score for hit in hits if hit.doc in scores}
            # As in LangGraph's own stores, the items that do not match come last rather than not at all.
            scores = {doc: best.get(doc) for doc in sorted(scores, key=lambda doc: -best.get(doc, 0))}
        items = (self._item(doc, score) for doc, score in scores.items())
        return (item for item in items if item and _passes(item.value, op.filter or {}))


def _doc(namespace: tuple[str, ...], key: str) -> str:
    return "/".join([_FOLDER, *map(safe_part, (*namespace, key))])


def _code(value: object) -> str:
    """JSON between backticks, with the characters that would make a tag, a date or other spacing escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return f"`{_MEANINGFUL.sub(_escaped, text)}`"


def _escaped(found: re.Match[str]) -> str:
    return json.dumps(found[0])[1:-1] if ord(found[0]) > 126 else f"\\u{ord(found[0]):04x}"


def _markdown(op: PutOp, created: str) -> str:
    """The value is one entry, a field to a line."""
    try:
        fields = json.loads(json.dumps(op.value))
    except (TypeError, ValueError) as error:
        raise BrainError(f"an item's value must be JSON: {error}") from None
    lines = [
        _code({name: value})
        if not _PLAIN_NAME.fullmatch(name)
        else f"{name}: {value if isinstance(value, str) and _PLAIN_TEXT.fullmatch(value) else _code(value)}"
        for name, value in fields.items()
    ]
    body = "\n  ".join(lines or [_code({})])
    if len(body) > MAX_ENTRY_CHARS:
        raise BrainError(f"an item may hold {MAX_ENTRY_CHARS:,} characters", "split it up")
    item = json.dumps(json.dumps([*op.namespace, op.key]))
    return f'---\ntype: item\nitem: {item}\ncreated: "{created}"\n---\n- {body}\n'


def _fields(document: Document) -> Iterator[tuple[str, Any]]:
    """A line that a person typed without a field's name comes back under `note`."""
    notes = []
    for line in (line.strip() for entry in document.entries for line in entry.text.split("\n")):
        name, colon, value = line.partition(": ")
        if isinstance(whole := _decoded(line), dict):
            yield from whole.items()
        elif colon:
            yield name, _decoded(value)
        elif line:
            notes.append(line)
    if notes:
        yield "note", "\n".join(notes)


def _decoded(text: str) -> Any:
    if len(text) > 2 and text[0] == text[-1] == "`":
        with suppress(ValueError, RecursionError):
            return json.loads(text[1:-1])
    return text


def _passes(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, Mapping):
        return bool(value == wanted)
    for name, inner in wanted.items():
        if name.startswith("$") and name not in _COMPARISONS:
            raise BrainError(f"{name} is not a filter", f"use {', '.join(_COMPARISONS)}")
        try:
            if not (_COMPARISONS[name](value, inner) if name in _COMPARISONS else _passes(value.get(name), inner)):
                return False
        except (TypeError, AttributeError):
            return False
    return True


def _is_match(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return size <= len(namespace) and all(
        wanted in ("*", own) for wanted, own in zip(condition.path, part, strict=True)
    )
