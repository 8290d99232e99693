"""Reads when a vendor's insurance ends, from the lines and header fields of its document. It only ever warns."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, timedelta

from brain.errors import Problem
from brain.index.documents import read_bytes
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import path_of
from brain.markdown.model import Entry
from brain.markdown.parse import parse
from brain.text.dates import ENGLISH_MONTH, ORDINAL, UNTIL, day_readings, month_of
from brain.text.normalize import plain, split_lines, tags

_NOTICE = timedelta(days=31)
_MAX_CHARS = 2000
_WORKERS = r"(?:work(?:er|m[ae]n)'?s?'? ?comp(?:ensation)?|w/?c)(?!\w*:? (?:exempt|waive))"
_INSURANCE = re.compile(
    rf"\b(?:insurance|insured|(?<!-)ins|cois?|c\.o\.i|liability(?! for)|c?gl|{_WORKERS}"
    r"|^(?:policy|coverage)(?= (?:exp|end|renew|lapse)))\b"
)
_KINDS = {
    "workers' comp insurance": re.compile(rf"\b(?:{_WORKERS})\b"),
    "auto insurance": re.compile(r"\b(?:auto|vehicle)\b"),
    "umbrella insurance": re.compile(r"\bumbrella\b"),
    "insurance": re.compile(r"\b(?:(?<!auto )(?<!umbrella )liability|c?gl)\b"),
}
# Other things that end, and stand beside the word "insured" in a vendor's notes.
_OTHER = re.compile(
    r"\b(?:licen[sc]e|contract|agreement|permit|w-?9|warranty|bond|rates?|prices?|quote|discount|claims?|adjuster"
    r"|invoices?|jobs?|away|vacation|holiday|closed|booked|available|unavailable|open)\b"
)
_EXPIRES = r"exp|expir\w+|lapse[sd]?|cancell?ed|renews|renewal|ends?|ended|(?:runs|ran) out"
_ENDS = rf"{_EXPIRES}|{UNTIL}|(?:good|valid|insured|covered|renewed|extended|runs) to"
_STARTS = (
    r"since|from|as of|eff|effective|start\w*|issued|dated|paid|received|renewed|sent|emailed|requested|asked|checked"
    r"|verified|updated"
)
_CUE = re.compile(rf"\b(?:(?P<end>{_ENDS})|(?P<due>due)|{_STARTS})\b")
_GOES_ON = re.compile(rf"\W*(?:(?:it|policy|valid|good) )?(?:{_ENDS})\b")
_RANGE = re.compile(r"\s*(?:-|–|—|to)\s*")
_MONTH = rf"(?:{ENGLISH_MONTH})\b\.?"
_DATE = re.compile(
    r"(?<![\w$#/])(?<!\d[.-])(?:"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
    rf"|{ORDINAL}[ -](?:of )?{_MONTH},?[ -](?:\d{{4}}|\d\d)|{_MONTH} {ORDINAL},? (?:\d{{4}}|'\d\d))"
    rf"|(?P<month>{_MONTH},? \d{{4}}|\d\d?/20\d\d|20\d\d-\d\d(?!-\d))"
    r")(?!\d)"
)
_DATE_LIKE = re.compile(rf"\W*(?:\d\d?[-/.]\d|(?:19|20)\d\d(?:\b|\d{{4}}\b)|(?:{ORDINAL} )?{_MONTH}|next\b|tbd\b)")
_LABEL_WORDS = re.compile(
    r"\b(?:general|commercial|auto|vehicle|umbrella|certificate|cert|of|and|policy|date|coverage)\b"
)
_SENTENCE_END = re.compile(r"[;\n]|(?<!\b[Ee]xp)(?<!\b[Ii]ns)(?<!\b[A-Z])\. (?=[A-Z][a-z]*+(?!\.? \d\d?\b))")
_HINT = "write it like `Liability insurance expires: 2027-08-31`"


@dataclass(frozen=True)
class Expiry:
    """The last day of one kind of cover. `days` has two if day and month can swap, and none if it is unreadable."""

    kind: str
    days: tuple[date, ...]
    line: int


def warnings(view: View, vendor: Listing, day: date) -> Iterator[str]:
    """Say which of the vendor's cover has lapsed by that day, or may have."""
    for expiry in expiries(view, vendor):
        whose, where = f"{vendor.name}'s {expiry.kind}", f"({path_of(vendor.id)}:{expiry.line})"
        if not expiry.days:
            yield f"{whose} may have lapsed: its date cannot be read {where}"
        elif expiry.days[0] < day:
            verb = "has lapsed: it expired" if expiry.days[-1] < day else "may have lapsed: it expires"
            yield f"{whose} {verb} on {_either(expiry)} {where}"


def problems(view: View, vendor: Listing) -> Iterator[Problem]:
    """Report cover that has lapsed or ends within a month, and each date that cannot be read for certain."""
    path = path_of(vendor.id)
    for expiry in expiries(view, vendor):
        whose = f"{vendor.name}'s {expiry.kind}"
        if not expiry.days:
            yield Problem(path, expiry.line, f"I can't read the date on which {whose} expires", _HINT)
        elif expiry.days[0] <= view.today + _NOTICE:
            verb = "has lapsed: it expired" if expiry.days[-1] < view.today else "expires"
            hint = "ask for a new certificate and write its date here, or archive the vendor"
            yield Problem(path, expiry.line, f"{whose} {verb} on {_either(expiry)}", hint)
        elif expiry.days[1:]:
            yield Problem(path, expiry.line, f"I can't tell whether {whose} expires on {_either(expiry)}", _HINT)


def _either(expiry: Expiry) -> str:
    return " or ".join(map(str, expiry.days))


