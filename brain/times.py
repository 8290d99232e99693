"""Read times as callers and people write them."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, tzinfo

from brain.errors import BrainError

Clock = Callable[[], datetime]
# `fromisoformat` alone takes 09.30 for 09:00, and the offset of 2026-03-14+02:00 for a time of day.
_DATE_AND_TIME = re.compile(r"[\dW-]{7,10}[T _]\d\d(?::?\d\d(?::?\d\d(?:[.,]\d+)?)?)? ?(?:Z|[+-][\d:.]+)?")


def system_clock() -> datetime:
    return datetime.now(UTC)


def read_clock(clock: Clock) -> datetime:
    now = clock()
    if not isinstance(now, datetime) or now.tzinfo is None:
        raise BrainError("the clock must give a datetime with a time zone", "try datetime.now(UTC)")
    return now


def parse_time(value: object, zone: tzinfo = UTC, end_of_day: bool = False) -> datetime:
    """Read a datetime, a date or ISO 8601 text; one without an offset is in `zone`."""
    try:
        if isinstance(value, str):
            text = value.strip().upper()
            value = datetime.fromisoformat(text) if _DATE_AND_TIME.fullmatch(text) else date.fromisoformat(text)
        if isinstance(value, date) and not isinstance(value, datetime):
            value = datetime.combine(value, time.max if end_of_day else time.min)
        if isinstance(value, datetime) and 1 < value.year < 9999:
            return value if value.tzinfo else value.replace(tzinfo=zone)
    except ValueError:
        pass
    raise BrainError(f"I can't read {str(value)[:40]!r} as a time", "write it like 2026-03-14 or 2026-03-14T09:30:00Z")
