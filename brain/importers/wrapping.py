"""A text file that is not markdown, kept as a document: `notes.txt` is the one code block of `notes.txt.md`."""

import re

from brain.text.code import fenced

_WRAPPED = re.compile(r"(`{3,})text\n(.*)\n\1\n?", re.DOTALL)


def wrapped(text: str) -> str:
    return fenced(text, "text") + "\n"


def unwrapped(markdown: str) -> str | None:
    """The file that a document stands for; `None` if it is ordinary markdown."""
    found = _WRAPPED.fullmatch(markdown)
    return found[2] if found and found[1] not in found[2] else None
