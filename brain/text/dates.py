"""Read days as people and exports write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from brain.text.code import masked
from brain.text.normalize import plain, words
from brain.text.wordlists import MONTHS

# Parts for the regular expressions that find a day in a sentence.
MONTH_ABBREVIATION = "|".join(names[:3] for names in MONTHS)
MONTH_NAME = "|".join(names.split()[0] for names in MONTHS)
ENGLISH_MONTH = f"{MONTH_NAME}|sept|{MONTH_ABBREVIATION}"
ORDINAL = r"\d\d?(?:st|nd|rd|th)?"
YEAR_FIRST = r"\d{4}[-/]\d\d?[-/]\d\d?"
UNTIL = "until|till|til|through|thru"

_SPAN = re.compile(rf"\(\s*(?:from\s+({YEAR_FIRST}))?[\s,]*(?:until\s+({YEAR_FIRST}))?\s*\)", re.IGNORECASE)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun|lun|martes|mi[eé]|jue|vie|s[aá]b|dom)[^\W\d]*", re.IGNORECASE)
_CLOCK = re.compile(r"T?(?<!\d)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?m\.?)?(?:\s*[+-]\d\d:?\d\d)?", re.I)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_EPOCH = re.compile(r"(?:/Date\()?(\d{10})(?:\d{3}|\.\d+)?(?:\)/)?")
_BOUND = re.compile(rf"\( ?(?:from|{UNTIL}) ([^()]{{6,40}})\)", re.IGNORECASE)
_DAY_ZERO = date(1899, 12, 30)


def split_day(text: str) -> list[tuple[str, int, int]]:
    """Split a written day into its year (as written, or empty), month and day, which need not exist.

    There are two readings, with the day first and with the month first. Text that has no such parts has none.
    """
    numbers = re.findall(r"\d+", text)
    month = next(filter(None, map(month_of, words(re.sub(r"\d", " ", text)))), None)
    if month and len(numbers) in (1, 2):
        day, *year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        return [("".join(year), month, int(day))] * 2
    if len(numbers) == 3 and len(numbers[0]) == 4:
        return [(numbers[0], int(numbers[1]), int(numbers[2]))] * 2
    if len(numbers) in (2, 3) and not month:
        one, two, *year = numbers
        return [("".join(year), int(two), int(one)), ("".join(year), int(one), int(two))]
    return []


def day_readings(text: str, zone: tzinfo) -> tuple[date | None, date | None]:
    """Read a cell of an export as a day twice: with the day first, and with the month first."""
    text = text[:80]
    if day := _machine_date(text, zone):
        return (day, day) if 1900 < day.year < 2200 else (None, None)
    days = [_day(*parts) for parts in split_day(_WEEKDAY.sub("", _CLOCK.sub(" ", text))) if parts[0]]
    return (days[0], days[1]) if days else (None, None)


def date_span(text: str) -> tuple[date | None, date | None]:
    """Read the inclusive `(from DATE)` and `(until DATE)` of a line. A day that does not exist raises ValueError."""
    bounds: dict[int, date] = {}
    for found in _SPAN.finditer(plain(masked(text))) if "(" in text else ():
        for side in filter(found.group, (1, 2)):
            year, month, day = split_day(found[side])[0]
            bounds[side] = date(int(year), month, day)
    return bounds.get(1), bounds.get(2)


def unread_bound(text: str) -> str | None:
    """Find a remark like `(until 31/08/2027)`, which was meant to date a note and does not."""
    for found in _BOUND.finditer(plain(masked(text))) if "(" in text else ():
        with suppress(ValueError):
            if date_span(found[0]) == (None, None) and not found[1].isdigit() and any(day_readings(found[1], UTC)):
                return found[0]
    return None


def _machine_date(text: str, zone: tzinfo) -> date | None:
    with suppress(ValueError, OverflowError):
        if _SERIAL.fullmatch(text):
            return _DAY_ZERO + timedelta(int(text[:5])) if 25_000 < int(text[:5]) < 75_000 else None
        if found := _EPOCH.fullmatch(text):
            return datetime.fromtimestamp(int(found[1]), zone).date()
        moment = datetime.fromisoformat(text)
        # Midnight sharp is how a plain date is written as a time, and must not slip to the day before.
        return (moment.astimezone(zone) if moment.tzinfo and moment.time() != time.min else moment).date()
    return None


def month_of(word: str) -> int | None:
    fits = [n for n, names in enumerate(MONTHS, 1) if any(name.startswith(word) for name in names.split())]
    return fits[0] if len(word) >= 3 and len(fits) == 1 else None


def _day(year: str, month: int, day: int) -> date | None:
    number = int(year) + (0 if len(year) != 2 else 2000 if int(year) < 70 else 1900)
    try:
        return date(number, month, day) if 1900 < number < 2200 else None
    except (ValueError, OverflowError):
        return None
