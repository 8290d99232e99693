"""A day as spreadsheets and exports spell it."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from brain.text.normalize import date_span, plain, words

_MONTHS = (
    "january enero ene janvier januar",
    "february febrero fevrier februar",
    "march marzo mars marz",
    "april abril avril",
    "may mayo mai",
    "june junio juin juni",
    "july julio juillet juli",
    "august agosto aout",
    "september septiembre setiembre septembre",
    "october octubre octobre oktober",
    "november noviembre novembre",
    "december diciembre decembre dezember",
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun|lun|martes|mi[eé]|jue|vie|s[aá]b|dom)[^\W\d]*", re.IGNORECASE)
_CLOCK = re.compile(r"T?(?<!\d)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?m\.?)?(?:\s*[+-]\d\d:?\d\d)?", re.I)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_EPOCH = re.compile(r"(?:/Date\()?(\d{10})(?:\d{3}|\.\d+)?(?:\)/)?")
_BOUND = re.compile(r"\( ?(?:from|until|till?|through|thru) ([^()]{6,40})\)", re.IGNORECASE)
_DAY_ZERO = date(1899, 12, 30)


def day_readings(text: str, zone: tzinfo) -> tuple[date | None, date | None]:
    """The day if the day comes first, and if the month does."""
    text = text[:80]
    if day := _machine_date(text, zone):
        return (day, day) if 1900 < day.year < 2200 else (None, None)
    bare = _WEEKDAY.sub("", _CLOCK.sub(" ", text))
    numbers = re.findall(r"\d+", bare)
    month = next(filter(None, map(month_of, words(re.sub(r"\d", " ", bare)))), None)
    if month and len(numbers) == 2:
        year, number = numbers if len(numbers[0]) == 4 else reversed(numbers)
        day = _day(year, month, int(number))
    elif len(numbers) == 3 and len(numbers[0]) == 4:
        day = _day(numbers[0], int(numbers[1]), int(numbers[2]))
    elif len(numbers) == 3 and not month:
        one, two = int(numbers[0]), int(numbers[1])
        return _day(numbers[2], two, one), _day(numbers[2], one, two)
    return day, day


def unread_bound(text: str) -> str | None:
    """A remark like `(until 31/08/2027)`, which was meant to date a note and does not."""
    for found in _BOUND.finditer(plain(text)) if "(" in text else ():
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
    fits = [n for n, names in enumerate(_MONTHS, 1) if any(name.startswith(word) for name in names.split())]
    return fits[0] if len(word) >= 3 and len(fits) == 1 else None


def _day(year: str, month: int, day: int) -> date | None:
    number = int(year) + (0 if len(year) != 2 else 2000 if int(year) < 70 else 1900)
    try:
        return date(number, month, day) if 1900 < number < 2200 else None
    except (ValueError, OverflowError):
        return None
