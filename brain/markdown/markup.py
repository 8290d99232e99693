"""Write any text as markdown that reads back as one entry."""

import re

from brain.errors import BrainError
from brain.markdown.blocks import read_blocks, split_cells
from brain.markdown.model import Form
from brain.text.code import is_block, is_indented, masked, unindented
from brain.text.normalize import one_line, plain, printable, split_lines

MAX_ENTRY_CHARS = 20_000
_OWN_BULLET = re.compile(r"[-*+•] +(?=[^\s*+-])")
_PLACEHOLDER = re.compile(
    r"(?:^(?:[^\S\n]|[.…!-])*+|[\[(<][\s.…!-]*+)"
    r"(?:the )?(?:rest|remaining|existing|other|previous|everything else|all other)\b[\w ,]{0,50}"
    r"\b(?:unchanged|omitted|truncated|as before|as is|the same)\b[\s.…-]*(?:$|[\])>])|^[\[(]?(?:\.\.\.|…)[\])]?$"
    r"|[\[(<][\s.…!-]*(?:unchanged|truncated)[\s.…-]*[\])>]"
    r"|(?:^(?:[^\S\n]|[.…*-])*+[(\[]|(?<!\[)\[)[ .…]*+(?:same )?as (?:above|before)[ .…]*[\])](?![\](])"
    r"|[\[(<][\w .…!-]{0,60}\b(?:omitted|truncated|removed) for (?:brevity|length|space)[ .…-]*[\])>]",
    re.IGNORECASE | re.MULTILINE,
)


def entry_text(text: str, old: str = "") -> str:
    """Return the text as it will read in place of `old`: unchanged, wherever markdown allows."""
    if len(text) > MAX_ENTRY_CHARS:
        raise BrainError(f"an entry may hold {MAX_ENTRY_CHARS:,} characters, not {len(text):,}", "split it up")
    text = "\n".join(line.rstrip() for line in printable(text).split("\n")).strip("\n")
    if is_indented(text) and is_indented(old):
        return text if _reads_back(text, "paragraph") else unindented(text)
    text = text.strip()
    if found := _OWN_BULLET.match(text):
        text = text[found.end() :]
    if not plain(text):
        raise BrainError("the entry has no text", "to take an entry out, remove it")
    if "\n" not in text and text[0].isalpha():
        return text
    flat = one_line(text)
    return next(t for t in (text, flat, "\\" + flat) if _reads_back(t, "item") or t == "\\" + flat)


def refuse_placeholder(text: str, old: str = "") -> None:
    """Refuse a text with a placeholder, since a model that abbreviates what it should keep would lose it.

    A line that stands in `old` already is none. Nor is code, unless it takes the place of something.
    """
    kept = set(map(str.strip, old.splitlines()))
    lines = (line.lstrip("-* ") for line in (text if old else masked(text)).splitlines() if line.strip() not in kept)
    if found := _PLACEHOLDER.search("\n".join(lines)):
        raise BrainError(f"{found[0].strip()!r} is a placeholder, not content", "write out every line that stays")


def write_entry(text: str, form: Form = "item", marker: str = "- ") -> list[str]:
    """Write an entry as lines, without their ends."""
    if form == "row":
        return [f"| {text} |"]
    first, *rest = text.split("\n")
    if form != "item":
        return [first, *rest]
    indent = " " * len(marker.expandtabs(4))
    return [marker + first, *(indent + line if line else "" for line in rest)]


def row_text(text: str) -> str:
    return " | ".join(split_cells(one_line(text))).strip()


def form_for(text: str, wanted: Form) -> Form:
    """Choose an entry's form. A paragraph stays one, unless its new text would be read as something else."""
    if wanted == "paragraph" and is_block(text) and not is_indented(text):
        wanted = "block"
    return wanted if wanted in ("item", "row") or _reads_back(text, wanted) else "item"


def _reads_back(text: str, form: Form) -> bool:
    after = "- next\n" if form == "item" else "\n- next\n"
    blocks = list(read_blocks(split_lines("\n".join(write_entry(text, form)) + "\n" + after)))
    return [(b.form, plain(b.text)) for b in blocks] == [(form, plain(text)), ("item", "next")]
