"""Find the closing tags that seem meant to cover more than they do."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from brain.errors import Problem
from brain.markdown.closing import CLOSING_TAGS, is_tag_line
from brain.markdown.ids import path_of
from brain.markdown.model import Entry, is_stricter
from brain.text.normalize import label, tags, without_own_tags
from brain.text.secrets import may_hold_a_code

_MAX_NAME_WORDS = 3
_HINT = "to close more, put the tag on a heading, or on a paragraph that ends in a colon right above the text"


def idle_tags(entries: Sequence[Entry]) -> Iterator[Problem]:
    for place, entry in enumerate(entries):
        if "#" not in entry.text:
            continue
        path, found = path_of(entry.doc), tags(entry.text)
        if entry.sensitivity != "sensitive" and get_close_matches("sensitive", found, cutoff=0.78):
            yield Problem(path, entry.line, "a tag here looks like #sensitive, and closes nothing", "write #sensitive")
        if not found & CLOSING_TAGS:
            continue
        above, below = (entries[n] if 0 <= n < len(entries) else None for n in (place - 1, place + 1))
        if is_tag_line(entry.text) and above and above._headings == entry._headings and _is_more_open(above, entry):
            yield Problem(path, entry.line, "this tag stands alone, and does not close the text above it", _HINT)
        elif below and _is_more_open(below, entry) and _seems_to_head(entry, below):
            yield Problem(path, entry.line, "this tag does not close the text below it", _HINT)


def _is_more_open(other: Entry, tagged: Entry) -> bool:
    return is_stricter(tagged.sensitivity, other.sensitivity)


def _seems_to_head(entry: Entry, below: Entry) -> bool:
    """A line that holds a value of its own is tagged for that."""
    text = without_own_tags(entry.text).strip("*_ ")
    if below._headings[: len(entry._headings)] != entry._headings:
        return False
    if text.endswith(":") or is_tag_line(entry.text):
        return True
    if below._headings != entry._headings or may_hold_a_code(text):
        return False
    if entry._form == "item":
        return below._form in ("row", "block") and len(text.split()) <= _MAX_NAME_WORDS and not label(text)
    return entry._form == "paragraph" and (below._form == "row" or (below._form != "paragraph" and not label(text)))
