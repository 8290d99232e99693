"""Read a list of units from one cell, as people type it."""

import re

_SEPARATOR = re.compile(r"[;,|/&+\n]|\band\b", re.IGNORECASE)
_OPENING = re.compile(r"^(?:units?|apts?|apartments?|suites?|ste)\b[\s.:#]*|^#", re.IGNORECASE)
_LABEL = re.compile(r"#?(?:[A-Za-z]{0,2}\d{1,5}[A-Za-z]{0,2}|[A-Za-z])")
_RANGE = re.compile(r"(\w{1,8}) ?(?:[-–—]|\.\.| to | thru | through ) ?(\w{1,8})", re.IGNORECASE)
_NUMBERED = re.compile(r"([A-Za-z]*)([0-9]+)([A-Za-z]*)")
# A spreadsheet turns `1-4` into a date.
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?-[A-Za-z]{3}|\d\d?/\d\d?/\d{4}")
_COUNT = re.compile(r"\d+(?:\.0+)?|\d+ \w{3,}.*", re.DOTALL)


def unit_names(cell: str) -> list[str]:
    """List the names in `1;2;3`, `1A, 1B` or `101-104`. A count or a word, such as `4` or `duplex`, gives none."""
    cell = cell.strip()
    if _DATE.fullmatch(cell) or (_COUNT.fullmatch(cell) and not re.match(r"\d+ (?:and|to|thr)", cell)):
        return []
    names: list[str] = []
    for part in filter(None, (_OPENING.sub("", part.strip()) for part in _SEPARATOR.split(cell))):
        if found := _RANGE.fullmatch(part):
            names += _between(found[1], found[2]) or [part]
        else:
            names += part.split() if all(map(_LABEL.fullmatch, part.split())) else [part]
    return list(dict.fromkeys(names)) if names[1:] or all(map(_LABEL.fullmatch, names)) else []


def _between(first: str, last: str) -> list[str]:
    """Spell out `101-104`, `A1-A4` or `2A-2D`. `1-101` is one unit's name, and gives nothing."""
    if first[:-1] == last[:-1] and re.fullmatch("[A-Z]{2}|[a-z]{2}", first[-1] + last[-1]):
        return [first[:-1] + chr(letter) for letter in range(ord(first[-1]), ord(last[-1]) + 1)]
    start, end = _NUMBERED.fullmatch(first), _NUMBERED.fullmatch(last)
    if not start or not end or (start[1], start[3]) != (end[1], end[3]):
        return []
    low, high = int(start[2]), int(end[2])
    # `101-304` spans three floors, and does not say how many units each has.
    if low // 100 != high // 100:
        return []
    return [f"{start[1]}{number:0{len(start[2])}}{start[3]}" for number in range(low, high + 1)]
