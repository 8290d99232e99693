"""Tell from a header what each column holds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from brain.errors import BrainError
from brain.text.normalize import words

# Each field's headers, the best first. Residents are not among them, so their names are never read.
_HEADERS = {
    "date": """created at, created date time, created date, date created, created on, created, date, job date, fecha,
        work order date, order date, service date, date of service, request date, date requested, requested,
        date reported, reported, date opened, open date, opened, date raised, raised, creation date, submitted,
        submission date, received, call date, called, called in, entered, entry date, logged, initiated, report date,
        opening date, issue date, issued, fecha de solicitud, fecha de apertura, work date, transaction date,
        trans date, invoice date, bill date, start date, scheduled start, scheduled date, scheduled, completed on,
        completed date, date completed, completion date, work completed on, completed, closed, close date,
        complete date, finished, finish date, done date, resolved, end date, day, when, timestamp""",
    "property": """property name, property, building name, building, site name, site, place, propiedad, edificio,
        community, property address, address, street address, service address, direccion, location, premises,
        facility""",
    "property_id": "property id, building id, site id, property code",
    "address": "property address",
    "unit": "unit name, unit, unit number, apartment, apt, suite, flat, unidad",
    "units": "units, unit list, unit numbers, unit names, apartments, apts, suites, unidades, apt number, suite number",
    "unit_id": "unit id, unit ids",
    "owner": "owners, owner, owner name, owner names, property owner, landlord, propietario, portfolio name, owned by",
    "owner_id": "owner id, owner ids, portfolio id",
    "vendor": """vendor name, vendor, assigned vendors, assigned vendor, vendors, contractor, contractor name,
        supplier, supplier name, proveedor, contratista, service provider, provider, payee, payee name, merchant,
        merchant name, tradesperson, company name, company, technician, assigned to""",
    "vendor_id": "vendor id, assigned vendors id, supplier id, contractor id",
    "category": """category, trade, topic, work order category, job category, category name, categoria, oficio,
        job type, work type, type of work, service type, repair type, issue type, service, tipo, type""",
    "description": """work order issue, job description, description, descripcion, work description, summary, issue,
        problem, problema, title, subject, service request description, request, details, work, job, task,
        instructions, notes, memo, comments, gl account, gl account name""",
    "status": "status, work order status, job status, estado, approval status",
    "cancelled": "canceled on, cancelled on, canceled, cancelled",
    "id": """purchase order number, po number, work order number, wo number, work order, wo, job number, job id,
        order number, ticket number, ticket, ticket id, work order id, order id, purchase order, po, number, id,
        reference, ref""",
    "trades": "vendor trades, vendor trade, trades",
    "limit": """maintenance limit, approval limit, approval threshold, spending limit, spend limit, repair limit,
        owner limit, owner approval limit, authorization limit, nte, nte limit, nte amount, not to exceed, limit""",
    "do_not_use": "do not use for work order, do not use for work orders, do not use, dnu, banned, blacklisted",
    "insurance": "liability ins expires, liability insurance expiration, liability insurance expires",
    "name": "name",
    "first_name": "first name",
    "last_name": "last name",
}
# For these, each row uses whichever of the columns it has filled in.
_SEVERAL = ("date", "description")
_APPFOLIO = """work order type, work order issue, primary resident, home warranty expiration, vendor trade,
    vendor trades, maintenance limit, do not use for work order, liability ins expires, estimate approval status"""
_NUMBER_SIGN = re.compile(r"#|\b(?:no|num|nr)\b\.?", re.IGNORECASE)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DATE_WORDS = frozenset(("date", "dt", "datetime", "time", "timestamp", "on", "at"))
_JOB_WORDS = frozenset(("work", "order", "wo", "job", "ticket", "request", "service"))
_INSURANCE = re.compile(r"\b(?:insurance|insured|ins|coi|liability)\b")
_EXPIRY = re.compile(r"\b(?:exp|expir\w+|until|through|thru|renew\w+|ends?)\b")
_OTHER_COVER = re.compile(r"\b(?:comp|compensation|wc|auto|vehicle|umbrella)\b")
CONTACT = frozenset(("phone", "telephone", "tel", "ph", "mobile", "cell", "fax", "email", "mail", "telefono", "correo"))
ADDRESSES = ("propertyaddress", "address", "streetaddress", "street", "address1", "addressline1", "addr", "direccion")
_REMARK = re.compile(r"\(.*\)|\[.*\]")


@lru_cache(maxsize=10_000)
def _key(header: str) -> str:
    """Normalise a header. The key is equal for `Work Order #`, `work_order_number` and `workOrderNumber`."""
    return "".join(words(_NUMBER_SIGN.sub(" number ", header[:100].replace("(s)", "s"))))


@lru_cache(maxsize=10_000)
def header_words(header: str) -> tuple[str, ...]:
    return tuple(words(_HUMP.sub(" ", header[:100]).replace("_", " ")))


@cache
def _date_ranks() -> dict[frozenset[str], int]:
    """Rank the date headers by their words, without those that only say that it is a date."""
    names = list(enumerate(_HEADERS["date"].split(",")))
    return {frozenset(name.split()) - _DATE_WORDS - {"of"}: rank for rank, name in reversed(names)}


@lru_cache(maxsize=10_000)
def _date_rank(header: str) -> int | None:
    """How well a column dates a job, the best lowest. `Opened Date`, `Date Opened` and `WO opened on` are equal."""
    bare, listed = _REMARK.sub("", header[:100]), _keys(_HEADERS["date"])
    if exact := [key for key in (_key(header), _key(bare)) if key in listed]:
        return listed.index(exact[0])
    said = frozenset(header_words(bare))
    rest = said - _DATE_WORDS - {"of"}
    is_date = said & _DATE_WORDS - {"time", "on", "at"} or any(word.endswith("ed") for word in rest)
    ranks = _date_ranks()
    return ranks.get(rest, ranks.get(rest - _JOB_WORDS)) if is_date else None


def _is_insurance(header: str) -> bool:
    said = " ".join(header_words(header))
    return bool(_INSURANCE.search(said) and _EXPIRY.search(said) and not _OTHER_COVER.search(said))


@cache
def _keys(listed: str) -> tuple[str, ...]:
    return tuple("".join(name.split()) for name in listed.split(","))


@dataclass(frozen=True)
class Columns:
    """The positions of each field's columns, the best first."""

    header: tuple[str, ...]
    at: Mapping[str, tuple[int, ...]]

    def __contains__(self, field: str) -> bool:
        return field in self.at

    def cell(self, cells: Sequence[str], field: str) -> str:
        return cells[self.at[field][0]] if field in self.at else ""

    def cells(self, cells: Sequence[str], field: str) -> list[str]:
        return [cells[n] for n in self.at.get(field, ()) if cells[n]]

    def unread_dates(self) -> list[str]:
        """The headers that speak of a date and are not read, if the jobs are dated by their completion instead."""
        rank = _date_rank(self.header[self.at["date"][0]]) if "date" in self else None
        if rank is None or rank < _keys(_HEADERS["date"]).index("completedon"):
            return []
        return [name for n, name in enumerate(self.header) if "date" in header_words(name) and n not in self.at["date"]]

    def key(self, field: str) -> str:
        return _key(self.header[self.at[field][0]]) if field in self.at else ""

    @property
    def system(self) -> str:
        """Whose export this is, which goes into each `ref`."""
        keys = set(map(_key, self.header))
        if "buildingid" in keys and keys & {"portfolioid", "assignedvendors", "createddatetime"}:
            return "propertyware"
        is_orders = "createdat" in keys and keys & {"workordernumber", "purchaseordernumber"}
        return "appfolio" if is_orders or keys.intersection(_keys(_APPFOLIO)) else "import"

    @property
    def kind(self) -> str | None:
        has_place = "property" in self or "property_id" in self
        has_vendor = "vendor" in self or "vendor_id" in self
        has_work = "date" in self and ("description" in self or "category" in self)
        is_directory = "order" not in self.key("id") if "limit" in self else "owner" in self and not has_work
        is_directory &= not ("date" in self and "category" in self and "status" in self)
        has_address = any(_key(header) in ADDRESSES for header in self.header)
        has_contact = any(CONTACT.intersection(header_words(header)) for header in self.header)
        is_list = not any(field in self for field in ("date", "status")) and "order" not in self.key("id")
        has_details = "units" in self or "unit" in self or (has_address and self.key("property") not in ADDRESSES)
        if has_place and not has_vendor and (is_directory or (is_list and has_details and "category" not in self)):
            return "properties"
        if "owner" in self and has_contact and not (has_place or has_vendor or "date" in self):
            return "owners"
        is_named = has_vendor or "name" in self or "last_name" in self
        if is_named and ("do_not_use" in self or "insurance" in self or "trades" in self):
            is_orders = "date" in self and (has_place or "description" in self)
            if not is_orders or "do_not_use" in self:
                return "vendors"
        is_at_a_place = has_place and self.key("property") not in ADDRESSES
        is_firm = has_vendor or ("name" in self and "category" in self)
        if is_firm and has_contact and "date" not in self and not is_at_a_place:
            return "vendors"
        return "jobs" if has_vendor and "date" in self else None


