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
    get_text_at_path,
)

from brain.editing.edit import Change
from brain.errors import BrainError
from brain.index.view import View
from brain.integrations.files import File
from brain.markdown.header import write_field
from brain.markdown.ids import safe_part
from brain.markdown.markup import MAX_ENTRY_CHARS
from brain.markdown.model import Document
from brain.markdown.operations import Put
from brain.text.terms import terms
from brain.times import parse_time
from brain.workspace import Workspace, current_time, read_view

__all__ = ["BrainStore"]

_FOLDER = "store"
_MAX_HITS = 2000
_NOT_INDEXED = "false"
_PLAIN_NAME = re.compile(r"[^\W\d][\w -]*(?<! )")
# Text that means nothing to markdown or to brain; anything else is written as JSON.
_PLAIN_TEXT = re.compile(r"[^\W_](?:[\w.,;:!?'/@%$&+=-]| (?=\S))*")
_MEANINGFUL = re.compile(r"[`#(]|(?<= ) |[^\w -~]")
_ESCAPE = re.compile(r"\\(?:u[0-9a-f]{4}(?:\\u[0-9a-f]{4})*|[\\bfnrt])")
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
        change = self._view.edit(file.write(text, Put), source="agent", author="langgraph")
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
            found = {hit.doc: hit.score for hit in hits if hit.doc and hit.doc in scores}
            found |= self._behind_escapes(op.query, list(scores), found)
            best = {doc: score for doc, score in found.items() if self._is_indexed_for(doc, op.query)}
            # As in LangGraph's own stores, the items that do not match come last rather than not at all.
            scores = {doc: best.get(doc) for doc in sorted(scores, key=lambda doc: -best.get(doc, 0))}
        items = (self._item(doc, score) for doc, score in scores.items())
        return (item for item in items if item and _has_fields(item.value, op.filter or {}))

    def _behind_escapes(self, query: str, docs: list[str], found: dict[str, float]) -> dict[str, float]:
        """Score the items with a word that the index misses, because an escape such as `\\n` runs into it."""
        wanted, texts = set(terms(query)), read_view(self._view, _texts, docs)
        seen = {doc: wanted.intersection(terms(text)) for doc, text in texts.items() if "\\" in text or doc in found}
        whole = {doc: wanted.intersection(terms(_unescaped(texts[doc]))) for doc in seen}
        # A word counts for as much as each of the best match's does.
        each = max((score / (len(seen.get(doc, ())) or 1) for doc, score in found.items()), default=1.0)
        return {doc: found.get(doc, 0) + each * len(more) for doc in seen if (more := whole[doc] - seen[doc])}

    def _is_indexed_for(self, doc: str, query: str) -> bool:
        """Whether the `index` that an item was put with lets this query find it."""
        document = File(self._view, doc).document
        if document is None or not (paths := document._header.values("index")):
            return True
        value = {} if paths == (_NOT_INDEXED,) else dict(_fields(document))
        texts = (text for path in paths for text in get_text_at_path(value, path))
        return not set(terms(query)).isdisjoint(terms(" ".join(f"{text} {_unescaped(text)}" for text in texts)))


def _doc(namespace: tuple[str, ...], key: str) -> str:
    return "/".join([_FOLDER, *map(safe_part, (*namespace, key))])


def _texts(view: View, docs: list[str]) -> dict[str, str]:
    """Read the items' texts from the index, since parsing their files would slow every search."""
    listings = filter(None, map(view.names.get, docs))
    return {listing.id: "\n".join(entry.text for entry in view.entries(listing)) for listing in listings}


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), text)


def _code(value: object) -> str:
    """JSON between backticks, with the characters that would make a tag, a date or other spacing escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return f"`{_MEANINGFUL.sub(_escaped, text)}`"


def _escaped(found: re.Match[str]) -> str:
    return json.dumps(found[0])[1:-1] if ord(found[0]) > 126 else f"\\u{ord(found[0]):04x}"


def _markdown(op: PutOp, created: str) -> str:
    """The value is one entry, a field to a line."""
    try:
        fields = json.loads(json.dumps(op.value, default=_as_dict))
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
    index = "" if op.index is None else write_field("index", tuple(op.index or [_NOT_INDEXED])) + "\n"
    return f'---\ntype: item\nitem: {item}\ncreated: "{created}"\n{index}---\n- {body}\n'


def _as_dict(value: object) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{type(value).__name__} is not")
    return dict(value)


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


def _has_fields(value: Any, wanted: Mapping[str, Any]) -> bool:
    return isinstance(value, dict) and all(_passes(_at(value, name), inner) for name, inner in wanted.items())


def _at(value: Any, name: str) -> Any:
    """Look up a filter's key: a field of that very name, or else a path such as `address.city`."""
    if not isinstance(value, dict):
        return None
    first, dot, rest = name.partition(".")
    return value.get(name) if name in value or not dot else _at(value.get(first), rest)


def _passes(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_passes, value, wanted))
    if not isinstance(wanted, Mapping):
        return bool(value == wanted)
    if not any(name.startswith("$") for name in wanted):
        return _has_fields(value, wanted)
    return all(_compares(name, value, inner) for name, inner in wanted.items())


def _compares(name: str, value: Any, wanted: Any) -> bool:
    if name not in _COMPARISONS:
        raise BrainError(f"{name} is not a filter", f"use {', '.join(_COMPARISONS)}")
    if name not in ("$eq", "$ne"):
        # LangGraph orders numbers, also those in a string. Other strings, such as dates, are ordered as text.
        with suppress(TypeError, ValueError, OverflowError):
            value, wanted = float(value), float(wanted)
    try:
        return bool(_COMPARISONS[name](value, wanted))
    except TypeError:
        return False


def _is_match(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return size <= len(namespace) and all(
        wanted in ("*", own) for wanted, own in zip(condition.path, part, strict=True)
    )
