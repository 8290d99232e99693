"""Find what an entry takes from the lines above it: its lead-in, and its number in a list."""

import re
from collections.abc import Iterable, Iterator

from brain.markdown.model import Entry, LeadIn
from brain.text.normalize import one_line, without_own_tags

_MAX_CHARS = 240
_MAX_CAPTION_WORDS = 8
_POINTS_DOWN = re.compile(r"\b(?:following|follows|these|below|siguientes?)\b", re.IGNORECASE)
_FORBIDS = re.compile(r"\b(?:never|not|don.?ts?|avoid|forbidden|prohibited|banned|nunca)\b", re.IGNORECASE)


def with_lead_ins(entries: Iterable[Entry]) -> Iterator[tuple[Entry, LeadIn | None, int]]:
    """Give each entry its lead-in, if it has one, and its number in a numbered list, or 0."""
    lead, before, number = None, None, 0
    for entry in entries:
        if before is None or before._headings != entry._headings:
            lead, before = None, None
        if entry._form in ("paragraph", "label"):
            lead = None
        elif before and _introduces(before):
            lead = LeadIn(_shortened(before.text), before.sensitivity)
        typed = entry._marker.strip().rstrip(".)")
        # Markdown counts on where every item is typed with the same number.
        is_repeat = before is not None and before._marker == entry._marker
        number = 0 if not typed.isdecimal() else number + 1 if is_repeat else int(typed)
        yield entry, None if entry._form == "item" and _introduces(entry) else lead, number
        before = entry


def _introduces(entry: Entry) -> bool:
    """Tell whether an entry reads as the opening of a list, a table or a block that follows it."""
    if entry._form == "item":
        # A bullet like `Phone:` only lacks its value.
        is_open = entry.text.endswith(":") and "\n" not in entry.text
        return is_open and bool(_POINTS_DOWN.search(entry.text) or _FORBIDS.search(entry.text))
    if entry._form != "paragraph":
        return False
    text = one_line(without_own_tags(entry.text[-_MAX_CHARS:])).rstrip("*_ ")
    last = text.rpartition(". ")[2]
    is_caption = len(text.split()) <= _MAX_CAPTION_WORDS and text[-1:].isalpha() and ":" not in text
    return text.endswith((":", "：", "...", "…")) or is_caption or bool(_POINTS_DOWN.search(last))


def _shortened(text: str) -> str:
    """Keep the end of a long paragraph, which is where it turns to the list."""
    text = one_line(text)
    if len(text) <= _MAX_CHARS:
        return text
    end = text[-_MAX_CHARS:]
    return end.partition(". ")[2] or "… " + end.partition(" ")[2]