def check_mapping(mapping: Mapping[str, str]) -> dict[str, str]:
    """Check a mapping of fields to headers. The lookups' names `place` and `topic` are accepted too."""
    checked = {}
    for field, header in mapping.items():
        name = {"place": "property", "topic": "category"}.get(field.lower(), field.lower())
        if name not in _HEADERS or not isinstance(header, str):
            raise BrainError(f"{field!r} is not a field that a column can be mapped to", f"use {', '.join(_HEADERS)}")
        checked[name] = header
    return checked


def read_header(cells: Sequence[str], mapping: Mapping[str, str]) -> Columns:
    keys = [_key(cell) for cell in cells]
    bare = [_key(_REMARK.sub("", cell[:100])) for cell in cells]
    at = {field: (keys.index(_key(h)),) for field, h in mapping.items() if _key(h) and _key(h) in keys}
    taken = {n for (n,) in at.values()}
    result: dict[str, tuple[int, ...]] = dict(at)
    for field, listed in _HEADERS.items():
        names = () if field in mapping else _keys(listed)
        found = [n for name in names for n in range(len(keys)) if name in (keys[n], bare[n]) and n not in taken]
        if field == "date" and names:
            ranks = {n: rank for n, cell in enumerate(cells) if (rank := _date_rank(cell)) is not None}
            found = sorted(ranks.keys() - taken, key=lambda n: (ranks[n], n))
        elif field == "insurance" and names and not found:
            found = [n for n, cell in enumerate(cells) if n not in taken and _is_insurance(cell)]
        if found:
            result[field] = tuple(found if field in _SEVERAL else found[:1])
            taken.update(result[field])
    return Columns(tuple(cells), result)
