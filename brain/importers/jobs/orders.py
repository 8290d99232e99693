"""Read the work orders in a table. Of a request only the topic is kept, so its text gets no further."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from brain.config import Config
from brain.importers.jobs import parties
from brain.importers.jobs.dates import DateOrder, read_dates
from brain.importers.jobs.parties import Party
from brain.importers.jobs.tables import Table, missing_column
from brain.importers.jobs.trades import Trades
from brain.importers.report import Skips
from brain.progress import batches
from brain.text.normalize import short_hash, words

_GROUP = re.compile(r"'?(?:->|→)\s*(.+)", re.DOTALL)
_TOTAL = re.compile(r"(?:grand |sub-? ?)?totals?\b", re.IGNORECASE)
_CANCELLED = re.compile(r"\b(?:cancel(?!lation req)|void|reject|denied|declined|duplicate|anulad)", re.IGNORECASE)
_NO = ("", "no", "n", "false", "0")
# Every spreadsheet has a row 1, so such a number alone does not make two rows one job.
_ROW_NUMBERS = ("id", "number", "ref", "reference")


class Order(NamedTuple):
    line: int
    id: str
    # What the id is: a system's "number" for the order, a spreadsheet's "row" number, or a hash of the "content".
    identity: str
    on: date
    topic: str
    property: Party
    unit: Party | None
    owner: Party | None
    vendor: Party | None
    cancelled: bool


def is_total(cells: Sequence[str]) -> bool:
    return bool(_TOTAL.match(next(filter(None, cells), "")))


def is_overfull(table: Table, cells: Sequence[str]) -> bool:
    """Whether a row has more cells than the header, as when an unquoted cell holds a separator."""
    return any(cells[len(table.columns.header) :])


class OrderReader:
    def __init__(self, table: Table, config: Config, order: DateOrder | None, skips: Skips) -> None:
        self._table, self._columns, self._skips = table, table.columns, skips
        self._system = system = table.columns.system
        self._trades = Trades(config.topics)
        self._repeats: Counter[str] = Counter()
        self._has_place = "property" in table.columns or "property_id" in table.columns
        self._identity = "row" if system == "import" and table.columns.key("id") in _ROW_NUMBERS else "number"
        self._prefix = "po-" if table.columns.key("id").startswith(("po", "purchase")) else ""
        self._has_category = system == "import" or table.columns.key("category") != "type"
        self._buildings = self._building_names() if system == "propertyware" else {}
        dated = ((line, self._date_cell(cells)) for line, cells in table.rows if not is_overfull(table, cells))
        self._days = read_dates(dated, order, None if system == "import" else "mdy", config.zone, table.path)

    def orders(self) -> Iterator[Order]:
        group = ""
        for batch in batches(self._table.rows, 5000, "reading rows"):
            for line, cells in batch:
                if (heading := self._heading(cells)) is not None:
                    group = heading
                elif order := self._order(line, cells, group):
                    yield order
        if not self._has_place and not group and self._table.rows:
            raise missing_column(self._table, "property")

    def _heading(self, cells: list[str]) -> str | None:
        """The property of a group row; empty where the report is grouped by something else."""
        first = next(filter(None, cells), "")
        found = _GROUP.match(first)
        if not found and not (cells.count("") == len(cells) - 1 and parties.has_address(first)):
            return None
        if self._date_cell(cells) in self._days:
            return None
        text = found[1] if found else first
        return text if not self._has_place or parties.has_address(text) else ""

    def _date_cell(self, cells: list[str]) -> str:
        return next(iter(self._columns.cells(cells, "date")), "")

    def _order(self, line: int, cells: list[str], group: str) -> Order | None:
        cell, system, when = self._columns.cell, self._system, self._date_cell(cells)
        building = cell(cells, "property_id")
        name = self._buildings.get(building, cell(cells, "property") or group)
        place = parties.property_of(name, cell(cells, "address"), system, building)
        vendor = parties.vendor_of(cell(cells, "vendor"), system, cell(cells, "vendor_id"))
        number, texts = cell(cells, "id"), self._columns.cells(cells, "description")
        if when not in self._days and (is_total(cells) or not (when or vendor or number or texts)):
            return None
        if is_overfull(self._table, cells):
            self._skips.add("more cells than the header has", line)
        elif when not in self._days:
            self._skips.add("a date that cannot be read" if when else "no date", line)
        elif place is None:
            self._skips.add("no property", line)
        else:
            unit = parties.unit_of(cell(cells, "unit"), system, cell(cells, "unit_id"))
            # A house is its own only unit.
            unit = None if unit and unit.name == place.name else unit
            owner = parties.owner_of(cell(cells, "owner"), system, cell(cells, "owner_id"))
            category, trades = cell(cells, "category") if self._has_category else "", cell(cells, "trades")
            hints = (*texts, trades, vendor.name if vendor else "")
            topic = self._trades.topic(category or ("" if "," in trades else trades), hints, system == "propertyware")
            day = self._days[when]
            if number := parties.plain_number(number):
                id = self._prefix + number
            else:
                id = self._made_up_id(day, (place, unit, vendor), category or " ".join(texts[:1]))
            cancelled = bool(_CANCELLED.search(cell(cells, "status"))) or cell(cells, "cancelled").lower() not in _NO
            identity = self._identity if number else "content"
            return Order(line, id, identity, day, topic, place, unit, owner, vendor, cancelled)
        return None

    def _made_up_id(self, day: date, named: Sequence[Party | None], about: str) -> str:
        """Derive an id from the row, the same in any export. Identical rows are numbered, since each is a job."""
        content = "\0".join((day.isoformat(), *(party.key if party else "" for party in named), *words(about)))
        self._repeats[content] += 1
        return short_hash(content, str(self._repeats[content]))

    def _building_names(self) -> dict[str, str]:
        """Name each Propertyware building id from its location: `Portfolio | Building | Unit`, or free text."""
        names: defaultdict[str, set[str]] = defaultdict(set)
        for _, cells in self._table.rows:
            parts = self._columns.cell(cells, "property").split("|")
            names[self._columns.cell(cells, "property_id")].add(parts[min(1, len(parts) - 1)].strip())
        uses = Counter(name for found in names.values() for name in found)
        unique = {id for id, found in names.items() if len(found - {""}) == 1 and uses[max(found)] == 1}
        return {id: max(found) if id in unique else "" for id, found in names.items() if id}
