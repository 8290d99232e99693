"""Read rows of text cells from delimited text or JSON."""

import csv
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any

from brain.errors import BrainError
from brain.importers.files import KINDS, MAX_CELLS, MAX_LINES, check_count, json_values
from brain.text.normalize import line_count, split_lines

Line = tuple[int, list[str]]
MAX_ROWS = 500_000
MAX_COLUMNS = 500
_NAME_KEYS = ("name", "companyname", "company_name", "displayname", "vendorname", "vendor_name", "value")


def delimited(text: str, separator: str, path: str) -> Iterator[Line]:
    """Yield each record, with the line that it starts on."""
    check_count(line_count(text), MAX_LINES, "lines", path)
    check_count(text.count(separator), MAX_CELLS, "cells", path)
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
        yield start + 1, [cell.strip() for cell in cells[:MAX_COLUMNS]]


def json_rows(text: str, path: str) -> tuple[list[Line], bool]:
    """Return a header and the numbered records; and whether the export says that more pages follow."""
    values = [value for _, value in islice(json_values(text, path), MAX_ROWS + 1)]
    check_count(len(values), MAX_ROWS, "rows", path)
    try:
        found = list(islice(_records(values), MAX_ROWS + 1))
    except RecursionError:
        raise BrainError("the JSON is nested too deeply", "export it again", path) from None
    check_count(len(found), MAX_ROWS, "rows", path)
    records = [_flat(record) for record in found if isinstance(record, dict)]
    if found and not records:
        raise BrainError("this is a file of unknown kind", KINDS, path, kind="no_export")
    header = list({name: None for record in records for name in record})[:MAX_COLUMNS]
    check_count(len(header) * len(records), MAX_CELLS, "cells", path)
    rows = [(number, [record.get(name, "") for name in header]) for number, record in enumerate(records, 1)]
    return [(1, header), *rows], any(isinstance(last, dict) and last.get("next_page_url") for last in values[-1:])


def _records(value: Any) -> Iterator[Any]:
    """Yield whatever stands where a record belongs."""
    if isinstance(value, list):
        for item in value:
            yield from _records(item)
    elif isinstance(value, dict):
        inner = _wrapped(value)
        yield from _records(inner[0]) if inner else [value]
    elif value is not None:
        yield value


def _wrapped(value: dict[str, Any]) -> list[Any]:
    """What an object holds if it is only a wrapper around records, the likeliest first."""
    named = [v for k, v in value.items() if k.lower() in ("results", "data", "items", "records", "rows")]
    alone = [v for v in value.values() if isinstance(v, dict | list)] if len(value) == 1 else []
    lists = [v for k, v in value.items() if isinstance(v, list) and ("order" in k.lower() or "job" in k.lower())]
    return named or alone or lists


def _flat(record: dict[str, Any]) -> dict[str, str]:
    """Flatten a record into cells. A nested object gives its name and id, and a list its first item."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, list):
            value = value[0] if value else None
            key += " id" if isinstance(value, int) and not key.lower().endswith("ids") else ""
        if isinstance(value, dict):
            inner = {name.lower(): item for name, item in value.items()}
            flat[f"{key} id"] = cell_text(inner.get("id") or inner.get("vendorid"))
            person = " ".join(filter(None, (cell_text(inner.get(name)) for name in ("firstname", "lastname"))))
            value = next((inner[name] for name in _NAME_KEYS if inner.get(name)), person)
        flat[key] = cell_text(value)
    return flat


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None or isinstance(value, dict | list):
        return ""
    if isinstance(value, date):
        return value.isoformat()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