def expiries(view: View, vendor: Listing) -> list[Expiry]:
    """List the unreadable ones and the latest of each kind, since people add a renewal and leave the old line."""
    found = [
        Expiry(kind, days, line)
        for text, is_insurance, line in _statements(view, vendor)
        for kind, days in read_expiries(text, is_insurance)
    ]
    latest = {expiry.kind: expiry for expiry in sorted(found, key=lambda expiry: expiry.days) if expiry.days}
    return sorted({*latest.values(), *(e for e in found if not e.days)}, key=lambda e: (e.line, e.kind))


def _statements(view: View, vendor: Listing) -> Iterator[tuple[str, bool, int]]:
    """Give each text that the reader may see, whether its heading says that it is about insurance, and its line."""
    if view.allows(vendor.sensitivity, vendor.user):
        document = parse(vendor.id, read_bytes(view.index.root, vendor.id) or b"")
        lines = split_lines(document.text)
        for field in document._header.fields.values():
            is_open = view.allows("sensitive", None) or "sensitive" not in tags("".join(lines[field.start : field.end]))
            if is_open and field.name not in ("name", "title", "aliases", "parent", "ref"):
                name = field.name.replace("-", " ")
                yield from ((f"{name}: {value}", False, field.start + 1) for value in field.values)
    for entry in view.entries(vendor):
        headings = " ".join(heading for heading in entry._headings if heading != vendor.name)
        is_insurance = bool(_INSURANCE.search(" ".join((headings, *entry._columns[:1])).lower()))
        yield _with_columns(entry), is_insurance, entry.line


def _with_columns(entry: Entry) -> str:
    cells = entry.text.strip().strip("|").split("|")
    if len(cells) != len(entry._columns):
        return entry.text
    return ", ".join(f"{column}: {cell.strip()}" for column, cell in zip(entry._columns, cells, strict=True))


def read_expiries(text: str, is_insurance: bool = False) -> Iterator[tuple[str, tuple[date, ...]]]:
    """Find each kind of cover whose end the text gives, with the days that its date can mean."""
    text = re.sub(r"~~[^~]*~~|[*`]", "", text[:_MAX_CHARS]).replace("_", " ")
    # `Insurance:` above a nested list is that list's heading.
    is_insurance |= "\n" in text and _is_label(plain(text.partition("\n")[0]).lower())
    kinds: list[str] = []
    for sentence in (plain(part).lower() for part in _SENTENCE_END.split(text)):
        # `COI on file. Expires in May.` goes on about the same cover.
        kinds = kinds if kinds and _GOES_ON.match(sentence) else ["insurance"] if is_insurance else []
        start, was_read = 0, False
        for found in (*_DATE.finditer(sentence), None):
            lead = sentence[start : found.start() if found else None]
            kinds = _kinds(lead, kinds)
            if kinds and found and _is_end(lead, sentence[found.end() :], is_first=not start):
                was_read = True
                yield from ((kind, _days(found)) for kind in kinds)
            elif kinds and found and _INSURANCE.search(lead) and not _CUE.search(lead):
                # `COI on file 2026-03-31` may give the day on which it came, or the day on which it ends.
                yield from ((kind, ()) for kind in kinds if not _DATE.search(sentence, found.end()))
            elif kinds and not found and _lacks_a_date(lead, was_read):
                yield from ((kind, ()) for kind in kinds)
            start = found.end() if found else start


def _kinds(lead: str, before: list[str]) -> list[str]:
    """Find the kinds of cover that the words before a date speak of; without any, those spoken of before."""
    named = max((found.end() for found in _INSURANCE.finditer(lead)), default=0)
    other = _OTHER.search(lead, named)
    # `Insurance and license expire in May` speaks of both.
    if other and not (named and lead[named : other.start()].strip() in ("and", "&", "/")):
        return []
    kinds = [kind for kind, pattern in _KINDS.items() if pattern.search(lead)] if named or before else []
    return kinds or (["insurance"] if named else before)


def _is_end(lead: str, rest: str, is_first: bool) -> bool:
    if (dash := _RANGE.match(rest)) and _DATE.match(rest[dash.end() :]):
        return False
    if cues := list(_CUE.finditer(lead)):
        return bool(cues[-1]["end"] or cues[-1]["due"])
    return bool(_RANGE.fullmatch(lead) and not is_first) or _is_label(lead) or _is_label(lead.partition(":")[0])


def _is_label(text: str) -> bool:
    """Whether the text names a kind of cover and says nothing else, like `COI:`."""
    is_cover = _INSURANCE.search(text) or any(pattern.search(text) for pattern in _KINDS.values())
    return bool(is_cover) and not re.search(r"\w", _LABEL_WORDS.sub("", _INSURANCE.sub("", text)))


def _lacks_a_date(text: str, was_read: bool) -> bool:
    """Whether words in which no date was found were meant to give one."""
    if was_read and not _INSURANCE.search(text):
        return False
    label, _, value = text.partition(":")
    # `Insured through Harbor Mutual` names the carrier.
    ends = (cue for cue in _CUE.finditer(text) if cue["end"])
    is_announced = any(cue[0] not in ("through", "thru") or _DATE_LIKE.match(text, cue.end()) for cue in ends)
    return is_announced or bool(_is_label(label) and _DATE_LIKE.match(value))


def _days(found: re.Match[str]) -> tuple[date, ...]:
    """A month stands for its last day."""
    if not found["month"]:
        return tuple(sorted(set(filter(None, day_readings(found[0], UTC)))))
    *other, year = sorted(re.findall(r"\d+", found[0]), key=len)
    month = int(other[0]) if other else month_of(found[0][:3]) or 0
    if not (1 <= month <= 12 and 1900 < int(year) < 2200):
        return ()
    return (date(int(year), month, calendar.monthrange(int(year), month)[1]),)
