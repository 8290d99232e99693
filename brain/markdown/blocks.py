"""Split a markdown body into its top-level blocks, with the lines that each one takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from brain.markdown.model import Form
from brain.text.code import is_indented

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_LIST_DEPTH = 50
# A list and its item are a level each to the parser, which silently drops what lies past its limit.
_MAX_NESTING = 2 * MAX_LIST_DEPTH + 4
MAX_TITLE_CHARS = 2000
# Below every real heading, so that a bold line divides the section it stands in.
LABEL_LEVEL = 7
MARKER = re.compile(r"\s*(?:[-*+•◦▪●·‣–\uf0b7]|\d{1,9}[.)])(?:\s+|$)|\s*[-•](?=[^\W\d_]|\[\[)")

_LOOSE_BULLET = re.compile(r"^(\s*)(?:[•◦▪●·‣–\uf0b7]\s+|[-•](?=[^\W\d_]|\[\[))")
_LOOSE_HEADING = re.compile(r"^(#{2,6})(?=[^\W\d_])")
_LABEL = re.compile(r"(\*\*|__)([^*_:.!?]{1,60}):?\1:?|([^\W\d_][^*_:.!?\[]{0,60}):")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_ROW = re.compile(r"\s*\||.* \| ")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_MAX_LABEL_WORDS = 3
# A heading, or a bullet whose text can open no other block.
_SIMPLE_LINE = re.compile(r"(#{1,6}) ([^\W_].*)(?<!#)|- ((?:[^\W\d_]|\[\[|\*\*\w|\d+[^\d.)]).*)")


@dataclass(frozen=True, slots=True)
class Block:
    form: Form | Literal["heading", "fault"]
    start: int
    end: int
    text: str
    level: int = 0
    marker: str = ""
    columns: tuple[str, ...] = ()
    # For rows that a blank line or a comment has cut off from their table, and that read as a paragraph: its columns.
    lost_columns: tuple[str, ...] = ()


def read_blocks(lines: list[str], start: int = 0) -> Iterator[Block]:
    """Yield the blocks of `lines[start:]`; spans count from the first of all the lines."""
    for block in _simple_blocks(lines, start) or _parsed_blocks(lines, start):
        # Every entry under a heading, and every row under a table's header, carries a copy of it.
        if (len(block.text) if block.level else sum(map(len, block.columns))) > MAX_TITLE_CHARS:
            what = "this heading" if block.level else "the header of this table"
            yield Block("fault", block.start, block.end, f"{what} is over {MAX_TITLE_CHARS:,} characters")
            return
        yield block


def _simple_blocks(lines: list[str], start: int) -> list[Block]:
    """Read a body that is all headings and one-line bullets, as most are. Any other gives no blocks.

    It gives what the parser would, in a tenth of the time.
    """
    blocks = []
    for number in range(start, len(lines)):
        if line := lines[number].rstrip(" \r\n"):
            found = _SIMPLE_LINE.fullmatch(line)
            if not found or not line.isprintable():
                return []
            if found[1]:
                blocks.append(Block("heading", number, number + 1, found[2], len(found[1])))
            else:
                blocks.append(Block("item", number, number + 1, found[3], 0, "- "))
    return blocks


def _parsed_blocks(lines: list[str], start: int) -> Iterator[Block]:
    from brain.markdown.commonmark import outline

    tokens = outline("\n" * start + "".join(map(_as_commonmark, lines[start:])), start, _MAX_NESTING)
    columns: tuple[str, ...] | None = None
    last_table: tuple[str, ...] = ()
    for position, token in enumerate(tokens):
        if token.map is None:
            continue
        first, end = token.map
        if token.level >= _MAX_NESTING - 2:
            yield Block("fault", first, end, f"this is nested more than {MAX_LIST_DEPTH} levels deep")
            return
        if token.level == 0:
            columns = () if token.type == "table_open" else None
            for block in _top_level(token, tokens[position + 1 : position + 2], lines):
                last_table = last_table if not block.level and _ROW.match(block.text) else ()
                yield replace(block, lost_columns=last_table) if last_table else block
        elif token.type == "list_item_open" and token.level == 1:
            last_table = ()
            yield from _item(lines, first, _trim(lines, first, end))
        elif token.type == "tr_open" and columns is not None:
            cells = split_cells(lines[first])
            if not columns:
                columns = last_table = cells
            elif any(cells):
                yield Block("row", first, end, " | ".join(cells).strip(), columns=columns)


def split_cells(row: str) -> tuple[str, ...]:
    cells = [cell.strip() for cell in _CELL_BORDER.split(row.strip().removeprefix("|"))]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return tuple(cells)


def _as_commonmark(line: str) -> str:
    """Respell what Word and quick typing leave behind. Only the parser sees this."""
    if not line.isascii():
        line = line.replace("\xa0", " ").replace("\u202f", " ").replace("\u3000", " ")
    if not line.startswith("- "):
        line = _LOOSE_HEADING.sub(r"\1 ", _LOOSE_BULLET.sub(r"\1- ", line))
    return line.rstrip("\r\n") + "\n"


def _trim(lines: list[str], first: int, end: int) -> int:
    end = min(end, len(lines))
    while end > first + 1 and not lines[end - 1].strip():
        end -= 1
    return end


def _top_level(token: "Token", following: list["Token"], lines: list[str]) -> Iterator[Block]:
    assert token.map is not None
    first, end = token.map[0], _trim(lines, *token.map)
    if token.type == "heading_open":
        # The lines above an underlined heading are a paragraph to everybody but CommonMark.
        title_line = max(first, end - 2)
        if title_line > first:
            yield Block("paragraph", first, title_line, _joined(lines[first:title_line]))
        title = following[0].content.rpartition("\n")[2].strip()
        is_sentence = token.markup == "-" and (len(title.split()) > 6 or title.endswith(".") or ": " in title)
        if is_sentence:
            yield Block("paragraph", title_line, title_line + 1, title)
        else:
            yield Block("heading", title_line, end, _indent(lines[title_line]) + title, int(token.tag[1]))
    elif token.type == "paragraph_open":
        found = _LABEL.fullmatch(lines[first].strip())
        if found and len((found[2] or found[3]).split()) <= _MAX_LABEL_WORDS and (end == first + 1 or found[2]):
            yield Block("label", first, first + 1, _indent(lines[first]) + lines[first].strip(), LABEL_LEVEL)
            first += 1
        if first < end:
            yield Block("paragraph", first, end, _joined(lines[first:end]))
    elif token.type in ("fence", "blockquote_open", "html_block"):
        yield from _verbatim(token, lines, first, end)


def _verbatim(token: "Token", lines: list[str], first: int, end: int) -> Iterator[Block]:
    text = "\n".join(line.rstrip() for line in lines[first:end])
    if token.type == "fence" and (end == first + 1 or not lines[end - 1].strip().startswith(token.markup)):
        yield Block("fault", first, end, "this code block is never closed")
    elif token.type == "html_block" and text.rfind("<!--") > text.rfind("-->"):
        yield Block("fault", first, end, "this comment is never closed")
    elif shown := (_COMMENT.sub("", text) if token.type == "html_block" else text).strip():
        yield Block("block", first, end, shown)


def _joined(lines: list[str]) -> str:
    """Join a paragraph's lines. Indented code keeps its indent, by which it is known wherever the text goes."""
    return "\n".join(map(str.rstrip if is_indented(lines[0]) else str.strip, lines))


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())] if is_indented(line) else ""


def _item(lines: list[str], first: int, end: int) -> Iterator[Block]:
    opening = lines[first].rstrip("\r\n")
    found = MARKER.match(opening)
    marker = found[0] if found else ""
    width = len(marker.expandtabs(4))
    children = [_dedent(line, width) for line in lines[first + 1 : end]]
    if text := "\n".join([opening[len(marker) :].rstrip(), *children]).strip():
        yield Block("item", first, end, text, marker=marker)


def _dedent(line: str, width: int) -> str:
    content = line.strip()
    indent = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
    return " " * max(0, indent - width) + content if content else ""
