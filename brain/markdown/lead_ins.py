"""Find what an entry takes from the lines above it: its lead-in, and its number in a list."""

import re
from collections.abc import Iterator

from brain.markdown.blocks import LABEL_LEVEL
from brain.markdown.model import Document, Entry, LeadIn
from brain.text.normalize import one_line, strictest, without_own_tags, words
from brain.text.wordlists import word_set

# In place of a lead-in: a short `Do not:` counts as a heading, but this entry comes after the list that it opened.
APART = LeadIn("", "public")
_MAX_CHARS = 240
_MAX_CAPTION_WORDS = 8
_POINTS_DOWN = re.compile(r"\b(?:following|follows|these|below|siguientes?)\b", re.IGNORECASE)
_FORBIDS = re.compile(r"\b(?:never|not|don.?ts?|avoid|forbidden|prohibited|banned|nunca)\b", re.IGNORECASE)
# Wherever it stands in a paragraph, such a phrase may turn the meaning of the list below.
_BANS = re.compile(
    r"(?<![a-z])(?:never|don.?ts?|(?:do|must|should|may|shall)[ _-]?n.?t|avoid|forbidden|prohibited|banned|disallowed"
    r"|not[ _-](?:allowed|permitted|to)|off.limits|deprecated|under no circumstances|nunca|prohibid[oa]s?)(?![a-z])",
    re.IGNORECASE,
)
_VAGUE = word_set("do doing any all of this it here there ever things at on site costs hacer esto")
_CONDITION = re.compile(r"\W*(?:only|if|when|unless|in case|in an?)\b[^.,]*\W*$|[^.]*\bonly\W*$", re.IGNORECASE)
_ALLOWS = re.compile(r"\W*(?:always|do(?! not)|dos|allowed|permitted|ok|okay|good|but|siempre)\b|.*\binstead\b", re.I)
_SUMMARY = re.compile(r"(?:<details[^>]*>\s*)?<summary>(.+)</summary>", re.IGNORECASE)
_LONE_TAG = re.compile(r"<(/?)[\w -]+>")


def with_lead_ins(document: Document) -> Iterator[tuple[Entry, LeadIn | None, int]]:
    """Give each entry its lead-in, if it has one, and its number in a numbered list, or 0."""
    labels = {section.headings for section in document._sections if section.level == LABEL_LEVEL}
    lead, before, number, has_left = None, None, 0, False
    for entry, ban in _with_wider_bans(document):
        if before is None or before._headings != entry._headings:
            lead, before, has_left = None, None, False
        if _is_prose(entry):
            lead = None
            is_after_list = before is not None and before._form == "item"
            has_left |= is_after_list and entry._headings in labels and is_prohibition(entry._headings[-1])
        elif before and (opening := opening_of(before)):
            lead = LeadIn(opening, before.sensitivity)
        typed = entry._marker.strip().rstrip(".)")
        # Markdown counts on where every item is typed with the same number.
        is_repeat = before is not None and before._marker == entry._marker
        number = 0 if not typed.isdecimal() else number + 1 if is_repeat else int(typed)
        found = _joined(ban, None if entry._form == "item" and opening_of(entry) else lead)
        yield entry, found or (APART if has_left else None), number
        before = entry


def _with_wider_bans(document: Document) -> Iterator[tuple[Entry, Entry | None]]:
    """Give each entry the `Never do these:` that heads it across a remark or through subheadings, if there is one."""
    levels = {section.headings: section.level for section in document._sections}
    ban, before, level, place = None, None, 0, tuple[str, ...]()
    for entry in document.entries:
        is_apart = before is not None and (_is_prose(entry) or entry._headings != before._headings)
        if before and is_apart and _is_prose(before) and _announces_a_ban(before):
            # A short one counts as a heading itself, and has nothing under it.
            ban, place = before, before._headings[: -1 if before._form == "label" else None]
            level = levels.get(entry._headings, 0)
        if ban and before:
            is_inside = entry._headings[: len(place)] == place and levels.get(entry._headings, 0) >= level
            is_after_list = _is_prose(entry) and not _is_prose(before) and entry._headings == place
            turns = (*entry._headings[len(place) :], *([entry.text] if opening_of(entry) else ()))
            if not is_inside or is_after_list or any(_ALLOWS.match(text[:_MAX_CHARS]) for text in turns):
                ban = None
        yield entry, ban
        before = entry


