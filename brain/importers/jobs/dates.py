"""Read dates as exports spell them. The order of day and month is settled for a whole table, never row by row."""

from collections.abc import Iterable
from datetime import date, tzinfo
from typing import Literal

from brain.errors import BrainError
from brain.text.dates import day_readings

DateOrder = Literal["dmy", "mdy"]
_HINT = "say which with --dates dmy or --dates mdy (dates= in Python)"


def read_dates(
    cells: Iterable[tuple[int, str]], order: DateOrder | None, usual: DateOrder | None, zone: tzinfo, path: str
) -> dict[str, date]:
    """The day of each readable text. `usual` is the order that the exporting system is known to use."""
    readings: dict[str, tuple[date | None, date | None]] = {}
    shown: dict[str, tuple[int, str]] = {}
    for line, text in cells:
        if text and text not in readings:
            dmy, mdy = readings[text] = day_readings(text, zone)
            if dmy != mdy:
                shown.setdefault("either" if dmy and mdy else "dmy" if dmy else "mdy", (line, text))
    if order is None and "dmy" in shown and "mdy" in shown:
        (line, text), (other, against) = shown["dmy"], shown["mdy"]
        message = f"{text!r} has the day first, but {against!r} on line {other} has the month first"
        raise BrainError(message, f"correct the dates; or {_HINT}", path, line)
    order = order or ("dmy" if "dmy" in shown else "mdy" if "mdy" in shown else usual)
    if order is None and "either" in shown:
        line, text = shown["either"]
        message = f"day and month are ambiguous in {text!r} and every other date; {_HINT}"
        day_first, month_first = (f"{day.day} {day:%B %Y}" for day in readings[text] if day)
        raise BrainError(message, "", path, line, "dates", example=text, dmy=day_first, mdy=month_first)
    return {text: day for text, pair in readings.items() if (day := pair[order == "mdy"])}
