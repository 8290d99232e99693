"""Read the rows of a property or vendor directory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from brain.config import Config
from brain.importers.jobs import parties
from brain.importers.jobs.dates import DateOrder, read_dates
from brain.importers.jobs.orders import is_overfull, is_total
from brain.importers.jobs.parties import Party
from brain.importers.jobs.tables import Table
from brain.importers.report import Skips
from brain.text.normalize import normalized, one_line

# 1.500 fits neither form: it is one and a half in some places, and fifteen hundred in others.
_POINT = re.compile(r"(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?:\.(\d\d?|\d{4}))?")
_COMMA = re.compile(r"(\d{1,3}(?:\.\d{3}){1,3}|\d{1,12}),(\d\d?)")
_FLAGS = dict.fromkeys(("yes", "y", "true", "1", "x", "si", "sí"), True)
_FLAGS |= dict.fromkeys(("no", "n", "false", "0"), False)


@dataclass(frozen=True)
class Listed:
    """What a directory says of one property or vendor; `None` where it is silent."""

    line: int
    type: str
    party: Party
    owner: Party | None = None
    limit: Decimal | None = None
    do_not_use: bool | None = None
    trades: str = ""
    insured_until: date | None = None


def read_directory(
    table: Table, config: Config, order: DateOrder | None, skips: Skips, warnings: list[str]
) -> Iterator[Listed]:
    cell, system = table.columns.cell, table.columns.system
    expiries = ((line, cell(cells, "insurance")) for line, cells in table.rows)
    days = read_dates(expiries, order, None if system == "import" else "mdy", config.zone, table.path)
    unset = 0
    for line, cells in table.rows:
        party = _party(table, cells, system)
        limit, flag, expiry = cell(cells, "limit"), cell(cells, "do_not_use"), cell(cells, "insurance")
        if is_total(cells) and (party is None or party.name.lower().endswith(("total", "totals"))):
            continue
        if party is None or is_overfull(table, cells):
            skips.add("no name" if party is None else "more cells than the header has", line)
            continue
        amount, banned, insured = _money(limit), _FLAGS.get(flag.lower()), days.get(expiry)
        readings = (limit, amount, "an amount"), (flag, banned, "yes or no"), (expiry, insured, "a date")
        for text, value, what in readings:
            if text and value is None:
                warnings.append(f"{table.path}:{line}: I can't read {text[:40]!r} as {what}; the cell was left out")
        unset += amount == 0
        if table.columns.kind == "properties":
            owner = parties.owner_of(cell(cells, "owner"), system, cell(cells, "owner_id"))
            yield Listed(line, "property", party, owner, amount or None)
        else:
            trades = one_line(cell(cells, "trades") or cell(cells, "category"))[:200]
            yield Listed(line, "vendor", party, do_not_use=banned, trades=trades, insured_until=insured)
    if unset:
        warnings.append(f"a limit of 0 is how exports say that none is set, so {unset:,} of the rows gave no rule")


def _party(table: Table, cells: list[str], system: str) -> Party | None:
    cell = table.columns.cell
    if table.columns.kind == "properties":
        return parties.property_of(cell(cells, "property"), cell(cells, "address"), system, cell(cells, "property_id"))
    person = f"{cell(cells, 'first_name')} {cell(cells, 'last_name')}".strip()
    return parties.vendor_of(cell(cells, "vendor") or cell(cells, "name") or person, system, cell(cells, "vendor_id"))


def _money(text: str) -> Decimal | None:
    bare = re.sub(r"[\s$'’]|USD", "", normalized("NFKC", text))
    found = _POINT.fullmatch(bare) or _COMMA.fullmatch(bare)
    return Decimal(f"{re.sub('[,.]', '', found[1])}.{found[2] or 0}") if found else None
