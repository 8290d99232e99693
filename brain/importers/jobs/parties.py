"""Read properties, units, owners and vendors as an export names them."""

import re
from functools import lru_cache
from typing import NamedTuple

from brain.text.name_words import ABBREVIATIONS, DIRECTIONS
from brain.text.normalize import name_key, normalized, one_line, words

_MAX_NAME_CHARS = 200
_ADDRESS_END = re.compile(r"\b[A-Z]{2},? +(?:\d{5}(?:-\d{4})?|[A-Z]\d[A-Z] ?\d[A-Z]\d)(?:,? +[A-Za-z ]{2,13})?$")
_DASH = re.compile(r" [-–—] ")
_FORMATTED = re.compile(r"(\d{1,3}(?:[,.'’]\d{3})+|\d+)(?:[.,]00?)?")
_EXPONENT = re.compile(r"(\d)[.,](\d+)E\+(\d\d)")
_CELL_ERROR = re.compile(r"#(?:DIV/0!|NAME\?|NULL!|NUM!|REF!|SPILL!|VALUE!|#+)")
_SHARE = re.compile(r"[\s(-]*\d+(?:\.\d+)?%\)?")
_UNIT_WORD = re.compile(r"^(?:(?:unit|apt|apartment)\b\.?|#)\s*#?", re.IGNORECASE)
_PERSON = re.compile(r"((?:[^\W\d_]|[ '’.-])+), ?((?:[^\W\d_]|[ '’.-])+)")
_NOT_A_PERSON = re.compile(
    r"\b(?:inc|incorporated|l l c|llc|llp|lp|pllc|ltd|limited|co|corp|corporation|company|pc|pa|plc|gmbh|s a|sa|sl|"
    r"dba|the|and|jr|sr|ii|iii|esq|sons?|bros|brothers|group|trust|trustee|services?|supply|repairs?|construction|"
    r"plumb\w+|electric\w*|heating|hvac|air|roof\w+|paint\w+|clean\w+|landscap\w+|pest|locksmith|handyman)\b"
)
_NOBODY = frozenset(("unassigned", "not assigned", "no vendor", "tbd", "tba", "unknown", "sin asignar", "0"))


class Party(NamedTuple):
    """A property, unit, owner or vendor. `alias` is the export's own spelling, where that is not the name."""

    name: str
    ref: str = ""
    alias: str = ""

    @property
    def key(self) -> str:
        return self.ref or _spelling(self)


@lru_cache(maxsize=50_000)
def _spelling(party: Party) -> str:
    return name_key(party.alias if has_address(party.alias) else party.name)


def has_address(text: str) -> bool:
    return bool(_ADDRESS_END.search(text) and _DASH.search(text))


@lru_cache(maxsize=50_000)
def street_key(street: str) -> str:
    """Make a key that `410 N Juniper St` and `410 Juniper Street, Dunmere` share."""
    said = [ABBREVIATIONS.get(word, word) for word in words(street.partition(",")[0])]
    if not (said and said[0][0].isdigit()):
        return " ".join(said)
    return " ".join([said[0], *[word for word in said[1:] if word not in DIRECTIONS and not word.isdigit()][:1]])


def _clean(text: str) -> str:
    if _CELL_ERROR.fullmatch(text):
        return ""
    return one_line(normalized("NFC", text).replace("\u200b", "").replace("\ufeff", ""))[:_MAX_NAME_CHARS]


def plain_number(cell: str) -> str:
    """An id without the `.0` or the thousands separators that a spreadsheet gives any number."""
    if cell.isascii() and cell.isdigit():
        return cell[:100]
    text = normalized("NFKC", _clean(cell)).lstrip("#'").replace(" ", "")[:100]
    if found := _EXPONENT.fullmatch(text):
        # Where the spreadsheet has rounded digits away, several orders share what is left.
        return (found[1] + found[2])[: int(found[3]) + 1] if len(found[2]) >= int(found[3]) else ""
    found = _FORMATTED.fullmatch(text)
    return re.sub(r"\D", "", found[1]) if found else text


def _party(name: str, alias: str, system: str, id: str, noun: str) -> Party | None:
    id = "" if id == "0" else plain_number(_clean(id))
    name = name if words(name) else ""
    if not name and not id:
        return None
    return Party(name or f"{noun} {id}", f"{system}:{id}" if id else "", alias if alias != name else "")


@lru_cache(maxsize=50_000)
def property_of(cell: str, address: str, system: str, id: str) -> Party | None:
    """Reads `Name - street city, ST zip`, where the name and the street number may have dashes of their own."""
    name = text = _clean(cell)
    if has_address(text):
        parts = _DASH.split(text)
        starts = [n for n in range(1, len(parts)) if parts[n][:1].isdigit() and not (n > 1 and parts[n - 1].isdigit())]
        name = " - ".join(parts[: starts[-1] if starts else -1])
    elif text and has_address(whole := _clean(f"{text} - {address}")) and address:
        text = whole
    return _party(name, text, system, id, "Building")


@lru_cache(maxsize=50_000)
def unit_of(cell: str, system: str, id: str) -> Party | None:
    return _party(_UNIT_WORD.sub("", _clean(cell)).removesuffix(".0"), "", system, id, "Unit")


@lru_cache(maxsize=50_000)
def vendor_of(cell: str, system: str, id: str) -> Party | None:
    text = "" if cell.lower() in _NOBODY else _clean(cell)
    return _party(_first_name_first(text), text, system, id, "Vendor")


@lru_cache(maxsize=50_000)
def owner_of(cell: str, system: str, id: str) -> Party | None:
    """Read an owner. Co-owners stay one party: a property has one parent, and they approve its work together."""
    text = _SHARE.sub("", _clean(cell)).strip()
    name = _first_name_first(text) if " " not in text.partition(",")[0] else text
    return _party(name, text, system, id, "Portfolio" if system == "propertyware" else "Owner")


def _first_name_first(text: str) -> str:
    found = _PERSON.fullmatch(text)
    if not found or len(text.split()) > 5 or _NOT_A_PERSON.search(" ".join(words(text))):
        return text
    return f"{found[2].strip()} {found[1].strip()}"
