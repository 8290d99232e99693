"""Find the entries that a tag on a lead-in, a caption or a line of its own closes."""

import re
from collections.abc import Iterable, Iterator

from brain.markdown.lead_ins import bare_end, introduces, opening_of
from brain.markdown.model import Entry
from brain.text.normalize import SENSITIVITIES, tags, without_own_tags, without_tags

CLOSING_TAGS = frozenset({"private", "sensitive"})


def closed_by(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Entry | None]]:
    """Give each entry the lead-in whose tag covers it, if there is one."""
    # A lead-in; a bullet like `Debts:`, which heads no other bullet; and a line of tags that opens a section.
    lead, bullet, top, before = None, None, None, None
    for entry in entries:
        is_first = before is None or before._headings != entry._headings
        # A paragraph ends what a lead-in heads, unless a colon has announced it.
        if is_first or entry._form in ("paragraph", "label"):
            lead = lead if not is_first and lead and lead is before and bare_end(lead).endswith((":", "：")) else None
            bullet = bullet if not is_first and bullet is before else None
        if top and entry._headings[: len(top._headings)] != top._headings:
            top = None
        yield entry, _strictest(top, lead, None if entry._form == "item" else bullet)
        if closes_below(entry):
            if is_first and entry._form == "paragraph" and is_tag_line(entry.text):
                top = _strictest(top, entry)
            elif entry._form == "item" and not introduces(entry):
                bullet = _strictest(entry, bullet)
            else:
                lead = _strictest(entry, lead)
        before = entry


def _strictest(*leads: Entry | None) -> Entry | None:
    return max(filter(None, leads), key=lambda lead: SENSITIVITIES.index(lead.sensitivity), default=None)


def closes_below(entry: Entry) -> bool:
    """Tell whether an entry is a lead-in with a tag that closes what it heads."""
    if not tags(entry.text) & CLOSING_TAGS:
        return False
    text = bare_end(entry)
    if entry._form == "item":
        return text.endswith(":") and "\n" not in entry.text
    if entry._form != "paragraph":
        return entry._form == "block" and bool(opening_of(entry))
    # With a tag, a caption may be of any length.
    is_caption = (text[-1:].isalpha() or text.endswith(")")) and not re.search(r"[:|]|\. ", text)
    return is_caption or is_tag_line(entry.text) or introduces(entry)


def is_tag_line(text: str) -> bool:
    """Tell whether a text is nothing but tags, one of which closes."""
    return bool(tags(text) & CLOSING_TAGS) and not without_tags(without_own_tags(text)).strip("*_(),. ")
