"""Finding the tables in a file: its format, its separator, and the row that is the header."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from brain.documents.encoding import decode
from brain.errors import BrainError
from brain.importers.jobs import formats
from brain.importers.jobs.columns import Columns, read_header
from brain.importers.jobs.formats import Line

_MAX_BYTES = 200_000_000
_HEADER_WITHIN = 50
_FENCE = re.compile(r"^```\w*(?=\s*$)", re.MULTILINE)
_NOTHING = frozenset(("-", "--", "—", "–", "n/a", "#n/a", "null", "none", "nan", "(blank)", "(none)", "\\n"))


@dataclass(frozen=True)
class Table:
    """Each row has at least as many cells as the header."""

    path: str
    line: int
    columns: Columns
    rows: list[Line]


def read_tables(path: str, mapping: Mapping[str, str]) -> tuple[list[Table], list[str]]:
    """The tables of jobs or directories, and warnings."""
    data = _bytes(path)
    if data.startswith(b"PK\x03\x04"):
        return _workbook(data, path, mapping)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b")):
        raise BrainError("this is an old or locked workbook, a PDF or an archive", "save it as XLSX or CSV", path)
    is_wide = data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE))
    text = (data.decode("utf-32", "replace") if is_wide else decode(data, path)[0]).lstrip("\ufeff").rstrip("\x1a")
    # Text copied from a chat or a wiki comes fenced. The lines stay, so that their numbers do.
    text = _FENCE.sub("", text) if text.lstrip().startswith("```") else text
    if not text.strip():
        raise BrainError("the file is empty", "export it again", path)
    if text.lstrip()[0] == "{" or (text.lstrip()[0] == "[" and text.lstrip()[1:].lstrip()[:1] in '{["]'):
        rows, has_more = formats.json_rows(text, path)
        warnings = [f"{path} is one page of several; import the others too (see next_page_url)"] if has_more else []
        return ([_table(rows, path, mapping)], warnings) if rows[1:] else ([], [f"{path} holds no records"])
    separator = max(",\t;|", key=lambda separator: _fit(text[:100_000], separator, mapping))
    return [_table(formats.delimited(text, separator, path), path, mapping)], []


def _bytes(path: str) -> bytes:
    try:
        file = Path(path).expanduser()
        if file.stat().st_size <= _MAX_BYTES:
            with file.open("rb") as stream:
                if len(data := stream.read(_MAX_BYTES + 1)) <= _MAX_BYTES:
                    return data
    except OSError as error:
        raise BrainError(f"the file cannot be read: {error.strerror}", path=path) from None
    raise BrainError(f"the file is larger than {_MAX_BYTES // 10**6} MB", "export a shorter period at a time", path)


def _workbook(data: bytes, path: str, mapping: Mapping[str, str]) -> tuple[list[Table], list[str]]:
    tables, faults = [], []
    sheets = [(title, rows) for title, rows in formats.sheets(data, path) if rows]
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
    if len(rows) - start - 1 > formats.MAX_ROWS:
        raise formats.too_many_rows(path)
    columns = headers[start]
    table = Table(path, rows[start][0], columns, [])
    if absent := [header for field, header in mapping.items() if field not in columns]:
        raise BrainError(f"there is no column {absent[0]!r}", _known(columns), path, table.line)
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


def missing_column(table: Table, field: str) -> BrainError:
    hint = f'name it with --map "{field}=HEADER"; {_known(table.columns)}'
    return BrainError(f"I can't tell which column holds the {field}", hint, table.path, table.line)


def _known(columns: Columns) -> str:
    return "the headers are " + ", ".join(repr(name[:40]) for name in columns.header[:40] if name)
