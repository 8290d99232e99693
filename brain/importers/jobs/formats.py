"""Rows of text cells, from delimited text, JSON or a workbook."""

import csv
import io
import json
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date
from typing import Any

from brain.documents.text import split_lines
from brain.errors import BrainError

Line = tuple[int, list[str]]
MAX_ROWS = 500_000
_MAX_COLUMNS = 500
_MAX_UNPACKED_BYTES = 500_000_000
_NAME_KEYS = ("name", "companyname", "company_name", "displayname", "vendorname", "vendor_name", "value")


def too_many_rows(path: str) -> BrainError:
    return BrainError(f"the file has more than {MAX_ROWS:,} rows", "export a shorter period at a time", path)


def delimited(text: str, separator: str, path: str) -> Iterator[Line]:
    """Each record, with the line that it starts on."""
    lines = split_lines(text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while reader.line_num < len(lines):
        start = reader.line_num
        try:
            cells = next(reader)
        except csv.Error as error:
            # A stray quote within one line harms no other. One that runs on would swallow the rows after it.
            if reader.line_num > start + 1 or "expected after" not in str(error):
                cause = "a cell is too long" if "limit" in str(error) else "a quote is not closed"
                raise BrainError(cause, 'inside quotes, write a quote as ""', path, start + 1) from None
            cells = next(csv.reader([lines[start]], delimiter=separator, skipinitialspace=True))
        yield start + 1, [cell.strip() for cell in cells[:_MAX_COLUMNS]]


def json_rows(text: str, path: str) -> tuple[list[Line], bool]:
    """A header and the numbered records; and whether the export says that more pages follow."""
    values, decoder, position = [], json.JSONDecoder(strict=False), 0
    try:
        # One value, JSON Lines, or several pages one after the other.
        while position < len(text):
            if text[position].isspace():
                position += 1
            else:
                value, position = decoder.raw_decode(text, position)
                values.append(value)
        records = [_flat(record) for value in values for record in _records(value)]
    except json.JSONDecodeError as error:
        raise BrainError(f"not valid JSON: {error.msg}", "export it again", path, error.lineno) from None
    except (RecursionError, ValueError):
        raise BrainError("the JSON is nested too deeply, or has an endless number", "export it again", path) from None
    header = list({name: None for record in records for name in record})[:_MAX_COLUMNS]
    rows = [(number, [record.get(name, "") for name in header]) for number, record in enumerate(records, 1)]
    return [(1, header), *rows], isinstance(values[-1], dict) and bool(values[-1].get("next_page_url"))


def _records(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [record for item in value for record in _records(item)]
    if not isinstance(value, dict):
        return []
    if wrapper := next((k for k in value if k.lower() in ("results", "data", "items", "records", "rows")), None):
        return _records(value[wrapper])
    inner = list(value.values())
    is_wrapper = len(inner) == 1 and isinstance(inner[0], dict | list)
    lists = [v for k, v in value.items() if isinstance(v, list) and ("order" in k.lower() or "job" in k.lower())]
    return _records(inner[0] if is_wrapper else lists[0]) if is_wrapper or lists else [value]


def _flat(record: dict[str, Any]) -> dict[str, str]:
    """A nested object gives its name and its id. Of several vendors or units, the first stands for the job."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, list):
            value = value[0] if value else None
            key += " id" if isinstance(value, int) and not key.lower().endswith("ids") else ""
        if isinstance(value, dict):
            inner = {name.lower(): item for name, item in value.items()}
            flat[f"{key} id"] = _text(inner.get("id") or inner.get("vendorid"))
            person = " ".join(filter(None, (_text(inner.get(name)) for name in ("firstname", "lastname"))))
            value = next((inner[name] for name in _NAME_KEYS if inner.get(name)), person)
        flat[key] = _text(value)
    return flat


def sheets(data: bytes, path: str) -> list[tuple[str, list[Line]]]:
    """The visible sheets of a workbook, by title."""
    import openpyxl

    found = []
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise BrainError("the workbook unpacks to more than 500 MB", "save it as CSV, in parts", path)
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    found.append((sheet.title, list(_sheet_rows(sheet, path))))
    except BrainError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise BrainError(f"not a readable XLSX workbook: {error}", "save it as XLSX or CSV", path) from None
    return found


def _sheet_rows(sheet: Any, path: str) -> Iterator[Line]:
    # Many programs write a wrong size into the sheet, and the rows past it would be lost.
    sheet.reset_dimensions()
    filled = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if any(cells := [_text(value) for value in values[:_MAX_COLUMNS]]):
            if (filled := filled + 1) > MAX_ROWS:
                raise too_many_rows(path)
            yield number, cells


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None or isinstance(value, dict | list):
        return ""
    if isinstance(value, date):
        return value.isoformat()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
