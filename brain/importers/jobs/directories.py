"""Read the rows of a property or vendor directory."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from brain.config import Config
from brain.importers.jobs import parties
from brain.importers.jobs.dates import DateOrder, read_dates
from brain.importers.jobs.details import Layout
from brain.importers.jobs.orders import is_overfull, is_total
from brain.importers.jobs.parties import Party
from brain.importers.jobs.tables import Table, missing_column
from brain.importers.jobs.units import unit_names
from brain.importers.report import Skips
from brain.text.normalize import count, normalized, one_line
from brain.validation import CELL_FLAGS

# 1.500 fits neither form: it is one and a half in some places, and fifteen hundred in others.
_POINT = re.compile(r"(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?:\.(\d\d?|\d{4}))?")
_COMMA = re.compile(r"(\d{1,3}(?:\.\d{3}){1,3}|\d{1,12}),(\d\d?)")
_STREET = re.compile(
    r"\d.{1,60}?\b(?:st|street|ave|avenue|rd|road|blvd|ln|lane|dr|drive|way|ct|pl)\b\.?(?: [NSEW]{1,2}\b)?",
    re.IGNORECASE,
)
_STATE_AND_ZIP = re.compile(r" ?[A-Z]{2},? +\d{5}")
INSURANCE = "Liability insurance expires"
_TYPES = {"properties": "property", "owners": "owner", "vendors": "vendor"}
_MAX_CELL_CHARS = 2000


class Fact(NamedTuple):
    """A line for the listed document, its `owner` or its `unit`, as `subject` says."""

    subject: str
    label: str
    value: str
    is_code: bool = False


@dataclass(frozen=True)
class Listed:
    """What a row of a directory says of one property, owner or vendor; `None` where it is silent."""

    line: int
    type: str
    party: Party
    owner: Party | None = None
    limit: Decimal | None = None
    do_not_use: bool | None = None
    street: str = ""
    units: tuple[Party, ...] = ()
    trades: str = ""
    facts: tuple[Fact, ...] = ()


class _Row(NamedTuple):
    line: int
    cells: list[str]
    party: Party
    owner: Party | None
    street: str
    # Equal for the rows of one building, owner or vendor.
    subject: tuple[str, int]


def read_directory(
    table: Table, config: Config, order: DateOrder | None, skips: Skips, warnings: list[str]
) -> Iterator[Listed]:
    cell, system, layout = table.columns.cell, table.columns.system, Layout(table.columns)
    type = _TYPES[table.columns.kind or ""]
    expiries = ((line, cell(cells, "insurance")) for line, cells in table.rows if type == "vendor")
    days = read_dates(expiries, order, None if system == "import" else "mdy", config.zone, table.path)
    rows = list(_sited(table, layout, _named_rows(table, layout, skips)))
    alike = defaultdict(list)
    for row in rows:
        alike[row.subject].append(row.cells)
    if type == "owner" and len(alike) < len(rows):
        raise missing_column(table, "property")
    shared = {key: _shared(layout, group) for key, group in alike.items()}
    unset, counts = 0, []
    for line, cells, party, owner, street, key in rows:
        limit = cell(cells, "limit") if type != "vendor" else ""
        flag, expiry = (cell(cells, field) if type == "vendor" else "" for field in ("do_not_use", "insurance"))
        amount, banned, insured = _money(limit), CELL_FLAGS.get(flag.lower()), days.get(expiry)
        readings = (limit, amount, "an amount"), (flag, banned, "yes or no"), (expiry, insured, "a date")
        for text, value, what in readings:
            if text and value is None:
                warnings.append(f"{table.path}:{line}: I can't read {text[:40]!r} as {what}; the cell was left out")
        unset += amount == 0
        address = _address(layout, cells)[1]
        trades = one_line(cells[layout.trades])[:200] if layout.trades is not None else ""
        facts = [Fact("row", INSURANCE, str(insured or ""))]
        facts.append(Fact("row", "Address", address if type != "property" or address != street else ""))
        units, is_unit = list[Party](), False
        if type == "property":
            units, is_unit = _units(table, cells, party, len(alike[key]) > 1)
            counts += [line] if cell(cells, "units") and not units else []
        for n, label, subject, is_code in layout.details:
            if subject == "either":
                subject = "unit" if is_unit and n not in shared[key] else "row"
            is_own = subject == type or (subject == "unit" and not is_unit) or (subject == "owner" and not owner)
            label = f"{subject} {label}".capitalize() if is_own and subject != type else label
            if len(text := one_line(cells[n])) > _MAX_CELL_CHARS:
                warnings.append(f"{table.path}:{line}: {label} is cut to {_MAX_CELL_CHARS:,} characters")
            facts.append(Fact("row" if is_own else subject, label, text[:_MAX_CELL_CHARS], is_code))
        said = tuple(fact for fact in facts if fact.value)
        yield Listed(line, type, party, owner, amount or None, banned, street, tuple(units), trades, said)
    if unset:
        warnings.append(f"a limit of 0 is how exports say that none is set, so {unset:,} of the rows gave no rule")
    if counts:
        where = f"{table.path}:{counts[0]}: in {count(len(counts), 'row')}"
        warnings.append(f"{where} the units are a count or no list of names, so none was made; write 1;2;3 or 101-104")
    if unused := [n for n in layout.unused() if any(row.cells[n] for row in rows)]:
        names = ", ".join(repr(table.columns.header[n][:40] or f"column {n + 1}") for n in unused)
        warnings.append(f"{table.path}: these columns were not used: {names}")


def _named_rows(table: Table, layout: Layout, skips: Skips) -> Iterator[tuple[int, list[str], Party]]:
    above = None
    for line, cells in table.rows:
        party = _party(table, layout, cells)
        if is_total(cells) and (party is None or party.name.lower().endswith(("total", "totals"))):
            continue
        # With a row for each unit, people name the building in its first row only.
        has_unit = table.columns.cell(cells, "unit") or table.columns.cell(cells, "units")
        if party is None and table.columns.kind == "properties" and has_unit:
            party = None if table.columns.cell(cells, "owner") or table.columns.key("units") == "units" else above
        if party is None or is_overfull(table, cells):
            skips.add("no name" if party is None else "more cells than the header has", line)
            above = None
        else:
            above = party
            yield line, cells, party


def _sited(table: Table, layout: Layout, named: Iterable[tuple[int, list[str], Party]]) -> Iterator[_Row]:
    """Give each row its owner and street. Rows of one name are two buildings if they differ in both."""
    cell, above = table.columns.cell, None
    firsts: defaultdict[str, list[_Row]] = defaultdict(list)
    for line, cells, party in named:
        owner, street, namesakes = None, _address(layout, cells)[0], firsts[party.key]
        if table.columns.kind == "properties":
            owner = parties.owner_of(cell(cells, "owner"), table.columns.system, cell(cells, "owner_id"))
        row = _Row(line, cells, party, owner, street, (party.key, len(namesakes)))
        if above and above.party == party and not (owner or street):
            row = above._replace(line=line, cells=cells)
        elif first := next((first for first in namesakes if not _are_apart(first, row)), None):
            row = row._replace(subject=first.subject)
        else:
            namesakes.append(row)
        yield (above := row)


def _are_apart(one: _Row, other: _Row) -> bool:
    if one.party.ref or not (one.owner and other.owner and one.street and other.street):
        return False
    return one.owner.key != other.owner.key and parties.street_key(one.street) != parties.street_key(other.street)


def _party(table: Table, layout: Layout, cells: list[str]) -> Party | None:
    cell, system = table.columns.cell, table.columns.system
    if table.columns.kind == "properties":
        name = (cells[layout.name] if layout.name is not None else "") or cell(cells, "property")
        name = name or _address(layout, cells)[0]
        return parties.property_of(name, cell(cells, "address"), system, cell(cells, "property_id"))
    if table.columns.kind == "owners":
        return parties.owner_of(cell(cells, "owner"), system, cell(cells, "owner_id"))
    person = f"{cell(cells, 'first_name')} {cell(cells, 'last_name')}".strip()
    return parties.vendor_of(cell(cells, "vendor") or cell(cells, "name") or person, system, cell(cells, "vendor_id"))


def _shared(layout: Layout, rows: list[list[str]]) -> set[int]:
    """The columns in which all of a building's rows say the same, which is then about the building."""
    return {n for n, *_ in layout.details if rows[1:] and len({cells[n] for cells in rows}) == 1}