def _announces_a_ban(entry: Entry) -> bool:
    text = bare_end(entry)
    return text.endswith((":", "：")) and bool(_BANS.search(text.rpartition(". ")[2]))


def _joined(ban: Entry | None, lead: LeadIn | None) -> LeadIn | None:
    if ban is None:
        return lead
    if lead is None:
        return LeadIn(_shortened(ban.text), ban.sensitivity)
    return LeadIn(f"{_shortened(ban.text)} {lead.text}", strictest(lead.sensitivity, ban.sensitivity))


def _is_prose(entry: Entry) -> bool:
    return entry._form in ("paragraph", "label") or (entry._form == "block" and bool(_LONE_TAG.fullmatch(entry.text)))


def opening_of(entry: Entry) -> str:
    """Give the words with which an entry opens the list, table or block below it; none if it does not."""
    if entry._form == "item":
        is_turn = entry.text.endswith(":") and "\n" not in entry.text and _ALLOWS.match(entry.text[:_MAX_CHARS])
        return _shortened(entry.text) if is_turn or introduces(entry) else ""
    if entry._form == "paragraph":
        text = _shortened(entry.text)
        return text if introduces(entry) or _lacks_an_object(text) or _CONDITION.match(text) else ""
    if entry._form != "block" or len(entry.text) > 2 * _MAX_CHARS:
        return ""
    if summary := _SUMMARY.fullmatch(entry.text):
        return _shortened(summary[1])
    if tag := _LONE_TAG.fullmatch(entry.text):
        return entry.text if not tag[1] and _BANS.search(entry.text) else ""
    is_quoted = entry.text.startswith(">") and bare_end(entry).endswith(":")
    return _shortened(re.sub(r"(?m)^[> ]+", "", entry.text)) if is_quoted else ""


def _lacks_an_object(text: str) -> bool:
    """Tell whether a text forbids without saying what. "Never deploy on Fridays." is whole, and heads nothing."""
    rests = (words(re.split(r"[.,;:!(]", text[ban.end() :], maxsplit=1)[0]) for ban in _BANS.finditer(text))
    return any(_VAGUE.issuperset(rest) or not {"these", "following"}.isdisjoint(rest) for rest in rests)


def is_prohibition(heading: str) -> bool:
    return bool(_BANS.search(heading[:_MAX_CHARS]))


def forbids_below(entry: Entry) -> bool:
    """Tell whether an entry is a paragraph like `Never do these:`, which turns the meaning of what it heads."""
    if entry._form != "paragraph":
        return False
    text = bare_end(entry)
    return bool(_lacks_an_object(text) or (introduces(entry) and _FORBIDS.search(text.rpartition(". ")[2])))


def bare_end(entry: Entry) -> str:
    """Give the end of an entry on one line, without its tags and emphasis."""
    return one_line(without_own_tags(entry.text[-_MAX_CHARS:])).rstrip("*_ ")


def introduces(entry: Entry) -> bool:
    """Tell whether an entry reads as the opening of a list, a table or a block that follows it."""
    if entry._form == "item":
        # A bullet like `Phone:` only lacks its value.
        is_open = without_own_tags(entry.text).endswith(":") and "\n" not in entry.text
        return is_open and bool(_POINTS_DOWN.search(entry.text) or _FORBIDS.search(entry.text))
    if entry._form != "paragraph":
        return False
    text = bare_end(entry)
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
