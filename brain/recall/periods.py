"""The period that a query speaks of, in English."""

import calendar
import re
from datetime import date, timedelta

_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
_MONTH = "|".join(sorted(_MONTHS, key=len, reverse=True))
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_NAMED = re.compile(
    rf"\b(in |of |on |during |last |this )?(?:{_DAY} (?:of )?)?({_MONTH})\b\.?(?: {_DAY}\b)?(?:,? ?((?:19|20)\d\d))?"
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
    """The first and last day. A month without a year is the latest such month by `today`."""
    text = query.lower()
    try:
        if found := _ISO.search(text):
            return _span(int(found[1]), int(found[2]), found[3])
        for found in _NAMED.finditer(text):
            day, month = found[2] or found[4], _MONTHS[found[3]]
            if day or found[5] or found[1]:  # By itself, "may" or "march" is as likely a verb.
                return _span(int(found[5] or today.year - (month > today.month)), month, day)
    except ValueError:
        return None
    if found := _YEAR.search(text):
        return date(int(found[1]), 1, 1), date(int(found[1]), 12, 31)
    ago = next((days for phrase, days in _RELATIVE.items() if phrase in text), None)
    return (today - timedelta(ago[0]), today - timedelta(ago[1])) if ago else None


def _span(year: int, month: int, day: str | None) -> tuple[date, date]:
    first = date(year, month, int(day or 1))
    return first, first if day else first.replace(day=calendar.monthrange(year, month)[1])