def _address(layout: Layout, cells: list[str]) -> tuple[str, str]:
    """The number and street, and the whole address."""
    typed = one_line(cells[layout.street].replace("\n", ", "))[:200] if layout.street is not None else ""
    street, _, rest = typed.partition(",")
    if _STATE_AND_ZIP.match(rest) and (found := _STREET.search(street)):
        street = found[0]
    return street.strip(), ", ".join(filter(None, (typed, *(one_line(cells[n])[:60] for n in layout.town if typed))))


def _units(table: Table, cells: list[str], building: Party, has_more_rows: bool) -> tuple[list[Party], bool]:
    """A row's units, and whether the row is about one unit."""
    cell, system = table.columns.cell, table.columns.system
    one, several = cell(cells, "unit"), cell(cells, "units")[:_MAX_CELL_CHARS]
    if not one and table.columns.key("units").endswith("number"):
        one, several = several, ""
    names = unit_names(one[:_MAX_CELL_CHARS] or several)
    is_unit = bool(one or (several and has_more_rows and "unit" not in table.columns)) and len(names) < 2
    id = cell(cells, "unit_id") if is_unit else ""
    units = [parties.unit_of(name, system, id) for name in ([one or several] if is_unit else names)]
    # A house is its own only unit.
    kept = [unit for unit in units if unit and unit.name != building.name]
    return kept, is_unit and bool(kept)


def _money(text: str) -> Decimal | None:
    bare = re.sub(r"[\s$'’]|USD", "", normalized("NFKC", text))
    found = _POINT.fullmatch(bare) or _COMMA.fullmatch(bare)
    return Decimal(f"{re.sub('[,.]', '', found[1])}.{found[2] or 0}") if found else None
