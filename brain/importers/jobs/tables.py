"""Find the tables in a file: its format, its separator, and the row that is the header."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from brain.errors import BrainError
from brain.importers.files import KINDS, MAX_CELLS, check_count, read_bytes, read_text
from brain.importers.jobs import formats, workbooks
from brain.importers.jobs.columns import Columns, read_header
from brain.importers.jobs.formats import Line

_HEADER_WITHIN = 50
_SPREADSHEET = re.compile(r"\.(?:csv|tsv|xls[xm])(?:\[.*\])?$", re.IGNORECASE)
# Any program's records may have an id, a date, a name and a status.
_TELLING = ("property", "property_id", "unit", "units", "vendor", "vendor_id", "trades", "limit", "insurance")
_NOTHING = frozenset(("-", "--", "—", "–", "n/a", "#n/a", "null", "none", "nan", "(blank)", "(none)", "\\n"))


@dataclass(frozen=True)
class Table:
    """A header and its rows. Each row has at least as many cells as the header."""

    path: str
    line: int
    columns: Columns
    rows: list[Line]


def read_tables(path: str, mapping: Mapping[str, str]) -> tuple[list[Table], list[str]]:
    """Read a file's tables of jobs or directories, with warnings."""
    data = read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        return _workbook(data, path, mapping)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise BrainError("this is an old or locked workbook, or an archive", "save it as XLSX or CSV", path)
    try:
        text = read_text(data, path)
    except BrainError as error:
        error.kind = error.kind if _SPREADSHEET.search(path) else "no_export"
        raise
    if not text.strip():
        raise BrainError("the file is empty", "export it again", path)
    if text.lstrip()[0] == "{" or (text.lstrip()[0] == "[" and text.lstrip()[1:].lstrip()[:1] in '{["]'):
        rows, has_more = formats.json_rows(text, path)
        warnings = [f"{path} is one page of several; import the others too (see next_page_url)"] if has_more else []
        return ([_table(rows, path, mapping)], warnings) if rows[1:] else ([], [f"{path} holds no records"])
    separator = max(",\t;|", key=lambda separator: _fit(text[:100_000], separator, mapping))
    return [_table(formats.delimited(text, separator, path), path, mapping)], []


def _workbook(data: bytes, path: str, mapping: Mapping[str, str]) -> tuple[list[Table], list[str]]:
    tables, faults = [], []
    sheets = [(title, rows) for title, rows in workbooks.sheets(data, path) if rows]
    for title, rows in sheets:
        try:
            tables.append(_table(rows, f"{path}[{title}]" if len(sheets) > 1 else path, mapping))
        except BrainError as error:
            faults.append((len(rows), error))
    if not tables:
        raise max(faults, key=lambda fault: fault[0])[1] if faults else BrainError("the workbook is empty", path=path)
    return tables, [f"{error}; the sheet was left out" for _, error in faults]


def _fit(start: str, separator: str, mapping: Mapping[str, str]) -> tuple[bool, int, int]:
    best = (False, 0, 0)
    with suppress(BrainError):
        for _, cells in islice(_filled(formats.delimited(start, separator, "")), _HEADER_WITHIN):
            best = max(best, _likeness(read_header(cells, mapping)))
    return best


def _likeness(columns: Columns) -> tuple[bool, int, int]:
    return columns.kind is not None, len(columns.at), sum(map(bool, columns.header))


def _filled(rows: Iterable[Line]) -> Iterator[Line]:
    return (row for row in rows if any(row[1]))


def _table(lines: Iterable[Line], path: str, mapping: Mapping[str, str]) -> Table:
    rows = list(islice(_filled(lines), formats.MAX_ROWS + _HEADER_WITHIN + 1))
    if not rows:
        raise BrainError("the file has no rows", "export it again", path)
    headers = [read_header(cells, mapping) for _, cells in rows[:_HEADER_WITHIN]]
    start = max(range(len(headers)), key=lambda n: _likeness(headers[n]))
    check_count(len(rows) - start - 1, formats.MAX_ROWS, "rows", path)
    check_count(len(rows) * len(rows[start][1]), MAX_CELLS, "cells", path)
    columns = headers[start]
    table = Table(path, rows[start][0], columns, [])
    if absent := [header for field, header in mapping.items() if field not in columns]:
        raise _column_fault(table, f"there is no column {absent[0]!r}", _known(columns))
    if columns.kind is None and not any(field in columns for field in _TELLING):
        hint = f'{KINDS}. If it holds jobs, name its columns as in --map "vendor=HEADER"; {_known(columns)}'
        if not _is_table(rows[start:], path):
            raise BrainError("this is a file of unknown kind", hint, path, kind="no_export")
        raise _column_fault(table, "this is a file of unknown kind", hint)
    if columns.kind is None:
        is_directory = "limit" in columns and "property" not in columns
        raise missing_column(table, "property" if is_directory else "vendor" if "date" in columns else "date")
    header = rows[start][1]
    for line, cells in rows[start + 1 :]:
        # A printed report repeats its header on each page.
        if cells != header:
            cells = ["" if len(cell) < 8 and cell.lower() in _NOTHING else cell for cell in cells]
            table.rows.append((line, cells + [""] * (len(header) - len(cells))))
    return table


def _is_table(rows: list[Line], path: str) -> bool:
    """Tell unknown columns from a letter or a web page with commas. A spreadsheet's name is taken at its word."""
    header, filled = rows[0][1], sum(len(cells) > 1 for _, cells in rows[1:])
    least_columns, least_rows = (2, 1) if _SPREADSHEET.search(path) else (3, 2)
    return sum(map(bool, header)) >= least_columns and filled >= least_rows and not header[0].startswith("<")


def missing_column(table: Table, field: str) -> BrainError:
    hint = f'name it with --map "{field}=HEADER"; {_known(table.columns)}'
    return _column_fault(table, f"I can't tell which column holds the {field}", hint, field)


def _column_fault(table: Table, message: str, hint: str, field: str = "") -> BrainError:
    """Make the error for a table that could be read if somebody named its columns."""
    header = table.columns.header
    facts = {f"found {name}": header[at[0]] for name, at in table.columns.at.items()}
    facts |= {"field": field, "headers": "\n".join(" ".join(name.split()) for name in header if name)}
    return BrainError(message, hint, table.path, table.line, "columns", **facts)


def _known(columns: Columns) -> str:
    return "the headers are " + ", ".join(repr(name[:40]) for name in columns.header[:40] if name)
