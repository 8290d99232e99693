"""Taking entries out of one version of a document."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress

from brain.erase.phrase import Phrase
from brain.errors import BrainError
from brain.markdown.draft import Draft
from brain.markdown.model import HEADER, Document, Entry, statements
from brain.markdown.splice import splice
from brain.text.encoding import decode
from brain.text.normalize import plain, split_lines


def without(document: Document, data: bytes, ids: Container[str]) -> bytes:
    """The bytes without these entries and header fields."""
    going = [entry for entry in statements(document) if entry.id in ids]
    if not going:
        return data
    draft = Draft(document)
    for entry in going:
        if slot := draft.slot(entry.id):
            draft.put(slot, None)
        else:
            draft.fields[_identity(entry)[1]] = None
    with suppress(BrainError):
        return splice(draft).data
    # An old version cannot be mended by its author, so here the lines go even if their neighbours then read otherwise.
    lines = split_lines(document.text)
    for entry in going:
        end = document._header.fields[_identity(entry)[1]].end if entry.section == HEADER else entry._end
        lines[entry.line - 1 : end] = [""] * (end - entry.line + 1)
    return document._encoding.encode("".join(lines), document.path)


def redacted(data: bytes, phrases: Sequence[Phrase]) -> bytes | None:
    """The bytes in their own encoding with the phrases struck out; `None` for a binary file that holds one."""
    for phrase in phrases:
        if not phrase.is_in(data):
            continue
        try:
            text, encoding = decode(data, "")
            data = encoding.encode(phrase.redact(text), "")
        except BrainError:
            if b"\0" in data:
                return None
            data = phrase.redact(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    return data


def refuse_exposure(old: Document, new: Document, erased: Container[str]) -> None:
    """Refuse an erasure that takes away a tag or header field that keeps the other lines closed."""
    kept = [entry for entry in old.entries if entry.id not in erased]
    closed = {plain(entry.text) for entry in kept if entry.sensitivity == "sensitive"}
    closed -= {plain(entry.text) for entry in kept if entry.sensitivity != "sensitive"}
    is_opened = any(entry.sensitivity != "sensitive" and plain(entry.text) in closed for entry in new.entries)
    if is_opened or (old.user and not new.user and new.entries):
        hint = "leave the tag or the field's name out of the text"
        raise BrainError("erasing this would open other lines to more readers", hint, old.path)


def successors(old: Document, new: Document, erased: Container[str]) -> Iterator[tuple[str, Entry]]:
    """The entries that stay but get another id, because a heading, a header field or the file's name changed."""
    waiting: defaultdict[tuple[bool, str], list[Entry]] = defaultdict(list)
    for entry in reversed(statements(new)):
        waiting[_identity(entry)].append(entry)
    for entry in statements(old):
        candidates = waiting[_identity(entry)]
        if entry.id not in erased and candidates and (successor := candidates.pop()).id != entry.id:
            yield entry.id, successor


def _identity(entry: Entry) -> tuple[bool, str]:
    is_field = entry.section == HEADER
    return is_field, entry.text.partition(":")[0] if is_field else plain(entry.text)
