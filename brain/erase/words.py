"""Tell whether the letters that a search found are the name or address that was meant, and not part of a longer one.

Texts here are folded, but keep their punctuation and capitals. In doubt the letters stay, as a near miss.
"""

import re
import unicodedata

from brain.text.wordlists import UNSPACED

IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_KEY_DIGITS = 8
# A digit, or more letters in a row than a name has.
_KEY_SIGN = re.compile(r"\d|[^\W_]{20}")
_SPACE = re.compile(r"\s")
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.[^\W\d_]+")
_MORE_MAILBOX = re.compile(r"[^\W_][.+_'-]?\Z")
_FILE_ENDINGS = "md|txt|csv|jsonl?|ya?ml|toml|html?|pdf|eml|vcf|png|jpe?g|docx?|xlsx?|zip|log|pub|asc"
_MORE_DOMAIN = re.compile(rf"(?:-[^\W_]+)*\.(?!(?:{_FILE_ENDINGS})\b)[^\W_]", re.IGNORECASE)
_NAME_BEFORE = re.compile(r"([^\W\d_]+)[-\u2010'\u2019]\Z")
_NAME_AFTER = re.compile(r"[-\u2010]([^\W\d_]+)")


def is_key(typed: str) -> bool:
    """Tell whether a long text is a password, a token or an account's number, which no other word contains."""
    if _ADDRESS.search(typed):
        return False
    return sum(map(str.isdecimal, typed)) >= _KEY_DIGITS or bool(_KEY_SIGN.search(typed) and not _SPACE.search(typed))


def is_whole(before: str, found: str, after: str, is_distinct: bool, in_words: bool) -> bool:
    """With `in_words`, a distinct text may have any letters around it, and any text may be part of a name."""
    for left, right, edge in ((before[-1:], found[0], found[0]), (found[-1], after[:1], found[-1])):
        if not (_is_letter(left) and _is_letter(right)):
            continue
        if not is_distinct or (left.isdigit() and right.isdigit()):
            return False
        # As in `danielroberts1985` and `DanielRobertsLease`.
        meets_digit = not edge.isdigit() and (left.isdigit() or right.isdigit())
        meets_capital = left.islower() and right.isupper() and not _SPACE.search(found)
        if not (in_words or meets_digit or meets_capital):
            return False
    return in_words or not (_is_other_address(before, found, after) or _is_double_name(before, found, after))


def _is_letter(character: str) -> bool:
    """Tell whether it is a letter, digit or mark of a script that has spaces between its words."""
    return bool(character) and unicodedata.category(character)[0] in "LNM" and not IS_UNSPACED.match(character)


def _is_other_address(before: str, found: str, after: str) -> bool:
    if not _ADDRESS.fullmatch(found):
        return False
    mailbox, domain = _MORE_MAILBOX.search(before), _MORE_DOMAIN.match(after)
    return bool(mailbox and _is_letter(mailbox[0][0])) or bool(domain and _is_letter(domain[0][-1]))


def _is_double_name(before: str, found: str, after: str) -> bool:
    """Tell `Mary-Ann Lee` and `Ann Lee-Park` from `Ann Lee-owned` and `ann-lee-lease.md`."""
    beside = ((found[0], _NAME_BEFORE.search(before)), (found[-1], _NAME_AFTER.match(after)))
    return bool(_SPACE.search(found)) and any(edge.isalpha() and name and name[1][0].isupper() for edge, name in beside)
