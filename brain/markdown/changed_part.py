"""Parse two versions of a file at the cost of what differs, so that a long history takes linear time."""

import re
from bisect import bisect_left
from functools import cache

from brain.markdown.diff import compare
from brain.markdown.model import Document, Entry, statements
from brain.markdown.parse import MAX_DOCUMENT_BYTES, MAX_DOCUMENT_LINES, parse
from brain.text.normalize import OWN_TAGS, plain

# The first lines decide whether a header is damaged.
_KEPT_LINES = 16
_MAX_CHANGES = 50
_GAP = rb"[^A-Za-z0-9\n]{0,9}"
# A bullet that can be no lead-in, or a table's row. Leaving one out from between two others changes no other entry.
_ITEM = rb"""(?:[-*+]|\d{1,9}[.)]) [*_`"$(]{0,2}[\w\[\x80-\xff](?!.*:(?:%b#\w+){0,4}%b\n)""" % (_GAP, _GAP)
_LINES = (_ITEM + rb"[^\r\n]*\r?\n(?:\r?\n)?", rb"\|[ |]*[\w\[*\x80-\xff][^\r\n]*\r?\n")
_RUNS = [rb"(?m)^(%b)(?:%b)+(%b)" % (line, line, line) for line in _LINES]
_SIGNS = bytes(byte for byte in range(128) if not chr(byte).isalnum() and byte != ord("\n"))
# Two lines that differ only in such words, in case and in signs may have one gist.
_IDLE = re.compile(rf"\b(?:there(?:'s| is| are)|the|an?|{'|'.join(sorted(OWN_TAGS))})\b".encode())


def parse_changed(doc: str, before: bytes, after: bytes) -> tuple[Document, Document]:
    """Parse both versions. Unchanged entries may be left out of both, unless they have the gist of a changed one.

    The changed entries are exact but for their line.
    """
    return _shortened(doc, before, after) or (parse(doc, before), parse(doc, after))


def _shortened(doc: str, before: bytes, after: bytes) -> tuple[Document, Document] | None:
    if not (_is_plain(before) and _is_plain(after)):
        return None
    size = min(len(before), len(after))
    start = bisect_left(range(1, size + 1), True, key=lambda n: before[:n] != after[:n])
    start = before.rfind(b"\n", 0, start) + 1
    end = bisect_left(range(1, size - start + 1), True, key=lambda n: before[-n:] != after[-n:])
    head, tail = before[:start], before[len(before) - end :].partition(b"\n")[2]
    middles = [data[start : len(data) - len(tail)] for data in (before, after)]
    top, bottom = _without_runs(head, _KEPT_LINES), _without_runs(tail, max(0, _KEPT_LINES - head.count(b"\n")))
    if (top, bottom) == (head, tail):
        return None
    old, new = (parse(doc, top + middle + bottom) for middle in middles)
    difference, first = compare(statements(old), statements(new)), top.count(b"\n")
    changed = [*difference.removed, *difference.added, *(entry for pair in difference.moved for entry in pair)]
    if not (old._whole and new._whole) or len(changed) > _MAX_CHANGES:
        return None
    last, others = first + max(middle.count(b"\n") for middle in middles), _folded(head + tail)
    letters = others.translate(None, _SIGNS)
    bare = cache(lambda: _IDLE.sub(b"", others).translate(None, _SIGNS))

    def is_exact(entry: Entry) -> bool:
        """A change must not reach into the shortened parts, and a twin there would give it another id."""
        is_inside = first < entry._end and entry.line <= last and entry._form in ("item", "row", "paragraph")
        said = _IDLE.sub(b"", _folded(entry.text.encode())).replace(b"\n", b" ")
        # A word that stands nowhere else spares the slower test.
        has_new_word = any(word not in letters for word in re.findall(rb"[a-z0-9]+", said))
        return is_inside and (has_new_word or said.translate(None, _SIGNS) + b"\n" not in bare())

    return (old, new) if all(map(is_exact, changed)) else None


def _folded(data: bytes) -> bytes:
    if data.isascii():
        return data.lower()
    return plain(data.decode().replace("\n", "\0")).casefold().replace("\0", "\n").encode()


def _is_plain(data: bytes) -> bool:
    """Tell whether it is UTF-8 of a readable size, and long enough to be worth shortening."""
    if not 2 * _KEPT_LINES < data.count(b"\n") < MAX_DOCUMENT_LINES or len(data) > MAX_DOCUMENT_BYTES:
        return False
    return (
        b"\0" not in data
        and data.count(b"\r") == data.count(b"\r\n")
        and data.decode(errors="replace").encode() == data
    )


def _without_runs(data: bytes, kept: int) -> bytes:
    *first, rest = data.split(b"\n", kept)
    for run in _RUNS:
        rest = re.sub(run, rb"\1\2", rest)
    return b"\n".join((*first, rest))
