"""The dates at the end of a rule line."""

import re
from dataclasses import dataclass
from datetime import date

from brain.text.dates import MONTH_ABBREVIATION, ORDINAL, UNTIL, YEAR_FIRST, split_day

# A misspelt month is found too, so that it raises a doubt.
_MONTH = rf"(?:{MONTH_ABBREVIATION})[a-z]{{0,6}}\.?"
DATE = rf"{YEAR_FIRST}|\d\d?/\d\d?(?:/\d\d(?:\d\d)?)?|(?:{_MONTH} {ORDINAL}|{ORDINAL} {_MONTH})(?:,? \d{{4}})?"
_BOUND = re.compile(rf"[ ,]*\(? ?\b(?:({UNTIL})|from|starting|as of) ({DATE})\b ?\)?(?=[ .]*$|:)", re.IGNORECASE)


@dataclass(frozen=True)
class Dated:
    """The text without its dates. With a `doubt`, they are a guess that a person must confirm."""

    text: str
    start: date | None = None
    end: date | None = None
    doubt: str | None = None


def split_dates(text: str, today: date | None) -> Dated:
    """A date in the middle of a line is left there: it may hold for one vendor and not the next."""
    bounds: dict[bool, date] = {}
    doubt = None
    while (found := _BOUND.search(text)) and bool(found[1]) not in bounds:
        day, why = read_date(found[2], today)
        if day is None:
            return Dated(text, doubt=why)
        bounds[bool(found[1])], doubt = day, doubt or why
        text = text[: found.start()] + text[found.end() :]
    start, end = bounds.get(False), bounds.get(True)
    if start and end and start > end:
        return Dated(text + " ?", doubt="it ends before it starts")
    return Dated(text, start, end, doubt)


def read_date(text: str, today: date | None) -> tuple[date | None, str | None]:
    """The day, and why it is only a guess, if it is one."""
    # The month comes first wherever it can.
    readings = [parts for parts in dict.fromkeys(split_day(text)) if parts[1] <= 12]
    if not readings:
        return None, f"{text} is not a date"
    year, month, day = readings[-1]
    doubt = f"{text} could have the day or the month first" if len(readings) > 1 else None
    try:
        if year:
            return date(int(year) + (2000 if int(year) < 100 else 0), month, day), doubt
        if today is None:
            return None, f"{text} has no year"
        return date(today.year + ((month, day) < (today.month, today.day)), month, day), f"{text} has no year"
    except ValueError:
        return None, f"{text} is not a date"
