"""The dates at the end of a rule line."""

import re
from dataclasses import dataclass
from datetime import date

from brain.text.dates import month_of

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = rf"\d{{4}}[-/]\d\d?[-/]\d\d?|\d\d?/\d\d?(?:/\d\d(?:\d\d)?)?|(?:{_MONTH} {_DAY}|{_DAY} {_MONTH})(?:,? \d{{4}})?"
UNTIL = r"until|till|til|through|thru"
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
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    doubt = None
    if name := re.search(r"\b[a-z]{3,}", text.lower()):
        numbers.insert(0, month_of(name[0]) or 0)
    elif numbers[0] > 999:
        numbers = [*numbers[1:], numbers[0]]
    elif numbers[0] > 12:
        numbers[:2] = numbers[1::-1]
    elif numbers[1] <= 12 and numbers[0] != numbers[1]:
        doubt = f"{text} could have the day or the month first"
    month, day, *year = numbers
    try:
        if year:
            return date(year[0] + 2000 if year[0] < 100 else year[0], month, day), doubt
        if today is None:
            return None, f"{text} has no year"
        return date(today.year + ((month, day) < (today.month, today.day)), month, day), f"{text} has no year"
    except ValueError:
        return None, f"{text} is not a date"
