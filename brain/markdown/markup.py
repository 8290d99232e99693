"""Write any text as markdown that reads back as one entry."""

import re

from brain.errors import BrainError
from brain.markdown.blocks import read_blocks, split_cells
from brain.markdown.model import Form
from brain.text.normalize import one_line, plain, printable, split_lines

MAX_ENTRY_CHARS = 20_000
_OWN_BULLET = re.compile(r"[-*+•] +(?=[^\s*+-])")
_PLACEHOLDER = re.compile(
    r"(?:^(?:[^\S\n]|[.…!-])*+|[\[(<][\s.…!-]*+)"
    r"(?:the )?(?:rest|remaining|existing|other|previous|everything else|all other)\b[\w ,]{0,50}"
    r"\b(?:unchanged|omitted|truncated|as before|as is|the same)\b[\s.…-]*(?:$|[\])>])|^[\[(]?(?:\.\.\.|…)[\])]?$"
    r"|[\[(<][\s.…!-]*(?:unchanged|truncated)[\s.…-]*[\])>]",
    re.IGNORECASE | re.MULTILINE,
)


def entry_text(text: str) -> str:
    """Return the text as it will read once written: unchanged, wherever markdown allows."""
    if len(text) > MAX_ENTRY_CHARS:
        raise BrainError(f"an entry may hold {MAX_ENTRY_CHARS:,} characters, not {len(text):,}", "split it up")
    text = "\n".join(line.rstrip() for line in printable(text).strip().split("\n"))
    if found := _OWN_BULLET.match(text):
        text = text[found.end() :]
    if not plain(text):
        raise BrainError("the entry has no text", "to take an entry out, remove it")
    if "\n" not in text and text[0].isalpha():
        return text
    flat = one_line(text)
    return next(t for t in (text, flat, "\\" + flat) if _reads_back(t, "item") or t == "\\" + flat)


def refuse_placeholder(text: str) -> None:
    """Refuse a text with a placeholder, since a model that abbreviates what it should keep would lose it."""
    if found := _PLACEHOLDER.search(text):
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
    return wanted if wanted in ("item", "row") or _reads_back(text, wanted) else "item"


def _reads_back(text: str, form: Form) -> bool:
    after = "- next\n" if form == "item" else "\n- next\n"
    blocks = list(read_blocks(split_lines("\n".join(write_entry(text, form)) + "\n" + after)))
    return [(b.form, plain(b.text)) for b in blocks] == [(form, plain(text)), ("item", "next")]
