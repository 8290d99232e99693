"""Find the period that a query speaks of, in English."""

import calendar
import re
from datetime import date, timedelta

from brain.text.dates import ENGLISH_MONTH, ORDINAL, month_of, split_day

_NAMED = re.compile(
    rf"\b(in |of |on |during |last |this )?((?:{ORDINAL} (?:of )?)?({ENGLISH_MONTH})\b\.?(?: {ORDINAL}\b)?)"
    r"(?:,? ?((?:19|20)\d\d))?"
)
_ISO = re.compile(r"\b((?:19|20)\d\d)-(\d\d)(?:-(\d\d))?\b")
_YEAR = re.compile(r"\b(?:in|of|during) ((?:19|20)\d\d)\b")
# How many days ago each one starts and ends.
_RELATIVE = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "this week": (7, 0),
    "last week": (14, 1),
    "this month": (31, 0),
    "last month": (62, 1),
}


def period_in(query: str, today: date) -> tuple[date, date] | None:
    """Return the period's first and last day. A month without a year is the latest such month by `today`."""
    text = query.lower()
    try:
        if found := _ISO.search(text):
            return _span(int(found[1]), int(found[2]), int(found[3]) if found[3] else None)
        for found in _NAMED.finditer(text):
            day, month = next((parts[2] for parts in split_day(found[2])), None), month_of(found[3]) or 0
            if day is not None or found[4] or found[1]:  # By itself, "may" or "march" is as likely a verb.
                return _span(int(found[4] or today.year - (month > today.month)), month, day)
    except ValueError:
        return None
    if found := _YEAR.search(text):
        return date(int(found[1]), 1, 1), date(int(found[1]), 12, 31)
    ago = next((days for phrase, days in _RELATIVE.items() if phrase in text), None)
    return (today - timedelta(ago[0]), today - timedelta(ago[1])) if ago else None


def _span(year: int, month: int, day: int | None) -> tuple[date, date]:
    first = date(year, month, 1 if day is None else day)
    return first, first if day else first.replace(day=calendar.monthrange(year, month)[1])
