"""Read a whole export, before any lock is taken or anything is written."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from brain.config import Config
from brain.errors import BrainError
from brain.importers.jobs.columns import check_mapping
from brain.importers.jobs.dates import DateOrder
from brain.importers.jobs.directories import Listed, read_directory
from brain.importers.jobs.orders import Order, OrderReader
from brain.importers.jobs.tables import missing_column, read_tables
from brain.importers.report import Skips


@dataclass(frozen=True)
class Export:
    path: str
    warnings: list[str]
    orders: list[Order] = field(default_factory=list)
    listed: list[Listed] = field(default_factory=list)
    skips: Skips = field(default_factory=Skips)


def read_export(
    path: str | os.PathLike[str], config: Config, mapping: Mapping[str, str] | None, dates: DateOrder | None
) -> Export:
    if dates not in (None, "dmy", "mdy"):
        raise BrainError(f"{dates!r} is not an order of day and month", "use dmy or mdy")
    tables, warnings = read_tables(os.fspath(path), check_mapping(mapping or {}))
    export = Export(os.fspath(path), warnings)
    for table in tables:
        if not table.rows:
            warnings.append(f"{table.path}:{table.line}: there are no rows under the header")
        elif table.columns.kind != "jobs":
            export.listed.extend(read_directory(table, config, dates, export.skips, warnings))
        elif any(name in table.columns for name in ("category", "description", "trades")):
            for header in table.columns.unread_dates()[:3]:
                advice = f'if {header!r} is when they were opened, add --map "date={header}"'
                warnings.append(f"{table.path}: the jobs are dated by their completion; {advice}")
            export.orders.extend(OrderReader(table, config, dates, export.skips).orders())
        else:
            raise missing_column(table, "category")
    return export
