"""Know a phone number with or without its country code, with an extension, and in a list."""

import re

_PHONE = re.compile(r"[\s(]*(\+?)((?:[\s()./\-\u2010-\u2015]*+\d){7,15})[\s.]*")
# No country code begins another, so its first digits give its length.
_CODE = r"(?>[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|[2-9]\d\d)"
_CODE_FIRST = re.compile(rf"({_CODE})(\d+)")
_GLUED_CODE = re.compile(rf"(?<![\w.])\+({_CODE})\Z")
_ANY_CODE = re.compile(r"\+\d{1,3}[ ().\-]*(?:0\) ?)?\Z")
_EXTENSION = re.compile(r"(?:x|ext)\.? ?\d{1,6}\b", re.IGNORECASE)
_LISTED = r"(?:\d{9,}|(?=(?:[ ().\-]{0,2}\d){7})\d{2,5}(?:[ ().\-]{1,2}\d{2,8})+)"
_NEXT_IN_LIST = re.compile(rf"[/,]{_LISTED}")
_ENDS_WITH_LISTED = re.compile(rf"{_LISTED}[/,]\Z")
# With fewer digits than these, an amount or an order's number could be taken for the phone's.
_NATIONAL_DIGITS, _INTERNATIONAL_DIGITS = 9, 11
_LOCAL_DIGITS = 7


def digits_of(text: str) -> str:
    """Return the digits of a text that could be a phone number, and nothing for any other."""
    found = _PHONE.fullmatch(text)
    return re.sub(r"\D", "", found[2].replace("(0)", "") if found[1] else found[2]) if found else ""


def local_part(text: str) -> str:
    """Return the last digits, which every spelling of the number has."""
    digits = digits_of(text)
    return digits[-_LOCAL_DIGITS:] if len(digits) > _LOCAL_DIGITS else ""


def other_spellings(text: str) -> list[str]:
    """List how a number that is given with its country code is also written."""
    if "+" not in text or not (found := _CODE_FIRST.fullmatch(digits_of(text))):
        return []
    code, number = found.groups()
    national = [number] if code == "1" else [number, f"0{number}"]
    abroad = [prefix + code + rest for prefix in ("", "00") for rest in national]
    return abroad + national if len(number) >= _NATIONAL_DIGITS else abroad


def ends_with_country_code(before: str) -> bool:
    return bool(_ANY_CODE.search(before))


def set_apart(before: str, found: str, after: str) -> tuple[str, str]:
    """Return the text on each side of a phone number, or nothing where its digits make no longer number of it."""
    code = _GLUED_CODE.search(before)
    has_code = code is not None and len(code[1] + digits_of(found)) >= _INTERNATIONAL_DIGITS
    can_be_listed = len(found) >= _NATIONAL_DIGITS or not found.isdecimal()
    if has_code or (can_be_listed and _ENDS_WITH_LISTED.search(before) and not _is_decimal(before, found)):
        before = ""
    if _EXTENSION.match(after) or (can_be_listed and _NEXT_IN_LIST.match(after) and not _is_decimal(found, after)):
        after = ""
    return before, after


def _is_decimal(left: str, right: str) -> bool:
    """Tell whether a comma follows groups of thousands, as in `1 234 567,891 234 5`."""
    return "," in (left[-1], right[0]) and bool(re.search(r"(?<![\d\-])\d{1,3}(?:[ .]\d{3}){2},?\Z", left))
