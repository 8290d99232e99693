"""Read rows of text cells from an XLSX workbook, which may unpack to far more than it seems to hold."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from brain.errors import BrainError
from brain.importers.files import KINDS, MAX_CELLS, check_count
from brain.importers.jobs.formats import MAX_COLUMNS, MAX_ROWS, Line, cell_text

_MAX_UNPACKED_BYTES = 500_000_000
# Spreadsheet programs pack a workbook to between a fifth and a thirtieth.
_MAX_RATIO = 100
_FREE_BYTES = 2_000_000
# Styles and the list of sheets are held whole, as trees.
_MAX_TREE_BYTES = 20_000_000
_MAX_CHARS = 200_000_000
_LAST_ROW = 1_048_576
_HINT = "save it as CSV, in parts"


def sheets(data: bytes, path: str) -> list[tuple[str, list[Line]]]:
    """The visible sheets of a workbook, by title."""
    from openpyxl.reader.excel import ExcelReader

    try:
        with _Archive(data, path) as archive, warnings.catch_warnings(action="ignore"):
            if "[Content_Types].xml" not in archive.namelist():
                raise BrainError(
                    "this is a zip file of unknown kind, and no XLSX workbook", KINDS, path, kind="no_export"
                )
            reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            reader.archive = archive
            reader.read()
            rows = _Rows(path)
            return [(s.title, list(rows.of(s))) for s in reader.wb.worksheets if s.sheet_state == "visible"]
    except BrainError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        cause = str(error.__cause__ or error)[:200]
        raise BrainError(f"not a readable XLSX workbook: {cause}", "save it as XLSX or CSV", path) from None


class _Archive(zipfile.ZipFile):
    """A zip file that limits how much is unpacked. Each reading counts, since many sheets may name one part."""

    def __init__(self, data: bytes, path: str) -> None:
        super().__init__(io.BytesIO(data))
        self._path = path
        unpacked = sum(member.file_size for member in self.infolist())
        if unpacked > _MAX_UNPACKED_BYTES:
            raise BrainError("the workbook unpacks to more than 500 MB", _HINT, path)
        if unpacked > _FREE_BYTES + _MAX_RATIO * len(data):
            raise BrainError(f"the workbook unpacks to more than {_MAX_RATIO} times its size", _HINT, path)
        self._left = _FREE_BYTES + 3 * unpacked

    def open(self, name: Any, *arguments: Any, **options: Any) -> IO[bytes]:
        self._left -= self.getinfo(name).file_size
        if self._left < 0:
            raise BrainError("the workbook names one part many times over", _HINT, self._path)
        return super().open(name, *arguments, **options)

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        if self.getinfo(name).file_size > _MAX_TREE_BYTES:
            raise BrainError(f"the workbook's {name[:80]} unpacks to more than 20 MB", _HINT, self._path)
        return super().read(name, pwd)


class _Rows:
    """Reads rows within limits for all sheets together: a cell address or shared string can stand for any amount."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._cells = self._chars = 0

    def of(self, sheet: Any) -> Iterator[Line]:
        # Many programs write a wrong size into the sheet, and the rows past it would be lost.
        sheet.reset_dimensions()
        filled = 0
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _LAST_ROW:
                raise BrainError(f"a sheet goes past row {_LAST_ROW:,}", _HINT, self._path)
            cells = ["" if value is None else cell_text(value) for value in values[:MAX_COLUMNS]]
            self._cells += max(len(cells), 10)
            self._chars += sum(map(len, cells))
            check_count(self._cells, MAX_CELLS, "cells", self._path)
            check_count(self._chars, _MAX_CHARS, "characters", self._path)
            if any(cells):
                check_count(filled := filled + 1, MAX_ROWS, "rows", self._path)
                yield number, cells
