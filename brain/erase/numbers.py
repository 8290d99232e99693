"""Tell whether the digits that a search found are the number that was meant.

Texts here are folded but keep their punctuation. In doubt the digits stay, since a near miss is named in the result
and an erasure cannot be undone.
"""

import re

# From this many digits on, a number does not turn up by chance in two neighbouring ones.
_LONG = 7
_DASH = "\\-\u2010-\u2015\u2212"
_JOINER = f"[{_DASH}./'\u2019_\u00b7]"
# One space, or a line that wraps, also in JSON.
_SPACE = r"(?: |(?:\r?\n|\\n) +)"
_GAP = re.compile(r"(?<=\d)[\W_]++(?=\d)")
_SHORT_GAP = re.compile(rf" {{1,2}}|{_SPACE}| ?[{_DASH}] ?|[.,'\u2019_\u00b7]")
_LONG_GAP = re.compile(rf'(?:[^\w\r\n|,;"]|_){{1,5}}|,|[{_DASH}]?[ \t]*\r?\n[ \t>]*')
_THOUSANDS = r"\d{1,3}(?:,\d{2,3})*,\d{3}"
_DECIMAL = re.compile(rf"(?:\d+|{_THOUSANDS}|\d{{1,3}}(?:[ ']\d{{3}})+)\.\d+|(?!{_THOUSANDS}$)\d+,\d+")
_DECIMAL_OR_CODE = re.compile(r"\d{3,4}[.,]\d{3,4}")
_WITH_COMMA = re.compile(rf"{_THOUSANDS}(?:\.\d+)?|[\d.]+,\d{{1,3}}|\d{{1,3}},\d+")
_NUMBER = re.compile(r"\d(?:[\W_]*+\d)*")
_COUNTRY_CODE = re.compile(rf"\+\d{{1,3}}[ .{_DASH}]\(?\Z")
_AREA_CODE = re.compile(rf"\(\d{{2,5}}\)[ {_DASH}]?\Z")
_BARE_POINT = re.compile(r"(?:^|[\s$€£(=])\.\Z")
# These read away from the number: the text before it is reversed.
_JOINED = re.compile(rf"{_JOINER}\d")
_GROUPS = re.compile(rf"(?:{_SPACE}\d++(?!\w|(?:{_JOINER}|[:,])\d))+")
_COMMA_RUN = re.compile(r"(?:[.,]?\d)*")


def is_same(typed: str, before: str, found: str, after: str) -> bool:
    """Tell whether `found`, which has the letters and digits of `typed`, also has its numbers."""
    if found != typed and not _is_regrouping(typed, found):
        return False
    numbers = _NUMBER.findall(found)
    if found[0].isdecimal() and _goes_on_before(numbers[0], before, after if found == numbers[0] else ""):
        return False
    return not (found[-1].isdecimal() and _goes_on(numbers[-1], after, before[::-1] if found == numbers[-1] else ""))


def _digits(text: str) -> int:
    return sum(map(str.isdecimal, text))


def _gaps(text: str) -> dict[int, str]:
    """Map the count of digits before each gap in a number to what fills the gap."""
    gaps, count, position = {}, 0, 0
    for gap in _GAP.finditer(text):
        count, position = count + _digits(text[position : gap.start()]), gap.end()
        gaps[count] = gap[0]
    return gaps


def _points(text: str, other_gaps: dict[int, str]) -> set[int]:
    """Find the decimal points. The dot of 555.0142 is none if the other spelling has a gap there too."""
    points, count = set(), 0
    for number in _NUMBER.findall(text):
        point = count + max(_gaps(number), default=0)
        if _DECIMAL.fullmatch(number) and not (point in other_gaps and _DECIMAL_OR_CODE.fullmatch(number)):
            points.add(point)
        count += _digits(number)
    return points


def _is_regrouping(typed: str, found: str) -> bool:
    typed_gaps, gaps = _gaps(typed), _gaps(found)
    # Whoever types 555.0142 is taken to mean a code.
    if _points(found, typed_gaps) != _points(typed, typed_gaps):
        return False
    new = [gap for place, gap in gaps.items() if place not in typed_gaps]
    if _digits(found) >= _LONG:
        return all(map(_LONG_GAP.fullmatch, new))
    has_stray_comma = "," in new and not re.search(_THOUSANDS, found)
    return all(map(_SHORT_GAP.fullmatch, new)) and not has_stray_comma


def _goes_on_before(number: str, before: str, after: str) -> bool:
    if _digits(number) >= _LONG and _COUNTRY_CODE.search(before):
        return False
    if _BARE_POINT.search(before) or (_digits(number) >= _LONG and _AREA_CODE.search(before)):
        return True
    away = re.sub(_SPACE, " ", before)[::-1]
    return _is_joined(number[::-1], away) or (_has_comma(away) and _is_one_number(away, number, after))


def _goes_on(number: str, after: str, away: str) -> bool:
    return _is_joined(number, after) or (_has_comma(after) and _is_one_number(away, number, after))


def _is_joined(number: str, beside: str) -> bool:
    """Tell whether the digits `beside` a number are more groups of it."""
    if _JOINED.match(beside):
        return True
    found, gaps = _GROUPS.match(beside), list(_gaps(number).values())
    if not found:
        return False
    if gaps:
        return gaps[-1].isspace()
    # "4471 24 hours" has two numbers, and "4471 9921" has one.
    return len(number) < _LONG and _digits(found[0]) >= 3


def _has_comma(beside: str) -> bool:
    return beside[:1] == "," and beside[1:2].isdecimal()


def _is_one_number(away: str, number: str, after: str) -> bool:
    """Tell whether the commas around a number mark thousands or decimals, and not a list or a row's cells."""
    left, right = (_COMMA_RUN.findall(side)[0] for side in (away, after))
    is_row = any(re.match(r",\S", side[len(run) :]) for side, run in ((away, left), (after, right)))
    return not is_row and bool(_WITH_COMMA.fullmatch(left[::-1] + re.sub(r"[^\d.,]", "", number) + right))
