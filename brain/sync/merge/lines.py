"""Merging a document's lines, so that the new lines of both sides stay."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from brain.errors import BrainError
from brain.markdown.merge import unite
from brain.markdown.model import Document
from brain.text.encoding import Encoding
from brain.text.normalize import split_lines


def united(documents: Sequence[Document], by_entry: bool = False) -> bytes:
    """Merge the lines of the merge base, ours and theirs. With `by_entry`, an entry's lines go or stay as one."""
    theirs = documents[2]
    end = "\r\n" if "\r\n" in theirs.text else "\n"
    text = "".join(line + end for line in _header(documents))
    if by_entry:
        text += "".join(_entries(documents)).replace("\n", end)
    else:
        text += unite(*(split_lines(document.text)[document._header.end :] for document in documents))
    try:
        return theirs._encoding.encode(text, "")
    except BrainError:
        return Encoding().encode(text, "")


def _bare(document: Document) -> list[str]:
    return [line.rstrip("\r\n") for line in split_lines(document.text)]


def _header(documents: Sequence[Document]) -> list[str]:
    """One side's header, with the other's new comments. The fields are put right afterwards."""
    old, own, other = (_bare(document)[: document._header.end] for document in documents)
    if other == old or not other:
        return own if other == old else other
    in_fields = {n for field in documents[1]._header.fields.values() for n in range(field.start, field.end)}
    loose = [line for n, line in enumerate(own[1:-1], 1) if n not in in_fields and line not in old + other]
    return [*other[:-1], *loose, other[-1]]


def _entries(documents: Sequence[Document]) -> Iterator[str]:
    """Merge entry by entry. Two that touch in no version get a blank line, or one could swallow the other."""
    versions = [list(_pieces(document)) for document in documents]
    texts = [[text for text, _ in pieces] for pieces in versions]
    forms = {text: form for pieces in versions for text, form in pieces}
    touching = {pair for pieces in texts for pair in pairwise(pieces)}
    merged = unite(*([text + "\n" for text in pieces] for pieces in texts)).split("\n")[:-1]
    for above, text in pairwise(["", *merged]):
        is_list = forms.get(above) == forms[text] != ""
        if above.strip() and text.strip() and not is_list and (above, text) not in touching:
            yield "\n"
        yield text.replace("\r", "\n") + "\n"


def _pieces(document: Document) -> Iterator[tuple[str, str]]:
    """Each entry and each other line, as one line. Beside it is its form, if it is a part of a list or table."""
    lines, at = _bare(document), document._header.end
    entries = {entry.line - 1: entry for entry in document.entries}
    while at < len(lines):
        entry = entries.get(at)
        end = max(entry._end if entry else 0, at + 1)
        is_rule = at + 1 in entries and entries[at + 1]._form == "row" and not entry
        form = "row" if is_rule else entry._form if entry and entry._form in ("item", "row") else ""
        yield "\r".join(lines[at:end]), form
        at = end
